"""Joins lanes exactly, given their crossings from every state, where a chain does not forget its start."""

from typing import NamedTuple

import numpy as np

from permlearn_core.arrays import Floats, Ints


class Crossings(NamedTuple):
    """From state i, lane b has chance exp(`logs[i, b]`), and ends in the distribution `ends[:, i, b]`."""

    ends: Floats
    logs: Floats

    def take(self, lanes: Ints | slice) -> "Crossings":
        return Crossings(self.ends[..., lanes], self.logs[..., lanes])

    def reversed(self) -> "Crossings":
        """Those of the backward pass. Every move must be possible."""
        return Crossings(*softmax(self.ends.swapaxes(0, 1), self.logs[:, None]))

    def entered(self, states: Floats) -> "Crossings":
        """From each of k distributions, (n, k, lanes), in place of each state."""
        weights, logs = softmax(states, self.logs[:, None])
        return Crossings(np.einsum("jib,ikb->jkb", self.ends, weights), logs)

    def in_turn(self, starts: Floats, afresh: Ints) -> Floats:
        """(n, lanes): each lane's end. Those `afresh` begin at their `starts`, others at the last end."""
        ends, logs = self.ends.copy(), self.logs.copy()
        ends[..., afresh], logs[:, afresh] = self.take(afresh).entered(starts[:, None, afresh])
        return Crossings(ends, logs)._running()

    def _running(self) -> Floats:
        """The first lane ends the same from every state. Joining in pairs gives every other end."""
        ends = self.ends[:, :1].copy()
        if ends.shape[-1] > 1:
            left = self.take(slice(0, -1, 2))
            pairs = self.take(slice(1, None, 2)).entered(left.ends)
            logs = left.logs + pairs.logs
            ends[:, 0, 1::2] = Crossings(pairs.ends, logs - logs.max(axis=0))._running()
            ends[..., 2::2] = self.take(slice(2, None, 2)).entered(ends[..., 1:-1:2]).ends
        return ends[:, 0]


def softmax(weights: Floats, logs: Floats) -> tuple[Floats, Floats]:
    """`weights` times exp(`logs`), scaled to sum to 1 along the first axis, and the log of that sum."""
    with np.errstate(divide="ignore"):
        joint = np.log(weights) + logs
    scaled = np.exp(joint - (peaks := joint.max(axis=0)))
    totals = scaled.sum(axis=0)
    return scaled / totals, peaks + np.log(totals)
