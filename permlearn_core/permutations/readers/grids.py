"""Tables of ranks or scores, with a column for each item or, across, for each trial.

A block of columns fits if its rows run from 1. Other answers and other questions may stand beside it.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, compress, islice

import numpy as np

from permlearn_core.arrays import Floats
from permlearn_core.errors import InputError
from permlearn_core.permutations.limits import MOST_ITEMS
from permlearn_core.permutations.readers import places
from permlearn_core.permutations.readers.entries import Entries
from permlearn_core.permutations.readers.trials import ROW_ROLES, Schedule, one_per_row
from permlearn_core.tables import headings
from permlearn_core.tables.cells import folded
from permlearn_core.tables.keys import MOST_KEYS, Key, check_widths, complete_rows, row_numbers
from permlearn_core.tables.reading import Candidate, Options, quoted, weighed
from permlearn_core.tables.steps import span
from permlearn_core.tables.table import Table

_SAMPLE_CELLS = 3_000
_MOST_BLOCKS = 5_000
_SCORES, _PLACES = 8.0, 13.0


def grid_candidates(table: Table, options: Options) -> Iterator[Candidate]:
    sample = table.take(slice(None, None, len(table) // max(_SAMPLE_CELLS // len(table.names), 10) + 1))
    values, taken = places.glance(sample, range(len(table.names))), table.given(options, *ROW_ROLES)
    numeric = table.given(options, "columns")
    numeric = numeric or [column for column in table.of_kind("numbers", "clocks") if column not in taken]
    if len(numeric) > 5 and np.isin(values[:, numeric], (0, 1)).mean() > 0.8 > ("columns" in options):
        raise InputError(
            "The columns hold only 0 and 1, as in a one-hot table with a column for each item and rank. "
            "That format is not read. Export a column for each item, holding its rank."
        )
    if options.get("layout") != "across":
        # Labels such as "Choice 2" are ranks under headings that name the items.
        worded = [each for each in table.of_kind("text") if np.isfinite(values[:, each]).any()]
        for columns in (numeric, worded if table.has_header and "columns" not in options else []):
            for block, way, support in _by_row(table, values, columns, options) if columns[1:] else []:
                names, words = table.named(block), places.in_words({**way, **options})
                support -= 2.5 * headings.name_trials(names) + 3 * headings.name_places(names)
                label = f"{len(table):,} rows rank {span(table, block)}: {words}"
                yield Candidate({"layout": "ranks", "columns": names, **way}, label, support)
    if options.get("layout") != "ranks" and 1 < len(table) <= MOST_ITEMS and numeric[1:]:
        yield from _across(table, numeric, options)


def _by_row(
    table: Table, values: Floats, columns: list[int], options: Options
) -> Iterator[tuple[list[int], Options, float]]:
    """The blocks of these columns that could hold ranks or scores, how to take them, and their support."""
    is_fixed, label = "columns" in options, table.texts[table.codes[:, columns[0]].max()]
    pool = tuple(each for each in columns if is_fixed or _are_small(values[:, each], len(columns)))
    fits = {pool: _fit(values[:, pool], options)[0]}
    labels = {column for column in pool[:MOST_KEYS] if _is_label(table, column, values)}
    plain = tuple(column for column in pool if column not in labels)
    for block in [] if is_fixed or fits[pool] == 1 else {plain, *_blocks(table, values, pool)}:
        fits[block] = _fit(values[:, block], options)[0]
    is_worded = all(table.kinds[column] == "text" for column in columns)
    for block, fit in fits.items() if max(fits.values()) >= places.LIKE_PLACES else []:
        others = {other: len(table) * (fits[other] - fit) for other in fits if {*other} & {*block}}
        is_part = any({*block} < {*other} and fits[other] >= fit - 0.05 for other in others)
        if is_part or (fit < places.LIKE_PLACES and block != pool) or len(block) < 2:
            continue
        evidence = [
            (_PLACES - 8 * (1 - fit) * len(table) / (len(table) + 3), True),
            (-3, len(block) == 2),
            (-2.5, any(lead > (2.5 if {*other} < {*block} else 0.5) for other, lead in others.items())),
            (-2.5 if fit == 1 else -5, len(fits) > 1 and not labels.isdisjoint(block)),
            (3, is_worded and (headings.hints(label, "place") or not headings.words_in(label))),
        ]
        names, markings = table.named(block), _fit(values[:, block], options)[1]
        stems = {headings.stem(name) for name in names} - {""}
        unranked = [
            each
            for each in table.of_kind("empty")
            if block[0] < each < block[-1] or {headings.stem(table.names[each])} == stems
        ]
        items = list(block) if is_fixed else sorted({*block, *unranked})
        yield from ((items, {"better": "lower", **marks}, weighed(evidence)) for marks in markings)
        are_scores = all(headings.hints(name, "score") for name in headings.without_stem(names))
        if (
            fit < 0.75
            or are_scores
            or (markings == [{"unranked": [0]}] and not headings.hints(names[0], "place"))
        ):
            yield items, {"better": "higher"}, weighed(evidence) - 0.1
    if fits[pool] < 0.75 and (is_fixed or not is_worded):
        for items, less in [(columns, 0.0)] if is_fixed else _score_columns(table, values, columns):
            yield from ((items, way, _SCORES + less) for way, _ in places.directions(0))


def _fit(values: Floats, options: Options) -> tuple[float, list[dict[str, object]]]:
    if values.shape[1] < 2:
        return 0.0, [{}]
    return places.as_places(values.ravel(), np.arange(len(values)).repeat(values.shape[1]), options)


def _are_small(values: Floats, count: int) -> bool:
    """Whether they could be places among so many, as an age or a price could not."""
    values = values[np.isfinite(values) & ~np.isin(values, (99, 999, 9999))]
    return bool(2 * ((values > count + 1) | (values % 0.5 > 0)).sum() <= len(values) and (values > 0).any())


def _is_label(table: Table, column: int, values: Floats) -> bool:
    """Whether it numbers, dates or weighs its row. A magazine called Time has scores with fractions."""
    name = table.names[column]
    is_named = any(headings.means(name, role) for role in ("when", "trial", "owner", "count"))
    is_named = is_named and not any(map(str.isdecimal, name)) and not (values[:, column] % 1 > 0).any()
    is_index = row_numbers(table, column) and (len(table) > 3 or (table.has_header and name == "Column 1"))
    return is_named or is_index or headings.means(name, "weight")


def _blocks(table: Table, values: Floats, pool: tuple[int, ...]) -> set[tuple[int, ...]]:
    """Parts of the pool that may be a ranking: one question's, or the runs and the parts with a few columns
    left out whose rows best add up to 1 + 2 + ... ."""
    size, index = len(pool), np.arange(len(pool))
    runs = [(start <= index) & (index < stop) for start, stop in combinations(range(min(size, 100) + 1), 2)]
    left_out = islice(
        (gone for count in range(1, size - 1) for gone in combinations(index, count)), _MOST_BLOCKS
    )
    masks = np.ones((_MOST_BLOCKS if size < 300 else 0, size), bool)
    for mask, gone in zip(masks, left_out, strict=False):
        mask[list(gone)] = False
    masks = np.unique(np.vstack([masks, *runs]), axis=0)
    ranked = np.where((values[:, pool] > 0) & (values[:, pool] <= size), values[:, pool], 0)[:100]
    counts = (ranked > 0) @ masks.T.astype(float)
    adds_up = ((ranked @ masks.T == counts * (counts + 1) / 2) * np.minimum(counts / 2, 1)).mean(axis=0)
    best = np.lexsort((-masks.sum(axis=1), -adds_up.round(1)))
    blocks = {tuple(compress(pool, masks[each])) for each in best[:12] if adds_up[each] > 0.1}
    stems = [headings.stem(table.names[column]) for column in pool]
    blocks |= {tuple(compress(pool, [each == stem for each in stems])) for stem in list(set(stems))[:20]}
    return {block for block in blocks if len(block) > (2 if len(table) < 8 else 1)}


def _score_columns(table: Table, values: Floats, numeric: list[int]) -> Iterator[tuple[list[int], float]]:
    """Scores lie in one range, and are neither row numbers nor totals."""
    numeric = [column for column in numeric if np.isfinite(values[:, column]).any()]
    plain = [column for column in numeric if not _is_label(table, column, values)]
    filled = np.nan_to_num(values[:, plain])
    rest = filled.sum(axis=1, keepdims=True) - filled
    is_total = np.isclose(filled, rest) | np.isclose(filled, rest / max(len(plain) - 1, 1), atol=0.051)
    totals = {
        each for each, total in zip(plain, is_total.all(axis=0), strict=True) if total and len(plain) > 2
    }
    plain, numeric = ([each for each in columns if each not in totals] for columns in (plain, numeric))
    if len(numeric) < 2:
        return
    low, high = (np.median(end(values[:, plain or numeric], axis=0)) for end in (np.nanmin, np.nanmax))
    alike = {
        each for each in numeric if np.nanmin(values[:, each]) <= high and np.nanmax(values[:, each]) >= low
    }
    families = [sorted(family) for family in headings.series(table.names) if set(family) < set(numeric)]
    choices = [([each for each in plain if each in alike], 0.0), (plain, -1.0), (sorted(alike), -2.1)]
    yield from (
        (columns, less) for columns, less in [*choices, *((each, 0.5) for each in families)] if columns[1:]
    )


def _across(table: Table, numeric: list[int], options: Options) -> Iterator[Candidate]:
    named = [Key.of(table, table.columns(options["item"]))] if "item" in options else []
    named = named or [
        key for each in table.of_kind("text")[:5] if (key := Key.of(table, [each])).count == len(table)
    ]
    if not named or not (table.has_header or "layout" in options):
        return
    item = max(named, key=lambda key: key.hints("item"))
    values = np.full((len(table), len(table.names)), np.nan)
    values[:, numeric] = places.glance(table, numeric)
    choices = [(numeric, 0.0)] if "columns" in options else list(_score_columns(table, values, numeric))
    if "columns" not in options:
        summaries = [
            each
            for each in numeric
            if headings.means(table.names[each], "place") and not any(map(str.isdecimal, table.names[each]))
        ]
        placed = [
            each for each in numeric if each not in summaries and _fit(values[:, [each]].T, {})[0] >= 0.6
        ]
        choices += [(placed, -1.0)] if 2 * len(placed) > max(len(numeric), 2) else []
    for columns, less in choices:
        names = table.named(columns)
        fit, markings = _fit(values[:, columns].T, options)
        less += (2.5 if headings.name_trials(names) else -1.5) + (item.hints("item") or item.hints("group"))
        less -= 2.5 if item.hints("trial") or item.hints("owner") else 0
        ways = (
            [({"better": "lower", **marks}, _PLACES + 1 - 14 * (1 - fit)) for marks in markings]
            if fit > 0.75
            else []
        )
        for way, support in ways or [(way, _SCORES - 1) for way, _ in places.directions(0)]:
            yield Candidate(
                {"layout": "across", "item": item.option, "columns": names, **way},
                f"{item.counted('item')} are ranked in each of {span(table, columns)}: "
                + places.in_words({**way, **options}),
                support + less - (3 if len(columns) == 2 else 0),
            )


def grid_entries(table: Table, options: Options) -> Entries:
    check_widths(table)
    columns, is_across = table.columns(options["columns"]), options["layout"] == "across"
    names = headings.without_stem(table.named(columns))
    if is_across:
        table = table.take(complete_rows(table, table.columns(options["item"]), options))
    rows, place = np.indices((len(table), len(columns)))
    trial, item = (place, rows) if is_across else (rows, place)
    values = places.results(table, columns, trial, options)
    values[np.isinf(values)] = np.nan  # Here a mark may as well mean that the item took no part.
    if is_across:
        key = Key.of(table, table.columns(options["item"]))
        schedule = Schedule(np.arange(len(columns)), np.array(names, dtype=object))
        item, names = key.of_row[item], key.names().tolist()
    else:
        _check_named_once(table, columns)
        names = names if table.has_header else [f"Item {number + 1}" for number in range(len(columns))]
        schedule = one_per_row(table, np.isfinite(values).sum(axis=1) > 0, columns, options, values)
    cut_short = None if _fit(values[:100], {})[0] >= places.LIKE_PLACES and not is_across else False
    notes = [f"A {places.in_words(options).replace(' is', ' number is', 1)}."]
    lines = table.lines[rows.ravel()]
    return Entries(trial.ravel(), item.ravel(), values.ravel(), lines, names, schedule, cut_short, notes)


def _check_named_once(table: Table, columns: Sequence[int]) -> None:
    seen = set()
    for column in columns:
        name = table.names[column].partition(" (column ")[0]
        if folded(name) in seen:
            raise InputError(f"Two columns are named {quoted(name)}. Rename one, or leave it out.")
        seen.add(folded(name))
