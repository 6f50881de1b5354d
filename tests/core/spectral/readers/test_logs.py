"""Logs and paths as other tools export them, and what is kept from them."""

import tracemalloc

import pandas as pd
import pytest

from permlearn_core.spectral import inspect_sequences, read_sequences
from permlearn_core.tables import Question
from permlearn_core.tables.files import File
from tests.core.tables.generating import outcome
from tests.core.tables.saved import as_text, typed

CASES = [["open", "check", "pay"], ["open", "refuse"], ["open", "check", "check", "pay"]] * 4
EVENTS = [(case, step, symbol) for case, symbols in enumerate(CASES) for step, symbol in enumerate(symbols)]
IN_TIME = sorted(EVENTS, key=lambda event: event[0] + 2 * event[1])


def log(header, row, events=IN_TIME):
    return as_text([header.split(","), *(row(*event) for event in events)])


def day(case, step):
    return pd.Timestamp("2026-03-01") + pd.Timedelta(days=case + 2 * step)


@pytest.mark.parametrize(
    "text",
    [
        log(
            "case:channel,concept:name,org:resource,time:timestamp,case:concept:name",
            lambda c, k, s: ["web" if c % 2 else "desk", s, f"R{(c + k) % 5}", day(c, k), c],
        ),
        log("w,x,y,z", lambda c, k, s: [s, c % 2, day(c, k), f"k{c}"]),
        log("user,time,event", lambda c, k, s: [c, day(c, k // 2), s], EVENTS[::-1]),
        log(
            "ip,when,url",
            lambda c, k, s: [f"10.0.0.{c}", f"[{day(c, k):%d/%b/%Y:%H:%M:%S} +0000]", s],
            sorted(EVENTS, key=lambda e: e[2]),
        ),
        log("user,session,event", lambda c, k, s: [c // 3, c % 3, s], EVENTS),
        log("size,order_id,event", lambda c, k, s: ["SM"[c % 2], 100 + 7 * c, s], EVENTS),
        log("desk,case,event", lambda c, k, s: ["back" if k % 3 else "front", f"k{c}", s], EVENTS),
        log("a,b,c", lambda c, k, s: [f"k{c}", s, k + 1], IN_TIME[::-1]),
        "path,count\n" + "".join(f"{' > '.join(path)},4\n" for path in CASES[:3]),
        "# visits\n% by day, then user\n" + "\n".join(map(" ".join, CASES)),
    ],
)
def test_the_cells_settle_it(text):
    assert outcome(read_sequences, text, CASES) == "right"


@pytest.mark.parametrize(
    "text",
    [
        log("case,time,event", lambda c, k, s: [c, day(c, k), s]) + "3,2026-03-05,\n",
        log("case,time,event", lambda c, k, s: [c, day(c, k), s], IN_TIME[::-1]) + "3,,pay\n",
        "Pfad,Menge\n" + "".join(f"{' > '.join(path)},4\n" for path in CASES[:3]),
        as_text([["t1", "t2", "t3", "t4"], *([*path, "*", "*"][:4] for path in CASES)]),
    ],
)
def test_at_most_two_answers_settle_it(text):
    assert outcome(read_sequences, text, CASES) == "asked"


@pytest.mark.parametrize(
    ("text", "first"),
    [
        (">a\nACgt ac\n", tuple("ACGTAC")),
        ("4 -1 7 9 -1 -2\n7 -1 -2", ("4", "7+9")),
        ("% Names:\nhome shop\n% Visits:\n1 2\n2", ("1", "2")),
        ("# a b #\n# b #", ("#", "a", "b", "#")),
    ],
)
def test_formats_and_comments(text, first):
    assert read_sequences(typed(text))[0] == first


@pytest.mark.parametrize(
    "spells", ["1,3,3,y\n1,1,2,x\n2,1,3,y\n2,4,4,x", "1,2,3,y\n1,0,2,x\n2,0,3,y\n2,3,4,x"]
)
def test_a_spell_ends_on_its_last_step_or_where_the_next_begins(spells):
    with pytest.raises(Question) as asked:
        read_sequences(typed(f"case,a,b,state\n{spells}"))
    sample = read_sequences(typed(f"case,a,b,state\n{spells}"), **next(iter(asked.value.answers.values())))
    assert list(map("".join, sample)) == ["xxy", "yyyx"]


def test_a_frame_keeps_its_ids_weights_columns_and_rows():
    rows = [(f"k{c}", day(c, k), s, "Ely" if c else "Rye", 1 + c / 10) for c, k, s in IN_TIME]
    reading = inspect_sequences(pd.DataFrame(rows, columns=["case", "time", "event", "town", "weight"]))
    sample = reading.value
    assert (sample.ids[1], sample.weights[1], list(sample.columns), sample.columns["town"][0]) == (
        "k1",
        1.1,
        ["town"],
        "Rye",
    )
    assert reading.table.to_frame()["event"].iloc[sample.rows].tolist() == [s for _, _, s in EVENTS]


@pytest.mark.parametrize("text", ["# a b\nb a\na a", "x: a b\ny: b a"])
def test_comments_and_labels_can_be_kept_as_symbols(text):
    lines = [tuple(line.split()) for line in text.split("\n")]
    assert list(read_sequences(typed(text), verbatim=True)) == lines != list(read_sequences(typed(text)))


def test_a_column_of_lists_loses_no_row():
    assert list(read_sequences(pd.DataFrame({"s": [["a", "b"], ["b", "b", "c"]]}))) == [
        ("a", "b"),
        ("b", "b", "c"),
    ]


def test_one_long_line_does_not_widen_the_others():
    file = File(("a,b,c\nb,a\n" * 1500 + ",".join("abcde" * 10_000)).encode(), "paths.csv")
    tracemalloc.start()
    sample = read_sequences(file)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(sample), sample[-1]) == (3001, tuple("abcde" * 10_000))
    assert peak < 60 * 2**20


def test_long_symbols_stay_apart_in_the_summary():
    pages = [f"https://example.org/shop/{kind}/all-products/reviews/index.html" for kind in ("red", "blue")]
    summary = inspect_sequences(typed(" ".join(pages))).summary
    assert "/red/" in summary
    assert "/blue/" in summary


def test_a_cell_can_be_very_long():
    assert read_sequences(typed("id,sequence\n1," + "ACGT" * 50_000 + "\n2,ACGGT")).lengths.tolist() == [
        200_000,
        5,
    ]
