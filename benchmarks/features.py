"""Each feature on a small and a large made-up input: its page, its Python call, `plot` and its downloads.

The call is the code that the page offers under "Take it away". Times are processor seconds from nothing.
"""

import argparse
import io
import re
import tempfile
import time
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd

from benchmarks import driving, uploads
from benchmarks.planted import planted, shuffled_strengths
from benchmarks.timing import print_table, timed
from permlearn_core.tables.files import File
from permlearn_plots import plot
from permlearn_plots.exports import document
from permlearn_plots.exports.tables import to_csv
from permlearn_plots.inputs import files
from permlearn_plots.lessons import Course
from permlearn_plots.lessons.cards import check_lesson
from permlearn_plots.pages import PAGES
from permlearn_plots.site import export_site
from permlearn_plots.views import Download, Settings, Shown, own
from permlearn_plots.views.derived import Worker
from permlearn_plots.views.shown import with_imports
from permlearn_ui.uploads.preview import in_words, marked_rows
from tests.core.spectral.findings.planted import emitted, endless_hmm

_SEATS = "matrix=file&capacities=5&balance=1"
_TRIALS = "n=40&trials=1500"
FEATURES = [
    *((f"your_rankings?view={view}", "race", "races") for view in PAGES["your_rankings"].views),
    *((f"your_sequences?view={view}", "visit", "visits") for view in PAGES["your_sequences"].views),
    ("your_sequences?view=states", "", "genome"),
    ("your_sequences?view=next", "", "catalogue"),
    ("balancing?view=steps&matrix=file&columns=5", "team", "school"),
    (f"birkhoff?view=peel&{_SEATS}", "team", "school"),
    (f"birkhoff?view=lottery&{_SEATS}", "team", "school"),
    ("trials?data=airlines", "seed=1", f"data=drifting&{_TRIALS}"),
    ("trials?data=switching&learner=tracking", "seed=1", _TRIALS),
    ("trials?data=coins&learner=bandit", "seed=1", f"{_TRIALS}&places=8&seats=5"),
    ("regret?view=both", "seed=1", _TRIALS),
    ("regret?view=bandit", "seed=1", "n=12&trials=2000"),
    ("regret?view=bounds", "items=90", "items=3000"),
    ("svd_vs_convex?view=tau", "seed=1", "target=phonemes&seed=1"),
    ("svd_vs_convex?view=live", "seed=1", "states=12&symbols=5&size=200000"),
    ("svd_vs_convex?view=limit", "seed=1", "states=12&symbols=5&size=200000"),
    ("svd_vs_convex?view=baselines", "seed=1", ""),
    ("svd_vs_convex?view=norms", "sequences=1500", "seed=1"),
    ("svd_vs_convex?view=bases", "sequences=1500", "seed=1"),
]
"""A link, and then its small and its large input: the name of a file, more settings, or nothing."""

_VARIABLES = {"rankings": "data", "sequences": "sample", "matrix": "matrix"}
_READERS = {
    "rankings": partial(files.read_trials, options={"absent": "away"}, seed=0),
    "sequences": partial(files.read_training, options={}),
    "matrix": partial(files.read_weights, options={}),
}


@dataclass
class Upload:
    kind: str
    size: str
    file: File
    value: object = None


def results(rng: np.random.Generator, n: int, trials: int, field: int) -> tuple[str, str, str]:
    """A table of results, whose order changes twice."""
    strengths = shuffled_strengths(rng, 3, n)[np.arange(trials) * 3 // trials]
    rankings = planted(rng, strengths, trials, "thurstone", field=field)
    trial, item = np.nonzero(rankings.took_part)
    days = pd.date_range("1990-01-01", periods=trials)[trial]
    table = {"date": days, "runner": np.array(rankings.items)[item], "place": rankings.start[trial, item] + 1}
    return "rankings", f"{trials:,} races of {field} among {n}", pd.DataFrame(table).to_csv(index=False)


def log(rng: np.random.Generator, states: int, symbols: int, count: int, length: int) -> tuple[str, str, str]:
    """An event log from an HMM. `length` is the greatest, and the mean is about half of it."""
    codes = emitted(endless_hmm(states, symbols, 0.6, rng, 0.1), count, length, rng)[0]
    user, step = np.nonzero(np.arange(length) < rng.integers(2, length + 1, (count, 1)))
    table = pd.DataFrame(
        {"user": user, "step": step, "event": np.char.add("page ", codes.astype(str))[user, step]}
    )
    return "sequences", f"{len(table):,} events of {symbols} kinds", table.to_csv(index=False)


def genome(rng: np.random.Generator) -> tuple[str, str, str]:
    codes = emitted(endless_hmm(3, 4, 0.98, rng, 2), 100, 1_500, rng)[0].ravel()
    return "sequences", f"One sequence of {len(codes):,}", ">one\n" + "".join(np.array(list("ACGT"))[codes])


def wishes(rng: np.random.Generator, places: int) -> tuple[str, str, str]:
    """Five people to a place, with a tenth of the pairs forbidden."""
    shape = (5 * places, places)
    table = pd.DataFrame(rng.integers(1, 10, shape) * (rng.random(shape) > 0.1))
    return "matrix", f"{shape[0]} x {places}", table.add_prefix("room ").add_prefix("pupil ", axis=0).to_csv()


def make_uploads(rng: np.random.Generator) -> dict[str, Upload]:
    made = {
        "race": results(rng, 9, 70, 7),
        "races": results(rng, 400, 2_500, 30),
        "visit": log(rng, 4, 9, 400, 30),
        "visits": log(rng, 9, 35, 9_000, 50),
        "genome": genome(rng),
        "catalogue": log(rng, 20, 950, 5_000, 40),
        "team": wishes(rng, 3),
        "school": wishes(rng, 40),
    }
    return {
        name: Upload(kind, size, File(text.encode(), f"{name}.{'fa' if text[0] == '>' else 'csv'}"))
        for name, (kind, size, text) in made.items()
    }


def read(upload: Upload) -> list[object]:
    (reading, _), call = timed(partial(_READERS[upload.kind], upload.file))
    upload.value = reading.value

    def preview() -> object:
        table = files.table_in(upload.file, reading.options)
        return table and marked_rows(table, reading.options), list(islice(in_words(reading.value), 4))

    return ["Reading, and the preview", upload.size, call + timed(preview)[1], call, "", ""]


def measure(link: str, upload: Upload | None) -> list[float | str]:
    name, _, query = link.partition("?")
    settings = Settings(dict(parse_qsl(query)), {upload.kind: own(upload.value)} if upload else {})

    def draw() -> Shown:
        shown = PAGES[name].view_in(settings.texts).show(settings)
        document.section("", shown, settings.frame, most_bytes=2**20)
        return shown

    with Worker().at_work():
        shown, page = timed(draw)
        makers = [part.make for part in shown if isinstance(part, Download)]
        makers += [lambda make=make: to_csv(make()) for make in shown.tables.values()]
        download = max(timed(make)[1] for make in makers)
    if settings.refused:
        raise ValueError(f"{link} has settings that the page refuses: {settings.refused}")
    variables = {"plot": plot} | ({_VARIABLES[upload.kind]: upload.value} if upload else {})
    with redirect_stdout(io.StringIO()):
        call = timed(partial(exec, with_imports(shown.code), variables))[1]
    return [page, call, timed(partial(eval, f"plot({shown.plot})._repr_html_()", variables))[1], download]


def course_rows() -> Iterator[list[object]]:
    course, seconds = Course.read(), {}
    for lesson in course.lessons.values():
        with Worker().at_work():
            seconds[lesson.heading] = timed(partial(list, check_lesson(lesson)))[1]
    yield [
        "Every step of the slowest lesson",
        max(seconds, key=seconds.get),
        max(seconds.values()),
        "",
        "",
        "",
    ]
    with tempfile.TemporaryDirectory() as folder:
        yield [
            "`permlearn export`",
            "The built-in lessons",
            "",
            timed(partial(export_site, Path(folder), course))[1],
            "",
            "",
        ]


def in_browser(cases: list[tuple[str, Upload | None]]) -> Iterator[list[object]]:
    """By the clock, until everything is drawn. A page about data also works out its findings meanwhile."""
    with driving.serving() as server, driving.chromium() as browser:
        for link, upload in cases:
            with browser.new_page(viewport=driving.SCREEN) as page:
                page.goto(server.url)
                driving.settle(page)
                start = time.perf_counter()
                page.goto(f"{server.url}/{link}")
                if upload:
                    page.locator("input[type=file]").first.wait_for(state="attached")
                    start = time.perf_counter()
                    uploads.upload(page, upload.file.name, upload.file.data, wait=False)
                yield [f"`{link}`", upload.size if upload else "", uploads.seconds_to_finish(page, start)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=15, help="of the files")
    parser.add_argument("--only", default="", help="a regular expression for the links")
    parser.add_argument("--browser", type=int, default=3, help="how many of the slowest pages to confirm")
    arguments = parser.parse_args()
    made, waits = make_uploads(np.random.default_rng(arguments.seed)), []

    def rows() -> Iterator[list[object]]:
        yield from map(read, made.values())
        for link, *inputs in FEATURES:
            for given in filter(None, inputs if re.search(arguments.only, link) else ()):
                upload = made.get(given)
                case = (link if upload else f"{link}&{given}", upload)
                seconds = measure(*case)
                waits.append((seconds[0], case))
                yield [f"`{link}`", upload.size if upload else f"`{given}`", *seconds]
        if re.search(arguments.only, "lessons"):
            yield from course_rows()

    print_table(
        "Processor seconds", ["Feature", "Input", "Page", "Call", "`plot`", "Slowest download"], rows()
    )
    if slowest := [case for _, case in sorted(waits, key=lambda wait: -wait[0])[: arguments.browser]]:
        print_table("In a browser", ["Feature", "Input", "Seconds"], in_browser(slowest))


if __name__ == "__main__":
    main()
