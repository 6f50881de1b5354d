"""One trial's loss, typed by a human adversary."""

import io
import re
from collections.abc import Sequence

import numpy as np

from permlearn_core.arrays import Floats
from permlearn_core.errors import InputError
from permlearn_core.permutations.losses.motifs import Motif
from permlearn_core.permutations.matrices import loss_matrix
from permlearn_core.permutations.rankings.series import Rankings
from permlearn_core.permutations.readers.matrices import read_matrix


def read_move(text: str, items: Sequence[str], motif: Motif = "distance") -> Floats:
    """(n, n): a typed loss matrix, or what `motif` makes of a typed ranking.

    A ranking lists one-word names, best first. `=` joins ties, and items left out tie for last.

    >>> read_move("b > a", ["A", "B"]).tolist()
    [[1.0, 0.0], [0.0, 1.0]]
    >>> read_move("0 1/2; 1 0", ["A", "B"]).tolist()
    [[0.0, 0.5], [1.0, 0.0]]
    """
    places = re.findall(r"[^\s,;>\[\](){}'\"]+", re.sub(r"\s*=\s*", "=", text))
    if not places:
        raise InputError(f"Type a ranking, such as {' '.join(items)}, or a matrix of losses.")
    if not places[0][0].isalpha():
        return loss_matrix(read_matrix(io.StringIO(text)), len(items))

    known = {item.casefold(): index for index, item in enumerate(items)}
    if len(places) == 1 and all(len(item) == 1 for item in items):
        places = re.findall(r".(?:=.)*", places[0])
    positions = np.full(len(items), np.nan)
    for place, tied in enumerate(places):
        for name in tied.split("="):
            if name.casefold() not in known:
                raise InputError(f"There is no item {name!r}. The items are {', '.join(items)}.")
            if not np.isnan(positions[known[name.casefold()]]):
                raise InputError(f"The ranking lists {name!r} twice.")
            positions[known[name.casefold()]] = place
    return Rankings.from_positions([positions]).losses(motif)[0]
