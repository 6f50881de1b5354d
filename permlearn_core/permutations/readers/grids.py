"""Tables of ranks or scores, with a column for each item or, across, for each trial.

A block of columns fits if its rows run from 1. Other answers and other questions may stand beside it.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, compress, product

import numpy as np

from permlearn_core.arrays import Floats
from permlearn_core.errors import InputError
from permlearn_core.permutations.limits import MOST_ITEMS
from permlearn_core.permutations.readers import places
from permlearn_core.permutations.readers.entries import Entries
from permlearn_core.permutations.readers.trials import ROW_ROLES, Schedule, one_per_row
from permlearn_core.tables import headings
from permlearn_core.tables.cells import folded
from permlearn_core.tables.headings import hints, means
from permlearn_core.tables.keys import MOST_KEYS, Key, check_widths, complete_rows, row_numbers
from permlearn_core.tables.reading import Options, Proposal, certainty, quoted, weighed
from permlearn_core.tables.steps import span
from permlearn_core.tables.table import Table

_SAMPLE_CELLS = 3_000
_MOST_BLOCKS = 5_000
_SCORES = 4.5


def rank_proposals(table: Table, options: Options) -> Iterator[Proposal]:
    sample = table.take(slice(None, None, len(table) // max(_SAMPLE_CELLS // len(table.names), 10) + 1))
    values, numeric = places.glance(sample, range(len(table.names))), _numeric(table, options)
    blocks, scores = {tuple(numeric)}, [(numeric, 0.0)]
    if "columns" not in options:
        _refuse_one_hot(table, values, numeric)
        # Labels such as "Choice 2" are ranks under headings that name the items.
        worded = [each for each in table.of_kind("text") if np.isfinite(values[:, each]).any()]
        blocks = _blocks(table, values, numeric) | _blocks(table, values, worded if table.has_header else [])
        scores = _score_columns(table, values, numeric)
    found = list(_as_ranks(table, values, sorted(block for block in blocks if block[1:]), options))
    ranked = {column for block, _, _ in found for column in block}
    for (block, less), way in product(scores, (places.LOWER, places.HIGHER)):
        found += [(block, way, _SCORES + less - 3 * bool(ranked & {*block}))] if block[1:] else []
    for block, way, support in found:
        names = table.named(block)
        support -= weighed([(2.5, headings.name_trials(names)), (3, headings.name_places(names))])
        label = f"{len(table):,} rows rank {span(table, block)}: {places.in_words({**way, **options})}"
        yield Proposal({"layout": "ranks", "columns": names, **way}, label, support)


def _numeric(table: Table, options: Options) -> list[int]:
    taken = table.given(options, *ROW_ROLES)
    free = [column for column in table.of_kind("numbers", "clocks") if column not in taken]
    return table.given(options, "columns") or free


def _refuse_one_hot(table: Table, values: Floats, numeric: list[int]) -> None:
    flags = [each for each in numeric if np.isin(values[:, each], (0, 1)).all() and _is_numbered(table, each)]
    if len(flags) > max(5, len(table.names) - 4):
        raise InputError(
            "The columns hold only 0 and 1, as in a one-hot table with a column for each item and rank. "
            "That format is not read. Export a column for each item, holding its rank."
        )


def _as_ranks(
    table: Table, values: Floats, blocks: list[tuple[int, ...]], options: Options
) -> Iterator[tuple[list[int], Options, float]]:
    """Each block that fits, a way to take it, and its support. Blocks that overlap compete by their flaws."""
    fits = {block: fit for block in blocks if (fit := places.by_row(values[:, block], options)).nats > 0}
    costs = {block: fit.flaws + _oddness(table, values, block) for block, fit in fits.items()}
    # Items may keep to the last places, so a part must fit better than the whole.
    for block, fit in fits.items():
        costs[block] += 2.5 * any({*block} < {*other} and fits[other].flaws < fit.flaws + 3 for other in fits)
    for block, fit in fits.items():
        names, label = table.named(block), table.texts[table.codes[:, block[0]].max()]
        # A second question is no less sure for having fewer items, unless it has only two.
        apart = [fits[other].nats for other in fits if other[2:] and {*other}.isdisjoint(block)]
        is_worded = table.kinds[block[0]] == "text"
        evidence = [
            (certainty(max([fit.nats, *(apart if block[2:] and fit.flaws < 1 else [])])) + 2, True),
            (min(cost for other, cost in costs.items() if {*other} & {*block}) - costs[block], True),
            (-3, len(block) == 2 and apart),
            (6, is_worded and (hints(label, "place") or re.fullmatch(r"[\W\d]+|[IVX]+", label))),
        ]
        ways = [way for way in fit.ways if way != places.HIGHER or not hints(names[0], "place")]
        ways += [places.HIGHER] if all(hints(name, "score") for name in headings.without_stem(names)) else []
        items = list(block) if "columns" in options else _with_the_unranked(table, values, block, ways[0])
        yield from ((items, way, weighed(evidence)) for way in ways)


def _oddness(table: Table, values: Floats, block: tuple[int, ...]) -> float:
    """Items stand side by side, under one question, and in many rows their ranks change."""
    stems = Counter(headings.stem(name) for name in table.named(block))
    evidence = [
        (5 * sum(_is_label(table, each, values) for each in block[:MOST_KEYS]), "" in stems),
        (5, len(stems) > 1 and any(stem and count > 1 for stem, count in stems.items())),
        (1.5, any(table.kinds[each] != "empty" for each in {*range(block[0], block[-1])} - {*block})),
        (2, len(table) > 10 and "" in stems and (values[:, block] == len(block)).all(axis=0).any()),
    ]
    return weighed(evidence)


def _with_the_unranked(table: Table, values: Floats, block: tuple[int, ...], way: Options) -> list[int]:
    """An item that nobody ranked has only blanks or marks, under the same question or among the others."""
    stem, marked = headings.stem(table.names[block[0]]), np.isin(values, way.get("unranked", [])).all(axis=0)
    empty = [*table.of_kind("empty"), *np.flatnonzero(marked).tolist()]
    asked = [each for each in empty if headings.stem(table.names[each]) == stem]
    return sorted({*block, *(each for each in asked if stem or block[0] < each < block[-1])})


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
    is_named = any(means(name, role) for role in ("when", "trial", "owner", "count"))
    is_named = is_named and not _is_numbered(table, column) and not (values[:, column] % 1 > 0).any()
    is_index = row_numbers(table, column) and (
        name == "Column 1" if _is_numbered(table, column) else len(table) > 3
    )
    return is_named or is_index or means(name, "weight")


def _blocks(table: Table, values: Floats, columns: list[int]) -> set[tuple[int, ...]]:
    """Parts of these columns that may be a ranking: all that could hold places, one question's, or the runs
    and the parts with a few columns left out whose rows best add up to 1 + 2 + ... ."""
    pool = [each for each in columns if _could_be_places(table, each, values, len(columns))]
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
    blocks = {block for block in blocks if len(block) > (2 if len(table) < 8 else 1)}
    plain = tuple(each for each in pool if each >= MOST_KEYS or not _is_label(table, each, values))
    return blocks | {tuple(pool), plain}


def _score_columns(table: Table, values: Floats, numeric: list[int]) -> list[tuple[list[int], float]]:
    """Scores lie in one range, and are neither row numbers nor totals."""
    numeric = [column for column in numeric if np.isfinite(values[:, column]).any()]
    plain = [column for column in numeric if not _is_label(table, column, values)]
    if len(numeric) < 2:
        return []
    filled = np.nan_to_num(values[:, plain or numeric])
    rest, slack = filled.sum(axis=1, keepdims=True) - filled, filled.std(axis=1).mean() / 20
    is_total = np.isclose(filled, rest) | (np.abs(filled - rest / max(len(plain) - 1, 1)) < slack)
    plain = list(compress(plain, ~is_total.all(axis=0))) if min(filled.shape) > 2 else plain
    lows, highs = np.nanmin(values[:, numeric], axis=0), np.nanmax(values[:, numeric], axis=0)
    usual = np.isin(numeric, plain or numeric)
    alike = list(compress(numeric, (lows <= np.median(highs[usual])) & (highs >= np.median(lows[usual]))))
    choices = [(sorted({*plain} & {*alike}), 0.0), (plain, -1.0), (alike, -2.1)]
    choices += [(sorted(family), 0.5) for family in headings.series(table.names) if {*family} < {*numeric}]
    return [choice for choice in choices if len(choice[0]) > 1]


def across_proposals(table: Table, options: Options) -> Iterator[Proposal]:
    numeric, naming = _numeric(table, options), table.given(options, "item")
    if not (1 < len(table) <= MOST_ITEMS and numeric[1:] and (table.has_header or "layout" in options)):
        return
    keys = [Key.of(table, [column]) for column in table.of_kind("text")[:5]]
    if not (items := [Key.of(table, naming)] if naming else [key for key in keys if key.count == len(table)]):
        return
    values, choices = places.glance(table, range(len(table.names))), [(numeric, 0.0)]
    if "columns" not in options:
        overall = [each for each in numeric if means(table.names[each], "place") > _is_numbered(table, each)]
        placed = [
            each
            for each in numeric
            if each not in overall and places.by_row(values[:, [each]].T, {}).nats > 0
        ]
        choices = _score_columns(table, values, numeric)
        choices += [(placed, -1.0)] if 2 * len(placed) > max(len(numeric), 2) else []
    for item, (columns, less) in product(items, choices):
        names, fit = table.named(columns), places.by_row(values[:, columns].T, options)
        evidence = [
            (less + (certainty(fit.nats) + 3 if fit.nats > 0 else _SCORES - 1), True),
            (2.5 if headings.name_trials(names) else -1.5, True),
            (1, item.hints("item") or item.hints("group")),
            (-2.5, item.hints("trial") or item.hints("owner")),
            (-3, len(columns) == 2),
        ]
        for way in fit.ways if fit.nats > 0 else (places.LOWER, places.HIGHER):
            words = places.in_words({**way, **options})
            label = f"{item.counted('item')} are ranked in each of {span(table, columns)}: {words}"
            roles = {"layout": "across", "item": item.option, "columns": names, **way}
            yield Proposal(roles, label, weighed(evidence), (*columns, words))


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
    cut_short = None if places.by_row(values[:100], {}).nats >= 0 and not is_across else False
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
