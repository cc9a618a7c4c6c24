"""An encoder's view of questions and of a knowledge base's nodes."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import numpy as np

from pyreason.arrays import Floats, Ints
from pyreason.matching.encoder import Encoder
from pyreason.matching.names import anonymous
from pyreason.matching.probes import probe_pairs
from pyreason.matching.resources import Resources
from pyreason.matching.vectors import Matrix, Vectors, unit_length

_MOST_REMEMBERED = 100_000
_SAMPLED_NODES = 8192
_USUAL_SPREAD = 0.2225
"""Of the default encoder's cosines on the probe pairs."""


class TextVectors:
    """Remembers recent vectors, since a choice is met again by the controls, and a word in many questions."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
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
        return unit_length(np.array(rows) if rows else self.encoder.encode_as_written([]))

    def similarities(self, text: str, others: Sequence[str]) -> Floats:
        """On the usual scale. An empty text resembles nothing."""
        if not text:
            return np.zeros(len(others))
        vectors = self.of([text, *others])
        return self.on_usual_scale(np.vecdot(vectors[1:], vectors[0]))

    def on_usual_scale(self, cosines: Matrix | Floats) -> Floats:
        """Spread as the default encoder's are, so that one set of weights serves every encoder."""
        return 1 - (1 - cosines.astype(np.float64)) * self.stretch

    @cached_property
    def stretch(self) -> float:
        return round(_USUAL_SPREAD / float(np.std(self.encoder.probe_cosines)), 2)


class Texts(TextVectors):
    """With the stored vectors of the nodes."""

    def __init__(self, resources: Resources) -> None:
        super().__init__(resources.encoder)
        self._resources = resources

    def of_nodes(self, nodes: Ints) -> Matrix:
        return unit_length(self._stored.take(nodes, axis=0))

    def of_constants(self, constants: Ints, text_of: Callable[[int], str]) -> Matrix:
        """As for nodes, where some may be constants that only the rules have."""
        is_new = constants >= len(self._stored)
        if not is_new.any():
            return self.of_nodes(constants)
        vectors = np.empty((len(constants), self._stored.shape[1]), np.float32)
        vectors[~is_new] = self.of_nodes(constants[~is_new])
        vectors[is_new] = self.of([anonymous(text_of(constant)) for constant in constants[is_new].tolist()])
        return vectors

    def centre(self, nodes: Ints) -> Matrix:
        """The mean vector of some nodes. Phrases on all subjects are added, which steady the mean of a few."""
        nodes = nodes[nodes < len(self._stored)]
        sample = self.of_nodes(nodes[:: len(nodes) // _SAMPLED_NODES + 1])
        return np.vstack([sample, self.of([text for pair in probe_pairs() for text in pair])]).mean(axis=0)

    @cached_property
    def _stored(self) -> Vectors:
        return self._resources.embeddings.vectors
