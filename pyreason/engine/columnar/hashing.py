"""A hash table that numbers keys, a column at a time."""

import numpy as np

from pyreason.arrays import CHUNK_ROWS, Ints

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
_VACANT = -1


def packed(high: Ints, low: Ints) -> Ints:
    """Two columns of 32 bits as one of 64."""
    keys = high.astype(np.int64)
    keys <<= 32
    keys |= low
    return keys


class KeyNumbers:
    """Gives each distinct 64-bit key the next number. Open addressing, with all keys probing in step."""

    def __init__(self) -> None:
        self.count = 0
        self._slots = np.empty(0, np.int32)
        self._keys = np.empty(0, np.int64)
        self._reserve(64)

    @property
    def keys(self) -> Ints:
        """In the order of their numbers."""
        return self._keys[: self.count]

    def add(self, keys: Ints) -> tuple[Ints, Ints]:
        """The number of each key, and one position of each key that is new, in the order of their numbers."""
        known, end = self.count, self.count + len(keys)
        if end > len(self._keys):
            self._reserve(end)
        self._keys[known:end] = keys
        provisional = np.arange(known, end, dtype=np.int32)
        numbers, places = self._claim(keys, provisional)
        firsts = (numbers == provisional).nonzero()[0]
        self.count += len(firsts)
        if 0 < len(firsts) < len(keys):
            final = provisional[: len(firsts)]
            self._slots[places.take(firsts)] = final
            self._keys[known : self.count] = keys.take(firsts)
            numbers = self._slots.take(places)
        return numbers, firsts

    def find(self, keys: Ints) -> Ints:
        """The number of each key, or -1."""
        places = self._home(keys)
        numbers = self._slots.take(places)
        lost = ((self._keys.take(numbers) != keys) & (numbers != _VACANT)).nonzero()[0]
        places, stride = places.take(lost), 0
        while len(lost):
            stride += 1
            places = (places + stride) & (len(self._slots) - 1)
            numbers[lost] = found = self._slots.take(places)
            is_lost = (self._keys.take(found) != keys.take(lost)) & (found != _VACANT)
            lost, places = lost[is_lost], places[is_lost]
        return numbers

    def _claim(self, keys: Ints, offered: Ints) -> tuple[Ints, Ints]:
        """Each key takes a vacant slot or meets its equal. Returns the number in that slot, and the slot."""
        places = self._home(keys)
        numbers = self._occupy(places, offered)
        lost = (self._keys.take(numbers) != keys).nonzero()[0]
        stride = 0
        while len(lost):
            stride += 1
            places[lost] = tried = (places.take(lost) + stride) & (len(self._slots) - 1)
            numbers[lost] = found = self._occupy(tried, offered.take(lost))
            lost = lost[self._keys.take(found) != keys.take(lost)]
        return numbers, places

    def _occupy(self, places: Ints, offered: Ints) -> Ints:
        occupants = self._slots.take(places)
        self._slots[places] = np.where(occupants == _VACANT, offered, occupants)
        return self._slots.take(places)

    def _home(self, keys: Ints) -> Ints:
        mixed = keys.view(np.uint64) * _GOLDEN_RATIO
        mixed >>= np.uint64(65 - len(self._slots).bit_length())
        return mixed.view(np.int64)

    def _reserve(self, size: int) -> None:
        room = 1 << (2 * size - 1).bit_length()
        keys = self.keys
        self._keys = np.empty(room, np.int64)
        self._keys[: self.count] = keys
        self._slots = np.full(2 * room, _VACANT, np.int32)
        for start in range(0, self.count, CHUNK_ROWS):
            part = keys[start : start + CHUNK_ROWS]
            self._claim(part, np.arange(start, start + len(part), dtype=np.int32))
