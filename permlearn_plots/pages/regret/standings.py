"""Any learners in a race on one stream."""

from collections.abc import Mapping, Sequence

import pandas as pd

from permlearn_core import InputError, permutations
from permlearn_core.permutations import Heat, Shape, Standing
from permlearn_core.permutations.learners.bounds import initial_divergence
from permlearn_core.permutations.losses.streams import Source
from permlearn_core.progress import Report
from permlearn_plots.glossary import explain
from permlearn_plots.inputs import games
from permlearn_plots.inputs.learners import ENROLLED, OFFERED, entries_code
from permlearn_plots.pages.regret.races import learner_label, race_panel
from permlearn_plots.text import for_markdown
from permlearn_plots.views import (
    Figures,
    Listing,
    Part,
    Settings,
    Shown,
    Words,
    derive,
    finished,
)

_RACERS = ("permelearn", "self_tuning", "tracking", "leader", "perturbed_leader")
_MOST_SEEDS = 50
_RACE_CODE = """
standings = permutations.race({names}, lambda seed: {source}, seeds={seeds})
for name, standing in standings.items():
    regret, loss = standing.mean_regret[-1], standing.total_loss.mean()
    print(f"{{name}}: regret {{regret:z,.2f}}, total loss {{loss:,.2f}}")
"""


def race(settings: Settings) -> Shown:
    stream = games.choose_source(settings)
    labels = {name: entry.label for name, entry in OFFERED.items()}
    chosen = settings.choices("learners", "Learners", labels, _RACERS, help=games.LEARNER_HELP)
    # A learner that sees only its own choices learns from its draws, which the seed decides.
    seeded = stream.seeded or any(OFFERED[name].feedback == "chosen" for name in chosen)
    seeds = choose_seeds(settings) if seeded else range(1)
    names = [name for name in chosen if OFFERED[name].plays(stream.shape)]
    parts: list[Part] = [_sitting_out(name, stream.shape) for name in chosen if name not in names]
    if not names:
        return Shown([*parts, Words("No learner is racing. Choose one or more under Learners.", "info")])

    losses = stream.losses(seeds[0]).value
    heats, failures = _heats(stream, names, seeds)
    parts += [Words(for_markdown(why), "warning") for why in failures.values()]
    if not heats:
        return Shown(parts)
    names = [name for name in names if name not in failures]
    # Learners are compared on the same losses, so a seed counts only once all have played it.
    heats = heats[: max(len(names), len(heats) - len(heats) % len(names))]
    by_learner = {name: [heat for heat in heats if heat.name == name] for name in names}
    standings = {name: Standing.of(own) for name, own in by_learner.items() if own}
    played = list(dict.fromkeys(heat.seed for heat in heats))
    spread = (
        spread_over(len(played))
        if len(played) > 1
        else "One run of each learner" + ("." if seeded else ", as no seed changes these losses.")
    )
    reacts = isinstance(losses, permutations.Adversary)
    tuning = "the worst case, as this adversary's losses are not known ahead" if reacts else "the losses"
    caption = (
        f"{spread} Fixed rates are tuned to {tuning}. A bound far above the curves is left to the table."
    )
    if stream.shape.is_square:
        caption += rf" For scale, $n \ln n$ = {initial_divergence(losses.n):,.2f}."
    if isinstance(losses, permutations.KnockOut):
        caption += f" This adversary takes at least {losses.toll:,.2f} from any learner of permutations."
    parts += [Figures("race", [[race_panel(standings)]]), Listing(_standings_table(standings), brief=True)]
    parts.append(Words(caption, "caption"))
    parts += [
        Words(
            f"In at least one trial of {for_markdown(OFFERED[name].label)}, balancing did not converge.",
            "warning",
        )
        for name, standing in standings.items()
        if not standing.converged
    ]
    racers = entries_code(list(standings), ".make") if ENROLLED.keys() & standings else list(standings)
    code = _RACE_CODE.format(names=racers, source=stream.expression, seeds=played)
    tables = {"Runs": lambda: _heats_table(heats), "Mean regret": lambda: _curves_table(standings)}
    readouts = _race_readouts(standings, losses)
    code = stream.data.code + code if stream.data else code
    return Shown(parts, code, tables, readouts, _verdict(standings), "standings")


def _sitting_out(name: str, shape: Shape) -> Words:
    entry = OFFERED[name]
    too_many = f"it takes at most {entry.most_items:,} items, not {shape.n:,}"
    why = too_many if shape.n > entry.most_items else "it plays only one item to a place, with none forbidden"
    return Words(f"{for_markdown(entry.label)} sits this race out: {why}.", "warning")


def spread_over(seeds: int) -> str:
    return f"Lines are means over {seeds} seeds, and bands run from the least to the most."


def _verdict(standings: Mapping[str, Standing]) -> str:
    ends = sorted((one.mean_regret[-1], for_markdown(OFFERED[name].label)) for name, one in standings.items())
    (least, first), (most, last) = ends[0], ends[-1]
    opening = "Regret is the loss beyond that of the best fixed choice in hindsight."
    if f"{least:z.2f}" == f"{most:z.2f}":
        return f"{opening} Here it ends at **{least:z,.2f}**."
    return f"{opening} Here {first} has the least, **{least:z,.2f}**, and {last} the most, **{most:z,.2f}**."


def _race_readouts(standings: Mapping[str, Standing], losses: Source) -> dict[str, str]:
    readouts = {"n ln n": f"{initial_divergence(losses.n):,.2f}"}
    if isinstance(losses, permutations.KnockOut):
        readouts["Least loss of any learner"] = f"{losses.toll:,.2f}"
    for name, standing in standings.items():
        bound = standing.mean_bound
        readouts[f"Regret of {name}"] = f"{standing.mean_regret[-1]:z,.2f}"
        readouts[f"Bound of {name}"] = "none" if bound is None else f"{bound[-1]:,.2f}"
        readouts[f"Total loss of {name}"] = f"{standing.total_loss.mean():,.2f}"
    return readouts


def choose_seeds(settings: Settings, default: int = 3) -> range:
    meaning = explain("Seed", "The race is run once for each of this many.")
    count = settings.integer("seeds", "Seeds", default, 1, _MOST_SEEDS, help=meaning, place="half")
    first = settings.seed(place="half")
    return range(first, first + count)


def _heats(stream: games.Stream, names: Sequence[str], seeds: range) -> tuple[list[Heat], dict[str, str]]:
    """A learner that fails on any seed leaves the race, with the reason, and the others go on."""
    games_due = [(name, seed) for seed in seeds for name in names]
    ends = finished([derive(_heat, stream.losses(seed), name, seed) for name, seed in games_due], "Runs")
    failures = {name: end for (name, _), end in zip(games_due, ends, strict=False) if isinstance(end, str)}
    return [end for end in ends if isinstance(end, Heat) and end.name not in failures], failures


def play_heat(losses: Source, name: str, seed: int, progress: Report | None) -> Heat:
    return Heat.play(name, OFFERED[name].make(losses), losses, seed, progress)


def _heat(losses: Source, name: str, seed: int, progress: Report | None) -> Heat | str:
    try:
        return play_heat(losses, name, seed, progress)
    except InputError as error:
        return f"{OFFERED[name].label} is out of this race. {error.on_screen}"


def _standings_table(standings: Mapping[str, Standing]) -> pd.DataFrame:
    def row(name: str, standing: Standing) -> dict[str, str]:
        least, most = standing.regret_range
        spread = {"Over the seeds": f"{least[-1]:z,.2f} to {most[-1]:z,.2f}"}
        return {
            "Learner": learner_label(name, standing),
            "Final regret": f"{standing.mean_regret[-1]:z,.2f}",
            **(spread if len(standing.regret) > 1 else {}),
            "Bound": "none" if standing.mean_bound is None else f"{standing.mean_bound[-1]:,.2f}",
            "Total loss": f"{standing.total_loss.mean():,.2f}",
            "Time a trial": f"{1000 * standing.seconds_per_trial:.2g} ms",
        }

    return pd.DataFrame([row(name, standing) for name, standing in standings.items()])


def _heats_table(heats: Sequence[Heat]) -> pd.DataFrame:
    rows = [(h.name, h.seed, h.regret[-1], h.total_loss, h.seconds_per_trial, h.estimated) for h in heats]
    columns = ["learner", "seed", "final regret", "total loss", "seconds a trial", "Monte Carlo estimate"]
    return pd.DataFrame(rows, columns=columns)


def _curves_table(standings: Mapping[str, Standing]) -> pd.DataFrame:
    table = pd.DataFrame({learner_label(name, one): one.mean_regret for name, one in standings.items()})
    return table.set_axis(table.index + 1).reset_index(names="trial")
