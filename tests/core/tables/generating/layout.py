"""From columns with known roles to the text of a file."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from tests.core.tables.generating.vocabulary import HEADINGS, TOWNS
from tests.core.tables.saved import as_text

STAMPS = [
    "%Y-%m-%d %H:%M:%S",
    "%Y-%m-%dT%H:%M:%SZ",
    "%d/%m/%Y %H:%M:%S",
    "%m/%d/%Y %I:%M:%S %p",
    "%d.%m.%Y %H:%M:%S",
    "%Y/%m/%d %H:%M:%S.000",
]
LANGUAGES = [0, 0, 0, 1, 2, 3, 4, "random letters", "V1, V2"]


@dataclass
class Made:
    """`is_settled` is false where the cells cannot show the roles, so that a question is the right answer."""

    text: str
    truth: list
    is_settled: bool = True


def saved(rng, columns, language, rows=None, together=()):
    """A role is a key of HEADINGS, such a key and a number, or "=" and a heading. No language, no header."""
    roles = [role for role in columns if role not in together]
    if rng.random() < 0.6:
        rng.shuffle(roles)
    at = rng.choice([len(roles), rng.randint(0, len(roles))])
    roles[at:at] = together
    wording = rng.randrange(420)

    def heading(place, role):
        name, _, number = role.partition(":")
        if role.startswith("="):
            return role[1:]
        if language == "random letters":
            return "".join(rng.choices("bcdfgklmnpqrstvz", k=5))
        if language == "V1, V2":
            return f"V{place}"
        words = HEADINGS[name][language]
        return words[wording % len(words)].format(number)

    header = [] if language is None else [[heading(*each) for each in enumerate(roles, 1)]]
    cells = list(zip(*(columns[role] for role in roles), strict=True))
    return as_text([*header, *(cells[row] for row in rows or range(len(cells)))], rng.choice(",,,;\t"))


def some(rng, columns):
    share = rng.choice([0.1, 0.25, 0.4])
    return {role: cells for role, cells in columns.items() if rng.random() < share}


def row_ids(rng, rows):
    """At times, a column that numbers the rows in the order in which they are saved."""
    number_of = {row: number for number, row in enumerate(rows, 1)}
    return {"row": [number_of[row] for row in range(len(rows))]} if rng.random() < 0.25 else {}


def other_answers(rng, people, names):
    """Some of what a survey holds beside the answer of interest. `usual` picks one of the `names`."""
    stamp, done, start = rng.choice(STAMPS), rng.choice(["1", "True", "5"]), datetime(2026, 3, 13, 9)
    makers = {
        "stamp": lambda k: (start + timedelta(minutes=95 * k)).strftime(stamp),
        "email": lambda k: f"u{7 * k}@example.org",
        "row": lambda k: k + 1,
        "seconds": lambda k: rng.randint(40, 900),
        "progress": lambda k: 100,
        "done": lambda k: done,
        "rating": lambda k: rng.randint(1, 5),
        "ease": lambda k: rng.choice([2, 3, 4, 4, 5]),
        "children": lambda k: rng.choice([0, 0, 1, 2, 3]),
        "age": lambda k: rng.randint(18, 70),
        "latitude": lambda k: round(rng.uniform(40, 60), 4),
        "sex": lambda k: rng.choice(["Male", "Female"]),
        "remark": lambda k: rng.choice(["", "", "", "none", "Too long, sorry", "ok"]),
        "usual": lambda k: rng.choice(names),
        "region": lambda k: rng.choice(TOWNS[:4]),
    }
    return {role: list(map(make, range(people))) for role, make in some(rng, makers).items()}
