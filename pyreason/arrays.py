"""Small operations on integer columns."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.signedinteger[Any]]
Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]

CHUNK_ROWS = 1 << 15
"""Long columns are worked on this many rows at a time, which keeps them in the cache and lets budgets hold."""


def concatenated(parts: Sequence[Ints]) -> Ints:
    return parts[0] if len(parts) == 1 else np.concatenate(parts) if parts else np.empty(0, np.int32)


def offsets(counts: Ints) -> Ints:
    """Where each of some consecutive runs starts, and after that where the last one ends."""
    starts = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=starts[1:])
    return starts


def expand_ranges(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """For each member of each range: which range it is in, and the member.

    >>> [part.tolist() for part in expand_ranges(np.array([10, 20]), np.array([1, 2]))]
    [[0, 1, 1], [10, 20, 21]]
    """
    ends = counts.cumsum()
    # Counting the ranges that have ended is three times as fast as `repeat`.
    owners = np.bincount(ends)[:-1].cumsum()
    members = (starts - ends + counts).take(owners)
    members += np.arange(len(owners))
    return owners, members


def distinct(values: Ints) -> Ints:
    """The sorted distinct values. `np.unique` is several times slower, and imports `numpy.ma`."""
    ordered = np.sort(values)
    return ordered[run_starts(ordered)]


def run_starts(ordered: Ints) -> Flags:
    """Marks each value that differs from the one before it."""
    starts = np.ones(len(ordered), np.bool_)
    np.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    return starts


def row_ranks(columns: Sequence[Ints], count: int) -> tuple[Ints, Ints]:
    """Number the distinct rows: each row's number, and one row for each number."""
    order = np.lexsort(columns[::-1]) if columns else np.arange(count)
    starts = np.arange(count) == 0
    for column in columns:
        starts |= run_starts(column[order])
    ranks = np.empty(count, np.int64)
    ranks[order] = starts.cumsum() - 1
    return ranks, order[starts]


def lowest_connected(first: Ints, second: Ints, count: int) -> Ints:
    """For each of `count` vertices, the lowest that undirected edges connect it to."""
    lowest = np.arange(count)
    while len(first):
        np.minimum.at(lowest, np.maximum(first, second), np.minimum(first, second))
        while not np.array_equal(jumped := lowest.take(lowest), lowest):
            lowest = jumped
        first, second = lowest.take(first), lowest.take(second)
        first, second = first[first != second], second[first != second]
    return lowest
