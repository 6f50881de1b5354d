"""Notebooks are run in a real kernel, exported by nbconvert, and opened with no network."""

import nbformat
import pytest
from jupyter_client.manager import start_new_kernel
from nbclient import NotebookClient
from nbconvert import HTMLExporter
from playwright.sync_api import expect

from benchmarks.driving import ROOT
from tests.browser.visitor import Visitor

LIBRARY = "data-permlearn-library"


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    pages = {}
    # The template's own scripts would come from the network.
    exporter = HTMLExporter(require_js_url="", mathjax_url="")
    for path in (ROOT / "notebooks").glob("*.ipynb"):
        notebook = nbformat.read(path, 4)
        NotebookClient(notebook, timeout=300).execute(cwd=ROOT)
        pages[path.stem] = tmp_path_factory.mktemp("exported") / "notebook.html"
        pages[path.stem].write_text(exporter.from_notebook_node(notebook)[0], encoding="utf-8")
    return pages


@pytest.mark.parametrize(
    ("name", "slider", "opening"), [("permutations", "Trial", 31), ("sequences", "Tau", None)]
)
@pytest.mark.deployment
def test_an_exported_notebook_plays_offline_with_one_copy_of_the_library(
    context, exported, name, slider, opening
):
    text = exported[name].read_text(encoding="utf-8")
    plots = text.count("<permlearn-plot")
    assert plots >= 4
    assert text.count(LIBRARY) == 1
    assert len(text) < 4_000_000

    reader = Visitor(context.new_page(), exported[name].as_uri())
    reader.page.goto(reader.url)
    expect(reader.page.locator("permlearn-plot:has(.main-svg)")).to_have_count(plots, timeout=60_000)
    assert "trust this notebook" not in reader.page.inner_text("body")
    if opening:
        reader.expect_frame(slider, opening)
    reader.scrub(slider, 5)
    reader.page.keyboard.press("ArrowRight")
    reader.expect_frame(slider, 6)
    # Once the reader has clicked elsewhere, the keys are the notebook's or the slides' again.
    reader.page.get_by_role("heading").first.click()
    reader.page.keyboard.press("ArrowRight")
    expect(reader.scrubber(slider)).to_have_value("6")
    reader.leave()


@pytest.mark.deployment
def test_an_exported_notebook_plays_in_firefox(firefox_tab, exported):
    firefox_tab.open(exported["permutations"].as_uri())
    firefox_tab.wait_for('.pl-player[data-frame="31"]')
    firefox_tab.click('[aria-label="Step forward"]')
    firefox_tab.wait_for('.pl-player[data-frame="32"]')


@pytest.fixture
def run_cell():
    """Runs code as JupyterLab does, and returns how many copies of the library the cell's output now has."""
    manager, client = start_new_kernel(cwd=ROOT, startup_timeout=120)

    def run(cell, code, deleted=()):
        content = {"code": code, "silent": False}
        request = client.session.msg(
            "execute_request", content, metadata={"cellId": cell, "deletedCells": deleted}
        )
        client.shell_channel.send(request)
        copies = 0
        while True:
            message = client.get_iopub_msg(timeout=120)
            if message["parent_header"].get("msg_id") == request["msg_id"]:
                assert message["msg_type"] != "error", message["content"]
                copies += message["content"].get("data", {}).get("text/html", "").count(LIBRARY)
                if message["content"].get("execution_state") == "idle":
                    return copies

    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.mark.deployment
def test_a_notebook_keeps_exactly_one_copy_as_its_cells_are_run_again(run_cell):
    setup = (
        "from permlearn_core.permutations import *; from permlearn_plots import plot;"
        "drawn = plot(compare_bounds([2, 3], 10))"
    )
    assert run_cell("setup", setup) == 0
    assert run_cell("a", "display(drawn, drawn)") == 1
    assert run_cell("b", "drawn") == 0
    assert run_cell("b", "drawn") == 0
    assert run_cell("a", "drawn") == 1
    assert run_cell("a", "'no plot any more, but b still needs the library'") == 1
    assert run_cell("b", "drawn") == 0
    assert run_cell("b", "drawn", deleted=["a"]) == 1
    # Quarto does this between documents.
    assert run_cell("end", "%reset -f") == 0
    assert run_cell("c", f"{setup}\ndrawn") == 1
    assert run_cell("d", "drawn") == 0
