"""The words of nodes: how much of one's name stands in another, and which words go together."""

import re
from collections.abc import Collection, Sequence
from functools import cache
from itertools import chain

import numpy as np
from scipy import sparse

from pyreason.arrays import Ints, distinct
from pyreason.learning.graph import Graph
from pyreason.matching.vectors import Matrix

_WORD = re.compile(r"[^\W_]+")
_STEM_LETTERS = 5
_LEAST_USES = 5
_MOST_STEMS = 10_000


class Overlap:
    """A node's name is its text up to the first comma. Rare words count for more."""

    def __init__(self, texts: Sequence[str]) -> None:
        stems: dict[str, int] = {}
        number_of = cache(lambda word: stems.setdefault(_stem(word), len(stems)))

        def numbers(text: str) -> dict[int, None]:
            return dict.fromkeys(map(number_of, _WORD.findall(text.lower())))

        whole = list(map(numbers, texts))
        named = [
            numbers(text.partition(",")[0]) if "," in text else own for text, own in zip(texts, whole, strict=True)
        ]
        self._stems = stems
        self.words, names = _matrix(whole, len(stems)), _matrix(named, len(stems))
        names = names * np.log1p(len(texts) / self.words.sum(axis=0).clip(1)).astype(np.float32)
        self.names = sparse.csr_array(names / names.sum(axis=1).clip(1e-6)[:, None])
        self.words_across, self.names_across = self.words.T.tocsr(), self.names.T.tocsr()
        self.lengths = np.log1p(self.words.sum(axis=1))

    def common_stems(self) -> list[str]:
        uses, stems = self.words.sum(axis=0), list(self._stems)
        return [stems[i] for i in np.argsort(-uses, kind="stable")[:_MOST_STEMS].tolist() if uses[i] >= _LEAST_USES]

    def holding(self, stems: Sequence[str]) -> sparse.csr_array:
        """Which nodes have which of these stems."""
        rows = [[self._stems[stem]] if stem in self._stems else [] for stem in stems]
        return sparse.csr_array(self.words @ _matrix(rows, len(self._stems)).T)

    def named_by(self, sources: Ints) -> Matrix:
        """For each source, the share of each node's name that is among its words."""
        return (self.words[sources] @ self.names_across).toarray()

    def naming(self, sources: Ints) -> Matrix:
        """For each source, the share of its name that is among each node's words."""
        return (self.names[sources] @ self.words_across).toarray()


class Company:
    """The company that words keep: in one node, and at the two ends of a fact."""

    def __init__(self, overlap: Overlap, graph: Graph) -> None:
        self._graph, self._overlap = graph, overlap
        trust, ends = graph.relative_trust[graph.edge_facts], (graph.edges.sources, graph.edges.targets)
        self._joined = sparse.csr_array((trust.astype(np.float32), ends), (graph.node_count,) * 2)
        self._sizes = np.sqrt(overlap.names_across @ (self._joined @ overlap.names.sum(axis=1)) + 1)

    def of(self, sources: Ints, link: int) -> Matrix:
        """For each source and word, six measures of how often the word is met around the source's name."""
        overlap, adjacency = self._overlap, self._graph.adjacency(link)
        used = distinct(overlap.names[sources].indices)
        names, holders = overlap.names[sources][:, used], overlap.words_across[used]
        named = (overlap.names_across[used] @ self._joined @ overlap.names).toarray()
        beside = (holders @ overlap.words).toarray()
        beside[np.arange(len(used)), used] = 0
        tables = [
            names @ (named / self._sizes[used, None] / self._sizes),
            names @ np.log1p((holders @ self._joined @ overlap.words).toarray()),
            names @ np.log1p(beside),
            *((rows @ overlap.words).log1p().toarray() for rows in (names @ holders @ adjacency, adjacency[sources])),
            (self._joined[sources] @ overlap.words).log1p().toarray(),
        ]
        return np.stack(tables, 2, dtype=np.float32)


def _stem(word: str) -> str:
    return word.removesuffix("s")[:_STEM_LETTERS] if word.isalpha() else word


def _matrix(rows: Sequence[Collection[int]], width: int) -> sparse.csr_array:
    columns = np.fromiter(chain.from_iterable(rows), np.int32)
    starts = np.cumsum([0, *map(len, rows)])
    return sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), (len(rows), width))
