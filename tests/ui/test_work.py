import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from permlearn_ui import work


def test_size_counts_arrays_behind_views_and_closures_once():
    array = np.zeros(1_000_000)
    assert work.size_of({"view": array[:5], "closure": lambda: array}) == pytest.approx(8e6, rel=0.01)


def test_the_store_drops_the_least_recently_used_to_stay_in_bounds():
    store = work._Store(20_000)
    for key in "ab":
        store.put(key, np.zeros(1000))
    store.get("a")
    store.put("c", np.zeros(1000))
    assert [key for key in "abc" if store.get(key)] == ["a", "c"]


def visit(private):
    import uuid

    import streamlit as st

    from permlearn_ui.work import cached

    st.text(cached(("token", private), lambda _: str(uuid.uuid4()), private=private))


@pytest.mark.parametrize("private", [False, True])
def test_only_public_results_reach_another_visitor(private):
    first, second = (AppTest.from_function(visit, args=(private,), default_timeout=30).run() for _ in "12")
    token = first.text[0].value
    assert first.run().text[0].value == token
    assert (second.text[0].value != token) == private


def test_an_interrupted_sweep_keeps_its_results_and_goes_on():
    interruptions = [KeyboardInterrupt()]

    def produce():
        yield from "ab"
        if interruptions:
            raise interruptions.pop()
        yield "c"

    sweep = work._Partial()

    def finish():
        while not sweep.finished:
            sweep.advance(produce)

    with pytest.raises(KeyboardInterrupt):
        finish()
    assert sweep.results == ["a", "b"]
    finish()
    assert sweep.results == ["a", "b", "c"]
