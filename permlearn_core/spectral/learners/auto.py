"""The best that the budget buys: a mixture of what the other methods find."""

from permlearn_core.spectral.learners.em import fit_em
from permlearn_core.spectral.learners.ngram import fit_ngram
from permlearn_core.spectral.learners.svd import fit_svd
from permlearn_core.spectral.mixing import mixed, mixture_weights
from permlearn_core.spectral.selection import Fit, Study


def fit_auto(study: Study) -> Fit:
    svd = fit_svd(study.stage(0, 0.2))
    parts = (svd, fit_ngram(study.stage(0.2, 0.3)), fit_em(study.stage(0.3, 1)))
    weights = mixture_weights([part.trial_model for part in parts], study.held_out.tree)
    trial = mixed([part.trial_model for part in parts], weights)
    return Fit(
        "auto",
        mixed([part.model for part in parts], weights),
        {f"{part.method}_weight": float(weight) for part, weight in zip(parts, weights, strict=True)},
        study.perplexity(trial),
        trial,
        tuple(curve for part in parts for curve in part.curves),
        spectrum=svd.spectrum,
        convergence=parts[-1].convergence,
        parts=parts,
    )
