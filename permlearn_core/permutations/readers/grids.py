"""Tables of ranks or scores, with a column for each item or, across, for each trial.

A block of columns fits if its rows run from 1. Other answers and other questions may stand beside it.
"""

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
from permlearn_core.tables.headings import hints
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
    flags = [each for each in numeric if np.isin(values[:, each], (0, 1)).all() and _is_numbered(table, each)]
    if "columns" in options:
        blocks = {tuple(numeric)} if numeric[1:] else set()
    elif len(flags) > max(5, len(table.names) - 4):
        raise InputError(
            "The columns hold only 0 and 1, as in a one-hot table with a column for each item and rank. "
            "That format is not read. Export a column for each item, holding its rank."
        )
    else:
        # Labels such as "Choice 2" are ranks under headings that name the items.
        worded = [
            each for each in table.of_kind("text") if table.has_header and np.isfinite(values[:, each]).any()
        ]
        blocks = _blocks(table, values, numeric) | _blocks(table, values, worded)
    found = list(_as_ranks(table, values, blocks, options))
    scores = [(numeric, 0.0)] if "columns" in options else _score_columns(table, values, numeric)
    ways = (places.LOWER, places.HIGHER)
    as_scores = [
        (each, way, _SCORES + less - 3 * any({*each} & {*block} for block, _, _ in found))
        for each, less in scores
        for way in ways
        if each[1:]
    ]
    for block, way, support in [*found, *as_scores]:
        names = table.named(block)
        support -= weighed([(2.5, headings.name_trials(names)), (3, headings.name_places(names))])
        label = f"{len(table):,} rows rank {span(table, block)}: {places.in_words({**way, **options})}"
        yield Proposal({"layout": "ranks", "columns": names, **way}, label, support)


def _numeric(table: Table, options: Options) -> list[int]:
    taken = table.given(options, *ROW_ROLES)
    free = [column for column in table.of_kind("numbers", "clocks") if column not in taken]
    return table.given(options, "columns") or free


def _as_ranks(
    table: Table, values: Floats, blocks: set[tuple[int, ...]], options: Options
) -> Iterator[tuple[list[int], Options, float]]:
    """Each block that fits, a way to take it, and its support. Blocks that overlap compete by their fit."""
    fits = {block: _fit(values[:, block], options) for block in sorted(blocks)}
    labels = {each for each in set().union(*blocks) if each < MOST_KEYS and _is_label(table, each, values)}
    worth = {block: fit + 0.5 * len(block) - 3.5 * len(labels & {*block}) for block, (fit, _) in fits.items()}
    for block, (fit, ways) in fits.items():
        behind = max(worth[other] for other in fits if not {*other}.isdisjoint(block)) - worth[block]
        names, label = table.named(block), table.texts[table.codes[:, block[0]].max()]
        is_worded = table.kinds[block[0]] == "text" and (
            hints(label, "place") or not headings.words_in(label)
        )
        support = (
            certainty(fit)
            + 2
            - 1.5 * behind
            + weighed(
                [
                    (-3, len(block) == 2 and any(each[2:] and fits[each][0] > 0 for each in fits)),
                    (5, is_worded),
                ]
            )
        )
        # An item that nobody ranked has an empty column, among the others or under the same question.
        stems = {headings.stem(name) for name in names} - {""}
        empty = [] if "columns" in options else table.of_kind("empty")
        unranked = [
            each
            for each in empty
            if ({headings.stem(table.names[each])} == stems if stems else block[0] < each < block[-1])
        ]
        items = sorted([*block, *unranked]) if unranked else list(block)
        are_scores = all(hints(name, "score") for name in headings.without_stem(names))
        ways = [way for way in ways if way != places.HIGHER or not hints(names[0], "place")]
        for way in [*ways, *[places.HIGHER] * are_scores] if fit > 0 else []:
            yield items, way, support
        # After so many rows, a column that always holds the last place may be no item at all.
        varied = [each for each in block if (values[:, each] != len(block)).any()]
        if len(table) > 10 and 2 < len(varied) < len(block) and not stems and "columns" not in options:
            yield varied, ways[0], support - 1


def _fit(values: Floats, options: Options) -> tuple[float, list[dict[str, object]]]:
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
    return blocks | {block for block in (tuple(pool), plain) if block[1:]}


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


def across_proposals(table: Table, options: Options) -> Iterator[Proposal]:
    numeric = _numeric(table, options)
    if not (1 < len(table) <= MOST_ITEMS and numeric[1:] and (table.has_header or "layout" in options)):
        return
    keys = [Key.of(table, [column]) for column in table.of_kind("text")[:5]]
    named = (
        [Key.of(table, table.columns(options["item"]))]
        if "item" in options
        else [key for key in keys if key.count == len(table)]
    )
    values = places.glance(table, range(len(table.names))) if named else np.empty((0, len(table.names)))
    trials = [
        each
        for each in numeric
        if not headings.means(table.names[each], "place") or _is_numbered(table, each)
    ]
    placed = [each for each in trials if named and _fit(values[:, [each]].T, {})[0] > 0]
    choices = [
        *_score_columns(table, values, numeric),
        *[(placed, -1.0)] * (2 * len(placed) > max(len(numeric), 2)),
    ]
    for item, (columns, less) in product(named, [(numeric, 0.0)] if "columns" in options else choices):
        names, (fit, ways) = table.named(columns), _fit(values[:, columns].T, options)
        evidence = [
            (less + (certainty(fit) + 3 if fit > 0 else _SCORES - 1), True),
            (2.5 if headings.name_trials(names) else -1.5, True),
            (1, item.hints("item") or item.hints("group")),
            (-2.5, item.hints("trial") or item.hints("owner")),
            (-3, len(columns) == 2),
        ]
        for way in ways if fit > 0 else (places.LOWER, places.HIGHER):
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
    cut_short = None if _fit(values[:100], {})[0] >= 0 and not is_across else False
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
