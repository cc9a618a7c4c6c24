"""A knowledge base, open for reading."""

import os
from bisect import bisect_right
from collections.abc import Mapping
from itertools import accumulate
from pathlib import Path
from types import MappingProxyType
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pyreason.errors import InputError
from pyreason.kb.columns import COLUMN_TYPES, Columns, map_columns
from pyreason.kb.symbols import Symbols

FACTS_FILE = "facts.kb"


class KnowledgeBase:
    """Facts as read-only columns, one row a fact, sorted by relation, head and tail.

    Inside a relation's range, `tail_order` holds its row numbers sorted by tail and head, and `sorted_tails` the tails
    in that order. `weights` is NaN where a fact has none. `identity` is a digest of the content.
    """

    def __init__(self, path: Path | None, header: Mapping[str, Any], columns: Columns) -> None:
        self.path = path
        self.identity: str = header["identity"]
        self.files: tuple[str, ...] = tuple(header["files"])
        self.columns = columns
        self.symbols = Symbols(columns)
        self.heads: NDArray[np.int32] = columns["heads"]
        self.tails: NDArray[np.int32] = columns["tails"]
        self.probabilities: NDArray[np.float64] = columns["probabilities"]
        self.weights: NDArray[np.float64] = columns["weights"]
        self.tail_order: NDArray[np.int32] = columns["tail_order"]
        self.sorted_tails: NDArray[np.int32] = columns["sorted_tails"]
        self._names: list[str] = list(header["relations"])
        self._bounds = list(accumulate(header["relations"].values(), initial=0))
        self.relations: Mapping[str, range] = MappingProxyType(
            dict(zip(self._names, map(range, self._bounds, self._bounds[1:]), strict=True))
        )

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Self:
        """Map the knowledge base in a folder, at the same cost whatever its size. Later imports do not change it."""
        folder = Path(path)
        if not (folder / FACTS_FILE).is_file():
            cause = "not a knowledge base" if folder.exists() else "no such knowledge base"
            if folder.suffix == ".pl" and folder.is_file():
                raise InputError(f"{cause}; give a rule file with -r, or in Python as `rules`", folder)
            raise InputError(f"{cause}; make one with `pyreason kb import FILE --kb DIR`", folder)
        return cls(folder, *map_columns(folder / FACTS_FILE))

    @classmethod
    def empty(cls) -> Self:
        columns = {name: np.zeros(int(name == "symbol_offsets"), kind) for name, kind in COLUMN_TYPES}
        return cls(None, {"identity": "empty", "files": [], "relations": {}}, columns)

    def __len__(self) -> int:
        return len(self.heads)

    def __repr__(self) -> str:
        return f"<KnowledgeBase of {len(self):,} facts at {self.path}>"

    def relation_of(self, row: int) -> str:
        return self._names[bisect_right(self._bounds, row) - 1]

    def source(self, row: int) -> str:
        """The name of the file that a fact came from, with its line where the format has lines."""
        file, line = self.files[self.columns["files"][row]], self.columns["lines"][row]
        return f"{file}:{line}" if line else file

    def find(self, relation: str, head: str, tail: str) -> int | None:
        """The row of a fact."""
        rows = self.relations.get(relation, range(0))
        for column, text in ((self.heads, head), (self.tails, tail)):
            symbol = self.symbols.find(text)
            if symbol is None:
                return None
            first, last = column[rows.start : rows.stop].searchsorted(np.array([symbol, symbol + 1], np.int32))
            rows = rows[first:last]
        return rows[0] if rows else None


def output_path(output: str | os.PathLike[str]) -> Path:
    """Where a user asks for a result to be written, which must not take the place of a knowledge base."""
    path = Path(output)
    if path.resolve().name == FACTS_FILE:
        raise InputError("is the name of a knowledge base's own file; choose another", path)
    return path
