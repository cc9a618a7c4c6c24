"""How much of one node's name stands in another's words."""

import re
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from pyreason.arrays import Ints
from pyreason.learning.words import Matrix

_STEM_LETTERS = 5


class Overlap:
    """A node's name is its text up to the first comma. Rare words count for more."""

    def __init__(self, texts: Sequence[str]) -> None:
        stems: dict[str, int] = {}
        whole = [_numbers(text, stems) for text in texts]
        named = [
            _numbers(text.partition(",")[0], stems) if "," in text else own
            for text, own in zip(texts, whole, strict=True)
        ]
        self._words, names = _matrix(whole, len(stems)), _matrix(named, len(stems))
        names = names * np.log1p(len(texts) / self._words.sum(axis=0).clip(1)).astype(np.float32)
        self._names = sparse.csr_array(names / names.sum(axis=1).clip(1e-6)[:, None])
        self._words_across, self._names_across = self._words.T.tocsr(), self._names.T.tocsr()
        self.lengths = np.log1p(self._words.sum(axis=1))

    def named_by(self, sources: Ints) -> Matrix:
        """For each source, the share of each node's name that is among its words."""
        return (self._words[sources] @ self._names_across).toarray()

    def naming(self, sources: Ints) -> Matrix:
        """For each source, the share of its name that is among each node's words."""
        return (self._names[sources] @ self._words_across).toarray()


def _numbers(text: str, stems: dict[str, int]) -> list[int]:
    words = re.findall(r"[^\W_]+", text.lower())
    own = dict.fromkeys(word.removesuffix("s")[:_STEM_LETTERS] if word.isalpha() else word for word in words)
    return [stems.setdefault(stem, len(stems)) for stem in own]


def _matrix(rows: list[list[int]], width: int) -> sparse.csr_array:
    columns = np.array([number for row in rows for number in row], np.int32)
    starts = np.cumsum([0, *map(len, rows)])
    return sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), (len(rows), width))
