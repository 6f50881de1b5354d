"""What /your_rankings says about a data set, in words, tables and code."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from permlearn_core.permutations import LEARNERS, Consensus, Drift, Motif, Outcome
from permlearn_core.permutations.rankings.drift import LEAST_TRIALS_FOR_DRIFT, SHUFFLES
from permlearn_core.tables import Reading
from permlearn_core.tables.reading import quoted
from permlearn_ui.inputs.games import IMPORTS
from permlearn_ui.text import shortened

_MOST_NAMED = 12
_USUAL_LEARNERS = 4


def order_in_words(found: Consensus) -> str:
    names = ", ".join(shortened(name, 30) for name in found.order[:_MOST_NAMED])
    return f"{names} and {found.losses.n - _MOST_NAMED:,} more" if found.losses.n > _MOST_NAMED else names


def order_table(found: Consensus, reading: Reading[object] | None) -> pd.DataFrame:
    """Positions that have names in the file, such as time slots, keep them."""
    table = found.to_frame()
    names = list(getattr(reading, "positions", ()))
    if names and names != [str(position) for position in table["position"]]:
        table.insert(1, "position's name", names)
    return table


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
        return "PrefLib files have no time order, so drift cannot be judged."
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


def snippet(data: str, motif: Motif | None, learners: Sequence[str], seed: int, is_timed: bool) -> str:
    drift = f"drift = permutations.drift(found.rankings, seed={seed})\nprint(drift and drift.p_value)"
    return f"""{IMPORTS}

data = {data}
found = permutations.consensus(data{"" if motif is None else f", {motif!r}"})
outcomes = {{name: found.outcome(name, seed={seed}) for name in {list(learners)!r}}}
print(found.to_frame())
print(found.standings(outcomes))
print(outcomes[{learners[0]!r}].weights)
{drift * is_timed}"""
