"""Peak memory at each stated limit, and refusal just past it under a memory cap. Linux only.

Each case runs in a process of its own, on a file written beforehand.
"""

import multiprocessing
import re
import resource
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.timing import print_table
from permlearn_core import InputError, permutations, spectral

MEGABYTE = 2**20
CAP_MEGABYTES = 1024
"""Address space allowed for a refusal, beyond what the imports take."""


def orders(trials: int, n: int, padding: int = 0) -> str:
    rng, names = np.random.default_rng(0), np.array([f"i{'x' * padding}{item}" for item in range(n)])
    lines = [",".join(rng.permutation(names)) + "\n" for _ in range(min(trials, 1000))]
    return "".join(lines[trial % len(lines)] for trial in range(trials))


def words(symbols: int, distinct: int) -> str:
    codes = np.random.default_rng(0).zipf(1.3, symbols) % distinct
    text = np.array([f"{code:x}" for code in range(distinct)], dtype=object)[codes].tolist()
    return "".join(" ".join(text[start : start + 21]) + "\n" for start in range(0, symbols, 21))


def inflating(path: Path) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as workbook:
        workbook.writestr("xl/workbook.xml", b" " * (200 * MEGABYTE + 1))


def text(make: Callable[..., str], *arguments: int) -> Callable[[Path], object]:
    return lambda path: path.write_text(make(*arguments))


def learn_order(path: Path) -> None:
    losses = permutations.read_rankings(path).losses("distance")
    permutations.play(permutations.PermELearn(losses.n, permutations.paper_eta(losses)), losses)


def best_order(path: Path) -> None:
    permutations.read_rankings(path).losses("distance").best_permutation()


def made_up(n: int, trials: int, _: Path) -> None:
    permutations.noisy_rankings(n, trials, noise=0.3).losses("distance").best_permutation()


def learn_sequences(path: Path) -> None:
    spectral.fit(spectral.read_sequences(path), "svd")


def nothing(_: Path) -> None:
    """For a case that needs no file."""


AT_THE_LIMIT = [
    ("A 50 MB file of 1,000,000 rankings: read, best order", text(orders, 1_000_000, 10, 2), best_order),
    ("3,000 items, 111 trials: read, PermELearn", text(orders, 111, 3000), learn_order),
    ("31 items, 1,000,000 trials: made up, best order", nothing, partial(made_up, 31, 1_000_000)),
    ("10,000,000 symbols, 20 distinct: read, SVD fit", text(words, 10**7, 20), learn_sequences),
    ("10,000,000 symbols, 4,000 distinct: read, SVD fit", text(words, 10**7, 4000), learn_sequences),
]
PAST_THE_LIMIT = [
    ("A file over 50 MB", text(orders, 900_000, 10, 3), best_order),
    ("A workbook over 200 MB unpacked", inflating, best_order),
    ("3,001 items", text(orders, 2, 3001), best_order),
    ("1,000,001 trials", text(orders, 1_000_001, 2), best_order),
    ("3,000 items, 112 trials", text(orders, 112, 3000), best_order),
    (
        "A PrefLib line of 10^12 voters",
        text(lambda: f"# NUMBER ALTERNATIVES: 2\n{10**12}: 1,2\n"),
        best_order,
    ),
    ("10,000,001 symbols", text(words, 10**7 + 1, 20), learn_sequences),
]


def status_megabytes(name: str) -> int:
    return int(re.search(rf"{name}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) // 1024


def attempt(job: Callable[[Path], None], path: Path, capped: bool) -> list[object]:
    if capped:
        resource.setrlimit(resource.RLIMIT_AS, ((status_megabytes("VmSize") + CAP_MEGABYTES) * MEGABYTE,) * 2)
    start, outcome = time.perf_counter(), "done"
    try:
        job(path)
    except InputError as error:
        outcome = f"refused: {error}"
    except MemoryError:
        outcome = "OUT OF MEMORY"
    return [time.perf_counter() - start, status_megabytes("VmHWM"), outcome]


def rows(cases: list, capped: bool) -> Iterator[list[object]]:
    for name, write, job in cases:
        with (
            tempfile.TemporaryDirectory() as folder,
            ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh,
        ):
            write(path := Path(folder) / "data")
            yield [name, *fresh.submit(attempt, job, path, capped).result()]


if __name__ == "__main__":
    header = ["Case", "Seconds", "Peak MB", "Outcome"]
    print_table(
        f"Past the limit, with {CAP_MEGABYTES} MB to spare", header, rows(PAST_THE_LIMIT, capped=True)
    )
    print_table("At the limit", header, rows(AT_THE_LIMIT, capped=False))
