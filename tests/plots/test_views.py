import subprocess
import sys

import pytest

from permlearn_plots.exports import document
from permlearn_plots.pages import PAGES
from permlearn_plots.views import Figures, Settings
from permlearn_plots.views.derived import Worker


def test_views_run_without_streamlit():
    program = (
        "import sys; from permlearn_plots.pages import PAGES; from permlearn_plots.views import Settings;"
        "assert PAGES['trials'].views['run'].show(Settings({'trials': '3'})).players;"
        "assert 'streamlit' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("name", PAGES)
def test_a_pages_first_view_can_be_written_to_a_file(name):
    settings = Settings()
    with Worker().at_work():
        shown = PAGES[name].choose_view(settings).show(settings)
    assert shown.parts
    assert document.to_html("<b>", {"": shown}, settings.frame).count(b"&lt;b&gt;") == 2


@pytest.mark.parametrize(("done", "figures"), [(1, 1), (4, 1), (5, 2), (11, 2)])
def test_a_contrast_draws_each_run_as_it_ends(done, figures):
    class Unfinished(Worker):
        def values(self, wanted, label, partly):
            return super().values(wanted[:done] if partly else wanted, label, partly)

    with Unfinished().at_work():
        shown = PAGES["regret"].views["bandit"].show(Settings({"trials": "5", "seeds": "2"}))
    assert sum(isinstance(part, Figures) for part in shown) == figures
    assert len(shown.readouts) == min(done, 8)
