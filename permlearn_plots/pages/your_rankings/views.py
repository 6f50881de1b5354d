"""What a visitor's rankings or losses show."""

from functools import partial

from permlearn_core import permutations
from permlearn_core.permutations import LEARNERS, Consensus, Rankings
from permlearn_plots.glossary import explain
from permlearn_plots.inputs import games
from permlearn_plots.pages.your_rankings import words
from permlearn_plots.pages.your_rankings.figures import drift_panel, standings_panel, weights_panel
from permlearn_plots.text import for_markdown
from permlearn_plots.views import (
    Columns,
    Derived,
    Figures,
    Link,
    Listing,
    Page,
    Part,
    Settings,
    Shown,
    View,
    Words,
    derive,
    finished,
)
from permlearn_plots.views.shown import Tables


def _consensus(settings: Settings) -> Derived[Consensus]:
    data = settings.data.get("rankings") or games.example("airlines")
    motif = games.choose_motif(settings, data.value.n) if isinstance(data.value, Rankings) else "distance"
    code, memory = (
        f"found = permutations.consensus(data, {motif!r})",
        games.memory_to_play(data.value.n, len(data.value)),
    )
    return derive(
        permutations.consensus, data, motif, code=code, label="Finding the best order", memory=memory
    )


def findings(settings: Settings) -> Shown:
    found = _consensus(settings)
    parts: list[Part] = [Words(f"**Best order:** {for_markdown(words.order_in_words(found.value))}")]
    if found.private:
        parts.append(
            Columns(
                [[Link(f"Open in {name.title()}", name, {"data": "own"})] for name in ("trials", "regret")]
            )
        )
    else:
        parts.insert(0, Words(f"Example. {found.origin}", "caption"))
    return Shown(parts)


def order(settings: Settings) -> Shown:
    best, seed = _consensus(settings), settings.seed()
    found = best.value
    able = {name: entry.label for name, entry in LEARNERS.items() if found.losses.n <= entry.most_items}
    usual = found.affordable_learners()
    meaning = "On large data, only the quick ones are chosen at first. The weights shown are the first's."
    learners = (
        settings.choices("learners", "Learners", able, usual, help=explain("Learner", meaning)) or usual[:1]
    )
    timed = found.rankings.timed
    drift = derive(_drift, best, seed).value if timed else None
    played = finished([derive(Consensus.outcome, best, name, seed) for name in learners], "Learners")
    outcomes = dict(zip(learners, played, strict=False))
    standings, weights = found.standings(outcomes), weights_panel(found, played[0].weights, able[learners[0]])
    contest: list[Part] = [
        Figures("standings", [[standings_panel(standings, list(outcomes))]]),
        Listing(standings),
        Words(words.learners_in_words(outcomes), "caption"),
    ]
    changes: list[Part] = [Figures("drift", [[drift_panel(drift)]])] if drift else []
    changes.append(Words(for_markdown(words.drift_in_words(drift, timed))))
    code = f"""{best.code}
outcomes = {{name: found.outcome(name, seed={seed}) for name in {list(outcomes)!r}}}
print(found.to_frame())
print(found.standings(outcomes))"""
    tables: Tables = {
        "Best order": found.to_frame,
        "Learners": lambda: standings,
        "Final weights": partial(words.weights_table, found, played[0]),
        **({"Drift": drift.to_frame} if drift else {}),
    }
    top = Columns([[Listing(found.to_frame())], [Figures("weights", [[weights]])]], (4, 5))
    return Shown([top, Columns([contest, changes])], code, tables)


def _drift(found: Consensus, seed: int) -> permutations.Drift | None:
    return permutations.drift(found.rankings, seed)


PAGE = Page(
    "Your rankings",
    {"order": View("Order", order, "drop a file of your own into the box, or paste a few rankings.")},
    lead=findings,
    reads=["rankings"],
)
