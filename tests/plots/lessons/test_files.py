import re
import subprocess
import sys
from pathlib import Path

import pytest

from permlearn_plots.lessons import Course, card_of, right_answer

ROOT = Path(__file__).parents[3]
# Rows that sum to 4 and columns that sum to 2 and 6, so the worst sum is off by 5 and the limit is 0.5.
LINK = "http://localhost:8501/balancing?matrix=typed&cells=1+3%0A1+3&step=1"
DRINKS = "first,second,third\nTea,Juice,Water\nTea,Water,Juice\nJuice,Tea,Water\nTea,Juice,Water\n"
OWN = "/trials?data=own&view=run&trial=4"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "course").mkdir()
    return tmp_path / "course"


def course(folder, text, name="week.md"):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return Course.read(folder)


def lesson(folder, text):
    read = course(folder, text)
    assert read.check_own() == []
    return read.lessons["week"]


def test_the_manuals_examples_have_no_mistake(folder):
    examples = re.findall(r"```markdown\n(.*?)```", (ROOT / "docs/lessons.md").read_text(), re.DOTALL)
    (folder / "drinks.csv").write_text(DRINKS)
    for number, example in enumerate(examples):
        read = course(folder, example, f"example {number}.md")
    assert (read.check_own(), len(read.own)) == ([], 3)
    assert [right_answer(read.lessons["example-1"], part) for part in (1, 2)] == [3, 2]


@pytest.mark.parametrize(
    "link",
    [
        LINK,
        f"  <{LINK}>  ",
        LINK.removeprefix("http://"),
        LINK.replace("http://localhost:8501", ""),
        LINK.replace("http://localhost:8501", "https://example.edu/maths/permlearn"),
        f"{LINK}&lesson=2&part=3&guess=1&changed=1&present=1",
    ],
)
def test_a_link_is_read_however_it_was_copied(folder, link):
    text = f"\ufeff\r\n# Title\r\n{link}\r\nOff by {{{{ worst SUM is off-by }}}}.\r\n"
    read = lesson(folder, text)
    assert read.step(1).settings == {"matrix": "typed", "cells": "1 3\n1 3", "step": "1"}
    assert (read.title, card_of(read, 1).text) == ("Title", "Off by 5.")


def test_words_go_to_their_steps_and_quotes_reach_across_them(folder):
    read = lesson(
        folder,
        f"""# Title
Before.
{LINK}
{{{{next: Worst sum is off by}}}} <!-- Not
{LINK}
this. -->
```
Check: this is shown
{LINK}
```
## Second
{LINK.replace("1+3%0A", "1+9%0A")}
$\\frac{{{{{{previous: Worst sum is off by}}}}}}{{2}}$ `{{{{as typed}}}}` {{{{step 2: Its limit}}}}
""",
    )
    first, second = (" ".join(card_of(read, part).text.split()) for part in (1, 2))
    assert first == f"Before. 11 ``` Check: this is shown {LINK} ```"
    assert second == r"## Second $\frac{{5}}{2}$ `{{as typed}}` 0\.366025"


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("{{Worst sum is off by}} = 5", True),
        ("{{Worst sum is off by}} ≠ 5", False),
        ("4 < {{Worst sum is off by}} ≤ 5 < 1,000.", True),
        ("4 < {{Worst sum is off by}} < 5", False),
        ("({{Worst sum is off by}} − 1) × {{Its limit}} / -2 == -1", True),
        ("{{Its limit}} > 1 or {{Its limit}} < 1e0 and {{Column sums}} = 2", True),
        ("{{Its limit}} < 1 and {{Its limit}} > 1", False),
        ("{{Row sums}} = “all 4”", True),
    ],
)
def test_a_condition_picks_the_answer(folder, condition, holds):
    other = "- [x] No" if not holds else "- No"
    read = lesson(folder, f"# T\n{LINK}\nQuestion: Well?\n\n- Yes, even if odd, if {condition}\n{other}")
    assert (card_of(read, 1).asks.options, right_answer(read, 1)) == (["Yes, even if odd", "No"], 2 - holds)


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("Off by {{Best sum}}.", 4, "no readout “Best sum”. It has .*{{Worst sum is off by}} = 5;"),
        ("One\ntwo {{?}}", 5, "{{Its limit}} = 0.5"),
        ("{{Its limit.__class__}}", 4, "no readout"),
        ("{{Its limit}", 4, "two pairs of braces"),
        ("{{next: Its limit}}", 4, "quotes step 2, and there is none"),
        ("Fine.\n\n$\\frc{1}{2}$", 6, r"\\frc is not a known command"),
        ("$x^$", 4, "cannot be drawn"),
        ("![a](https://example.org/a.png)", 4, "cannot hold a picture"),
        ("$5\n\n![a](https://example.org/a.png)\n\n$6", 6, "cannot hold a picture"),
        ("https://example.org/wiki/Matrix", 4, "no page “Matrix”"),
        ("https://example.org/", 4, "no page"),
        ("http://[broken/trials", 4, "damaged"),
        ("http://localhost:8501/?lesson=3", 4, "opens a lesson"),
        ("/balancing?most=0", 4, "cannot use most=0"),
        ("/balancing?mots=5", 4, "cannot use mots=5"),
        ("/balancing?view=ration", 4, "cannot use view=ration"),
        ("/balancing?step=900", 4, "cannot use step=900"),
        ("/balancing?matrix=typed&cells=1 3%0A1 3", 4, "has a space"),
        ("/balancing?matrix=typed&cells=1+x%0A1+3", 4, "x"),
        ("Question: Well?\nYes", 4, "two or more answers"),
        ("Question:\n- A\n- B", 4, "Nothing follows"),
        ("Question: Well?\n- A\n- B", 4, r"none of these are. Put \[x\]"),
        ("Question: Well?\n- [x] A\n- B, if {{Its limit}} < 1", 4, "2 of these are. {{Its limit}} is 0.5"),
        ("Question: Well?\n- [x] A\n- B, if {{Its limit}} is big", 6, "cannot be understood"),
        ("Question: A?\n- [x] A\n- B\nQuestion: B?", 7, "only one question"),
        ("Predict: Well?\n- [x] A\n- B", 4, "there is none"),
        ("Check: {{Its limit}} > 1", 4, "does not hold. {{Its limit}} is 0.5"),
        ("Check: {{Row sums}} > 1", 4, "“all 4” is not a number"),
        ("Check: 1 / ({{Its limit}} - 0.5) > 1", 4, "divides by 0"),
        ("Check: __import__('os').getpid() > 0", 4, "cannot be understood"),
        ("Check: {{Its limit}}.real > 0", 4, "cannot be understood"),
        ("Check: 9 ** 9 ** 9 > 0", 4, "cannot be understood"),
        ("Check: 1 \0 > 0", 4, "cannot be understood"),
        ("Check: " + "-" * 390 + "1 > 0 x", 4, "cannot be understood"),
        ("Check: " + "(" * 5000, 4, "up to 400 characters"),
        ("Vary: most", 4, "Name a setting"),
        ("Vary: n = 2, 3", 4, "no setting “n”. It has .*most"),
        ("Vary: most = 5, 0", 4, "cannot be “0”. It takes 1 to 2000"),
        ("Vary: method = fast", 4, "It takes plain, newton"),
        ("Vary: cells = 1 x", 4, "x"),
        ("Data: drinks.csv", 4, "shows no file"),
        ("Read as: Higher", 4, "below a “Data:” line"),
        (OWN, 4, "Name it below"),
        (f"{OWN}\nData: missing.csv", 5, "no file “missing.csv”"),
        (f"{OWN}\nData: empty.csv", 5, "empty.csv: "),
        (f"{OWN}\nData: ../secret.csv", 5, "must be inside"),
        (f"{OWN}\nData: shortcut.csv", 5, "must be inside"),
        (f"{OWN}\nData: SECRET", 5, "must be inside"),
        (f"{OWN}\nData: a\0b", 5, "not the name of a file"),
        (f"{OWN}\nData: drinks.csv\nRead as: Sideways", 5, "leave out “Read as: Sideways”"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_names_its_file_and_line(folder, text, line, words):
    secret = folder.parent / "secret.csv"
    for path, content in ((secret, DRINKS), (folder / "drinks.csv", DRINKS), (folder / "empty.csv", "")):
        path.write_text(content)
    (folder / "shortcut.csv").symlink_to(secret)
    (mistake,) = course(folder, f"# Title\n{LINK}\n\n{text.replace('SECRET', str(secret))}\n").check_own()
    assert re.match(rf"week\.md, line {line}: .*{words}", mistake), mistake


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "line 1: A lesson begins with its title"),
        (f"\n\n{LINK}", "line 3: A lesson begins with its title"),
        ("# Title\nWords.", "line 1: There is no step"),
        (f"# Title\n{LINK}\nDürer".encode("cp1252"), "line 3: This is not UTF-8"),
        ("# Title\n" + "x" * 200_000, "line 1: A lesson may have up to 100 kB"),
    ],
    ids=range(5),
)
def test_a_file_that_is_no_lesson_spoils_no_other(folder, content, words):
    course(folder, f"# Good\n{LINK}", "good.md")
    read = course(folder, content)
    assert [each.title for each in read.own] == ["Good"]
    assert [mistake.startswith(f"week.md, {words}") for mistake in read.check_own()] == [True]


def test_adding_a_lesson_renames_no_other(folder):
    built_in = {name: each.title for name, each in Course.read().lessons.items()}
    (folder.parent / "outside.md").write_text(f"# Outside\n{LINK}")
    (folder / "shortcut.md").symlink_to(folder.parent / "outside.md")
    for name in ("Week 10.md", "Week 9.md", "01 intro.md", "3.md", "week_9.txt", "README.md", "_draft.md"):
        read = course(folder, f"# {name}\n{LINK}", name)
    assert [each.name for each in read.own] == ["01-intro", "week-9", "week-10"]
    assert {name: read.lessons[name].title for name in built_in} == built_in
    assert [mistake.partition(",")[0] for mistake in read.check_own()] == ["3.md", "shortcut.md"]
    assert [read.after(read.lessons[name]) for name in ("week-9", "week-10", [*built_in][-1])] == [
        read.own[2],
        None,
        None,
    ]


def test_a_folder_without_lessons_is_a_mistake(folder):
    assert "has no lesson" in Course.read(folder).check_own()[0]


def test_a_data_file_serves_later_steps_and_is_read_again_when_it_changes(folder):
    (folder / "data").mkdir()
    (folder / "data/m.csv").write_text("1,3\n1,3\n")
    link = "/balancing?matrix=file&step=1&own=1"
    text = f"# T\n{link}\nData: data/m.csv\n{link}\n{{{{Worst sum is off by}}}}\n/balancing"
    read = lesson(folder, text)
    assert (card_of(read, 2).text, read.step(3).data) == ("5", {})
    assert str(folder) not in read.step(1).show()[1][0].code
    (folder / "data/m.csv").write_text("1,30\n1,3\n")
    assert card_of(Course.read(folder).lessons["week"], 2).text == "32"


def test_a_readers_question_is_answered_by_the_line_that_its_mistake_offers(folder):
    (folder / "m.csv").write_text("1,-3\n1,3\n")
    text = "# T\n/balancing?matrix=file&step=1\n{{Worst sum is off by}}\nData: m.csv\n"
    (mistake,) = course(folder, text).check_own()
    assert card_of(lesson(folder, text + re.search("“(Read as: .*?)”", mistake)[1]), 1).text == "5"


def test_a_tables_cells_are_quoted_by_column_and_row(folder):
    (folder / "drinks.csv").write_text(DRINKS)
    read = lesson(folder, "# T\n/your_rankings?own=1\nData: drinks.csv\n{{Place of Tea}} {{place of water}}")
    assert card_of(read, 1).text == "1 3"


def test_the_steps_own_value_is_among_the_choices(folder):
    choices = lesson(folder, f"# T\n{LINK}&most=20\nVary: most = 1000,5").step(1).choices()
    assert (choices.labels, choices.own) == ({"5": "5", "20": "20", "1000": "1,000"}, "20")


def test_the_command_names_every_mistake_and_does_not_serve(folder):
    course(folder, f"# T\n{LINK}\n{{{{No such}}}}", "a.md")
    course(folder, "No title", "b.md")
    command = [sys.executable, "-m", "permlearn_ui.launcher", "--lessons", folder]
    done = subprocess.run(command, capture_output=True, text=True, cwd=ROOT, timeout=100)
    assert done.returncode == 1
    assert sorted(line.partition(":")[0] for line in done.stderr.splitlines()) == [
        "a.md, line 3",
        "b.md, line 1",
    ]
