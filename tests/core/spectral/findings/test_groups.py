import numpy as np
import pytest

from permlearn_core import InputError, spectral
from tests.core.spectral.findings.planted import echoes, noise, sample_of


@pytest.mark.parametrize("weighted", [False, True])
def test_groups_drawn_at_random_get_uniform_p_values_although_events_depend_on_each_other(weighted):
    p_values = []
    for rng in map(np.random.default_rng, range(40)):
        groups = rng.choice(3, 60, p=[0.6, 0.3, 0.1])
        weights = rng.uniform(0.5, 1.5, 60) * (1 + groups) if weighted else None
        sample = sample_of(echoes(1, 60, 12, rng)).described(weights=weights)
        p_values.append(spectral.compare_groups(sample, groups).p_value)
    assert (np.array(p_values) <= 0.05).sum() <= 5
    assert 0.35 < np.mean(p_values) < 0.65


def test_a_difference_in_order_alone_is_found_and_named():
    rng = np.random.default_rng(0)
    codes = noise(200, 10, 4, rng)
    codes[:, 4:6] = np.where(np.arange(200)[:, None] < 100, [0, 1], [1, 0])
    sample = sample_of(np.array([np.roll(row, rng.integers(-4, 5)) for row in codes]))
    found = spectral.compare_groups(sample.described(columns={"side": ["x"] * 100 + ["y"] * 100}), "side")
    group, trait, here, elsewhere, p = found.to_frame().iloc[0]
    assert found.differ
    assert (group, trait) in {("x", "01 after 00"), ("y", "00 after 01")}
    assert here > elsewhere
    assert p < 0.01


def test_the_p_value_of_a_small_table_is_that_of_counting_all_arrangements():
    # Of the 20 ways to pick three of six, two keep the equal sequences together.
    found = spectral.compare_groups(["aa"] * 3 + ["bb"] * 3, list("xxxyyy"))
    assert found.p_value == pytest.approx(2 / 20, abs=0.03)


def test_many_values_become_a_few_groups():
    sample = sample_of(noise(100, 5, 3, np.random.default_rng(0)))
    assert spectral.compare_groups(sample, range(100)).names == (
        "0 to 24",
        "25 to 49",
        "50 to 74",
        "75 to 99",
    )
    towns = spectral.compare_groups(sample, [f"town {index % 20}" for index in range(100)])
    assert (len(towns.names), towns.names[0]) == (12, "(others)")
    assert towns.shares_of(np.arange(100) % 2).loc["town 1"].tolist() == [0, 1]


@pytest.mark.parametrize(
    ("by", "cause"), [("age", "no column 'age'"), ([1, 1], "same group"), ([1], "one entry")]
)
def test_groups_that_cannot_be_compared_are_refused(by, cause):
    with pytest.raises(InputError, match=cause):
        spectral.compare_groups(["ab", "ba"], by)
