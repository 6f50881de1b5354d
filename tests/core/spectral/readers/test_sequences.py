import io
import textwrap

import numpy as np
import pytest

from permlearn_core import InputError
from permlearn_core.spectral import RARE, inspect_sequences, read_sequences
from permlearn_core.spectral.readers import found
from permlearn_core.tables import Question
from permlearn_core.tables.files import File
from tests.core.tables.saved import AWKWARD_NAMES, saved_somehow, typed, workbook

WORDS = [name for name in AWKWARD_NAMES if " " not in name] + ["na", "7"]
VISITS = [("in", "NA", "out"), ("in", "out"), ("NA", "NA", "in")]


def as_words(sequences, rng):
    text = rng.choice(["\n", "\r\n", "\n\n"]).join(rng.choice([" ", "  "]).join(each) for each in sequences)
    return io.BytesIO(text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"])))


def as_characters(sequences, rng):
    return typed("\n".join(map("".join, sequences)))


def as_events(sequences, rng):
    rows = [[f"u{k}", 8 + t, symbol] for k, each in enumerate(sequences) for t, symbol in enumerate(each)]
    starts, rest = ([row for row in rows if (row[1] == 8) == first] for first in (True, False))
    rows = [["User ID", "time", "event"], *starts, *(rest[k] for k in rng.permutation(len(rest)))]
    columns = rng.permutation(3)
    return saved_somehow([[row[column] for column in columns] for row in rows], rng)


def as_wide(sequences, rng):
    header = ["id", "member", *(f"Week {t + 1}" for t in range(max(map(len, sequences))))]
    return saved_somehow([header, *([k, "yes", *each] for k, each in enumerate(sequences))], rng)


def as_counted(sequences, rng):
    return typed(
        "\n".join([f"{len(sequences)} 12", *(" ".join([str(len(each)), *each]) for each in sequences)])
    )


def as_conllu(sequences, rng):
    lines = []
    for each in sequences:
        words = [f"{k}\tword\tword\t{tag}" for k, tag in enumerate(each, 1)]
        lines += [
            "# text = ...",
            *(line + "\t_" * 6 for line in ["1-2\tx\t_\t_", *words, "1.1\tx\t_\tX"]),
            "",
        ]
    return typed("\n".join(lines))


def as_fasta(sequences, rng):
    return typed(
        "".join(f">name, {k}\n{textwrap.fill(''.join(each), 4)}\n" for k, each in enumerate(sequences))
    )


@pytest.mark.parametrize("seed", range(15))
@pytest.mark.parametrize(
    ("save", "alphabet", "shortest"),
    [
        (as_words, WORDS, 1),
        (as_characters, "aAé0", 1),
        (as_events, AWKWARD_NAMES, 1),
        (as_wide, AWKWARD_NAMES, 1),
        (as_counted, ["0", "1", "11"], 0),
        (as_conllu, AWKWARD_NAMES, 1),
        (as_fasta, "ACGT", 0),
    ],
)
def test_sequences_round_trip(save, alphabet, shortest, seed):
    rng = np.random.default_rng(seed)
    sequences = [tuple(rng.choice([*alphabet], size).tolist()) for size in rng.integers(shortest, 12, 9)]
    file = save(sequences, rng)
    reading = inspect_sequences(file)
    assert list(reading.value) == sequences
    file.seek(0)
    assert list(read_sequences(file, **reading.options)) == sequences


@pytest.mark.parametrize(
    "text",
    [
        "in,NA,out\nin,out\nNA,NA,in",
        "in, NA, out\nin, out\nNA, NA, in",
        "in\tNA\tout\nin\tout\nNA\tNA\tin",
        "in > NA > out\nin > out\nNA > NA > in",
        "Ann,in,NA,out\nBo,in,out,\nCy,NA,NA,in",
        "id,sequence\n1,in NA out\n2,in out\n3,NA NA in",
        'Recorrido\n"in;NA;out"\n"in;out"\n"NA;NA;in"',
        "id,path\n1,in-NA-out\n2,in-out\n3,NA-NA-in",
        "id,weight,male,local,Nov.93,Dec.93,Jan.94\n1,0.3,no,yes,in,NA,out\n2,1.5,yes,no,in,out,\n3,1,no,no,NA,NA,in",
        "Jan.94,Dec.93,Nov.93\nout,NA,in\n,out,in\nin,NA,NA",
        "user event\nx in\nx NA\ny in\nx out\ny out\nz NA\nz NA\nz in",
        "in -> NA -> out\nin -> out\nNA → NA → in",
        "id,path\n1,in -> NA -> out\n2,in -> out\n3,NA -> NA -> in",
        "x: in NA out\ny: in out\nz: NA NA in",
        "x\tin NA out\ny\tin out\nz\tNA NA in",
        '"","x"\n"1","in NA out"\n"2","in out"\n"3","NA NA in"',
        ",0,1,2\n0,in,NA,out\n1,in,out,\n2,NA,NA,in",
        '["in", "NA", "out"]\n["in", "out"]\n["NA", "NA", "in"]',
        "User 1: in NA out\nUser 2: in out\nUser 1: NA NA in",
        "in->NA->out\nin->out\nNA->NA->in",
        "subject,trial,action\nx,1,in\nx,2,NA\nx,3,out\ny,1,in\ny,2,out\nz,1,NA\nz,2,NA\nz,3,in",
        "user,session,event\nx,1,in\nx,1,NA\nx,1,out\nx,2,in\nx,2,out\ny,1,NA\ny,1,NA\ny,1,in",
        "t10,t9,t8\nout,NA,in\n,out,in\nin,NA,NA",
        "case,activity\nx,in\nx,NA\ny,in\nx,out\ny,out\nz,NA\nz,NA\nz,in",
        "event_id,session_id,event_type,timestamp\n1,x,out,13/01/26 10:00\n2,x,in,13/01/26 9:00\n"
        "3,x,NA,13/01/26 9:30\n4,y,in,14/01/26 9:00\n5,y,out,1/02/26 9:00\n6,z,NA,13/01/26 9:00\n"
        "7,z,NA,13/01/26 9:00\n8,z,in,13/01/26 9:00",
    ],
)
def test_layouts_are_recognised(text):
    assert list(read_sequences(typed(text))) == VISITS


@pytest.mark.parametrize(
    ("header", "moments"),
    [
        ("date,time", ["2026-03-01,9:05", "2026-03-01,10:00", "2026-03-02,8:00"]),
        ("date,time", ["46082,9:05", "46082,10:00", "46083,8:00"]),
        ("hour,date", ["9,2026-03-01", "10,2026-03-01", "8,2026-03-02"]),
        ("study_day,time", ["1,9:05", "1,10:00", "2,8:00"]),
        ("visit_date,visit_time", ["2026-03-01,9:05", "2026-03-01,10:00", "2026-03-02,8:00"]),
        ("birth_date,year", [f"1990-01-01,202{year}" for year in "123"]),
        ("month,year", ["11,2025", "12,2025", "1,2026"]),
        ("signup_date,event_time", [f"2025-01-01,2026-03-0{day}" for day in "123"]),
        ("time_on_page,step", ["30,1", "5,2", "12,3"]),
    ],
)
def test_events_follow_the_columns_that_tell_the_time(header, moments):
    rows = [f"x,{moment},{event}" for moment, event in zip(moments, VISITS[0], strict=True)]
    text = "\n".join([f"user,{header},event", *rows[::-1]])
    reading = inspect_sequences(typed(text))
    assert list(reading.value) == list(read_sequences(typed(text), **reading.options)) == VISITS[:1]


@pytest.mark.parametrize("label", ["seq{}: ", "{}. ", "seq{}\t"])
def test_labelled_letters_are_split_into_characters(label):
    genes = ["ACGTAC", "GGTAC", "TTACG"]
    text = "\n".join(label.format(number) + gene for number, gene in enumerate(genes, 1))
    assert list(read_sequences(typed(text))) == list(map(tuple, genes))


def test_a_single_column_holds_whole_sequences():
    assert list(read_sequences(File(b"sequence\nab\nb", "words.csv"))) == [("a", "b"), ("b",)]
    assert list(read_sequences(workbook({"S": [["Sequence"], ["in out"], ["in"]]}))) == [
        ("in", "out"),
        ("in",),
    ]


def test_punctuation_in_tokenised_text_is_a_symbol():
    assert read_sequences(typed("yes , please\nno , thank you"))[0] == ("yes", ",", "please")


def test_numbers_that_are_not_lengths_are_symbols():
    assert list(read_sequences(typed("1 0\n0 1 1\n1 1 0"))) == [("1", "0"), ("0", "1", "1"), ("1", "1", "0")]


def test_options_override_what_is_inferred():
    assert list(read_sequences(typed("in\nout"), split="words")) == [("in",), ("out",)]
    assert read_sequences(typed("a b"), split="characters")[0] == ("a", "␣", "b")
    assert read_sequences(as_conllu([["X"]], None), field="form")[0] == ("word",)
    assert read_sequences(typed("a,b,c\n1,2,3"), header=1, columns=["c", "a"])[0] == ("3", "1")


@pytest.mark.parametrize(
    ("text", "cause", "firsts"),
    [
        ("2 2\n3 0 1\n1 0", "Line 2 announces 3 symbols and holds 2", [("2", "2")]),
        ("5 2\n2 0 1\n1 0", "announces 5 sequences, and 2 follow", [("5", "2")]),
        ("2 1\n2 0 1\n1 0", "alphabet of 1", [("2", "1")]),
        ("s1,s2,s3\na,,b\nb,a,a", "Line 2, column “s2”, is blank in the middle", [("a", "b")]),
        ("s1,s2,s3\na,b,NA\nb,NA,NA", "mark a blank", [("a", "b"), ("a", "b", "NA")]),
        ("user,page,time_on_page\nx,in,30\nx,out,5", "do not settle", [("in", "out"), ("out", "in")]),
        ("user,step,page,time\nx,1,in,30\nx,2,out,5", "do not settle", [("in", "out"), ("out", "in")]),
        (
            "case,a,b,state\n1,3,3,y\n1,1,2,x\n2,1,3,y\n2,4,4,x",
            "do not settle",
            [("x", "x", "y"), ("x", "y")],
        ),
        ("log in,pay\nlog in,look,pay", "both spaces and commas", [("log", "in,pay"), ("log in", "pay")]),
    ],
)
def test_an_ambiguity_is_a_question_and_each_answer_settles_it(text, cause, firsts):
    with pytest.raises(Question, match=cause) as asked:
        read_sequences(typed(text))
    read = [read_sequences(typed(text), **options)[0] for options in asked.value.answers.values()]
    assert read[: len(firsts)] == firsts


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n \n", "no sequences"),
        ("user,time,event\nx,1,in\nx,2,\ny,1,in", "Line 3, column “event”, is blank"),
        ("user,time,event\nx,1,in\nx,late,out\ny,1,in", "Line 3, column “time”, holds “late”"),
        ("# sent_id = 1\n1\ta\ta\tX", "Line 2.*not a CoNLL-U word"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_sequences(typed(text))


def test_reading_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr(found, "MOST_SYMBOLS", 5)
    with pytest.raises(InputError, match="Line 2 passes the limit of 5 symbols"):
        read_sequences(typed("abc\nabc\nabc"))


def test_pooling_is_reported():
    reading = inspect_sequences(typed(" ".join(f"w{k}" for k in range(1200))))
    assert f"The 201 rarest symbols are pooled as {RARE}, to leave 1,000." in reading.notes
