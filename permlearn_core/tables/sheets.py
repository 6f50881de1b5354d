"""The cells of a workbook's sheet, or of a DataFrame, spelled as text."""

import io
import re
import zipfile
import zlib
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from permlearn_core.checks import one_of
from permlearn_core.errors import InputError
from permlearn_core.tables.cells import MOST_TABLE_CELLS, Ragged
from permlearn_core.tables.files import MOST_UNPACKED_BYTES

MOST_SHEET_CELLS = 10_000_000

_UNREADABLE = "The file is not a readable .xlsx workbook. Save it again as .xlsx or CSV, with no password."
_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
_COLUMN = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]+)""")
_ROW = re.compile(rb"""\sr\s*=\s*["'][A-Za-z]*0*(\d{1,12})""")
_CLAIMED_STRINGS = re.compile(rb"""uniqueCount\s*=\s*["']0*\d{9}""")
_UNSAVED = re.compile(rb"""<c r="(\w+)"[^>]*><f\b[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>""")
_CHUNK_BYTES = 2**20


def read_sheet(data: bytes, name: str | None) -> tuple[Ragged, str, tuple[str, ...]]:
    """The sheet of that name, or else the visible one with the most cells; its name; and those of all."""
    try:
        _check_parts(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = tuple(sheet.name for sheet in sheets)
        visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        candidates = visible if name is None else [one_of(name, "sheet", names)]
        loaded = (book.get_sheet_by_name(each, load_merged_cells=True) for each in candidates)
        sheet = max(loaded, key=lambda each: each.height * each.width)
        values: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        # Cells merged across are headings over several columns, and say their word once.
        for (top, left), (bottom, right) in sheet.merged_cell_ranges[: len(values) * sheet.width]:
            is_data = top < len(values) and left < len(values[top]) and (top > 0 and left == right)
            for row in values[top : bottom + 1] if is_data else []:
                row[left] = values[top][left]
    except InputError:
        raise
    except BaseException as error:
        # A panic in calamine's Rust code arrives as a BaseException whose class cannot be imported.
        if isinstance(error, (*_DAMAGE, OverflowError)) or type(error).__name__ == "PanicException":
            raise InputError(_UNREADABLE) from error
        raise
    rows = enumerate(([_spelled(cell, 15) for cell in row] for row in values), 1)  # Excel compares 15 digits.
    return Ragged.of(rows), sheet.name, names


def read_frame(frame: pd.DataFrame) -> Ragged:
    """The column names are row 1. An index counts as columns, unless it only numbers the rows."""
    if frame.size > MOST_TABLE_CELLS:
        raise InputError(f"The DataFrame has {frame.size:,} cells, over the limit of {MOST_TABLE_CELLS:,}.")
    index, names = frame.index, [*frame.columns]
    columns = [column for _, column in frame.items()]
    if any(index.names) or index.dtype.kind not in "iu":
        columns = [*(index.get_level_values(level).to_series() for level in range(index.nlevels)), *columns]
        names = [*(name or "" for name in index.names), *names]
    texts, codes = [""], np.zeros((len(frame) + 1, len(columns)), np.intp)
    for place, (name, column) in enumerate(zip(names, columns, strict=True)):
        cells, values = pd.factorize(column.map(_spelled, "ignore") if column.dtype == object else column)
        codes[:, place] = np.append(len(texts), np.where(cells < 0, 0, cells + len(texts) + 1))
        texts += [" - ".join(map(_spelled, name if isinstance(name, tuple) else [name])).strip(" -")]
        texts += [_spelled(value).strip() for value in values.tolist()]
    merged, unique = pd.factorize(np.array(texts, dtype=object))
    lines = np.arange(1, len(codes) + 1)
    return Ragged(unique, merged.astype(np.int32)[codes.ravel()], np.full(len(codes), len(columns)), lines)


def _spelled(cell: object, digits: int = 17) -> str:
    if isinstance(cell, float):
        return f"{cell:.0f}" if cell.is_integer() else str(float(f"{cell:.{digits}g}"))
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(cell.total_seconds(), 3), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
    if isinstance(cell, tuple | np.ndarray):
        return str(np.asarray(cell).tolist())
    return cell.value if isinstance(cell, CellError) else str(cell)


def _check_parts(data: bytes) -> None:
    """calamine allocates the whole rectangle out to a sheet's farthest cell, however few are filled.

    It also takes a formula that was never worked out for a blank.
    """
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(_UNREADABLE)
        if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
            raise InputError(
                f"The workbook unpacks to over {MOST_UNPACKED_BYTES >> 20} MB. Save the sheet as CSV."
            )
        for member in archive.infolist():
            height, width, tail = 1, 1, b""
            with archive.open(member) as stream:
                while chunk := stream.read(_CHUNK_BYTES):
                    xml, tail = tail + chunk, chunk[-1000:]
                    if _CLAIMED_STRINGS.search(xml):
                        raise InputError(_UNREADABLE)
                    if b"<f" in xml and (unsaved := _UNSAVED.search(xml)) and b'"str"' not in unsaved[0]:
                        raise InputError(
                            f"Cell {unsaved[1].decode()} has a formula with no saved value. "
                            "Open the workbook in a spreadsheet program and save it again."
                        )
                    height = max([height, *map(int, set(_ROW.findall(xml)))])
                    width = max([width, *map(_column_number, set(_COLUMN.findall(xml)))])
            if height * width > MOST_SHEET_CELLS:
                raise InputError(
                    f"A sheet reaches row {height:,} and column {width:,}, over the limit of "
                    f"{MOST_SHEET_CELLS:,} cells. Delete stray far cells, or save the sheet as CSV."
                )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters.upper()[:-9:-1]))
