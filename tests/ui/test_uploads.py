from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager

from tests.ui.screen import Screen

RESULTS = "Season,Race,Rider,Team,Place\n" + "".join(
    f"{season},{race},{rider},{rider * 2},{place}\n"
    for season, race, order in [
        (2025, "Ely", "ABC"),
        (2025, "Rye", "BAC"),
        (2026, "Ely", "CAB"),
        (2026, "Rye", "ACB"),
    ]
    for place, rider in enumerate(order, 1)
)
VISITS = "user,visit,page\n" + "".join(
    f"{user},{visit},{page}\n" for user in "xy" for visit in "12" for page in ("home", "shop", "pay")
)


def previews(page):
    """The file's first rows, and what was read from them."""
    rows, read = (
        next(each.value for each in page.app.dataframe if test(each.value)) for test in (has_roles, is_read)
    )
    return list(rows), read["As read"].tolist()


def has_roles(frame):
    return any("→" in str(name) for name in frame)


def is_read(frame):
    return "As read" in frame


def test_roles_are_marked_and_can_be_changed():
    page = Screen("your_rankings")
    page.upload("results.csv", RESULTS)
    headings, read = previews(page)
    assert headings == ["Season → trial", "Race → trial", "Rider → item", "Team", "Place → result"]
    assert read[:2] == ["A > B > C", "B > A > C"]
    page.set("multiselect", "Item", ["Rider", "Team"])
    assert previews(page)[1][0] == "A AA > B BB > C CC"


def test_items_can_be_renamed_and_left_out(tmp_path):
    page = Screen("your_rankings")
    page.upload("results.csv", RESULTS)
    page.set("selectbox", "Rename item", "A")
    page.set("text_input", "To", "Ames")
    page.set("multiselect", "Leave out items", ["B"])
    assert previews(page)[1][:3] == ["Ames > C", "Ames > C", "C > Ames"]
    assert page.run_snippet(tmp_path)["data"].items == ("Ames", "C")


def test_each_answer_shows_what_it_would_give():
    page = Screen("your_rankings")
    page.upload("scores.csv", "Tea,Juice\n7.5,9\n8,6")
    assert 0 < page.text.index("1: Tea > Juice") < page.text.index("1: Juice > Tea")
    page.click("2 rows rank the 2 columns “Tea” to “Juice”: higher is better")
    assert previews(page)[1] == ["Juice > Tea", "Tea > Juice"]


def test_a_sequence_can_have_an_id_of_one_column_or_two():
    page = Screen("your_sequences")
    page.upload("visits.csv", VISITS)
    assert previews(page)[1] == ["home → shop → pay"] * 4
    page.set("multiselect", "Sequence id", ["user"])
    page.set("multiselect", "Leave out symbols", ["shop"])
    assert previews(page)[1] == ["home → pay → home → pay"] * 2


def test_an_upload_that_was_already_released_leaves_the_data_in_use(monkeypatch):
    page = Screen("your_rankings")
    page.upload("results.csv", RESULTS)
    monkeypatch.setattr(MemoryUploadedFileManager, "get_files", lambda *arguments, **keywords: [])
    page.upload("again.csv", "A,B\nB,A")
    assert previews(page)[1][0] == "A > B > C"


def test_long_cells_and_ids_stay_apart_in_the_preview():
    path = "https://example.org/the/shop/of/all/things/{}/and/all/that/people/say/about/them"
    rows = [(user, page) for user in ("red", "blue") for page in ("tea", "toast", "tea")]
    page = Screen("your_sequences")
    page.upload(
        "log.csv", "user,page\n" + "".join(f"{path.format(a)},{path.format(b)}\n" for a, b in rows * 3)
    )
    cells, read = (
        next(each.value for each in page.app.dataframe if test(each.value)) for test in (has_roles, is_read)
    )
    assert cells.nunique().tolist() == [2, 2]
    assert read[""].nunique() == 2
