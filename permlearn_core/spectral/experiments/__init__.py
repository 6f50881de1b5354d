"""The experiments behind the spectral pages."""

from permlearn_core.spectral.automata.teaching import TEACHING_MODELS
from permlearn_core.spectral.automata.typed import read_automaton
from permlearn_core.spectral.experiments.baselines import ENTRANTS, Entry, enter
from permlearn_core.spectral.experiments.basis_size import (
    TRADEOFF_BASES,
    TRADEOFF_SAMPLES,
    BasisTried,
    least_enough,
    tradeoff,
)
from permlearn_core.spectral.experiments.comparison import (
    Comparison,
    Point,
    Setup,
    in_hindsight,
    on_validation,
)
from permlearn_core.spectral.experiments.completeness import (
    CUTS,
    Corner,
    CutsTried,
    growing_basis,
    least_states,
    random_cuts,
)
from permlearn_core.spectral.experiments.judges import HeldOutJudge, Score, TruthJudge
from permlearn_core.spectral.experiments.recovery import (
    SAMPLE_SIZES,
    Learned,
    Recovery,
    Yardstick,
    never_stops,
    pilot_sample,
)
from permlearn_core.spectral.experiments.sweeps import Contest, contest, contests, many_sizes, many_targets

__all__ = [
    "CUTS",
    "ENTRANTS",
    "SAMPLE_SIZES",
    "TEACHING_MODELS",
    "TRADEOFF_BASES",
    "TRADEOFF_SAMPLES",
    "BasisTried",
    "Comparison",
    "Contest",
    "Corner",
    "CutsTried",
    "Entry",
    "HeldOutJudge",
    "Learned",
    "Point",
    "Recovery",
    "Score",
    "Setup",
    "TruthJudge",
    "Yardstick",
    "contest",
    "contests",
    "enter",
    "growing_basis",
    "in_hindsight",
    "least_enough",
    "least_states",
    "many_sizes",
    "many_targets",
    "never_stops",
    "on_validation",
    "pilot_sample",
    "random_cuts",
    "read_automaton",
    "tradeoff",
]
