"""The controls that say what SVD and the convex relaxation are to learn."""

from collections.abc import Hashable
from dataclasses import dataclass

import streamlit as st

from permlearn_core import InputError, examples
from permlearn_core.spectral import Sample
from permlearn_core.spectral.automata.automaton import count_strings
from permlearn_core.spectral.experiments import Comparison, Setup
from permlearn_ui.controls import Controls
from permlearn_ui.glossary import explain
from permlearn_ui.inputs.own_data import OwnData, kept
from permlearn_ui.inputs.spectral_controls import choose_basis, choose_statistic
from permlearn_ui.work import cached

IMPORTS = """from permlearn_core import examples, spectral
from permlearn_core.spectral import BasisRecipe, experiments
from permlearn_core.spectral.experiments import Setup"""

_FAMILIES = {"automaton": "Random automaton", "hmm": "Random HMM"}
_TARGET_HELP = explain("Target", "With real data, errors are measured on held-out sequences.")
_MOST_BASIS = 400


@dataclass(frozen=True)
class Problem:
    """A comparison, with its cache key and the code that makes it as `comparison`."""

    key: Hashable
    comparison: Comparison
    code: str
    private: bool = False


def choose_problem(controls: Controls) -> Problem:
    """A random target, the phonemes or the visitor's own sequences."""
    own = kept("sequences")
    options = _FAMILIES | {"phonemes": "Real: English phonemes"} | ({"own": "Your data"} if own else {})
    with st.sidebar:
        target = controls.choice("target", "Target", options, help=_TARGET_HELP)
    if own and target == "own":
        return _on_data(controls, own, private=True)
    if target == "phonemes":
        st.sidebar.caption(f"20,000 words as sequences of 39 sounds. {examples.CREDITS['phonemes']}")
        return _on_data(
            controls, OwnData(examples.phonemes(), "examples.phonemes()", token=target), private=False
        )
    setup = choose_setup(controls, target)
    code = f"{IMPORTS}\n\ncomparison = {setup!r}.comparison()"
    return Problem(setup, cached(("comparison", setup), lambda _: limited(setup).comparison()), code)


def choose_setup(
    controls: Controls, family: str | None = None, shape: bool = True, seed: str = "seed"
) -> Setup:
    """Without `shape`, the numbers of states and symbols are not asked for. `seed` names that setting."""
    with st.sidebar:
        family = family or controls.choice("target", "Target", _FAMILIES, help=_TARGET_HELP)
        states, symbols = Setup.states, Setup.symbols
        if shape:
            left, right = st.columns(2, gap="xsmall")
            with left:
                states = controls.integer("states", "States", states, 1, 20, help=explain("State"))
            with right:
                symbols = controls.integer("symbols", "Symbols", symbols, 1, 10, help=explain("Symbol"))
        size = controls.integer(
            "size",
            "Sample size",
            Setup.size,
            10,
            1_000_000,
            step=5_000,
            help=explain("Sample"),
        )
        basis = choose_basis(controls, "length" if shape else "symbols")
        return Setup(states, symbols, size, basis, choose_statistic(controls), family, controls.seed(seed))


def limited(setup: Setup) -> Setup:
    """Refuses a basis whose tau path would take minutes."""
    if (
        setup.basis.kind == "length"
        and (size := count_strings(setup.symbols, setup.basis.size)) > _MOST_BASIS
    ):
        raise InputError(
            f"There are {size:,} strings of {setup.symbols} symbols up to length {setup.basis.size}. "
            f"This page takes up to {_MOST_BASIS}. Lower the length, or take the most frequent substrings."
        )
    return setup


def _on_data(controls: Controls, data: OwnData[Sample], private: bool) -> Problem:
    with st.sidebar:
        meaning = explain("Sample", "At most this many. Others are held out, for validation and the test.")
        size = controls.integer(
            "sequences", "Sample size, at most", 14_000, 10, 1_000_000, step=1_000, help=meaning
        )
        meaning = explain("Basis", "Here, this many of the most frequent substrings, start and end marked.")
        strings = controls.integer("substrings", "Basis", 80, 2, _MOST_BASIS, step=20, help=meaning)
        seed = controls.seed()
    key = (data.token, strings, size, seed)
    comparison = cached(
        ("comparison", key), lambda _: Comparison.on_data(data.value, strings, size, seed), private=private
    )
    arguments = f"{data.code}, basis_size={strings}, most_sequences={size}, seed={seed}"
    return Problem(
        key, comparison, f"{IMPORTS}\n\ncomparison = experiments.Comparison.on_data({arguments})", private
    )
