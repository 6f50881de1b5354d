from collections import Counter

import pytest

from tests.core.tables.generating import KINDS, outcomes


@pytest.mark.parametrize("kind", KINDS)
def test_no_table_is_misread_and_few_are_asked_about(kind):
    ends = list(outcomes(kind, 40, seed=0))
    assert [made.text for made, end in ends if end not in ("right", "asked")] == []
    settled = Counter(end for made, end in ends if made.is_settled)
    assert settled["right"] >= 0.9 * settled.total()
