import io

import numpy as np
import pytest

from permlearn_core import InputError
from permlearn_core.permutations import inspect_losses, read_losses
from permlearn_core.permutations.readers.crossings import holds_losses
from permlearn_core.tables import Question
from permlearn_core.tables.loading import read_table
from tests.core.tables.generating import KINDS, made
from tests.core.tables.saved import AWKWARD_NAMES, saved_somehow, typed

FLIGHTS = "date,carrier,slot,flights,late\n" + "".join(
    f"2026-01-01,{row}\n" for row in ("AA,10,4,1", "AA,8,2,2", "UA,10,0,0", "UA,8,5,0")
)


def npy(array):
    out = io.BytesIO()
    np.save(out, array)
    return io.BytesIO(out.getvalue())


def table(name, *values):
    cells = ("A,1", "A,2", "B,1", "B,2")
    return f"trial,item,position,{name}\n" + "".join(
        f"1,{c},{v}\n" for c, v in zip(cells, values, strict=False)
    )


@pytest.mark.parametrize("seed", range(20))
def test_losses_round_trip(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(2, 6))
    array, names = rng.random((11, n, n)).round(4), rng.permutation(AWKWARD_NAMES)[:n].tolist()
    cells = rng.permutation(np.argwhere(array >= 0)).tolist()
    rows = [[t + 1, names[i], j + 1, array[t, i, j].item()] for t, i, j in cells]
    losses = read_losses(saved_somehow([["Trial", "Item", "Position", "Loss"], *rows], rng))
    np.testing.assert_array_equal(
        np.array(list(losses))[:, [losses.items.index(name) for name in names]], array
    )
    np.testing.assert_array_equal(list(read_losses(npy(np.asarray(array, order="CF"[seed % 2])))), array)


def test_a_loss_can_be_a_ratio_and_the_user_says_what_a_blank_means():
    with pytest.raises(Question, match="do not settle") as asked:
        read_losses(typed(FLIGHTS))
    ratio = next(options for label, options in asked.value.answers.items() if "“late” ÷ “flights”" in label)
    with pytest.raises(Question, match="“UA” at “10” in trial 2026-01-01"):
        read_losses(typed(FLIGHTS), **ratio)
    reading = inspect_losses(typed(FLIGHTS), **ratio, blank=0.5)
    assert (reading.value.places, reading.value[0].tolist()) == (("8", "10"), [[1, 0.25], [0, 0.5]])


@pytest.mark.parametrize(
    ("text", "as_losses"),
    [
        (table("value", 10, 20, 30, 50), [0, 0.25, 0.5, 1]),
        (table("reward", 0, 0.5, 0.25, 0), [0, 0.5, 0.25, 0]),
    ],
)
def test_gains_and_other_scales_wait_for_the_users_word(text, as_losses):
    with pytest.raises(Question) as asked:
        read_losses(typed(text))
    losses, gains = (
        read_losses(typed(text), **options)[0].ravel() for options in asked.value.answers.values()
    )
    assert losses.tolist() == (1 - gains).tolist() == as_losses


def test_positions_with_the_items_names_take_their_order():
    text = "time,from,to,cost\n1,x,y,0.1\n1,x,x,0\n1,y,x,0.2\n1,y,y,0"
    assert read_losses(typed(text))[0].tolist() == [[0, 0.1], [0.2, 0]]


def test_losses_are_told_from_rankings():
    assert holds_losses(read_table(typed(FLIGHTS)))
    rankings = "trial,item,position,points\n1,A,1,9\n1,B,2,6\n2,B,1,9\n2,A,2,6"
    assert not holds_losses(read_table(typed(rankings)))
    tables = [made(kind, seed).text for kind in KINDS if kind != "losses" for seed in range(20)]
    assert not any(holds_losses(read_table(typed(text))) for text in tables)


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (typed(table("loss", 0, 0, 0, 0) + "1,A,2,1"), "Line 6 repeats .* of line 3"),
        (typed(table("loss", 0, "x", 0, 0)), "Line 3, column “loss”"),
        (
            typed(table("loss") + "".join(f"{k % 900},i{k % 899},{k % 898},0\n" for k in range(2000))),
            "726,571,800 numbers",
        ),
        (npy(np.zeros((2, 2))), "trials × items × positions"),
        (npy(np.array([[[print]]])), "real numbers, not object"),
        (npy(np.full((1, 2, 2), np.inf)), "infinite"),
        (io.BytesIO(npy(np.zeros((1, 2, 2))).getvalue().replace(b"(1, 2", b"(9, 2")), "too short"),
    ],
)
def test_refusals_name_the_cause(file, cause):
    with pytest.raises(InputError, match=cause):
        read_losses(file)
