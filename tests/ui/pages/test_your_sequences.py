import pandas as pd
import pytest

from permlearn_core import spectral
from permlearn_plots.exports import document
from permlearn_plots.exports.tables import to_csv
from permlearn_plots.pages import PAGES
from permlearn_plots.views import Download, Settings, own
from permlearn_plots.views.derived import Worker
from permlearn_ui.uploads.sequences import TEMPLATE
from tests.ui.screen import Screen

TEST_BOX, MODEL_BOX = 1, 2
PAGE = PAGES["your_sequences"]
LOG = "".join(f"home {'search ' * (k % 3 + 1)}cart {'pay' if k % 10 else 'search'}\n" for k in range(60))


@pytest.fixture
def page():
    return Screen("your_sequences?methods=ngram")


def check_snippet(page, folder):
    made = page.run_snippet(folder)
    shown, scores = page.table("perplexity"), spectral.scorecard(made["scores"])
    pd.testing.assert_frame_equal(scores.drop(columns="seconds"), shown.drop(columns="seconds"))
    return made


def test_the_snippet_reproduces_the_example(page, tmp_path):
    assert len(check_snippet(page, tmp_path)["test"]) == 300


@pytest.mark.parametrize("data", [TEMPLATE, ">one\nACGTTGCAACGT", "a a a a a"])
def test_every_method_copes_with_a_small_file(page, tmp_path, data):
    page.upload("it's.txt", data)
    page.set("multiselect", "Methods", list(spectral.METHODS))
    assert list(check_snippet(page, tmp_path)["scores"]) == list(spectral.METHODS)


def test_a_test_file_replaces_the_split_and_is_read_like_the_sequences(page, tmp_path):
    page.upload("train.txt", TEMPLATE)
    page.upload("test.txt", "home\ncart", TEST_BOX)
    made = check_snippet(page, tmp_path)
    assert (len(made["train"]), list(made["test"])) == (5, [("home",), ("cart",)])
    page.click("Remove test.txt")
    assert len(check_snippet(page, tmp_path)["train"]) == 4


def test_a_test_file_with_too_many_symbols_keeps_those_that_the_model_knows(page, tmp_path):
    page.upload("train.txt", TEMPLATE)
    page.upload("test.txt", "home cart\n" + "".join(f"new{k} new{k}\n" for k in range(1_100)), TEST_BOX)
    test = check_snippet(page, tmp_path)["test"]
    assert (test[0], len(test.alphabet)) == (("home", "cart"), 1_000)


def test_a_saved_model_is_used_and_a_damaged_one_does_not_displace_it(tmp_path):
    page = Screen("your_sequences?view=next")
    model = spectral.learn_ngram([["pay", "pay", "home"]], order=2)
    page.upload("train.txt", TEMPLATE)
    page.upload("model.json", model.to_json(), MODEL_BOX)
    page.upload("cut.json", model.to_json()[:50], MODEL_BOX)
    assert "not a saved model" in page.text
    assert page.run_snippet(tmp_path)["model"].to_json() == model.to_json()


def test_the_columns_of_a_wide_table_can_be_chosen(page):
    page.upload("wide.csv", "id,t1,t2,t3\n1,a,b,c\n2,b,c,a\n3,c,a,b")
    page.set("selectbox", "From column", 2)
    assert list(page.visit.data["sequences"].value) == [("b", "c"), ("c", "a"), ("a", "b")]


def test_own_data_outlasts_a_file_too_small_to_learn_from(page):
    page.upload("train.txt", TEMPLATE)
    page.upload("tiny.txt", "a")
    assert "at least 5 symbols" in page.text
    assert len(page.visit.data["sequences"].value) == 5


def test_the_page_opens_on_findings_about_an_example_that_says_it_is_simulated():
    page = Screen("your_sequences")
    for words in ("simulated", "6 hidden states", "3 types", "3 unusual sequences"):
        assert words in page.text
    assert {"shares", "rows"} <= set(page.panels)


@pytest.mark.parametrize(
    ("view", "table", "made"),
    [
        ("overview", "Shares over time", lambda made: made["overview"].to_frame().reset_index()),
        ("states&states=2", "Events with their states", lambda made: made["states"].to_frame()),
        ("types", "Differences between groups", lambda made: made["groups"].to_frame()),
        ("unusual", "Every sequence's score", lambda made: made["unusual"].to_frame().reset_index()),
        ("next&after2=2&start=1", "Next symbol", lambda made: made["outlook"].next.reset_index()),
    ],
)
def test_each_tabs_snippet_makes_its_table(view, table, made):
    page = Screen(f"your_sequences?view={view}")
    expected = made(page.run_snippet())
    pd.testing.assert_frame_equal(page.shown.tables[table]()[expected.columns], expected)


@pytest.mark.parametrize(
    "sequences",
    [["a"], ["a" * 700 + "b"], ["", "ab", ""], [["position", "step", "context", "from state"]] * 3],
    ids=["one symbol", "one long", "empty ones", "symbols named like columns"],
)
def test_every_tab_copes_with_odd_samples(sequences):
    sample = spectral.Sample.from_sequences(sequences).described(columns={"same": ["x"] * len(sequences)})
    settings = Settings({"methods": "ngram"}, {"sequences": own(sample)})
    with Worker().at_work():
        assert "One type" in PAGE.lead(settings).parts[0].text
        for name in ("overview", "states", "types", "unusual", "next"):
            tables = PAGE.views[name].show(settings).tables
            assert all(to_csv(make()).count(b"\n") > 1 for make in tables.values())


def test_a_context_is_met_anywhere_unless_it_is_the_start_which_may_never_occur():
    page = Screen("your_sequences?view=next")
    page.upload("log.txt", LOG)
    page.set("selectbox", "After", "2")
    assert "After “cart”, “pay” is likeliest, at **90%**" in page.text
    assert page.messages == ""
    page.set("toggle", "From the start", True)
    assert "No sequence starts that way" in page.messages


def test_a_symbol_that_the_model_skips_is_named_on_screen_in_the_report_and_in_the_csv():
    page = Screen("your_sequences?view=next&methods=ngram")
    page.upload("log.txt", LOG)
    page.upload("model.json", spectral.learn_chain([["home", "pay"]]).to_json(), MODEL_BOX)
    page.set("selectbox", "After", "2")
    warning = "does not know “cart”, which was skipped"
    assert warning in page.messages
    assert set(page.shown.tables["Next symbol"]()["skipped"]) == {"cart"}
    with Worker().at_work():
        assert warning in document.report(PAGE, Settings(page.settings.texts, page.visit.data)).decode()


def test_a_saved_model_and_a_test_file_are_all_that_the_page_and_its_report_describe(tmp_path):
    page = Screen("your_sequences?view=states")
    page.upload("log.txt", LOG)
    saved = next(part for part in page.parts if isinstance(part, Download)).make()

    page = Screen("your_sequences?view=models")
    page.upload("model.json", saved, MODEL_BOX)
    assert "simulated" not in page.text
    page.upload("new.txt", "home search cart pay\nhome cart pay\n", TEST_BOX)
    made = page.run_snippet(tmp_path)
    assert page.table("perplexity")["perplexity"][0] == made["model"].evaluate(made["test"]).perplexity
    with Worker().at_work():
        report = document.report(PAGE, Settings({}, page.visit.data)).decode()
    text = report[report.index("<main>") : report.index("</main>")]
    assert "These are the saved model's states" in text
    assert "shop" not in text


def test_careers_that_were_cut_off_are_not_forecast_to_end():
    careers = spectral.Sample.from_sequences([["school"] * k + ["work"] * (12 - k) for k in range(2, 9)] * 5)
    page = Screen("your_sequences?view=next", sequences=own(careers))
    assert "taken as cut off" in page.text
    assert "before the end" not in page.text
    assert page.shown.tables["Steps ahead"]().query(f"symbol == '{spectral.END}'")["share"].max() < 1e-3


def test_the_rows_of_a_log_come_back_with_their_states():
    page = Screen("your_sequences?view=states&states=2")
    rows = [f"{user},{time},{'ab'[time > user]}" for time in range(6) for user in range(4)]
    page.upload("log.csv", "\n".join(["user,time,event", *rows]))
    made = next(part for part in page.parts if isinstance(part, Download) and "rows" in part.label).make()
    header, *lines = made.decode("utf-8-sig").splitlines()
    assert header.startswith("user,time,event,state,name")
    assert [line.split(",")[:3] for line in lines] == [row.split(",") for row in rows]
    assert all(line.split(",")[2] == line.split(",")[4] for line in lines)
