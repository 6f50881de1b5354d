"""How long the permutation engine keeps its caller waiting: to import, and between reports."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import numpy as np

from benchmarks.timing import print_table
from permlearn_core.permutations import (
    LEARNERS,
    SOURCES,
    balance,
    decompose,
    play,
    race,
    regret_against_eta,
    sample_many,
)
from permlearn_core.progress import Report

N = 3_000
WATCHED_SECONDS = 3.0
_TIMED_IMPORT = (
    "import time; start = time.process_time(); from permlearn_core import permutations; "
    "print(time.process_time() - start)"
)


class SeenEnough(Exception):
    pass


def longest_silence(work: Callable[[Report], object]) -> float:
    """The most processor time between two reports of this thread, in the first seconds of the work."""
    start, moments = time.process_time(), [time.thread_time()]

    def report(done: int, total: int) -> None:
        moments.append(time.thread_time())
        if time.process_time() - start > WATCHED_SECONDS:
            raise SeenEnough

    with suppress(SeenEnough):
        work(report)
    return float(np.diff([*moments, time.thread_time()]).max())


def silences() -> Iterator[list[object]]:
    noisy, long, spoiler = (
        SOURCES[name].make(n, trials)
        for name, n, trials in (("noisy", N, 9), ("noisy", 30, 10**6), ("spoiler", N, 9))
    )
    cold = -np.abs(np.arange(N)[:, None] - np.random.default_rng(0).normal(N / 2, N / 6, N))
    dense = balance(np.random.default_rng(0).random((N, N)), tolerance=1e-13).matrix
    works: dict[str, Callable[[Report], object]] = {
        "making 1,000,000 rankings": lambda report: SOURCES["drifting"].make(30, 10**6, progress=report),
        "race, 1,000,000 trials": lambda report: race(["permelearn"], lambda seed: long, 1, within=report),
        "regret_against_eta": lambda report: regret_against_eta(noisy, within=report),
        "play against the spoiler": lambda report: play(
            LEARNERS["self_tuning"].make(spoiler), spoiler, 0, report
        ),
        "best_losses": lambda report: noisy.best_losses(progress=report),
        "balance, uneven": lambda report: balance(cold, log=True, progress=report),
        "decompose": lambda report: decompose(dense, progress=report),
        "sample_many": lambda report: sample_many(
            dense, 99, np.random.default_rng(0), progress=report, method="halve"
        ),
    }
    for name, entry in LEARNERS.items():
        if entry.plays(noisy.shape):
            learner = entry.make(noisy, eta=2.0, share=0.01)
            works[f"play, {name}"] = partial(play, learner, noisy, 0)
    for name, work in works.items():
        yield [name, longest_silence(work)]


def main() -> None:
    imports = [float(subprocess.check_output([sys.executable, "-c", _TIMED_IMPORT])) for _ in range(5)]
    print_table("from permlearn_core import permutations", ["Seconds"], [[min(imports)]])
    print_table(f"Longest wait for a report, at n = {N:,} unless said", ["Work", "Seconds"], silences())


if __name__ == "__main__":
    main()
