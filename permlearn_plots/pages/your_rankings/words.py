"""What /your_rankings says about a data set, in words and tables."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from permlearn_core.permutations import LEARNERS, Consensus, Drift, Outcome
from permlearn_core.permutations.rankings.drift import LEAST_TRIALS_FOR_DRIFT, SHUFFLES
from permlearn_core.tables.reading import quoted
from permlearn_plots.text import shortened

_MOST_NAMED = 12
_USUAL_LEARNERS = 4


def order_in_words(found: Consensus) -> str:
    names = ", ".join(shortened(name, 30) for name in found.order[:_MOST_NAMED])
    return f"{names} and {found.losses.n - _MOST_NAMED:,} more" if found.losses.n > _MOST_NAMED else names


def weights_table(found: Consensus, outcome: Outcome) -> pd.DataFrame:
    positions = [f"position {position + 1}" for position in range(found.losses.n)]
    rows = outcome.weights[np.argsort(found.best)]
    return pd.DataFrame(rows, pd.Index(found.order, name="item"), positions).reset_index()


def learners_in_words(outcomes: Mapping[str, Outcome]) -> str:
    words = [
        "Both fixed orders are chosen in hindsight. A learner predicts from earlier trials alone, though a "
        "fixed rate is tuned to the whole data."
    ]
    if len(outcomes) < _USUAL_LEARNERS:
        words.append("More learners can be added in the sidebar; on large data they take minutes.")
    if "mapelearn" in outcomes:
        words.append("MapELearn may put two items in one position, so its loss is not that of an order.")
    for name, outcome in outcomes.items():
        if outcome.estimated:
            words.append(f"{LEARNERS[name].label}'s loss is a Monte Carlo estimate.")
        if not outcome.converged:
            words.append(f"{LEARNERS[name].label}'s balancing did not converge in every trial.")
    return " ".join(words)


def drift_in_words(drift: Drift | None, is_timed: bool) -> str:
    if not is_timed:
        return "These rankings have no time order, so drift cannot be judged."
    if drift is None:
        return f"It takes at least {LEAST_TRIALS_FOR_DRIFT} trials to judge drift."
    evidence = f"p = {drift.p_value:.3f}, from {SHUFFLES} shuffles of the trials"
    if not drift.drifted:
        return f"No sign of drift: the periods differ about as much as by chance ({evidence})."
    mover = int(drift.movers[0])
    positions = drift.positions[:, mover]
    return (
        f"The target drifted: the periods differ by more than chance ({evidence}). "
        f"{quoted(drift.items[mover])} moved most, between positions {positions.min():.1f} and "
        f"{positions.max():.1f}."
    )
