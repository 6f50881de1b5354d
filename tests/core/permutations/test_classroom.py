import numpy as np
import pytest
from scipy.stats import rankdata

from permlearn_core import InputError, permutations
from permlearn_core.permutations import LEARNERS, SOURCES, Leaderboard, LeaderTrap, load_learner, play

OPENING = "import os, sys\nimport numpy as np\nfrom permlearn_core import permutations\n"
# The contract plays at most 5 items, so each larger size can hold one fault.
TROUBLE = """
class Trouble(permutations.Uniform):
    t = 0

    def predict(self):
        print("thinking")
        return super().predict() * (self.n != 6 or self.t < 2)

    def update(self, loss):
        self.t += 1
        self.rate = lambda t: 1 / t
        np.seterr(all="raise")
        if self.t == 3:
            if self.n == 7: 1 / 0
            if self.n == 8: sys.exit("bye")
            if self.n == 9: os._exit(7)
            if self.n == 10: input()
            while self.n == 11: pass
            if self.n == 13: self.convergence = None
        if self.n == 12:
            loss[:] = 0
"""


def written(folder, code, name="ada.py"):
    (folder / name).write_text(OPENING + code)
    return folder / name


@pytest.fixture(scope="module")
def trouble(tmp_path_factory):
    return load_learner(written(tmp_path_factory.mktemp("class"), TROUBLE), seconds=60)


@pytest.mark.parametrize("base", ["PermELearn", "Bandit"])
def test_a_file_plays_exactly_as_its_class_would(tmp_path, base):
    written(tmp_path, f"Base = permutations.{base}", "_shared.py")
    written(tmp_path, "raise SystemExit", "random.py")
    path = written(tmp_path, "import random\nfrom _shared import Base\nclass A(Base): pass\nclass B(A): pass")
    entry, losses = load_learner(path, seconds=60), SOURCES["noisy"].make(4, 40)
    path.unlink()
    theirs, ours = (
        play(learner, losses, 3) for learner in (entry.make(losses), getattr(permutations, base)(4))
    )
    assert entry.feedback == ours.feedback
    for name in ("expected_loss", "rates", "bound", "sampled_loss"):
        np.testing.assert_array_equal(getattr(theirs, name), getattr(ours, name))
    np.testing.assert_array_equal(theirs.trial(20).after, ours.trial(20).after)


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("import absent_library", "Line 4: ModuleNotFoundError"),
        ("def (", r"SyntaxError: .*ada.py, line 4"),
        ("from permlearn_core.permutations import Uniform", "no subclass"),
        ("class A(permutations.Uniform): pass\nclass B(permutations.Uniform): pass", r"several .*\(A, B\)"),
        ("class A(permutations.Learner): pass", "A lacks predict and update"),
        ("class A(permutations.Uniform):\n def update(self, loss): loss *= 2", "read-only"),
    ],
)
def test_a_file_that_cannot_play_is_refused_with_the_reason(tmp_path, code, reason):
    with pytest.raises(InputError, match=f"ada.py cannot play.*{reason}"):
        load_learner(written(tmp_path, code), seconds=60)


def test_a_file_that_never_finishes_loading_is_stopped(tmp_path):
    with pytest.raises(InputError, match=r"no answer for 0\.2 seconds"):
        load_learner(written(tmp_path, "sum(range(10**15))"), seconds=0.2)


def test_each_fault_costs_only_its_own_game(trouble, monkeypatch):
    streams = {str(n): LeaderTrap(n, 6) for n in (6, 7, 8, 9, 10, 13, 12)}
    board = permutations.leaderboard({"ada": trouble, "uniform": LEARNERS["uniform"]}, streams)
    reasons = {
        "6": "ada's prediction is not a mixture",
        "7": "Line 17: ZeroDivisionError",
        "8": "SystemExit: bye",
        "9": "status 7",
        "10": "EOFError",
        "13": "AttributeError",
    }
    assert set(board.failures) == {("ada", stream) for stream in reasons}
    for stream, reason in reasons.items():
        assert board.failures["ada", stream].startswith("In trial 3")
        assert reason in board.failures["ada", stream]
    assert board.learners == ("uniform", "ada")
    assert board.places[1].tolist() == [2, 2, 2, 2, 2, 2, 1]
    assert board.regret[1, -1] == board.regret[0, -1] > 0

    learner = trouble.make(LeaderTrap(11, 6))
    with monkeypatch.context() as patch:
        patch.setattr(trouble.build.program, "seconds", 1)
        with pytest.raises(InputError, match=r"trial 2.*no answer for 1 seconds"):
            play(learner, LeaderTrap(11, 6))
    assert len(play(learner, LeaderTrap(11, 2))) == 2


def test_places_are_ranks_with_ties_sharing_the_better():
    regret = np.random.default_rng(0).integers(0, 5, (9, 4)).astype(float)
    rows = [Leaderboard((str(k),), tuple("abcd"), regret[k : k + 1], {}) for k in range(9)]
    board = Leaderboard.joined(rows)
    order = [int(name) for name in board.learners]
    np.testing.assert_array_equal(board.places, rankdata(regret, "min", axis=0)[order])
    assert board.to_frame()["mean place"].is_monotonic_increasing


def test_a_learner_of_mappings_is_not_ranked_against_permutations():
    board = permutations.leaderboard({"rows": LEARNERS["mapelearn"]}, {"trap": LeaderTrap(3, 4)})
    assert "easier game" in board.failures["rows", "trap"]
