import subprocess
import sys
import zipfile

import pytest

from benchmarks import driving
from tests.browser.visitor import Visitor

LEARNER = "from permlearn_core.permutations import Uniform\nclass Ada(Uniform): pass"
PLOTTING = """
import pathlib, permlearn_plots
from permlearn_core.permutations import LeaderTrap, PermELearn, play
assert pathlib.Path(permlearn_plots.__file__).is_relative_to(pathlib.Path.cwd())
drawn = permlearn_plots.plot(play(PermELearn(3), LeaderTrap(3, 5)), frame=2)
drawn.save("saved.html")
pathlib.Path("cell.html").write_text(drawn._repr_html_(), encoding="utf-8-sig")
"""


@pytest.mark.deployment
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
    (tmp_path / "class").mkdir()
    (tmp_path / "class" / "ada.py").write_text(LEARNER)
    with driving.serving([str(site / "bin" / "permlearn"), "--learners", "class"], folder=tmp_path) as server:
        visitor = Visitor(context.new_page(), server.url)
        visitor.open("/trials?data=airlines&learner=ada.py")
        assert "ada.py predicts" in visitor.text()
        assert "Southwest" in visitor.text()
        play = visitor.page.get_by_role("button", name="Play", exact=True)
        assert play.evaluate("button => getComputedStyle(button).backgroundColor") == "rgb(0, 103, 163)"
        visitor.leave()

    subprocess.run([site / "bin" / "permlearn", "export", "course"], cwd=tmp_path, check=True)
    reader = Visitor(context.new_page(), (tmp_path / "course").as_uri())
    reader.page.goto(f"{reader.url}/index.html?lesson=2")
    reader.expect_frame("Step", 2)
    reader.leave()

    subprocess.run([sys.executable, "-c", PLOTTING], cwd=tmp_path, check=True)
    for name in ("saved.html", "cell.html"):
        reader = Visitor(context.new_page(), tmp_path.as_uri())
        reader.page.goto(f"{reader.url}/{name}")
        reader.expect_frame("Trial", 3)
        reader.leave()
