"""Takes each file in a folder's rankings/, losses/ and sequences/ from upload to result in a browser."""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser, Page

from benchmarks.driving import SCREEN, chromium, serving, settle
from benchmarks.timing import print_table

PAGES = {"rankings": "your_rankings", "losses": "your_rankings", "sequences": "your_sequences"}
_PATIENCE_SECONDS = 600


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
    settle(page, _PATIENCE_SECONDS)
    finished = time.perf_counter() - start
    faults = page.locator("[data-testid=stException], [data-testid=stAlertContentError]").all_inner_texts()
    if faults or not page.get_by_role("button", name="Report").count():
        raise RuntimeError(f"{path.name} gave no result: {faults}")
    summary = preview.locator("..").inner_text().removeprefix(f"{path.name}: ").split(". ")[0]
    page.close()
    return [path.name, summary, "; ".join(answers), read, finished]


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
    header = ["File", "Read as", "Answers given", "Seconds to preview", "Seconds to all results"]
    print_table("From upload to result", header, measure(arguments.data, arguments.only))
