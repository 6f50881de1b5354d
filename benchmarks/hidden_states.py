"""Scoring, EM and decoding against hmmlearn, on one long sequence and on many short ones.

hmmlearn has its faster implementation, "scaling". Both sides' times include all their set-up.
"""

import argparse
import logging
from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np
from hmmlearn.hmm import CategoricalHMM

from benchmarks.timing import best_seconds, print_table
from permlearn_core import spectral

LONG, EM_STEPS = 200_000, 5
CHAINS = ("mixing", "sticky", "periodic", "sticky, states alike")


def planted(kind: str, states: int, symbols: int, rng: np.random.Generator) -> CategoricalHMM:
    """The last two never forget their start. A sticky chain stays put for 1,000 steps on average."""
    emissions, dense = rng.dirichlet(np.ones(symbols), states), rng.dirichlet(np.ones(states), states)
    peer = CategoricalHMM(
        states, n_features=symbols, n_iter=EM_STEPS, tol=-np.inf, init_params="", implementation="scaling"
    )
    peer.startprob_ = np.full(states, 1 / states)
    peer.transmat_ = {"mixing": dense, "periodic": np.roll(np.eye(states), 1, axis=1)}.get(
        kind, 0.999 * np.eye(states) + 0.001 * dense
    )
    peer.emissionprob_ = 0.95 / symbols + 0.05 * emissions if "alike" in kind else emissions
    return peer


def drawn(peer: CategoricalHMM, count: int, length: int, rng: np.random.Generator) -> spectral.Sample:
    return spectral.hmm(peer.startprob_, peer.transmat_, peer.emissionprob_).sample(count, rng, length)


def as_ours(peer: CategoricalHMM, alphabet: tuple[str, ...]) -> spectral.HiddenStateModel:
    emissions = np.pad(peer.emissionprob_, [(0, 0), (0, 1)])
    return spectral.HiddenStateModel.from_arrays(peer.startprob_, emissions, [peer.transmat_], alphabet)


def peer_em(peer: CategoricalHMM, column: np.ndarray) -> CategoricalHMM:
    fresh = CategoricalHMM(**peer.get_params())
    fresh.startprob_, fresh.transmat_, fresh.emissionprob_ = (
        peer.startprob_,
        peer.transmat_,
        peer.emissionprob_,
    )
    return fresh.fit(column)


def race(ours: partial, peer: partial) -> str:
    seconds = best_seconds({"ours": ours, "peer": peer})
    return f"{1000 * seconds['ours']:,.0f} ms, {seconds['peer'] / seconds['ours']:.2g}×"


def long_rows(symbols: int, rng: np.random.Generator) -> Iterator[list[object]]:
    for kind, states in product(CHAINS, (5, 20)):
        peer = planted(kind, states, symbols, rng)
        sample = drawn(peer, 1, LONG, rng)
        model, column = as_ours(peer, sample.alphabet), sample.codes[:, None].astype(int)
        rivals = [
            (partial(model.log_probability, sample, False), partial(peer.score, column)),
            (partial(spectral.baum_welch, sample, model, EM_STEPS, 0, False), partial(peer_em, peer, column)),
            (partial(model.decode, sample, False), partial(peer.decode, column)),
            (partial(model.posteriors, sample, False), partial(peer.predict_proba, column)),
        ]
        score, learned, path, _ = ((ours(), theirs()) for ours, theirs in rivals)
        yield [
            kind,
            states,
            *(race(*pair) for pair in rivals),
            f"{abs(score[0][0] / score[1] - 1):.0e}",
            f"{np.abs(learned[0].model.transitions[0] - learned[1].transmat_).max():.0e}",
            int((path[0][0] != path[1][1]).sum()),
        ]


def short_rows(symbols: int, rng: np.random.Generator) -> Iterator[list[object]]:
    for (count, length), states in product(((20_000, 10), (5_000, 40)), (5, 20)):
        peer = planted("mixing", states, symbols, rng)
        sample = drawn(peer, count, length, rng)
        model, given = as_ours(peer, sample.alphabet), (sample.codes[:, None].astype(int), sample.lengths)
        yield [
            f"{count:,} of {length}",
            states,
            race(partial(model.decode, sample, False), partial(peer.decode, *given)),
            race(partial(model.posteriors, sample, False), partial(peer.predict_proba, *given)),
        ]


def other_rows(symbols: int, rng: np.random.Generator) -> Iterator[list[object]]:
    sample = drawn(planted("sticky", 5, symbols, rng), 1, LONG, rng)
    for method in ("svd", "convex", "ngram", "auto"):
        model = spectral.fit(sample, method, budget=0.1).model
        yield [method, 1000 * best_seconds({"ours": partial(model.log_probability, sample)})["ours"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--symbols", type=int, default=10)
    parser.add_argument(
        "--parts", nargs="+", choices=["long", "short", "other"], default=["long", "short", "other"]
    )
    options, rng = parser.parse_args(), np.random.default_rng(0)
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    if "long" in options.parts:
        header = ["Chain", "States", "Score", f"{EM_STEPS} EM steps", "Path", "Posteriors"]
        header += ["Scores differ by", "Moves differ by", "States that differ in the paths"]
        print_table(f"One sequence of {LONG:,}", header, long_rows(options.symbols, rng))
    if "short" in options.parts:
        print_table(
            "Many short ones", ["Sequences", "States", "Path", "Posteriors"], short_rows(options.symbols, rng)
        )
    if "other" in options.parts:
        print_table("Other models score the long one", ["Method", "ms"], other_rows(options.symbols, rng))


if __name__ == "__main__":
    main()
