"""Small named models, each chosen to show one thing."""

from dataclasses import dataclass

from permlearn_core.spectral.automata.automaton import Automaton
from permlearn_core.spectral.automata.typed import read_automaton


@dataclass(frozen=True)
class TeachingModel:
    label: str
    description: str
    text: str

    def automaton(self) -> Automaton:
        return read_automaton(self.text)


TEACHING_MODELS = {
    "three": TeachingModel(
        "Three states",
        "An automaton that never writes b three times running, so some strings have probability 0.",
        "start: 1 0 0\na:\n0.3 0 0\n0.2 0 0\n0.6 0 0\nb:\n0 0.5 0\n0 0 0.5\n0 0 0\nstop: 0.2 0.3 0.4",
    ),
    "weather": TeachingModel(
        "A two-state HMM",
        "Two moods that tend to last. One prefers a, and the other b.",
        "start: 0.6 0.4\ntransitions:\n0.8 0.2\n0.3 0.7\nemissions:\n0.9 0.1\n0.2 0.8\nstop: 0.2 0.3",
    ),
    "counter": TeachingModel(
        "Counting to four",
        "It stops only after a multiple of four a's, which short prefixes and suffixes cannot reveal.",
        "start: 1 0 0 0\na:\n0 0.4 0 0\n0 0 0.8 0\n0 0 0 0.8\n0.8 0 0 0\n"
        "b:\n0.2 0 0 0\n0 0.2 0 0\n0 0 0.2 0\n0 0 0 0.2\nstop: 0.4 0 0 0",
    ),
    "twins": TeachingModel(
        "A redundant state",
        "States 2 and 3 behave alike, so the rank is lower than the number of states.",
        "start: 1 0 0\na:\n0 0.5 0\n0.1 0 0\n0.1 0 0\nb:\n0 0 0.4\n0.5 0 0\n0.5 0 0\nstop: 0.1 0.4 0.4",
    ),
    "coin": TeachingModel(
        "One state", "A biased coin that forgets its past.", "start: 1\na: 0.5\nb: 0.3\nstop: 0.2"
    ),
    "endless": TeachingModel(
        "An HMM that never stops",
        "With no end, its values are the probabilities of starting with a string.",
        "start: 1 0\ntransitions:\n0.1 0.9\n0.7 0.3\nemissions:\n0.9 0.1\n0.2 0.8",
    ),
}
