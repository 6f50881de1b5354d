"""The learners on offer: our own, and a class's from the folder that the command line names."""

import os
from collections import ChainMap
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote

from permlearn_core import InputError, permutations
from permlearn_core.permutations import LEARNERS, Learner, LearnerEntry, PermELearn

ENROLLED: dict[str, LearnerEntry] = {}
"""The class's, by their names in links. Their labels come from files, so they are to be kept as text."""
OFFERED = ChainMap(ENROLLED, LEARNERS)  # type: ignore[arg-type]
REFUSED: list[str] = []
"""Why each of the folder's other files cannot play."""

_files: dict[str, str] = {}


def enrol(folder: Path) -> Iterator[str]:
    """Check each Python file in `folder`, but for hidden ones and helpers such as _tools.py, and report."""
    paths = sorted(path for path in folder.glob("*.py") if not path.name.startswith(("_", ".")))
    if not paths:
        yield f"{folder} has no Python files with learners."
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for path, loading in [(path, pool.submit(permutations.load_learner, path)) for path in paths]:
            try:
                entry = loading.result()
            except InputError as error:
                REFUSED.append(error.on_screen)
                yield error.on_screen
            else:
                # With their suffix, a name and a label can never be those of one of our own.
                name = quote(path.name)
                ENROLLED[name] = LearnerEntry(path.name, entry.description, entry.build, entry.tuned)
                _files[name] = f"{folder.name}/{path.name}"
                yield f"{path.name} plays."


def label_of(name: str) -> str:
    """A race that was run from Python may have any names."""
    return OFFERED[name].label if name in OFFERED else name


def name_of(learner: Learner) -> str:
    """Its name in `OFFERED`, or else that of its class."""
    if type(learner) is PermELearn:
        return "self_tuning" if learner.self_tuning else "fixed_share" if learner.share else "permelearn"
    kind = type(learner)
    return next((name for name, entry in OFFERED.items() if entry.build is kind), kind.__name__)


def entry_code(name: str) -> str:
    """`OFFERED[name]` in Python, run from beside the class's folder."""
    if name in ENROLLED:
        return f"permutations.load_learner({_files[name]!r})"
    return f"permutations.LEARNERS[{name!r}]"


def entries_code(names: list[str], suffix: str = "") -> str:
    """A dict from each label to `entry_code`, and then `suffix`."""
    lines = (f"    {OFFERED[name].label!r}: {entry_code(name)}{suffix},\n" for name in names)
    return f"{{\n{''.join(lines)}}}"
