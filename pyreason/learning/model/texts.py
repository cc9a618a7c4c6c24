"""The texts of some nodes, in each form that a model reads."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from pyreason.learning.model.nearness import Nearness
from pyreason.learning.model.overlap import Overlap
from pyreason.learning.model.reader import Reader
from pyreason.learning.nodes import Nodes
from pyreason.learning.words import node_vectors
from pyreason.matching.encoder import Encoder
from pyreason.matching.vectors import Vectors


class NodeTexts:
    def __init__(self, nodes: Nodes, labels: Mapping[str, str], encoder: str, reader: str | None) -> None:
        self.nodes = nodes
        self.encoder, self.reader = Encoder(encoder), None if reader is None else Reader(reader)
        self.encoded = node_vectors(nodes, self.encoder, labels)
        self.nearness = Nearness(self.encoded)
        self._labels = labels

    @cached_property
    def views(self) -> list[Vectors]:
        """The encoder's vectors, then the reader's."""
        if self.reader is None:
            return [self.encoded]
        read = self.reader.vectors(self._texts[: self.nodes.seen_count], self._texts[self.nodes.seen_count :])
        return [self.encoded, *read.swapaxes(0, 1)]

    @cached_property
    def overlap(self) -> Overlap:
        return Overlap(self._texts)

    @cached_property
    def _texts(self) -> list[str]:
        return [self._labels.get(text, text) for text in self.nodes.texts(np.arange(len(self.nodes)))]
