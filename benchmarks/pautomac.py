"""`spectral.fit`, with its defaults, on problems of the PAutomaC competition or on fresh ones like them.

The score is exp(-sum p_true ln p_model) over the test strings, both normalised; excess is that less the true
model's. Only the training file reaches `fit`.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from benchmarks.timing import print_table
from permlearn_core import InputError, spectral
from permlearn_core.arrays import Floats

TRAINING_STRINGS, TEST_STRINGS = 20_000, 1_000


@dataclass(frozen=True)
class Problem:
    """`truth` is the true probability of each test string. `published` holds next-symbol errors in %."""

    name: str
    training: spectral.Sample
    test: spectral.Sample
    truth: Floats
    published: dict[str, float] = field(default_factory=dict)

    def excess(self, model: spectral.Model) -> float:
        truth, scores = self.truth / self.truth.sum(), model.log_probability(self.test)
        return float(np.exp(-truth @ (scores - logsumexp(scores))) - np.exp(-truth @ np.log(truth)))


def competition(folder: Path) -> Iterator[Problem]:
    for number, row in pd.read_csv(folder / "published.csv", index_col="problem").iterrows():
        training, test = (
            spectral.read_sequences(folder / f"{number}.pautomac.{part}") for part in ("train", "test")
        )
        truth = np.loadtxt(folder / f"{number}.pautomac_solution.txt", skiprows=1)
        published = {method: row[f"published_{method}_error"] for method in ("svd", "convex", "em")}
        yield Problem(str(number), training, test, truth, published | {"true": row["true_error"]})


def sparse_target(family: str, rng: np.random.Generator) -> spectral.Automaton:
    """6 to 49 states and 4 to 21 symbols, few ways out of each state, and a mean length of 4 to 19."""

    def rows(count: int, width: int, density: float) -> Floats:
        used = rng.random((count, width)) < density
        used[np.arange(count), rng.integers(width, size=count)] = True
        weights = used * rng.standard_exponential(used.shape)
        return weights / weights.sum(axis=1, keepdims=True)

    while True:
        n, k = rng.integers(6, 50), rng.integers(4, 22)
        density = 0 if family == "deterministic" else rng.uniform(0.02, 0.2)
        moves = rows(n if family == "HMM" else k * n, n, density).reshape(-1, n, n)
        emissions, alphabet = rows(n, k + 1, rng.uniform(0.2, 0.75)), [f"{code:02}" for code in range(k)]
        target = spectral.HiddenStateModel.from_arrays(rows(1, n, density)[0], emissions, moves, alphabet)
        try:
            if 5 < target.automaton.to("substring").value("") < 20:
                return target.automaton
        except InputError:  # It can run for ever.
            continue


def fresh(count: int, rng: np.random.Generator) -> Iterator[Problem]:
    for number in range(count):
        family = ("HMM", "automaton", "deterministic")[number % 3]
        target = sparse_target(family, rng)
        distinct = list(dict.fromkeys(target.sample(TRAINING_STRINGS, rng)))[:TEST_STRINGS]
        name = f"{family}, {target.states} states, {len(target.alphabet)} symbols"
        test = spectral.Sample.from_sequences(distinct)
        yield Problem(name, target.sample(TRAINING_STRINGS, rng), test, target.values(distinct))


def rows(problems: Iterable[Problem], methods: Sequence[str], seed: int) -> Iterator[list[object]]:
    results = defaultdict(list)
    for problem in problems:
        for method in methods:
            start = time.process_time()
            fit = spectral.fit(problem.training, method, seed)
            seconds, excess = time.process_time() - start, problem.excess(fit.model)
            error = 100 * fit.model.evaluate(problem.test).error
            results[method].append((excess, error, seconds))
            others = [problem.published.get(name, "") for name in (method, "true")]
            chosen = (
                f"{name} {value:.3g}" if isinstance(value, float) else f"{name} {value}"
                for name, value in fit.settings.items()
            )
            yield [problem.name, method, excess, error, *others, seconds, ", ".join(chosen)]
    for method, measured in results.items():
        excesses, errors, seconds = np.transpose(measured)
        yield [
            "Mean (geometric for excess)",
            method,
            geometric_mean(excesses),
            errors.mean(),
            "",
            "",
            seconds.mean(),
            "",
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder that holds pautomac/; without it, fresh problems")
    parser.add_argument("--fresh", type=int, default=12, help="how many fresh problems")
    parser.add_argument("--methods", nargs="+", choices=spectral.METHODS, default=list(spectral.METHODS))
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    problems = competition(options.data / "pautomac") if options.data else fresh(options.fresh, rng)
    header = ["Problem", "Method", "Excess", "Error, %", "Published error", "True error", "CPU, s", "Chosen"]
    print_table(
        "Excess perplexity and next-symbol error", header, rows(problems, options.methods, options.seed)
    )


if __name__ == "__main__":
    main()
