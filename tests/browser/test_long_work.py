import re
import sys
import time

import pytest
from playwright.sync_api import expect

from benchmarks.load import processor_seconds
from permlearn_core.permutations import LEARNERS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Processor time is read from /proc.")

ENDLESS = "/regret?view=eta&n=31&trials=1000000"


def button(visitor, name):
    return visitor.page.locator(".st-key-work").get_by_role("button", name=name)


def expect_rest(server):
    """The work that was left would keep a core busy for many minutes."""
    for _ in range(30):
        before = processor_seconds(server)
        time.sleep(0.5)
        if processor_seconds(server) - before < 0.02:
            return
    raise AssertionError("The server is still at work.")


def test_very_long_work_asks_first_and_ends_when_its_tab_closes(visitor, server):
    visitor.page.goto(visitor.url + ENDLESS)
    button(visitor, "Continue").wait_for(timeout=90_000)
    assert re.search(r"would take about \d+ (minutes|hours)", visitor.text())
    expect_rest(server)
    button(visitor, "Continue").click()
    button(visitor, "Stop").wait_for()
    expect(visitor.page.get_by_role("button", name="Stop")).to_have_count(1)
    visitor.page.close()
    expect_rest(server)


def test_changing_a_control_ends_the_work(visitor, server):
    visitor.page.goto(visitor.url + ENDLESS + "&seed=1")
    button(visitor, "Continue").click(timeout=90_000)
    button(visitor, "Stop").wait_for()
    visitor.type("Trials", 20)
    assert "The tuned rate" in visitor.text()
    expect(visitor.page.locator(".st-key-work")).to_be_hidden()
    expect_rest(server)


def test_stop_stays_in_its_place_always_lands_and_keeps_the_results(visitor, server):
    visitor.page.goto(visitor.url + "/regret?n=30&trials=5000&learners=uniform,perturbed_leader&seeds=50")
    button(visitor, "Continue").click(timeout=90_000)
    button(visitor, "Stop").wait_for()
    box = button(visitor, "Stop").bounding_box()
    for wait in (0, 300, 700):
        visitor.page.wait_for_timeout(wait)
        assert button(visitor, "Stop").bounding_box() == box
        visitor.page.mouse.click(box["x"] + 20, box["y"] + 10, delay=80)
        button(visitor, "Continue").wait_for()
        visitor.settle()
        assert " of 100, stopped" in visitor.text()
        assert len(visitor.plotted("race", LEARNERS["uniform"].label, "y")) > 100
        expect_rest(server)
        button(visitor, "Continue").click()
        button(visitor, "Stop").wait_for()
