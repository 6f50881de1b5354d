"""The made-up web shop behind `examples.shop_visits`."""

from collections.abc import Mapping

import numpy as np

from permlearn_core.spectral import Sample

_PAGES = {
    "looking": {"search": 0.5, "category": 0.4, "product": 0.1},
    "weighing up": {"product": 0.55, "reviews": 0.4, "search": 0.05},
    "at the cart": {"cart": 1.0},
    "paying": {"pay": 1.0},
    "hunting bargains": {"offers": 0.55, "coupon": 0.3, "product": 0.15},
    "seeking help": {"help": 0.55, "orders": 0.3, "search": 0.15},
}
_MOVES = {
    "arriving": {"looking": 0.6, "hunting bargains": 0.22, "seeking help": 0.18},
    "looking": {"looking": 0.7, "weighing up": 0.28, "gone": 0.02},
    "weighing up": {"weighing up": 0.7, "looking": 0.18, "at the cart": 0.1, "gone": 0.02},
    "hunting bargains": {"hunting bargains": 0.92, "at the cart": 0.02, "gone": 0.06},
    "seeking help": {"seeking help": 0.9, "gone": 0.1},
    "paying": {"gone": 1.0},
}
_FROM_THE_CART = {"computer": {"paying": 0.9, "gone": 0.1}, "phone": {"paying": 0.6, "gone": 0.4}}
_ODD = (
    "search product reviews product pay",
    "category search product admin product reviews",
    "search product cart pay pay pay pay",
)


def simulated_visits(count: int, rng: np.random.Generator) -> Sample:
    def drawn(chances: Mapping[str, float]) -> str:
        return list(chances)[np.cumsum(list(chances.values()))[:-1].searchsorted(rng.random())]

    devices, visits = rng.choice(list(_FROM_THE_CART), count), []
    for device in devices:
        moves, pages = {**_MOVES, "at the cart": _FROM_THE_CART[device]}, []
        state = drawn(moves["arriving"])
        while state != "gone":
            pages.append(drawn(_PAGES[state]))
            state = drawn(moves[state])
        visits.append(pages)
    for place, odd in zip(rng.choice(count, len(_ODD), replace=False), _ODD, strict=True):
        visits[place] = odd.split()
    columns = {"device": devices, "day": rng.choice(["weekday", "weekend"], count, p=[5 / 7, 2 / 7])}
    ids = [f"visit {number}" for number in range(1, count + 1)]
    return Sample.from_sequences(visits).described(ids=ids, columns=columns)
