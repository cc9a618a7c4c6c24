"""Sorted indexes, and the pairs of rows that agree on a key."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np

from pyreason.arrays import CHUNK_ROWS, Ints, expand_ranges, offsets, run_starts
from pyreason.engine.columnar.hashing import KeyNumbers, packed

Pairs: TypeAlias = Iterator[tuple[Ints, Ints]]


class Run:
    """Keys in ascending order, with the row of each. It is bisected until that has cost as much as a directory."""

    def __init__(self, keys: Ints, rows: Ints | None = None, first_row: int = 0) -> None:
        self.keys = keys
        self._rows = rows
        self._first_row = first_row
        self._probes = 0
        self._starts: Ints | None = None
        self._groups: KeyNumbers | None = None

    @classmethod
    def sorting(cls, keys: Ints, first_row: int) -> "Run":
        if keys.dtype == np.int64:
            order = keys.argsort()
            return cls(keys.take(order), order, first_row)
        both = packed(keys, np.arange(len(keys)))
        both.sort()
        return cls((both >> 32).astype(np.int32), both.astype(np.int32), first_row)

    def pairs(self, keys: Ints) -> Pairs:
        """Positions in `keys`, each with a row that has the same key."""
        for probes, places in range_pairs(*self.ranges(keys)):
            rows = places if self._rows is None else self._rows.take(places)
            yield probes, (rows + self._first_row if self._first_row else rows)

    def ranges(self, keys: Ints) -> tuple[Ints, Ints]:
        """Where each key first stands, and how often."""
        self._probes += len(keys)
        if self._starts is None and self._probes > 256:
            self._consider_directory()
        if self._starts is None:
            starts = self.keys.searchsorted(keys)
            return starts, self.keys.searchsorted(keys, "right") - starts
        groups = keys if self._groups is None else self._groups.find(keys)
        # Clipping sends a key that is absent, at either end, to an empty range.
        starts = self._starts.take(groups, mode="clip")
        return starts, self._starts[1:].take(groups, mode="clip") * (groups >= 0) - starts

    def _consider_directory(self) -> None:
        if self.keys.dtype == np.int32:
            span = self.keys.item(-1) + 2
            if self._probes > (len(self.keys) + span) // 32:
                self._starts = offsets(np.bincount(self.keys, minlength=span))
        elif self._probes > len(self.keys) // 4:
            firsts = run_starts(self.keys).nonzero()[0]
            self._groups = KeyNumbers()
            self._groups.add(self.keys.take(firsts))
            self._starts = np.append(firsts, len(self.keys))


class GrowingIndex:
    """Catches up with its columns when it is asked. Runs of like size merge, so there are few."""

    def __init__(self) -> None:
        self._runs: list[Run] = []
        self._count = 0

    def runs(self, columns: Sequence[Ints], count: int) -> tuple[Run, ...]:
        if count > self._count:
            start = self._count
            while self._runs and len(self._runs[-1].keys) <= 2 * (count - start):
                start -= len(self._runs.pop().keys)
            self._runs.append(Run.sorting(joint_key([column[start:count] for column in columns]), start))
            self._count = count
        return tuple(self._runs)


def range_pairs(starts: Ints, counts: Ints) -> Pairs:
    """`expand_ranges`, a chunk at a time."""
    ends = counts.cumsum()
    first = 0
    while first < len(counts) and (done := ends.item(first) - counts.item(first)) < ends.item(-1):
        last = max(int(ends.searchsorted(done + CHUNK_ROWS, "right")), first + 1)
        owners, members = expand_ranges(starts[first:last], counts[first:last])
        yield (owners + first if first else owners), members
        first = last


def joint_key(columns: Sequence[Ints]) -> Ints:
    """One key for some columns. Past two columns it is a hash, which different rows may share."""
    key = columns[0] if len(columns) == 1 else packed(columns[0], columns[1])
    for column in columns[2:]:
        key = key * 0x2545F4914F6CDD1D + column
    return key


def agreeing(runs: Sequence[Run], indexed: Sequence[Ints], probing: Sequence[Ints], width: int) -> Pairs:
    """The rows of `probing` and of `indexed` that are equal, where `runs` sort the first `width` columns."""
    keys = joint_key(probing[:width])
    unchecked = range(width if width <= 2 else 0, len(probing))
    for run in runs:
        for probes, rows in run.pairs(keys):
            for column in unchecked:
                same = indexed[column].take(rows) == probing[column].take(probes)
                probes, rows = probes[same], rows[same]
            yield probes, rows


def every_pair(left_count: int, right_count: int) -> Pairs:
    for right in range(0, right_count, CHUNK_ROWS):
        rights = np.arange(right, min(right + CHUNK_ROWS, right_count))
        step = CHUNK_ROWS // len(rights)
        for left in range(0, left_count, step):
            lefts = np.arange(left, min(left + step, left_count))
            yield lefts.repeat(len(rights)), rights if len(lefts) == 1 else np.tile(rights, len(lefts))
