"""PrefLib's soc, soi, toc and toi files."""

import re
from array import array
from collections import Counter
from collections.abc import Mapping

import numpy as np

from permlearn_core.checks import whole_number
from permlearn_core.errors import InputError
from permlearn_core.permutations.limits import MOST_TRIALS
from permlearn_core.permutations.readers.entries import Entries
from permlearn_core.permutations.readers.trials import Schedule
from permlearn_core.tables.delimited import first_lines
from permlearn_core.tables.files import File
from permlearn_core.tables.reading import quoted

_MOST_DECLARED_ITEMS = 1_000_000
_ID = r"\d{1,18}"
_GROUP = rf"(?:{_ID}|\{{(?:{_ID}(?:,{_ID})*+)?\}})"
_ORDER = re.compile(rf"({_ID}):({_GROUP}(?:,{_GROUP})*+)?,?")
_FIELD = re.compile(r"^[^\S\n]*#[^\S\n]*([A-Za-z][^:\n]*):(.*)", re.MULTILINE)
_SIGN = re.compile(r"#\s*(NUMBER\s+ALTERNATIVES|ALTERNATIVE\s+NAME)|\d+:\s+\{?\d+,", re.IGNORECASE)


def is_preflib(file: File, text: str) -> bool:
    return file.suffix in (".soc", ".soi", ".toc", ".toi") or any(map(_SIGN.match, first_lines(text)))


def preflib_entries(text: str) -> Entries:
    fields = {" ".join(key.upper().split()): value.strip() for key, value in _FIELD.findall(text)}
    counts, lines, lengths = [], array("q"), array("q")
    ids, places = array("q"), array("q")
    for number, line in enumerate(text.split("\n"), 1):
        if (line := line.strip()) and not line.startswith("#"):
            count, line_ids, line_places = _order(line, number)
            counts.append(count)
            lines.append(number)
            lengths.append(len(line_ids))
            ids.extend(line_ids)
            places.extend(line_places)
    _check_voters(sum(counts), _declared(fields, "NUMBER VOTERS"))
    ranking = np.repeat(np.arange(len(lines)), lengths)
    item, line_of = np.array(ids, np.intp), np.array(lines, np.intp)[ranking]

    n = _declared(fields, "NUMBER ALTERNATIVES") or int(item.max(initial=0))
    whole_number(n, "The number of items", 1, _MOST_DECLARED_ITEMS)
    first_id = 0 if "ALTERNATIVE NAME 0" in fields else 1
    if (unknown := (item < first_id) | (item >= n + first_id)).any():
        at = int(unknown.argmax())
        raise InputError(
            f"Line {line_of[at]} ranks item {item[at]}, but the header declares {n} items, "
            f"numbered from {first_id}. Correct the line or the header."
        )
    if fields.get("DATA TYPE", "").lower() in ("soc", "toc") and min(lengths) < n:
        at = int(np.argmin(lengths))
        raise InputError(
            f"Line {lines[at]} ranks {lengths[at]} of {n} items, but the DATA TYPE promises complete "
            "rankings. Complete the line, or make the type soi or toi."
        )

    schedule = Schedule(np.repeat(np.arange(len(counts)), counts), timed=False)
    names = _names(fields, range(first_id, first_id + n))
    return Entries(ranking, item - first_id, np.array(places, np.float64), line_of, names, schedule, None)


def _order(line: str, number: int) -> tuple[int, list[int], list[int]]:
    """The count, the items, and each item's place."""
    match = None if re.search(r"\d\s+\d", line) else _ORDER.fullmatch("".join(line.split()))
    if not match:
        raise InputError(
            f"Line {number}, {quoted(line)}, is not a PrefLib ranking. Write it like “3: 2,{{1,4}},3”: "
            "a count, then the items from best to worst, with braces around ties."
        )
    order = match[2] or ""
    if "{" not in order:
        ids = list(map(int, order.split(","))) if order else []
        return int(match[1]), ids, list(range(len(ids)))
    groups = [re.findall(r"\d+", group) for group in re.findall(r"\{[^}]*\}|\d+", order)]
    places = [place for place, group in enumerate(groups) for _ in group]
    return int(match[1]), [int(member) for group in groups for member in group], places


def _declared(fields: Mapping[str, str], key: str) -> int | None:
    if not (value := fields.get(key)):
        return None
    if not re.fullmatch(_ID, value):
        raise InputError(f"The header's {key} must be a whole number, not {quoted(value)}.")
    return int(value)


def _check_voters(voters: int, declared: int | None) -> None:
    if not voters:
        raise InputError("The file holds no rankings.")
    if voters > MOST_TRIALS:
        raise InputError(f"The file counts {voters:,} voters, over the limit of {MOST_TRIALS:,} trials.")
    if declared not in (None, voters):
        raise InputError(
            f"The header declares {declared:,} voters, but the lines count {voters:,}. "
            "Check that the file is whole, or correct NUMBER VOTERS."
        )


def _names(fields: Mapping[str, str], ids: range) -> list[str]:
    """Numbers, not names, tell PrefLib's items apart, so namesakes get theirs added."""
    names = [fields.get(f"ALTERNATIVE NAME {each}") or f"Item {each}" for each in ids]
    uses = Counter(names)
    return [f"{name} ({each})" if uses[name] > 1 else name for each, name in zip(ids, names, strict=True)]
