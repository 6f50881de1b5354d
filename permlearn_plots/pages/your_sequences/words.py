"""What /your_sequences says about a data set, in words and tables."""

from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from permlearn_core.spectral import METHODS, RARE, UNSEEN_PROBABILITY, Evaluation, Fit, Sample, Scored, spell
from permlearn_core.tables.reading import listed
from permlearn_plots.text import shortened

GENERATED, LONGEST_GENERATED = 10, 200

_LONGEST_SHOWN = 1_000


def read_prefix(text: str, alphabet: Sequence[str]) -> tuple[str, ...]:
    """Symbols typed as `spelled` writes them."""
    if "␣" in alphabet:
        return tuple(text.replace(" ", "␣"))
    if _has_spaces(alphabet):
        return tuple(filter(None, map(str.strip, text.split(">"))))
    are_characters = all(len(symbol) == 1 or symbol == RARE for symbol in alphabet)
    return tuple("".join(text.split()) if are_characters else text.split())


def spelled(sequences: Iterable[Sequence[str]], alphabet: Sequence[str]) -> list[str]:
    write = " > ".join if _has_spaces(alphabet) else spell if max(map(len, alphabet)) == 1 else " ".join
    return [shortened(write(sequence[:_LONGEST_SHOWN]), _LONGEST_SHOWN) or "ε" for sequence in sequences]


def _has_spaces(alphabet: Sequence[str]) -> bool:
    return any(" " in symbol for symbol in alphabet)


def unknown_in_words(prefix: Sequence[str], alphabet: Sequence[str]) -> str:
    unknown = list(dict.fromkeys(symbol for symbol in prefix if symbol not in alphabet))
    fate = f"read as {RARE}" if RARE in alphabet else "skipped"
    return f"Not in the model's alphabet, and so {fate}: {listed(unknown)}." if unknown else ""


def scores_in_words(scores: Mapping[str, Scored], train: Sample, test: Sample) -> str:
    words = [
        f"Learned from {len(train.codes):,} symbols and tested on {len(test.codes):,} others.",
        "Lower is better. Settings were chosen on a validation part of the training data.",
    ]
    if unseen := next(iter(scores.values())).test.unseen:
        words.append(
            f"{unseen:.1%} of the test symbols are not in the alphabet, and each gets a probability of "
            f"{UNSEEN_PROBABILITY:g}."
        )
    for method, scored in scores.items():
        if scored.fit.convergence and not scored.fit.convergence.converged:
            words.append(f"{METHODS[method].label} stopped at its budget, before converging.")
    return " ".join(words)


def saved_in_words(name: str, test: Evaluation) -> str:
    if test.unseen > 0.5:
        return f"The saved model {name} lacks most of these symbols. Upload sequences like its own."
    return (
        f"The saved model {name} has perplexity {test.perplexity:,.3f} and next-symbol error "
        f"{test.error:.1%} on the test data, which it may have been trained on."
    )


def curves_table(fits: Mapping[str, Fit]) -> pd.DataFrame:
    frames = {METHODS[method].label: fitted.curves_frame() for method, fitted in fits.items()}
    return pd.concat(frames, names=["method"]).reset_index(level="method")


def spectrum_table(fits: Mapping[str, Fit]) -> pd.DataFrame:
    spectra = {
        METHODS[name].label: pd.Series(each.spectrum)
        for name, each in fits.items()
        if each.spectrum is not None
    }
    return pd.DataFrame(spectra)
