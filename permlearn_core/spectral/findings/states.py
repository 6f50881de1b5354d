"""Hidden states: how many there are, what each emits, and which one is behind each event."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.checks import whole_number
from permlearn_core.convergence import Convergence
from permlearn_core.errors import InputError
from permlearn_core.progress import Report, reported
from permlearn_core.sharing import lazy
from permlearn_core.spectral.findings.evidence import Evidence, ids_of, owners, positions
from permlearn_core.spectral.findings.spectrum import hankel_spectrum
from permlearn_core.spectral.findings.state_search import MOST_ASKED, StateSearch
from permlearn_core.spectral.models.base import Model, Sequences
from permlearn_core.spectral.models.hidden import HiddenStateModel, normalised
from permlearn_core.spectral.sample import Sample
from permlearn_core.spectral.solvers.baum_welch import baum_welch
from permlearn_core.spectral.weights import given_weights

_NAMED_SHARE, _MOST_NAMED = 0.75, 3
_ENDING_STEPS, _ENDING_EVENTS = 8, 1_000_000
_CELLS_AT_ONCE = 1_500_000
_LEAST_CHANCE = 1e-8
# In log-likelihood a sequence: what a silent last state has to gain.
_SILENT_GAIN = 0.1
_BRIEF = 3
_SILENT_SYMBOLS = 1e-4


@dataclass(frozen=True, eq=False)
class Choice:
    """How a model was found, with the ends left out.

    `scores` has, for each count tried, the gain in log-likelihood over one state, less a price.
    """

    scores: "pd.Series[float]"
    log_likelihood: float
    convergence: Convergence


@dataclass(frozen=True, eq=False, repr=False)
class States:
    """The states of `model`, the commonest first. `ended` (m,) flags the sequences that were not cut off.

    `labels` has each event's likeliest state, and `certainties` the chance of that state. `shares` is each
    state's share of the events. Where ending depends on the last state, `model` has one more that only ends.
    """

    sample: Sample
    model: HiddenStateModel
    ended: Bools
    shares: Floats
    labels: list[Ints]
    certainties: list[Floats]
    choice: Choice | None = None

    def __repr__(self) -> str:
        parts = (f"{name} ({share:.0%})" for name, share in zip(self.names, self.shares, strict=True))
        return "<States: one>" if self.count == 1 else f"<States: {self.count}: {'; '.join(parts)}>"

    @property
    def count(self) -> int:
        return len(self.shares)

    @property
    def emissions(self) -> Floats:
        """(count, k): each state's chance of each symbol."""
        return normalised(self.model.emissions[: self.count, :-1])

    @property
    def moves(self) -> Floats:
        """(count, count + 1): the chance of each state of the next event, and last of there being none."""
        model = self.model
        onward = np.einsum("qx,xqr->qr", normalised(model.emissions[:, :-1] + 1e-300), model.transitions)
        going_on = (onward * (1 - model.emissions[:, -1]))[: self.count, : self.count]
        return np.column_stack([going_on, np.maximum(1 - going_on.sum(axis=1), 0)])

    @property
    def stays(self) -> Floats:
        """(count,): the mean number of events in a row, 1 / (1 - the chance of staying)."""
        return np.asarray(1 / np.maximum(1 - self.moves.diagonal(), 1e-12))

    @lazy
    def names(self) -> tuple[str, ...]:
        """The symbols that make up most of each state. Of two alike, the rarer is brief or has a number."""
        names = []
        for chances in self.emissions:
            order = np.argsort(-chances, kind="stable")
            needed = int(chances[order].cumsum().searchsorted(_NAMED_SHARE)) + 1
            symbols = [self.model.alphabet[code] for code in order[: min(needed, _MOST_NAMED)]]
            names.append(", ".join([*symbols, "…"] if needed > _MOST_NAMED else symbols))
        told: list[str] = []
        for state, name in enumerate(names):
            if name in told and self.stays[state] * _BRIEF < self.stays[told.index(name)]:
                name = f"brief {name}"
            told.append(f"{name} #{names[: state + 1].count(names[state])}" if name in told else name)
        return tuple(told)

    @property
    def certainty(self) -> float:
        """The share of labels that the model expects to be right."""
        weights = given_weights(self.sample)[owners(self.sample)]
        return float(np.average(np.concatenate(self.certainties), weights=weights))

    @lazy
    def paths(self) -> list[Ints]:
        """Each sequence's likeliest path as a whole (Viterbi), where `labels` takes each event alone."""
        return self.model.decode(self.sample, self.ended)

    @lazy
    def spectrum(self) -> pd.DataFrame:
        """The singular values of a Hankel block, and those that shuffling leaves: see `hankel_spectrum`."""
        return hankel_spectrum(Evidence.of(self.sample))

    def posterior(self, index: int) -> Floats:
        """(length, count): the chance of each state at each event of one sequence."""
        return self.model.posteriors(self.sample.take([index]), self.ended[[index]])[0][:, : self.count]

    def describe(self) -> pd.DataFrame:
        """A row for each state, numbered from 1."""
        columns = {"name": self.names, "share": self.shares, "usual stay": self.stays}
        return pd.DataFrame(columns, pd.RangeIndex(1, self.count + 1, name="state"))

    def to_frame(self) -> pd.DataFrame:
        """A row for each event, with positions and states from 1. `row` is as in `Sample.rows`."""
        sample, labels = self.sample, np.concatenate(self.labels)
        owner = owners(sample)
        columns = {
            "id": ids_of(sample)[owner],
            **({} if sample.rows is None else {"row": sample.rows}),
            "position": positions(sample) + 1,
            "symbol": pd.Categorical.from_codes(sample.codes, pd.Index(sample.alphabet)),
            "state": labels + 1,
            "name": pd.Categorical.from_codes(labels, pd.Index(self.names)),
            "probability": np.concatenate(self.certainties),
            "state on likeliest path": np.concatenate(self.paths) + 1,
        }
        return pd.DataFrame(columns)

    def with_rows(self) -> pd.DataFrame:
        """The table that the sample was read from, as text and by line number, with the states added.

        A row that holds one event gets the columns of `to_frame`, and one that holds more a state for each.
        """
        if self.sample.table is None or self.sample.rows is None:
            raise InputError("The sample was not read from a table. to_frame() has a row for each event.")
        # A row with a count stands for several equal sequences.
        events = self.to_frame().drop_duplicates(["row", "position"]).set_index("row")
        events = events.astype({"state": "Int64", "state on likeliest path": "Int64"})
        if events.index.is_unique:
            added = events.drop(columns=["id", "position", "symbol"])
        else:
            places = events.groupby("row").cumcount().to_numpy() + 1
            added = pd.DataFrame(events.set_index(places, append=True)["state"].unstack()).add_prefix(
                "state at "
            )
        table = self.sample.table.to_frame()
        return table.reset_index(drop=True).join(added, suffixes=("", " (found)")).set_axis(table.index)


def find_states(
    sample: Sequences,
    count: int | None = None,
    seed: int = 0,
    *,
    ended: bool | None = None,
    progress: Report | None = None,
) -> States:
    """A hidden Markov model with `count` states, or with as many as the data supports, from 1 to 12.

    `ended` is False if the sequences were all cut off, and True if none was. By default their lengths tell.

    >>> found = find_states(["abaabbbaccdcddcdabba", "dccddcccbaabbbaacddc"] * 3, count=2)
    >>> sorted(map(sorted, (name.split(", ") for name in found.names)))
    [['a', 'b'], ['c', 'd']]
    """
    evidence = Evidence.of(sample, ended)
    if count is not None and whole_number(count, "count", 1, MOST_ASKED) > evidence.events:
        raise InputError(f"count is {count}, which is more than the number of symbols.")
    search = StateSearch(evidence, whole_number(seed, "seed"), progress)
    found = search.run(count)
    usage = found.counts.emissions.sum(axis=1)
    model = _with_ends(_reordered(found.model, np.argsort(-usage, kind="stable")), evidence, search.tick)
    states = _labelled(model, len(usage), evidence, lambda *_: search.tick())
    if progress:
        progress(1, 1)
    scores = pd.Series(search.scores(), name="score").rename_axis("states")
    return replace(states, choice=Choice(scores, found.log_likelihood, found.convergence))


def label_states(
    sample: Sequences, model: Model, *, ended: bool | None = None, progress: Report | None = None
) -> States:
    """As `find_states`, with the states of a `model` that was learned before.

    >>> turns = HiddenStateModel.from_arrays([1, 0], [[0.9, 0, 0.1], [0, 0.9, 0.1]], [[[0, 1], [1, 0]]], "ab")
    >>> label_states(["aba"], turns).labels
    [array([0, 1, 0])]
    """
    if not isinstance(model, HiddenStateModel):
        raise InputError("model must have hidden states, as those of find_states and of fit by em do.")
    silent = int(model.states > 1 and model.emissions[-1, -1] > 1 - _SILENT_SYMBOLS)
    return _labelled(model, model.states - silent, Evidence.of(sample, ended), progress)


def _labelled(model: HiddenStateModel, count: int, evidence: Evidence, progress: Report | None) -> States:
    labels, certainties, shares = list[Ints](), list[Floats](), np.zeros(count)
    parts = evidence.pieces.parts(_CELLS_AT_ONCE // count)
    for part in reported(parts, len(parts), progress):
        table = np.concatenate(model.posteriors(part.sample, part.ended))[:, :count]
        shares += part.weights[owners(part.sample)] @ table
        labels += np.split(table.argmax(axis=1), part.sample.offsets[1:-1])
        certainties += np.split(table.max(axis=1), part.sample.offsets[1:-1])
    copy_of = evidence.copy_of.tolist()
    return States(
        evidence.sample,
        model,
        evidence.ended[evidence.copy_of],
        normalised(shares),
        [labels[index].copy() for index in copy_of],
        [certainties[index].copy() for index in copy_of],
    )


def _reordered(model: HiddenStateModel, order: Ints) -> HiddenStateModel:
    moves = model.transitions[:, order][:, :, order]
    return HiddenStateModel(model.alphabet, model.initial[order], model.emissions[order], moves)


def _with_ends(endless: HiddenStateModel, evidence: Evidence, tick: Callable[[], None]) -> HiddenStateModel:
    """Any state may emit the end, unless a silent last state does clearly better."""
    pieces, alphabet = evidence.pieces, endless.alphabet
    if not (ends := float(pieces.weights @ pieces.ended)):
        return endless
    rate, n = ends / (ends + evidence.events), endless.states
    emissions = np.column_stack([endless.emissions[:, :-1] * (1 - rate), np.full(n, rate)])
    starts = [replace(endless, emissions=emissions)]
    if n > 1:
        silent = np.vstack([endless.emissions, np.eye(len(alphabet) + 1)[-1]])
        moves = np.pad(endless.transitions * (1 - rate), ((0, 0), (0, 1), (0, 1)), constant_values=rate)
        starts.append(
            HiddenStateModel(
                alphabet, np.append(endless.initial * (1 - rate), rate), silent, normalised(moves)
            )
        )
    steps = min(max(_ENDING_EVENTS // pieces.events, 1), _ENDING_STEPS)
    runs = [
        baum_welch(pieces.sample, start, steps, ended=pieces.ended, progress=lambda *_: tick())
        for start in starts
    ]
    gain = runs[-1].log_likelihoods[-1] - runs[0].log_likelihoods[-1]
    # Plain EM leaves zeros, which would make a sequence that was never seen impossible.
    chosen = runs[-1 if gain > _SILENT_GAIN * ends + n else 0].model
    emitting = chosen.emissions + _LEAST_CHANCE * (np.arange(chosen.states) < n)[:, None]
    arrays = chosen.initial + _LEAST_CHANCE, emitting, chosen.transitions + _LEAST_CHANCE
    return HiddenStateModel(alphabet, *map(normalised, arrays))
