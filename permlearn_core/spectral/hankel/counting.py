"""Counting, for every prefix p, symbol x and suffix s of a basis, the strings ps and pxs in a sample.

At each cut of the text, a trie finds the longest suffix that starts there and the longest prefix that ends
there. Only those pairs are counted, and one sparse product passes each count on to the shorter strings.
"""

import numpy as np
from scipy import sparse

from permlearn_core.arrays import Floats, Ints
from permlearn_core.errors import InputError
from permlearn_core.pulse import pulse
from permlearn_core.spectral.hankel.bases import Basis
from permlearn_core.spectral.sample import Codes, Sample, encode
from permlearn_core.spectral.weights import observations

_MOST_TRIE_CELLS = 20_000_000
_LONGEST_STRING = 200


def count_blocks(sample: Sample, basis: Basis, statistic: str) -> tuple[Floats, sparse.csr_array]:
    """The counts for H (P, S), and those for each H_x stacked one below another (k P, S)."""
    k, text = len(sample.alphabet), sample.separated()
    prefixes = [codes[::-1] for codes in encode(basis.prefixes, sample.alphabet)]
    # Read backwards, the last separator closes the first sequence's prefixes.
    backwards = np.roll(text[::-1], -1)
    left, to_rows = _longest_matches(backwards, prefixes, k, anchored=statistic != "substring")
    left = left[::-1]
    suffixes = encode(basis.suffixes, sample.alphabet)
    right, to_columns = _longest_matches(text, suffixes, k, anchored=statistic == "string")
    weights = observations(sample).repeat(sample.lengths + 1)

    def pairs(cuts: Ints, rows: Ints, columns: Ints, height: int) -> sparse.csr_array:
        pulse()
        shape = (height, to_columns.shape[0])
        counts = sparse.coo_array((weights[cuts], (rows, columns)), shape=shape).tocsr()
        return sparse.csr_array(counts @ to_columns)

    nodes = to_rows.shape[0]
    cuts = np.flatnonzero((left >= 0) & (right >= 0))
    block = to_rows.T @ pairs(cuts, left[cuts], right[cuts], nodes)
    cuts = np.flatnonzero((left[:-1] >= 0) & (text[:-1] < k) & (right[1:] >= 0))
    by_symbol = pairs(cuts, text[cuts] * nodes + left[cuts], right[cuts + 1], k * nodes)
    return block.toarray(), sparse.csr_array(
        sparse.kron(sparse.eye_array(k), to_rows.T, format="csr") @ by_symbol
    )


def _longest_matches(
    text: Codes, strings: list[list[int]], k: int, anchored: bool
) -> tuple[Ints, sparse.csr_array]:
    """The trie node reached from each position, and a matrix (nodes, strings) of the strings it matches.

    If `anchored`, a match must reach the end of its sequence, and -1 marks a position with none.
    """
    children: dict[tuple[int, int], int] = {}
    paths = [[0]]
    ends = []
    for string in strings:
        node = 0
        for code in string:
            parent, node = node, children.setdefault((node, code), len(paths))
            if node == len(paths):
                paths.append([node] if anchored else [*paths[parent], node])
        ends.append(node)
        if len(paths) * (k + len(string)) > _MOST_TRIE_CELLS or len(string) > _LONGEST_STRING:
            raise InputError(
                f"The basis is too long: keep its strings to {_LONGEST_STRING} symbols, and few."
            )
    table = np.zeros(len(paths) * (k + 1), dtype=np.intp)
    table[[node * (k + 1) + code for node, code in children]] = list(children.values())

    deepest = np.full(len(text), -1)
    starts, depth = np.arange(len(text)), 0
    if anchored:
        separators = np.flatnonzero(text == k)
        to_the_end = np.repeat(separators, np.diff(separators, prepend=-1)) - starts
        starts = np.flatnonzero(to_the_end <= max(map(len, strings)))
    nodes = np.zeros_like(starts)
    while len(starts):
        pulse()
        following = text[starts + depth]
        if anchored:
            deepest[starts] = np.where(following == k, nodes, -1)
        else:
            deepest[starts] = nodes
        nodes = table[nodes * (k + 1) + following]
        going_on = np.flatnonzero(nodes)
        starts, nodes, depth = starts[going_on], nodes[going_on], depth + 1

    row_ends = np.cumsum([0, *map(len, paths)])
    on_path = sparse.csr_array(
        (np.ones(row_ends[-1]), np.concatenate(paths), row_ends), shape=(len(paths),) * 2
    )
    return deepest, on_path[:, ends]
