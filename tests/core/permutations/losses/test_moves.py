import numpy as np
import pytest

from permlearn_core import InputError, permutations
from permlearn_core.permutations import read_move

ITEMS = ["A", "B", "C"]


@pytest.mark.parametrize("text", ["C A B", "c, a, b", "CAB", "C > A > B", " c\na\nb ", "C A"])
def test_a_ranking_can_be_typed_in_many_ways(text):
    np.testing.assert_array_equal(read_move(text, ITEMS), permutations.motif("distance", 3)[[1, 2, 0]])


@pytest.mark.parametrize("text", ["A B=C", "a b = c", "AB=C", "A"])
def test_tied_items_share_their_positions(text):
    np.testing.assert_array_equal(
        read_move(text, ITEMS, "mismatch"), [[0, 1, 1], [1, 0.5, 0.5], [1, 0.5, 0.5]]
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "Type a ranking"),
        ("A D", "no item 'D'"),
        ("A a", "twice"),
        ("0 1\n1 0", "3"),
        ("0 0 0\n0 0 7\n0 0 0", r"\(1, 2\)"),
    ],
)
def test_a_bad_move_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_move(text, ITEMS)
