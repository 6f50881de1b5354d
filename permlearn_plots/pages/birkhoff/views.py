"""A doubly stochastic matrix as a mixture of permutations."""

from functools import partial

import numpy as np
import pandas as pd

from permlearn_core import InputError, permutations
from permlearn_core.permutations import RULES
from permlearn_core.permutations.birkhoff.decomposition import Decomposition
from permlearn_core.permutations.birkhoff.prediction import MOST_ITEMS_DECOMPOSED
from permlearn_core.permutations.birkhoff.sampling import Draws
from permlearn_core.progress import Report
from permlearn_plots.drawing.spelling import counted, spell_permutation
from permlearn_plots.exports.tables import to_csv
from permlearn_plots.glossary import explain
from permlearn_plots.inputs import games
from permlearn_plots.inputs.matrices import Matrix, Sums, arguments, choose_chances, cropping, matrix_table
from permlearn_plots.pages.birkhoff.draws import draws_movie
from permlearn_plots.pages.birkhoff.lottery import assignment_table, lottery_panels, lottery_table
from permlearn_plots.pages.birkhoff.peeling import (
    counts_panel,
    is_unfinished,
    peeling_movie,
    weight_left_panel,
)
from permlearn_plots.pages.birkhoff.polytope import polytope_movie
from permlearn_plots.player import Panel
from permlearn_plots.views import (
    Columns,
    Derived,
    Download,
    Figures,
    Listing,
    Page,
    Part,
    Player,
    Settings,
    Shown,
    View,
    Words,
    derive,
)
from permlearn_plots.views.settings import MOST_SEED

_COUNTS = (1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1_000, 2_000, 5_000, 10_000)
_DRAWS_WITHOUT_DECOMPOSING = 100
_MOST_CELLS_PEELED = 10**8

_TERM_CODE = """
weights = terms.weights[: frame + 1]  # each with its row of terms.permutations
print(f"{len(weights):,} terms have {weights.sum():.6g} of the weight")
"""
_RULES_CODE = """
peelings = {{rule: permutations.decompose(matrix, rule{cap}) for rule in permutations.RULES}}
for rule, terms in peelings.items():
    print(f"{{rule}}: {{len(terms):,}} terms, the first with weight {{terms.weights[0]:.4g}}")
"""
_LOTTERY_CODE = """
ticket = terms.draw(np.random.default_rng({seed}))
assignment = terms.to_frame().iloc[ticket, 1:]  # each item's place
print(f"Ticket {{ticket + 1:,}} of {{len(terms):,}}")
"""
_DRAWS_CODE = """
count = {counts}[frame]
print(f"{{count:,}} draws: {{len(np.unique(drawn[:count], axis=0)):,}} different permutations")
"""
_WEIGHTS_CODE = "weights = run.weights(frame)  # W after that many trials, at the point path[frame]"
_POLYTOPE_CODE = """
print(f"The learner loses {run.expected_loss.sum():,.4g}")
print(f"The best corner loses {run.loss_of(run.best_permutation):,.4g}")
"""


def peeling(settings: Settings) -> Shown:
    matrix, seats = choose_chances(settings)
    labels = {name: RULES[name].label for name in RULES}
    rule = settings.choice("rule", "Choose the matching by", labels, help=explain("Matching"))
    settings.note(RULES[rule].description)
    most = _choose_most_terms(settings, matrix.value.size)
    return show_peeling(_peeled(matrix, rule, most, seats), most)


def show_peeling(peeled: Derived[Decomposition], most: int | None = None) -> Shown:
    terms = peeled.value
    player = Player(peeling_movie(peeled.key, terms), "term", _TERM_CODE)
    parts: list[Part] = [player, *_shortfalls({terms.rule: terms}, most), *cropping(terms.matrix)]
    caption = "A matrix of chances is a lottery over whole assignments. Peeling finds them, one at a time."
    readouts = {"Terms": f"{len(terms):,}", "First weight": f"{terms.weights[0]:.4g}"}
    return Shown(parts, peeled.code, {"Terms": lambda: _terms_table(terms)}, readouts, caption, "terms")


def rules(settings: Settings) -> Shown:
    matrix, seats = choose_chances(settings)
    most = _choose_most_terms(settings, matrix.value.size)
    peelings = {rule: _peeled(matrix, rule, most, seats).value for rule in RULES}
    summary = pd.DataFrame(
        {
            "Rule": RULES[rule].label,
            "What it peels next": RULES[rule].description,
            "Terms": f"{len(terms):,}",
            "First weight": f"{terms.weights[0]:.4g}",
            "Largest error": f"{terms.residual:.2g}",
        }
        for rule, terms in peelings.items()
    )

    def every_term() -> pd.DataFrame:
        return pd.concat({rule: _terms_table(terms) for rule, terms in peelings.items()}).reset_index(
            0, names="rule", allow_duplicates=True
        )

    figures = Figures("rules", [rules_panels(peelings)])
    parts: list[Part] = [figures, Listing(summary, brief=True), *_shortfalls(peelings, most)]
    counts = [len(terms) for terms in peelings.values()]
    needed = (
        f"**{min(counts):,}**"
        if len(set(counts)) == 1
        else f"from **{min(counts):,}** to **{max(counts):,}**"
    )
    caption = (
        f"Any matching can be peeled next, and the choice decides how many terms there are: here, {needed}."
    )
    code = matrix.code + _RULES_CODE.format(cap=_cap_code(most) + arguments(seats))
    return Shown(parts, code, {"Terms": every_term}, caption=caption, plot="peelings")


def rules_panels(peelings: dict[str, Decomposition]) -> list[Panel]:
    return [weight_left_panel(peelings, 360), counts_panel(peelings, 360)]


def _choose_most_terms(settings: Settings, cells: int) -> int | None:
    """A cap, for a matrix so large that peeling it to the end would be a long wait."""
    affordable = _MOST_CELLS_PEELED // cells
    if affordable >= cells:
        return None
    meaning = explain("Decomposition", "Peeling stops after this many terms.")
    return settings.integer("most", "Most terms", affordable, 1, cells, 500, help=meaning)


def _peeled(matrix: Derived[Matrix], rule: str, most: int | None, seats: Sums) -> Derived[Decomposition]:
    code = f"terms = permutations.decompose(matrix, {rule!r}{_cap_code(most)}{arguments(seats)})"
    return derive(
        _peel, matrix, rule, most, seats, code=code, label=f"Peeling by {RULES[rule].label.lower()}"
    )


def _peel(matrix: Matrix, rule: str, most: int | None, seats: Sums, progress: Report | None) -> Decomposition:
    return permutations.decompose(
        matrix, rule, most_terms=most, progress=progress, capacities=seats.get("capacities")
    )


def _cap_code(most: int | None) -> str:
    return f", most_terms={most}" if most else ""


def _repair_notice(repair: float, scale: float = 1, more: str = "") -> list[Words]:
    moved = f"The sums were not quite equal, so entries were first moved by up to {repair:.2g}. {more}"
    return [Words(moved.strip(), "info")] if repair > 1e-6 * scale else []


def _listed(assignment: pd.DataFrame) -> Listing:
    names = [*assignment["Item"], *assignment["Place"]]
    return Listing(assignment[["Item", "Place", "Its chance"]], 3, names=list(map(str, names)))


def _shortfalls(peelings: dict[str, Decomposition], most: int | None) -> list[Words]:
    first = next(iter(peelings.values()))
    notes = _repair_notice(first.repair, first.scale)
    for rule, terms in peelings.items():
        if len(terms) == most and is_unfinished(terms):
            left = 1 - terms.weights.sum() / terms.scale
            unfinished = (
                f"{RULES[rule].label} did not finish: after {counted(most, 'term')}, {left:.2g} of the "
                "weight is left. Raise Most terms to go on."
            )
            notes.append(Words(unfinished, "warning"))
    return notes


def _terms_table(terms: Decomposition) -> pd.DataFrame:
    if terms.axes.labels:
        return terms.to_frame()
    return pd.DataFrame({"weight": terms.weights, "positions": map(spell_permutation, terms.permutations)})


def drawing(settings: Settings) -> Shown:
    (matrix, seats), seed = choose_chances(settings), settings.seed()
    decomposing = max(matrix.value.shape) <= MOST_ITEMS_DECOMPOSED
    count, method = (_COUNTS[-1], "decompose") if decomposing else (_DRAWS_WITHOUT_DECOMPOSING, "halve")
    code = (
        f"rng = np.random.default_rng({seed})\n"
        f"draws = permutations.sample_many(matrix, {count}, rng, method={method!r}{arguments(seats)})\n"
        "drawn = draws.permutations"
    )
    drawn = derive(_draw, matrix, seed, count, method, seats, code=code, label="Drawing")
    halved = f"A matrix this large is drawn from without decomposing it, {count} times."
    return show_draws(drawn, *([] if decomposing else [Words(halved, "caption")]))


def show_draws(drawn: Derived[Draws], *notes: Words) -> Shown:
    draws, count = drawn.value, len(drawn.value.permutations)
    counts = [*(each for each in _COUNTS if each < count), count]
    parts: list[Part] = [
        Player(draws_movie(drawn.key, draws, counts), "draws", _DRAWS_CODE.format(counts=counts)),
        *_repair_notice(draws.repair, more="The draws follow the mended matrix, and W is the one given."),
        *notes,
    ]

    def each_draw() -> pd.DataFrame:
        if draws.axes.labels:
            return draws.to_frame()
        return pd.DataFrame({"positions": map(spell_permutation, draws.permutations)})

    tables = {"Draws": each_draw, "Mean of the draws": lambda: matrix_table(draws.mean(), draws.axes)}
    return Shown([*parts, *cropping(draws.matrix)], drawn.code, tables, plot="draws")


def _draw(matrix: Matrix, seed: int, count: int, method: str, seats: Sums, progress: Report | None) -> Draws:
    rng, capacities = np.random.default_rng(seed), seats.get("capacities")
    return permutations.sample_many(
        matrix, count, rng, progress=progress, capacities=capacities, method=method
    )


def one_draw(settings: Settings) -> Shown:
    (matrix, seats), seed = choose_chances(settings), settings.seed()
    settings.button("Draw with the next seed", {"seed": str((seed + 1) % (MOST_SEED + 1))}, "casino")
    if (cells := matrix.value.size) > MOST_ITEMS_DECOMPOSED**2:
        raise InputError(
            f"The lottery of a matrix with {cells:,} entries is too long to list: the most is "
            f"{MOST_ITEMS_DECOMPOSED**2:,}. Drawing gives assignments without it."
        )
    peeled = _peeled(matrix, "bottleneck", None, seats)
    terms = peeled.value
    drawn = terms.draw(np.random.default_rng(seed))
    assignment, lottery = (partial(make, terms, drawn, seed) for make in (assignment_table, lottery_table))
    chance = f"{terms.weights[drawn] / terms.weights.sum():.2%}"
    caption = (
        f"These chances make a lottery of {counted(len(terms), 'ticket')}, each a whole assignment. Seed "
        f"{seed} draws ticket **{drawn + 1:,}**, which had a chance of **{chance}**."
    )
    downloads: list[Part] = [
        Download("This assignment (CSV)", f"assignment_seed_{seed}.csv", lambda: to_csv(assignment())),
        Download(
            "The lottery that it came from (CSV)", f"lottery_seed_{seed}.csv", lambda: to_csv(lottery())
        ),
        Words(
            "For a draw that others can check, publish the lottery and agree on the seed first.", "caption"
        ),
    ]
    parts: list[Part] = [
        Figures("lottery", [lottery_panels(terms, drawn)]),
        *_repair_notice(terms.repair, terms.scale),
        Columns([[_listed(assignment())], downloads]),
    ]
    readouts = {"Tickets": f"{len(terms):,}", "Ticket drawn": f"{drawn + 1:,}", "Its chance": chance}
    tables = {"Chances": lambda: matrix_table(terms.matrix / terms.scale, terms.axes)}
    code = peeled.code + _LOTTERY_CODE.format(seed=seed)
    return Shown(parts, code, tables, readouts, caption, "terms, 'lottery', ticket=ticket")


def polytope(settings: Settings) -> Shown:
    stream = games.choose_source(settings, n=3, trials=60, only_n=True, data="switching")
    learner = games.choose_learner(settings)
    game = games.played(stream, learner, settings.seed(), regret=False)
    traced = derive(
        permutations.polytope_path,
        game,
        code="shadow = permutations.polytope_path(run)\npath = shadow.path",
        label="Tracing the path",
    )
    run, shadow = game.value, traced.value
    caption = (
        "The polytope of 3 × 3 doubly stochastic matrices has four dimensions. This is its shadow, which "
        "keeps each item's expected position. A corner lists the positions of items 1, 2 and 3. The best "
        f"corner loses {run.loss_of(run.best_permutation):,.4g} in all, and the learner "
        f"{'an estimated ' if run.estimated else ''}{run.expected_loss.sum():,.4g}."
    )
    player = Player(polytope_movie(game.key, shadow), "trial", _WEIGHTS_CODE)
    path = {"Path": lambda: pd.DataFrame(shadow.path, columns=["x", "y"]).reset_index(names="trials played")}
    parts: list[Part] = [player, Words(caption, "caption"), *games.unconverged(run)]
    return Shown(parts, traced.code + _POLYTOPE_CODE, {**path, **games.tables(run)}, plot="shadow")


PAGE = Page(
    "Birkhoff",
    {
        "peel": View(
            "Peeling", peeling, "step forward, and watch a matrix come apart into a few permutations."
        ),
        "rules": View(
            "Which matching?", rules, "choose a random matrix with 30 rows, and see how far the rules part."
        ),
        "draws": View("Drawing", drawing, "drag from 1 draw to 10,000, and watch the mean become W."),
        "lottery": View(
            "Draw one", one_draw, "choose the five people and their shifts, or bring your own matrix."
        ),
        "polytope": View(
            "Inside the polytope",
            polytope,
            "press play, then change the learner to fixed share, which can leave a corner.",
        ),
    },
)
