"""Samples with a known answer."""

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from permlearn_core.spectral import HiddenStateModel, Sample


def draw(rows, rng):
    return (rows.cumsum(axis=1)[:, :-1] < rng.random((len(rows), 1))).sum(axis=1)


def sample_of(codes, lengths=None):
    """The first `lengths` symbols of each row."""
    lengths = np.full(len(codes), codes.shape[1]) if lengths is None else lengths
    alphabet = [f"{code:02}" for code in range(codes.max() + 1)]
    return Sample.from_codes(codes[np.arange(codes.shape[1]) < lengths[:, None]], lengths, alphabet)


def noise(count, length, symbols, rng):
    return rng.choice(symbols, (count, length), p=rng.dirichlet(np.full(symbols, 5)))


def endless_hmm(states, symbols, stay, rng, concentration=0.3):
    moves = stay * np.eye(states) + (1 - stay) * rng.dirichlet(np.ones(states), states)
    emissions = np.pad(rng.dirichlet(np.full(symbols, concentration), states), ((0, 0), (0, 1)))
    alphabet = [f"{code:02}" for code in range(symbols)]
    return HiddenStateModel.from_arrays(np.full(states, 1 / states), emissions, [moves], alphabet)


def emitted(model, count, length, rng):
    """(count, length) twice: symbols, and the states behind them."""
    states = [draw(np.tile(model.initial, (count, 1)), rng)]
    for _ in range(length - 1):
        states.append(draw(model.transitions[0, states[-1]], rng))
    return np.array([draw(model.emissions[own, :-1], rng) for own in states]).T, np.array(states).T


def chain_mixture(types, symbols, count, length, rng):
    """Symbols, their types, and the types that the true model would give them."""
    moves = rng.dirichlet(np.ones(symbols), (types, symbols))
    labels, columns = rng.integers(types, size=count), [rng.integers(symbols, size=count)]
    for _ in range(length - 1):
        columns.append(draw(moves[labels, columns[-1]], rng))
    codes = np.array(columns).T
    return codes, labels, np.log(moves[:, codes[:, :-1], codes[:, 1:]]).sum(axis=2).argmax(axis=0)


def echoes(lag, count, length, rng):
    """Four times in five, a symbol repeats the one `lag` places back."""
    codes = rng.integers(4, size=(count, length))
    for place in range(lag, length):
        codes[:, place] = np.where(rng.random(count) < 0.8, codes[:, place - lag], codes[:, place])
    return codes


def agreement(truth, labels):
    """The share of right labels, under the best naming of them."""
    table = pd.crosstab(np.ravel(truth), np.ravel(labels)).to_numpy()
    return table[linear_sum_assignment(-table)].sum() / table.sum()
