"""How large a problem may be, checked before anything is allocated."""

from permlearn_core.checks import whole_number
from permlearn_core.errors import InputError

MOST_ITEMS = 3_000
MOST_TRIALS = 1_000_000
MOST_CELLS = 10**9
MOST_ETA = 1e6


def check_items(n: object, least: int = 1) -> int:
    return whole_number(n, "n, the number of items,", least, MOST_ITEMS)


def check_size(n: object, trials: object, least_items: int = 1) -> tuple[int, int]:
    """The number of items and of trials, if a game of that size is allowed."""
    items = check_items(n, least_items)
    length = whole_number(trials, "The number of trials", 1, MOST_TRIALS)
    if length * items**2 > MOST_CELLS:
        raise InputError(
            f"{length:,} trials of {items:,} items are too many: trials × items² may be at most "
            f"{MOST_CELLS:,}. Keep at most {MOST_CELLS // items**2:,} trials, or fewer items."
        )
    return items, length
