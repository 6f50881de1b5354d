import pytest

from permlearn_core.tables import File
from permlearn_ui import work
from permlearn_ui.inputs.uploads import Intake
from tests.ui.screen import Screen

CONTENT = b"3,1,2\n1,4,1\n2,1,5\n"


@pytest.mark.parametrize(
    "link",
    ["balancing?view=ratio", "birkhoff?balance=1", "birkhoff?view=draws&balance=1", "regret?view=hedge"],
)
def test_an_uploaded_matrix_stays_private_and_its_snippet_reads_the_file(link, monkeypatch, tmp_path):
    shared = []
    monkeypatch.setattr(work._shared, "put", lambda key, value: shared.append(key))
    screen = Screen(f"{link}&matrix=file", **{"intake:matrix": Intake("matrix", File(CONTENT, "it's.csv"))})
    assert shared == []
    (tmp_path / "it's.csv").write_bytes(CONTENT)
    monkeypatch.chdir(tmp_path)
    screen.check_take_away()
