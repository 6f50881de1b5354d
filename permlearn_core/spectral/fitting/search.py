"""The search for the number of states: raise it while that pays, then merge states while that pays.

EM finds the structure far more reliably with states to spare, and merging removes their noise afterwards.
"""

import math
from collections.abc import Sequence
from itertools import cycle, islice

from permlearn_core.spectral.fitting.selection import Curve
from permlearn_core.spectral.fitting.starts import SpectralStarts, merged
from permlearn_core.spectral.fitting.trainer import Attempt, Trainer
from permlearn_core.spectral.models.hidden import HiddenStateModel

FAMILY_NAMES = {False: "HMM", True: "automaton"}
SEARCH_SHARE = 0.8
"""Of the allowance. The rest is for the final steps on all the data."""

MOST_FITTED_STATES = 112

_FIRST_SIZE = 4
_MOST_TRANSITIONS = 200_000
_GROWING_SHARE = 0.55
_INFORMED_GROWTH = 1.6
_SPARE_STATES = 1.4
_RESTARTS, _PATIENCE = 8, 3
_DEAR_STATES = 32
_SAME_CRITERION = 3.0
# Gaps in held-out loss a symbol: what a family may trail by and still be pursued, and what is not noise.
_CLOSE, _CLEAR = 4e-3, 3e-4


class Search:
    """A family is the `by_symbol` of its models. Without `starts`, every start is random."""

    def __init__(self, trainer: Trainer, starts: SpectralStarts | None = None) -> None:
        self._trainer, self._starts = trainer, starts
        self._events = trainer.study.held_out.events
        self._trials: list[Attempt] = []

    def run(self, families: Sequence[bool], first_size: int = _FIRST_SIZE) -> list[Attempt]:
        """The outcome of each start that was followed through, the best first."""
        outcomes = [min(trials, key=_held_out) for trials in self._grow(families, first_size).values()]
        turns = []
        for trial in sorted(outcomes, key=_held_out):
            if self._gap(trial, min(map(_held_out, outcomes))) < _CLOSE:
                outcomes.append(self._shrink(trial, share=0.4))
                turns.append(trial.model.by_symbol)
        # The leading family gets a double share of the restarts.
        turns, fruitless = [turns[0], *turns], 0
        for family in islice(cycle(turns), math.ceil(_RESTARTS * self._trainer.study.budget)):
            if self._settled(outcomes) or fruitless >= _PATIENCE * self._trainer.study.budget:
                break
            best = min(map(_criterion, outcomes))
            outcomes += self._restart(family)
            fruitless = 0 if min(map(_criterion, outcomes)) < best - _SAME_CRITERION else fruitless + 1
        distinct = sorted(dict.fromkeys(outcomes), key=_criterion)
        lowest = min(map(_held_out, distinct))
        return [self._smoothed(trial) if self._gap(trial, lowest) < _CLOSE else trial for trial in distinct]

    def with_states(self, states: int) -> Attempt:
        """The best HMM of one size. Each start has states to spare, which are then merged away."""
        spare, outcomes = min(math.ceil(states * _SPARE_STATES) + 1, MOST_FITTED_STATES), list[Attempt]()
        for _ in range(math.ceil(_RESTARTS * self._trainer.study.budget)):
            if outcomes and (_agreeing(outcomes) >= 3 or not self._affords(spare, False, SEARCH_SHARE)):
                break
            trial = self._trainer.train(
                HiddenStateModel.random(self._trainer.alphabet, spare, self._trainer.rng)
            )
            outcomes.append(self._trainer.retrain(merged(trial.model, trial.counts, states)) or trial)
        self._trials += outcomes
        return self._smoothed(min(outcomes, key=_criterion))

    def curves(self) -> tuple[Curve, ...]:
        """For each family, the lowest held-out perplexity seen at each number of states."""
        scores: dict[bool, dict[float, float]] = {}
        for trial in sorted(self._trials, key=lambda trial: -trial.held_out_loss):
            perplexity = math.exp(trial.held_out_loss / self._events)
            scores.setdefault(trial.model.by_symbol, {})[trial.model.states] = perplexity
        return tuple(Curve.of("states", scores[key].items(), FAMILY_NAMES[key]) for key in sorted(scores))

    def _grow(self, families: Sequence[bool], size: int) -> dict[bool, list[Attempt]]:
        grown = {family: [self._train(min(size, self._most_states(family)), family)] for family in families}
        growing = list(families)
        while growing:
            size = 2 * size if self._starts is None else math.ceil(_INFORMED_GROWTH * size) + 1
            for family in list(growing):
                states = min(size, self._most_states(family))
                if states > grown[family][-1].model.states and self._affords(states, family, _GROWING_SHARE):
                    grown[family].append(self._train(states, family))
                else:
                    growing.remove(family)
            growing = [family for family in growing if self._promising(*grown[family][-2:])]
            growing.sort(key=lambda family: grown[family][-1].held_out_loss)
            # Once the leading family has enough states, another that is far behind can at best catch up.
            leader = min(self._trials, key=_held_out)
            if leader.model.by_symbol not in growing:
                growing = [own for own in growing if self._gap(grown[own][-1], leader.held_out_loss) < _CLOSE]
        return grown

    def _promising(self, smaller: Attempt, larger: Attempt) -> bool:
        """Whether growing paid and, once trials are dear, whether two more such gains would lead."""
        gain = smaller.held_out_loss - larger.held_out_loss
        lead = larger.held_out_loss - min(map(_held_out, self._trials))
        return gain > _CLEAR * self._events and (larger.model.states < _DEAR_STATES or lead < 2 * gain)

    def _settled(self, outcomes: Sequence[Attempt]) -> bool:
        """Whether different starts have ended at one optimum, and no larger model does better."""
        best = min(outcomes, key=_criterion)
        return _agreeing(outcomes) >= 3 and self._gap(best, min(map(_held_out, self._trials))) < _CLEAR

    def _restart(self, family: bool) -> list[Attempt]:
        own = [trial for trial in self._trials if trial.model.by_symbol == family]
        lean, ample = min(own, key=_criterion), min(own, key=_held_out)
        # Where states blur into each other, the criterion overcharges for them; such models are best mixed.
        blurred = self._gap(lean, ample.held_out_loss) > _CLEAR
        states = ample.model.states if blurred else math.ceil(lean.model.states * _SPARE_STATES) + 1
        states = min(states, self._most_states(family))
        if not self._affords(states, family, SEARCH_SHARE):
            return []
        trial = self._train(states, family, random=blurred or self._trainer.rng.random() < 0.3)
        return [trial if blurred else self._shrink(trial, share=0.25)]

    def _gap(self, trial: Attempt, held_out_loss: float) -> float:
        return (trial.held_out_loss - held_out_loss) / self._events

    def _shrink(self, trial: Attempt, share: float) -> Attempt:
        """Merges away `share` of the states at a time, and half as many after each failure."""
        while share > 0.04 and (states := trial.model.states - math.ceil(share * trial.model.states)):
            if not self._affords(states, trial.model.by_symbol, SEARCH_SHARE, warm=True):
                break
            hopeless = trial.held_out_loss + _CLOSE * self._events
            if smaller := self._trainer.retrain(merged(trial.model, trial.counts, states), hopeless):
                self._trials.append(smaller)
            if smaller and smaller.criterion < trial.criterion:
                trial = smaller
            elif states == trial.model.states - 1:
                break
            else:
                share /= 2
        return trial

    def _smoothed(self, trial: Attempt) -> Attempt:
        """Sparse estimates suit a source with true zeros, and smooth ones most real data."""
        smooth = self._trainer.settle(trial.model, sparse=False)
        return smooth if self._gap(trial, smooth.held_out_loss) > _CLEAR else trial

    def _train(self, states: int, family: bool, random: bool = False) -> Attempt:
        trainer = self._trainer
        if random or self._starts is None:
            start = HiddenStateModel.random(trainer.alphabet, states, trainer.rng, family)
        else:
            start = self._starts.draw(states, family, trainer.rng)
        self._trials.append(trainer.train(start, informed=not random and self._starts is not None))
        return self._trials[-1]

    def _affords(self, states: int, family: bool, share: float, warm: bool = False) -> bool:
        trainer = self._trainer
        return trainer.spent + trainer.price(states, family, warm) <= share * trainer.allowance

    def _most_states(self, family: bool) -> int:
        return min(
            math.isqrt(_MOST_TRANSITIONS // (len(self._trainer.alphabet) if family else 1)),
            MOST_FITTED_STATES,
        )


def _agreeing(outcomes: Sequence[Attempt]) -> int:
    """How many are as good as the best."""
    return len(
        {trial for trial in outcomes if trial.criterion < min(map(_criterion, outcomes)) + _SAME_CRITERION}
    )


def _criterion(trial: Attempt) -> float:
    return trial.criterion


def _held_out(trial: Attempt) -> float:
    return trial.held_out_loss
