from functools import partial

import numpy as np
import pytest

from permlearn_plots.views import derive, finished, growing, own
from permlearn_plots.views.derived import Worker

calls = []


def add(first, second):
    calls.append((first, second))
    return first + second


def count(stop, progress):
    yield from range(stop)


def test_privacy_memory_and_code_are_inherited_however_deep():
    public = derive(add, 1, 2, code="a = 1 + 2")
    mixed = derive(add, public, own(4, "b = 4", memory=99), code="c = a + b")
    last = derive(add, derive(add, mixed, public), 1)
    assert (public.private, last.private, last.memory, last.value) == (False, True, 99, 11)
    assert last.code.splitlines() == ["a = 1 + 2", "b = 4", "c = a + b"]


def test_keys_differ_exactly_when_the_value_may():
    same = [derive(add, derive(add, 1, 2), 3).key for _ in "12"]
    others = [
        derive(add, 3, 3),
        derive(max, 3, 3),
        derive(add, 3, 3.0),
        derive(add, own(3), 3),
        derive(add, own(3), 3),
    ]
    assert same[0] == same[1]
    assert len({same[0], *(each.key for each in others)}) == 6


@pytest.mark.parametrize(
    "call",
    [
        (lambda: 1,),
        (partial(add, 1, 2),),
        (np.zeros(2).sum,),
        (len, np.zeros(2)),
        (len, [{"hidden": np.zeros(2)}]),
        (len, [own(1)]),
    ],
)
def test_data_cannot_get_in_unseen(call):
    with pytest.raises(TypeError):
        derive(*call)


def test_a_plain_worker_computes_everything_and_each_value_once():
    calls.clear()
    shared = derive(add, 1, 2)
    with Worker().at_work():
        assert finished([derive(add, shared, k) for k in (10, 20)], "Sums") == [13, 23]
        assert growing(derive(count, shared)) == [0, 1, 2]
    assert calls == [(1, 2), (3, 10), (3, 20)]
