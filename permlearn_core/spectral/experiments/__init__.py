"""The experiments behind the spectral pages."""

from permlearn_core.spectral.experiments.baselines import ENTRANTS, Entry, enter
from permlearn_core.spectral.experiments.comparison import (
    Comparison,
    Point,
    Setup,
    in_hindsight,
    on_validation,
)
from permlearn_core.spectral.experiments.contests import Contest, contest, contests, many_sizes, many_targets
from permlearn_core.spectral.experiments.judges import HeldOutJudge, Score, TruthJudge

__all__ = [
    "ENTRANTS",
    "Comparison",
    "Contest",
    "Entry",
    "HeldOutJudge",
    "Point",
    "Score",
    "Setup",
    "TruthJudge",
    "contest",
    "contests",
    "enter",
    "in_hindsight",
    "many_sizes",
    "many_targets",
    "on_validation",
]
