"""Games about assignments with capacities and forbidden pairs."""

import numpy as np
import pandas as pd
import pytest

from permlearn_core import InputError
from permlearn_core.permutations import LEARNERS, Hedge, Losses, PermELearn, Shape, balance, play
from tests.core.permutations import truth

PROBLEMS = {
    "seats": {"capacities": [2, 1, 2]},
    "spare seats": {"capacities": [3, 2, 9], "forbidden": [(0, 2), (1, 0)]},
    "top 3": {},
    "top 3, one barred": {"forbidden": [(0, 0), (0, 1), (0, 2), (4, 1)]},
    "forced": {"capacities": [2, 1, 2], "forbidden": [(0, 1), (0, 2), (1, 1), (1, 2)]},
}
ABLE = [name for name, entry in LEARNERS.items() if entry.plays(Shape(5, 3))]


@pytest.fixture(params=PROBLEMS)
def losses(request, rng):
    return Losses.from_array(rng.random((20, 5, 3)) * rng.random((5, 3)), **PROBLEMS[request.param])


@pytest.mark.parametrize("name", ABLE)
def test_learners_draw_valid_assignments_and_keep_their_bounds(losses, name):
    valid = truth.all_assignments(5, losses.shape.capacities, losses.shape.forbidden)
    run = play(LEARNERS[name].make(losses), losses)
    paid = np.cumsum([truth.picked(loss, valid).sum(axis=1) for loss in losses], axis=0)
    np.testing.assert_allclose(run.regret, run.expected_loss.cumsum() - paid.min(axis=1))
    assert run.convergence.converged
    assert run.bound is None or (run.regret <= run.bound + 1e-7).all()
    assert run.bound is not None or not name.startswith(("permelearn", "self", "fixed", "bandit"))
    for trial in run.trials(0, 4):
        draw = trial.draw(leading=99)
        truth.assert_among([draw.permutation, *draw.permutations], valid)
        rebuilt = truth.blend(draw.weights, draw.permutations, losses.shape.m)
        np.testing.assert_allclose(rebuilt, trial.before, atol=1e-6)
        if update := trial.update:
            assert not update.share or name == "fixed_share"
            np.testing.assert_allclose(np.exp(update.log_balanced), trial.after, atol=update.share + 1e-9)


def test_seats_are_equal_columns(rng):
    array, seats = rng.random((30, 5, 3)), [0, 0, 1, 2, 2]
    losses = Losses.from_array(array, capacities=[2, 1, 2])
    shaped, square = play(PermELearn(losses.shape, 0.7), losses), play(PermELearn(5, 0.7), array[:, :, seats])
    np.testing.assert_allclose(shaped.regret, square.regret, atol=1e-6)


@pytest.mark.parametrize("eta", [0.5, 1_000])
def test_the_weights_are_one_balancing_of_the_total(rng, eta):
    array = rng.random((30, 5, 3))
    losses = Losses.from_array(array, capacities=[3, 2, 2], forbidden=[(0, 0)])
    logs = np.vstack([-eta * array.sum(axis=0), np.zeros(3)])
    logs[0, 0] = -np.inf
    expected = balance(logs, log=True, rows=[1] * 5 + [2], columns=[3, 2, 2]).matrix[:5]
    np.testing.assert_allclose(play(PermELearn(losses.shape, eta), losses).weights(30), expected, atol=1e-7)


def test_forbidden_pairs_come_by_name_index_or_mask_and_their_losses_are_ignored():
    mask = pd.DataFrame({"Night": [False, True], "Day": [False, False]}, index=["Bo", "Ann"])
    for forbidden in ([("Ann", "Night")], [(0, 1)], [[False, True], [False, False]], mask):
        names = {"items": ["Ann", "Bo"], "places": ["Day", "Night"]}
        losses = Losses.from_array([[[1, np.nan], [0, 1]]], forbidden=forbidden, **names)
        assert losses.shape.named(losses.best_permutation()) == {"Ann": "Day", "Bo": "Night"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("AB", "XY", 1, [("A", "X"), ("A", "Y")]), "'A' may take no place"),
        (("ABC", "XYZ", 1, [(item, place) for item in "AB" for place in "YZ"]), "'B' may take only 'X'"),
        (("ABC", "XY", [1, 2], [("A", "Y"), ("B", "Y")]), "'Y' must take at least 2, but only 'C' may go"),
        (("AB", "XY", 1, [("A", "Q")]), "names the place 'Q'"),
        (("AB", "XY", 1, [[True], [False]]), "must be 2x2"),
        (("AB", "XY", [1, 0]), "'Y' has 0"),
        (("AB", "XX"), "places must all differ"),
        ((3_000, 3_000, 9), "seats are too many"),
    ],
)
def test_impossible_shapes_are_refused_by_name(arguments, message):
    with pytest.raises(InputError, match=message):
        Shape(*arguments)


def test_a_learner_must_fit_the_shape(losses):
    with pytest.raises(InputError, match=r"Make it from `losses.shape`"):
        play(PermELearn(5), losses)
    for make in (lambda: Hedge(losses.shape, 1), lambda: LEARNERS["mapelearn"].make(losses)):
        with pytest.raises(InputError, match="plays only permutations"):
            make()
    with pytest.raises(InputError, match=r"more items in|forbidden"):
        play(PermELearn(losses.shape), losses).loss_of([0] * 5)
