"""Event logs, and tables with a row for each sequence."""

from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

from tests.core.tables.generating.layout import LANGUAGES, STAMPS, Made, other_answers, row_ids, saved, some
from tests.core.tables.generating.vocabulary import ALPHABETS, SURNAMES, TOWNS


def walks(rng, count, shortest, longest):
    """The alphabet, some sequences, and whether a symbol tells anything of the next."""
    alphabet, has_memory = rng.sample(rng.choice(ALPHABETS), rng.choice([3, 5, 8, 15])), rng.random() < 0.85
    moves = {symbol: [rng.random() ** 5 * has_memory + 0.01 for _ in alphabet] for symbol in alphabet}
    sequences = [
        [alphabet[0] if has_memory and rng.random() < 0.8 else rng.choice(alphabet)] for _ in range(count)
    ]
    for sequence in sequences:
        for _ in range(rng.randint(shortest, longest) - 1):
            sequence += rng.choices(alphabet, moves[sequence[-1]])
    return alphabet, sequences, has_memory


def events(rng, alphabet, sequences):
    """Cases overlap in time or hardly do. Clerks are drawn afresh, stay on a case, or go with the task."""
    apart, staff = rng.choice([5, 100, 3000]), rng.sample(SURNAMES, rng.choice([3, 8, 30]))
    staffing, naming = rng.choice(["afresh", "stay", "by task"]), rng.randrange(4)
    for number, sequence in enumerate(sequences, 1):
        case = [number, f"Case {number}", f"{rng.getrandbits(32):08x}", 10**6 + number * 7919 % 10007][naming]
        when = datetime(2025, 5, 13, 8, tzinfo=UTC) + timedelta(
            seconds=int(60 * apart * (number + rng.random()))
        )
        clerk, about = (
            rng.choice(staff),
            {"priority": rng.choice(["Low", "High", "Medium"]), "age": rng.randint(18, 80)},
        )
        for step, symbol in enumerate(sequence, 1):
            if staffing == "by task":
                clerk = staff[(alphabet.index(symbol) + rng.randrange(2)) % len(staff)]
            elif staffing == "afresh" or rng.random() < 0.3:
                clerk = rng.choice(staff)
            minutes = rng.randint(2, 200)
            yield SimpleNamespace(
                case=case, symbol=symbol, step=step, when=when, clerk=clerk, minutes=minutes, **about
            )
            when += timedelta(minutes=minutes + 1)


def event_log(rng):
    sizes = rng.choice([(5, 3, 8), (15, 2, 9), (60, 1, 10), (300, 2, 12), (4, 40, 90), (30, 5, 40)])
    alphabet, sequences, has_memory = walks(rng, *sizes)
    log, stamp, is_tariff = list(events(rng, alphabet, sequences)), rng.choice(STAMPS), rng.random() < 0.5
    times = [{"stamp": lambda e: e.when.strftime(stamp)}] * 4 + [
        {"stamp": lambda e: int(e.when.timestamp())},
        {"step": lambda e: e.step},
        {"day": lambda e: e.when.date(), "clock": lambda e: e.when.time()},
        {},
    ]
    others = {
        "resource": lambda e: e.clerk,
        "cost": lambda e: rng.choice([50, 100, 200, 400]) if is_tariff else round(rng.uniform(1, 500), 2),
        "priority": lambda e: e.priority,
        "age": lambda e: e.age,
        "lifecycle": lambda e: "complete",
        "minutes": lambda e: e.minutes,
        "office": lambda e: ["Front office", "Back office"][
            alphabet.index(e.symbol) % 2 * (len(alphabet) > 4)
        ],
    }
    time = rng.choice(times)
    others |= {"end": lambda e: (e.when + timedelta(minutes=e.minutes)).strftime(stamp)} if time else {}
    makers = {"case": lambda e: e.case, "symbol": lambda e: e.symbol, **time, **some(rng, others)}
    orders = [lambda e: 0, lambda e: e.when] * 2 + [lambda e: -e.when.timestamp(), lambda e: rng.random()]
    order = rng.choice(orders if time else orders[:2])
    rows = sorted(range(len(log)), key=lambda row: order(log[row]))
    columns = {role: list(map(make, log)) for role, make in makers.items()} | row_ids(rng, rows)
    text = saved(rng, columns, rng.choice([*LANGUAGES, None]), rows)
    return Made(text, sequences, has_memory and len(log) > 60)


def wide_table(rng):
    longest, count, mark = rng.choice([4, 8, 24]), rng.choice([6, 30, 200]), rng.choice([" > ", "|", ";"])
    sequences = walks(rng, count, rng.choice([2, longest]), longest)[1]
    steps = {f"month:{k + 1}": ["".join(each[k : k + 1]) for each in sequences] for k in range(longest)}
    steps = {"path": list(map(mark.join, sequences))} if rng.random() < 0.25 else steps
    columns = steps | other_answers(rng, count, TOWNS[:3])
    return Made(saved(rng, columns, rng.choice(LANGUAGES), None, list(steps)), sequences)
