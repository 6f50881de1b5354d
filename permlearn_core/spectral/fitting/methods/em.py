"""A hidden Markov model, by Baum-Welch from random starts."""

from collections.abc import Sequence

from permlearn_core.spectral.fitting.search import FAMILY_NAMES, SEARCH_SHARE, Search
from permlearn_core.spectral.fitting.selection import Fit, Study
from permlearn_core.spectral.fitting.trainer import Attempt, Trainer

_WORK = 8e9


def fit_em(study: Study) -> Fit:
    trainer = Trainer(study, _WORK)
    search = Search(trainer)
    best = search.with_states(int(study.fixed)) if study.fixed else search.run(families=[False])[0]
    return finished(trainer, search, [best])[0]


def finished(trainer: Trainer, search: Search, trials: Sequence[Attempt]) -> list[Fit]:
    """Each trial carried on to all the data, sharing the work that was kept back for that."""
    fits = []
    for trial in trials:
        model, convergence = trainer.finish(trial, (1 - SEARCH_SHARE) * trainer.allowance / len(trials))
        settings: dict[str, int | str] = {
            "family": FAMILY_NAMES[model.by_symbol],
            "states": model.states,
            "smoothing": "sparse" if trial.sparse else "pseudocount",
        }
        perplexity = trainer.study.perplexity(trial.model)
        fits.append(Fit("em", model, settings, perplexity, trial.model, search.curves(), None, convergence))
    return fits
