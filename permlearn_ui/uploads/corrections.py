"""The controls with which a visitor corrects how their file was read. None of them reaches the URL."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from permlearn_core.tables.cells import distinct
from permlearn_core.tables.delimited import DELIMITERS
from permlearn_core.tables.table import Table, several
from permlearn_plots.glossary import explain
from permlearn_plots.inputs.files import SHAPING, Options, shaping, table_in
from permlearn_plots.text import for_markdown, short_names, shortened
from permlearn_plots.views import derive
from permlearn_ui.uploads.intake import Intake
from permlearn_ui.uploads.preview import show_side_by_side

_ABOUT_NAMES = ("rename", "leave_out")
_ROLES = (
    "trial",
    "item",
    "position",
    "value",
    "divide_by",
    "id",
    "time",
    "until",
    "symbol",
    "count",
    "weight",
)
_ABOUT_COLUMNS = (*_ROLES, *_ABOUT_NAMES, "columns", "unranked")
_UNDONE_BY = {
    **dict.fromkeys(SHAPING, (*_ABOUT_COLUMNS, "where", "layout")),
    **dict.fromkeys(("item", "symbol", "columns", "split", "verbatim", "field", "where"), _ABOUT_NAMES),
    "layout": _ABOUT_COLUMNS,
    "value": ("better", "unranked"),
}
_MAY_BE_EMPTY = ("id", "time")
_LONGEST_CHOICE = 40
_MOST_VALUES_OFFERED = 2_000
_ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16_le": "UTF-16",
    "cp1252": "Western (Windows)",
    "mac_roman": "Western (Mac)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "gb18030": "Chinese, simplified",
    "big5": "Chinese, traditional",
    "cp932": "Japanese",
    "cp949": "Korean",
}
_HELP = {
    "layout": explain("Layout"),
    "columns": explain("Layout", "These columns hold the ranking or the sequence; others are left out."),
    "count": explain("Trial", "This column says for how many trials a row stands."),
    "weight": explain("Trial", "This column of survey weights says how much each counts."),
    "absent": explain(
        "Item", "One that a ballot leaves out comes last; one that missed a race took no part."
    ),
    "rename": explain("Filter", "Two that are given the same name become one."),
    "leave_out": explain("Filter", "These are dropped, and the others close up."),
    "until": explain("Sample", "For a table of spells: the symbol is repeated from the time until this."),
    "trial": explain("Trial", "This column names or dates it, and so puts the trials in order."),
    "item": explain("Item", "This column names it."),
    "position": explain("Loss matrix", "This column names the position."),
    "value": explain("Item", "This column holds its rank, score or loss in the trial."),
    "better": explain("Item", "Lower is better for ranks and times, and higher for scores."),
    "divide_by": explain("Loss matrix", "Dividing one column by another turns a count into a share."),
    "gains": explain("Loss matrix", "A gain of g counts as a loss of 1 − g."),
    "rescale": explain("Loss matrix", "Rescaling takes the least value to 0 and the greatest to 1."),
    "blank": explain("Loss matrix", "This stands in for a blank, a missing row or a division by 0."),
    "capacities": explain("Place", "With fewer seats than items, the rest are left out, at no cost."),
    "id": explain("Sample", "Rows that agree in this column make one sequence."),
    "time": explain("Sample", "This column puts a sequence's events in order."),
    "symbol": explain("Symbol", "This column holds one in each row."),
    "split": explain("Symbol", "This says how a line is cut into them."),
    "verbatim": explain(
        "Symbol", "A line that starts with # is a comment, and “Ann:” before one is a label."
    ),
    "field": explain("Symbol", "This field of each token is taken as one."),
    "where": explain("Filter", "Only rows that hold one of the chosen values in this column are kept."),
    "trials": explain("Filter", "Trials count from 1, in time order."),
    "most_items": explain("Filter", "The items that appear in the most trials are kept."),
    "sheet": explain("File format", "By default, the sheet with the most cells is read."),
    "encoding": explain("File format", "Change the encoding if accented letters look wrong."),
    "delimiter": explain("File format", "The separator stands between the cells of a row."),
    "header": explain("File format", "The header names the columns; lines above it are skipped."),
    "transpose": explain("File format", "Swap them if the file runs across, with a record in each column."),
    "decimal": explain("File format", "The decimal mark decides what 1,234 means."),
    "day_first": explain("File format", "The order decides what 03/04/2026 means."),
}


@dataclass(frozen=True)
class Corrections:
    """Each method draws one control, which is blank while the reader decides, and then shows its choice."""

    intake: Intake[Any]

    @property
    def understood(self) -> Options:
        """The options in force: the visitor's, over what the reader last inferred for this file."""
        loaded = self.intake.loaded
        inferred = loaded.reading.options if loaded and loaded.source is self.intake.source else {}
        return {**inferred, **self.intake.options}

    @property
    def data(self) -> Any:
        """What was last read from this file, if anything."""
        loaded = self.intake.loaded
        return loaded.reading.value if loaded and loaded.source is self.intake.source else None

    @property
    def table(self) -> Table | None:
        return derive(
            table_in, self.intake.source, shaping(self.intake.options), label="Reading the file"
        ).value

    def pick(
        self, name: str, label: str, choices: Mapping[Any, str] | Sequence[str], blank: str = ""
    ) -> None:
        labels: dict[Any, str] = (
            dict(choices) if isinstance(choices, Mapping) else {choice: choice for choice in choices}
        )
        inferred = self.understood.get(name)
        shown = ", ".join(inferred) if isinstance(inferred, list) else labels.get(inferred)
        box = partial(st.selectbox, label, list(labels), None, labels.__getitem__)
        chosen = self.intake.options.get(name)
        placeholder = f"Automatic: {shown}" if shown else blank or "Automatic"
        self._bind(name, partial(box, placeholder=placeholder), chosen if chosen in list(labels) else None)

    def pick_many(self, name: str, label: str, choices: Sequence[str], blank: str = "Automatic") -> None:
        """Several columns, such as a season and a round, can make one key. Emptied, the role has none."""
        chosen = [choice for choice in several(self.understood.get(name, [])) if choice in choices]
        short = dict(zip(choices, short_names(choices, _LONGEST_CHOICE), strict=True))
        box = partial(st.multiselect, label, choices, format_func=short.__getitem__, placeholder=blank)
        self._bind(name, box, chosen, lambda picked: picked if picked or name in _MAY_BE_EMPTY else None)

    def rename(self, names: Sequence[str], noun: str) -> None:
        """`names` are those of the data as it was read, after any renaming."""
        new, left_out = (
            self.intake.options.get(option, empty) for option, empty in (("rename", {}), ("leave_out", []))
        )
        originals = list(
            dict.fromkeys([*new, *left_out, *(name for name in names if name not in new.values())])
        )
        box = partial(st.multiselect, f"Leave out {noun}s", originals, placeholder="None")
        self._bind("leave_out", box, left_out, lambda picked: picked or None)
        key = f"{self.intake.name}:renamed"
        old = st.selectbox(
            f"Rename {noun}", originals, None, key=key, placeholder="None", help=_HELP["rename"]
        )
        if old is not None:
            others = {name: text for name, text in new.items() if name != old}
            self._bind(
                "rename",
                partial(st.text_input, "To"),
                new.get(old, ""),
                lambda text: others | ({old: text} if text.strip() else {}) or None,
            )

    def column_range(self, names: Sequence[str]) -> None:
        """Quicker than picking dozens of columns one by one."""
        chosen = [name for name in self.understood.get("columns", []) if name in names] or names
        ends = [names.index(chosen[0]), names.index(chosen[-1])]
        for end, label in enumerate(("From column", "To column")):

            def span(index: int, other: int = ends[1 - end]) -> list[str]:
                return list(names[min(index, other) : max(index, other) + 1])

            box = partial(st.selectbox, label, range(len(names)), format_func=names.__getitem__)
            self._bind("columns", box, ends[end], span, part=label)

    def number(self, name: str, label: str, blank: str, least: float | None = None, step: float = 1) -> None:
        box = partial(st.number_input, label, least, value=None, step=step, placeholder=blank)
        chosen = self.intake.options.get(name)
        self._bind(name, box, None if chosen is None else type(step)(chosen))

    def span(self, name: str, labels: tuple[str, str], most: int) -> None:
        """Two whole numbers from 1, either of which may be left open."""
        widest = (1, most)
        ends = self.intake.options.get(name, widest)
        for end, label in enumerate(labels):

            def joined(value: int | None, end: int = end) -> tuple[int, ...] | None:
                moved = tuple((value or widest[end]) if side == end else ends[side] for side in (0, 1))
                return None if moved == widest else moved

            box = partial(st.number_input, label, 1, most, None, placeholder=("First", "Last")[end])
            self._bind(name, box, None if ends[end] == widest[end] else ends[end], joined, part=label)

    def row_filter(self, table: Table) -> None:
        key = f"{self.intake.name}:filter"
        column, values = next(iter(self.intake.options.get("where", {}).items()), (None, []))
        if column in table.names:
            st.session_state[key] = column
        clear = partial(self.intake.choose, {"where": None})
        column = st.selectbox(
            "Keep rows by",
            table.names,
            None,
            key=key,
            on_change=clear,
            placeholder="All rows",
            help=_HELP["where"],
        )
        if column is not None:
            known = distinct(table.codes[:, table.column(column)], table.texts)[1][:_MOST_VALUES_OFFERED]
            choices = list(dict.fromkeys([*known, *values]))
            box = partial(st.multiselect, "Values to keep", choices, accept_new_options=True)
            self._bind("where", box, values, lambda picked: {column: picked} if picked else None)

    def file_format(self, table: Table | None, is_table: bool = True) -> None:
        """What decides the cells and the header. Changing it undoes the choice of columns."""
        if table and table.sheets:
            self.pick("sheet", "Sheet", table.sheets)
        else:
            self.pick("encoding", "Encoding", _ENCODINGS)
        if not is_table:
            return
        if not (table and table.sheets):
            self.pick("delimiter", "Separator", DELIMITERS)
        self.number("header", "Header line (0 for none)", f"Automatic: {self.understood.get('header', 0)}", 0)
        self.pick("transpose", "Swap rows and columns", {True: "Yes", False: "No"}, "No")
        self.pick("decimal", "Decimal mark", {".": "Point", ",": "Comma"})
        self.pick("day_first", "Dates", {True: "Day first", False: "Month first"})

    def _bind(
        self,
        name: str,
        widget: Callable[..., object],
        value: object,
        to_option: Callable[[Any], object] = lambda value: value,
        part: str = "",
    ) -> None:
        key = f"{self.intake.name}:option:{name}:{part}"

        def record() -> None:
            chosen = to_option(st.session_state[key])
            # A column has one role, so the reader looks afresh for the role that it had.
            rivals = [
                role
                for role in _ROLES
                if name in _ROLES and set(several(self.intake.options.get(role, []))) & set(several(chosen))
            ]
            self.intake.choose({**dict.fromkeys([*_UNDONE_BY.get(name, ()), *rivals]), name: chosen})

        if key not in st.session_state or st.session_state[key] != value:
            st.session_state[key] = value
        widget(key=key, on_change=record, help=_HELP[name])


@contextmanager
def preview(intake: Intake[Any], label: str = "Check or correct how it was read") -> Iterator[Corrections]:
    """What was understood, any question, and a fold for the controls that the body draws."""
    fix = Corrections(intake)
    intake.show_fault()
    if intake.error:
        show_side_by_side(fix.table, intake.options, None)
    if intake.loaded:
        reading = intake.loaded.reading
        st.markdown(
            f"**{for_markdown(shortened(intake.loaded.source.origin, 60))}**: {for_markdown(reading.summary)}"
        )
        if reading.notes:
            st.caption(for_markdown(" ".join(reading.notes)))
    with st.expander(label, icon=":material/tune:", key=f"{intake.name}:corrections"):
        if intake.loaded and not intake.error:
            show_side_by_side(reading.table, reading.options, reading.value)
        yield fix
        if intake.options:
            undo = partial(intake.choose, dict.fromkeys(intake.options))
            st.button("Undo my answers and corrections", f"{intake.name}:undo", on_click=undo)


def control_row() -> Any:
    return st.container(horizontal=True, vertical_alignment="bottom")
