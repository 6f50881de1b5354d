from collections import Counter

import pytest

from permlearn_core import spectral
from tests.core.tables.generating import KINDS, outcome, outcomes


@pytest.mark.parametrize("kind", KINDS)
def test_no_table_is_misread_and_few_are_asked_about(kind):
    ends = list(outcomes(kind, range(40)))
    assert [table.text for table, end in ends if end not in ("right", "asked")] == []
    settled = Counter(end for table, end in ends if table.is_settled)
    assert settled["right"] >= 0.85 * settled.total()


def test_a_lifecycle_is_not_the_symbol():
    cases = [["open", *["ask", "check"] * (case % 3), ["pay", "close"][case % 2]] for case in range(15)]
    rows = [
        f"u{c},{step},{turn}" for c, case in enumerate(cases) for step in case for turn in ("indul", "kesz")
    ]
    truth = [[step for step in case for _ in range(2)] for case in cases]
    assert outcome(spectral.read_sequences, "\n".join(["Ugy,Feladat,Atmenet", *rows]), truth) == "right"
