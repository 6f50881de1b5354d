import ast
import signal
import sys
import time

import pytest
from playwright.sync_api import expect

from benchmarks import driving
from benchmarks.uploads import upload
from tests.browser.visitor import Visitor

pytestmark = pytest.mark.skipif(not hasattr(signal, "SIGUSR1"), reason="The server is asked by a signal.")

ORDERS = "".join(
    ",".join(name * 500 for name in order) + "\n" for order in ["ABC", "ACB", "BAC"] * 300
).encode()
LINK = "/your_rankings?view=learners&learners=leader"


@pytest.fixture(scope="module")
def watched(browser):
    command = [sys.executable, "-m", "tests.browser.watched", "--server.disconnectedSessionTTL", "5"]
    with driving.serving(command) as server:
        yield server


@pytest.fixture
def analyst(context, watched):
    """Has seen the example, which the server keeps for everyone, and then uploaded a file."""
    visitor = Visitor(context.new_page(), watched.url)
    visitor.open(LINK)
    visitor.before = holdings(watched, lambda held: held.get("Visit") == 1 and "Job" not in held)
    upload(visitor.page, "orders.csv", ORDERS)
    assert holdings(watched, lambda held: held.get("File"))["Rankings"] > visitor.before["Rankings"]
    yield visitor
    visitor.leave()


def holdings(server, expected):
    """What the server holds, once that is as `expected`."""
    for _ in range(40):
        asked = server.log.read_text().count("HOLDS")
        server.process.send_signal(signal.SIGUSR1)
        while len(reports := server.log.read_text().split("HOLDS")[1:]) == asked:
            time.sleep(0.1)
        if expected(held := ast.literal_eval(reports[-1].splitlines()[0].strip())):
            return held
        time.sleep(0.5)
    raise AssertionError(f"The server holds {held}.")


def test_an_upload_never_touches_the_disk_and_forgetting_frees_it(analyst, watched):
    assert len(ORDERS) > 2**20
    analyst.click("Open in Trials", role="link")
    analyst.page.go_back()
    analyst.settle()
    analyst.click("Forget my data")
    holdings(watched, lambda held: held == analyst.before)
    assert "WROTE" not in watched.log.read_text()


def test_removing_the_file_frees_it(analyst, watched):
    analyst.click("Remove orders.csv")
    assert "AAA" not in analyst.text()
    holdings(watched, lambda held: held == analyst.before)


def test_a_reload_says_so_and_an_idle_server_frees_what_was_left(analyst, watched):
    analyst.page.reload()
    expect(analyst.page.get_by_text("Your data is no longer here")).to_be_visible(timeout=30_000)
    analyst.page.close()
    holdings(watched, lambda held: held == {"Rankings": analyst.before["Rankings"]})
