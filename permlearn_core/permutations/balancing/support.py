"""What the pattern of nonzero entries allows: perfect matchings, and the entries that lie on none."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, connected_components, maximum_bipartite_matching

from permlearn_core.arrays import Bools, Ints
from permlearn_core.errors import InputError, Positions


def largest_matching(support: Bools) -> Ints:
    """(n,): each row's column in a largest matching, or -1."""
    return maximum_bipartite_matching(csr_array(support), perm_type="column").astype(np.intp)


def perfect_matching(support: Bools) -> Ints:
    """(n,): a permutation inside `support`. If there is none, the error names the rows that block it."""
    refuse_empty_lines(support)
    matching = largest_matching(support)
    if matching.min() < 0:
        rows = _crowded_rows(support, matching)
        raise InputError(
            "The matrix cannot be balanced, as it has no perfect matching: ",
            Positions("row", rows),
            " reach only ",
            Positions("column", np.flatnonzero(support[rows].any(axis=0))),
            ". Give one of those rows weight in another column.",
        )
    return matching


def refuse_empty_lines(support: Bools) -> None:
    if (rows := np.flatnonzero(~support.any(axis=1))).size:
        verb = " is" if rows.size == 1 else " are"
        raise InputError("The matrix cannot be balanced: ", Positions("row", rows), f"{verb} all zero.")
    if (columns := np.flatnonzero(~support.any(axis=0))).size:
        verb = " is" if columns.size == 1 else " are"
        raise InputError(
            "The matrix cannot be balanced: ",
            Positions("column", columns),
            f"{verb} all zero, which leaves ",
            Positions("row", _crowded_rows(support, largest_matching(support))),
            " too few columns for a perfect matching.",
        )


def _crowded_rows(support: Bools, matching: Ints) -> Ints:
    """Rows that share fewer columns than they number: those an unmatched row could displace (Hall)."""
    displaces = support[:, matching] & (matching >= 0)
    reached = breadth_first_order(displaces, int(matching.argmin()), return_predecessors=False)
    return np.sort(reached).astype(np.intp)


def unmatchable(support: Bools) -> Bools:
    """(n, n): the entries of `support` on no perfect matching. They join different strong components."""
    if support.all():
        return ~support
    matching = perfect_matching(support)
    _, row_part = connected_components(support[:, matching], connection="strong")
    column_part = row_part[np.argsort(matching)]
    crossing: Bools = support & (row_part[:, None] != column_part)
    return crossing
