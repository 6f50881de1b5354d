"""Baum-Welch from random starts, with the number of states chosen on held-out data."""

import numpy as np

from permlearn_core.spectral.baum_welch import baum_welch, expected_counts, maximised
from permlearn_core.spectral.forward_backward import ForwardBackward
from permlearn_core.spectral.models.hidden import HiddenStateModel
from permlearn_core.spectral.selection import Curve, Fit, Study

_STATES = (1, 2, 4, 8, 16)


def fit_em(study: Study) -> Fit:
    rng, alphabet = np.random.default_rng(study.seed), study.sample.alphabet
    batches, trials = [ForwardBackward(study.training.tree, len(alphabet), single=True)], []
    for states in _STATES:
        for _ in range(2):
            model = HiddenStateModel.random(alphabet, states, rng)
            for _ in range(max(round(30 * study.budget), 1)):
                model = maximised(expected_counts(batches, model)[0], alphabet, pseudocount=0.1)
            trials.append((study.perplexity(model), model))
            study.report(states / _STATES[-1])
    perplexity, trial = min(trials, key=lambda pair: pair[0])
    scores = {model.states: score for score, model in sorted(trials, key=lambda pair: -pair[0])}
    final = baum_welch(study.sample, trial, most_steps=30)
    curves = (Curve.of("states", scores.items()),)
    return Fit(
        "em", final.model, {"states": trial.states}, perplexity, trial, curves, None, final.convergence
    )
