"""The same learners on two streams, side by side, with the reason that they fare so differently."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from permlearn_core.permutations import LEARNERS, Standing
from permlearn_plots.inputs import games
from permlearn_plots.pages.regret.races import race_panel
from permlearn_plots.pages.regret.standings import choose_seeds, play_heat, spread_over
from permlearn_plots.views import Columns, Figures, Part, Settings, Shown, Words, derive, finished

_CODE = """
races = {{}}
for source in {sources}:
    make = permutations.SOURCES[source].make
    standings = permutations.race({learners}, lambda seed: make({n}, {trials}, seed=seed), seeds={seeds})
    races[source] = standings
    for name, standing in standings.items():
        print(f"{{source}}, {{name}}: regret {{standing.mean_regret[-1]:z,.1f}}")
"""


@dataclass(frozen=True)
class Side:
    """One of `SOURCES`, which readouts call `name`. `reason` quotes final regrets, as {leader} does."""

    source: str
    name: str
    title: str
    reason: str


_EASY_AND_HOSTILE = (
    Side(
        "noisy",
        "easy stream",
        "Easy: one hidden order, seen through noise",
        "Here the past is a good guide, so **following the leader**, the order that has lost least so far, "
        "is hard to beat: its regret is **{leader}**. PermELearn keeps some weight on other orders, in case "
        "things change, and pays **{permelearn}** for that caution. Self-tuning has **{self_tuning}**.",
    ),
    Side(
        "leader_trap",
        "hostile stream",
        "Hostile: whichever order leads, loses next",
        "Now the leader is always wrong, and its regret climbs without end, here to **{leader}**. The same "
        "caution holds PermELearn to **{permelearn}**, under its bound. Self-tuning grows cautious only "
        "when it must, and has **{self_tuning}**.",
    ),
)
_STEADY_AND_SHIFTING = (
    Side(
        "coins",
        "coins",
        "Steady: each cell is a coin with its own bias",
        "Seeing every cell, self-tuning PermELearn has regret **{self_tuning}**. Bandit PermELearn must pay "
        "to try each cell, and has **{bandit}**. Thompson sampling, with **{thompson}**, and CombUCB1, with "
        "**{comb_ucb}**, both assume that no coin ever changes, which is true here.",
    ),
    Side(
        "tides",
        "tides",
        "Shifting: all losses rise and fall together",
        "A cell tried at high tide now looks worse than it is, which can mislead Thompson sampling "
        "(**{thompson}**) and CombUCB1 (**{comb_ucb}**) for a long time. Bandit PermELearn (**{bandit}**) "
        "has a bound whatever the losses do. Full information has **{self_tuning}**.",
    ),
)


def easy_and_hostile(settings: Settings) -> Shown:
    n, trials, seed = games.choose_items(settings, 8), games.choose_trials(settings, 200), settings.seed()
    labels = {name: LEARNERS[name].label for name in ("permelearn", "self_tuning", "leader")}
    caption = (
        "Regret is what a learner lost beyond the best fixed order, so lower is better. PermELearn is "
        "insured: it pays for that on easy data, and is safe on hostile data. Note the two scales."
    )
    return _contrast(_EASY_AND_HOSTILE, labels, n, trials, range(seed, seed + 1), caption)


def seeing_less(settings: Settings) -> Shown:
    n, trials = games.choose_items(settings, 4), games.choose_trials(settings, 1_000)
    labels = {name: LEARNERS[name].label for name in ("bandit", "thompson", "comb_ucb")}
    labels |= {"thompson": "Thompson", "self_tuning": "Full information"}
    caption = (
        f"Three learners see the losses of only the {n:,} cells that they chose, and one sees all {n * n:,}. "
        "The gap in regret is the price of not seeing."
    )
    # The tides need all these trials to tell the learners apart, so it is seeds that the opening saves on.
    seeds = choose_seeds(settings, 1)
    if len(seeds) == 1:
        caption += " Luck plays a large part in one run: add seeds to see how large."
    return _contrast(_STEADY_AND_SHIFTING, labels, n, trials, seeds, caption)


def _contrast(
    sides: Sequence[Side], labels: Mapping[str, str], n: int, trials: int, seeds: range, caption: str
) -> Shown:
    streams = {side: games.made_up(side.source, n, trials=trials) for side in sides}
    # The last learners are the quickest. They bring the first picture soon, and do not inflate the time left.
    entrants = [(side, name) for side in sides for name in reversed([*labels])]
    due = [
        derive(play_heat, streams[side].losses(seed), name, seed, label="Playing the trials")
        for seed in seeds
        for side, name in entrants
    ]
    # Learners are compared on the same losses, so a later seed counts only once all have played it.
    heats = finished(due, "Runs")
    played = seeds[: max(len(heats) // len(entrants), 1)]
    standings = {
        entrant: Standing.of(heats[place :: len(entrants)][: len(played)])
        for place, entrant in enumerate(entrants[: len(heats)])
    }
    regrets = {entrant: f"{standing.mean_regret[-1]:z,.1f}" for entrant, standing in standings.items()}

    def column(side: Side) -> list[Part]:
        racers = {name: standings[side, name] for name in labels if (side, name) in standings}
        if not racers:
            return []
        if any(LEARNERS[name].feedback == "chosen" for name in labels):  # Its bound would flatten the curves.
            racers = {name: replace(standing, bound=None) for name, standing in racers.items()}
        figures = Figures(side.source, [[race_panel(racers, side.source, side.title, labels)]])
        if len(racers) < len(labels):
            return [figures]
        reason = side.reason.format_map({name: regrets[side, name] for name in labels})
        return [figures, Words(reason)]

    def curves() -> pd.DataFrame:
        table = pd.DataFrame(
            {f"{side.name}: {name}": one.mean_regret for (side, name), one in standings.items()}
        )
        return table.set_axis(table.index + 1).reset_index(names="trial")

    parts: list[Part] = [Columns([column(side) for side in sides])]
    if len(played) > 1:
        parts.append(Words(spread_over(len(played)), "caption"))
    if not all(standing.converged for standing in standings.values()):
        parts.append(Words("In at least one trial, balancing did not converge.", "warning"))
    sources = [side.source for side in sides]
    code = _CODE.format(sources=sources, learners=list(labels), n=n, trials=trials, seeds=list(played))
    readouts = {f"Regret of {name} on the {side.name}": regret for (side, name), regret in regrets.items()}
    return Shown(parts, code, {"Regret": curves}, readouts, caption, "races")
