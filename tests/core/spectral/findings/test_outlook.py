from itertools import product

import numpy as np
import pytest

from permlearn_core import InputError, spectral
from permlearn_core.spectral import END, HiddenStateModel, Mixture

STEPS = 3


def over_all_paths(model, start, symbols):
    """The chance that `symbols` come next, from the distribution `start` over states."""
    codes = [(*model.alphabet, END).index(symbol) for symbol in symbols]
    total = 0
    for path in product(range(model.states), repeat=len(codes)):
        moves = model.transitions[np.array(codes[:-1], int) * model.by_symbol, path[:-1], path[1:]]
        total += start[path[0]] * model.emissions[path, codes].prod() * moves.prod()
    return total


@pytest.mark.parametrize("from_start", [True, False])
@pytest.mark.parametrize("kind", ["hmm", "automaton", "in general"])
def test_the_forecast_is_that_of_brute_force_over_all_state_paths(kind, from_start):
    hidden = HiddenStateModel.random(("a", "b"), 3, np.random.default_rng(1), by_symbol=kind == "automaton")
    model = Mixture(hidden.alphabet, (hidden,), np.ones(1)) if kind == "in general" else hidden
    operators = hidden.automaton.operators
    start = (
        hidden.initial if from_start else hidden.initial @ np.linalg.inv(np.eye(3) - operators.sum(axis=0))
    )
    tolerance = 1e-3 if kind == "in general" and not from_start else 1e-9

    def chance(futures):
        return sum(over_all_paths(hidden, start, ("b", *own)) for own in futures) / over_all_paths(
            hidden, start, "b"
        )

    outlook = spectral.look_ahead(model, "b", STEPS, from_start=from_start)
    ended = 0
    for step in range(STEPS):
        a, b, end = (chance((*own, last) for own in product("ab", repeat=step)) for last in ("a", "b", END))
        ended += end
        assert outlook.shares[step] == pytest.approx([a, b, ended], abs=tolerance)
    assert outlook.reach("a", within=3) == pytest.approx(chance(["a", "ba", "bba"]), abs=tolerance)
    after = start @ operators[1] / (start @ operators[1]).sum()
    ever = after @ np.linalg.solve(np.eye(3) - operators[1], hidden.emissions[:, 0])
    assert outlook.reach("a") == pytest.approx(ever, abs=tolerance)


def test_continuations_follow_the_context_and_unknown_symbols_are_named():
    outlook = spectral.look_ahead(spectral.learn_chain(["abcd"] * 500), "b?", steps=5)
    assert set(outlook.continuations) == {("c", "d", END)}
    assert outlook.skipped == ("?",)
    model = outlook.belief.model
    assert (
        outlook.least_likely_step > 0.1 > spectral.look_ahead(model, "b", from_start=True).least_likely_step
    )
    with pytest.raises(InputError, match="not in the alphabet"):
        outlook.reach("?")


def test_a_context_in_sequences_that_were_cut_off_is_met_within_their_length():
    # Early work is followed by school half the time, and the work after school never is.
    careers = ["wsswwwww", "wwwwwwww"] * 500
    model = spectral.learn_chain(careers)
    counted = sum(career.count("ws") for career in careers) / sum(
        career[:-1].count("w") for career in careers
    )
    assert spectral.look_ahead(model, "w", length=8).next["s"] == pytest.approx(counted, rel=0.02)
    assert model.after("w")["s"] < counted / 10


def test_a_thinned_belief_still_counts_every_position_and_reports_progress(monkeypatch):
    rng = np.random.default_rng(0)
    sample = HiddenStateModel.random(tuple(map(str, range(40))), 3, rng).generate(2_000, rng)
    model, reports = spectral.learn_ngram(sample, order=2), []
    rows = model.to_frame().reindex([*model.alphabet, spectral.START]).to_numpy()
    visits = np.linalg.solve(np.eye(40) - rows[:-1, :-1].T, rows[-1, :-1])
    exact = np.append(visits, 1) @ rows
    monkeypatch.setattr("permlearn_core.pulse._INTERVAL", 0)
    outlook = spectral.look_ahead(model, steps=1, progress=lambda *counts: reports.append(counts))
    np.testing.assert_allclose(outlook.next, exact / exact.sum(), rtol=0.02)
    assert reports.count((0, 1)) > 100
