import io
import pickle
import zipfile

import numpy as np
import pytest

from permlearn_core import InputError
from permlearn_core.tables import Question
from permlearn_core.tables.files import MOST_BYTES, File
from permlearn_core.tables.loading import read_table
from permlearn_core.tables.time.order import order_of
from tests.core.tables.saved import AWKWARD_NAMES, as_text, saved_somehow, typed, workbook

CLEAN = "day,drink,score\n1,Tea,8\n1,Café,6\n2,Tea,7\n2,Café,9\n"


def cells(table):
    return table.texts[table.codes].tolist()


def column_of(values, **options):
    return read_table(
        typed(as_text([["key", "x"], *(["k", value] for value in values)], ";")), header=1, **options
    )


@pytest.mark.parametrize("seed", range(40))
def test_cells_survive_any_way_of_saving(seed):
    rng = np.random.default_rng(seed)
    rows = [[str(row // 2), *rng.choice(AWKWARD_NAMES, 2).tolist()] for row in range(8)]
    table = read_table(saved_somehow([["trial", "left", "right"], *rows], rng))
    assert (table.names, cells(table)) == (("trial", "left", "right"), rows)


@pytest.mark.parametrize(
    "text",
    [
        "Tasting, spring\n\n" + CLEAN,
        "Exported,2026-01-05\nBy,Ann\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        f"```csv\n{CLEAN}```",
        CLEAN + ",,\nTotal,,30\n",
        CLEAN.replace("score\n", "score\n(no.),(name),(points)\n"),
        CLEAN + "Source: our spring tasting",
        "When,What,What\n" + CLEAN,
        CLEAN.replace("2,Tea", "day,drink,score\n2,Tea"),
        CLEAN.replace(",", " , ").replace("\n", ",\n"),
        CLEAN.replace(",", "   "),
        CLEAN.replace("é", "e\u0301"),
        "|day|drink|score|\n|---|---|---|\n|1|Tea|8|\n|1|Café|6|\n|2|Tea|7|\n|2|Café|9|",
    ],
)
def test_what_surrounds_the_data_is_set_aside(text):
    table, clean = read_table(typed(text)), read_table(typed(CLEAN))
    assert (table.names, cells(table)) == (clean.names, cells(clean))


def test_skipped_lines_are_reported_and_the_header_can_be_overridden():
    assert read_table(typed("Title\n" + CLEAN + "Total,,30")).notes == (
        "Skipped as titles, units, totals or notes: line 1, 7.",
        "Line 2 names the columns.",
    )
    assert cells(read_table(typed(CLEAN), header=0))[0] == ["day", "drink", "score"]
    assert read_table(typed("a,b\nc,d\ne,f"), header=2).names == ("c", "d")


def test_another_code_page_is_an_option():
    data = "день,чай\n1,2".encode("cp1251")
    assert read_table(io.BytesIO(data), encoding="cp1251").names == ("день", "чай")


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["1,5", "2"], [1.5, 2]),
        (["1.234,5", "1.000"], [1234.5, 1000]),
        (["1,234.5", "1,000"], [1234.5, 1000]),
        (["0.125", "1.250"], [0.125, 1.25]),
        (["1 200", "−3", "1e2", "\uff17"], [1200, -3, 100, 7]),
        (["1/4", "½", "12%", "$3", "2nd", "Third choice"], [0.25, 0.5, 0.12, 3, 2, 3]),
        (["1", "n/a", "", "NaN"], [1, np.nan, np.nan, np.nan]),
    ],
)
def test_numbers_as_people_write_them(texts, expected):
    np.testing.assert_allclose(column_of(texts).numbers([1])[:, 0], expected)


@pytest.mark.parametrize(("text", "by_point", "by_comma"), [("1.234", 1.234, 1234), ("1,234", 1234, 1.234)])
def test_an_ambiguous_decimal_mark_is_a_question(text, by_point, by_comma):
    with pytest.raises(Question, match="decimal mark") as asked:
        column_of([text, "950"]).numbers([1])
    read = [column_of([text], **options).numbers([1]).item() for options in asked.value.answers.values()]
    assert read == [by_point, by_comma]


@pytest.mark.parametrize("text", ["about 3", "inf", "1_0", "#DIV/0!", "1/0", "1e999"])
def test_a_cell_that_is_no_number_is_named(text):
    with pytest.raises(InputError, match="Line 3, column “x”, holds"):
        column_of(["1", text, "2"]).numbers([1])


@pytest.mark.parametrize(
    "in_order",
    [
        ["2025-12-31", "2026-01-02 09:00", "2026-01-02T10:00:00"],
        ["28/01/2026", "2/2/2026", "01/03/2026"],
        ["12/31/99 23:00", "1/2/00 9:15 AM", "1/2/00 1:15 PM"],
        ["31.12.2025", "01.02.2026", "02.02.2026"],
        ["9 Dec 2025", "January 5, 2026", "01-Feb-2026"],
        ["2026-01-01T12:00+05:00", "2026-01-01T08:00Z", "2026/01/01 9:30:00 AM GMT+1"],
        ["01/02/2026", "02/02/2026", "03/02/2026"],
        ["Week 2", "week 9", "Week 10"],
        ["9", "10", "10.5"],
        ["99", "12345678901234567890", "12345678901234567891"],
        ["9:05", "10:00", "13:30"],
    ],
)
def test_moments_follow_time(in_order):
    assert column_of(in_order[::-1]).moments(1).argsort().tolist() == [2, 1, 0]


@pytest.mark.parametrize(
    "in_order",
    [
        ["2021/22", "2022/23", "2023/24"],
        ["2010-11", "2011-12", "2012-13"],
        ["11/2025", "12/2025", "01/2026"],
        ["11.2025", "12.2025", "01.2026"],
        ["Q3 2025", "Q4 2025", "Q1 2026"],
        ["Round 9, 2025", "Round 10, 2025", "Round 1, 2026"],
        ["Nov-25", "Dec-25", "Jan-26"],
        ["20/03", "27/03", "03/04"],
        ["03/20", "03/27", "04/03"],
        ["Jan 25", "Feb 10", "Mar 3"],
        ["January", "Feb", "March"],
        ["6-8", "8-10", "10-12"],
        ["3 Mar", "10 Mar", "17 Mar"],
    ],
)
def test_periods_follow_time(in_order):
    assert column_of(in_order[::-1]).moments(1).argsort().tolist() == [2, 1, 0]


@pytest.mark.parametrize(
    "in_order", [["20/12", "27/12", "03/01"], ["1-Nov", "1-Dec", "1-Jan"], ["98/99", "99/00", "00/01"]]
)
def test_dates_with_no_full_year_may_pass_new_year_if_listed_in_order(in_order):
    assert column_of(in_order).moments(1).argsort().tolist() == [0, 1, 2]


def test_years_in_two_digits_are_told_by_their_steps():
    assert column_of(["Nov-24", "Dec-24", "Jan-25", "Oct-24"]).moments(1).tolist() == [1, 2, 3, 0]


def test_dates_that_nothing_puts_in_order_are_refused():
    with pytest.raises(InputError, match="year in full"):
        column_of(["09/03", "03/01", "20/06"]).moments(1)


def test_day_or_month_first_is_a_question_when_the_order_depends_on_it():
    dates = ["01/02/2026", "02/01/2026"]
    with pytest.raises(Question, match="day or the month first"):
        column_of(dates).moments(1)
    assert column_of(dates, day_first=True).moments(1).argmin() == 1
    assert column_of(dates, day_first=False).moments(1).argmin() == 0


@pytest.mark.parametrize("odd", ["01/25/2026", "31/02/2026", "soon"])
def test_a_date_that_does_not_fit_is_named(odd):
    with pytest.raises(InputError, match="Line 4"):
        order_of(column_of(["13/01/2026", "14/01/2026", odd]), [1], np.arange(3), np.zeros(3), {})


def test_the_fullest_sheet_is_read_unless_one_is_named():
    sheets = {"Notes": [["Read me"], ["please"]], "Data": [["a", "b"], [1, 2.5], [3, 4]]}
    assert cells(read_table(workbook(sheets))) == [["1", "2.5"], ["3", "4"]]
    assert cells(read_table(workbook(sheets), sheet="Notes", header=1)) == [["please"]]


def test_rows_can_be_filtered():
    assert cells(read_table(typed(CLEAN), where={"Day": [2], "drink": "tea"})) == [["2", "Tea", "7"]]


def bomb():
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("xl/workbook.xml", "x")
        archive.infolist()[0].file_size = 2**30
    return io.BytesIO(out.getvalue())


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: typed(""), "empty"),
        (lambda: typed("trial,item,rank\n"), "no rows of data"),
        (lambda: typed('a,b\n1,"2\n3,4'), "Line 2 cannot be split"),
        (lambda: typed('a,b\n"x\ny",1\n\n1,"2"3'), "Line 5 cannot be split"),
        (lambda: typed("item,rank\nTea,1\nTea, green,2\nMilk,3"), "Line 3 has more cells than line 1"),
        (lambda: File(b'{"a": [1, 2]}', "data.json"), ".json files are not read"),
        (lambda: typed("a,b\n1,2\n" * 500 + "\0"), "Line 1001 holds a NUL"),
        (lambda: io.BytesIO(bytes(MOST_BYTES + 1)), "limit of 50 MB"),
        (lambda: typed("<!DOCTYPE html>\n<p>Log in</p>"), "a web page"),
        (
            lambda: workbook({"S": [["a"]]}, '<row><c r="B2"><f>1+1</f><v/></c></row>'),
            "Cell B2 has a formula",
        ),
        (lambda: io.BytesIO(b"PK\x03\x04 and no more"), "not a readable .xlsx"),
        (bomb, "unpacks to over 200 MB"),
        (
            lambda: workbook({"S": [[1]]}, '<row><c r="XFD1048576"><v>1</v></c></row>'),
            "reaches row 1,048,576",
        ),
        (lambda: "no/such/file.csv", "cannot be opened"),
        (lambda: b"a,b", "Pass a path"),
    ],
)
def test_refusals_name_the_cause(make, cause):
    with pytest.raises(InputError, match=cause):
        read_table(make())


def test_a_misspelled_option_is_refused():
    with pytest.raises(InputError, match="delimter"):
        read_table(typed(CLEAN), delimter=";")


def test_a_question_crosses_process_boundaries():
    question = Question("Which?", {"This": {"header": 0}})
    assert pickle.loads(pickle.dumps(question)).answers == question.answers
