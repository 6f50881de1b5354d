"""The settings that say what SVD and the convex relaxation are to learn."""

from permlearn_core import InputError, examples
from permlearn_core.spectral import Sample
from permlearn_core.spectral.automata.automaton import count_strings, letters
from permlearn_core.spectral.experiments import Comparison, Setup
from permlearn_plots.glossary import explain
from permlearn_plots.inputs.bases import choose_basis, choose_statistic
from permlearn_plots.views import Derived, Settings, derive

_FAMILIES = {"automaton": "Random automaton", "hmm": "Random HMM"}
_TARGET_HELP = explain("Target", "With real data, errors are measured on held-out sequences.")
_MOST_BASIS = 400
_BYTES_A_STRING = 400


def choose_problem(settings: Settings) -> Derived[Comparison]:
    """On a random target, the phonemes or the visitor's own sequences."""
    own = settings.data.get("sequences")
    options = _FAMILIES | {"phonemes": "Real: English phonemes"} | ({"own": "Your data"} if own else {})
    target = settings.choice("target", "Target", options, help=_TARGET_HELP)
    if own and target == "own":
        return _on_data(settings, own)
    if target == "phonemes":
        settings.note(f"20,000 words as sequences of 39 sounds. {examples.CREDITS['phonemes']}")
        return _on_data(settings, derive(examples.phonemes, code="sample = examples.phonemes()"))
    setup = limited(choose_setup(settings, target))
    code = f"comparison = {setup!r}.comparison()"
    return derive(Setup.comparison, setup, code=code, label="Sampling", memory=memory_for(setup))


def choose_setup(
    settings: Settings, family: str | None = None, shape: bool = True, seed: str = "seed"
) -> Setup:
    """Without `shape`, the numbers of states and symbols are not asked for. `seed` names that setting."""
    family = family or settings.choice("target", "Target", _FAMILIES, help=_TARGET_HELP)
    states, symbols = Setup.states, Setup.symbols
    if shape:
        states = settings.integer("states", "States", states, 1, 20, help=explain("State"), place="half")
        symbols = settings.integer("symbols", "Symbols", symbols, 1, 10, help=explain("Symbol"), place="half")
    size = settings.integer("size", "Sample size", Setup.size, 10, 1_000_000, 5_000, help=explain("Sample"))
    basis = choose_basis(settings, letters(symbols if shape else 2), "length" if shape else "symbols")
    return Setup(states, symbols, size, basis, choose_statistic(settings), family, settings.seed(seed))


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


def _on_data(settings: Settings, sample: Derived[Sample]) -> Derived[Comparison]:
    meaning = explain("Sample", "At most this many. Others are held out, for validation and the test.")
    size = settings.integer("sequences", "Sample size, at most", 14_000, 10, 1_000_000, 1_000, help=meaning)
    meaning = explain("Basis", "Here, this many of the most frequent substrings, start and end marked.")
    strings, seed = (
        settings.integer("substrings", "Basis", 80, 2, _MOST_BASIS, 20, help=meaning),
        settings.seed(),
    )
    arguments = f"basis_size={strings}, most_sequences={size}, seed={seed}"
    code = f"comparison = experiments.Comparison.on_data(sample, {arguments})"
    return derive(Comparison.on_data, sample, strings, size, seed, code=code, label="Counting")
