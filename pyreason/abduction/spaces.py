"""Linear maps that tune the encoder to a knowledge base, fitted in closed form to the two ends of its facts."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Matrix: TypeAlias = NDArray[np.float32]

_RIDGE = 0.5
_FEW_FACTS = 5000
"""With about so many, the facts and the encoder as it was have an equal say."""


def directions(vectors: np.ndarray) -> Matrix:
    """Of length 1, or else 0."""
    floats = vectors.astype(np.float32)
    return floats / np.maximum(np.sqrt(np.vecdot(floats, floats)), 1e-6)[..., None]


class Whitening(NamedTuple):
    """Takes away what all of some vectors share, and evens out the rest."""

    mean: Matrix
    matrix: Matrix

    @classmethod
    def of(cls, vectors: Matrix) -> "Whitening":
        share, dimension = trust(len(vectors)), vectors.shape[1]
        mean = share * vectors.sum(axis=0) / max(len(vectors), 1)
        spread = share * (vectors - mean).T @ (vectors - mean) / max(len(vectors), 1)
        variances, axes = np.linalg.eigh(spread + (1 - share + _RIDGE) / dimension * np.eye(dimension))
        return cls(mean, (axes / np.sqrt(variances) @ axes.T).astype(np.float32))

    def __call__(self, vectors: Matrix) -> Matrix:
        return directions((vectors - self.mean) @ self.matrix)


def association(lefts: Matrix, rights: Matrix) -> Matrix:
    """A matrix that takes a left vector towards the right ones that go with it."""
    share, count = trust(len(lefts)), max(len(lefts), 1)
    cross = (lefts - lefts.sum(axis=0) / count).T @ rights
    return (share * cross / (np.linalg.norm(cross, 2) or 1) + (1 - share) * np.eye(len(cross))).astype(np.float32)


def square_root(matrix: Matrix) -> Matrix:
    """Of its symmetric part, without the negative directions."""
    values, axes = np.linalg.eigh(matrix + matrix.T)
    return (axes * np.sqrt(values.clip(0))).astype(np.float32)


def trust(count: int) -> float:
    return count**2 / (count**2 + _FEW_FACTS**2)
