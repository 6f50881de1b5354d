from itertools import groupby

import numpy as np
import pytest
from scipy.stats import rankdata

from permlearn_core import InputError
from permlearn_core.permutations import inspect_rankings, read_rankings
from permlearn_core.tables import Question
from tests.core.tables.saved import AWKWARD_NAMES, saved_somehow, typed

POSITIONS = {"Oak": [1, 2, 3], "Elm": [2, 1, 1], "Fir": [3, 3, 2]}
HEADER = "# NUMBER ALTERNATIVES: 3\n"


def positions(text, **options):
    return read_rankings(typed(text), **{"absent": "last", **options}).to_frame().to_dict("list")


def random_ranks(rng, ties):
    """(trials, items), NaN for unranked, with a complete first trial."""
    n = int(rng.integers(4, len(AWKWARD_NAMES) + 1))
    draws = rng.integers(0, n, (12, n)) if ties else rng.random((12, n))
    ranks = rankdata(draws, "min", axis=1).astype(float)
    ranks[1:][ranks[1:] > rng.integers(2, 2 * n, (11, 1))] = np.nan
    return rng.permutation(AWKWARD_NAMES)[:n].tolist(), ranks


def as_orders(names, ranks, rng):
    rows = [[names[item] for item in row.argsort() if row[item] > 0] for row in ranks]
    header = [[f"Choice {place + 1}" for place in range(len(names))]] * int(rng.integers(2))
    return saved_somehow(header + rows, rng)


def as_ranks(names, ranks, rng):
    rows = [
        [f"{13 + t}/01/2026", 900 - t, *("" if np.isnan(rank) else int(rank) for rank in ranks[t])]
        for t in rng.permutation(len(ranks))
    ]
    return saved_somehow([["Timestamp", "Respondent ID", *names], *rows], rng)


def as_long(names, ranks, rng):
    value, sign = [("Rank", 1), ("score", -0.25)][rng.integers(2)]
    cells = rng.permutation(np.argwhere(ranks > 0))
    rows = [[f"Week {t + 1}", names[item], float(sign * ranks[t, item])] for t, item in cells]
    columns = rng.permutation(3)
    return saved_somehow([[row[c] for c in columns] for row in [["week", "wine", value], *rows]], rng)


def as_preflib(names, ranks, rng):
    lines = [f"# ALTERNATIVE NAME {number}: {name}" for number, name in enumerate(names, 1)]
    for row in ranks:
        ranked = [item for item in row.argsort() if row[item] > 0]
        groups = [",".join(str(item + 1) for item in group) for _, group in groupby(ranked, row.__getitem__)]
        lines.append("1: " + ", ".join(f"{{{group}}}" if "," in group else group for group in groups))
    return typed(rng.choice(["\n", "\r\n"]).join(lines))


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.parametrize("save", [as_orders, as_ranks, as_long, as_preflib])
def test_rankings_round_trip(save, seed):
    rng = np.random.default_rng(seed)
    names, ranks = random_ranks(rng, ties=save is not as_orders)
    file = save(names, ranks, rng)
    reading = inspect_rankings(file, absent="last")
    expected = rankdata(np.nan_to_num(ranks, nan=np.inf), axis=1)
    assert sorted(reading.value.items) == sorted(names)
    np.testing.assert_array_equal(reading.value.to_frame()[names], expected)
    file.seek(0)
    assert read_rankings(file, **reading.options).to_frame().equals(reading.value.to_frame())


@pytest.mark.parametrize(
    "text",
    [
        "Oak, Elm, Fir\n\n elm ,OAK,Fir\nElm,Fir,Oak\n,,",
        "Oak Elm Fir\nElm Oak Fir\nElm Fir Oak",
        "Oak > Elm > Fir\nElm > Oak > Fir\nElm > Fir > Oak",
        "1. Oak, 2. Elm, 3. Fir\n1. Elm, 2. Oak, 3. Fir\n1. Elm, 2. Fir, 3. Oak",
        "user_id,tree_id,rating\n1,Oak,5\n1,Elm,3\n2,Elm,4\n2,Oak,1\n3,Elm,5\n3,Fir,4",
        "gold,silver,bronze\nOak,Elm,Fir\nElm,Oak,Fir\nElm,Fir,Oak",
        "3rd,2nd,1st,town\nFir,Elm,Oak,Ely\nFir,Oak,Elm,Ely\nOak,Fir,Elm,Rye",
        "voter,1,2,3\nAnn,Oak,Elm,Fir\nBo,Elm,Oak,Fir\nCy,Elm,Fir,Oak",
        "Ann,Oak,Elm,Fir\nBo,Elm,Oak,Fir\nCy,Elm,Fir,Oak",
        "ID,Name,Rank the trees\n1,Ann,Oak;Elm;Fir;\n2,Bo,Elm;Oak;Fir;\n3,Cy,Elm;Fir;Oak;",
        ",Oak,Elm,Fir\n0,1,2,3\n1,2,1,3\n2,3,1,2",
        "age,Oak,Elm,Fir,member,local\n34,1,2,3,yes,no\n51,2,1,3,no,yes\n28,3,1,2,no,no",
        "Oak,Elm,Fir\n1st choice,2nd choice,\n2nd choice,1st choice,\n,1st choice,2nd choice",
        "Woche;Baum;Platz\n9;Oak;1\n9;Elm;2\n10;Elm;1\n10;Oak;2\n11;Elm;1\n11;Fir;2",
        "Ann: Oak, Elm, Fir\nBo: Elm, Oak, Fir\nCy: Elm, Fir, Oak",
        "Ann: Oak Elm Fir\nBo Chan: Elm Oak Fir\nCy de la Rue: Elm Fir Oak",
        "Tree poll,,\nAnn: Oak, Elm, Fir\n,,\nBo: Elm, Oak, Fir\nCy: Elm, Fir, Oak",
        "Ann: Oak Elm Fir\nAnn: Elm Oak Fir\nAnn: Elm Fir Oak",
        "1. Oak > Elm > Fir\n2. Elm > Oak > Fir\n3. Elm > Fir > Oak",
        "- Oak, Elm, Fir\n- Elm, Oak, Fir\n- Elm, Fir, Oak",
        "Oak -> Elm -> Fir\nElm -> Oak -> Fir\nElm → Fir → Oak",
        ",0,1,2\n0,Oak,Elm,Fir\n1,Elm,Oak,Fir\n2,Elm,Fir,Oak",
        '"Oak" "Elm" "Fir"\n"1" 1 2 3\n"2" 2 1 3\n"3" 3 1 2',
        "voter,order\nAnn,\"['Oak', 'Elm', 'Fir']\"\nBo,\"['Elm', 'Oak']\"\nCy,\"['Elm', 'Fir']\"",
        "Rank 1,Rank 2,Rank 3\nOak,Elm,Fir\nElm,Oak,Fir\nElm,Fir,Oak",
        "Oak,Elm,Fir\n1 (best),2,3 (worst)\n2,1 (best),3 (worst)\n3 (worst),1 (best),2",
        "Oak,Elm,Fir\nRank 1,Rank 2,Rank 3\nRank 2,Rank 1,Rank 3\nRank 3,Rank 1,Rank 2",
        "Name;Oak;Elm;Fir\nAnn;1;2;3\nBo;2;1;3\nCy;3;1;2\nSumme;6;4;8",
        "Respondent ID,Rank the trees,,,Age\n,Oak,Elm,Fir,Response\n71,1,2,3,30\n72,2,1,3,41\n73,3,1,2,25",
        "ResponseId,Q1_1,Q1_2,Q1_3\nResponse ID,Oak,Elm,Fir\nR_a,1,2,3\nR_b,2,1,3\nR_c,3,1,2",
        "Year,Week,Oak,Elm,Fir\n2026,2,3,1,2\n2025,52,1,2,3\n2026,1,2,1,3",
        "Time,Date,Oak,Elm,Fir\n8:00,2026-01-02,3,1,2\n11:00,2026-01-01,2,1,3\n9:00,2026-01-01,1,2,3",
        "Time taken,Oak,Elm,Fir\n3:00,1,2,3\n2:00,2,1,3\n1:00,3,1,2",
        "Year,Week,Tree,Rank\n2026,2,Elm,1\n2026,2,Fir,2\n2025,52,Oak,1\n2025,52,Elm,2\n2026,1,Elm,1\n2026,1,Oak,2",
        "Race,Runner,Place,Time\nOslo,Oak,1,30:10\nOslo,Elm,2,31:00\nBern,Elm,1,20:00\nBern,Oak,2,21:00\n"
        "Rome,Elm,1,10:00\nRome,Fir,2,11:00",
        "Oak,Elm,Fir\nI,II,III\nII,I,III\nIII,I,II",
        "race,who,pl\na,Oak,I\na,Elm,II\na,Fir,III\nb,Elm,I\nb,Oak,II\nb,Fir,III\nc,Elm,I\nc,Fir,II",
        "Ann - Oak > Elm > Fir\nBo - Elm > Oak > Fir\nCy - Elm > Fir > Oak",
        "Judge,Oak,Elm,Fir,Total\nA,1,2,3,6\nB,2,1,3,6\nC,3,1,2,6\nTotal,6,4,8,18\nAverage rank,2,1.3,2.7,6",
        "Oak,Elm,Fir\n1,2,3\n2,1,3\n3,1,2\n6,4,8",
        "week,film,release date,rank\n1,Oak,2025-03-01,1\n1,Elm,2025-01-01,2\n2,Elm,2025-01-01,1\n"
        "2,Oak,2025-03-01,2\n3,Elm,2025-01-01,1\n3,Fir,2025-02-01,2",
        "a,Oak,1\na,Elm,2\nb,Elm,1\nb,Oak,2\nc,Elm,1\nc,Fir,2",
        "judge,item,rank,date\nZ,Elm,1,2026-01-03\nZ,Fir,2,2026-01-03\nX,Oak,1,2026-01-01\n"
        "X,Elm,2,2026-01-01\nA,Elm,1,2026-01-02\nA,Oak,2,2026-01-02",
    ],
)
def test_layouts_are_recognised(text):
    assert positions(text) == POSITIONS


def test_an_item_that_always_comes_last_is_still_an_item():
    assert positions("Oak,Elm,Fir\nElm,Oak,Fir\nOak,Elm,Fir")["Fir"] == [3, 3, 3]


@pytest.mark.parametrize(
    "text",
    ["Count,1st,2nd\n2,A,B\n0,A,B\n1,B,A", "A,B,voters\n1,2,2\n2,1,1", "A,B,count\n1,2,2\n2,1,1"],
)
def test_a_row_can_stand_for_several_ballots(text):
    assert positions(text) == {"A": [1, 1, 2], "B": [2, 2, 1]}


def test_an_equals_sign_makes_a_tie():
    assert positions("A > B = C\nC=A > B") == {"A": [1, 1.5], "B": [2.5, 3], "C": [2.5, 1.5]}


@pytest.mark.parametrize(
    ("header", "moments", "can_be_reversed"),
    [
        ("Season", ["2021-22", "2022-23", "2023-24"], True),
        ("Week", ["Week 9", "Week 10", "Week 11"], True),
        ("Year,Month", ["2024,Dec", "2025,Jan", "2025,Feb"], True),
        ("Date,Time", ["20/03,19:00", "21/03,18:00", "22/03,18:30"], True),
        ("Day,Round", ["1,1", "1,2", "2,1"], True),
        ("Round,Day", ["1,1", "1,2", "2,1"], False),
        ("Season,Month", ["2023/24,11", "2023/24,12", "2023/24,1"], False),
        ("Week", ["52", "1", "2"], False),
        ("Time", ["23:40", "23:55", "00:10"], False),
        ("Date of birth", ["1990-01-01", "1980-01-01", "1985-01-01"], False),
    ],
)
def test_trials_follow_the_columns_that_tell_the_time(header, moments, can_be_reversed):
    rows = [f"{moment},{ranks}" for moment, ranks in zip(moments, ["1,2,3", "2,1,3", "3,1,2"], strict=True)]
    for listed in (rows, rows[::-1])[: 1 + can_be_reversed]:
        assert positions("\n".join([f"{header},Oak,Elm,Fir", *listed])) == POSITIONS


def test_a_winner_who_never_loses_survives_the_labels():
    assert positions("Ann: Oak, Elm, Fir\nBo: Oak, Fir, Elm")["Oak"] == [1, 1]


@pytest.mark.parametrize(
    "text",
    [
        "Oak, Elm and Fir\nElm, Oak and Fir\nElm, Fir & Oak",
        "Oak, Elm, and Fir\nElm, Oak, and Fir\nElm, Fir, and Oak",
        "Oak, Elm, Fir\nElm, Oak and Fir\nElm, Fir, Oak",
    ],
)
def test_a_list_that_ends_in_and_is_asked_about(text):
    with pytest.raises(Question, match="ends in") as asked:
        positions(text)
    assert positions(text, **asked.value.answers["The end of the list"]) == POSITIONS
    assert any("and Fir" in name for name in positions(text, **asked.value.answers["One name"]))


def test_a_first_list_that_ends_in_and_is_not_a_header():
    text = "Elm, Oak and Fir\nFir, Oak and Elm\nFir, Oak and Elm\nOak, Fir and Elm"
    assert positions(text, conjunctions="split")["Elm"] == [1, 3, 3, 3]


@pytest.mark.parametrize(
    "text", ["Tea, Fish and Chips\nJuice, Fish and Chips", "Fish, Fish and Chips\nFish and Chips, Fish"]
)
def test_and_inside_a_name_needs_no_question(text):
    assert "Fish and Chips" in positions(text)


def test_a_shared_place_can_be_marked():
    text = "event,player,pos\nx,A,1\nx,B,T2\nx,C,T2\ny,A,3\ny,B,1\ny,C,2"
    assert positions(text) == {"A": [1, 3], "B": [2.5, 1], "C": [2.5, 2]}


def test_a_colon_inside_a_name_is_not_a_label():
    assert list(positions("Alien: Romulus,Dune: Two\nDune: Two,Alien: Romulus")) == [
        "Alien: Romulus",
        "Dune: Two",
    ]


def test_a_colon_in_every_list_is_not_a_label():
    assert list(positions("Up > Dune: Two > Jaws\nJaws > Dune: Two > Up")) == ["Up", "Dune: Two", "Jaws"]


def test_items_may_head_their_columns_and_be_answers_in_another():
    rows = [
        "Choice 1,Choice 2,Choice 3,Oak",
        "Choice 2,Choice 1,Choice 3,Elm",
        "Choice 3,Choice 1,Choice 2,Fir",
    ]
    assert positions("\n".join(["Oak,Elm,Fir,Tallest", *rows * 2]))["Oak"] == [1, 2, 3] * 2


def test_items_may_be_named_like_columns():
    assert positions("Time,Team,Position\n1,2,3\n3,1,2") == {
        "Time": [1, 3],
        "Team": [2, 1],
        "Position": [3, 2],
    }


@pytest.mark.parametrize(
    "text",
    [
        "tree,Ann,Bo,Cy\nOak,1,2,3\nElm,2,1,1\nFir,3,3,2",
        "Title\n,Ann,Bo,Cy\n1,Oak,Elm,Elm\n2,Elm,Oak,Fir\n3,Fir,Fir,Oak",
    ],
)
def test_rankings_can_run_down_the_columns(text):
    assert positions(text) == positions(text, transpose=True) == POSITIONS


def test_a_short_first_ballot_is_not_a_title():
    assert positions("Elm\nOak,Elm,Fir\nFir,Oak,Elm")["Elm"] == [1, 2, 3]


def test_items_may_be_named_by_numbers():
    assert positions("007,101,205\n2,1,3\n1,2,3\n3,1,2", layout="ranks")["007"] == [2, 1, 3]
    assert positions("first,second,third\n2,3,1\n1,2,3")["2"] == [1, 2]


@pytest.mark.parametrize(
    ("text", "winners"),
    [
        ("2,3,1\n1,3,2", {"2", "Item 3"}),
        ("2 3 1\n2 3 1", {"2", "Item 3"}),
        ("rank1,rank2,rank3\n2,3,1\n1,3,2", {"2", "rank3"}),
        ("Oak,Elm\n7.5,9\n8,6", {"Oak", "Elm"}),
        ("Oak,Elm,Fir,Yew,Ash\n5,4,4,3,4\n3,5,2,4,4", {"Yew", "Oak"}),
        ("Oak,Elm,Fir\n0,1,2\n1,0,2\n2,0,1", {"Oak", "Elm"}),
        ("who,Oak,Elm\nAnn,1e308,9\nBo,8,6", {"Oak", "Elm"}),
        ("race,driver,time\n1,A,61.5\n1,B,60\n2,A,59\n2,B,62", {"B", "A"}),
        ("Elm,Oak,Elm\nOak,Elm,Fir", {"Elm"}),
        ("trial,item,rank\n1,A,3\n1,B,2\n1,a,1\n2,A,1", {"A"}),
        ("race,driver,place\n1,A,I\n1,B,2\n1,C,3\n2,A,1\n2,B,2\n2,C,3", {"B"}),
        ("1st,2nd,3rd\nA,B,NA\nB,A,C", {"A"}),
        ("race,team,penalty points\n1,A,0\n1,B,5\n2,A,3\n2,B,1", {"A", "B"}),
        ("Oak.,Elm\nElm,Oak\nOak,Elm", {"Oak."}),
        ("group,A,B,C\n1,2,1,3\n2,1,2,3\n1,3,1,2", {"group", "B"}),
        ("A,B,C,X,Y,Z\n2,1,3,3,2,1\n1,2,3,1,2,3\n3,1,2,2,3,1", {"B", "Z"}),
        ("A points,B points,C points\n3,2,1\n3,1,2", {"C points", "A points"}),
        ("race,runner,time\nx,A,1:01:00\nx,B,59:30\ny,A,20:00\ny,B,21:00", {"B", "A"}),
        ("heat,lane,swimmer,time\n1,1,A,1:05\n1,2,B,1:04\n2,1,B,1:06\n2,2,A,1:03", {"A", "B"}),
        (
            "p,q,r,s\nx,A,1,3\nx,B,2,1\nx,C,3,2\ny,A,3,3\ny,B,2,2\ny,C,1,1\nz,A,2,1\nz,B,1,3\nz,C,3,2",
            {"A", "B"},
        ),
        ("town,gold,silver\nEly,A,B\nEly,B,A\nRye,A,B", {"Ely", "A"}),
        ("cup,golfer,score\nx,A,68\nx,B,70\nx,C,71\ny,B,66\ny,A,69\ny,C,75", {"A", "C"}),
    ],
)
def test_an_ambiguity_is_a_question_and_each_answer_settles_it(text, winners):
    with pytest.raises(Question) as asked:
        positions(text)
    frames = [positions(text, **options) for options in asked.value.answers.values()]
    assert winners <= {min(frame, key=lambda item: frame[item][0]) for frame in frames}


def test_trials_can_be_filtered_and_the_most_frequent_items_kept():
    text = "year,round,driver,place\n1,1,A,1\n1,1,A,2\n2,1,B,1\n2,1,C,2\n2,1,D,3\n2,2,D,1\n2,2,B,2"
    options = {"trial": ["year", "round"], "most_items": 2}
    assert positions(text, trials=(2, 3), **options) == {"B": [1, 2], "D": [2, 1]}
    assert positions(text, where={"year": [2]}, **options) == {"B": [1, 2], "D": [2, 1]}


def test_a_trial_that_needs_two_columns_is_found():
    text = "season,round,team,place\n1,1,A,1\n1,1,B,2\n1,2,B,1\n1,2,A,2\n2,1,A,1\n2,1,B,2\n2,2,A,1\n2,2,B,2"
    assert positions(text) == {"A": [1, 2, 1, 1], "B": [2, 1, 2, 2]}


def test_preflib_ballots_are_counted_and_shuffled_only_by_a_seed():
    text = HEADER + "30: 1,2,3\n20: 3,{1,2}"
    assert positions(text)["Item 1"] == [1] * 30 + [2.5] * 20
    shuffled = positions(text, seed=1)["Item 1"]
    assert shuffled != sorted(shuffled) == positions(text)["Item 1"]
    assert shuffled == positions(text, seed=1)["Item 1"] != positions(text, seed=2)["Item 1"]


def test_the_summary_names_the_first_winner():
    summary = inspect_rankings(typed("Oak,Elm,Fir\nElm,Oak,Fir")).summary
    assert summary == "2 rankings of 3 items. In trial 1, “Oak” came first."


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER + "1: 1,2,9", "Line 2 ranks item 9, but the header declares 3 items"),
        (HEADER + "1: 1,{2,3", "Line 2.*not a PrefLib ranking"),
        (HEADER + "1: 1 2", "Line 2.*not a PrefLib ranking"),
        (HEADER + "1000000000000: 1,2,3", "1,000,000,000,000 voters, over the limit"),
        (HEADER + "# NUMBER VOTERS: 9\n2: 1,2,3", "declares 9 voters, but the lines count 2"),
        (HEADER + "# DATA TYPE: soc\n2: 1,2", "Line 3 ranks 2 of 3"),
        (HEADER, "no rankings"),
        ("# NUMBER ALTERNATIVES: 999999999999\n1: 1,2", "number of items"),
        ("# NUMBER ALTERNATIVES: 2000\n900000: 1,2", "may hold at most 33 items"),
        ("trial,item,rank\n1,A,1\n,B,2\n1,C,3\n2,B,1\n2,C,2\n2,A,3", "Line 3, column “trial”, is blank"),
        ("count,1st,2nd\n1e12,A,B\n1,B,A", "Line 2, column “count”.*a count is a whole number"),
        ("A,{B,C}\nB,A,C", "Line 1 holds “{B”. Write a tie"),
        ("5: A, B\n3: B, A", "could be a count"),
        ("Timestamp,Oak,Elm", "no rows of data"),
        ("trial,item\n1,A\n1,B\n2,A\n2,B", "Is a column missing"),
        ("Oak,Elm,oak\n1,2,3\n2,1,3", "Two columns are named “oak”"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        positions(text)
