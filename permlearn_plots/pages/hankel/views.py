"""A small known model, its Hankel block, and what the SVD method recovers from that."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from permlearn_core import InputError
from permlearn_core.progress import Report
from permlearn_core.pulse import metered
from permlearn_core.spectral import Automaton, BasisRecipe, Hankel, L1Error
from permlearn_core.spectral import experiments as engine
from permlearn_core.spectral.experiments.recovery import SAMPLE_SIZES, Learned, pilot_sample
from permlearn_core.spectral.sample import String, encode, read_string, spell
from permlearn_plots.drawing.spelling import counted
from permlearn_plots.glossary import explain
from permlearn_plots.inputs.bases import choose_basis, choose_statistic
from permlearn_plots.pages.hankel.basis_sweeps import cuts_panel, tradeoff_panel
from permlearn_plots.pages.hankel.blocks import sample_movie
from permlearn_plots.pages.hankel.models import choose_model
from permlearn_plots.pages.hankel.recovered import basis_movie, describe_error, rank_movie
from permlearn_plots.pages.hankel.string_product import product_movie
from permlearn_plots.views import (
    Derived,
    Figures,
    Page,
    Part,
    Player,
    Settings,
    Shown,
    View,
    Words,
    derive,
    growing,
)

_LONGEST_STRING = 20
_MOST_STRINGS = 70
_MOST_RANK = 15

_PRODUCT_CODE = """
string = {string!r}
vectors = target.forward(string)  # the row vector before any symbol, and after each
print(f"Probability {{target.value(string):.4g}}")
"""
_SYMBOL_CODE = 'print(f"So far {vectors[min(frame + 1, len(string))].sum():.4g}")'
_BLOCK_CODE = """
sampled = recovery.sampled({sizes}[frame])  # .H, .counts, .singular_values
print(f"Noise {{recovery.noise(sampled):.3g}}, with {{recovery.above_noise(sampled)}} values above it")
"""
_RANK_CODE = """
learned = recovery.learn(recovery.sampled({size}), rank=frame + 1)  # .automaton.operators, .values
print(f"L1 error {{learned.error:.4g}}, {{learned.negatives}} negative")
"""
_CORNER_CODE = 'print(f"Rank {corners[frame].hankel.rank}, L1 error {corners[frame].learned.error:.4g}")'
_CUTS_CODE = """
results = list(experiments.random_cuts(target, {statistic!r}, tries={tries}, seed={seed}))
best = max(results, key=lambda result: result.complete)
print(f"{{best.cuts}} cuts: {{best.complete}} of {{best.tries}} complete")
"""
_TRADEOFF_CODE = """
results = list(experiments.tradeoff(target, {statistic!r}, draws={draws}, seed={seed}))
for size in results[0].errors:
    best = experiments.least_enough(results, size)
    print(f"{{size:,}} strings: basis of {{best.strings}}, median error {{best.median(size):.3g}}")
"""


def product(settings: Settings) -> Shown:
    model = choose_model(settings)
    target = model.value
    string = _choose_string(settings, target, "string", "String", (0, -1, -1, 0))

    def vectors() -> pd.DataFrame:
        table = pd.DataFrame(target.forward(string)).rename(columns=lambda state: f"state {state + 1}")
        table.insert(0, "after", [spell(string[:length]) for length in range(len(string) + 1)])
        return table

    caption = (
        "An arrow's weight is the chance of writing its symbol and taking that step. In an HMM it is a "
        "product: the chance of going on × of emitting the symbol × of the transition."
    )
    parts: list[Part] = [
        Player(product_movie((model.key, string), target, string), "symbol", _SYMBOL_CODE),
        Words(caption, "caption"),
    ]
    code = model.code + _PRODUCT_CODE.format(string="".join(string))
    return Shown(parts, code, {"Vectors": vectors}, plot="target, string=string")


def block(settings: Settings) -> Shown:
    model = choose_model(settings)
    made = _choose_recovery(settings, model)
    marked = _choose_string(settings, model.value, "mark", "Pick out the cells of", (0, -1))
    is_marked = bool(marked) or "ε" in settings.texts.get("mark", "")
    recovery, blocks = made.value, derive(_sampled_blocks, made, label="Sampling").value
    movie = sample_movie((made.key, marked, is_marked), recovery, blocks, marked if is_marked else None)
    parts: list[Part] = [Player(movie, "sample", _BLOCK_CODE.format(sizes=list(SAMPLE_SIZES)))]
    if is_marked:
        cells = counted(int(recovery.exact.cells_of(marked).sum()), "cell")
        ways = "one for each way to cut it into a prefix and a suffix of the basis"
        parts.append(Words(f"{spell(marked)} is in {cells}, {ways}.", "caption"))
    tables = {
        "Cells": lambda: _cells(recovery.exact, blocks),
        "Singular values": lambda: _spectra(recovery.exact, blocks),
    }
    return Shown(parts, made.code, tables, plot=f"recovery, mark={spell(marked) if is_marked else ''!r}")


def _sampled_blocks(recovery: engine.Recovery, progress: Report | None) -> list[Hankel]:
    return list(metered(map(recovery.sampled, SAMPLE_SIZES), len(SAMPLE_SIZES), progress))


def rank(settings: Settings) -> Shown:
    model = choose_model(settings)
    size = settings.integer(
        "size", "Strings in the sample", 1000, 10, SAMPLE_SIZES[-1], 100, help=explain("Sample")
    )
    made = _choose_recovery(settings, model)
    ranks = derive(_learn_each_rank, made, size, label="Learning")
    recovery, learned = made.value, ranks.value
    movie, basis = (
        rank_movie(ranks.key, recovery, learned, engine.least_states(model.value)),
        recovery.exact.basis,
    )
    caption = (
        f"{describe_error(recovery.l1)} A block of {len(basis.prefixes)} × {len(basis.suffixes)} "
        f"allows no rank above {basis.most_rank}. Learned states are combinations of the true ones, so the "
        "operators differ from the model's matrices even when every probability agrees."
    )
    player = Player(movie, "rank", _RANK_CODE.format(size=size))
    readouts = {"Lowest value": f"{learned[settings.frame(player)].values.min():.3g}"}
    tables = {"Probabilities": lambda: _probabilities(recovery, learned, "rank")}
    plot = f"recovery, 'rank', size={size}"
    return Shown([player, Words(caption, "caption")], made.code, tables, readouts, plot=plot)


def _learn_each_rank(recovery: engine.Recovery, size: int) -> list[Learned]:
    sampled, most = recovery.sampled(size), min(recovery.exact.basis.most_rank, _MOST_RANK)
    return [recovery.learn(sampled, rank) for rank in range(1, most + 1)]


def basis(settings: Settings) -> Shown:
    model = choose_model(settings)
    made = _choose_recovery(settings, model)
    grown = derive(engine.growing_basis, made, code="corners = experiments.growing_basis(recovery)")
    recovery, corners = made.value, grown.value
    movie = basis_movie(grown.key, recovery, corners, engine.least_states(model.value))
    parts: list[Part] = [
        Player(movie, "rows", _CORNER_CODE),
        Words(describe_error(recovery.l1), "caption"),
    ]
    learned = [corner.learned for corner in corners]
    tables = {"Probabilities": lambda: _probabilities(recovery, learned, "basis of")}
    return Shown(parts, grown.code, tables, plot="recovery, 'basis'")


def cuts(settings: Settings) -> Shown:
    model = choose_model(settings)
    statistic = _choose_statistic(settings, model.value)
    meaning = explain("Complete basis", "Its chance is estimated from this many random bases.")
    tries, seed = (
        settings.integer("tries", "Bases at each point", 100, 1, 1000, 50, help=meaning),
        settings.seed(),
    )
    results = growing(derive(engine.random_cuts, model, statistic, tries, seed, label="Cutting"))
    best = max(results, key=lambda result: result.complete)
    finding = (
        "Each cut splits a sampled string at a random place into a prefix and a suffix. A basis is complete "
        f"when its exact block reaches rank {engine.least_states(model.value)}. The share is highest at "
        f"{counted(best.cuts, 'cut')}, with {best.complete} of {tries} complete."
    )
    code = model.code + _CUTS_CODE.format(statistic=statistic, tries=tries, seed=seed)
    parts: list[Part] = [Figures("cuts", [[cuts_panel(results)]])]
    readouts = {"Best number of cuts": f"{best.cuts:,}", "Complete bases": f"{best.complete} of {tries}"}
    return Shown(parts, code, {"Random cuts": lambda: pd.DataFrame(results)}, readouts, finding, "results")


def tradeoff(settings: Settings) -> Shown:
    model = choose_model(settings)
    statistic = _choose_statistic(settings, model.value)
    meaning = explain("Sample", "Errors are medians over this many samples.")
    draws, seed = settings.integer("draws", "Samples of each size", 5, 1, 50, help=meaning), settings.seed()
    results = growing(derive(engine.tradeoff, model, statistic, draws, seed, label="Learning"))
    bests = {size: engine.least_enough(results, size) for size in results[0].errors}
    sizes = "; ".join(
        f"{counted(best.strings, 'string')} for a sample of {size:,} ({best.median(size):.3g})"
        for size, best in bests.items()
    )
    finding = (
        f"The smallest basis within a tenth of the least median error has {sizes}. Beyond that "
        "there is little to gain, and the cells to count and factorise grow as the square of the basis."
    )
    caption = (
        "A basis is the most frequent substrings. SVD is given the target's rank, or the exact block's where "
        f"that is lower. {describe_error(L1Error(model.value))}"
    )
    rows = [
        (result.strings, result.complete, size, draw, error)
        for result in results
        for size, errors in result.errors.items()
        for draw, error in enumerate(errors, 1)
    ]
    columns = ["basis size", "complete", "sample size", "draw", "L1 error"]
    parts: list[Part] = [
        Figures("tradeoff", [[tradeoff_panel(results)]]),
        Words(caption, "caption"),
    ]
    code = model.code + _TRADEOFF_CODE.format(statistic=statistic, draws=draws, seed=seed)
    tables = {"Errors": lambda: pd.DataFrame(rows, columns=columns)}
    return Shown(parts, code, tables, caption=finding, plot="results")


def _choose_string(
    settings: Settings, target: Automaton, name: str, label: str, example: Sequence[int]
) -> String:
    """`example` is the default, as places in the alphabet, so that it suits any model."""
    alphabet = target.alphabet
    meaning = explain("Symbol", f"Here they are {', '.join(alphabet)}. The empty string is ε.")
    default = "".join(alphabet[place] for place in example)
    string = read_string(settings.text(name, label, default, help=meaning), alphabet)
    encode([string], alphabet)
    if len(string) > _LONGEST_STRING:
        raise InputError(f"The string has {len(string):,} symbols. Shorten it to at most {_LONGEST_STRING}.")
    return string


def _choose_statistic(settings: Settings, target: Automaton) -> str:
    if target.endless:
        settings.note("A model that never stops has prefix statistics only.")
        return "prefix"
    return choose_statistic(settings)


def _choose_recovery(settings: Settings, model: Derived[Automaton]) -> Derived[engine.Recovery]:
    if given := settings.data.get("recovery"):
        return given
    recipe = choose_basis(settings, model.value.alphabet, most=_MOST_STRINGS - 1)
    statistic, seed = _choose_statistic(settings, model.value), settings.seed()
    code = f"recovery = experiments.Recovery.of(target, {recipe!r}, {statistic!r}, seed={seed})"
    return derive(_recover, model, recipe, statistic, seed, code=code, label="Sampling")


def _recover(
    target: Automaton, recipe: BasisRecipe, statistic: str, seed: int, progress: Report | None
) -> engine.Recovery:
    chosen = recipe.make(pilot_sample(target, seed), seed)
    if (side := max(len(chosen.prefixes), len(chosen.suffixes))) > _MOST_STRINGS:
        raise InputError(
            f"This basis has {side:,} strings, and at most {_MOST_STRINGS} can be drawn. Choose fewer."
        )
    return engine.Recovery.of(target, recipe, statistic, seed, progress)


def _cells(exact: Hankel, blocks: Sequence[Hankel]) -> pd.DataFrame:
    cuts = [
        (spell(prefix), spell(suffix)) for prefix in exact.basis.prefixes for suffix in exact.basis.suffixes
    ]
    counts = {f"count in {block.size}": block.counts.ravel().astype(np.intp) for block in blocks}
    return pd.DataFrame(cuts, columns=["prefix", "suffix"]).assign(exact=exact.H.ravel(), **counts)


def _spectra(exact: Hankel, blocks: Sequence[Hankel]) -> pd.DataFrame:
    sampled = {f"{block.size} strings": block.singular_values for block in blocks}
    return pd.DataFrame({"exact": exact.singular_values, **sampled})


def _probabilities(recovery: engine.Recovery, learned: Sequence[Learned], noun: str) -> pd.DataFrame:
    columns = {f"{noun} {place}": each.values for place, each in enumerate(learned, 1)}
    return pd.DataFrame({"string": list(map(spell, recovery.strings)), "true": recovery.truth, **columns})


PAGE = Page(
    "Hankel",
    {
        "product": View(
            "The model", product, "step through the string, and point at the result to see its arithmetic."
        ),
        "block": View(
            "The Hankel block",
            block,
            "drag the sample size from end to end, and watch the gap in the singular values open.",
        ),
        "rank": View(
            "Choose the rank",
            rank,
            "drag the rank past the target's, and watch the red crosses: they are negative probabilities.",
        ),
        "basis": View(
            "Is the basis complete?",
            basis,
            "drag to the right, and watch the points fall on the line once the basis is complete.",
        ),
        "cuts": View(
            "Random cuts", cuts, "change the model to “Counting to four”, whose states are harder to reach."
        ),
        "tradeoff": View(
            "How large a basis?",
            tradeoff,
            "change the statistic to Substring, and see whether a larger basis still pays.",
        ),
    },
)
