"""What `plot` draws for races, rates, bounds and the proof."""

import numpy as np
import pandas as pd

from permlearn_core.permutations import SOURCES, Leaderboard
from permlearn_core.permutations.game.guarantees import Guarantees
from permlearn_core.permutations.game.proof import EntropyProgress
from permlearn_core.permutations.game.races import RateCurve, Standing
from permlearn_plots.inputs.matrices import Matrix
from permlearn_plots.notebook.registry import Picture, draws
from permlearn_plots.pages.regret.bounds import bounds_panel
from permlearn_plots.pages.regret.leaderboard import leaderboard_panel
from permlearn_plots.pages.regret.proof import proof_movie
from permlearn_plots.pages.regret.races import race_panel, rate_panel
from permlearn_plots.pages.regret.views import show_hedge
from permlearn_plots.views import own


@draws(dict[str, Standing], "A race")
def _race(standings: dict[str, Standing]) -> Picture:
    return [[race_panel(standings)]]


@draws(dict[str, dict[str, Standing]], "Races side by side")
def _races(races: dict[str, dict[str, Standing]]) -> Picture:
    titles = {name: SOURCES[name].label if name in SOURCES else str(name) for name in races}
    return [[race_panel(standings, str(name), titles[name]) for name, standings in races.items()]]


@draws(RateCurve, "The learning rate")
def _rates(curve: RateCurve, self_tuned: float | None = None) -> Picture:
    return [[rate_panel(curve, self_tuned)]]


@draws(EntropyProgress, "The proof, trial by trial")
def _proof(progress: EntropyProgress) -> Picture:
    return proof_movie(None, progress)


@draws(Guarantees, "Three bounds on regret")
def _bounds(guarantees: Guarantees, n: int | None = None) -> Picture:
    return [[bounds_panel(guarantees, n)]]


@draws(Leaderboard, "Leaderboard")
def _leaderboard(board: Leaderboard) -> Picture:
    return [[leaderboard_panel(board)]]


@draws(pd.DataFrame, "PermELearn is not Hedge", "hedge")
@draws(np.ndarray, "PermELearn is not Hedge", "hedge")
def _hedge(weights: Matrix) -> Picture:
    return show_hedge(own(weights))
