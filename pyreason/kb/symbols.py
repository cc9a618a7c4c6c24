"""The symbol table, searched where it lies on disk."""

import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyreason.kb.columns import Columns


class Symbols:
    """The texts of nodes, numbered from 0. Later imports into a knowledge base only add to the end."""

    def __init__(self, columns: Columns) -> None:
        self._bytes = columns["symbol_bytes"].data
        self._offsets = columns["symbol_offsets"]
        self._hashes = columns["symbol_hashes"]
        self._order = columns["symbol_order"]

    def __len__(self) -> int:
        return len(self._order)

    def text(self, symbol: int | np.integer[Any]) -> str:
        return str(self._encoded(int(symbol)), "utf-8")

    def texts(self, symbols: Iterable[int] | NDArray[np.integer[Any]]) -> list[str]:
        ids = symbols if isinstance(symbols, np.ndarray) else np.fromiter(symbols, np.int64)
        if not len(ids):
            return []
        if ids.min() < 0:
            raise IndexError(f"no symbol has the id {ids.min()}")
        content, starts, ends = self._bytes, self._offsets[ids].tolist(), self._offsets[ids + 1].tolist()
        return [str(content[start:end], "utf-8") for start, end in zip(starts, ends, strict=True)]

    def find(self, text: str) -> int | None:
        encoded = text.encode(errors="surrogatepass")
        checksum = zlib.crc32(encoded)
        # A plain int would make NumPy widen, and so read, the whole column.
        place = int(self._hashes.searchsorted(np.uint32(checksum)))
        while place < len(self._hashes) and self._hashes.item(place) == checksum:
            symbol = self._order.item(place)
            if self._encoded(symbol) == encoded:
                return symbol
            place += 1
        return None

    def find_all(self, texts: Iterable[str]) -> NDArray[np.int32]:
        """The id of each text, or -1."""
        return np.array([-1 if symbol is None else symbol for symbol in map(self.find, texts)], np.int32)

    def _encoded(self, symbol: int) -> memoryview:
        if symbol < 0:
            raise IndexError(f"no symbol has the id {symbol}")
        return self._bytes[self._offsets.item(symbol) : self._offsets.item(symbol + 1)]


def symbol_columns(content: bytes, offsets: NDArray[np.int64]) -> Columns:
    """The columns of a table whose UTF-8 texts lie end to end in `content`."""
    bounds = offsets.tolist()
    texts = map(content.__getitem__, map(slice, bounds, bounds[1:]))
    hashes = np.fromiter(map(zlib.crc32, texts), np.uint64, len(bounds) - 1)
    keys = np.sort(hashes << 32 | np.arange(len(hashes), dtype=np.uint64))
    return {
        "symbol_bytes": np.frombuffer(content, np.uint8),
        "symbol_offsets": offsets,
        "symbol_hashes": (keys >> 32).astype(np.uint32),
        "symbol_order": keys.astype(np.uint32).view(np.int32),
    }
