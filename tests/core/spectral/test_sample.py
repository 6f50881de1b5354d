from collections import Counter

import numpy as np
import pandas as pd
import pytest

from permlearn_core import InputError, spectral
from permlearn_core.spectral import Sample

SEQUENCES = [("b", "007"), (), ("NA",), ("b", "b", "7")]


def test_a_sample_gives_back_its_sequences_whole_or_in_part():
    sample = Sample.from_sequences(SEQUENCES)
    assert list(sample) == SEQUENCES
    assert sample[-1] == SEQUENCES[-1]
    assert list(sample.take([3, 1, 3])) == [SEQUENCES[3], (), SEQUENCES[3]]
    assert list(sample.with_markers()) == [(spectral.START, *each, spectral.END) for each in SEQUENCES]


def test_a_split_loses_nothing_and_leaves_neither_part_empty():
    for share in (0.01, 0.5, 1):
        kept, held_out = Sample.from_sequences(SEQUENCES).split(share, seed=1)
        assert Counter([*kept, *held_out]) == Counter(SEQUENCES)
        assert min(len(kept), len(held_out)) >= 1


def test_what_describes_a_sequence_stays_with_it():
    sample = Sample.from_codes(
        [0, 1, 1, 0],
        [2, 0, 2],
        "ab",
        ids=[7, 8, 9],
        weights=[1, 2, 3],
        columns={"g": "xyz"},
        rows=[3, 0, 1, 2],
    )
    part = sample.take([2, 0])
    assert (part.ids.tolist(), part.weights.tolist()) == (["9", "7"], [3, 1])
    assert (part.columns["g"].tolist(), part.rows.tolist()) == (["z", "x"], [1, 2, 3, 0])
    halves = sample.split(0.3)
    assert sorted({pair for half in halves for pair in zip(half.ids, half, strict=True)}) == list(
        zip("789", sample, strict=True)
    )


def test_the_rarest_symbols_are_pooled_beyond_the_limit():
    common = [f"c{index}" for index in range(999)]
    sample = Sample.from_sequences([["x", "y"], common, common])
    assert (len(sample.alphabet), sample.pooled) == (1000, ("x", "y"))
    assert list(sample) == [(spectral.RARE,) * 2, tuple(common), tuple(common)]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Sample.from_sequences("abc"), "inside a list"),
        (lambda: Sample.from_sequences([1, 2]), "list of symbols"),
        (lambda: Sample.from_sequences([[spectral.END]]), "reserved"),
        (lambda: Sample.from_codes([0, 1], [3], "ab"), "add up"),
        (lambda: Sample.from_codes([0, 2], [2], "ab"), "codes must lie"),
        (lambda: Sample.from_codes([0.5, 1], [2], "ab"), "codes must be a flat list of integers"),
        (lambda: Sample.from_codes([[0], [0, 1]], [1, 2], "ab"), "codes must be a flat list"),
        (lambda: Sample.from_sequences(["a", "b"]).take([False, True]), "indices must be"),
        (lambda: Sample.from_codes([0, 1], [2], "ab", ids="xy"), "ids must have one entry"),
        (lambda: Sample.from_codes([0, 1], [2], "ab", columns={"g": []}), "column g must have one entry"),
        (lambda: Sample.from_codes([0, 1], [2], "ab", rows=[0]), "rows must have one entry"),
        (lambda: Sample.from_codes([0, 1], [1, 1], "ab", weights=[1, -1]), "may not be negative"),
        (lambda: spectral.fit(np.zeros((50, 1), dtype=int)), "could be one sequence or 50 of one symbol"),
        (lambda: Sample.from_sequences(["a", "b"]).take([2]), "indices must lie below 2"),
        (lambda: Sample.from_codes(np.broadcast_to(0, 10**7 + 1), [10**7 + 1], "a"), "at most"),
    ],
)
def test_bad_samples_are_refused(make, cause):
    with pytest.raises(InputError, match=cause):
        make()


@pytest.mark.parametrize(
    ("sequences", "cause"),
    [
        (pd.DataFrame({"s1": ["a"], "s2": ["b"]}), "gives its keys"),
        ({"x": "ab"}, "gives its keys"),
        ([["a", "b"], ["a", np.nan]], "Sequence 1 holds None or NaN"),
        ([["a", None]], "Sequence 0 holds None or NaN"),
    ],
)
def test_what_would_be_learned_as_the_wrong_symbols_is_refused(sequences, cause):
    with pytest.raises(InputError, match=cause):
        Sample.from_sequences(sequences)


def test_a_series_holds_sequences_and_text_is_never_padding():
    assert list(Sample.from_sequences(pd.Series([["nan", "None"], ["a"]]))) == [("nan", "None"), ("a",)]
