"""The experiments behind the spectral pages."""

from permlearn_core.spectral.automata.teaching import TEACHING_MODELS
from permlearn_core.spectral.automata.typed import read_automaton
from permlearn_core.spectral.experiments.baselines import ENTRANTS, enter, growing_hmms, ngram_error
from permlearn_core.spectral.experiments.basis_size import least_enough, tradeoff
from permlearn_core.spectral.experiments.comparison import Comparison, Setup, in_hindsight, on_validation
from permlearn_core.spectral.experiments.completeness import growing_basis, least_states, random_cuts
from permlearn_core.spectral.experiments.growth import growing_sample, larger_bases, vanishing_tau
from permlearn_core.spectral.experiments.recovery import Recovery
from permlearn_core.spectral.experiments.sweeps import contests, many_sizes, many_targets

__all__ = [
    "ENTRANTS",
    "TEACHING_MODELS",
    "Comparison",
    "Recovery",
    "Setup",
    "contests",
    "enter",
    "growing_basis",
    "growing_hmms",
    "growing_sample",
    "in_hindsight",
    "larger_bases",
    "least_enough",
    "least_states",
    "many_sizes",
    "many_targets",
    "ngram_error",
    "on_validation",
    "random_cuts",
    "read_automaton",
    "tradeoff",
    "vanishing_tau",
]
