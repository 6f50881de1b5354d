"""What the page is about: which sequences, which saved model, and the findings that its tabs share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from permlearn_core import InputError, examples, spectral
from permlearn_core.progress import Report
from permlearn_core.spectral import HiddenStateModel, Model, Sample
from permlearn_core.spectral.findings.overview import Overview
from permlearn_core.spectral.findings.state_search import MOST_ASKED
from permlearn_core.spectral.findings.states import States
from permlearn_core.spectral.findings.surprise import Unusual
from permlearn_core.spectral.findings.types import Types
from permlearn_plots.glossary import explain
from permlearn_plots.views import Derived, Settings, derive

_EXAMPLE = "Example: 1,500 simulated visits to a web shop, each the sequence of pages that was seen."
_ENDINGS = {"auto": "Judge by their lengths", "ended": "They ended", "cut": "They were cut off"}
_ENDED = {"auto": None, "ended": True, "cut": False}


@dataclass(frozen=True)
class Subject:
    """The example stands in only while nothing at all is uploaded, so a lone model has no `sequences`."""

    sequences: Derived[Sample] | None
    test: Derived[Sample] | None
    saved: Derived[Model] | None
    seed: int
    ended: bool | None
    given: Mapping[str, Derived[Any]]
    """Any findings that `plot` was handed."""

    @classmethod
    def of(cls, settings: Settings) -> "Subject":
        own, test, saved = (settings.data.get(kind) for kind in ("sequences", "test", "model"))
        if not own and test:
            own, test = derive(Sample.from_sequences, test, code="sample = test"), None
        elif not own and not saved:
            own = derive(examples.shop_visits, code="sample = examples.shop_visits()", origin=_EXAMPLE)
        ending = settings.choice("ends", "Why the sequences stop", _ENDINGS, help=explain("Cut off"))
        return cls(own, test, saved, settings.seed(), _ENDED[ending], settings.data)

    @property
    def sample(self) -> Derived[Sample]:
        if not self.sequences:
            raise InputError("This tab describes sequences. Upload some, or a test file for the saved model.")
        return self.sequences

    @property
    def ended_code(self) -> str:
        return "" if self.ended is None else f", ended={self.ended}"

    @property
    def overview(self) -> Derived[Overview]:
        if "overview" in self.given:
            return self.given["overview"]
        code = f"overview = spectral.summarise(sample{self.ended_code})"
        return derive(_summarise, self.sample, self.ended, code=code, label="Counting")

    @property
    def chain(self) -> Derived[Model]:
        code = f"model = spectral.learn_chain(sample{self.ended_code})"
        return derive(_learn_chain, self.sample, self.ended, code=code, label="Learning what follows what")

    def states(self, count: int | None = None) -> Derived[States]:
        """Those of the saved model, if it has a few and no other count is asked for."""
        if "states" in self.given:
            return self.given["states"]
        label, model = "Finding states", self.saved.value if self.saved else None
        if count is None and isinstance(model, HiddenStateModel) and model.states <= MOST_ASKED + 1:
            code = f"states = spectral.label_states(sample, model{self.ended_code})"
            return derive(_label_states, self.sample, self.saved, self.ended, code=code, label=label)
        code = f"states = spectral.find_states(sample, count={count}, seed={self.seed}{self.ended_code})"
        return derive(_find_states, self.sample, count, self.seed, self.ended, code=code, label=label)

    def types(self, count: int | None = None) -> Derived[Types]:
        if "types" in self.given:
            return self.given["types"]
        code = f"types = spectral.find_types(sample, count={count}, seed={self.seed})"
        return derive(spectral.find_types, self.sample, count, self.seed, code=code, label="Finding types")

    @property
    def unusual(self) -> Derived[Unusual]:
        """The test file if there is one, by the saved model if there is one."""
        if "unusual" in self.given:
            return self.given["unusual"]
        model = self.saved or (self.chain if self.test else None)
        arguments = f"{'test' if self.test else 'sample'}{', model' if model else ''}{self.ended_code}"
        code, label = f"unusual = spectral.find_unusual({arguments})", "Scoring each sequence"
        return derive(_find_unusual, self.test or self.sample, model, self.ended, code=code, label=label)


def _summarise(sample: Sample, ended: bool | None) -> Overview:
    return spectral.summarise(sample, ended=ended)


def _learn_chain(sample: Sample, ended: bool | None, progress: Report | None) -> Model:
    return spectral.learn_chain(sample, ended=ended, progress=progress)


def _find_states(
    sample: Sample, count: int | None, seed: int, ended: bool | None, progress: Report | None
) -> States:
    return spectral.find_states(sample, count, seed, ended=ended, progress=progress)


def _label_states(sample: Sample, model: Model, ended: bool | None, progress: Report | None) -> States:
    return spectral.label_states(sample, model, ended=ended, progress=progress)


def _find_unusual(
    sample: Sample, model: Model | None, ended: bool | None, progress: Report | None
) -> Unusual:
    return spectral.find_unusual(sample, model, ended=ended, progress=progress)


def ask_count(settings: Settings, name: str, label: str, most: int) -> int | None:
    options = {"auto": "As many as the data supports", **{str(own): str(own) for own in range(1, most + 1)}}
    chosen = settings.choice(name, label, options, help=explain(label))
    return None if chosen == "auto" else int(chosen)
