"""The tab Learners: the online learners' contest on this data."""

from permlearn_core import permutations
from permlearn_core.permutations import LEARNERS, Contest, Losses, Motif, Rankings, Shape
from permlearn_core.progress import Report
from permlearn_plots.glossary import explain
from permlearn_plots.inputs import games
from permlearn_plots.pages.your_rankings import figures, inputs
from permlearn_plots.text import for_markdown
from permlearn_plots.views import (
    Columns,
    Derived,
    Figures,
    Link,
    Listing,
    Part,
    Settings,
    Shown,
    Words,
    derive,
)
from permlearn_plots.views.shown import Tables

_MOTIF_SETTINGS = ("motif", "first", "second", "mix")
_BET = (
    "The heatmap is the learner's **bet**: the chance that it would put each item in each place next time. "
    "It stakes most on whatever has lost least. It does not show shares of the votes, which are under Order."
)
_FAIRNESS = "A learner predicts from earlier trials alone, though a fixed rate is tuned to the whole data."


def learners(settings: Settings) -> Shown:
    data, playing = inputs.data_of(settings), contest(settings)
    played = playing.value
    labels = {name: LEARNERS[name].label for name in played.outcomes}
    bettor = settings.choice("bet", "Show the bet of", labels)
    bet, standings = played.bet(bettor), played.to_frame().reset_index()
    shown = inputs.items_shown(settings, played.losses.n)
    panel = figures.chances_panel(
        "weights", f"{labels[bettor]}'s bet on the next trial", bet, shown, "is put in place"
    )
    carried = {
        name: settings.texts[name]
        for name in (*_MOTIF_SETTINGS, f"motif{data.value.n}")
        if name in settings.texts
    }
    carried["data"] = "own" if data.private else "airlines"
    links = [[Link(f"Open in {page.title()}", page, carried)] for page in ("trials", "regret")]
    standing: list[Part] = [
        Figures("standings", [[figures.standings_panel(played)]]),
        Listing(standings),
        Words(_FAIRNESS, "caption"),
    ]
    parts = [Columns([standing, [Figures("weights", [[panel]]), Words(_BET, "caption"), Columns(links)]])]
    tables: Tables = {"Learners": standings.copy, "Bet": lambda: bet.add_prefix("place ").reset_index()}
    code = f"{playing.code}\nprint(played.to_frame())\nbet = played.bet({bettor!r})"
    plot = f"played, bet={bettor!r}{inputs.shown_code(played.losses.n, shown)}"
    return Shown(parts, code, tables, caption=for_markdown(played.summary), plot=plot)


def contest(settings: Settings) -> Derived[Contest]:
    if "played" in settings.data:
        return settings.data["played"]
    data, seed = inputs.data_of(settings), settings.seed()
    n, is_ranked = data.value.n, isinstance(data.value, Rankings)
    motif = games.choose_motif(settings, n) if is_ranked else "distance"
    shape = data.value.shape if isinstance(data.value, Losses) else Shape(n)
    able = {name: entry.label for name, entry in LEARNERS.items() if entry.plays(shape)}
    meaning = explain("Learner", "Left empty, those play that are quick on data of this size.")
    names = settings.choices("learners", "Learners", able, [], help=meaning)
    meaning = "Otherwise large rankings are cut down, so that the contest takes seconds."
    whole = is_ranked and settings.flag("whole", "Play all of the data", help=meaning)
    arguments = [*[repr(motif)] * is_ranked, *[f"learners={names!r}"] * bool(names), *["whole=True"] * whole]
    code = f"played = permutations.contest({', '.join(['data', *arguments])}, seed={seed})"
    memory = games.memory_to_play(n, len(data.value))
    return derive(
        _play, data, motif, names, whole, seed, code=code, label="Playing the learners", memory=memory
    )


def _play(
    data: Rankings | Losses, motif: Motif, names: list[str], whole: bool, seed: int, progress: Report | None
) -> Contest:
    return permutations.contest(data, motif, names, whole=whole, seed=seed, progress=progress)
