"""Asking the process that runs a learner's file, and starting another when that one is busy or lost."""

import atexit
import os
import pickle
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import permlearn_core
from permlearn_core.errors import InputError
from permlearn_core.permutations.classroom import worker
from permlearn_core.pulse import count_seconds

_MOST_IDLE = 6
_LONGEST_EXPLANATION = 600

_idle: list["_Process"] = []
_lock = threading.Lock()


@dataclass(eq=False)
class Program:
    """A file's `source`, as it was when it was read. A step may take `seconds`."""

    path: Path
    source: bytes
    seconds: float

    def ask(self, question: str, *arguments: object) -> Any:
        """Call a method of `worker.Answers`. However that fails, the error is an `InputError`."""
        process = self._take()
        try:
            answer, failure, seconds = process.exchange(question, arguments)
        except BaseException:
            process.end()
            raise
        with _lock:
            _idle.append(process)
            if len(_idle) > _MOST_IDLE:
                _idle.pop(0).end()
        if failure:
            raise InputError(failure[:_LONGEST_EXPLANATION].replace(f"{self.path.parent}{os.sep}", ""))
        count_seconds(seconds)
        return answer

    def _take(self) -> "_Process":
        with _lock:
            for process in _idle:
                if process.program is self and process.is_alive:
                    _idle.remove(process)
                    return process
        return _Process(self)


class _Process:
    def __init__(self, program: Program) -> None:
        self.program, self._unsent = program, pickle.dumps((program.path, program.source))
        paths = [str(Path(permlearn_core.__file__).parents[1]), os.environ.get("PYTHONPATH")]
        self._child = subprocess.Popen(
            # -P keeps the working folder, which may be the class's, off the front of the path.
            [sys.executable, "-P", "-B", "-c", f"from {worker.__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths)), "OMP_NUM_THREADS": "1"},
        )

    @property
    def is_alive(self) -> bool:
        return self._child.poll() is None

    def exchange(self, question: str, arguments: object) -> Any:
        requests, replies, seconds = self._child.stdin, self._child.stdout, self.program.seconds
        assert requests is not None
        assert replies is not None
        start = time.monotonic()
        try:
            requests.write(self._unsent + pickle.dumps((question, arguments, seconds)))
            requests.flush()
            self._unsent = b""
            return pickle.load(replies)
        except (EOFError, OSError):
            # 1 is the status with which the worker's watchdog ends it.
            if (status := self._child.wait()) == 1 and time.monotonic() - start >= seconds:
                raise InputError(f"It gave no answer for {seconds:g} seconds, and was stopped.") from None
            raise InputError(f"It ended its Python process, with status {status}.") from None
        except (pickle.UnpicklingError, ImportError, AttributeError):
            raise InputError(
                "It returned an object of a class of its own, which the game cannot read."
            ) from None

    def end(self) -> None:
        self._child.kill()
        with suppress(OSError), self._child:  # Leaving the block closes the pipes, and waits.
            pass


@atexit.register
def _end_idle() -> None:
    while _idle:
        _idle.pop().end()
