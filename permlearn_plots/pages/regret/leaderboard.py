"""A class's learners, and some of ours, ranked over hostile and real streams."""

import numpy as np

from permlearn_core import examples, permutations
from permlearn_core.permutations import SOURCES, Leaderboard
from permlearn_core.progress import Report
from permlearn_plots.drawing.matrices import heatmap, weight_colours
from permlearn_plots.drawing.spelling import counted
from permlearn_plots.drawing.style import figure
from permlearn_plots.glossary import explain
from permlearn_plots.inputs.learners import ENROLLED, OFFERED, REFUSED, entries_code
from permlearn_plots.player import Panel
from permlearn_plots.text import for_markdown, for_plotly, short_names
from permlearn_plots.views import Figures, Folded, Part, Settings, Shown, View, Words, derive, finished

_RIVALS = ("permelearn", "self_tuning", "leader", "uniform")
_HOSTILE = ("leader_trap", "coin_flips", "knock_out", "spoiler")
_CODE = """
learners = {learners}
hostile = [permutations.SOURCES[name] for name in {hostile}]
streams = {{source.label: source.make({n}, {trials}, seed={seed}) for source in hostile}}
streams["Real: airlines"] = examples.airline_punctuality().losses("distance")
streams["Real: time slots"] = examples.carrier_slots()
board = permutations.leaderboard(learners, streams, seed={seed})
print(f"The best mean place is {{board.mean_places[0]:.2f}}")  # board.to_frame() has the rest
"""


def standings(settings: Settings) -> Shown:
    meaning = explain("Item", "This is for the hostile streams; the real ones have their own.")
    n = settings.integer("n", "Items, n", 8, 2, 100, help=meaning, place="half")
    trials = settings.integer("trials", "Trials", 200, 1, 10_000, 50, help=explain("Trial"), place="half")
    seed, names = settings.seed(), [*_RIVALS, *ENROLLED]
    rows = finished([derive(_play_all, name, n, trials, seed) for name in names], "Learners")
    board = Leaderboard.joined(rows)
    best = board.mean_places[0]
    leaders = [name for name, mean in zip(board.learners, board.mean_places, strict=True) if mean == best]
    caption = (
        f"{len(board.learners)} learners play four hostile streams and two real ones. The best mean place, "
        f"**{best:.2f}**, goes to **{for_markdown(', '.join(leaders))}**."
    )
    parts: list[Part] = [Figures("leaderboard", [[leaderboard_panel(board)]])]
    failures = [f"{name} on “{stream}”. {why}" for (name, stream), why in board.failures.items()]
    for noun, verb, reasons in (("file", "cannot play", REFUSED), ("game", "failed", failures)):
        if reasons:
            caption += f" {counted(len(reasons), noun)} {verb}."
            listed = "\n".join(f"- {for_markdown(' '.join(reason.split()))}" for reason in reasons)
            parts.append(Words(listed, "warning"))
    how = (
        "Regret is the loss beyond that of the best fixed permutation. Places are averaged, so every stream "
        "counts alike, and a failed game takes the last place. This is one run of each, with one seed."
    )
    parts.append(Words(how, "caption"))
    if not ENROLLED and not REFUSED:
        joining = (
            "Start the dashboard with `permlearn --learners FOLDER`, with a Python file for each learner."
        )
        parts.append(Folded("Add your class's learners", [Words(joining)]))
    code = _CODE.format(
        learners=entries_code(names[: len(rows)]), hostile=_HOSTILE, n=n, trials=trials, seed=seed
    )
    tables = {"Leaderboard": lambda: board.to_frame().reset_index()}
    return Shown(parts, code, tables, {"Best mean place": f"{best:.2f}"}, caption, "board")


def _play_all(name: str, n: int, trials: int, seed: int, progress: Report | None) -> Leaderboard:
    streams = {SOURCES[each].label: SOURCES[each].make(n, trials, seed=seed) for each in _HOSTILE}
    streams["Real: airlines"] = examples.airline_punctuality().losses("distance")
    streams["Real: time slots"] = examples.carrier_slots()
    return permutations.leaderboard({OFFERED[name].label: OFFERED[name]}, streams, seed, progress)


def leaderboard_panel(board: Leaderboard) -> Panel:
    count, places = len(board.learners), np.column_stack([board.mean_places, board.places])
    texts = [
        [f"<b>{mean:.2f}</b>", *("failed" if np.isnan(regret) else f"{regret:z,.1f}" for regret in regrets)]
        for mean, regrets in zip(board.mean_places, board.regret, strict=True)
    ]
    hover = [
        [f"{for_plotly(name)}<br>place {place:.3g} of {count}" for place in row]
        for name, row in zip(board.learners, places, strict=True)
    ]
    cells = {"text": texts, "texttemplate": "%{text}", "textfont": {"size": 14}, "xgap": 2, "ygap": 2}
    shades = 1 - (places - 1) / max(count - 1, 1)
    headings = ["Mean place", *map(for_plotly, board.streams)]
    names = list(map(for_plotly, short_names(board.learners, 30)))
    drawn = figure(
        heatmap(weight_colours(2), shades, hovertext=hover, hoverinfo="text", **cells),
        xaxis=_named_axis(headings) | {"side": "top"},
        yaxis=_named_axis(names) | {"autorange": "reversed"},
        margin={"t": 26, "b": 4},
    )
    title = "Final regret on each stream; darker is a better place"
    return Panel("leaderboard", title, drawn, max(280, 40 + 26 * count), least_width=760)


def _named_axis(names: list[str]) -> dict[str, object]:
    return {
        "tickvals": list(range(1, len(names) + 1)),
        "ticktext": names,
        "showgrid": False,
        "zeroline": False,
    }


VIEW = View("Leaderboard", standings, "find the stream on which following the leader does worst, and best.")
