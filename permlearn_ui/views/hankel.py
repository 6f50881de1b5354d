"""The views of the Hankel page. Each reads its own controls, and shows one thing about a known model."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import streamlit as st

from permlearn_core import InputError
from permlearn_core.spectral import Hankel, read_string, spell
from permlearn_core.spectral import experiments as engine
from permlearn_core.spectral.sample import String, encode
from permlearn_ui import player
from permlearn_ui.controls import Controls
from permlearn_ui.figures.basis_sweeps import cuts_panel, tradeoff_panel
from permlearn_ui.figures.hankel_blocks import sample_movie
from permlearn_ui.figures.recovered import basis_movie, describe_error, rank_movie
from permlearn_ui.figures.spelling import counted
from permlearn_ui.figures.string_product import product_movie
from permlearn_ui.glossary import explain
from permlearn_ui.inputs.model_choice import ModelChoice
from permlearn_ui.inputs.spectral_controls import choose_basis, choose_statistic
from permlearn_ui.takeaway import take_away
from permlearn_ui.work import cached, filling

_LONGEST_STRING = 20
_MOST_STRINGS = 70
_MOST_RANK = 15


def product(controls: Controls, model: ModelChoice) -> None:
    target = model.target
    with st.sidebar:
        string = _typed_string(controls, model, "string", "String", (0, -1, -1, 0))
    _check_string(string, model)
    code = f"""{model.code}
string = {"".join(string)!r}
vectors = target.forward(string)  # the row vector before any symbol, and after each
print(f"Probability {{target.value(string):.4g}}")"""

    def vectors() -> pd.DataFrame:
        table = pd.DataFrame(target.forward(string)).rename(columns=lambda state: f"state {state + 1}")
        table.insert(0, "after", [spell(string[:length]) for length in range(len(string) + 1)])
        return table

    movie = product_movie(code, target, string)
    player.play(controls, movie, "symbol")
    st.caption(
        "An arrow's weight is the chance of writing its symbol and taking that step. In an HMM it is a "
        "product: the chance of going on × of emitting the symbol × of the transition."
    )
    take_away(code, {"Vectors": vectors}, movie)


def block(controls: Controls, model: ModelChoice) -> None:
    recovery, code = _choose_recovery(controls, model)
    with st.sidebar:
        marked = _typed_string(controls, model, "mark", "Pick out the cells of", (0, -1))
    _check_string(marked, model)
    is_marked = bool(marked) or "ε" in controls.settings.texts.get("mark", "")
    blocks = cached((code, "blocks"), lambda _: [recovery.sampled(size) for size in engine.SAMPLE_SIZES])
    movie = sample_movie((code, marked, is_marked), recovery, blocks, marked if is_marked else None)
    player.play(controls, movie, "sample")
    if is_marked:
        cells = counted(int(recovery.exact.cells_of(marked).sum()), "cell")
        st.caption(
            f"{spell(marked)} is in {cells}, one for each way to cut it into a prefix and a suffix of the "
            "basis."
        )
    code += f"""
for size in (1000, {engine.SAMPLE_SIZES[-1]}):
    sampled = recovery.sampled(size)  # .H, .counts, .singular_values
    noise, above = recovery.noise(sampled), recovery.above_noise(sampled)
    print(f"{{size:,}} strings: noise {{noise:.3g}}, with {{above}} singular values above it")"""
    tables = {
        "Cells": lambda: _cells(recovery.exact, blocks),
        "Singular values": lambda: _spectra(recovery.exact, blocks),
    }
    take_away(code, tables, movie)


def rank(controls: Controls, model: ModelChoice) -> None:
    with st.sidebar:
        size = controls.integer(
            "size",
            "Strings in the sample",
            1000,
            10,
            engine.SAMPLE_SIZES[-1],
            step=100,
            help=explain("Sample"),
        )
    recovery, code = _choose_recovery(controls, model)
    basis, most = recovery.exact.basis, min(recovery.exact.basis.most_rank, _MOST_RANK)

    def learn(_: object) -> list[engine.Learned]:
        sampled = recovery.sampled(size)
        return [recovery.learn(sampled, rank) for rank in range(1, most + 1)]

    learned = cached((code, "ranks", size), learn)
    movie = rank_movie((code, size), recovery, learned, engine.least_states(model.target))
    player.play(controls, movie, "rank")
    st.caption(
        f"{describe_error(recovery.yardstick)} A block of {len(basis.prefixes)} × {len(basis.suffixes)} "
        f"allows no rank above {basis.most_rank}. Learned states are combinations of the true ones, so the "
        "operators differ from the model's matrices even when every probability agrees."
    )
    code += f"""
sampled = recovery.sampled({size})
for rank in range(1, {most + 1}):
    learned = recovery.learn(sampled, rank)  # .automaton.operators, .values
    print(f"Rank {{rank}}: L1 error {{learned.error:.4g}}, {{learned.negatives}} negative")"""
    take_away(code, {"Probabilities": lambda: _probabilities(recovery, learned, "rank")}, movie)


def basis(controls: Controls, model: ModelChoice) -> None:
    recovery, code = _choose_recovery(controls, model)
    corners = cached((code, "corners"), lambda _: engine.growing_basis(recovery))
    movie = basis_movie(code, recovery, corners, engine.least_states(model.target))
    player.play(controls, movie, "rows")
    st.caption(describe_error(recovery.yardstick))
    code += """
corners = experiments.growing_basis(recovery)
for corner in corners[:10]:
    print(f"{corner.hankel.H.shape}: rank {corner.hankel.rank}, L1 error {corner.learned.error:.4g}")"""
    learned = [corner.learned for corner in corners]
    take_away(code, {"Probabilities": lambda: _probabilities(recovery, learned, "basis of")}, movie)


def cuts(controls: Controls, model: ModelChoice) -> None:
    with st.sidebar:
        statistic = _choose_statistic(controls, model)
        meaning = explain("Complete basis", "Its chance is estimated from this many random bases.")
        tries = controls.integer("tries", "Bases at each point", 100, 1, 1000, step=50, help=meaning)
        seed = controls.seed()
    code = f"""{model.code}
results = list(experiments.random_cuts(target, {statistic!r}, tries={tries}, seed={seed}))"""
    results = filling(
        code, lambda: engine.random_cuts(model.target, statistic, tries, seed), len(engine.CUTS), "Cutting"
    )
    player.show("cuts", [cuts_panel(results)])
    best = max(results, key=lambda result: result.complete)
    st.markdown(
        "Each cut splits a sampled string at a random place into a prefix and a suffix. A basis is complete "
        f"when its exact block reaches rank {engine.least_states(model.target)}. The share is highest at "
        f"{counted(best.cuts, 'cut')}, with {best.complete} of {tries} complete."
    )
    code += """
best = max(results, key=lambda result: result.complete)
print(f"{best.cuts} cuts: {best.complete} of {best.tries} complete")"""
    take_away(code, {"Random cuts": lambda: pd.DataFrame(results)})


def tradeoff(controls: Controls, model: ModelChoice) -> None:
    with st.sidebar:
        statistic = _choose_statistic(controls, model)
        meaning = explain("Sample", "Errors are medians over this many samples.")
        draws = controls.integer("draws", "Samples of each size", 5, 1, 50, help=meaning)
        seed = controls.seed()
    code = f"""{model.code}
results = list(experiments.tradeoff(target, {statistic!r}, draws={draws}, seed={seed}))"""
    total = len(engine.TRADEOFF_BASES)
    results = filling(code, lambda: engine.tradeoff(model.target, statistic, draws, seed), total, "Learning")
    player.show("tradeoff", [tradeoff_panel(results)])
    bests = {size: engine.least_enough(results, size) for size in engine.TRADEOFF_SAMPLES}
    findings = (
        f"{counted(best.strings, 'string')} for a sample of {size:,} ({best.median(size):.3g})"
        for size, best in bests.items()
    )
    st.markdown(
        f"The smallest basis within a tenth of the least median error has {'; '.join(findings)}. Beyond that "
        "there is little to gain, and the cells to count and factorise grow as the square of the basis."
    )
    st.caption(
        "A basis is the most frequent substrings. SVD is given the target's rank, or the exact block's where "
        f"that is lower. {describe_error(engine.Yardstick(model.target))}"
    )
    code += """
for size in experiments.TRADEOFF_SAMPLES:
    best = experiments.least_enough(results, size)
    print(f"{size:,} strings: basis of {best.strings}, median error {best.median(size):.3g}")"""
    rows = [
        (result.strings, result.complete, size, draw, error)
        for result in results
        for size, errors in result.errors.items()
        for draw, error in enumerate(errors, 1)
    ]
    columns = ["basis size", "complete", "sample size", "draw", "L1 error"]
    take_away(code, {"Errors": lambda: pd.DataFrame(rows, columns=columns)})


def _typed_string(
    controls: Controls, model: ModelChoice, name: str, label: str, example: Sequence[int]
) -> String:
    """`example` is the default, as places in the alphabet, so that it suits any model."""
    alphabet = model.target.alphabet
    meaning = explain("Symbol", f"Here they are {', '.join(alphabet)}. The empty string is ε.")
    default = "".join(alphabet[place] for place in example)
    return read_string(controls.text(name, label, default, help=meaning), alphabet)


def _check_string(string: String, model: ModelChoice) -> None:
    encode([string], model.target.alphabet)
    if len(string) > _LONGEST_STRING:
        raise InputError(f"The string has {len(string):,} symbols. Shorten it to at most {_LONGEST_STRING}.")


def _choose_statistic(controls: Controls, model: ModelChoice) -> str:
    if engine.never_stops(model.target):
        st.caption("A model that never stops has prefix statistics only.")
        return "prefix"
    return choose_statistic(controls)


def _choose_recovery(controls: Controls, model: ModelChoice) -> tuple[engine.Recovery, str]:
    """With the code that makes it, which also serves as its key."""
    with st.sidebar:
        recipe = choose_basis(controls, most=_MOST_STRINGS - 1)
        statistic, seed = _choose_statistic(controls, model), controls.seed()
    code = f"""{model.code}
basis = spectral.{recipe!r}
recovery = experiments.Recovery.of(target, basis, {statistic!r}, seed={seed})"""

    def make(_: object) -> engine.Recovery:
        chosen = recipe.make(engine.pilot_sample(model.target, seed), seed)
        if (side := max(len(chosen.prefixes), len(chosen.suffixes))) > _MOST_STRINGS:
            raise InputError(
                f"This basis has {side:,} strings, and at most {_MOST_STRINGS} can be drawn. Choose a "
                "smaller one."
            )
        return engine.Recovery.of(model.target, recipe, statistic, seed)

    return cached(code, make), code


def _cells(exact: Hankel, blocks: Sequence[Hankel]) -> pd.DataFrame:
    cuts = [
        (spell(prefix), spell(suffix)) for prefix in exact.basis.prefixes for suffix in exact.basis.suffixes
    ]
    counts = {f"count in {block.size}": block.counts.ravel().astype(np.intp) for block in blocks}
    return pd.DataFrame(cuts, columns=["prefix", "suffix"]).assign(exact=exact.H.ravel(), **counts)


def _spectra(exact: Hankel, blocks: Sequence[Hankel]) -> pd.DataFrame:
    sampled = {f"{block.size} strings": block.singular_values for block in blocks}
    return pd.DataFrame({"exact": exact.singular_values, **sampled})


def _probabilities(recovery: engine.Recovery, learned: Sequence[engine.Learned], noun: str) -> pd.DataFrame:
    yardstick = recovery.yardstick
    columns = {f"{noun} {place}": each.values for place, each in enumerate(learned, 1)}
    return pd.DataFrame({"string": list(map(spell, yardstick.strings)), "true": yardstick.truth, **columns})
