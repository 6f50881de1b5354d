"""How long the readers take on 100,000 rankings of 10 items, and on 1,000,000 symbols."""

import io
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.timing import best_seconds, print_table
from permlearn_core.permutations import read_rankings
from permlearn_core.spectral import read_sequences

RANKINGS, ITEMS = 100_000, 10
SEQUENCES, LENGTH = 50_000, 20


def joined(rows: Iterable[Iterable[object]], separator: str = ",", before: str = "") -> str:
    return "\n".join(before + separator.join(map(str, row)) for row in rows)


def ranking_files(rng: np.random.Generator) -> Iterator[tuple[str, str]]:
    orders = rng.random((RANKINGS, ITEMS)).argsort(axis=1)
    names = np.array([f"Wine {letter}" for letter in "ABCDEFGHIJ"])
    ranks = pd.DataFrame(orders.argsort(axis=1) + 1, columns=names)
    long = ranks.rename_axis(index="trial", columns="item").stack().rename("rank")
    minutes = pd.date_range("2026-01-01", periods=RANKINGS, freq="min", name="Timestamp")
    yield "Items in order", joined(names[orders].tolist())
    yield "Ranks with ISO timestamps", ranks.set_index(minutes).to_csv()
    yield "Ranks with day-first timestamps", ranks.set_index(minutes).to_csv(date_format="%d/%m/%Y %H:%M")
    yield "Long table", long.to_csv()
    yield "PrefLib", f"# NUMBER ALTERNATIVES: {ITEMS}\n" + joined((orders + 1).tolist(), before="1: ")


def sequence_files(rng: np.random.Generator) -> Iterator[tuple[str, str]]:
    codes = rng.integers(0, 20, (SEQUENCES, LENGTH))
    letters = np.array(list("ACDEFGHIKLMNPQRSTVWY"))[codes]
    wide = pd.DataFrame(np.char.add("page_", letters)).rename_axis(index="user", columns="time")
    words = wide.to_numpy().tolist()
    yield "Words", joined(words, " ")
    yield "Characters", joined(letters.tolist(), "")
    yield "Wide table", wide.add_prefix("step ").to_csv()
    yield "Event table", wide.stack().rename("event").to_csv()
    yield "PAutomaC", f"{SEQUENCES} 20\n" + joined(codes.tolist(), " ", f"{LENGTH} ")
    yield "FASTA", joined(letters.tolist(), "", ">name\n")
    tokens = ([k, "w", "w", tag, *"______"] for row in words for k, tag in enumerate(row, 1))
    yield "CoNLL-U", joined(tokens, "\t")


def measure(read: Callable[[io.BytesIO], object], files: Iterable[tuple[str, str]]) -> Iterator[list[object]]:
    for name, text in files:
        data = text.encode()
        load = partial(lambda data: read(io.BytesIO(data)), data)
        yield [name, len(data) / 2**20, best_seconds({name: load})[name], repr(load()).strip("<>")]


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    header = ["Layout", "MB", "Seconds", "Read as"]
    print_table("Rankings", header, measure(read_rankings, ranking_files(rng)))
    print_table("Sequences", header, measure(read_sequences, sequence_files(rng)))
