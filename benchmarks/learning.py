"""The self-tuning rate against the paper's, the bandit learners, and the health and memory of long runs."""

import argparse
import resource
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from benchmarks.timing import print_table
from permlearn_core.permutations import (
    SOURCES,
    Losses,
    PermELearn,
    Rankings,
    Source,
    balance,
    noisy_rankings,
    paper_eta,
    play,
    race,
)


def real_streams(data: Path) -> Iterator[tuple[str, Losses]]:
    import pandas as pd  # Kept out of the processes whose memory is measured.

    races = pd.read_csv(data / "rankings" / "f1_2019.csv")
    places = races.pivot(index="race", columns="driver", values="place")
    yield "Formula 1, 2019", Rankings.from_positions(places).losses("distance")
    flights = pd.read_csv(data / "losses" / "flights_carrier_slot.csv").sort_values(
        ["date", "carrier", "slot"]
    )
    late, n = (flights["late"] / flights["flights"]).fillna(0), flights["carrier"].nunique()
    yield "Flights by carrier and slot", Losses.from_array(late.to_numpy().reshape(-1, n, n))


def rates_compared(name: str, source: Source) -> list[object]:
    tuning, fixed = (play(PermELearn(source.n, eta), source) for eta in (None, paper_eta(source)))
    ours, papers = tuning.final_regret, fixed.final_regret
    return [name, ours, papers, ours / papers, float(tuning.bound[-1]), (tuning.regret <= tuning.bound).all()]


def seeing_less(source: str, seeds: range) -> Iterator[list[object]]:
    names = ["self_tuning", "bandit", "thompson", "comb_ucb", "uniform"]
    standings = race(names, lambda seed: SOURCES[source].make(6, 3_000, seed=seed), seeds)
    for name, standing in standings.items():
        final, bound = standing.regret[:, -1], standing.mean_bound
        spread = [float(final.mean()), float(final.std(ddof=1) / len(final) ** 0.5), final.min(), final.max()]
        yield [SOURCES[source].label, name, *spread, "" if bound is None else float(bound[-1])]


def long_run(n: int, trials: int, eta: float | None, noise: float) -> list[object]:
    """Play, compute the regret, and compare the last W with one balancing of the total loss."""
    start = time.perf_counter()
    losses = noisy_rankings(n, trials, noise).losses()
    run = play(PermELearn(n, eta), losses)
    sound = bool(np.isfinite(run.regret).all() and (run.regret <= run.bound).all())
    last = run.trial(trials - 1)
    last.draw()
    drift = np.abs(last.after - balance(-last.update.eta * losses.total(), log=True).matrix).max()
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    rate = "self-tuning" if eta is None else eta
    return [n, trials, rate, noise, sound, run.convergence.error, float(drift), seconds, peak]


def long_runs() -> Iterator[list[object]]:
    for settings in (
        (20, 100_000, None, 0.3),
        (20, 100_000, 0.5, 0.6),
        (20, 100_000, 1_000.0, 0.3),
        (20, 10_000, 1_000.0, 1.0),
        (200, 5_000, None, 0.3),
    ):
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:  # Each run has its own peak memory.
            yield fresh.submit(long_run, *settings).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder that holds rankings/ and losses/")
    options = parser.parse_args()
    streams = [
        *(real_streams(options.data) if options.data else ()),
        *((entry.label, entry.make(n=10, trials=1_000)) for entry in SOURCES.values()),
    ]
    print_table(
        "Regret of the self-tuning rate and of the paper's tuned rate",
        ["Losses", "Self-tuning", "Paper's", "Ratio", "Certificate", "Kept in every trial"],
        (rates_compared(*stream) for stream in streams),
    )
    print_table(
        "Regret with and without seeing every cell: 6 items, 3,000 trials, 16 seeds",
        ["Losses", "Learner", "Mean", "Its standard error", "Least", "Most", "Bound"],
        (row for source in ("coins", "tides") for row in seeing_less(source, range(200, 216))),
    )
    print_table(
        "Long runs on noisy rankings",
        [
            "n",
            "Trials",
            "eta",
            "Noise",
            "Finite, within bound",
            "Worst sum error",
            "Drift",
            "Seconds",
            "Peak MB",
        ],
        long_runs(),
    )


if __name__ == "__main__":
    main()
