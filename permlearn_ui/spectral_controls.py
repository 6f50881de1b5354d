"""The controls that say which Hankel block to learn from."""

from permlearn_core.spectral import STATISTICS, BasisRecipe
from permlearn_ui.controls import Controls

_KINDS = {
    "symbols": "Single symbols",
    "length": "All strings to a length",
    "frequent": "Most frequent substrings",
    "cuts": "Random cuts",
    "list": "Your own list",
}
_BASIS_HELP = (
    "The prefixes and suffixes that name the Hankel block's rows and columns. ε is always one of them."
)


def choose_basis(controls: Controls, default: str = "length", most: int = 200) -> BasisRecipe:
    """Its `repr` is Python code. `most` bounds the number of frequent substrings and of cuts."""
    kind = controls.choice("basis", "Basis", _KINDS, default, help=_BASIS_HELP)
    if kind == "length":
        return BasisRecipe(kind, controls.integer("length", "Longest string", 2, 0, 6))
    if kind == "frequent":
        return BasisRecipe(kind, controls.integer("strings", "Strings", 30, 1, most, step=10))
    if kind == "cuts":
        return BasisRecipe(kind, controls.integer("cuts", "Cuts", 30, 0, most, step=10))
    if kind == "list":
        meaning = "Put commas between the strings, and spaces between symbols longer than one letter."
        return BasisRecipe(kind, strings=controls.text("list", "Strings", "a, b, ab, ba", help=meaning))
    return BasisRecipe(kind)


def choose_statistic(controls: Controls, default: str = "string") -> str:
    meanings = "\n".join(f"- **{name.capitalize()}**: {meaning}" for name, meaning in STATISTICS.items())
    options = {name: name.capitalize() for name in STATISTICS}
    return controls.choice("statistic", "Statistic", options, default, help=f"What a cell holds.\n{meanings}")
