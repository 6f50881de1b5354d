"""Realistic tables whose meaning is known, and what becomes of them when they are read."""

import io
import random
from itertools import groupby

from permlearn_core import InputError, permutations, spectral
from permlearn_core.tables import Question
from tests.core.tables.generating import rankings, sequences

KINDS = {
    "results": (rankings.results_table, permutations.read_rankings),
    "ranks": (rankings.rank_grid, permutations.read_rankings),
    "orders": (rankings.order_lists, permutations.read_rankings),
    "losses": (rankings.loss_table, permutations.read_losses),
    "events": (sequences.event_log, spectral.read_sequences),
    "wide": (sequences.wide_table, spectral.read_sequences),
}


def made(kind, seed):
    return KINDS[kind][0](random.Random(f"{kind} {seed}"))


def is_true(data, truth):
    """`truth` has the sequences, the cells of the losses, or the rankings as names or tiers, in any order."""
    if isinstance(data, spectral.Sample):
        return sorted(map(list, data)) == sorted(truth)
    if isinstance(data, permutations.Losses):
        cells = {
            (t, item, place, float(matrix[i, j]))
            for t, matrix in enumerate(data)
            for i, item in enumerate(data.items)
            for j, place in enumerate(data.places)
        }
        return cells >= set(truth) and len(data) == len({cell[0] for cell in truth})

    def completed(tiers):
        tiers = [[tier] if isinstance(tier, str) else sorted(tier) for tier in tiers]
        return [tier for tier in (*tiers, sorted(set(data.items).difference(*tiers))) if tier]

    def tiers_of(start, stop):
        ranked = [item for item in start.argsort().tolist() if stop[item] > start[item]]
        return [[data.items[item] for item in tier] for _, tier in groupby(ranked, start.__getitem__)]

    return sorted(map(completed, map(tiers_of, data.start, data.stop))) == sorted(map(completed, truth))


def outcome(read, text, truth, options=None, questions=0):
    """ "right" at once, "asked" if at most two answers lead there, "refused" if none do, or else "wrong".

    No cell shows why an item is absent, so a question about that alone counts as right.
    """
    try:
        return "right" if is_true(read(io.StringIO(text), **(options or {})), truth) else "wrong"
    except Question as question:
        for answer in question.answers.values() if questions < 2 else []:
            end = outcome(read, text, truth, {**(options or {}), **answer}, questions + 1)
            if end in ("right", "asked"):
                return end if answer.keys() == {"absent"} else "asked"
    except InputError:
        pass
    return "refused"


def outcomes(kind, seeds):
    """Each table that is made, and what became of it."""
    for seed in seeds:
        table = made(kind, seed)
        yield table, outcome(KINDS[kind][1], table.text, table.truth)
