"""The process that runs one learner's file. It answers pickled requests on its standard input.

It keeps no learner between requests: each one brings the learner's state, and takes the new state away. So a
process can be lost at any time, and a copy of a learner is a copy of some bytes.
"""

import faulthandler
import inspect
import os
import pickle
import sys
import time
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, TypeAlias

import cloudpickle
import numpy as np
from numpy.typing import NDArray

from permlearn_core.arrays import Floats
from permlearn_core.convergence import Convergence
from permlearn_core.errors import InputError
from permlearn_core.permutations.birkhoff.prediction import Draw
from permlearn_core.permutations.game.contract import check_learner
from permlearn_core.permutations.learners.base import Learner
from permlearn_core.permutations.learners.update import Update
from permlearn_core.permutations.shapes import Shape
from permlearn_core.pulse import Meter

Pickled: TypeAlias = NDArray[np.uint8]
"""An array rather than bytes, as a run spaces its checkpoints by the size of a learner's arrays."""

_MODULE = "learner_from_a_file"
_DECLARED = ("comparator", "feedback", "any_shape", "estimated")
_STEPS_TO_CHECK = 12
"""The whole contract may take as long as this many of the slowest steps allowed."""


class Snapshot(NamedTuple):
    """A pickled learner, and all that the game may ask of it before its next update."""

    state: Pickled
    prediction: Floats
    eta: float | None
    convergence: Convergence
    certificate: float | None
    estimates: Floats | None

    @classmethod
    def of(cls, learner: Learner) -> "Snapshot":
        prediction = np.array(learner.predict(), dtype=float)
        numbers = (learner.eta, learner.certificate())
        eta, certificate = (None if number is None else float(number) for number in numbers)
        own, estimates = learner.convergence, _floats(learner.estimates())
        record = Convergence(int(own.steps), float(own.error), float(own.tolerance))
        state = np.frombuffer(cloudpickle.dumps(learner), np.uint8)
        return cls(state, prediction, eta, record, certificate, estimates)


class Answers:
    """What can be asked about the learner in a file."""

    def __init__(self, path: Path, source: bytes) -> None:
        module = sys.modules[_MODULE] = ModuleType(_MODULE)
        module.__file__ = str(path)
        sys.path.append(str(path.parent))  # Last, so that a classmate's random.py hides nothing.
        exec(compile(source, path, "exec"), vars(module))
        self._kind = _learner_in(module)

    def check(self, seconds: float) -> dict[str, object]:
        """What the learner declares about itself, if it keeps the contract."""
        deadline = time.monotonic() + _STEPS_TO_CHECK * seconds

        def extend(*_: int) -> None:
            if time.monotonic() > deadline:
                raise TimeoutError(f"small games took over {_STEPS_TO_CHECK * seconds:g} seconds")
            _die_after(seconds)

        with Meter(extend):
            report = check_learner(self._kind)
        if not report:
            raise InputError(" ".join(dict.fromkeys(report.failures.values())))
        learner = self._kind(2)
        return {name: getattr(learner, name) for name in _DECLARED}

    def make(self, shape: Shape) -> Snapshot:
        return Snapshot.of(self._kind(shape.n if shape.is_square else shape))

    def update(self, state: Pickled, loss: Floats) -> tuple[Snapshot, Update | None]:
        learner = pickle.loads(state.data)
        update = learner.update(loss)
        return Snapshot.of(learner), update if isinstance(update, Update) else None

    def draw(
        self, state: Pickled, rng: np.random.Generator, leading: int
    ) -> tuple[Draw, np.random.Generator]:
        drawn = pickle.loads(state.data).draw(rng, leading)
        if not isinstance(drawn, Draw):
            raise InputError(f"`draw` must return a Draw, not a {type(drawn).__name__}.")
        return drawn, rng

    def bound(self, state: Pickled, best_losses: Floats) -> Floats | None:
        bound = _floats(pickle.loads(state.data).bound(best_losses))
        return None if bound is None else np.broadcast_to(bound, best_losses.shape)


def _learner_in(module: ModuleType) -> type[Learner]:
    """The one that the file defines, not counting those that another of them builds on."""
    defined = {
        value
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Learner) and value.__module__ == _MODULE
    }
    final = [kind for kind in defined if not any(kind in other.__mro__[1:] for other in defined)]
    if not final:
        raise InputError("It defines no subclass of permutations.Learner.")
    if len(final) > 1:
        names = ", ".join(sorted(kind.__name__ for kind in final))
        raise InputError(f"It defines several learners ({names}). Give each a file of its own.")
    if inspect.isabstract(final[0]):
        raise InputError(f"{final[0].__name__} lacks {' and '.join(sorted(final[0].__abstractmethods__))}.")
    return final[0]


def _floats(values: Any) -> Floats | None:
    return None if values is None else np.array(values, dtype=float)


def _die_after(seconds: float) -> None:
    """This watchdog needs no turn at the interpreter, so it also ends a loop inside a library."""
    faulthandler.dump_traceback_later(seconds, exit=True)


def _explained(error: BaseException, path: Path) -> str:
    lines = [step.lineno for step in traceback.extract_tb(error.__traceback__) if step.filename == str(path)]
    cause = error.on_screen if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    cause = cause.removesuffix(": ")
    return f"Line {lines[-1]}: {cause}" if lines else cause


def serve() -> None:
    """The first message is the file. Each reply is an answer, why there is none, and the processor time."""
    requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    for standard in (0, 1):  # The learner's own `input` and `print` must not touch the messages.
        os.dup2(os.open(os.devnull, os.O_RDWR), standard)
    path, source = pickle.load(requests)
    answers = None
    while requests.peek(1):
        question, arguments, seconds = pickle.load(requests)
        _die_after(seconds)
        try:
            answers = answers or Answers(path, source)
            start = time.process_time()
            answer = getattr(answers, question)(*arguments)
            reply = pickle.dumps((answer, "", time.process_time() - start))
        except BaseException as error:  # Whatever a learner raises is a finding about it, `exit()` included.
            reply = pickle.dumps((None, _explained(error, path), 0.0))
        faulthandler.cancel_dump_traceback_later()
        replies.write(reply)
        replies.flush()
