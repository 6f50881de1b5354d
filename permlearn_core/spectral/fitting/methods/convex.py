"""The convex method: the automaton that a solution of the relaxation stands for."""

import numpy as np

from permlearn_core.spectral.automata.automaton import Automaton
from permlearn_core.spectral.fitting.methods.marked import (
    basis_sizes,
    floor_curve,
    marked_hankel,
    most_states,
)
from permlearn_core.spectral.fitting.selection import Curve, Fit, Study
from permlearn_core.spectral.hankel.blocks import Hankel
from permlearn_core.spectral.models.spectral import SpectralModel
from permlearn_core.spectral.passes.pieces import Pieces
from permlearn_core.spectral.solvers.relaxation import ConvexSolution, Relaxation, solve_convex

_BASIS_SIZES = (30, 100, 250)
_TAUS, _DECADES = 36, 7


def convex_automaton(hankel: Hankel, solution: ConvexSolution) -> Automaton:
    """initial = H[e, :], the operators B, and final the indicator of the empty suffix, in fewer states.

    Every backward vector lies in the span of B's columns and `final`, so rank + 1 states suffice.

    >>> from permlearn_core.spectral import full_basis, random_automaton, solve_convex
    >>> target = random_automaton(2, 2, np.random.default_rng(0))
    >>> hankel = Hankel.from_automaton(target, full_basis("ab"))
    >>> learned = convex_automaton(hankel, solve_convex(hankel.H, hankel.H_sigma, tau=1e-12))
    >>> bool(np.isclose(learned.value("abba"), target.value("abba")))
    True
    """
    suffixes = hankel.H.shape[1]
    span = np.linalg.qr(np.column_stack([solution.left, np.eye(suffixes, 1)]))[0]
    right = solution.right.reshape(solution.rank, len(hankel.alphabet), suffixes).transpose(1, 0, 2)
    operators = (span.T @ solution.left * solution.singular_values) @ (right @ span)
    return hankel.automaton(hankel.H[0] @ span, operators, span[0])


def fit_convex(study: Study) -> Fit:
    """Follows the path of tau downward on each of several bases, and then scans the floor."""
    sizes, trials = basis_sizes(_BASIS_SIZES, study.budget), []
    for below, size in zip([0, *sizes], sizes, strict=False):
        stage = study.stage(0.8 * below / sizes[-1], 0.8 * size / sizes[-1])
        hankel = marked_hankel(study.training, size)
        trials.append((*_tau_curve(stage, hankel), hankel))
        if hankel.basis.most_rank < size:
            break
    taus, automaton, hankel = min(trials, key=lambda trial: trial[0].lowest)
    floors = floor_curve(study.stage(0.8, 0.9), automaton)
    final = marked_hankel(Pieces.whole(study.sample), hankel.basis.most_rank)
    # Scaled entries are counts over the roots of two counts, divided by the number of sequences. So their
    # squared noise, which tau has to match, falls with the square of that number and with the counts.
    tau = taus.best * (len(study.training) / len(study.sample)) ** 2 * study.training.events / study.events
    solution = solve_convex(final.H, final.H_sigma, tau)
    return Fit(
        "convex",
        SpectralModel.from_marked(convex_automaton(final, solution), floors.best),
        {"basis_size": hankel.basis.most_rank, "tau": tau, "rank": solution.rank, "floor": floors.best},
        floors.lowest,
        SpectralModel.from_marked(automaton, floors.best),
        (*(trial[0] for trial in trials), floors),
        spectrum=final.singular_values,
        convergence=solution.convergence,
    )


def _tau_curve(study: Study, hankel: Hankel) -> tuple[Curve, Automaton]:
    """With the automaton at the best tau. The path ends once the rank has far outgrown the best one's."""
    relaxation, scores = Relaxation(hankel.H, hankel.H_sigma), dict[float, float]()
    for solution in relaxation.path(relaxation.taus(_TAUS, _DECADES)[1:], tolerance=1e-3):
        automaton = convex_automaton(hankel, solution)
        if scores and automaton.states > most_states(study):
            break
        scores[solution.tau] = study.perplexity(SpectralModel.from_marked(automaton))
        study.report(len(scores) / _TAUS)
        if scores[solution.tau] == min(scores.values()):
            best = automaton
        elif automaton.states > 1.5 * best.states + 8:
            break
    return Curve.of("tau", scores.items(), f"basis of {hankel.basis.most_rank}"), best
