"""The learners, one to a file, and their registry."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from permlearn_core.spectral.fitting.methods.auto import fit_auto
from permlearn_core.spectral.fitting.methods.convex import fit_convex
from permlearn_core.spectral.fitting.methods.em import fit_em
from permlearn_core.spectral.fitting.methods.ngram import fit_ngram
from permlearn_core.spectral.fitting.methods.svd import fit_svd
from permlearn_core.spectral.fitting.selection import Fit, Study


@dataclass(frozen=True)
class Method:
    label: str
    description: str
    learn: Callable[[Study], Fit]


METHODS: Mapping[str, Method] = {
    "svd": Method("SVD", "Factorises a Hankel block of substring counts at a chosen rank.", fit_svd),
    "convex": Method("Convex", "Puts a nuclear norm on the operators in place of a rank.", fit_convex),
    "em": Method("EM", "A hidden Markov model, by Baum-Welch from random starts.", fit_em),
    "ngram": Method("N-gram", "Predicts from the last few symbols, with Kneser-Ney smoothing.", fit_ngram),
    "auto": Method("Auto", "Mixes the SVD model, an n-gram and automata refined by EM.", fit_auto),
}
