"""The findings in sentences. They are Markdown, so every name from the data is escaped."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from permlearn_core.spectral import END, Evaluation
from permlearn_core.spectral.findings.evidence import ids_of
from permlearn_core.spectral.findings.overview import Overview
from permlearn_core.spectral.findings.state_search import MOST_FOUND
from permlearn_core.spectral.findings.states import States
from permlearn_core.spectral.findings.surprise import Unusual
from permlearn_core.spectral.findings.types import Types
from permlearn_plots.text import for_markdown, short_name

_RUNS_AT_EACH_END, _MOST_READ = 15, 6_000
_LONGEST_LIST = 105


def named(text: str, among: Iterable[str], most: int = 60) -> str:
    return "the end" if text == END else f"“{for_markdown(short_name(text, among, most))}”"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    """
    >>> [percent(share) for share in (0, 0.004, 0.314, 0.998)]
    ['under 0.1%', '0.4%', '31%', 'over 99%']
    """
    if share < 0.001 or share > 0.995:
        return "under 0.1%" if share < 0.001 else "over 99%"
    return f"{share:.1%}" if share < 0.0095 else f"{share:.0%}"


def spelled(sequence: Sequence[str]) -> str:
    """As plain text. A long sequence loses its middle, but no symbol is cut.

    >>> spelled(["school", "work", "work", "work"]), spelled([])
    ('school → work ×3', '(empty)')
    """
    runs = ((symbol, len(list(run))) for symbol, run in groupby(sequence[:_MOST_READ]))
    texts = [symbol if count == 1 else f"{symbol} ×{count}" for symbol, count in runs]
    if len(texts) > 2 * _RUNS_AT_EACH_END + 1:
        texts[_RUNS_AT_EACH_END:-_RUNS_AT_EACH_END] = ["…"]
    return " → ".join(texts) or "(empty)"


def of_overview(found: Overview) -> str:
    sample, cut = found.sample, int(found.cut_off.sum())
    typical = "typically " if sample.lengths.min() < sample.lengths.max() else ""
    commonest = named(found.symbols.index[0], sample.alphabet)
    words = [
        f"**{counted(len(sample), 'sequence')}** of {counted(len(sample.alphabet), 'kind')} of event, "
        f"{typical}{found.median_length:,} long. The commonest is {commonest} ({found.symbols.iloc[0]:.0%})."
    ]
    if cut:
        which = "They are" if cut == len(sample) else f"{cut:,} of them are"
        words.append(f"{'It is' if len(sample) == 1 else which} taken as cut off, not ended.")
    if sample.weights is not None:
        words.append("Weights are used.")
    return " ".join(words)


def of_states(found: States) -> str:
    sure = f"Labels are {percent(found.certainty)} sure."
    listed = _listed(found.names, found.shares)
    if not found.choice:
        return f"**The saved model has {counted(found.count, 'hidden state')}**: {listed}. {sure}"
    if found.count == 1:
        return "**No hidden states**: a second state would explain no more than it does in noise."
    return (
        f"**{found.count}{' or more' if found.count == MOST_FOUND else ''} hidden states**: {listed}. {sure}"
    )


def of_types(found: Types) -> str:
    if found.count == 1:
        return "**One type**: no group of sequences keeps to habits of its own from start to finish."
    sure = f"Labels are {percent(found.certainty)} sure."
    return f"**{found.count} types**: {_listed(found.names, found.shares)}. {sure}"


def of_unusual(found: Unusual) -> str:
    first, flagged = found.order[0], int(found.flagged.sum())
    if not flagged:
        return "**Nothing unusual**: no sequence is stranger than chance allows among so many."
    ids, symbols = ids_of(found.sample), [*found.sample.alphabet, found.expected[first]]
    name = named(ids[first], ids)
    event, expected = named(found.symbols[first], symbols), named(found.expected[first], symbols)
    why = "was never seen before" if found.novel[first] else f"comes where {expected} was expected"
    return (
        f"**{counted(flagged, 'unusual sequence')}**, beyond what chance explains. In the sequence "
        f"{name}, {event} at position {found.positions[first] + 1:,} {why}."
    )


def of_saved(test: Evaluation) -> str:
    if test.unseen > 0.5:
        return "**The saved model** lacks most of these symbols. Upload sequences like its own."
    return (
        f"**The saved model** has perplexity {test.perplexity:,.3f} here, and misses the next symbol "
        f"{test.error:.1%} of the time. That flatters it if it was learned from these sequences."
    )


def _listed(names: Sequence[str], shares: Iterable[float]) -> str:
    """As many as fit on about a line."""
    parts, room = list[str](), _LONGEST_LIST
    for name, share in zip(names, shares, strict=True):
        room -= len(name) + 9
        if room < 0 and parts:
            return f"{', '.join(parts)} and {len(names) - len(parts)} more"
        parts.append(f"{named(name, names)} ({percent(share)})")
    return ", ".join(parts)
