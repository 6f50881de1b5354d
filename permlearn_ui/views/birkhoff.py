"""The views of the Birkhoff page."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from permlearn_core import permutations
from permlearn_core.permutations import RULES, Decomposition, Draws
from permlearn_core.progress import reported
from permlearn_ui import player
from permlearn_ui.controls import Controls
from permlearn_ui.figures.draws import draws_movie
from permlearn_ui.figures.peeling import counts_panel, is_unfinished, peeling_movie, weight_left_panel
from permlearn_ui.figures.polytope import polytope_movie
from permlearn_ui.figures.spelling import counted, spell_permutation
from permlearn_ui.figures.style import colour_of
from permlearn_ui.glossary import explain
from permlearn_ui.inputs import games
from permlearn_ui.inputs.matrix_choice import (
    TO_DECOMPOSE,
    MatrixChoice,
    choose_matrix,
    matrix_table,
    note_cropping,
)
from permlearn_ui.takeaway import take_away
from permlearn_ui.work import Report, cached

_COUNTS = (1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1_000, 2_000, 5_000, 10_000)
_DRAWS_WITHOUT_DECOMPOSING = 100
_MOST_CELLS_PEELED = 10**8

_PEEL_CODE = """
terms = permutations.decompose(matrix, {rule!r}{most})
print(f"{{len(terms):,}} terms, of at most {{terms.term_limit:,}}")
for weight, permutation in zip(terms.weights, terms.permutations):
    print(f"{{weight:.4g}}", permutation + 1)
"""
_RULES_CODE = """
for rule in permutations.RULES:
    terms = permutations.decompose(matrix, rule{most})
    print(f"{{rule}}: {{len(terms):,}} terms, the first with weight {{terms.weights[0]:.4g}}")
"""
_DRAWS_CODE = """
rng = np.random.default_rng({seed})
{drawing}
for count in {counts}:
    print(f"{{count:,}} draws: off by {{draws.error(count):.3g}}")
"""
_BY_DECOMPOSING = f"draws = permutations.sample_many(matrix, {_COUNTS[-1]}, rng)"
_BY_HALVING = f"""\
drawn = [permutations.sample(matrix, rng) for _ in range({_DRAWS_WITHOUT_DECOMPOSING})]
draws = permutations.Draws(np.array(drawn), matrix / matrix.sum(axis=1).mean())"""
_POLYTOPE_CODE = """
path = permutations.polytope_path(run).path
print(f"The learner loses {run.expected_loss.sum():,.4g}")
print(f"The best corner loses {run.loss_of(run.best_permutation):,.4g}")
"""


def _choose_matrix(controls: Controls) -> MatrixChoice:
    with st.sidebar:
        return choose_matrix(controls, TO_DECOMPOSE, balanced=True)


def _choose_most_terms(controls: Controls, n: int) -> int | None:
    """A cap, for a matrix so large that peeling it to the end would be a long wait."""
    affordable = _MOST_CELLS_PEELED // n**2
    if affordable >= n**2:
        return None
    with st.sidebar:
        meaning = explain("Decomposition", "Peeling stops after this many terms.")
        return controls.integer("most", "Most terms", affordable, 1, n**2, step=500, help=meaning)


def _peeled(matrix: MatrixChoice, rule: str, most: int | None) -> Decomposition:
    def compute(report: Report) -> Decomposition:
        return permutations.decompose(matrix.values, rule, most_terms=most, progress=report)

    return matrix.computed(("terms", rule, most), compute, f"Peeling by {RULES[rule].label.lower()}")


def _cap_code(most: int | None) -> str:
    return f", most_terms={most}" if most else ""


def _note_shortfalls(peelings: dict[str, Decomposition], most: int | None) -> None:
    first = next(iter(peelings.values()))
    if first.repair > 1e-6 * first.scale:
        st.info(f"The sums were not quite equal, so entries were first moved by up to {first.repair:.2g}.")
    for rule, terms in peelings.items():
        if len(terms) == most and is_unfinished(terms):
            left = 1 - terms.weights.sum() / terms.scale
            st.warning(
                f"{RULES[rule].label} did not finish: after {counted(most, 'term')}, {left:.2g} of the "
                "weight is left. Raise Most terms to go on."
            )


def _terms_table(terms: Decomposition) -> pd.DataFrame:
    return pd.DataFrame({"weight": terms.weights, "positions": map(spell_permutation, terms.permutations)})


def peeling(controls: Controls) -> None:
    matrix = _choose_matrix(controls)
    with st.sidebar:
        labels = {name: RULES[name].label for name in RULES}
        rule = controls.choice("rule", "Choose the matching by", labels, help=explain("Matching"))
        st.caption(RULES[rule].description)
    most = _choose_most_terms(controls, matrix.n)
    terms = _peeled(matrix, rule, most)
    movie = peeling_movie((matrix.key, rule, most), terms, rule)
    player.play(controls, movie, "term")
    _note_shortfalls({rule: terms}, most)
    note_cropping(matrix)
    code = _PEEL_CODE.format(rule=rule, most=_cap_code(most))
    take_away(matrix.code + code, {"Terms": lambda: _terms_table(terms)}, movie)


def rules(controls: Controls) -> None:
    matrix = _choose_matrix(controls)
    most = _choose_most_terms(controls, matrix.n)
    peelings = {rule: _peeled(matrix, rule, most) for rule in RULES}
    player.show("rules", [weight_left_panel(peelings, 360), counts_panel(peelings, 360)])
    summary = [
        {
            "Rule": RULES[rule].label,
            "What it peels next": RULES[rule].description,
            "Terms": f"{len(terms):,}",
            "First weight": f"{terms.weights[0]:.4g}",
            "Largest error": f"{terms.residual:.2g}",
        }
        for rule, terms in peelings.items()
    ]
    st.table(pd.DataFrame(summary), border="horizontal", hide_index=True)
    _note_shortfalls(peelings, most)

    def every_term() -> pd.DataFrame:
        return pd.concat([_terms_table(terms).assign(rule=rule) for rule, terms in peelings.items()])

    take_away(matrix.code + _RULES_CODE.format(most=_cap_code(most)), {"Terms": every_term})


def drawing(controls: Controls) -> None:
    matrix = _choose_matrix(controls)
    with st.sidebar:
        seed = controls.seed()
    decomposing = matrix.n <= permutations.MOST_ITEMS_DECOMPOSED

    def draw(report: Report) -> Draws:
        rng = np.random.default_rng(seed)
        if decomposing:
            return permutations.sample_many(matrix.values, _COUNTS[-1], rng, progress=report)
        turns = reported(range(_DRAWS_WITHOUT_DECOMPOSING), _DRAWS_WITHOUT_DECOMPOSING, report)
        drawn = [permutations.sample(matrix.values, rng) for _ in turns]
        return Draws(np.array(drawn), matrix.values / matrix.values.sum(axis=1).mean())

    draws = matrix.computed(("draws", seed), draw, "Drawing")
    counts = [count for count in _COUNTS if count <= len(draws.permutations)]
    movie = draws_movie((matrix.key, seed), draws, counts)
    player.play(controls, movie, "draws")
    if not decomposing:
        st.caption(f"A matrix this large is drawn from without decomposing it, {counts[-1]} times.")
    note_cropping(matrix)
    tables = {
        "Draws": lambda: pd.DataFrame({"positions": map(spell_permutation, draws.permutations)}),
        "Mean of the draws": lambda: matrix_table(draws.mean()),
    }
    code = _DRAWS_CODE.format(
        seed=seed, drawing=_BY_DECOMPOSING if decomposing else _BY_HALVING, counts=counts
    )
    take_away(
        "import numpy as np\n" * ("import numpy" not in matrix.code) + matrix.code + code, tables, movie
    )


def polytope(controls: Controls) -> None:
    with st.sidebar:
        source = games.choose_source(controls, n=3, trials=60, only_n=True, data="switching")
        learner = games.choose_learner(controls)
        seed = controls.seed()
    game = games.played(source, learner, seed, regret=False)
    run = game.run
    trace = partial(permutations.polytope_path, run)
    shadow = cached((game.key, "polytope"), trace, "Tracing the path", private=game.private)
    movie = polytope_movie(game.key, run, shadow, colour_of(learner.name))
    player.play(controls, movie, "trial")
    st.caption(
        "The polytope of 3 × 3 doubly stochastic matrices has four dimensions. This is its shadow, which "
        "keeps each item's expected position. A corner lists the positions of items 1, 2 and 3. The best "
        f"corner loses {run.loss_of(run.best_permutation):,.4g} in all, and the learner "
        f"{'an estimated ' * run.estimated}{run.expected_loss.sum():,.4g}."
    )
    if not run.convergence.converged:
        st.warning(f"In at least one trial, balancing {run.convergence}.")
    path = {"Path": lambda: pd.DataFrame(shadow.path, columns=["x", "y"]).reset_index(names="trials played")}
    take_away(game.code + _POLYTOPE_CODE, path | games.tables(run), movie)
