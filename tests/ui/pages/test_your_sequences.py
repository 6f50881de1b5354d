import pandas as pd
import pytest

from permlearn_core import spectral
from permlearn_plots.pages.your_sequences.words import read_prefix, spelled
from permlearn_ui.uploads.sequences import TEMPLATE
from tests.ui.screen import Screen

TEST_BOX, MODEL_BOX = 1, 2


@pytest.fixture
def page():
    return Screen("your_sequences?methods=ngram&seed=2")


def check_snippet(page, folder):
    made = page.run_snippet(folder)
    shown, scores = page.table("perplexity"), spectral.scorecard(made["scores"])
    pd.testing.assert_frame_equal(scores.drop(columns="seconds"), shown.drop(columns="seconds"))
    surprise = spectral.most_surprising(made["model"], made["test"])["bits a symbol"]
    assert surprise.tolist() == page.table("bits a symbol")["bits a symbol"].tolist()
    return made


def test_the_snippet_reproduces_the_example(page, tmp_path):
    assert len(check_snippet(page, tmp_path)["test"]) == 400


@pytest.mark.parametrize("data", [TEMPLATE, ">one\nACGTTGCAACGT", "a a a a a"])
def test_every_method_copes_with_a_small_file(page, tmp_path, data):
    page.upload("it's.txt", data)
    page.set("multiselect", "Methods", list(spectral.METHODS))
    page.set("text_input", "Prefix", "'\"] + x")
    assert "Not in the model's alphabet" in page.text
    assert list(check_snippet(page, tmp_path)["scores"]) == list(spectral.METHODS)


def test_a_test_file_replaces_the_split_and_is_read_like_the_sequences(page, tmp_path):
    page.upload("train.txt", TEMPLATE)
    page.upload("test.txt", "home\ncart", TEST_BOX)
    made = check_snippet(page, tmp_path)
    assert (len(made["train"]), list(made["test"])) == (5, [("home",), ("cart",)])
    page.click("Remove the test file")
    assert len(check_snippet(page, tmp_path)["train"]) == 4


def test_a_test_file_with_too_many_symbols_keeps_those_that_the_model_knows(page, tmp_path):
    page.upload("train.txt", TEMPLATE)
    page.upload("test.txt", "home cart\n" + "".join(f"new{k} new{k}\n" for k in range(1_100)), TEST_BOX)
    test = check_snippet(page, tmp_path)["test"]
    assert (test[0], len(test.alphabet)) == (("home", "cart"), 1_000)


def test_a_saved_model_is_used_and_a_damaged_one_does_not_displace_it(page, tmp_path):
    model = spectral.learn_ngram([["pay", "pay", "home"]], order=2)
    page.upload("train.txt", TEMPLATE)
    page.upload("model.json", model.to_json(), MODEL_BOX)
    page.upload("cut.json", model.to_json()[:50], MODEL_BOX)
    assert "not a saved model" in page.text
    assert check_snippet(page, tmp_path)["model"].to_json() == model.to_json()


def test_the_columns_of_a_wide_table_can_be_chosen(page):
    page.upload("wide.csv", "id,t1,t2,t3\n1,a,b,c\n2,b,c,a\n3,c,a,b")
    page.set("selectbox", "From column", 2)
    assert list(page.visit.data["sequences"].value) == [("b", "c"), ("c", "a"), ("a", "b")]


def test_own_data_outlasts_a_file_too_small_to_learn_from(page):
    page.upload("train.txt", TEMPLATE)
    page.upload("tiny.txt", "a")
    assert "at least 5 symbols" in page.text
    assert len(page.visit.data["sequences"].value) == 5


@pytest.mark.parametrize("symbols", [("a", "b"), ("AH", "N"), ("log in", "pay"), ("a", "␣")])
def test_a_prefix_is_typed_as_sequences_are_shown(symbols):
    assert read_prefix(spelled([symbols], symbols)[0], symbols) == symbols
