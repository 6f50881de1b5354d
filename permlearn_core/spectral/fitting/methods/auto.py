"""The best that the budget buys: a mixture of automata refined by EM, the SVD model and an n-gram."""

from permlearn_core.spectral.fitting.methods.em import finished
from permlearn_core.spectral.fitting.methods.ngram import fit_ngram
from permlearn_core.spectral.fitting.methods.svd import BASIS_SIZES, fit_svd
from permlearn_core.spectral.fitting.mixing import choose_mixture, mixed
from permlearn_core.spectral.fitting.search import Search
from permlearn_core.spectral.fitting.selection import Fit, Study
from permlearn_core.spectral.fitting.starts import SpectralStarts
from permlearn_core.spectral.fitting.trainer import Trainer

_WORK = 14e9
_CLUSTERED_EVENTS = 50_000
_MOST_PARTS = 6


def fit_auto(study: Study) -> Fit:
    svd, ngram = fit_svd(study.stage(0, 0.08), BASIS_SIZES[:-1]), fit_ngram(study.stage(0.08, 0.1))
    trainer = Trainer(study.stage(0.1, 1), _WORK)
    search = Search(trainer, SpectralStarts(svd.trial_model, study.training.head(_CLUSTERED_EVENTS).tree))
    # No automaton has fewer states than the rank, so there is no need to grow from fewer.
    families = [False, True] if len(study.alphabet) > 1 else [False]
    trials = search.run(families, first_size=int(svd.settings["rank"]) + 1)
    candidates = [*(trial.model for trial in trials), svd.trial_model, ngram.trial_model]
    weight_of = choose_mixture(candidates, study.held_out.tree, _MOST_PARTS)

    refined = finished(trainer, search, [trial for trial in trials if trial.model in weight_of])
    parts = [part for part in (*refined, svd, ngram) if part.trial_model in weight_of]
    parts.sort(key=lambda part: -weight_of[part.trial_model])
    weights = [weight_of[part.trial_model] for part in parts]
    trial_model = mixed([part.trial_model for part in parts], weights)
    records = [part.convergence for part in parts if part.convergence]
    return Fit(
        "auto",
        mixed([part.model for part in parts], weights),
        {"mixture": " + ".join(map(_term, weights, parts))},
        study.perplexity(trial_model),
        trial_model,
        (*svd.curves, *ngram.curves, *search.curves()),
        spectrum=svd.spectrum,
        convergence=max(records, key=lambda record: record.error, default=None),
        parts=tuple(parts),
    )


def _term(weight: float, part: Fit) -> str:
    size = next(name for name in ("states", "rank", "order") if name in part.settings)
    return f"{weight:.2g} {part.settings.get('family', part.method)} ({size} {part.settings[size]})"
