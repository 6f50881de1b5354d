import os

import pytest

from benchmarks import driving
from tests.browser.firefox import find_firefox, running
from tests.browser.visitor import Visitor


def need(found, program):
    """CI must run every test that it selects, while a developer's machine may lack a program."""
    if not found:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"This test needs {program} on PATH.")


@pytest.fixture(scope="session")
def browser():
    need(driving.find_chromium(), "chromium")
    with driving.chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def server():
    with driving.serving() as server:
        yield server


@pytest.fixture(scope="session")
def context(browser):
    """Shared, so that scripts stay cached. Every tab is still a Streamlit session of its own."""
    context = browser.new_context(viewport=driving.SCREEN)
    context.set_default_timeout(30_000)
    return context


@pytest.fixture
def visitor(context, server):
    visitor = Visitor(context.new_page(), server.url)
    yield visitor
    visitor.leave()


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    need(find_firefox(), "firefox-esr")
    with running(tmp_path_factory.mktemp("firefox")) as firefox:
        yield firefox


@pytest.fixture
def firefox_tab(firefox):
    with firefox.tab() as tab:
        yield tab
