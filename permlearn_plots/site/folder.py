"""Writing into a folder that may hold other things. Only what an earlier export wrote is replaced."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from permlearn_core import InputError

ASSETS = "permlearn-files"
RECORD = f"{ASSETS}/written.txt"
_HEADING = "Files written by `permlearn export`, which may replace or remove them while they are unchanged."
_MOST_NAMED = 5


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """`files` go by their paths in `folder`. If another's file is in the way of one, none is written."""
    folder = folder.resolve()
    recorded = _read_record(folder)
    wanted = {(digest(content), name) for name, content in files.items()}
    ours = recorded | wanted
    if blocked := [name for name in files if not _is_free(folder, name, ours)]:
        raise _in_the_way(folder, blocked)

    (folder / ASSETS).mkdir(parents=True, exist_ok=True)
    _write_record(folder, ours)  # First, so that the next export can finish one that was cut short.
    for name, content in files.items():
        _write(folder / name, content)
    for name in {name for _, name in recorded} - files.keys():
        if _is_free(folder, name, recorded):
            (folder / name).unlink(missing_ok=True)
    _write_record(folder, wanted)


def _is_free(folder: Path, name: str, ours: set[tuple[str, str]]) -> bool:
    path = folder / name
    if path.parent not in (folder, folder / ASSETS) or path.resolve() != path:
        return False  # Through `..` or a symbolic link, it is somewhere else.
    return not path.exists() or (path.is_file() and (digest(path.read_bytes()), name) in ours)


def _read_record(folder: Path) -> set[tuple[str, str]]:
    path = folder / RECORD
    if path.resolve() != path:
        raise _in_the_way(folder, [ASSETS])
    if not path.exists():
        return set()
    heading, *lines = path.read_text(encoding="utf-8", errors="replace").splitlines() or [""]
    if heading != _HEADING:
        raise _in_the_way(folder, [RECORD])
    return {(known, name) for known, _, name in (line.partition(" ") for line in lines)}


def _write_record(folder: Path, entries: Iterable[tuple[str, str]]) -> None:
    lines = [_HEADING, *(f"{known} {name}" for known, name in sorted(entries, key=lambda entry: entry[1]))]
    _write(folder / RECORD, "".join(f"{line}\n" for line in lines).encode())


def _write(path: Path, content: bytes) -> None:
    """Whole or not at all, since half a file would look like someone else's."""
    draft = path.with_name(f"{path.name}.{digest(content)}.part")
    draft.write_bytes(content)
    draft.replace(path)


def _in_the_way(folder: Path, names: list[str]) -> InputError:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return InputError(
        f"Nothing was written: {folder} has {', '.join(names[:_MOST_NAMED])}{more}, which PermLearn did not "
        "write, or which has been changed since. Move that away, or choose another folder."
    )
