"""The SVD method against scikit-splearn, Baum-Welch against hmmlearn, and `fit` on growing samples."""

import argparse
import logging
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from hmmlearn.hmm import CategoricalHMM

from benchmarks.pautomac import TRAINING_STRINGS, sparse_target
from benchmarks.timing import best_seconds, print_table
from permlearn_core import spectral

RANK = 10
VERSIONS = {"substring": "factor", "string": "classic"}
EM_STEPS = 5


def our_automaton(path: Path, length: int, statistic: str) -> spectral.Automaton:
    sample = spectral.read_sequences(path)
    hankel = spectral.Hankel.from_sample(sample, spectral.frequent_basis(sample, 2_000, length), statistic)
    return spectral.learn_svd(hankel, RANK)


def splearn_automaton(path: Path, length: int, version: str) -> object:
    vars(np).setdefault("float_", np.float64)  # scikit-splearn predates NumPy 2.
    from splearn import Spectral
    from splearn.datasets.base import load_data_sample

    learner = Spectral(rank=RANK, lrows=length, lcolumns=length, version=version, mode_quiet=True)
    return learner.fit(load_data_sample(str(path), "Pautomac").data).automaton


def svd_rows(paths: list[Path]) -> Iterator[list[object]]:
    """The basis is every substring that occurs, up to a length.

    For string statistics scikit-splearn keeps only those that begin or end a string, so its block is smaller.
    For substrings it leaves the longest ones out of H_x, so its values differ a little.
    """
    for path, length, (statistic, version) in product(paths, (2, 3, 4), VERSIONS.items()):
        sample = spectral.read_sequences(path)
        size = spectral.frequent_basis(sample, 2_000, length).most_rank
        if not RANK < size < 2_000:
            continue
        ours = partial(our_automaton, path, length, statistic)
        peer = partial(splearn_automaton, path, length, version)
        strings, found, theirs = list(sample)[:200], ours().to("string"), peer()
        values = np.array([theirs.val([int(symbol) for symbol in string]) for string in strings])
        apart = np.abs(found.values(strings) - values).max() / (np.abs(values).max() or 1)
        seconds = best_seconds({"ours": ours, "peer": peer})
        ratio = seconds["peer"] / seconds["ours"]
        yield [path.name, statistic, size, seconds["ours"], seconds["peer"], ratio, f"{apart:.0e}"]


def hmmlearn_steps(sample: spectral.Sample, start: spectral.HiddenStateModel, steps: int) -> CategoricalHMM:
    """With "scaling", the faster of its two implementations."""
    symbols = len(sample.alphabet) + 1
    peer = CategoricalHMM(
        start.states,
        n_features=symbols,
        n_iter=steps,
        tol=-np.inf,
        init_params="",
        implementation="scaling",
    )
    peer.startprob_, peer.emissionprob_ = start.initial.copy(), start.emissions.copy()
    peer.transmat_ = start.transitions[0].copy()
    return peer.fit(sample.separated()[:, None], sample.lengths + 1)


def em_rows(paths: list[Path]) -> Iterator[list[object]]:
    """Double precision, from the same start. The whole call is timed, with each side's set-up."""
    for path in paths:
        sample = spectral.read_sequences(path)
        for states in (5, 15, 40):
            start = spectral.HiddenStateModel.random(sample.alphabet, states, np.random.default_rng(0))
            rivals = {"ours": partial(spectral.baum_welch, tolerance=0), "peer": hmmlearn_steps}
            seconds = best_seconds(
                {name: partial(run, sample, start, EM_STEPS) for name, run in rivals.items()}, repeats=1
            )
            yield [
                path.name,
                states,
                *(1000 * own for own in seconds.values()),
                seconds["peer"] / seconds["ours"],
            ]


def fit_rows(target: spectral.Automaton) -> Iterator[list[object]]:
    samples = [target.sample(TRAINING_STRINGS * times, np.random.default_rng(0)) for times in (1, 10)]
    for method in spectral.METHODS:
        seconds = []
        for sample in samples:
            start = time.process_time()
            spectral.fit(sample, method)
            seconds.append(time.process_time() - start)
        yield [method, *seconds, seconds[1] / seconds[0]]


def write_pautomac(sample: spectral.Sample, path: Path) -> Path:
    lines = (" ".join([str(len(string)), *(str(int(symbol)) for symbol in string)]) for string in sample)
    path.write_text(f"{len(sample)} {len(sample.alphabet)}\n" + "\n".join(lines) + "\n")
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data", type=Path, help="a folder that holds pautomac/; without it, a random target"
    )
    parser.add_argument("--problems", nargs="+", default=["29", "14", "46"])
    parser.add_argument("--parts", nargs="+", choices=["svd", "em", "fit"], default=["svd", "em", "fit"])
    options = parser.parse_args()
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    rng = np.random.default_rng(0)
    target = sparse_target("automaton", rng)
    with tempfile.TemporaryDirectory() as folder:
        if options.data:
            paths = [options.data / "pautomac" / f"{number}.pautomac.train" for number in options.problems]
        else:
            paths = [
                write_pautomac(target.sample(TRAINING_STRINGS, rng), Path(folder) / "random.pautomac.train")
            ]
        if "svd" in options.parts:
            header = [
                "File",
                "Statistic",
                "Basis",
                "Ours, s",
                "scikit-splearn, s",
                "Ratio",
                "Values differ by",
            ]
            print_table(f"From a file to a model of rank {RANK}", header, svd_rows(paths))
        if "em" in options.parts:
            print_table(
                f"{EM_STEPS} EM steps",
                ["File", "States", "Ours, ms", "hmmlearn, ms", "Ratio"],
                em_rows(paths),
            )
    if "fit" in options.parts:
        header = ["Method", "20,000 strings, CPU s", "200,000 strings, CPU s", "Ratio"]
        print_table(f"`fit` on {target!r}", header, fit_rows(target))


if __name__ == "__main__":
    main()
