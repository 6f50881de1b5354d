"""The likeliest path of a chain with few states, by joining neighbouring stretches of text in pairs.

A stretch's operator is the score of the best path from each state at its start to each state after it.
Nothing here depends on the chain forgetting its start, but each join takes n³ steps.
"""

import numpy as np

from permlearn_core.arrays import Ints
from permlearn_core.spectral.passes.chain import HiddenChain
from permlearn_core.spectral.passes.lanes import States
from permlearn_core.spectral.passes.max_plus import Scores, parts


def path_by_halving(chain: HiddenChain, codes: Ints, lengths: Ints) -> Ints:
    """(positions,). The sequences are read as one text, in which each last code moves to a fresh start."""
    scores, n = Scores(chain, len(codes)), len(chain.initial)
    lasts, text = lengths.cumsum()[lengths > 0] - 1, codes.astype(np.intp)
    closing, which = np.unique(text[lasts], return_inverse=True)
    text[lasts], emitting = len(scores.emitting) + which, scores.emitting[:, :, None]
    operators = np.concatenate([emitting + scores.moves, emitting[closing] + scores.initial])
    operators, levels = operators.transpose(1, 2, 0).copy(), []
    while len(text) > 1:
        text, left, right = _paired(text, operators.shape[2])
        operators, middles = _joined(scores, operators, left, right)
        levels.append((text, middles))

    borders = np.array(divmod((scores.initial[:, None] + operators[:, :, text[0]]).argmax(), n), np.int32)
    for text, middles in reversed(levels):  # The states around each pair give the one between its halves.
        outer, borders = borders[: len(text) + 1], np.empty(2 * len(text) + 1, dtype=np.int32)
        borders[::2] = outer
        borders[1::2] = scores.named(middles.take((outer[:-1] * n + outer[1:]) * middles.shape[2] + text))
    return borders[: len(codes)].astype(np.intp)


def _paired(text: Ints, kinds: int) -> tuple[Ints, Ints, Ints]:
    """The text as pairs, and the halves of each kind of pair."""
    if len(text) % 2:  # What follows the last fresh start cannot change the path.
        text = np.append(text, text[-1])
    if kinds**2 > len(text):  # Few pairs would recur.
        return np.arange(len(text) // 2), text[::2], text[1::2]
    pairs = text[::2] * kinds + text[1::2]
    found = np.bincount(pairs) > 0
    return (found.cumsum() - 1).take(pairs), *np.divmod(np.flatnonzero(found), kinds)


def _joined(scores: Scores, operators: States, left: Ints, right: Ints) -> tuple[States, States]:
    """(n, n, m) each: the operator of each pair, and the state in the middle of each of its best paths."""
    n = len(operators)
    joined, middles = (np.empty((n, n, len(left)), dtype) for dtype in (np.int64, scores.state_type))
    for own in parts(len(left), n**2):
        first, second = (operators.take(half[own], 2, mode="wrap") for half in (left, right))
        second += np.arange(n)[:, None, None]
        scores.best(first.swapaxes(0, 1)[:, :, None], second[:, None], joined[:, :, own], middles[:, :, own])
    return joined, middles
