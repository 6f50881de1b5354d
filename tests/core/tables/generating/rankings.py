"""Results tables, tables of ranks, lists in order and losses. A ranking is a list of tiers, best first."""

from datetime import date, timedelta
from itertools import groupby, product
from types import SimpleNamespace

from tests.core.tables.generating.layout import LANGUAGES, Made, other_answers, row_ids, saved, some
from tests.core.tables.generating.vocabulary import DISHES, FEATURES, SURNAMES, TOWNS

POINTS = [25, 18, 15, 12, 10, 8, 6, 4, 2, 1, *[0] * 30]


def clock(seconds):
    minutes, rest = divmod(round(seconds, 2), 60)
    hours = f"{minutes // 60:.0f}:" if minutes >= 60 else ""
    return f"{hours}{minutes % 60:02.0f}:{rest:05.2f}"


def races(rng, n, count):
    """A record for each entrant of each race, with absences, shared places and retirements in some series."""
    skills = [rng.gauss(0, rng.choice([0, 1, 1, 2])) for _ in range(n)]
    fewest = max(3, n // 2) if n > 4 and rng.random() < 0.35 else n
    ties, retirements = 0.4 * (n > 4 and rng.random() < 0.15), 0.4 * (n > 3 and rng.random() < 0.4)
    for trial in range(count):
        field = sorted(rng.sample(range(n), rng.randint(fewest, n)), key=lambda k: rng.gauss(skills[k], 1))
        places, grid = [*range(1, len(field) + 1)], rng.sample(range(1, len(field) + 1), len(field))
        if rng.random() < ties:
            places[rng.randrange(1, len(field) - 1)] -= 1
        winning, gaps = rng.choice([50, 200, 3000]) * rng.uniform(1, 1.3), [0]
        gaps += sorted(rng.uniform(0.2, 3 * n) for _ in field[1:])
        for item, place, start in zip(field, places, grid, strict=True):
            is_out, gap = item == field[-1] and rng.random() < retirements, gaps[place - 1]
            yield SimpleNamespace(
                trial=trial, item=item, place=place, is_out=is_out, grid=start, gap=gap, time=winning + gap
            )


def trial_columns(rng, count, day):
    """For each role that names the trials, a function of the trial's number."""
    a_season, ids = rng.randint(2, 4), rng.sample(range(800, 1100), count)
    rounds = rng.choice([lambda t: t % a_season + 1, lambda t: TOWNS[t % a_season]])
    ways = [{"trial": each} for each in (lambda t: t + 1, lambda t: f"Race {t + 1}", ids.__getitem__)]
    ways += [{"trial": TOWNS.__getitem__}] * 2 + [{"date": day}]
    seasons = {"season": lambda t: 2020 + t // a_season, rng.choice(["round", "trial"]): rounds}
    return rng.choice([*ways, seasons] if count > 4 else ways)


def about_items(rng, n):
    return {
        "team": [f"Team {item // 2}" for item in range(n)],
        "country": [["GBR", "ITA", "USA"][item % (2 + (n > 4))] for item in range(n)],
        "number": rng.sample(range(1, 99), n),
        "age": [rng.randint(19, 40) for _ in range(n)],
        "sex": rng.choices("MF", k=n),
        "kilos": [round(rng.uniform(55, 90), 1) for _ in range(n)],
    }


def results_table(rng):
    n, count = rng.choice([3, 4, 5, 6, 8, 10, 20, 35]), rng.choice([2, 3, 4, 6, 10, 20, 30])
    records, retired, has_names = (
        list(races(rng, n, count)),
        rng.choice(["DNF", "", "0"]),
        rng.random() < 0.85,
    )
    names = rng.sample(SURNAMES, n) if has_names else list(map(str, rng.sample(range(100, 999), n)))
    first, spelling = date(2024, 3, rng.randint(1, 28)), rng.choice(["%Y-%m-%d", "%d %b %Y"])

    def day(trial):
        return (first + timedelta(7 * trial)).strftime(spelling)

    makers = {
        "points": lambda r: 0 if r.is_out else POINTS[r.place - 1],
        "time": lambda r: "" if r.is_out else clock(r.time),
        "gap": lambda r: "" if r.is_out or not r.gap else f"+{r.gap:.2f}",
        "prize": lambda r: 0 if r.is_out else 6000 // r.place,
        "grid": lambda r: r.grid,
        "odds": lambda r: round(rng.uniform(1.5, 40), 1),
        "best_lap": lambda r: clock(rng.uniform(80, 95)),
        "laps": lambda r: rng.randint(1, 40) if r.is_out else 50 + r.trial % 7,
        "constant": lambda r: "Cup",
        "weather": lambda r: ["Dry", "Wet", "Hot"][r.trial % 3],
        "status": lambda r: "Retired" if r.is_out else "Finished",
        "date": lambda r: day(r.trial),
    }
    columns = {role: [of(r.trial) for r in records] for role, of in trial_columns(rng, count, day).items()}
    columns["item" if has_names else "item_id"] = [names[r.item] for r in records]
    columns["place"] = [retired if r.is_out else r.place for r in records]
    columns |= {role: list(map(make, records)) for role, make in some(rng, makers).items()}
    for role, cells in some(rng, about_items(rng, n) if has_names else {}).items():
        columns[role] = [cells[r.item] for r in records]
    orders = [lambda r: 0] * 3 + [
        lambda r: (r.trial, names[r.item]),
        lambda r: r.item,
        lambda r: rng.random(),
    ]
    order = rng.choice(orders)
    rows = sorted(range(len(records)), key=lambda row: order(records[row]))
    placed = [r for r in records if retired or not r.is_out]
    truth = [
        [[names[r.item] for r in tier] for _, tier in groupby(race, lambda r: r.place)]
        for _, race in groupby(placed, lambda r: r.trial)
    ]
    text = saved(rng, columns | row_ids(rng, rows), rng.choice([*LANGUAGES, None]), rows)
    return Made(
        text, truth, "grid" not in columns or bool(columns.keys() & {"time", "points", "gap", "prize"})
    )


def ballots(rng):
    """The items, and each voter's order: whole, or the top three, or as long as they like."""
    n, voters = rng.choice([3, 4, 5, 6, 8, 12]), rng.choice([5, 8, 15, 40, 150])
    items = rng.sample(rng.choice([FEATURES, DISHES, SURNAMES]), n)
    merits = {item: rng.gauss(0, rng.choice([0, 1])) for item in items}
    lengths = rng.choice([[n], [n], [n], [3], range(1, n + 1)]) if n > 4 else [n]
    orders = [sorted(items, key=lambda item: rng.gauss(merits[item], 1)) for _ in range(voters)]
    return items, [order[: rng.choice(lengths)] for order in orders]


def rank_grid(rng):
    items, orders = ballots(rng)
    heading = rng.choice(["={}", "={}", "={}", "=Rank these [{}]", "=Q4 - {}"])
    rank, blank = rng.choice([*product(["{}", "{}", "{}.0"], ["", "", "0", "-99", "NA"]), ("Choice {}", "")])
    ranks = {
        heading.format(item): [
            rank.format(order.index(item) + 1) if item in order else blank for order in orders
        ]
        for item in items
    }
    together = list(ranks) if rng.random() < 0.85 else []
    columns = ranks | other_answers(rng, len(orders), items)
    return Made(saved(rng, columns, rng.choice(LANGUAGES), None, together), orders)


def order_lists(rng):
    (items, orders), language, mark = ballots(rng), rng.choice(LANGUAGES), rng.choice([";", " > ", ", "])
    places = range(max(map(len, orders)))
    lists = {f"choice:{k + 1}": ["".join(order[k : k + 1]) for order in orders] for k in places}
    lists = {"choice:": list(map(mark.join, orders))} if rng.random() < 0.25 else lists
    text = saved(rng, lists | other_answers(rng, len(orders), items), language, None, list(lists))
    return Made(text, orders)


def loss_table(rng):
    n, count = rng.choice([2, 3, 5, 8]), rng.choice([3, 12, 40])
    names, has_dates, are_numbered = rng.sample(SURNAMES, n), rng.random() < 0.5, rng.random() < 0.5
    slots = [str(k + 1) if are_numbered else TOWNS[k] for k in range(rng.choice([n, n, n, max(2, n - 2)]))]
    truth = [(*cell, round(rng.random(), 3)) for cell in product(range(count), names, slots)]
    trials, items, places, losses = zip(*truth, strict=True)
    days = [date(2026, 1, 1) + timedelta(trial) for trial in trials]
    columns = {"date": days} if has_dates else {"round": [trial + 1 for trial in trials]}
    columns |= {"item": items, "slot": places, "loss": losses, **row_ids(rng, range(len(truth)))}
    columns |= some(rng, {"constant": "A" * len(truth), "team": [names.index(item) // 2 for item in items]})
    # Two columns of names could as well be the places and the items.
    return Made(saved(rng, columns, rng.choice(LANGUAGES)), truth, are_numbered)
