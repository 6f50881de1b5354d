import numpy as np
import pytest

from permlearn_core import InputError, spectral
from tests.core.spectral.findings.planted import (
    agreement,
    chain_mixture,
    echoes,
    emitted,
    endless_hmm,
    noise,
    sample_of,
)


@pytest.mark.parametrize(
    ("types", "symbols", "count", "length"), [(2, 4, 200, 20), (4, 6, 600, 12), (3, 25, 150, 60)]
)
def test_planted_chains_are_counted_and_labelled_nearly_as_by_the_true_model(types, symbols, count, length):
    codes, labels, best = chain_mixture(types, symbols, count, length, np.random.default_rng(types))
    found = spectral.find_types(sample_of(codes))
    assert (found.count, found.by) == (types, "habits")
    assert agreement(labels, found.labels) > agreement(labels, best) - 0.03
    assert found.labels[found.typical].tolist() == list(range(types))
    assert (np.diff(found.shares) <= 0).all()


def from_the_first_state(onward, leaving, rng):
    """Long spells that change with age, like careers, from one HMM."""
    moves, emissions = (
        (1 - leaving) * np.eye(4) + leaving * onward,
        np.pad(0.96 * np.eye(4) + 0.01, ((0, 0), (0, 1))),
    )
    model = spectral.HiddenStateModel.from_arrays(np.eye(4)[0], emissions, [moves], "abcd")
    return emitted(model, 200, 50, rng)[0]


ONE_TYPE = {
    "noise": lambda rng: noise(300, 20, 5, rng),
    "chain": lambda rng: chain_mixture(1, 5, 300, 20, rng)[0],
    "hidden states": lambda rng: emitted(endless_hmm(4, 8, 0.85, rng), 300, 40, rng)[0],
    "short, in long stays": lambda rng: emitted(endless_hmm(3, 8, 0.9, rng), 500, 12, rng)[0],
    "few long sequences": lambda rng: emitted(endless_hmm(3, 6, 0.95, rng), 12, 600, rng)[0],
    "long spells": lambda rng: emitted(endless_hmm(4, 6, 0.95, rng, concentration=0.02), 200, 70, rng)[0],
    "stages in one order": lambda rng: from_the_first_state(np.eye(4)[[1, 2, 3, 3]], 0.04, rng),
    "a start soon forgotten": lambda rng: from_the_first_state(rng.dirichlet(np.ones(4), 4), 0.07, rng),
    "long memory": lambda rng: echoes(5, 300, 40, rng),
}


@pytest.mark.parametrize("kind", ONE_TYPE)
def test_one_process_is_one_type(kind):
    assert spectral.find_types(sample_of(ONE_TYPE[kind](np.random.default_rng(10)))).count == 1


def test_types_that_have_hidden_states_of_their_own_are_not_split_further():
    rng = np.random.default_rng(0)
    codes = np.vstack([emitted(endless_hmm(3, 8, 0.8, rng), 150, 40, rng)[0] for _ in range(2)])
    found = spectral.find_types(sample_of(codes))
    assert found.count == 2
    assert agreement(np.arange(300) // 150, found.labels) > 0.95


def test_sequences_that_share_no_symbol_are_two_types_although_one_chain_fits_them():
    codes = chain_mixture(1, 3, 100, 15, np.random.default_rng(0))[0] + 3 * (np.arange(100) % 2)[:, None]
    assert agreement(np.arange(100) % 2, spectral.find_types(sample_of(codes)).labels) == 1


def test_careers_are_grouped_and_named_by_their_course():
    rng = np.random.default_rng(0)
    courses = [("school", "college"), ("school", "work"), ("training", "jobless")]
    labels, careers = rng.choice(3, 300, p=[0.5, 0.3, 0.2]), []
    for label in labels:
        career = np.where(np.arange(48) < rng.integers(15, 25), *courses[label]).astype(object)
        for start in rng.integers(48, size=rng.poisson(1 + 2 * (label == 2))):
            career[start : start + 4] = rng.choice(["work", "jobless", "training"])
        careers.append(career)
    found = spectral.find_types(careers)
    assert agreement(labels, found.labels) > 0.95
    assert found.names == tuple(" → ".join(course) for course in courses)


def test_the_count_asked_for_is_the_count_given():
    sample = sample_of(chain_mixture(3, 5, 150, 20, np.random.default_rng(0))[0])
    assert [len(set(spectral.find_types(sample, count).labels)) for count in (1, 2, 3)] == [1, 2, 3]
    with pytest.raises(InputError, match="different sequences is only 2"):
        spectral.find_types(["ab", "ab", "ba"], 3)
