"""The convex method, with its tau chosen on held-out data."""

from permlearn_core.spectral.automata.automaton import Automaton
from permlearn_core.spectral.fitting.methods.marked import Relearned, fit_marked, most_states
from permlearn_core.spectral.fitting.selection import Fit, Study
from permlearn_core.spectral.hankel.blocks import Hankel
from permlearn_core.spectral.models.spectral import SpectralModel
from permlearn_core.spectral.solvers.relaxation import Relaxation, convex_automaton, solve_convex

_BASIS_SIZES = (30, 100, 250)
_TAUS, _DECADES = 36, 7


def fit_convex(study: Study) -> Fit:
    return fit_marked(study, "convex", "tau", _BASIS_SIZES, _scan_taus, _relearn)


def _scan_taus(study: Study, hankel: Hankel) -> tuple[dict[float, float], Automaton]:
    """Follows tau downward, until the rank has far outgrown that of the best."""
    relaxation, scores = Relaxation(hankel.H, hankel.H_sigma), dict[float, float]()
    taus = [study.fixed / _shrinkage(study)] if study.fixed else relaxation.taus(_TAUS, _DECADES)[1:].tolist()
    for solution in relaxation.path(taus, 1e-3):
        study.report(len(scores) / len(taus))
        automaton = convex_automaton(hankel, solution)
        if scores and automaton.states > most_states(study.alphabet):
            break
        scores[solution.tau] = study.perplexity(SpectralModel.from_marked(automaton))
        if scores[solution.tau] == min(scores.values()):
            best = automaton
        elif automaton.states > 1.5 * best.states + 8:
            break
    return scores, best


def _relearn(study: Study, hankel: Hankel, best: float) -> Relearned:
    tau = study.fixed or best * _shrinkage(study)
    solution = solve_convex(hankel.H, hankel.H_sigma, tau)
    return Relearned(
        convex_automaton(hankel, solution), {"tau": tau, "rank": solution.rank}, solution.convergence
    )


def _shrinkage(study: Study) -> float:
    """What a tau for the training part is multiplied by, to suit the whole sample.

    Scaled entries are counts over the roots of two counts, divided by the number of sequences. So their
    squared noise, which tau has to match, falls with the square of that number and with the counts.
    """
    return (len(study.training) / len(study.whole)) ** 2 * study.training.events / study.events
