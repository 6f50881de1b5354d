"""The jobs here go a step at a time, when the test lets them, so nothing depends on the machine's speed."""

import threading
import time
import uuid
from collections import Counter

import numpy as np
import pytest

from permlearn_core import InputError
from permlearn_plots.views import derive, own
from permlearn_ui.shell import jobs
from permlearn_ui.shell.store import SHARED, Result, Store, size_of
from permlearn_ui.shell.tasks import QuietWorker, Task
from permlearn_ui.shell.visit import Visit

starts, steps, finishing = Counter(), Counter(), set()


def spin(name, progress):
    starts[name] += 1
    while name not in finishing:
        steps[name] += 1
        progress(1, 2)
        time.sleep(0.002)
    return name


def letters(name, progress):
    yield from "ab"
    yield spin(name, progress)


def refuse(name):
    starts[name] += 1
    raise InputError("No.")


@pytest.fixture
def name(monkeypatch):
    monkeypatch.setattr(jobs, "_RUN_ON_SECONDS", 0.25)
    made = uuid.uuid4().hex
    yield made
    for job in jobs.end_all(SHARED):
        job.over.wait()


def begun(*wanted, visit=None):
    task = Task(wanted, "Work", visit or Visit())
    task.advance()
    return task


def until(condition, *tasks):
    for _ in range(200):
        if condition():
            return
        for task in tasks:
            task.advance()
        time.sleep(0 if tasks else 0.1)
    raise AssertionError("It never happened.")


def is_still(name):
    before = steps[name]
    time.sleep(0.1)
    return steps[name] == before


def test_many_visitors_share_one_computation(name):
    values = []

    def visit():
        with QuietWorker(Visit()).at_work():
            values.append(derive(spin, name).value)

    visitors = [threading.Thread(target=visit) for _ in range(30)]
    for visitor in visitors:
        visitor.start()
    until(lambda: steps[name] > 20)
    finishing.add(name)
    for visitor in visitors:
        visitor.join()
    visit()
    assert (values, starts[name]) == ([name] * 31, 1)


def test_work_that_nobody_asks_for_pauses_and_then_ends(name, monkeypatch):
    monkeypatch.setattr(jobs, "_LINGER_SECONDS", 0.5)
    job = begun(derive(spin, name)).job
    assert job.over.wait(20)
    assert (job.result, jobs.find(job.key), SHARED.get(job.key)) == (None, None, None)


def test_held_work_keeps_its_items_and_goes_on_from_where_it_was(name, monkeypatch):
    monkeypatch.setattr(jobs, "_LINGER_SECONDS", 0.3)
    task = begun(derive(letters, name))
    task.job.hold()
    until(lambda: steps[name] and is_still(name))
    assert not task.job.over.wait(1.2)
    assert task.values() == [["a", "b"]]
    finishing.add(name)
    until(lambda: not task.needed, task)
    assert (task.values(), starts[name]) == ([["a", "b", name]], 1)


def test_large_jobs_take_turns_and_a_small_one_goes_beside_them(name, monkeypatch):
    monkeypatch.setattr(jobs, "_RUN_ON_SECONDS", 60)
    first, second = (begun(derive(spin, name + k, memory=10**12)) for k in "12")
    small = begun(derive(spin, name))
    until(lambda: steps[name] > 20 and steps[name + "1"] > 20, small)
    assert not starts[name + "2"]
    finishing.add(name + "1")
    until(lambda: starts[name + "2"], first, second)


def test_a_paused_job_gives_up_its_memory_to_one_that_is_wanted(name):
    paused = begun(derive(spin, name + "1", memory=10**12)).job
    paused.hold()
    second = begun(derive(spin, name + "2", memory=10**12))
    until(lambda: starts[name + "2"], second)
    assert paused.over.wait(20)


def test_forgetting_ends_the_work_on_a_visitors_data(name):
    visit = Visit()
    task = begun(derive(spin, own(name)), visit=visit)
    until(lambda: steps[name], task)
    job = task.job
    job.hold()
    visit.forget()
    assert job.over.wait(20)


def test_a_refusal_is_remembered_and_holds_on_to_no_visitor(name):
    for _ in "12":
        with QuietWorker(Visit()).at_work(), pytest.raises(InputError, match="No"):
            _ = derive(refuse, name).value
    assert (starts[name], SHARED.get(derive(refuse, name).key).error.__traceback__) == (1, None)


def test_the_time_left_follows_the_pace_of_a_sweep(name):
    sweep = [derive(spin, name + str(k)) for k in range(10)]
    for finished in sweep[:2]:
        SHARED.put(finished.key, Result(seconds=3))
    assert Task(sweep, "Work", Visit()).seconds_left == pytest.approx(24)


def test_size_counts_arrays_behind_views_and_closures_once_and_long_lists_by_a_sample():
    array = np.zeros(1_000_000)
    assert size_of({"view": array[:5], "closure": lambda: array}) == pytest.approx(8e6, rel=0.01)
    assert size_of([np.zeros(1000) for _ in range(5000)]) == pytest.approx(4e7, rel=0.03)


def test_the_store_drops_the_least_recently_used_to_stay_in_bounds():
    store = Store(20_000)
    for key in "ab":
        store.put(key, Result(np.zeros(1000)))
    store.get("a")
    store.put("c", Result(np.zeros(1000)))
    assert [key for key in "abc" if store.get(key)] == ["a", "c"]
