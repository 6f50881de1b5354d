"""Every view's first paint on a warm server, and the response of each control in its sidebar."""

import argparse
import statistics
from collections.abc import Callable, Iterator

from playwright.sync_api import Locator, Page

from benchmarks import driving
from benchmarks.timing import print_table
from permlearn_plots.pages import PAGES

FIRST = ["/" if name == "home" else f"/{name}" for name in PAGES]
DEFAULT = FIRST + [f"/{name}?view={view}" for name, page in PAGES.items() for view in list(page.views)[1:]]
LARGE = [
    "/trials?n=30&trials=2000",
    "/trials?n=200&trials=200",
    "/balancing?matrix=random&size=200",
    "/birkhoff?matrix=random&size=100",
    "/regret?view=race&n=30&trials=1000",
    "/svd_vs_convex?size=1000000&length=4",
    "/svd_vs_convex?target=phonemes&substrings=200",
]

# The response is the first sign of the change: a redrawn figure, a message or a progress bar.
_WATCH = """
const SIGNS = '.pl-board, [data-testid=stProgress], [data-testid=stAlert], [data-testid=stTable]';
const shows = node => node.closest?.(SIGNS) || node.querySelector?.(SIGNS + ':not(.pl-board)');
new MutationObserver(changes => {
  if (window.respondedAt) return;
  if (changes.some(({ target, addedNodes }) => [target, ...addedNodes].some(node => node.closest?.(SIGNS))
      || [...addedNodes].some(shows))) requestAnimationFrame(() => window.respondedAt ??= performance.now());
}).observe(document, { childList: true, subtree: true });
window.askedAt = 0;
for (const type of ['keydown', 'pointerup']) addEventListener(type, ({ timeStamp }) => {
  window.askedAt = timeStamp;
  window.respondedAt = undefined;
}, true);
"""
_DONE = "document.querySelector('[data-testid=stApp]')?.dataset.testScriptState === 'notRunning'"


def response_seconds(page: Page, act: Callable[[], object]) -> float:
    """Until the first sign or, where nothing needs redrawing, until the script has run."""
    act()
    page.evaluate("window.busyAt = performance.now()")
    page.wait_for_function(
        f"window.respondedAt || ({_DONE} && document.querySelector('h1')"
        " || (window.busyAt = performance.now())) && performance.now() - window.busyAt > 1000",
        polling=20,
        timeout=300_000,
    )
    return page.evaluate("((window.respondedAt ?? window.busyAt) - window.askedAt) / 1000")


def nudge(page: Page, control: Locator) -> None:
    if control.get_attribute("role") == "combobox":
        control.click()
        page.locator("[role=option][aria-selected=false]").first.click(timeout=2000)
    elif control.get_attribute("type") == "number":
        control.fill(str(int(control.input_value() or 0) + 1))
        control.press("Enter")
    else:
        control.press("ArrowRight")


def measure(page: Page, url: str, link: str) -> list[object]:
    for _ in ("warming", "timed"):
        paint = response_seconds(page, lambda: page.goto(url + link))
        driving.settle(page, 600) if link in DEFAULT else page.wait_for_timeout(500)
    sidebar, responses = page.get_by_test_id("stSidebar"), {}
    # Menus come last and from the bottom up, since they change which other controls there are.
    for kind in (
        "input[type=number]:enabled",
        "input[type=range]",
        "[data-testid=stSelectbox] [role=combobox]",
    ):
        for place in reversed(range(sidebar.locator(kind).count())):
            control = sidebar.locator(kind).nth(place)
            name = control.get_attribute("aria-label")
            responses[name] = response_seconds(page, lambda control=control: nudge(page, control))
            page.wait_for_function(_DONE, timeout=600_000)
    if faults := page.get_by_test_id("stException").all_inner_texts():
        raise RuntimeError(f"{link}: {faults}")
    if not responses:
        return [f"`{link}`", paint, 0, "", ""]
    slowest = max(responses, key=responses.get)
    return [
        f"`{link}`",
        paint,
        len(responses),
        statistics.median(responses.values()),
        f"{responses[slowest]:.2f} ({slowest})",
    ]


def rows(links: list[str]) -> Iterator[list[object]]:
    with driving.serving() as server, driving.chromium() as browser:
        page = browser.new_page(viewport=driving.SCREEN)
        page.add_init_script(_WATCH)
        yield from (measure(page, server.url, link) for link in links)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("links", nargs="*", default=DEFAULT + LARGE)
    header = ["View", "First paint, s", "Controls", "Median response, s", "Slowest response, s"]
    print_table("Pages", header, rows(parser.parse_args().links))
