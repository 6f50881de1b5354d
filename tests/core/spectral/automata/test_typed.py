import numpy as np
import pytest

from permlearn_core import InputError
from permlearn_core.spectral.experiments import read_automaton

HMM = "start: 1 0\ntransitions:\n1/4 3/4\n1 0\nemissions: 0.9, 0.1; 0.2, 0.8"


def test_an_hmm_has_the_values_worked_out_by_hand():
    endless, stopping = read_automaton(HMM), read_automaton(HMM + "\nStop: 0.5 0.1")
    assert endless.endless
    assert endless.value("ab") == pytest.approx(0.9 * (0.25 * 0.1 + 0.75 * 0.8))
    assert not stopping.endless
    assert stopping.value("a") == pytest.approx(0.5 * 0.9 * (0.25 * 0.5 + 0.75 * 0.1))


def test_symbols_keep_their_matrices_in_any_order():
    model = read_automaton("y: 0.2; stop: 0.1; x: 0.7; start: 1")
    assert model.alphabet == ("x", "y")
    assert model.value("xxy") == pytest.approx(0.7 * 0.7 * 0.2 * 0.1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "needs a line such as"),
        ("1 0", "Line 1 must begin with a name"),
        ("start: 1", "Give either"),
        (HMM + "\na: 1", "Give either"),
        ("start: 1\nstart: 1", "Line 2 gives “start:” a second time"),
        ("start: 1\nbegin: 1", "Line 2 has the name “begin”"),
        ("start: 1\na: 1/0", "Line 2 has “1/0”"),
        ("start: 1\na: nan", "Line 2 has “nan”"),
        ("start: 1\na: -0.5", "Line 2 has “-0.5”"),
        ("start: 1 0\na: 1 0", "needs 2 rows"),
        ("start: 1 0\na: 1 0\n1", "Line 3: each row of “a:” needs 2 numbers"),
        ("start: 1\ntransitions: 1", "“emissions:” needs one row"),
        ("start: 1 0\na: 1 0; 0.5 0", "state 2 must be probabilities that sum to 1"),
        ("start: 1" + " 0" * 8 + "\na: 1", "at most 8 states"),
    ],
)
def test_a_fault_is_named(text, cause):
    with pytest.raises(InputError) as caught:
        read_automaton(text)
    assert cause in caught.value.on_screen


def test_an_endless_state_that_cannot_be_reached_does_no_harm():
    target = read_automaton("start: 1 0; a: 0.5 0; 0 1; stop: 0.5 0")
    assert target.to("substring").value("a") == pytest.approx(1)
    assert target.sample(4_000, np.random.default_rng(0)).lengths.mean() == pytest.approx(1, abs=0.1)
