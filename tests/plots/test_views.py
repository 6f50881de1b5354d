import subprocess
import sys

import pytest

from permlearn_plots.exports import document
from permlearn_plots.pages import PAGES
from permlearn_plots.views import Settings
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
