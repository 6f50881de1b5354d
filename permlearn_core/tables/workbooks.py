"""The rows of an Excel workbook's sheet."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from permlearn_core.checks import one_of
from permlearn_core.errors import InputError
from permlearn_core.tables.files import MOST_UNPACKED_BYTES

MOST_SHEET_CELLS = 10_000_000

_UNREADABLE = "The file is not a readable .xlsx workbook. Save it again as .xlsx or CSV, with no password."
_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
_COLUMN = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]+)""")
_ROW = re.compile(rb"""\sr\s*=\s*["'][A-Za-z]*0*(\d{1,12})""")
_CLAIMED_STRINGS = re.compile(rb"""uniqueCount\s*=\s*["']0*\d{9}""")
_CHUNK_BYTES = 2**20


@dataclass(frozen=True)
class Sheet:
    name: str
    all_names: tuple[str, ...]
    rows: Iterator[tuple[int, list[str]]]


def read_sheet(data: bytes, name: str | None) -> Sheet:
    """The sheet of that name, or else the visible one with the most cells."""
    try:
        _check_size(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = tuple(sheet.name for sheet in sheets)
        visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        candidates = visible if name is None else [one_of(name, "sheet", names)]
        loaded = (book.get_sheet_by_name(each, load_merged_cells=False) for each in candidates)
        sheet = max(loaded, key=lambda each: each.height * each.width)
        values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    except InputError:
        raise
    except BaseException as error:
        # A panic in calamine's Rust code arrives as a BaseException whose class cannot be imported.
        if isinstance(error, (*_DAMAGE, OverflowError)) or type(error).__name__ == "PanicException":
            raise InputError(_UNREADABLE) from error
        raise
    return Sheet(sheet.name, names, enumerate(([_spelled(cell) for cell in row] for row in values), 1))


def _spelled(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.0f}" if cell.is_integer() else f"{cell:.15g}"  # Excel compares 15 digits.
    return cell.value if isinstance(cell, CellError) else str(cell)


def _check_size(data: bytes) -> None:
    """calamine allocates the whole rectangle out to a sheet's farthest cell, however few are filled."""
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
                    xml, tail = tail + chunk, chunk[-100:]
                    if _CLAIMED_STRINGS.search(xml):
                        raise InputError(_UNREADABLE)
                    height = max([height, *map(int, set(_ROW.findall(xml)))])
                    width = max([width, *map(_column_number, set(_COLUMN.findall(xml)))])
            if height * width > MOST_SHEET_CELLS:
                raise InputError(
                    f"A sheet reaches row {height:,} and column {width:,}, over the limit of "
                    f"{MOST_SHEET_CELLS:,} cells. Delete stray far cells, or save the sheet as CSV."
                )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters.upper()[:-9:-1]))
