"""The settings that say which Hankel block to learn from."""

from collections.abc import Sequence

from permlearn_core.spectral import BasisRecipe
from permlearn_core.spectral.automata.automaton import STATISTICS
from permlearn_plots.glossary import explain
from permlearn_plots.views import Settings

_KINDS = {
    "symbols": "Single symbols",
    "length": "All strings to a length",
    "frequent": "Most frequent substrings",
    "cuts": "Random cuts",
    "list": "Your own list",
}


def choose_basis(
    settings: Settings, alphabet: Sequence[str], default: str = "length", most: int = 200
) -> BasisRecipe:
    """Its `repr` is Python code. `most` bounds the number of frequent substrings and of cuts."""
    kind = settings.choice("basis", "Basis", _KINDS, default, help=explain("Basis"))
    if kind == "length":
        meaning = explain("Basis", "Here, every string up to this length.")
        return BasisRecipe(kind, settings.integer("length", "Longest string", 2, 0, 6, help=meaning))
    if kind == "frequent":
        meaning = explain("Basis", "Here, this many of the sample's most frequent substrings.")
        return BasisRecipe(kind, settings.integer("strings", "Strings", 30, 1, most, step=10, help=meaning))
    if kind == "cuts":
        meaning = explain("Basis", "Each cut splits a sampled string at random, into a prefix and a suffix.")
        return BasisRecipe(kind, settings.integer("cuts", "Cuts", 30, 0, most, step=10, help=meaning))
    if kind == "list":
        meaning = explain("Basis", f"Put commas between strings. The symbols are {', '.join(alphabet)}.")
        pair = alphabet[:2]
        example = ", ".join(dict.fromkeys([*pair, "".join(pair), "".join(pair[::-1])]))
        return BasisRecipe(kind, strings=settings.text("list", "Strings", example, help=meaning))
    return BasisRecipe(kind)


def choose_statistic(settings: Settings, default: str = "string") -> str:
    meanings = explain("Statistic", options={name.capitalize(): text for name, text in STATISTICS.items()})
    options = {name: name.capitalize() for name in STATISTICS}
    return settings.choice("statistic", "Statistic", options, default, help=meanings)
