"""The findings in rankings: against planted truth, against choix and openskill, and on noise."""

import argparse
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import choix
import numpy as np
import pandas as pd
from openskill.models import BradleyTerryFull, PlackettLuce
from scipy.stats import kendalltau

from benchmarks.planted import NOISES, log_likelihoods, planted, ranks, share_right, shuffled_strengths
from benchmarks.timing import best_seconds, print_table
from permlearn_core import examples
from permlearn_core.permutations import (
    LEARNERS,
    Rankings,
    consensus,
    drifting_rankings,
    find_camps,
    find_changes,
    forecast,
    noisy_rankings,
    play,
    read_rankings,
    switching_rankings,
)
from permlearn_core.permutations.rankings.ballots import Ballots
from permlearn_core.permutations.rankings.order.strengths import fit_strengths
from permlearn_core.tables import Question
from permlearn_plots.pages import PAGES
from permlearn_plots.pages.your_rankings import inputs
from permlearn_plots.views import Settings
from permlearn_plots.views.derived import Worker, own

Rows = Iterator[list[object]]

SIZES = [(10, 30, 4), (25, 40, 5), (30, 300, 6), (60, 300, 10)]
"""Items, trials, and entrants in each."""


def formula_1(data: Path) -> Rankings:
    results = pd.read_csv(data / "rankings" / "f1_race_results.csv")
    places = results.pivot_table(index="date", columns="driverId", values="order", aggfunc="min")
    return Rankings.from_positions(places, absent="away")


def as_lists(rankings: Rankings) -> list[list[int]]:
    orders = rankings.start.argsort(axis=1)
    return [order[:size].tolist() for order, size in zip(orders, rankings.field_sizes, strict=True)]


def orders(rng: np.random.Generator, repeats: int = 100) -> Rows:
    for noise in NOISES:
        for n, trials, field in SIZES:
            results = []
            for _ in range(repeats):
                strengths = rng.normal(size=n)
                rankings, true = planted(rng, strengths, trials, noise, field=field), ranks(-strengths) + 1
                table = consensus(rankings).to_frame().sort_index()
                theirs = [
                    choix.ilsr_rankings(n, as_lists(rankings), alpha, max_iter=999) for alpha in (0.01, 0.1)
                ]
                wrong = [(1 - kendalltau(each, strengths)[0]) / 2 for each in (-table["place"], *theirs)]
                held = (table["best"] <= true) & (true <= table["worst"])
                results.append([*wrong, held.mean(), (table["worst"] - table["best"] + 1).mean()])
            ours, *peers, held_share, width = np.mean(results, axis=0).tolist()
            yield [noise, f"{n} items, {trials} trials of {field}", ours, min(peers), held_share, width]


def speeds(streams: dict[str, Rankings]) -> Rows:
    for name, rankings in streams.items():
        lists = as_lists(rankings)

        def one_fit(rankings: Rankings = rankings) -> object:
            ballots = Ballots(rankings)
            return fit_strengths(ballots, ballots.from_top)

        rivals = {
            "fit": one_fit,
            "consensus": lambda rankings=rankings: consensus(rankings),
            "choix": lambda n=rankings.n, lists=lists: choix.ilsr_rankings(n, lists, alpha=0.01),
        }
        best = best_seconds(rivals)
        yield [name, 1e3 * best["choix"], best["choix"] / best["fit"], best["choix"] / best["consensus"]]


def camps(rng: np.random.Generator, repeats: int = 20) -> Rows:
    kinds = [([0.5, 0.5], 6, 300, {}), ([0.5, 0.3, 0.2], 10, 600, {}), ([0.9, 0.1], 10, 400, {})]
    kinds += [([0.6, 0.4], 12, 800, {"listed": 3}), ([0.6, 0.4], 20, 800, {"field": 5})]
    for shares, n, trials, settings in kinds:
        ours, best, counted = [], [], 0
        for _ in range(repeats):
            strengths, truth = (
                shuffled_strengths(rng, len(shares), n),
                rng.choice(len(shares), trials, p=shares),
            )
            rankings = planted(rng, strengths[truth], trials, **settings)
            found, fits = find_camps(rankings), [log_likelihoods(rankings, row) for row in strengths]
            ours.append(share_right(found.labels, truth))
            best.append(np.mean(np.argmax(fits + np.log(shares)[:, None], axis=0) == truth))
            counted += len(found) == len(shares)
        yield [
            shares,
            f"{n} items, {trials} trials {settings or ''}",
            np.mean(ours),
            np.mean(best),
            f"{counted}/{repeats}",
        ]


def changes(rng: np.random.Generator, repeats: int = 30) -> Rows:
    kinds = [(6, 90, (20, 70), {}), (10, 300, (100, 200), {}), (10, 400, (190, 215), {})]
    kinds += [(10, 300, (60, 220), {"listed": 3}), (20, 300, (100, 200), {"field": 6})]
    for n, trials, cuts, settings in kinds:
        period, hits, extra = np.searchsorted(cuts, np.arange(trials), "right"), 0, 0
        for repeat in range(repeats):
            strengths = shuffled_strengths(rng, 3, n)[period]
            found = find_changes(planted(rng, strengths, trials, NOISES[repeat % 2], **settings)).trials
            hits += all((abs(found - cut) <= 4).any() for cut in cuts)
            extra += len(found) > len(cuts)
        yield [
            f"{n} items, {trials} trials {settings or ''}",
            cuts,
            f"{hits}/{repeats}",
            f"{extra}/{repeats}",
        ]


def false_findings(rng: np.random.Generator, repeats: int = 200) -> Rows:
    for noise in NOISES:
        alarms = np.zeros(2)
        for repeat in range(repeats):
            n, trials = int(rng.integers(4, 21)), int(np.exp(rng.uniform(np.log(20), np.log(2_000))))
            kinds = [
                {},
                {"field": max(3, n // 3)},
                {"listed": 3},
                {"listed": rng.integers(1, n, (trials, 1))},
            ]
            rankings = planted(
                rng, rng.uniform(0, 2) * rng.normal(size=n), trials, noise, **kinds[repeat % 4]
            )
            alarms += [len(find_camps(rankings)) > 1, len(find_changes(rankings)) > 0]
        yield [noise, *(alarms / repeats)]


def openskill_error(rankings: Rankings, model: PlackettLuce | BradleyTerryFull) -> float:
    ratings, wrong, pairs = [model.rating() for _ in rankings.items], 0.0, 0
    for start, took_part in zip(rankings.start, rankings.took_part, strict=True):
        entrants, places = np.flatnonzero(took_part), start[took_part]
        means = np.array([ratings[item].mu for item in entrants])
        edges = (means[:, None] - means)[places[:, None] < places]
        wrong, pairs = wrong + (1 - np.sign(edges)).sum() / 2, pairs + len(edges)
        rated = model.rate([[ratings[item]] for item in entrants], ranks=places.tolist())
        for item, (rating,) in zip(entrants, rated, strict=True):
            ratings[item] = rating
    return wrong / pairs


def forecasts(streams: dict[str, Rankings]) -> Rows:
    models = [kind(tau=tau) for kind in (PlackettLuce, BradleyTerryFull) for tau in (25 / 300, 0.5, 1.5)]
    for name, rankings in streams.items():
        ahead = forecast(rankings)
        table = ahead.calibration()
        miscalibration = np.average(abs(table["forecast"] - table["came true"]), weights=table["pairs"])
        theirs = min(openskill_error(rankings, model) for model in models)
        yield [name, ahead.error, theirs, ahead.stale_error, miscalibration]


def favourites(rng: np.random.Generator, repeats: int = 10) -> Rows:
    """The strongest item's chance of winning, after 100 trials of 200 items."""
    for noise in NOISES[:2]:
        for lead in (0, 3, 50):
            chances = []
            for _ in range(repeats):
                strengths = np.sort(rng.normal(size=200))[::-1] + lead * np.eye(200)[0]
                true = (planted(rng, strengths, 4_000, noise).start[:, 0] == 0).mean()
                stated = forecast(planted(rng, strengths, 100, noise)).next().loc["item 0000", 1]
                chances.append((true, stated, abs(stated - true)))
            yield [noise, lead, *np.mean(chances, axis=0)]


def regrets(streams: dict[str, Rankings]) -> Rows:
    for name, rankings in streams.items():
        losses = rankings.losses("distance")
        runs = [
            play(LEARNERS[each].make(losses), losses) for each in ("tracking", "fixed_share", "self_tuning")
        ]
        yield [name, *(run.final_regret for run in runs), runs[0].bound[-1]]


def tabs(data: Path) -> Rows:
    """Processor seconds for the first finding of /your_rankings, and then for each of its tabs."""
    for path in sorted((data / "rankings").iterdir()):
        options: dict[str, str] = {}
        while True:
            try:
                settings = Settings({}, {"rankings": own(read_rankings(path, **options))})
                break
            except Question as question:
                options |= next(iter(question.answers.values()))
        with Worker().at_work():
            times = [time.process_time()]
            inputs.sentence(inputs.order(settings)).value  # noqa: B018
            for view in PAGES["your_rankings"].views.values():
                times.append(time.process_time())
                view.show(settings)
        yield [path.name, *np.diff([*times, time.process_time()]).tolist()]


def at_the_limits(rng: np.random.Generator) -> Rows:
    """Processor seconds, and in brackets the longest wait for a call of `progress`."""
    findings: list[Callable[..., object]] = [consensus, find_camps, find_changes, forecast]
    for n, trials in [(31, 1_000_000), (1_000, 1_000), (3_000, 111)]:
        rankings, row = noisy_rankings(n, trials, 0.6, int(rng.integers(99))), []
        for find in findings:
            times = [time.process_time()]
            find(rankings, progress=lambda *_, times=times: times.append(time.process_time()))
            times.append(time.process_time())
            row.append(f"{times[-1] - times[0]:.1f} ({np.diff(times).max():.1f})")
        yield [f"{n:,} items, {trials:,} trials", *row]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder of outside data, with rankings/")
    parser.add_argument("--limits", action="store_true", help="only time the largest inputs")
    arguments, rng = parser.parse_args(), np.random.default_rng(2024)
    if arguments.limits:
        print_table(
            "At the limits", ["Size", "consensus", "camps", "changes", "forecast"], at_the_limits(rng)
        )
        return
    real = {"Formula 1": formula_1(arguments.data)} if arguments.data else {}
    header = ["Noise", "Size", "Pairs wrong", "choix", "Held by 90% ranges", "Their width"]
    print_table("The order", header, orders(rng))
    sized = {
        f"{n} items, {trials:,} trials of {field}": planted(rng, rng.normal(size=n), trials, field=field)
        for n, trials, field in [*SIZES, (100, 2_000, 10)]
    }
    print_table(
        "Times faster than choix", ["Data", "choix, ms", "One fit", "consensus"], speeds(sized | real)
    )
    for rankings in real.values():
        print(f"\nFewest races in the top twenty: {consensus(rankings).to_frame()['trials'][:20].min()}")
        header = ["File", "First finding", *(view.label for view in PAGES["your_rankings"].views.values())]
        print_table("The page", header, tabs(arguments.data))
    print_table("Camps", ["Shares", "Size", "Labels right", "True model", "Count right"], camps(rng))
    print_table("Changes", ["Size", "At", "Both within 4", "With a third"], changes(rng))
    print_table("Share of steady streams with a finding", ["Noise", "Camps", "Changes"], false_findings(rng))
    streams = {
        "Airlines": examples.airline_punctuality(),
        "Switching": switching_rankings(10, 600, 0.3, 1),
        "Steady": noisy_rankings(10, 600, 0.3, 1),
    }
    walk = rng.normal(size=30) + rng.normal(0, 0.05, (1_000, 30)).cumsum(axis=0)
    more = {
        "Drifting": drifting_rankings(10, 600, 0.5, 2),
        "Wandering form, 5 of 30": planted(rng, walk, 1_000, "thurstone", field=5),
        "Matches, 2 of 20": planted(rng, 1.5 * rng.normal(size=20), 1_500, field=2),
    }
    header = ["Stream", "Pairs wrong", "openskill", "Same as last time", "Calibration error"]
    print_table("Forecasts", header, forecasts(real | streams | more))
    print_table(
        "Regret", ["Stream", "tracking", "fixed_share", "self_tuning", "tracking's bound"], regrets(streams)
    )
    print_table("The favourite", ["Noise", "Extra lead", "True chance", "Ours", "Mean gap"], favourites(rng))


if __name__ == "__main__":
    main()
