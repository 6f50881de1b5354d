"""Balancing against POT's Sinkhorn: in a PermELearn run, warm-started, and one large matrix at a time.

In a run both read stored losses, pay the expected loss and balance, at the paper's tuned rate. Neither
computes regret. POT keeps its default of 1,000 iterations a trial, so it may stop short; the last columns
show how often and how far. On one matrix it has as many iterations as it needs.
"""

import argparse
from collections.abc import Iterator

import numpy as np
import ot

from benchmarks.timing import best_seconds, print_table
from permlearn_core.arrays import Floats
from permlearn_core.permutations import SOURCES, Losses, PermELearn, balance, paper_eta, play

TOLERANCE = 1e-9
SIZES = [(8, 500), (30, 500), (100, 200), (300, 50)]
STREAMS = {
    "Noisy rankings, noise 0.3: W nears a permutation": ("noisy", 0.3),
    "Noisy rankings, noise 0.6: W stays spread out": ("noisy", 0.6),
    "Random matrices: nothing to learn, and plain steps converge at once": ("random", 0.0),
}


def pot_run(losses: Losses, eta: float) -> tuple[float, float, int]:
    """The total expected loss, the sums' worst root mean square error, and the trials cut short."""
    n = losses.n
    ones, total, weights = np.ones(n), np.zeros((n, n)), np.full((n, n), 1 / n)
    paid, worst, cut_short, start = 0.0, 0.0, 0, None
    for loss in losses:
        paid += np.vdot(weights, loss)
        total += loss
        # POT tests the 2-norm of the errors. This is the loosest threshold that sums within TOLERANCE allow.
        weights, log = ot.sinkhorn(
            ones, ones, total, 1 / eta, stopThr=TOLERANCE * n**0.5, warmstart=start, log=True, warn=False
        )
        start = np.log(log["u"]), np.log(log["v"])
        worst, cut_short = max(worst, log["err"][-1] / n**0.5), cut_short + (log["niter"] == 999)
    return paid, worst, cut_short


def compare(losses: Losses, repeats: int) -> list[object]:
    eta, results = paper_eta(losses), {}
    seconds = best_seconds(
        {
            "ours": lambda: results.update(ours=play(PermELearn(losses.n, eta, tolerance=TOLERANCE), losses)),
            "pot": lambda: results.update(pot=pot_run(losses, eta)),
        },
        repeats,
    )
    run, (paid, worst, cut_short) = results["ours"], results["pot"]
    assert np.isclose(run.expected_loss.sum(), paid, rtol=1e-3), "The two runs should agree."
    ours, pot = (1e3 * seconds[name] / len(losses) for name in ("ours", "pot"))
    return [losses.n, len(losses), ours, pot, pot / ours, run.convergence.error, float(worst), cut_short]


def rows(source: str, noise: float, seed: int, repeats: int) -> Iterator[list[object]]:
    for n, trials in SIZES:
        made = SOURCES[source].make(n, trials, noise, "distance", seed)
        yield compare(Losses.from_array(list(made)), repeats)


def one_matrix(cost: Floats, temperature: float, rows: Floats, columns: Floats, repeats: int) -> list[object]:
    """Each side starts from its own form of the input: log weights for ours, and costs for POT."""
    logs, results = -cost / temperature, {}
    threshold = TOLERANCE * float(np.linalg.norm(columns))
    seconds = best_seconds(
        {
            "ours": lambda: results.update(ours=balance(logs, log=True, rows=rows, columns=columns)),
            "pot": lambda: results.update(
                pot=ot.sinkhorn(rows, columns, cost, temperature, numItermax=10**5, stopThr=threshold)
            ),
        },
        repeats,
    )
    assert results["ours"].convergence.converged
    assert np.allclose(results["ours"].matrix, results["pot"], rtol=1e-5, atol=1e-9), "The two should agree."
    return [1e3 * seconds["ours"], 1e3 * seconds["pot"], seconds["pot"] / seconds["ours"]]


def single_rows(seed: int, repeats: int) -> Iterator[list[object]]:
    rng = np.random.default_rng(seed)
    for n, m in ((1_000, 1_000), (2_000, 2_000), (3_000, 3_000), (2_000, 500)):
        sums = (np.ones(n), np.ones(n)) if n == m else (rng.dirichlet(np.ones(n)), rng.dirichlet(np.ones(m)))
        random, points = rng.random((n, m)), ot.dist(rng.random((n, 2)), rng.random((m, 2)))
        for name, cost, temperature, times in (
            ("Easy: random costs at 1", random, 1.0, repeats),
            ("Easy: random costs at 0.02", random, 0.02, repeats),
            ("Hard: points in a square at 0.005", points, 0.005, 1),
        ):
            yield [name, f"{n} x {m}", *one_matrix(cost, temperature, *sums, times)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    header = [
        "n",
        "Trials",
        "Ours, ms a trial",
        "POT, ms a trial",
        "Times faster",
        "Our error",
        "POT's error",
        "Trials at POT's limit",
    ]
    for title, (source, noise) in STREAMS.items():
        print_table(title, header, rows(source, noise, options.seed, options.repeats))
    header = ["Matrix", "Size", "Ours, ms", "POT, ms", "Times faster"]
    print_table("One balancing", header, single_rows(options.seed, options.repeats))


if __name__ == "__main__":
    main()
