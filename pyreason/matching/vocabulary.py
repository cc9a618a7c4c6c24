"""The symbols that a text can match: a knowledge base's, then those that only rule files have."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from pyreason.matching.index import EXACT_LIMIT, ApproximateSearch, ExactSearch
from pyreason.matching.resources import Resources
from pyreason.matching.vectors import Vectors, cosines, unit_length

_KEPT_SEARCHES = 16


class Vocabulary:
    def __init__(self, resources: Resources, program_atoms: Sequence[str]) -> None:
        self._resources = resources
        self._kb = kb = resources.kb
        self._encoder = resources.encoder
        self._stored = len(kb.symbols)
        self._atoms = list(program_atoms)
        self._atom_ids = {text: self._stored + place for place, text in enumerate(self._atoms)}
        self._searches = lru_cache(_KEPT_SEARCHES)(self._prepare_searches)

    def find(self, text: str) -> int:
        """The id of a text, or -1."""
        symbol = self._kb.symbols.find(text)
        return self._atom_ids.get(text, -1) if symbol is None else symbol

    def texts(self, ids: NDArray[np.int32]) -> list[str]:
        stored = iter(self._kb.symbols.texts(ids[ids < self._stored]))
        return [
            next(stored) if symbol < self._stored else self._atoms[symbol - self._stored] for symbol in ids.tolist()
        ]

    def nearest(
        self,
        texts: Sequence[str],
        count: int,
        among: NDArray[np.int32] | None = None,
        proposed: Sequence[Sequence[str]] = (),
    ) -> tuple[NDArray[np.intp], NDArray[np.int32], NDArray[np.float64]]:
        """Places in `texts`, ids and cosines: for each text the `count` nearest symbols but its own, best first.

        After them come the other symbols that are `proposed` for the text.
        """
        searches = self._searches(None if among is None else among.astype(np.int32, copy=False).tobytes())
        if not searches:
            return np.empty(0, np.intp), np.empty(0, np.int32), np.empty(0)
        own = np.array([self.find(text) for text in texts], np.int32)
        queries, new = self._vectors(own), np.flatnonzero(own < 0)
        queries[new] = self._encoder.encode([texts[place] for place in new.tolist()])
        directions = unit_length(queries)
        ids = np.hstack([search.nearest(directions, count + 1) for search in searches])
        similarity = np.where((ids < 0) | (ids == own[:, None]), -np.inf, cosines(queries[:, None], self._vectors(ids)))
        order = np.lexsort((ids, -similarity))[:, :count]
        ids, similarity = np.take_along_axis(ids, order, 1), np.take_along_axis(similarity, order, 1)
        if any(proposed):
            more = self._allowed_ids(proposed, among)
            is_new = (more >= 0) & (more != own[:, None]) & (more[:, :, None] != ids[:, None]).all(axis=2)
            further = np.where(is_new, cosines(queries[:, None], self._vectors(more)), -np.inf)
            ids, similarity = np.hstack([ids, more]), np.hstack([similarity, further])
        found = np.isfinite(similarity)
        return np.nonzero(found)[0], ids[found], similarity[found]

    def _allowed_ids(self, rows: Sequence[Sequence[str]], among: NDArray[np.int32] | None) -> NDArray[np.int32]:
        """A row of ids for each row of texts, with -1 for none."""
        ids = np.full((len(rows), max(map(len, rows))), -1, np.int32)
        for row, texts in zip(ids, rows, strict=True):
            found = [self.find(text) for text in dict.fromkeys(texts)]
            row[: len(found)] = found
        return ids if among is None else np.where(among.take(among.searchsorted(ids), mode="clip") == ids, ids, -1)

    def _prepare_searches(self, among: bytes | None) -> list[ExactSearch | ApproximateSearch]:
        total = self._stored + len(self._atoms)
        ids = np.arange(total, dtype=np.int32) if among is None else np.frombuffer(among, np.int32)
        stored, searches = ids[ids < self._stored], list[ExactSearch | ApproximateSearch]()
        if len(stored) > EXACT_LIMIT and (index := self._resources.embeddings.index) is not None:
            allowed = None if len(stored) == self._stored else stored
            searches.append(ApproximateSearch(index, allowed))
            ids = ids[len(stored) :]
        if len(ids):
            searches.append(ExactSearch(self._vectors(ids), ids))
        return searches

    def _vectors(self, ids: NDArray[np.int32]) -> Vectors:
        """An id of -1 gets some other symbol's vector."""
        if not self._stored:
            return self._atom_vectors.take(ids, axis=0, mode="clip")
        vectors = self._resources.embeddings.vectors.take(ids, axis=0, mode="clip")
        if (in_program := ids >= self._stored).any():
            vectors[in_program] = self._atom_vectors[ids[in_program] - self._stored]
        return vectors

    @cached_property
    def _atom_vectors(self) -> Vectors:
        return self._encoder.encode(self._atoms)
