"""The two leaders at thousands of items, against SciPy's solver and the method of the first release."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from benchmarks.timing import best_seconds, print_table, timed
from permlearn_core.arrays import Floats, Ints
from permlearn_core.permutations import (
    MOTIFS,
    SOURCES,
    FollowTheLeader,
    Losses,
    PerturbedLeader,
    paper_eta,
    read_rankings,
)
from permlearn_core.permutations.assignment import least_loss_permutation
from permlearn_core.permutations.matrices import cost_of, loss_matrix

N, TRIALS = 3_000, 20
NOISE_SCALE = 0.75


def released_leader(total: Floats) -> Ints:
    """Rough prices from 180 plain steps, and then SciPy's solver on a fine grid."""
    spread = np.ptp(total)
    cost = (total - total.mean(axis=0)) / spread
    cost -= cost.min(axis=1, keepdims=True)
    for temperature in max(cost.mean(), 1e-12) / 4.0 ** np.arange(1, 10):
        kernel = np.exp(np.maximum(cost / -temperature, -30.0), dtype=np.float32)
        columns = np.ones(len(cost), dtype=np.float32)
        for _ in range(20):
            columns = 1 / np.dot(1 / np.dot(kernel, columns), kernel)
        cost -= temperature * np.log(columns, dtype=np.float64)
        cost -= cost.min(axis=1, keepdims=True)
    return linear_sum_assignment(np.rint(cost * 2.0**42))[1]


def streams(data: Path | None) -> Iterator[tuple[str, Losses]]:
    for motif in MOTIFS:
        yield f"Noisy rankings, {motif}", SOURCES["noisy"].make(N, TRIALS, motif=motif)
    for name in ("random", "coin_flips"):
        yield SOURCES[name].label, SOURCES[name].make(N, TRIALS)
    if data:
        for absent, motif in (*(("last", motif) for motif in MOTIFS), ("away", "distance")):
            charts = read_rankings(data / "rankings" / "00047-00000001.soi", absent=absent)
            yield f"Charts of {charts.n:,} songs, absent={absent}, {motif}", charts.losses(motif)


def leader_trial(before: Floats, loss: Floats) -> dict[str, float]:
    """The seconds of each method on one trial, which follows losses that sum to `before`."""
    learner, totals, chosen = FollowTheLeader(len(loss)), [before.copy(), before.copy()], {}
    learner._total += before

    def added(total: Floats) -> Floats:
        total += loss_matrix(loss, len(loss))
        return total

    seconds = best_seconds(
        {
            "ours": lambda: learner.update(loss),
            "released": lambda: chosen.update(released=released_leader(added(totals[0]))),
            "scipy": lambda: chosen.update(scipy=linear_sum_assignment(added(totals[1]))[1]),
        },
        repeats=1,
    )
    ours, least = np.vdot(learner.predict(), totals[0]), cost_of(chosen["scipy"], totals[0])
    assert abs(ours - least) <= 1e-12 * max(least, 1.0), "Ours should be as cheap as SciPy's."
    return seconds


def leader_row(losses: Losses) -> list[object]:
    total, trials = np.zeros(losses.shape.size), []
    for t, loss in enumerate(losses, 1):
        if t in (2, 5, len(losses)):
            trials.append(leader_trial(total, loss))
        total += loss
    ours, released, scipy = (np.mean([trial[name] for trial in trials]) for name in trials[0])
    return [ours, released, released / ours, scipy, scipy / ours]


def perturbed_row(losses: Losses) -> list[object]:
    """The last trial. The release solves each draw from nothing, so one of its draws stands for them all."""
    learner, loss = PerturbedLeader(losses.n, paper_eta(losses)), losses[-1]
    learner._total += losses.total() - loss
    cost, rng = learner.eta * losses.total(), np.random.default_rng(0)
    _, ours = timed(lambda: learner.update(loss))
    _, draw = timed(lambda: linear_sum_assignment(cost + rng.laplace(scale=NOISE_SCALE, size=cost.shape)))
    return [ours, learner.draws * draw, learner.draws * draw / ours]


def matrices(n: int) -> Iterator[tuple[str, Floats]]:
    rng = np.random.default_rng(0)
    random = rng.random((n, n))
    yield "Random", random
    yield "Random, with half the pairs forbidden", np.where(rng.random((n, n)) < 0.5, np.inf, random)
    yield "Random, with as many spare columns", rng.random((n, 2 * n))
    yield "Random, with ten places of many seats", random.take(np.arange(n) % 10, axis=1)
    yield "Random, with half the pairs at 1e12", np.where(rng.random((n, n)) < 0.5, 1e12, random)
    yield "Log-normal over 30 orders of magnitude", np.exp(rng.normal(scale=10, size=(n, n)))
    yield "All equal", np.zeros((n, n))
    yield "Distances in a square", cdist(*rng.random((2, n, 2)))
    yield "Products", np.outer(*rng.random((2, n)))


def solver_row(cost: Floats) -> list[object]:
    rivals = {"ours": lambda: least_loss_permutation(cost), "scipy": lambda: linear_sum_assignment(cost)}
    seconds = best_seconds(rivals, repeats=2 if len(cost) < 1_000 else 1)
    return [len(cost), 1e3 * seconds["ours"], 1e3 * seconds["scipy"], seconds["scipy"] / seconds["ours"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder that holds rankings/00047-00000001.soi")
    data = parser.parse_args().data
    print_table(
        "One assignment against SciPy",
        ["Costs", "n", "Ours, ms", "SciPy, ms", "Times faster"],
        ([name, *solver_row(cost)] for n in (600, 2_400) for name, cost in matrices(n)),
    )
    header = ["Losses", "Ours", "The release's", "Times faster"]
    print_table(
        f"Follow the leader at n = {N:,}: mean seconds of the second, fifth and last trials",
        [*header, "SciPy alone", "Times faster"],
        ([name, *leader_row(losses)] for name, losses in streams(data)),
    )
    print_table(
        f"The perturbed leader at n = {N:,}: seconds of the last trial",
        header,
        ([name, *perturbed_row(losses)] for name, losses in streams(data)),
    )


if __name__ == "__main__":
    main()
