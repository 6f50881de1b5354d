import os

import pytest

from benchmarks import driving
from tests.browser.visitor import Visitor


@pytest.fixture(scope="session")
def browser():
    if not driving.find_chromium():
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("The browser tests need chromium on PATH.")
    with driving.chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def server(browser):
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
