"""Takes each file in a folder's rankings/, losses/ and sequences/ from upload to result in a browser."""

import argparse
import re
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser, Page

from benchmarks.driving import QUIET_SECONDS, SCREEN, chromium, serving, settle
from benchmarks.timing import print_table

PAGES = {"rankings": "your_rankings", "losses": "your_rankings", "sequences": "your_sequences"}
_PATIENCE_SECONDS = 600
_FIRST_FINDING = re.compile(r"^(Order\.|[\d,]+ sequence)")


def upload(page: Page, name: str, data: bytes, box: int = 0, wait: bool = True) -> None:
    with page.expect_response(lambda response: response.request.method == "PUT"):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
        page.locator("input[type=file]").nth(box).set_input_files(file)
    page.wait_for_timeout(200)  # The browser asks for a run only once it has the response.
    if wait:
        settle(page, _PATIENCE_SECONDS)


def timed(browser: Browser, url: str, path: Path) -> list[object]:
    """Each question gets its first answer."""
    page = browser.new_page(viewport=SCREEN)
    page.set_default_timeout(_PATIENCE_SECONDS * 1000)
    page.goto(f"{url}/{PAGES[path.parent.name]}")
    settle(page)
    start, answers = time.perf_counter(), []
    upload(page, path.name, path.read_bytes(), wait=False)
    answer = page.locator("[class*=st-key-answers] button:visible").first
    preview = page.get_by_test_id("stMain").locator("strong", has_text=path.name)
    while answer.or_(preview).or_(page.get_by_test_id("stAlert")).first.wait_for() or answer.count():
        settle(page)
        answers.append(answer.inner_text())
        answer.click()
        page.wait_for_timeout(500)
    read = time.perf_counter() - start
    page.locator('[data-stale="false"] strong').filter(has_text=_FIRST_FINDING).first.wait_for()
    finding = time.perf_counter() - start - read
    everything, tabs = seconds_to_finish(page, start + read), {}
    for tab in page.get_by_test_id("stButtonGroup").first.get_by_role("radio").all()[1:]:
        start = time.perf_counter()
        tab.click()
        tabs[tab.inner_text()] = seconds_to_finish(page, start)
    slowest = max(tabs, key=tabs.get)
    page.close()
    return [path.name, len(answers), read, finding, everything, f"{tabs[slowest]:.1f} ({slowest})"]


def seconds_to_finish(page: Page, start: float) -> float:
    settle(page, _PATIENCE_SECONDS)
    while (go_on := page.get_by_role("button", name="Continue")).is_visible():
        go_on.click()
        settle(page, _PATIENCE_SECONDS)
    if faults := page.locator(
        "[data-testid=stException], [data-testid=stAlertContentError]"
    ).all_inner_texts():
        raise RuntimeError(f"{page.url} gave no result: {faults}")
    return time.perf_counter() - start - QUIET_SECONDS


def measure(folder: Path, pattern: str) -> Iterator[list[object]]:
    with serving() as server, chromium() as browser:
        for kind in PAGES:
            for path in sorted((folder / kind).glob(pattern)):
                yield timed(browser, server.url, path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", default="*", help="a pattern for the files' names")
    arguments = parser.parse_args()
    header = ["File", "Questions", "Preview", "Then the first finding", "All findings", "Slowest other tab"]
    print_table("From upload to result, in seconds", header, measure(arguments.data, arguments.only))
