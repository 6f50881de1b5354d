"""One call from sequences to a model, with every setting chosen on held-out data."""

from dataclasses import replace

from numpy.typing import ArrayLike

from permlearn_core.checks import number, one_of, whole_number
from permlearn_core.errors import InputError
from permlearn_core.progress import Report
from permlearn_core.pulse import Meter
from permlearn_core.spectral.fitting.methods import METHODS
from permlearn_core.spectral.fitting.search import MOST_FITTED_STATES
from permlearn_core.spectral.fitting.selection import Fit, Study
from permlearn_core.spectral.models.base import Sequences
from permlearn_core.spectral.passes.pieces import Pieces
from permlearn_core.spectral.sample import Sample

_PROGRESS_STEPS = 1_000


def fit(
    sample: Sequences,
    method: str = "auto",
    seed: int = 0,
    budget: float = 1.0,
    progress: Report | None = None,
    *,
    states: int | None = None,
    rank: int | None = None,
    tau: float | None = None,
    ended: ArrayLike = True,
) -> Fit:
    """Choose the settings of one of `METHODS` on a held-out part of `sample`, then learn from all of it.

    `budget` multiplies the usual amount of work. `progress(done, total)` is called often, and can stop the
    fit by raising. One of `states`, `rank` and `tau` fixes that setting, and picks "em", "svd" or "convex".
    `ended` is False for sequences that were cut off, or has a flag for each. A sample's weights count.

    >>> result = fit(["ab", "abab", "ababab"] * 20, method="svd")
    >>> str(result.model.next_symbol("aba").idxmax())
    'b'
    """
    method, fixed = _fixing(one_of(method, "method", METHODS), states, rank, tau)
    seed, budget = whole_number(seed, "seed"), number(budget, "budget", 0, 100, above_least=True)
    meter, done = Meter(progress, _PROGRESS_STEPS), 0

    def report(share: float) -> None:
        nonlocal done
        done = max(done, int(share * _PROGRESS_STEPS))
        meter.update(min(done, _PROGRESS_STEPS - 1), _PROGRESS_STEPS)

    with meter:
        study = Study.of(Pieces.whole(Sample.from_sequences(sample), ended), seed, budget, report)
        result = METHODS[method].learn(replace(study, fixed=fixed))
    meter.update(_PROGRESS_STEPS, _PROGRESS_STEPS)
    return result


def _fixing(method: str, states: int | None, rank: int | None, tau: float | None) -> tuple[str, float | None]:
    """The method that the setting belongs to, and its value."""
    given = {
        "em": states is not None and whole_number(states, "states", 1, MOST_FITTED_STATES),
        "svd": rank is not None and whole_number(rank, "rank", 1),
        "convex": tau is not None and number(tau, "tau", above_least=True),
    }
    fixed = [(owner, value) for owner, value in given.items() if value]
    if len(fixed) > 1 or (fixed and method not in ("auto", fixed[0][0])):
        raise InputError(
            'Fix one setting at most: states for the method "em", rank for "svd", or tau for "convex".'
        )
    return fixed[0] if fixed else (method, None)
