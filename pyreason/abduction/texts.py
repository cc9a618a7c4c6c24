"""The encoder's view of questions and of a knowledge base's nodes."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from pyreason.abduction.spaces import Matrix, directions
from pyreason.arrays import Ints
from pyreason.matching.resources import Resources
from pyreason.matching.vectors import Vectors

_MOST_REMEMBERED = 100_000


class Texts:
    """Remembers recent vectors, since a choice is met again by the controls, and a word in many questions."""

    def __init__(self, resources: Resources) -> None:
        self.encoder = resources.encoder
        self._resources = resources
        self._remembered: dict[str, Vectors] = {}

    def prepare(self, texts: Iterable[str]) -> None:
        """Encode in one batch what will be asked for next."""
        distinct = dict.fromkeys(texts)
        if len(self._remembered) > _MOST_REMEMBERED:
            self._remembered = {text: self._remembered[text] for text in distinct if text in self._remembered}
        if new := [text for text in distinct if text not in self._remembered]:
            self._remembered.update(zip(new, self.encoder.encode_as_written(new), strict=True))

    def of(self, texts: Sequence[str]) -> Matrix:
        """A unit vector for each, or zeros for an empty text."""
        if any(text not in self._remembered for text in texts):
            self.prepare(texts)
        rows = [self._remembered[text] * bool(text) for text in texts]
        return directions(np.array(rows) if rows else self.encoder.encode_as_written([]))

    def of_nodes(self, nodes: Ints) -> Matrix:
        """Zeros for a constant that only the rules have."""
        if not len(self._stored):
            return np.zeros((len(nodes), self._stored.shape[1]), np.float32)
        return directions(self._stored.take(nodes, axis=0, mode="clip") * (nodes < len(self._stored))[:, None])

    @cached_property
    def _stored(self) -> Vectors:
        return self._resources.embeddings.vectors
