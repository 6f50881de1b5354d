"""A learner from a Python file, played through a stand-in so that its faults stay its own."""

import os
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats
from permlearn_core.checks import number
from permlearn_core.errors import InputError, Positions
from permlearn_core.permutations.birkhoff.prediction import Draw
from permlearn_core.permutations.classroom.processes import Program
from permlearn_core.permutations.classroom.worker import Snapshot
from permlearn_core.permutations.learners import LearnerEntry
from permlearn_core.permutations.learners.base import Learner
from permlearn_core.permutations.learners.update import Update
from permlearn_core.permutations.shapes import Shape


def load_learner(path: str | os.PathLike[str], seconds: float = 10) -> LearnerEntry:
    """The subclass of `Learner` in a Python file, as an entry like those of `LEARNERS`, named for the file.

    The file runs in another process, so it cannot hang, end or alter this one. That is no sandbox: it may
    read and write whatever you may. A file that fails `check_learner` is refused with the reasons. Any
    later fault, a step longer than `seconds` included, is an `InputError` that names the trial.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = Path(folder, "ada.py").write_text("import sys\\nsys.exit(3)")
    ...     load_learner(Path(folder, "ada.py"))
    Traceback (most recent call last):
    permlearn_core.errors.InputError: ada.py cannot play. Line 2: SystemExit: 3
    """
    file, seconds = Path(path).absolute(), number(seconds, "seconds", 0.001, 10**6)
    try:
        program = Program(file, file.read_bytes(), seconds)
        declared = program.ask("check", seconds)
        kind = type(file.stem, (_StandIn,), declared | {"program": program})
        kind(2)  # Shows that its state can be pickled, which the contract does not ask.
    except OSError as error:
        raise InputError(f"{file.name} cannot be read: {error.strerror}.") from None
    except InputError as error:
        raise InputError(f"{file.name} cannot play. ", *error.args) from None
    return LearnerEntry(file.stem, f"The learner in {file.name}.", kind, {})


class _StandIn(Learner):
    """Holds the real learner's state, and has `program` do its thinking."""

    program: ClassVar[Program]

    def __init__(self, n: int | Shape) -> None:
        super().__init__(n)
        self._trial = 0
        self._take(self._ask("make", self.shape))

    def predict(self) -> Floats:
        return self._prediction

    def update(self, loss: ArrayLike) -> Update | None:
        answer: tuple[Snapshot, Update | None] = self._ask("update", self._state, np.asarray(loss, float))
        snapshot, update = answer
        self._take(snapshot)
        self._trial += 1
        return update

    def draw(self, rng: np.random.Generator, leading: int = 0) -> Draw:
        answer: tuple[Draw, np.random.Generator] = self._ask("draw", self._state, rng, leading)
        drawn, used = answer
        rng.bit_generator.state = used.bit_generator.state
        return drawn

    def bound(self, best_losses: Floats) -> Floats | None:
        bound: Floats | None = self._ask("bound", self._state, best_losses)
        return bound

    def estimates(self) -> Floats | None:
        return self._estimates

    def certificate(self) -> float | None:
        return self._certificate

    def _take(self, snapshot: Snapshot) -> None:
        self._state, self._prediction, self.eta, self.convergence = snapshot[:4]
        self._certificate, self._estimates = snapshot.certificate, snapshot.estimates

    def _ask(self, question: str, *arguments: object) -> Any:
        try:
            return self.program.ask(question, *arguments)
        except InputError as error:
            who = f", {type(self).__name__} failed. "
            raise InputError("In ", Positions("trial", [self._trial]), who, *error.args) from None
