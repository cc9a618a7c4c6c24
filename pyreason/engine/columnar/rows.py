"""Rows that can be looked up by any of their columns."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np

from pyreason.arrays import Ints
from pyreason.engine.columnar.indexes import GrowingIndex, Pairs, Run, agreeing, every_pair, joint_key
from pyreason.kb.store import KnowledgeBase


class Rows:
    """Columns that only grow at the end. They may be longer than `count`."""

    def __init__(self, width: int) -> None:
        self.columns: list[Ints] = [np.empty(0, np.int32) for _ in range(width)]
        self.count = 0
        self._indexes: defaultdict[tuple[int, ...], GrowingIndex] = defaultdict(GrowingIndex)

    def append(self, columns: Sequence[Ints], count: int) -> None:
        end = self.count + count
        if self.columns and end > len(self.columns[0]):
            room = 4 * end if self.count else end
            self.columns = list(map(partial(_enlarged, self.count, room), self.columns))
        for own, added in zip(self.columns, columns, strict=True):
            own[self.count : end] = added
        self.count = end

    def matching(self, positions: tuple[int, ...], keys: Sequence[Ints], key_count: int, among: int) -> Pairs:
        """Each key with each of the first `among` rows that has it. Rows that are added later are not seen."""
        if not positions:
            return every_pair(key_count, among)
        indexed = [self.columns[position] for position in positions]
        runs, width = self._runs(positions, key_count, among)
        return agreeing(runs, indexed, keys, width)

    def counts(self, positions: tuple[int, ...], keys: Sequence[Ints], among: int) -> Ints:
        """For each key, how many rows `matching` would look at."""
        runs, width = self._runs(positions, len(keys[0]), among)
        key = joint_key(keys[:width])
        return sum((run.ranges(key)[1] for run in runs), np.zeros(len(key), np.int64))

    def _runs(self, positions: tuple[int, ...], key_count: int, among: int) -> tuple[Sequence[Run], int]:
        """An index, and how many of the positions it sorts."""
        return self._indexes[positions].runs([self.columns[position] for position in positions], among), len(positions)


class AtomRows(Rows):
    """The arguments of some atoms, and in a last column the node of each."""

    def nodes(self, rows: Ints) -> Ints:
        return self.columns[-1].take(rows)


class KnowledgeBaseRows(AtomRows):
    """One relation, read in place through the indexes on disk."""

    def __init__(self, kb: KnowledgeBase, relation: str) -> None:
        super().__init__(0)
        span = kb.relations[relation]
        own = slice(span.start, span.stop)
        self.columns, self.count, self._first = [kb.heads[own], kb.tails[own]], len(span), span.start
        self._on_disk = (Run(kb.heads[own]), Run(kb.sorted_tails[own], kb.tail_order[own], -span.start))

    def nodes(self, rows: Ints) -> Ints:
        return np.subtract(~self._first, rows, dtype=np.int32, casting="unsafe")

    def _runs(self, positions: tuple[int, ...], key_count: int, among: int) -> tuple[Sequence[Run], int]:
        if len(positions) == 1 or (key_count < self.count // 256 and positions not in self._indexes):
            return [self._on_disk[positions[0]]], 1
        return super()._runs(positions, key_count, among)


def _enlarged(used: int, size: int, column: Ints) -> Ints:
    larger = np.empty(size, np.int32)
    larger[:used] = column[:used]
    return larger
