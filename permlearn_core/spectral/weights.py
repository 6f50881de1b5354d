"""What a sample's weights stand for, and holding some of its sequences out."""

from typing import TYPE_CHECKING

import numpy as np

from permlearn_core.arrays import Floats, Ints
from permlearn_core.checks import whole_number
from permlearn_core.errors import InputError

if TYPE_CHECKING:
    from permlearn_core.spectral.sample import Sample

_MOST_SHUFFLED = 10_000_000


def given_weights(sample: "Sample") -> Floats:
    return np.ones(len(sample)) if sample.weights is None else sample.weights


def are_counts(sample: "Sample") -> bool:
    """Whole weights count repeats. Others are a survey's, which say nothing of how much was observed."""
    return not (given_weights(sample) % 1).any()


def observations(sample: "Sample") -> Floats:
    """(m,): the weights, with a survey's scaled to add up to its effective size, (sum w)^2 / sum w^2."""
    weights = given_weights(sample)
    return weights if are_counts(sample) else weights * (weights.sum() / (weights @ weights))


def copies_of(sample: "Sample") -> Floats:
    """(m,): how many separate sequences each stands for. A survey's answer is one, whatever its weight."""
    return given_weights(sample) if are_counts(sample) else np.sign(given_weights(sample))


def held_copies(copies: Floats, share: float, seed: int) -> Floats:
    """(m,): how many of each one's `copies` are held out, just as if they were listed one by one."""
    ends = copies.cumsum()
    if (total := int(copies.sum())) <= _MOST_SHUFFLED:
        owners = ends.searchsorted(np.sort(split_at_random(total, share, seed)[1]), side="right")
        return np.bincount(owners, minlength=len(copies)).astype(float)
    # Too many to list, so each gives its share, rounded at random.
    rng, share = np.random.default_rng(whole_number(seed, "seed")), min(max(share, 1 / total), 1 - 1 / total)
    order, held = rng.permutation(len(copies)), np.empty(len(copies))
    held[order] = np.diff(np.floor(share * np.append(0, copies[order].cumsum()) + rng.random()))
    return np.minimum(held, copies)


def split_at_random(count: int, share: float, seed: int) -> tuple[Ints, Ints]:
    """The places of the sequences kept and of the `share` held out, shuffled. Each part has at least one."""
    if count < 2:
        raise InputError(f"Holding some sequences out needs at least 2 of them, not {count}.")
    order = np.random.default_rng(whole_number(seed, "seed")).permutation(count)
    held = min(max(round(share * count), 1), count - 1)
    return order[held:], order[:held]
