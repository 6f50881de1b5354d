"""Rows of cells, saved as people save them."""

import csv
import io
import zipfile
from xml.sax.saxutils import escape

AWKWARD_NAMES = ["Café", "NA", "007", "=1+1", "<a href=x>", "![x](y)", "a, b", 'say "hi"', "None", "Zoë"]

_MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006/relationships"


def typed(text):
    return io.BytesIO(text.encode())


def as_text(rows, delimiter=",", line_end="\n", quoting=csv.QUOTE_MINIMAL):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter, lineterminator=line_end, quoting=quoting).writerows(rows)
    return out.getvalue()


def saved_somehow(rows, rng):
    """In a random one of the ways that must not change what is read."""
    rows = [list(row) for row in rows]
    if rng.random() < 0.3:
        rows.insert(int(rng.integers(1, len(rows) + 1)), [])
    if rng.random() < 0.3:
        rows = [["Spring report"], [], *rows]
    if rng.random() < 0.2:
        return workbook({"Data": rows})
    text = as_text(rows, rng.choice([*",;\t|"]), rng.choice(["\n", "\r\n", "\r"]), int(rng.integers(2)))
    return io.BytesIO(text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))


def workbook(sheets, extra_xml="", merged=()):
    out = io.BytesIO()
    names = "".join(f'<sheet name="{name}" sheetId="{k}" r:id="s{k}"/>' for k, name in enumerate(sheets, 1))
    links = "".join(
        f'<Relationship Id="s{k}" Type="{_LINKS}/worksheet" Target="worksheets/sheet{k}.xml"/>'
        for k in range(1, len(sheets) + 1)
    )
    root = f'<Relationship Id="w" Type="{_LINKS}/officeDocument" Target="xl/workbook.xml"/>'
    merges = "<mergeCells>" + "".join(f'<mergeCell ref="{cells}"/>' for cells in merged) + "</mergeCells>"
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_rels/.rels", f'<Relationships xmlns="{_PACKAGE}">{root}</Relationships>')
        book = f'<workbook xmlns="{_MAIN}" xmlns:r="{_LINKS}"><sheets>{names}</sheets></workbook>'
        archive.writestr("xl/workbook.xml", book)
        archive.writestr(
            "xl/_rels/workbook.xml.rels", f'<Relationships xmlns="{_PACKAGE}">{links}</Relationships>'
        )
        for k, rows in enumerate(sheets.values(), 1):
            cells = "".join(f'<row r="{r}">{"".join(map(_cell, row))}</row>' for r, row in enumerate(rows, 1))
            sheet = (
                f'<worksheet xmlns="{_MAIN}"><sheetData>{cells}{extra_xml}</sheetData>{merges}</worksheet>'
            )
            archive.writestr(f"xl/worksheets/sheet{k}.xml", sheet)
    return io.BytesIO(out.getvalue())


def _cell(value):
    if isinstance(value, str):
        return f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>'
    return f"<c><v>{value}</v></c>"
