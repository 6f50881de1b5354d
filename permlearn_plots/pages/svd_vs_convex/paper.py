"""Figure 1c, Table 2 and Proposition 3 of Balle, Quattoni and Carreras, 2012."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from permlearn_core.spectral import experiments
from permlearn_core.spectral.experiments import Comparison
from permlearn_plots.drawing.spelling import counted
from permlearn_plots.drawing.style import GREY, axis, colour_of, figure, line, log_axis
from permlearn_plots.pages.svd_vs_convex.contests import marker_of
from permlearn_plots.pages.svd_vs_convex.dials import tau_axis
from permlearn_plots.pages.svd_vs_convex.problems import choose_data, choose_problem, learn_path
from permlearn_plots.pages.svd_vs_convex.wording import NAMES, spell_point, spell_tau
from permlearn_plots.player import Panel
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
    code_of,
    derive,
    growing,
)

_HEIGHT = 400
_WRONG = "Wrong guesses of the next symbol"
_GRAMS = {1: "Unigram: the commonest symbol", 2: "Bigram: from the last symbol"}
_OWN_DATA = Link("Load your own sequences, then choose them here", "your_sequences", icon="upload")
_NORMS_CODE = """
errors = [[point.score.next_symbol_error for point in path] for path in (svd, convex)]
for own in (*errors, [hmm.next_symbol_error for hmm in hmms], [bigram]):
    print(f"{min(own):.1%}")
"""
_BASES_CODE = """
for size, point in (bases[0], bases[-1]):
    print(f"Basis of {size}: {point.score.next_symbol_error:.1%}")
"""
_LIMIT_CODE = """
print(f"Distance {steps[-1].distance:.2%}; the limit has nuclear norm {comparison.relaxation.limit_norm:.4g}")
"""


def norms(settings: Settings) -> Shown:
    problem = choose_data(settings)
    paths, grams = [learn_path(problem, method) for method in ("svd", "convex")], _grams(problem)
    code = "hmms = list(experiments.growing_hmms(comparison))"
    by_em = derive(experiments.growing_hmms, problem, code=code, label="Learning by EM")
    rows = [
        (point.method, spell_point(point), point.nuclear_norm, point.score.next_symbol_error)
        for path in paths
        for point in path.value
    ]
    rows += [
        ("em", counted(hmm.states, "state"), hmm.nuclear_norm, hmm.next_symbol_error)
        for hmm in growing(by_em)
    ]
    table = pd.DataFrame(rows, columns=["method", "model", "nuclear norm", "next-symbol error"])
    drawn = table[table["nuclear norm"] > 0]
    ends = [drawn["nuclear norm"].min() / 1.3, drawn["nuclear norm"].max() * 1.3]
    curves = [
        _curve(own["nuclear norm"], own["next-symbol error"], str(method), own["model"].tolist(), "%{y:.1%}")
        for method, own in drawn.groupby("method", sort=False)
    ]
    chart = figure(
        *curves,
        *_levels(ends, grams),
        xaxis=log_axis("Nuclear norm of the model's matrices (a larger model →)", *ends),
        yaxis=axis(_WRONG, tickformat=".0%"),
    )
    least = table.groupby("method", sort=False)["next-symbol error"].min()
    readouts = {NAMES[str(method)]: f"{error:.1%}" for method, error in least.items()} | {
        "Bigram": f"{grams[2].value:.1%}"
    }
    errors = ", ".join(f"{name} **{error}**" for name, error in readouts.items())
    caption = f"Each dot is a model, placed by its size and its wrong guesses. The fewest are: {errors}."
    note = (
        "The nuclear norm is the sum of the singular values of the model's matrices, side by side: one "
        "measure of size for all three methods. The paper draws this for part-of-speech tags."
    )
    panel = Panel("norms", "Error against size, as in Figure 1c of the 2012 paper", chart, _HEIGHT)
    parts: list[Part] = [Figures("norms", [[panel]]), Words(note, "caption"), _OWN_DATA]
    code = code_of(*paths, by_em, grams[2]) + _NORMS_CODE
    return Shown(parts, code, {"Models": lambda: table}, readouts, caption, "comparison, 'norms'")


def bases(settings: Settings) -> Shown:
    problem, seed = choose_data(settings, basis=False), settings.seed()
    code = f"bases = list(experiments.larger_bases(comparison, seed={seed}))"
    grams, made = (
        _grams(problem),
        derive(experiments.larger_bases, problem, seed, code=code, label="Learning"),
    )
    results = growing(made)
    sizes, errors = (
        [size for size, _ in results],
        [point.score.next_symbol_error or 0 for _, point in results],
    )
    table = pd.DataFrame(
        {
            "Basis": sizes,
            "States": [point.rank for _, point in results],
            "Wrong, %": 100 * np.array(errors),
            "Perplexity": [point.score.error for _, point in results],
        }
    )
    ends = [sizes[0] / 1.2, sizes[-1] * 1.2]
    chart = figure(
        _curve(sizes, errors, "svd", [spell_point(point) for _, point in results], "%{y:.1%}"),
        *_levels(ends, grams),
        xaxis=log_axis("Substrings in the basis", *ends),
        yaxis=axis(_WRONG, tickformat=".0%"),
    )
    caption = (
        f"A larger basis lets SVD see more context. It guesses **{errors[0]:.1%}** of the next symbols "
        f"wrongly with {counted(sizes[0], 'substring')} and **{errors[-1]:.1%}** with {sizes[-1]}; a bigram, "
        f"{grams[2].value:.1%}."
    )
    note = (
        "Substrings of up to 4 symbols are drawn at random, each as likely as it is frequent. The number of "
        "states is chosen on validation data, and the errors are on test data."
    )
    panel = Panel(
        "bases", "Error against the size of the basis, as in Table 2 of the 2012 paper", chart, _HEIGHT
    )
    parts: list[Part] = [
        Columns([[Figures("bases", [[panel]])], [Listing(table)]], (3, 2)),
        Words(note, "caption"),
    ]
    readouts = {"Smallest basis": f"{errors[0]:.1%}", "Largest basis": f"{errors[-1]:.1%}"}
    plot = f"comparison, 'bases', seed={seed}"
    return Shown(parts, made.code + _BASES_CODE, {"Bases": lambda: table}, readouts, caption, plot)


def limit(settings: Settings) -> Shown:
    problem = choose_problem(settings)
    code = "steps = list(experiments.vanishing_tau(comparison))"
    made = derive(experiments.vanishing_tau, problem, code=code, label="Lowering τ")
    steps, relaxation = growing(made), problem.value.relaxation
    taus, norm = [step.tau for step in steps], relaxation.limit_norm
    ends, names = [taus[-1] / 2, taus[0] * 2], list(map(spell_tau, taus))
    across = tau_axis("τ, the price of a state (← towards 0)", *ends)
    distances = np.maximum([step.distance for step in steps], 1e-6)
    closing = figure(
        _curve(taus, distances, "convex", names, "%{y:.3g}"),
        xaxis=across,
        yaxis=log_axis("‖B − H⁺H<sub>Σ</sub>‖ / ‖H⁺H<sub>Σ</sub>‖", distances.min() / 1.5, 1.5),
    )
    rising = figure(
        _curve(taus, [step.nuclear_norm for step in steps], "convex", names, "%{y:.4g}") | {"name": "B"},
        line(ends, [norm] * 2, "The limit", GREY, "dash", hoverinfo="skip"),
        xaxis=across,
        yaxis=axis("Nuclear norm", rangemode="tozero"),
    )
    readouts = {
        "Distance to the limit": f"{steps[-1].distance:.2%}",
        "Nuclear norm of the limit": f"{norm:.4g}",
    }
    caption = (
        r"As the price $\tau$ falls to 0, the convex method's matrices $B$ tend to $H^+ H_\Sigma$: of all "
        rf"that fit the Hankel block best, those with the least nuclear norm, **{norm:.4g}**. At "
        rf"{spell_tau(taus[-1])} they "
        f"are within **{steps[-1].distance:.2%}** of it."
    )
    fits = (
        "exactly, as it does here"
        if relaxation.outside < 1e-12
        else f"exactly; here {relaxation.outside:.2%} of it is out of reach"
    )
    note = (
        rf"$H^+$ is the pseudoinverse of the block $H$, and $H_\Sigma$ holds the blocks that are shifted by "
        rf"one symbol. Proposition 3 of the 2012 paper assumes that some $HB$ equals $H_\Sigma$ {fits}. The "
        rf"limit fits the sample's noise too, so the best model has a larger $\tau$."
    )
    panels = [
        Panel("distance", "How far B is from the limit", closing, _HEIGHT),
        Panel("norm", "Its nuclear norm rises to the limit's", rising, _HEIGHT),
    ]
    parts: list[Part] = [Figures("limit", [panels]), Words(note, "caption")]
    if failures := sum(not step.convergence.converged for step in steps):
        parts.append(Words(f"The solver had not converged at {failures} of these values of τ.", "warning"))

    def table() -> pd.DataFrame:
        return pd.DataFrame(vars(step) | {"convergence": str(step.convergence)} for step in steps)

    return Shown(parts, made.code + _LIMIT_CODE, {"Path": table}, readouts, caption, "comparison, 'limit'")


def _grams(problem: Derived[Comparison]) -> dict[int, Derived[float]]:
    return {
        order: derive(
            experiments.ngram_error,
            problem,
            order,
            code=f"{name} = experiments.ngram_error(comparison, {order})",
        )
        for order, name in ((1, "unigram"), (2, "bigram"))
    }


def _levels(ends: Sequence[float], grams: Mapping[int, Derived[float]]) -> list[dict[str, Any]]:
    return [
        line(
            ends,
            [error.value] * 2,
            _GRAMS[order],
            colour_of("ngram"),
            "dot" if order == 1 else "dash",
            hoverinfo="skip",
        )
        for order, error in grams.items()
    ]


def _curve(x: Any, y: Any, method: str, names: Sequence[str], value: str) -> dict[str, Any]:
    drawn = line(
        np.asarray(x),
        np.asarray(y),
        NAMES[method],
        colour_of(method),
        mode="lines+markers",
        marker=marker_of(method),
    )
    return drawn | {"text": names, "hovertemplate": f"%{{text}}: {value}"}
