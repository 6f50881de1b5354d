"""How well `find_states` and `find_types` label planted data without being told the count, and how fast."""

import argparse
import logging
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from hmmlearn.hmm import CategoricalHMM

from benchmarks.timing import print_table, timed
from permlearn_core import spectral
from permlearn_plots.pages.your_sequences.views import PAGE
from permlearn_plots.views import Settings, own
from permlearn_plots.views.derived import Worker
from tests.core.spectral.findings.planted import (
    agreement,
    chain_mixture,
    echoes,
    emitted,
    endless_hmm,
    noise,
    sample_of,
)

FIRST_SEED = 100
STATES, SYMBOLS, COUNT, LENGTH = 6, 10, 1_000, 40
# The extra chance of staying, and the concentration of the emissions.
HMMS = [(0.8, 0.3), (0.5, 0.3), (0.8, 1.0), (0.0, 0.15)]
# Types, symbols, sequences and their length.
MIXTURES = [(2, 4, 200, 15), (3, 6, 1_000, 10), (5, 10, 1_000, 25)]
ONE_TYPE = {
    "noise": lambda rng: noise(500, 30, 6, rng),
    "a Markov chain": lambda rng: chain_mixture(1, 6, 500, 30, rng)[0],
    "an HMM that stays 10 steps": lambda rng: emitted(endless_hmm(4, 8, 0.87, rng), 500, 30, rng)[0],
    "echoes from 5 steps back": lambda rng: echoes(5, 500, 40, rng),
}


def peer_labels(codes: np.ndarray) -> np.ndarray:
    """hmmlearn is told the count, and gets the best of three starts of up to 100 steps."""
    column, lengths = codes.reshape(-1, 1), [LENGTH] * COUNT
    peers = [
        CategoricalHMM(STATES, n_iter=100, random_state=seed, implementation="scaling").fit(column, lengths)
        for seed in range(3)
    ]
    best = max(peers, key=lambda peer: peer.monitor_.history[-1])
    return best.predict_proba(column, lengths).argmax(axis=1)


def state_rows(seeds: range, with_peer: bool) -> Iterator[list[object]]:
    for stay, concentration in HMMS:
        rows = []
        for rng in map(np.random.default_rng, seeds):
            truth = endless_hmm(STATES, SYMBOLS, stay, rng, concentration)
            codes, states = emitted(truth, COUNT, LENGTH, rng)
            sample = sample_of(codes)
            best = (np.array(truth.posteriors(sample, ended=False)).argmax(axis=2) == states).mean()
            found, seconds = timed(partial(spectral.find_states, sample))
            rows.append([best, found.count == STATES, best - agreement(states, found.labels), seconds])
            if with_peer:
                labels, seconds = timed(partial(peer_labels, codes))
                rows[-1] += [best - agreement(states, labels), seconds]
        yield [stay, concentration, *np.mean(rows, axis=0)]


def type_rows(seeds: range) -> Iterator[list[object]]:
    for shape in MIXTURES:
        rows = []
        for rng in map(np.random.default_rng, seeds):
            codes, labels, likeliest = chain_mixture(*shape, rng)
            found, seconds = timed(partial(spectral.find_types, sample_of(codes)))
            best = agreement(labels, likeliest)
            rows.append([best, found.count == shape[0], best - agreement(labels, found.labels), seconds])
        yield [*shape, *np.mean(rows, axis=0)]


def one_type_rows(seeds: range) -> Iterator[list[object]]:
    for name, make in ONE_TYPE.items():
        samples = [sample_of(make(np.random.default_rng(seed))) for seed in seeds]
        split = sum(spectral.find_types(sample).count > 1 for sample in samples)
        yield [name, split, sum(spectral.find_unusual(sample).flagged.any() for sample in samples)]


def file_rows(folder: Path) -> Iterator[list[object]]:
    """Each tab of the page from nothing, figures included, but without the browser's drawing."""
    for path in sorted((folder / "sequences").iterdir()):
        sample, reading = timed(partial(spectral.read_sequences, path))
        seconds = []
        for view in PAGE.views.values():
            with Worker().at_work():
                seconds.append(timed(partial(view.show, Settings({}, {"sequences": own(sample)})))[1])
        counts = (find(sample).count for find in (spectral.find_states, spectral.find_types))
        yield [path.name, len(sample.codes), *counts, reading, *seconds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder of outside data")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--peer", action="store_true", help="also fit hmmlearn, which is slow")
    arguments = parser.parse_args()
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    seeds, scores = (
        range(FIRST_SEED, FIRST_SEED + arguments.seeds),
        ["true model", "count right", "short by", "s"],
    )
    header = ["stay", "concentration", *scores, *(["hmmlearn short by", "s"] if arguments.peer else [])]
    print_table("States: means over the seeds", header, state_rows(seeds, arguments.peer))
    print_table(
        "Types: means over the seeds", ["types", "symbols", "sequences", "length", *scores], type_rows(seeds)
    )
    print_table("Samples of one type", ["process", "split", "with a flag"], one_type_rows(seeds))
    if arguments.data:
        header = ["file", "symbols", "states found", "types found", "reading", *PAGE.views]
        print_table("Outside data, in CPU seconds", header, file_rows(arguments.data))


if __name__ == "__main__":
    main()
