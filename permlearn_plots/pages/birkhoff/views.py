"""A doubly stochastic matrix as a mixture of permutations."""

import numpy as np
import pandas as pd

from permlearn_core import permutations
from permlearn_core.arrays import Floats
from permlearn_core.permutations import RULES
from permlearn_core.permutations.birkhoff.decomposition import Decomposition
from permlearn_core.permutations.birkhoff.prediction import MOST_ITEMS_DECOMPOSED
from permlearn_core.permutations.birkhoff.sampling import Draws
from permlearn_core.progress import Report
from permlearn_plots.drawing.spelling import counted, spell_permutation
from permlearn_plots.drawing.style import colour_of
from permlearn_plots.glossary import explain
from permlearn_plots.inputs import games
from permlearn_plots.inputs.matrices import TO_DECOMPOSE, choose_matrix, cropping, matrix_table
from permlearn_plots.pages.birkhoff.draws import draws_movie
from permlearn_plots.pages.birkhoff.peeling import (
    counts_panel,
    is_unfinished,
    peeling_movie,
    weight_left_panel,
)
from permlearn_plots.pages.birkhoff.polytope import polytope_movie
from permlearn_plots.views import (
    Derived,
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

_COUNTS = (1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1_000, 2_000, 5_000, 10_000)
_DRAWS_WITHOUT_DECOMPOSING = 100
_MOST_CELLS_PEELED = 10**8

_TERM_CODE = """
weights = terms.weights[: frame + 1]  # each with its row of terms.permutations
print(f"{len(weights):,} terms have {weights.sum():.6g} of the weight")
"""
_RULES_CODE = """
for rule in permutations.RULES:
    terms = permutations.decompose(matrix, rule{cap})
    print(f"{{rule}}: {{len(terms):,}} terms, the first with weight {{terms.weights[0]:.4g}}")
"""
_BY_DECOMPOSING = f"drawn = permutations.sample_many(matrix, {_COUNTS[-1]}, rng).permutations"
_BY_HALVING = (
    f'drawn = permutations.sample_many(matrix, {_DRAWS_WITHOUT_DECOMPOSING}, rng, method="halve")'
    ".permutations"
)
_DRAWS_CODE = """
count = {counts}[frame]
print(f"{{count:,}} draws: {{len(np.unique(drawn[:count], axis=0)):,}} different permutations")
"""
_POLYTOPE_CODE = """
print(f"The learner loses {run.expected_loss.sum():,.4g}")
print(f"The best corner loses {run.loss_of(run.best_permutation):,.4g}")
"""


def peeling(settings: Settings) -> Shown:
    matrix = choose_matrix(settings, TO_DECOMPOSE, balanced=True)
    labels = {name: RULES[name].label for name in RULES}
    rule = settings.choice("rule", "Choose the matching by", labels, help=explain("Matching"))
    settings.note(RULES[rule].description)
    most = _choose_most_terms(settings, len(matrix.value))
    peeled = _peeled(matrix, rule, most)
    terms = peeled.value
    player = Player(peeling_movie(peeled.key, terms, rule), "term", _TERM_CODE)
    parts: list[Part] = [player, *_shortfalls({rule: terms}, most), *cropping(matrix.value)]
    readouts = {"Terms": f"{len(terms):,}", "First weight": f"{terms.weights[0]:.4g}"}
    return Shown(parts, peeled.code, {"Terms": lambda: _terms_table(terms)}, readouts)


def rules(settings: Settings) -> Shown:
    matrix = choose_matrix(settings, TO_DECOMPOSE, balanced=True)
    most = _choose_most_terms(settings, len(matrix.value))
    peelings = {rule: _peeled(matrix, rule, most).value for rule in RULES}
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
        return pd.concat([_terms_table(terms).assign(rule=rule) for rule, terms in peelings.items()])

    figures = Figures("rules", [[weight_left_panel(peelings, 360), counts_panel(peelings, 360)]])
    parts: list[Part] = [figures, Listing(summary, brief=True), *_shortfalls(peelings, most)]
    return Shown(parts, matrix.code + _RULES_CODE.format(cap=_cap_code(most)), {"Terms": every_term})


def _choose_most_terms(settings: Settings, n: int) -> int | None:
    """A cap, for a matrix so large that peeling it to the end would be a long wait."""
    affordable = _MOST_CELLS_PEELED // n**2
    if affordable >= n**2:
        return None
    meaning = explain("Decomposition", "Peeling stops after this many terms.")
    return settings.integer("most", "Most terms", affordable, 1, n**2, 500, help=meaning)


def _peeled(matrix: Derived[Floats], rule: str, most: int | None) -> Derived[Decomposition]:
    code = f"terms = permutations.decompose(matrix, {rule!r}{_cap_code(most)})"
    return derive(_peel, matrix, rule, most, code=code, label=f"Peeling by {RULES[rule].label.lower()}")


def _peel(matrix: Floats, rule: str, most: int | None, progress: Report | None) -> Decomposition:
    return permutations.decompose(matrix, rule, most_terms=most, progress=progress)


def _cap_code(most: int | None) -> str:
    return f", most_terms={most}" if most else ""


def _shortfalls(peelings: dict[str, Decomposition], most: int | None) -> list[Words]:
    first, notes = next(iter(peelings.values())), []
    if first.repair > 1e-6 * first.scale:
        moved = f"The sums were not quite equal, so entries were first moved by up to {first.repair:.2g}."
        notes.append(Words(moved, "info"))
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
    return pd.DataFrame({"weight": terms.weights, "positions": map(spell_permutation, terms.permutations)})


def drawing(settings: Settings) -> Shown:
    matrix, seed = choose_matrix(settings, TO_DECOMPOSE, balanced=True), settings.seed()
    decomposing = len(matrix.value) <= MOST_ITEMS_DECOMPOSED
    code = f"rng = np.random.default_rng({seed})\n{_BY_DECOMPOSING if decomposing else _BY_HALVING}"
    drawn = derive(_draw, matrix, seed, decomposing, code=code, label="Drawing")
    draws = drawn.value
    counts = [count for count in _COUNTS if count <= len(draws.permutations)]
    parts: list[Part] = [
        Player(draws_movie(drawn.key, draws, counts), "draws", _DRAWS_CODE.format(counts=counts))
    ]
    if not decomposing:
        parts.append(
            Words(f"A matrix this large is drawn from without decomposing it, {counts[-1]} times.", "caption")
        )
    tables = {
        "Draws": lambda: pd.DataFrame({"positions": map(spell_permutation, draws.permutations)}),
        "Mean of the draws": lambda: matrix_table(draws.mean()),
    }
    return Shown([*parts, *cropping(matrix.value)], drawn.code, tables)


def _draw(matrix: Floats, seed: int, decomposing: bool, progress: Report | None) -> Draws:
    rng = np.random.default_rng(seed)
    if decomposing:
        return permutations.sample_many(matrix, _COUNTS[-1], rng, progress=progress)
    return permutations.sample_many(
        matrix, _DRAWS_WITHOUT_DECOMPOSING, rng, progress=progress, method="halve"
    )


def polytope(settings: Settings) -> Shown:
    stream = games.choose_source(settings, n=3, trials=60, only_n=True, data="switching")
    learner = games.choose_learner(settings)
    game = games.played(stream, learner, settings.seed(), regret=False)
    traced = derive(
        permutations.polytope_path,
        game,
        code="path = permutations.polytope_path(run).path",
        label="Tracing the path",
    )
    run, shadow = game.value, traced.value
    caption = (
        "The polytope of 3 × 3 doubly stochastic matrices has four dimensions. This is its shadow, which "
        "keeps each item's expected position. A corner lists the positions of items 1, 2 and 3. The best "
        f"corner loses {run.loss_of(run.best_permutation):,.4g} in all, and the learner "
        f"{'an estimated ' if run.estimated else ''}{run.expected_loss.sum():,.4g}."
    )
    player = Player(polytope_movie(game.key, run, shadow, colour_of(learner.name)), "trial")
    path = {"Path": lambda: pd.DataFrame(shadow.path, columns=["x", "y"]).reset_index(names="trials played")}
    parts: list[Part] = [player, Words(caption, "caption"), *games.unconverged(run)]
    return Shown(parts, traced.code + _POLYTOPE_CODE, {**path, **games.tables(run)})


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
        "polytope": View(
            "Inside the polytope",
            polytope,
            "press play, then change the learner to fixed share, which can leave a corner.",
        ),
    },
)
