"""The settings that say what SVD and the convex relaxation are to learn."""

from collections.abc import Iterator

from permlearn_core import InputError, examples
from permlearn_core.spectral.automata.automaton import count_strings, letters
from permlearn_core.spectral.experiments import Comparison, Setup
from permlearn_core.spectral.experiments.comparison import Point
from permlearn_core.spectral.experiments.judges import TruthJudge
from permlearn_plots.glossary import explain
from permlearn_plots.inputs.bases import choose_basis, choose_statistic
from permlearn_plots.pages.hankel.recovered import describe_error
from permlearn_plots.pages.svd_vs_convex.wording import NAMES
from permlearn_plots.views import Derived, Settings, Words, derive

_FAMILIES = {"automaton": "Random automaton", "hmm": "Random HMM"}
_TARGET_HELP = explain("Target", "With real data, errors are measured on held-out sequences.")
_BASIS, _MOST_BASIS = 80, 400
_BYTES_A_STRING = 400


def choose_problem(settings: Settings) -> Derived[Comparison]:
    """On a random target, the phonemes or the visitor's own sequences."""
    if given := settings.data.get("comparison"):
        return given
    if (target := _choose_target(settings)) not in _FAMILIES:
        return _on_data(settings, target)
    setup = limited(choose_setup(settings, target))
    code = f"comparison = {setup!r}.comparison()"
    return derive(Setup.comparison, setup, code=code, label="Sampling", memory=memory_for(setup))


def choose_data(settings: Settings, basis: bool = True) -> Derived[Comparison]:
    """For a view that needs real sequences. A random target stays chosen for the other views."""
    if given := settings.data.get("comparison"):
        return given
    options, target = _data_options(settings), settings.texts.get("target", "")
    meaning = explain("Target", "This view needs real sequences, some of which are held out for the test.")
    name, default = ("target", target) if target in options else ("real", None)
    return _on_data(settings, settings.choice(name, "Data", options, default, help=meaning), basis)


def choose_family(settings: Settings) -> tuple[str, list[Words]]:
    """For a view that needs random targets, with a notice if data is chosen. That stays so for the others."""
    if (target := _choose_target(settings)) in _FAMILIES:
        return target, []
    notice = (
        f"This view draws random targets, since it needs to know the truth. "
        f"“{_data_options(settings)[target]}” is not used here, and stays chosen in the other tabs."
    )
    return settings.choice("family", "Random targets", _FAMILIES, help=explain("Target")), [
        Words(notice, "info")
    ]


def _choose_target(settings: Settings) -> str:
    return settings.choice("target", "Target", _FAMILIES | _data_options(settings), help=_TARGET_HELP)


def _data_options(settings: Settings) -> dict[str, str]:
    return {"phonemes": "Real: English phonemes"} | (
        {"own": "Your data"} if "sequences" in settings.data else {}
    )


def choose_setup(settings: Settings, family: str, shape: bool = True, seed: str = "seed") -> Setup:
    """Without `shape`, the numbers of states and symbols are not asked for. `seed` names that setting."""
    states, symbols = Setup.states, Setup.symbols
    if shape:
        states = settings.integer("states", "States", states, 1, 20, help=explain("State"), place="half")
        symbols = settings.integer("symbols", "Symbols", symbols, 1, 10, help=explain("Symbol"), place="half")
    size = settings.integer("size", "Sample size", Setup.size, 10, 1_000_000, 5_000, help=explain("Sample"))
    basis = choose_basis(settings, letters(symbols if shape else 2), "length" if shape else "symbols")
    return Setup(states, symbols, size, basis, choose_statistic(settings), family, settings.seed(seed))


def learn_path(problem: Derived[Comparison], method: str) -> Derived[Iterator[Point]]:
    """The models of "svd", "convex" or "descent", which the code calls by that name."""
    code = f"{method} = list(comparison.{method}_points())"
    return derive(
        getattr(Comparison, f"{method}_points"), problem, code=code, label=f"Learning by {NAMES[method]}"
    )


def memory_for(setup: Setup) -> int:
    return _BYTES_A_STRING * setup.size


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


def describe_measure(comparison: Comparison) -> Words:
    if isinstance(comparison.judge, TruthJudge):
        return Words(
            f"{describe_error(comparison.judge.l1)} Validation is on a second sample, a quarter the size.",
            "caption",
        )
    return Words(
        f"Learned from {len(comparison.training):,} sequences. Perplexity is the number of equally likely "
        "choices that would be as hard to guess as the next symbol, on sequences that neither learning nor "
        "validation saw.",
        "caption",
    )


def _on_data(settings: Settings, source: str, basis: bool = True) -> Derived[Comparison]:
    if source == "own":
        sample = settings.data["sequences"]
    else:
        settings.note(f"20,000 words as sequences of 39 sounds. {examples.CREDITS['phonemes']}")
        sample = derive(examples.phonemes, code="sample = examples.phonemes()")
    meaning = explain("Sample", "At most this many. Others are held out, for validation and the test.")
    size = settings.integer("sequences", "Sample size, at most", 14_000, 10, 1_000_000, 1_000, help=meaning)
    meaning = explain("Basis", "Here, this many of the most frequent substrings, start and end marked.")
    strings = (
        settings.integer("substrings", "Basis", _BASIS, 2, _MOST_BASIS, 20, help=meaning) if basis else _BASIS
    )
    seed = settings.seed()
    arguments = f"basis_size={strings}, most_sequences={size}, seed={seed}"
    code = f"comparison = experiments.Comparison.on_data(sample, {arguments})"
    return derive(Comparison.on_data, sample, strings, size, seed, code=code, label="Counting")
