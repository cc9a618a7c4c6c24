"""The texts of some nodes, in each form that a model reads."""

from collections.abc import Mapping
from functools import cached_property

from pyreason.learning.model.nearness import Nearness
from pyreason.learning.model.overlap import Overlap
from pyreason.learning.model.reader import Reader
from pyreason.learning.nodes import Nodes
from pyreason.learning.words import node_vectors
from pyreason.matching.encoder import Encoder
from pyreason.matching.vectors import Vectors


def encoders_of(encoder: str, reader: str | None) -> tuple[Encoder, Reader | None]:
    return Encoder(encoder), None if reader is None else Reader(reader)


class NodeTexts:
    def __init__(self, nodes: Nodes, labels: Mapping[str, str], encoder: Encoder, reader: Reader | None) -> None:
        self.nodes = nodes
        self.encoded = node_vectors(nodes, encoder, labels)
        self.nearness = Nearness(self.encoded)
        self._labels, self._reader = labels, reader

    def views(self, part: slice = slice(None)) -> list[Vectors]:
        """The encoder's vectors, then the reader's."""
        if self._reader is None:
            return [self.encoded[part]]
        texts, seen_count = self._texts[part], len(range(self.nodes.seen_count)[part])
        return [self.encoded[part], *self._reader.vectors(texts[:seen_count], texts[seen_count:]).swapaxes(0, 1)]

    @cached_property
    def overlap(self) -> Overlap:
        return Overlap(self._texts)

    @cached_property
    def _texts(self) -> list[str]:
        return [self._labels.get(text, text) for text in self.nodes.all_texts()]
