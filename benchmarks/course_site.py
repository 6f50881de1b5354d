"""The exported site: the time to write it, its size, and how soon each step is painted from disk."""

import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser

from benchmarks import driving
from benchmarks.timing import print_table
from permlearn_plots.lessons import Course, Lesson

# From the start of navigation, or from the click, to the first screen refresh with the step's frame drawn.
_WATCH = """
function timePaint(askedAt, part) {
  window.painted = new Promise((resolve) => {
    const look = () => {
      const view = document.querySelector(`[data-part="${part}"]:not([hidden]) ~ [aria-busy=false]`);
      const drawn = view?.querySelector('.pl-player:is([data-frame], :has(.pl-bar[hidden])) .main-svg');
      requestAnimationFrame(drawn ? () => setTimeout(() => resolve(performance.now() - askedAt)) : look);
    };
    look();
  });
}
timePaint(0, 1);
addEventListener('click', ({ timeStamp, target }) => timePaint(timeStamp, target.dataset.go), true);
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        site, start = Path(scratch), time.perf_counter()
        subprocess.run([*driving.LAUNCHER, "export", site], cwd=driving.ROOT, check=True, capture_output=True)
        seconds, used = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
        size = sum(path.stat().st_size for path in site.rglob("*") if path.is_file())
        print(f"{size / 1e6:.1f} MB in {seconds:.1f} s, or {used.ru_utime + used.ru_stime:.1f} s of CPU")

        with driving.chromium() as browser:
            walks = [list(_walk(browser, site, lesson)) for lesson in Course.read().lessons.values()]
    paints = {
        "Opening a lesson, with nothing cached": [walk[0] for walk in walks],
        "Pressing Next": [paint for walk in walks for paint in walk[1:]],
    }
    rows = [
        [name, *(summary(kind) for kind in zip(*times, strict=True) for summary in (statistics.median, max))]
        for name, times in paints.items()
    ]
    print_table("Seconds to a painted step", ["After", "Median", "Slowest", "CPU, median", "CPU, most"], rows)


def _walk(browser: Browser, site: Path, lesson: Lesson) -> Iterator[tuple[float, float]]:
    """For each step, seconds by the clock, and the processor time of the page's thread."""
    with browser.new_page(viewport=driving.SCREEN) as page:
        page.add_init_script(_WATCH)
        page.wait_for_timeout(2_000)  # A new window keeps the browser itself busy for a while.
        meter, spent = page.context.new_cdp_session(page), 0.0
        meter.send("Performance.enable", {"timeDomain": "threadTicks"})
        page.goto((site / f"lesson-{lesson.name}.html").as_uri())
        for part in range(len(lesson.steps)):
            if part:
                page.get_by_role("button", name="Next").click()
            waited = page.evaluate("window.painted")
            metrics = {
                each["name"]: each["value"] for each in meter.send("Performance.getMetrics")["metrics"]
            }
            yield waited / 1000, metrics["TaskDuration"] - spent
            spent = metrics["TaskDuration"]


if __name__ == "__main__":
    main()
