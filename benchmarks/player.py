"""A step in the player against a plain slider and a rerun, from key press to painted frame."""

import statistics
import sys
from collections.abc import Iterator

from playwright.sync_api import Page

from benchmarks import driving
from benchmarks.timing import print_table

STEPS = 25
PLAYBACK_SECONDS = 4

# A message posted from an animation frame arrives just after that frame is painted.
_TIME_NEXT_STEP = """target => {
  const player = document.querySelector('.pl-player');
  const plots = () => [...document.querySelectorAll('.js-plotly-plot')];
  const redrawn = plot => plot.layout?.meta == target;
  const shown = () => player ? player.dataset.frame == target : plots().every(redrawn);
  window.stepTime = new Promise(done => addEventListener('keydown', ({ timeStamp }) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => done(performance.now() - timeStamp);
    const check = () => shown() ? port2.postMessage(0) : requestAnimationFrame(check);
    requestAnimationFrame(check);
  }, { once: true, capture: true }));
}"""
_COUNT_FRAMES = """seconds => new Promise(done => {
  let frames = 0;
  const count = new MutationObserver(() => frames++);
  count.observe(document.querySelector('.pl-player'), { attributeFilter: ['data-frame'] });
  setTimeout(() => done(frames / seconds), 1000 * seconds);
})"""


def step_milliseconds(page: Page) -> float:
    page.get_by_role("slider", name="Trial").focus()
    times = []
    for target in range(11, 11 + STEPS):
        page.evaluate(_TIME_NEXT_STEP, target)
        page.keyboard.press("ArrowRight")
        times.append(page.evaluate("window.stepTime"))
        page.wait_for_timeout(100)
    return statistics.median(times)


def rows(page: Page, ours: str, plain: str) -> Iterator[list[object]]:
    for n in (8, 30, 100):
        page.goto(f"{plain}/?n={n}")
        page.wait_for_function("document.querySelectorAll('.js-plotly-plot .main-svg').length >= 21")
        driving.settle(page)
        rerun = step_milliseconds(page)

        page.goto(f"{ours}/trials?n={n}")
        driving.settle(page)
        step = step_milliseconds(page)
        page.get_by_label("Speed").select_option("25")
        page.get_by_role("button", name="Play", exact=True).click()
        yield [n, step, rerun, rerun / step, float(page.evaluate(_COUNT_FRAMES, PLAYBACK_SECONDS))]


def main() -> None:
    rival = [sys.executable, "-m", "streamlit", "run", "benchmarks/plain_slider.py"]
    with driving.serving() as ours, driving.serving(rival) as plain, driving.chromium() as browser:
        header = ["n", "Player step, ms", "Slider and rerun, ms", "Ratio", "Frames a second"]
        page = browser.new_page(viewport=driving.SCREEN)
        print_table(f"Stepping through /trials (median of {STEPS})", header, rows(page, ours.url, plain.url))


if __name__ == "__main__":
    main()
