import subprocess
import sys
import zipfile

from benchmarks import driving
from tests.browser.visitor import Visitor


def test_a_wheel_serves_the_same_app_and_exports_it_from_any_folder(context, tmp_path, monkeypatch):
    site = tmp_path / "site"
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=driving.ROOT,
        check=True,
    )
    wheel = next(tmp_path.glob("*.whl"))
    tops = {name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist()}
    assert {top for top in tops if not top.endswith(".dist-info")} == {
        "permlearn_core",
        "permlearn_plots",
        "permlearn_ui",
    }
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "-t", site, wheel], check=True
    )

    monkeypatch.setenv("PYTHONPATH", str(site))
    with driving.serving([str(site / "bin" / "permlearn")], folder=tmp_path) as server:
        visitor = Visitor(context.new_page(), server.url)
        visitor.open("/trials?data=airlines")
        assert "Southwest" in visitor.text()
        play = visitor.page.get_by_role("button", name="Play", exact=True)
        assert play.evaluate("button => getComputedStyle(button).backgroundColor") == "rgb(0, 103, 163)"
        visitor.leave()

    subprocess.run([site / "bin" / "permlearn", "export", "course"], cwd=tmp_path, check=True)
    reader = Visitor(context.new_page(), (tmp_path / "course").as_uri())
    reader.page.goto(f"{reader.url}/index.html?lesson=2")
    reader.expect_frame("Step", 2)
    reader.leave()
