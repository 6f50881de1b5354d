"""One call from sequences to a model, with every setting chosen on held-out data."""

from permlearn_core.checks import number, one_of, whole_number
from permlearn_core.progress import Report
from permlearn_core.spectral.fitting.methods import METHODS
from permlearn_core.spectral.fitting.selection import Fit, Study
from permlearn_core.spectral.models.base import Sequences
from permlearn_core.spectral.sample import Sample

_PROGRESS_STEPS = 1_000


def fit(
    sample: Sequences,
    method: str = "auto",
    seed: int = 0,
    budget: float = 1.0,
    progress: Report | None = None,
) -> Fit:
    """Choose the settings of one of `METHODS` on a held-out part of `sample`, then learn from all of it.

    `budget` multiplies the usual amount of work. `progress(done, total)` is called often, and can stop the
    fit by raising.

    >>> result = fit(["ab", "abab", "ababab"] * 20, method="svd")
    >>> str(result.model.next_symbol("aba").idxmax())
    'b'
    """
    learn = METHODS[one_of(method, "method", METHODS)].learn
    seed, budget = whole_number(seed, "seed"), number(budget, "budget", 0, 100, above_least=True)
    done = 0

    def report(share: float) -> None:
        nonlocal done
        done = max(done, int(share * _PROGRESS_STEPS))
        if progress:
            progress(min(done, _PROGRESS_STEPS - 1), _PROGRESS_STEPS)

    result = learn(Study.of(Sample.from_sequences(sample), seed, budget, report))
    if progress:
        progress(_PROGRESS_STEPS, _PROGRESS_STEPS)
    return result
