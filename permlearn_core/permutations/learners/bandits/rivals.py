"""Two learners that take each cell's losses for draws from one fixed law. Neither is safe if they are not."""

import math

import numpy as np

from permlearn_core.arrays import Floats, Ints
from permlearn_core.permutations.birkhoff.prediction import Draw
from permlearn_core.permutations.learners.bandits.chosen_only import ChosenOnly
from permlearn_core.permutations.learners.perturbed_leader import RandomLeader
from permlearn_core.permutations.matrices import permutation_matrix
from permlearn_core.permutations.shapes import Shape


class ThompsonSampling(ChosenOnly, RandomLeader):
    """Draws each cell's mean from Beta(1 + losses, 1 + count - losses), and takes the cheapest assignment.

    Its expectation has no closed form, so `predict` is the mean of `draws` such assignments, from `seed`.
    """

    def __init__(self, n: int | Shape, draws: int = 16, seed: int = 0) -> None:
        super().__init__(n)
        self._begin(draws, seed)

    def learn(self, assignment: Ints, paid: Floats) -> None:
        self._estimate_again()

    def _random_costs(self, rng: np.random.Generator, rows: slice, size: tuple[int, ...]) -> Floats:
        sums = self.sums[rows]
        return np.asarray(rng.beta(1 + sums, 1 + self.counts[rows] - sums, size) * self.unknown[rows])


class CombUCB1(ChosenOnly):
    """Takes the cheapest assignment by mean loss - sqrt(1.5 ln t / count), after trying every cell once."""

    def __init__(self, n: int | Shape) -> None:
        super().__init__(n)
        self._next = self._most_hopeful()

    def predict(self) -> Floats:
        return permutation_matrix(self._next, self.shape.m)

    def draw(self, rng: np.random.Generator, leading: int = 0) -> Draw:
        return Draw.certain(self._next, leading)

    def learn(self, assignment: Ints, paid: Floats) -> None:
        self._next = self._most_hopeful()

    def _most_hopeful(self) -> Ints:
        if (untried := self.unknown & (self.counts == 0)).any():
            return self.shape.cheapest(-untried.astype(np.float64))
        counts = np.maximum(self.counts, 1)
        hope = self.sums / counts - np.sqrt(1.5 * math.log(max(self.trials, 1)) / counts)
        return self.shape.cheapest(hope * self.unknown)
