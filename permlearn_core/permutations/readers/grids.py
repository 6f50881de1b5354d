"""Tables of ranks or scores, with a column for each item or, across, for each trial.

A block of columns fits if its rows run from 1. Other answers and other questions may stand beside it.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, compress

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
from permlearn_core.tables.reading import Options, Proposal, quoted, weighed
from permlearn_core.tables.steps import span
from permlearn_core.tables.table import Table

_SAMPLE_CELLS = 3_000
_MOST_BLOCKS = 5_000
_SCORES, _PLACES = 8.0, 13.0


def grid_candidates(table: Table, options: Options) -> Iterator[Proposal]:
    sample = table.take(slice(None, None, len(table) // max(_SAMPLE_CELLS // len(table.names), 10) + 1))
    values, taken = places.glance(sample, range(len(table.names))), table.given(options, *ROW_ROLES)
    numeric = table.given(options, "columns")
    numeric = numeric or [column for column in table.of_kind("numbers", "clocks") if column not in taken]
    flags = [each for each in numeric if np.isin(values[:, each], (0, 1)).all() and _is_numbered(table, each)]
    if len(flags) > max(5, len(table.names) - 4) and "columns" not in options:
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
                support -= weighed([(2.5, headings.name_trials(names)), (3, headings.name_places(names))])
                label = f"{len(table):,} rows rank {span(table, block)}: {words}"
                yield Proposal({"layout": "ranks", "columns": names, **way}, label, support)
    if options.get("layout") != "ranks" and 1 < len(table) <= MOST_ITEMS and numeric[1:]:
        yield from _across(table, numeric, options)


def _by_row(
    table: Table, values: Floats, columns: list[int], options: Options
) -> Iterator[tuple[list[int], Options, float]]:
    """The blocks of these columns that could hold ranks or scores, how to take them, and their support."""
    is_fixed, label = "columns" in options, table.texts[table.codes[:, columns[0]].max()]
    pool = tuple(each for each in columns if is_fixed or _could_be_places(table, each, values, len(columns)))
    fits = {pool: _fit(values[:, pool], options)[0]}
    labels = {column for column in pool[:MOST_KEYS] if _is_label(table, column, values)}
    plain = tuple(column for column in pool if column not in labels)
    for block in [] if is_fixed or fits[pool] == 1 else {plain, *_blocks(table, values, pool)}:
        fits[block] = _fit(values[:, block], options)[0]
    empty = table.of_kind("empty")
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
        asked = {each for each in empty if {headings.stem(table.names[each])} == stems}
        unranked = asked.union(each for each in empty if block[0] < each < block[-1])
        items = list(block) if is_fixed else sorted({*block, *unranked})
        yield from ((items, {"better": "lower", **marks}, weighed(evidence)) for marks in markings)
        are_scores = all(headings.hints(name, "score") for name in headings.without_stem(names))
        may_be_points = markings == [{"unranked": [0]}] and not headings.hints(names[0], "place")
        if fit < 0.75 or are_scores or may_be_points:
            yield items, {"better": "higher"}, weighed(evidence) - 0.1
    if fits[pool] < 0.75 and (is_fixed or not is_worded):
        for items, less in [(columns, 0.0)] if is_fixed else _score_columns(table, values, columns):
            yield from ((items, way, _SCORES + less) for way, _ in places.directions(0))


def _fit(values: Floats, options: Options) -> tuple[float, list[dict[str, object]]]:
    if values.shape[1] < 2:
        return 0.0, [{}]
    return places.as_places(values.ravel(), np.arange(len(values)).repeat(values.shape[1]), options)


def _could_be_places(table: Table, column: int, values: Floats, count: int) -> bool:
    """Among so many, as an age, a price or a status that is always 0 could not."""
    known = values[np.isfinite(values[:, column]) & ~np.isin(values[:, column], places.HIGH_MARKS), column]
    are_small = 2 * ((known > count + 1) | (known % 0.5 > 0)).sum() <= len(known)
    return bool(are_small and ((known > 0).any() or np.ptp(table.codes[:, column])))


def _is_numbered(table: Table, column: int) -> bool:
    return table.has_header and any(map(str.isdecimal, table.names[column]))


def _is_label(table: Table, column: int, values: Floats) -> bool:
    """Whether it numbers, dates or weighs its row. A magazine called Time has scores with fractions."""
    name = table.names[column]
    is_named = any(headings.means(name, role) for role in ("when", "trial", "owner", "count"))
    is_named = is_named and not _is_numbered(table, column) and not (values[:, column] % 1 > 0).any()
    is_index = row_numbers(table, column) and (len(table) > 3 or (table.has_header and name == "Column 1"))
    return is_named or is_index or headings.means(name, "weight")


def _blocks(table: Table, values: Floats, pool: tuple[int, ...]) -> set[tuple[int, ...]]:
    """Parts of the pool that may be a ranking: one question's, or the runs and the parts with a few columns
    left out whose rows best add up to 1 + 2 + ... ."""
    size, index = len(pool), np.arange(len(pool))
    runs = [(start <= index) & (index < stop) for start, stop in combinations(range(min(size, 100) + 1), 2)]
    left_out = (gone for count in range(1, size - 1) for gone in combinations(index, count))
    masks = np.ones((min(2**size, _MOST_BLOCKS) if size < 300 else 0, size), bool)
    for mask, gone in zip(masks, left_out, strict=False):
        mask[list(gone)] = False
    masks = np.unique(np.vstack([masks, *runs]), axis=0)
    ranked = np.where((values[:, pool] > 0) & (values[:, pool] <= size), values[:, pool], 0)[:100]
    counts = (ranked > 0) @ masks.T.astype(float)
    adds_up = ((ranked @ masks.T == counts * (counts + 1) / 2) * np.minimum(counts / 2, 1)).mean(axis=0)
    best = np.lexsort((-masks.sum(axis=1), -adds_up.round(1)))
    blocks = {tuple(compress(pool, masks[each])) for each in best[:12] if adds_up[each] > 0.1}
    stems = [headings.stem(table.names[column]) for column in pool]
    blocks |= {tuple(compress(pool, [each == stem for each in stems])) for stem in sorted(set(stems))[:20]}
    return {block for block in blocks if len(block) > (2 if len(table) < 8 else 1)}


def _score_columns(table: Table, values: Floats, numeric: list[int]) -> Iterator[tuple[list[int], float]]:
    """Scores lie in one range, and are neither row numbers nor totals."""
    numeric = [column for column in numeric if np.isfinite(values[:, column]).any()]
    plain = [column for column in numeric if not _is_label(table, column, values)]
    if len(numeric) < 2:
        return
    filled = np.nan_to_num(values[:, plain or numeric])
    rest, slack = filled.sum(axis=1, keepdims=True) - filled, filled.std(axis=1).mean() / 20
    is_total = np.isclose(filled, rest) | (np.abs(filled - rest / max(len(plain) - 1, 1)) < slack)
    plain = list(compress(plain, ~is_total.all(axis=0))) if min(filled.shape) > 2 else plain
    lows, highs = np.nanmin(values[:, numeric], axis=0), np.nanmax(values[:, numeric], axis=0)
    usual = np.isin(numeric, plain or numeric)
    alike = list(compress(numeric, (lows <= np.median(highs[usual])) & (highs >= np.median(lows[usual]))))
    choices = [(sorted({*plain} & {*alike}), 0.0), (plain, -1.0), (alike, -2.1)]
    choices += [(sorted(family), 0.5) for family in headings.series(table.names) if {*family} < {*numeric}]
    yield from (choice for choice in choices if len(choice[0]) > 1)


def _across(table: Table, numeric: list[int], options: Options) -> Iterator[Proposal]:
    keys = [Key.of(table, [column]) for column in table.of_kind("text")[:5]]
    named = [key for key in keys if key.count == len(table)]
    named = [Key.of(table, table.columns(options["item"]))] if "item" in options else named
    if not named or not (table.has_header or options.get("layout")):
        return
    item = max(named, key=lambda key: key.hints("item"))
    values = np.full((len(table), len(table.names)), np.nan)
    values[:, numeric] = places.glance(table, numeric)
    choices = [(numeric, 0.0)] if "columns" in options else list(_score_columns(table, values, numeric))
    if "columns" not in options:
        overall = {each for each in numeric if headings.means(table.names[each], "place")}
        trials = [each for each in numeric if each not in overall or _is_numbered(table, each)]
        placed = [each for each in trials if _fit(values[:, [each]].T, {})[0] >= 0.6]
        choices += [(placed, -1.0)] if 2 * len(placed) > max(len(numeric), 2) else []
    for columns, less in choices:
        names, (fit, markings) = table.named(columns), _fit(values[:, columns].T, options)
        evidence = [
            (less + (_PLACES + 1 - 14 * (1 - fit) if fit > 0.75 else _SCORES - 1), True),
            (2.5 if headings.name_trials(names) else -1.5, True),
            (1, item.hints("item") or item.hints("group")),
            (-2.5, item.hints("trial") or item.hints("owner")),
            (-3, len(columns) == 2),
        ]
        as_places = [{"better": "lower", **marks} for marks in markings]
        for way in as_places if fit > 0.75 else [way for way, _ in places.directions(0)]:
            words = places.in_words({**way, **options})
            label = f"{item.counted('item')} are ranked in each of {span(table, columns)}: {words}"
            roles = {"layout": "across", "item": item.option, "columns": names}
            yield Proposal({**roles, **way}, label, weighed(evidence))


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
    notes = [f"In the columns, {places.in_words(options)}."]
    lines = table.lines[rows.ravel()]
    return Entries(trial.ravel(), item.ravel(), values.ravel(), lines, names, schedule, cut_short, notes)


def _check_named_once(table: Table, columns: Sequence[int]) -> None:
    seen = set()
    for column in columns:
        name = table.names[column].partition(" (column ")[0]
        if folded(name) in seen:
            raise InputError(f"Two columns are named {quoted(name)}. Rename one, or leave it out.")
        seen.add(folded(name))
