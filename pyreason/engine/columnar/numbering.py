"""Numbers the distinct rows of some columns: in a grid while they are dense, and otherwise in a hash table."""

from collections.abc import Sequence

import numpy as np

from pyreason.arrays import CHUNK_ROWS, Ints, distinct
from pyreason.engine.columnar.hashing import KeyNumbers, packed

_VACANT = -1
_FEW_PAIRS = 1 << 14
# A hash table takes as much room as 8 to 16 cells for each pair. The gap keeps a table from changing form often.
_CELLS_A_PAIR_TO_ENTER = 4
_CELLS_A_PAIR_TO_LEAVE = 10


class RowNumbers:
    """Gives each distinct row the next number. A wide row is numbered a pair at a time, so no two ever collide."""

    def __init__(self, width: int) -> None:
        self._stages = [_PairNumbers() for _ in range(max(width - 1, 1))]

    def add(self, columns: Sequence[Ints], count: int) -> tuple[Ints, Ints]:
        """The number of each row, and one position of each row that is new, in the order of their numbers."""
        numbers, *rest = columns if len(columns) > 1 else [*[np.zeros(count, np.int32)] * (2 - len(columns)), *columns]
        for stage, column in zip(self._stages, rest, strict=True):
            numbers, firsts = stage.add(numbers, column)
        return numbers, firsts


class _PairNumbers:
    def __init__(self) -> None:
        self._table: KeyNumbers | _Grid = KeyNumbers()
        self._next_review = _FEW_PAIRS

    def add(self, lefts: Ints, rights: Ints) -> tuple[Ints, Ints]:
        if isinstance(table := self._table, KeyNumbers) and table.count > self._next_review:
            self._next_review = table.count * 4 // 3
            self._table = table = _Grid.holding(table.keys) or table
        if isinstance(table, _Grid):
            if found := table.add(lefts, rights):
                return found
            keys, self._table = table.keys(), (table := KeyNumbers())
            self._next_review = 2 * len(keys)
            for start in range(0, len(keys), CHUNK_ROWS):
                table.add(keys[start : start + CHUNK_ROWS])
        return table.add(packed(lefts, rights))


class _Axis:
    """Gives each distinct value the next place."""

    def __init__(self) -> None:
        self.count = self.room = 0
        self._places = np.full(1, _VACANT, np.int32)

    def places(self, values: Ints) -> Ints:
        """The last entry stays vacant, and stands for every value past it."""
        places = self._places.take(values, mode="clip")
        if places.min(initial=0) != _VACANT:
            return places
        new = distinct(values[places == _VACANT])
        if (lacking := new.item(-1) + 2 - len(self._places)) > 0:
            self._places = np.pad(self._places, (0, lacking + len(self._places) // 2), constant_values=_VACANT)
        self._places[new] = np.arange(self.count, self.count + len(new))
        self.count += len(new)
        self.room = self.room if self.count <= self.room else self.count * 4 // 3
        return self._places.take(values)

    def values(self) -> Ints:
        known = (self._places != _VACANT).nonzero()[0]
        return known.take(self._places.take(known).argsort())


class _Grid:
    """A cell for each left value with each right one. A closure over a cycle fills most, and none ever collide."""

    def __init__(self) -> None:
        self._count = 0
        self._lefts, self._rights = _Axis(), _Axis()
        self._cells = np.empty((0, 0), np.int32)

    @classmethod
    def holding(cls, keys: Ints) -> "_Grid | None":
        """None if the pairs, which are packed and distinct, are too sparse. A sample mostly shows that."""
        sample = keys[:: len(keys) // _FEW_PAIRS]
        if len(distinct(sample >> 32)) * len(distinct(sample.astype(np.int32))) > _CELLS_A_PAIR_TO_ENTER * len(keys):
            return None
        grid = cls()
        return grid if grid.add(keys >> 32, keys.astype(np.int32)) else None

    def add(self, lefts: Ints, rights: Ints) -> tuple[Ints, Ints] | None:
        """None, with no pair added, if that takes too many cells, or an axis that is too long."""
        most_cells = _CELLS_A_PAIR_TO_LEAVE * (self._count + len(lefts))
        if max(lefts.max(initial=0), rights.max(initial=0)) > most_cells:
            return None
        rows, columns = self._lefts.places(lefts), self._rights.places(rights)
        if (shape := (self._lefts.room, self._rights.room)) != (held := self._cells).shape:
            if shape[0] * shape[1] > most_cells:
                return None
            self._cells = np.full(shape, _VACANT, np.int32)
            self._cells[: held.shape[0], : held.shape[1]] = held
        places, cells = np.multiply(rows, self._cells.shape[1], dtype=np.intp), self._cells.reshape(-1)
        places += columns
        numbers = cells.take(places)
        vacant = (numbers == _VACANT).nonzero()[0]
        places = places.take(vacant)
        cells[places] = offered = np.arange(self._count, self._count + len(vacant), dtype=np.int32)
        claimed = cells.take(places)
        winners = (claimed == offered).nonzero()[0]
        if len(winners) < len(vacant):
            cells[places.take(winners)] = offered[: len(winners)]
            claimed = cells.take(places)
        numbers[vacant] = claimed
        self._count += len(winners)
        return numbers, vacant.take(winners)

    def keys(self) -> Ints:
        """The pairs, packed, in the order of their numbers."""
        rows, columns = (self._cells != _VACANT).nonzero()
        keys = np.empty(self._count, np.int64)
        keys[self._cells[rows, columns]] = packed(self._lefts.values().take(rows), self._rights.values().take(columns))
        return keys
