"""A PermELearn run against the same run on warm-started POT Sinkhorn.

Both make each loss, pay the expected loss and balance, at the paper's tuned rate. Neither computes regret.
POT keeps its default of 1,000 iterations a trial, so it may stop short; the last columns show how far.
"""

import argparse
from collections.abc import Iterator

import numpy as np
import ot

from benchmarks.timing import best_seconds, print_table
from permlearn_core.permutations import SOURCES, Losses, PermELearn, paper_eta, play

TOLERANCE = 1e-9
SIZES = [(8, 500), (30, 500), (100, 200), (300, 50)]
STREAMS = {
    "Noisy rankings, noise 0.3: W nears a permutation": ("noisy", 0.3),
    "Noisy rankings, noise 0.6: W stays spread out": ("noisy", 0.6),
    "Random matrices: nothing to learn, and plain steps converge at once": ("random", 0.0),
}


def pot_run(losses: Losses, eta: float) -> tuple[float, float]:
    """The total expected loss, and the worst error of a sum."""
    n = losses.n
    ones, total, weights = np.ones(n), np.zeros((n, n)), np.full((n, n), 1 / n)
    paid, worst, start = 0.0, 0.0, None
    for loss in losses:
        paid += np.vdot(weights, loss)
        total += loss
        # POT tests the 2-norm of the errors. This is the loosest threshold that sums within TOLERANCE allow.
        weights, log = ot.sinkhorn(
            ones, ones, total, 1 / eta, stopThr=TOLERANCE * n**0.5, warmstart=start, log=True, warn=False
        )
        start = np.log(log["u"]), np.log(log["v"])
        worst = max(worst, np.abs(ones @ weights - 1).max())
    return paid, worst


def compare(losses: Losses, repeats: int) -> list[object]:
    eta, results = paper_eta(losses), {}
    seconds = best_seconds(
        {
            "ours": lambda: results.update(ours=play(PermELearn(losses.n, eta, tolerance=TOLERANCE), losses)),
            "pot": lambda: results.update(pot=pot_run(losses, eta)),
        },
        repeats,
    )
    run, (paid, worst) = results["ours"], results["pot"]
    assert np.isclose(run.expected_loss.sum(), paid, rtol=1e-3), "The two runs should agree."
    ours, pot = (1e3 * seconds[name] / len(losses) for name in ("ours", "pot"))
    return [losses.n, len(losses), ours, pot, pot / ours, run.convergence.error, float(worst)]


def rows(source: str, noise: float, seed: int, repeats: int) -> Iterator[list[object]]:
    for n, trials in SIZES:
        yield compare(SOURCES[source].make(n, trials, noise, "distance", seed), repeats)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--repeats", type=int, default=2)
    options = parser.parse_args()
    header = [
        "n",
        "Trials",
        "Ours, ms a trial",
        "POT, ms a trial",
        "Times faster",
        "Our error",
        "POT's error",
    ]
    for title, (source, noise) in STREAMS.items():
        print_table(title, header, rows(source, noise, options.seed, options.repeats))


if __name__ == "__main__":
    main()
