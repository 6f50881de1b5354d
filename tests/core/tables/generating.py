"""Realistic tables whose meaning is known. A longer run: python -m tests.core.tables.generating 1000 SEED"""

import io
import sys
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from permlearn_core import InputError, permutations, spectral
from permlearn_core.tables import Question
from tests.core.tables.saved import as_text

PEOPLE = [
    "Abel",
    "Brandt",
    "Costa",
    "Dahl",
    "Eze",
    "Farah",
    "Gallo",
    "Horak",
    "Ito",
    "Jansen",
    "Kaya",
    "Lund",
    "Moreau",
    "Novak",
    "Okafor",
    "Petrov",
]
PLACES = [
    "Arles",
    "Bergen",
    "Cork",
    "Delft",
    "Essen",
    "Faro",
    "Gent",
    "Hull",
    "Izmir",
    "Jena",
    "Kiel",
    "Lodz",
    "Metz",
    "Nice",
    "Oulu",
    "Pisa",
]
THINGS = ["Tea", "Coffee", "Juice", "Water", "Cocoa", "Milk", "Soda", "Cider", "Kefir", "Lassi"]
ACTIONS = ["open", "check file", "approve", "refuse", "ask again", "pay", "remind", "close"]
# English, another wording, German, and Finnish, of which the readers know no word.
HEADINGS = {
    "trial": ["Race", "Event Name", "Rennen", "Kilpailu"],
    "item": ["Driver", "Competitor", "Fahrer", "Kuljettaja"],
    "place": ["Position", "Result", "Platz", "Sijoitus"],
    "team": ["Team", "Club", "Mannschaft", "Joukkue"],
    "number": ["No", "Bib", "Startnummer", "Numero"],
    "age": ["Age", "Age (years)", "Alter", "Ikä"],
    "time": ["Time", "Elapsed", "Zeit", "Aika"],
    "points": ["Points", "Pts", "Punkte", "Pisteet"],
    "grid": ["Grid", "Start Position", "Startplatz", "Lähtöruutu"],
    "row": ["id", "Row", "Nr", "Rivi"],
    "constant": ["Series", "Source", "Quelle", "Lähde"],
    "date": ["Date", "Submitted", "Datum", "Päivä"],
    "season": ["Season", "Year", "Saison", "Kausi"],
    "who": ["Respondent", "Name", "Teilnehmer", "Vastaaja"],
    "town": ["Town", "Region", "Ort", "Kunta"],
    "year": ["Year of study", "Group", "Semester", "Vuosikurssi"],
    "case": ["case_id", "Session", "Fall", "Tapaus"],
    "symbol": ["activity", "Event Type", "Vorgang", "Toiminto"],
    "stamp": ["timestamp", "Completed", "Zeitpunkt", "Aikaleima"],
    "step": ["step", "Seq", "Schritt", "Vaihe"],
    "resource": ["resource", "Handled by", "Bearbeiter", "Käsittelijä"],
    "cost": ["cost", "Amount", "Kosten", "Hinta"],
    "channel": ["channel", "Origin", "Kanal", "Kanava"],
    "choice": ["Choice {}", "Pick {}", "{}. Wahl", "Valinta {}"],
}


@dataclass
class Made:
    """`truth` lists the rankings, each best first, or the sequences, in any order."""

    text: str
    truth: list
    is_settled: bool = True


def saved(columns, rng, rows=None, together=()):
    """Under headings in one language or in none, with the columns shuffled but for those `together`."""
    language = int(rng.integers(5))
    roles = [role for role in rng.permutation(list(columns)).tolist() if role not in together]
    at = int(rng.integers(len(roles) + 1))
    roles[at:at] = together

    def heading(role):
        if role in THINGS:
            return role
        if language == 4:
            return "".join(rng.choice(list("bcdfghjklmqvwxz"), 4))
        return HEADINGS["choice"][language].format(role) if role.isdigit() else HEADINGS[role][language]

    cells = list(zip(*(columns[role] for role in roles), strict=True))
    cells = cells if rows is None else [cells[row] for row in rows]
    return as_text([list(map(heading, roles)), *cells], rng.choice([*",,;\t"]))


def some(columns, rng):
    return {role: list(cells) for role, cells in columns.items() if rng.random() < 0.4}


def orders_of(trials, n, rng):
    return (rng.normal(size=n) * rng.choice([0, 1, 2]) + rng.normal(size=(trials, n))).argsort(axis=1)


def day(number, minutes=0):
    return datetime(2026, 1, 13) + timedelta(days=int(number), minutes=int(minutes))


def results_table(rng):
    trials, n = int(rng.integers(3, 16)), int(rng.integers(3, 14))
    orders, names = orders_of(trials, n, rng), rng.permutation(PEOPLE)[:n]
    trial, place, item = np.arange(trials).repeat(n), np.tile(np.arange(1, n + 1), trials), orders.ravel()
    rows = [np.arange(trials * n), np.lexsort((item, trial)), rng.permutation(trials * n)][rng.integers(3)]
    seconds = (rng.uniform(50, 400, (trials, 1)) + rng.uniform(0.1, 9, (trials, n)).cumsum(axis=1)).ravel()
    columns = {
        "trial": [np.array(PLACES)[trial], trial + 1][rng.integers(2)],
        "item": names[item],
        "place": place,
    }
    if trials > 5 and rng.random() < 0.2:
        columns |= {"season": 2020 + trial // 3, "trial": np.array(PLACES)[trial % 3]}
    columns |= some(
        {
            "team": np.array(["Red", "Blue", "Gold"])[item % min(3, n - 1)],
            "number": rng.permutation(rng.choice([n, 60]))[item] + 1,
            "age": rng.integers(18, 45, n)[item],
            "time": [f"{each // 60:.0f}:{each % 60:05.2f}" for each in seconds.round(2)],
            "points": np.maximum(25 - 3 * place, 0),
            "grid": rng.random((trials, n)).argsort(axis=1).ravel() + 1,
            "row": np.argsort(rows) + 1,
            "constant": ["Cup"] * len(trial),
            "date": [day(7 * each).date() for each in trial],
        },
        rng,
    )
    is_settled = "grid" not in columns or "time" in columns or "points" in columns
    return Made(saved(columns, rng, rows), names[orders].tolist(), is_settled)


def answers(trials, rng):
    return {
        "date": [day(each, each * 7) for each in range(trials)],
        "who": [f"{PEOPLE[each % 16]} {each // 16 + 1}" for each in range(trials)],
        "town": rng.choice(PLACES[:3], trials),
        "age": rng.integers(18, 70, trials),
        "year": rng.integers(1, 4, trials),
        "row": np.arange(trials) + 1,
        "constant": rng.choice(["web", "1"]).repeat(trials),
    }


def rank_grid(rng):
    trials, n = int(rng.integers(6, 60)), int(rng.integers(3, 10))
    orders, names = orders_of(trials, n, rng), rng.permutation(THINGS)[:n]
    columns = dict(zip(names.tolist(), orders.argsort(axis=1).T + 1, strict=True))
    together = list(columns) if rng.random() < 0.7 else []
    return Made(saved(columns | some(answers(trials, rng), rng), rng, None, together), names[orders].tolist())


def order_lists(rng):
    trials, n = int(rng.integers(6, 60)), int(rng.integers(3, 10))
    lists = rng.permutation(THINGS)[orders_of(trials, n, rng)]
    columns = {str(place + 1): lists[:, place] for place in range(n)}
    text = saved(columns | some(answers(trials, rng), rng), rng, None, list(columns))
    # Under headings that do not number the places, the items could as well be words for ranks.
    return Made(text, lists.tolist(), "1" in text.partition("\n")[0])


def event_log(rng):
    cases, size = int(rng.integers(8, 60)), int(rng.integers(3, 9))
    moves, sequences = rng.dirichlet(np.full(size, 0.3), size) * 0.9 + 0.1 / size, []
    for length in rng.integers(2, 12, cases):
        sequences.append([0])
        while len(sequences[-1]) < length:
            sequences[-1].append(int(rng.choice(size, p=moves[sequences[-1][-1]])))
    case, symbol = np.arange(cases).repeat(list(map(len, sequences))), np.concatenate(sequences)
    step = np.concatenate([np.arange(len(each)) for each in sequences])
    minutes = case * rng.choice([20, 900]) + step * 60 + rng.integers(0, 50, len(case))
    clock = rng.choice(["stamp", "stamp", "step", "none"])
    ways = [
        np.arange(len(case)),
        np.argsort(minutes, kind="stable"),
        np.argsort(-minutes),
        rng.permutation(len(case)),
    ]
    rows = ways[rng.integers(2 if clock == "none" else 4)]
    ids = [case + 1, np.char.add("c", case.astype(str)), rng.integers(10**6, 10**7, cases)[case]][
        rng.integers(3)
    ]
    columns = {"case": ids, "symbol": np.array(ACTIONS)[symbol]}
    columns |= {"stamp": {"stamp": [day(0, each) for each in minutes]}, "step": {"step": step + 1}}.get(
        clock, {}
    )
    columns |= some(
        {
            "resource": rng.choice(PEOPLE[:5], len(case)),
            "cost": rng.uniform(1, 500, len(case)).round(int(rng.choice([0, 2]))),
            "channel": rng.choice(["web", "desk", "phone"], cases)[case],
            "age": rng.integers(18, 70, cases)[case],
            "row": np.argsort(rows) + 1,
            "constant": ["complete"] * len(case),
        },
        rng,
    )
    return Made(saved(columns, rng, rows), [[ACTIONS[each] for each in sequence] for sequence in sequences])


KINDS = {"results": results_table, "ranks": rank_grid, "orders": order_lists, "events": event_log}


def as_lists(data):
    if isinstance(data, spectral.Sample):
        return sorted(map(list, data))
    return sorted([data.items[item] for item in row.argsort()] for row in data.start)


def outcome(read, text, truth, options=None, questions=0):
    """ "right" at once, "asked" if at most two answers lead there, "refused" if none do, or else "wrong"."""
    try:
        is_right = as_lists(read(io.StringIO(text), **(options or {}))) == sorted(truth)
    except Question as question:
        ways = (
            [{**(options or {}), **answer} for answer in question.answers.values()] if questions < 2 else []
        )
        found = any(outcome(read, text, truth, way, questions + 1) in ("right", "asked") for way in ways)
        return "asked" if found else "refused"
    except InputError:
        return "refused"
    return "right" if is_right else "wrong"


def outcomes(kind, count, seed):
    """For each table made: the table, and what became of it."""
    read = spectral.read_sequences if kind == "events" else permutations.read_rankings
    for number in range(count):
        made = KINDS[kind](np.random.default_rng([seed, number]))
        yield made, outcome(read, made.text, made.truth)


if __name__ == "__main__":
    for name in KINDS:
        ends = Counter((made.is_settled, end) for made, end in outcomes(name, *map(int, sys.argv[1:3])))
        print(
            name, {f"{end}{'' if settled else ' (unsettled)'}": n for (settled, end), n in ends.most_common()}
        )
