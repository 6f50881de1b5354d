"""Words that the findings share."""

from collections.abc import Sequence

_MOST_NAMED = 3


def named(names: Sequence[str], most: int = _MOST_NAMED) -> str:
    """
    >>> named("A"), named("AB"), named("ABCDE")
    ('A', 'A and B', 'A, B, C and 2 more')
    """
    words = [*names] if len(names) <= most + 1 else [*names[:most], f"{len(names) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def percent(share: float) -> str:
    """A share that is never rounded to none or all."""
    return "over 99%" if share > 0.99 else "under 1%" if share < 0.01 else f"{share:.0%}"


def p_in_words(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"


def ordinal(place: int) -> str:
    """
    >>> [ordinal(place) for place in (1, 2, 11, 23)]
    ['1st', '2nd', '11th', '23rd']
    """
    endings = {} if 10 < place % 100 < 20 else {1: "st", 2: "nd", 3: "rd"}
    return f"{place:,}{endings.get(place % 10, 'th')}"
