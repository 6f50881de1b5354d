from collections import Counter

import numpy as np
import pytest

from permlearn_core import permutations, spectral
from tests.core.tables.generating import KINDS, outcome, outcomes


@pytest.mark.parametrize("kind", KINDS)
def test_no_table_is_misread_and_few_are_asked_about(kind):
    ends = list(outcomes(kind, 40, seed=0))
    assert [made.text for made, end in ends if end not in ("right", "asked")] == []
    settled = Counter(end for made, end in ends if made.is_settled)
    assert settled["right"] >= 0.9 * settled.total()


@pytest.mark.parametrize(
    ("kind", "seed"),
    [
        pytest.param("results", [2027, 0], id="a key of two columns, where the rows also look like ranks"),
        pytest.param("results", [3119, 469], id="three columns of small numbers, like ranks with ties"),
        pytest.param(
            "orders", [2027, 357], id="an item that is always last, and a constant before the first"
        ),
        pytest.param("events", [2027, 449], id="an age that groups the cases"),
    ],
)
def test_rare_tables_are_read(kind, seed):
    made = KINDS[kind](np.random.default_rng(seed))
    read = spectral.read_sequences if kind == "events" else permutations.read_rankings
    assert outcome(read, made.text, made.truth) in ("right", "asked")


def test_a_lifecycle_is_not_the_symbol():
    cases = [["open", *["ask", "check"] * (case % 3), ["pay", "close"][case % 2]] for case in range(15)]
    rows = [
        f"u{c},{step},{turn}" for c, case in enumerate(cases) for step in case for turn in ("indul", "kesz")
    ]
    truth = [[step for step in case for _ in range(2)] for case in cases]
    assert outcome(spectral.read_sequences, "\n".join(["Ugy,Feladat,Atmenet", *rows]), truth) == "right"
