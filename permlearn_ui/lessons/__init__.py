"""The guided lessons. Each is one module of steps; `guide` shows the current step on its page."""

from itertools import chain

from permlearn_ui.lessons import (
    basis,
    negatives,
    not_hedge,
    proof,
    rank,
    sinkhorn,
    stand_in,
    tau_dial,
    tracking,
    why_hedge,
)
from permlearn_ui.lessons.model import Lesson

TOPICS: dict[str, list[Lesson]] = {
    "permutations": [part.lesson for part in (stand_in, sinkhorn, not_hedge, why_hedge, proof, tracking)],
    "spectral": [part.lesson for part in (rank, negatives, tau_dial, basis)],
}
LESSONS: dict[int, Lesson] = dict(enumerate(chain(*TOPICS.values()), start=1))
