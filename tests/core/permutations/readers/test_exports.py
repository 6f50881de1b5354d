"""Tables as other tools export them, and what is kept from them."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from permlearn_core import InputError
from permlearn_core.permutations import Rankings, inspect_matrix, read_losses, read_matrix, read_rankings
from permlearn_core.tables import Question
from permlearn_core.tables.files import File
from tests.core.tables.generating import outcome
from tests.core.tables.saved import as_text, typed, workbook

ORDERS = [
    ["Ida", "Jon", "Kai", "Lea"],
    ["Jon", "Ida", "Lea", "Kai"],
    ["Ida", "Kai", "Jon", "Lea"],
    ["Lea", "Jon", "Kai", "Ida"],
]
NAMES, RACES = ORDERS[0], ["Ely", "Rye", "Ayr", "Hay"]


def results(header, row):
    rows = [row(t, place, name) for t, order in enumerate(ORDERS) for place, name in enumerate(order, 1)]
    return as_text([header.split(","), *rows])


def grid(heading, cell, **others):
    rows = [
        [*(cells[t] for cells in others.values()), *(cell(order.index(name) + 1) for name in NAMES)]
        for t, order in enumerate(ORDERS)
    ]
    return as_text([[*others, *map(heading.format, NAMES)], *rows])


def lane(t, name):
    return (NAMES.index(name) + t) % 4 + 1


@pytest.mark.parametrize(
    "text",
    [
        results("Race Name,Runner,Position", lambda t, p, name: [RACES[t], name, p]),
        results("Sija,Kausi,Nimi,Kisa", lambda t, p, name: [p, 2025 + t // 2, name, RACES[t % 2]]),
        results("Team,Rider,Race,Place", lambda t, p, name: [name[::-1], name, RACES[t], p]),
        results(
            "a,b,c,d,e",
            lambda t, p, name: [
                RACES[t],
                lane(t // 2, name),
                name,
                p,
                f"{58 + p}.5" if p < 2 else f"1:0{p}.5",
            ],
        ),
        results("race,grid,driver,pos", lambda t, p, name: [t, lane(t, name), name, p]),
        results("race,driver,pos", lambda t, p, name: [RACES[t] if p == 1 else "", name, p]),
        results("race,driver,pos", lambda t, p, name: [RACES[t] + "." * (t == p), name, p]),
        results("race,driver,pos", lambda t, p, name: [RACES[t], name, "DNF" if p == 4 else p]),
        results("race,driver,pos", lambda t, p, name: [RACES[t], name, 0 if (t, p) == (1, 4) else p]),
        as_text(
            [
                ["Sailor", *RACES],
                *(
                    [name, *(order.index(name) + 1 for order in ORDERS)]
                    for name in ["Kai", "Ida", "Lea", "Jon"]
                ),
            ]
        ),
        grid("Rank these, best first [{}]", str),
        grid("{}", "Choice {}".format),
        grid("{}", "#{}".format, when=["2026-01-02", "", "2026-01-04", "2026-01-05"]),
        "# exported today\n" + grid("{}", str, finished=[0] * 4, age=[30, 41, 25, 60]),
        as_text(
            [
                ["days", "order"],
                *(
                    [days, ";".join(order)]
                    for days, order in zip(["a;b", "a;c", "b;c", "a;b"], ORDERS, strict=True)
                ),
            ]
        ),
        as_text([["town", "order"], *(["Ely", " ".join(order)] for order in ORDERS)]),
        as_text([["worst", "poor", "good", "best"], *(order[::-1] for order in ORDERS)]),
    ],
)
def test_the_cells_settle_it(text):
    assert outcome(read_rankings, text, ORDERS) == "right"


@pytest.mark.parametrize(
    "text",
    [
        results("a,b,c,d", lambda t, p, name: [RACES[t], lane(t, name), name, p]),
        results("x,y,z", lambda t, p, name: [RACES[t], name, 9.5 - p]),
        grid("{}", lambda place: 0 if place == 4 else place),
        grid("Lunch [{}]", str, **{f"Film [{k}]": [(k + t * t) % 9 + 1 for t in range(4)] for k in range(9)}),
        grid("Lunch [{}]", str, **{f"Dinner [{name}]": [lane(t, name) for t in range(4)] for name in NAMES}),
        as_text(
            [
                ["Team", "Week 1", "Week 2", "Week 3", "Week 4"],
                *([name, *(90 - 7 * o.index(name) - t for t, o in enumerate(ORDERS))] for name in NAMES),
            ]
        ),
    ],
)
def test_at_most_two_answers_settle_it(text):
    assert outcome(read_rankings, text, ORDERS) == "asked"


@pytest.mark.parametrize(
    "text",
    [
        results(
            "Yarma,Sporcu,Kulvar,Derece", lambda t, p, name: [RACES[t], name, lane(t, name), 10 + p / 8 + t]
        ),
        results("大会,選手,着順,枠", lambda t, p, name: [RACES[t], name, f"{p}着", lane(t, name)]),
    ],
)
def test_lanes_do_not_pass_for_the_result(text):
    assert outcome(read_rankings, text, ORDERS) == "asked"


def test_places_are_not_offered_as_the_items_beside_names():
    with pytest.raises(Question) as asked:
        read_rankings(typed(results("a,b,c,d", lambda t, p, name: [RACES[t], lane(t, name), name, p])))
    assert {answer.get("item") for answer in asked.value.answers.values()} & {*"bcd"} == {"c"}


@pytest.mark.parametrize(("heading", "word"), [("Kuka voittaa? [{}]", "{}"), ("{}", "{} sija")])
def test_ranks_in_unknown_words_are_not_taken_for_items(heading, word):
    words = tuple(map(word.format, ["eka", "toka", "kolmas", "vika"]))
    text = grid(heading, lambda place: words[place - 1])
    with pytest.raises(Question) as asked:
        read_rankings(typed(text))
    as_items, as_ranks = asked.value.answers.values()
    assert read_rankings(typed(text), **as_items).items == words
    with pytest.raises(InputError, match=r"Line 2.*“eka.*Write ranks as numbers"):
        read_rankings(typed(text), **as_ranks)


def test_a_question_about_the_header_makes_no_third():
    text = "first,second\n1,2,3,4\n2,1,4,3\n1,3,2,4"
    with pytest.raises(Question, match=r"more cells.*Which is meant") as asked:
        read_rankings(typed(text))
    assert all({"header", "layout"} <= answer.keys() for answer in asked.value.answers.values())


def test_a_name_can_take_two_columns():
    text = results("Race,Pos,Vorname,Nachname", lambda t, p, name: [t, p, "Al" if name < "K" else "Bo", name])
    assert read_rankings(typed(text)).items == ("Al Ida", "Al Jon", "Bo Kai", "Bo Lea")


def test_absence_is_asked_about_where_it_changes_the_order():
    text = "heat,runner,place\n1,A,1\n1,C,2\n2,B,1\n2,C,2\n3,C,1\n3,D,2"
    with pytest.raises(Question, match="leave items out") as asked:
        read_rankings(typed(text))
    away, last = (read_rankings(typed(text), **answer) for answer in asked.value.answers.values())
    assert (away.took_part.sum(), last.took_part.sum()) == (6, 12)


def test_ballots_cut_short_need_no_question():
    marked = read_rankings(typed("1st,2nd,3rd\nA,undervote,undervote\nB,overvote,A\nC,B,A"))
    assert marked.to_frame().to_dict("list") == {"A": [1, 2, 3], "B": [2.5, 1, 2], "C": [2.5, 3, 1]}
    places = (np.random.default_rng(0).gumbel(size=(900, 6)) + np.arange(6) / 2).argsort().argsort() + 1
    election = pd.DataFrame(places, columns=[*"ABCDEF"]).where(places <= 3)
    assert read_rankings(election).took_part.all()


def test_a_word_that_fills_up_ballots_is_asked_about():
    text = "Wahl 1,Wahl 2,Wahl 3\nA,leer,leer\nB,A,leer\nC,B,A\nA,leer,leer"
    with pytest.raises(Question, match="“leer” more than once") as asked:
        read_rankings(typed(text))
    assert read_rankings(typed(text), **asked.value.answers["It marks a blank"]).items == ("A", "B", "C")


def test_several_doubts_make_one_question():
    text = "day,who,place\n01/02/2026,A,1\n01/02/2026,B,2\n02/01/2026,C,1\n02/01/2026,A,2"
    with pytest.raises(Question, match=r"month first.*leave items out") as asked:
        read_rankings(typed(text))
    readings = [read_rankings(typed(text), **answer) for answer in asked.value.answers.values()]
    assert len({(each.labels[0], each.took_part.sum()) for each in readings}) == 4


def test_dates_ids_weights_and_other_columns_follow_their_trials():
    text = "who,date,town,weight,A,B,C\nx,2026-02-01,Ely,0.5,1,2,3\nq,,Ely,,,,\n"
    text += "y,2026-01-01,Rye,1.5,2,1,3\nz,2026-03-01,Ely,1,1,3,2"
    read = read_rankings(typed(text))
    assert (read.labels[0], [*read.ids], [*read.weights]) == ("2026-01-01", [*"yxz"], [1.5, 0.5, 1])
    assert ({name: [*cells] for name, cells in read.columns.items()}, read.timed) == (
        {"town": ["Rye", "Ely", "Ely"]},
        True,
    )


def test_a_tally_has_no_time_order_and_an_unnamed_count_is_asked_about():
    text = "Stemmen,1st,2nd,3rd\n9,A,B,C\n7,B,A,C\n4,C,A,B\n2,A,C,B"
    with pytest.raises(Question, match="tally"):
        read_rankings(typed(text))
    tally = read_rankings(typed(text), count="Stemmen")
    assert (len(tally), tally.timed, len(read_rankings(typed(text), count=[]))) == (22, False, 4)


def test_items_can_be_renamed_and_left_out():
    read = read_rankings(typed(as_text(ORDERS)), rename={"Ida": "Ada"}, leave_out=["Jon", "Kai"])
    assert read.to_frame().to_dict("list") == {"Ada": [1, 1, 1, 2], "Lea": [2, 2, 2, 1]}
    with pytest.raises(InputError, match="no “Ada” to rename"):
        read_rankings(typed(as_text(ORDERS)), leave_out=["Ada"])


def test_a_row_that_lacks_a_cell_is_named():
    text = results("race,driver,place", lambda t, p, name: [t, p] if (t, p) == (1, 2) else [t, name, p])
    with pytest.raises(InputError, match=r"Line 7.*lacks a cell"):
        read_rankings(typed(text))


def test_frames_are_read_long_pivoted_or_indexed():
    long = pd.DataFrame(
        {"race": [*"xxxyy"], "who": [*"ABCBA"], "time": pd.to_timedelta([23, 25, 24, 21, 26], "h")}
    )
    pivoted = long.pivot(index="race", columns="who", values="time")
    expected = Rankings.from_positions(pivoted.rank(axis=1), absent="away").to_frame().to_numpy()
    for frame in (long, long.set_index(["race", "who"]), pivoted):
        np.testing.assert_array_equal(
            read_rankings(frame, better="lower", absent="away").to_frame(), expected
        )


def test_a_cell_merged_down_counts_in_each_row():
    rows = [
        ["race", "who", "place"],
        ["x", "A", 1],
        ["", "B", ""],
        ["", "C", 3],
        ["y", "C", 1],
        ["y", "A", 2],
        ["y", "B", 3],
    ]
    book = workbook({"S": rows}, merged=["A2:A4", "C2:C3"])
    assert read_rankings(book).to_frame().to_dict("list") == {"A": [1.5, 2], "B": [1.5, 3], "C": [3, 1]}


def test_losses_and_matrices_keep_any_shape_and_their_names():
    cells = [
        (f"2026-01-0{t}", who, shift, t * shift / 8) for t in (1, 2) for who in "ABC" for shift in (1, 2)
    ]
    losses = read_losses(pd.DataFrame(cells, columns=[*"pqrs"]), capacities=2)
    assert (losses.items, losses.places, losses[1][0].tolist()) == (("A", "B", "C"), ("1", "2"), [0.25, 0.5])
    named = inspect_matrix(typed("Mon,Tue,Wed,who\n1,2,3,Ann\n4,5,6,Bo")).value
    assert named.to_dict("index")["Bo"] == {"Mon": 4, "Tue": 5, "Wed": 6}


@pytest.mark.parametrize("first", ["1 2 3", "0 1 2"])
def test_a_typed_matrix_has_no_header(first):
    assert read_matrix(typed(f"{first}\n4 5 6\n7 8 9\n1 1 1"), square=False).shape == (4, 3)


def test_a_saved_first_row_that_counts_from_0_is_asked_about():
    file = File(b"0,1\n5,6\n7,8", "saved.csv")
    with pytest.raises(Question, match="number the columns") as asked:
        read_matrix(file)
    assert read_matrix(file, **asked.value.answers["It does"]).tolist() == [[5, 6], [7, 8]]


def test_matrix_market_integers_can_have_exponents_and_must_all_be_there():
    assert read_matrix(typed("%%MatrixMarket matrix array integer general\n1 1\n1e2")).item() == 100
    with pytest.raises(InputError, match="2 of 3 values"):
        read_matrix(typed("%%MatrixMarket matrix array real symmetric\n2 2\n1\n2"))


def test_the_readers_libraries_wait_until_they_are_needed():
    code = "import sys; from permlearn_core import permutations; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert {"chardet", "clevercsv", "python_calamine"} & set(loaded) == set()
