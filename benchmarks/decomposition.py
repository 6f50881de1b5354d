"""Terms against Birkhoff+, `decompose` against a loop of SciPy matchings, and `sample` against peeling."""

import argparse
import json
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from benchmarks.timing import best_seconds, print_table
from permlearn_core.arrays import Floats
from permlearn_core.permutations import (
    PermELearn,
    balance,
    decompose,
    noisy_rankings,
    paper_eta,
    peel,
    play,
    sample,
)
from permlearn_core.permutations.birkhoff.decomposition import TOLERANCE

DRAWS = 100
BIAS_SEEDS = 5


def term_counts(path: Path) -> Iterator[list[object]]:
    groups = defaultdict(list)
    for case in json.loads(path.read_text()):
        result = decompose(case["matrix"])
        outcome = (1, len(result), case["birkhoff_plus_terms"], result.residual == 0)
        groups[f"n = {len(case['matrix'])}, {case['density']}"].append(outcome)
    groups["All"] = [outcome for group in groups.values() for outcome in group]
    for name, outcomes in groups.items():
        count, ours, published, exact = np.sum(outcomes, axis=0).tolist()
        yield [name, count, exact, ours, published, ours / published]


def matrices(n: int, rng: np.random.Generator) -> dict[str, Floats]:
    losses = noisy_rankings(n, 100, seed=int(rng.integers(1000))).losses()
    run = play(PermELearn(n, paper_eta(losses), tolerance=1e-13), losses)
    return {
        "Dense, uniform entries": balance(rng.random((n, n)), tolerance=1e-13).matrix,
        "Dense, log-normal entries": balance(rng.normal(size=(n, n)), log=True, tolerance=1e-13).matrix,
        "PermELearn after 5 trials": run.weights(5),
        "PermELearn after 50 trials": run.weights(50),
    }


def scipy_terms(matrix: Floats) -> int:
    """The usual loop, stopped at the same remaining weight as `decompose`, or when only dust is left."""
    remainder, rows, left, terms = matrix.copy(), np.arange(len(matrix)), 1.0, 0
    while left > TOLERANCE:
        columns = maximum_bipartite_matching(csr_array(remainder > 1e-13), perm_type="column")
        if columns.min() < 0:
            break
        weight = remainder[rows, columns].min()
        remainder[rows, columns] -= weight
        left, terms = left - weight, terms + 1
    return terms


def against_scipy(matrix: Floats) -> list[object]:
    seconds = best_seconds({"ours": lambda: decompose(matrix), "scipy": lambda: scipy_terms(matrix)}, 3)
    ours, scipy = 1e3 * seconds["ours"], 1e3 * seconds["scipy"]
    return [len(matrix), len(decompose(matrix)), scipy_terms(matrix), ours, scipy, scipy / ours]


def mean_seconds_to_the_draw(matrix: Floats) -> float:
    """Each term's time, weighted by its chance of being drawn. The last 1% is counted short, to our cost."""
    start, left, mean = time.process_time(), 1.0, 0.0
    for term in peel(matrix):
        mean += term.weight * (time.process_time() - start)
        if (left := left - term.weight) < 0.01:
            break
    return mean + left * (time.process_time() - start)


def against_peeling(matrix: Floats, rng: np.random.Generator) -> list[object]:
    sampling = best_seconds({"ours": lambda: [sample(matrix, rng) for _ in range(DRAWS)]}, 2)["ours"] / DRAWS
    peeling = min(mean_seconds_to_the_draw(matrix) for _ in range(2))
    return [1e3 * sampling, 1e3 * peeling, peeling / sampling]


def z_scores(matrix: Floats, rng: np.random.Generator) -> Floats:
    """Z-scores of the hits on each quarter of the weight, lightest first. Unbiased is within about 3."""
    order = matrix.argsort(axis=None)
    held = np.empty(matrix.size)
    held[order] = matrix.ravel()[order].cumsum()
    quarter = np.minimum(4 * held // len(matrix), 3).astype(np.intp).reshape(matrix.shape)
    rows, count = np.arange(len(matrix)), 2 * DRAWS
    hits = np.array([np.bincount(quarter[rows, sample(matrix, rng)], minlength=4) for _ in range(count)])
    expected = np.bincount(quarter.ravel(), matrix.ravel())
    # The items of one draw are far from independent, so the spread is measured and not assumed.
    return (hits.mean(axis=0) - expected) / hits.std(axis=0) * count**0.5


def bias(matrix: Floats) -> list[object]:
    scores = np.array([z_scores(matrix, np.random.default_rng(seed)) for seed in range(BIAS_SEEDS)])
    return [*(scores.sum(axis=0) / BIAS_SEEDS**0.5).tolist(), float(np.abs(scores).max())]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder that holds matrices/qoblib.json")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    if options.data:
        header = ["QOBLIB", "Matrices", "Exact", "Our terms", "Birkhoff+'s terms", "Ratio"]
        print_table("Terms", header, term_counts(options.data / "matrices" / "qoblib.json"))
    print_table(
        "decompose against a loop over maximum_bipartite_matching",
        ["Matrix", "n", "Our terms", "Its terms", "Ours, ms", "Loop, ms", "Times faster"],
        ([name, *against_scipy(matrix)] for n in (30, 100) for name, matrix in matrices(n, rng).items()),
    )
    large = matrices(300, rng)
    print_table(
        "sample against our own peeling up to the draw, n = 300",
        ["Matrix", "sample, ms", "Peeling, ms", "Times faster"],
        ([name, *against_peeling(matrix, rng)] for name, matrix in large.items()),
    )
    print_table(
        f"Bias of sample, n = 300: z-scores by quarter of the weight, over {BIAS_SEEDS} seeds together",
        ["Matrix", "Lightest", "Second", "Third", "Heaviest", "Largest of any one seed"],
        ([name, *bias(matrix)] for name, matrix in large.items()),
    )


if __name__ == "__main__":
    main()
