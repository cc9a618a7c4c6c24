"""Views of the encoder's vectors that leave out what most nodes of a knowledge base share."""

from typing import NamedTuple

import numpy as np

from pyreason.matching.vectors import Matrix, unit_length

_RIDGE = 0.5
_FEW_FACTS = 5000
"""With about so many, the facts and the encoder as it was have an equal say."""


class Centres(NamedTuple):
    """The mean vectors of the events and of the answers, or zeros where cosines are taken as they are."""

    events: Matrix
    answers: Matrix


def centred(vectors: Matrix, centre: Matrix) -> Matrix:
    """Their directions as seen from the centre. The zeros of an empty text stay."""
    return unit_length(vectors - centre) * vectors.any(axis=-1, keepdims=True)


def whitening(directions: Matrix) -> Matrix:
    """The linear map that evens out how far some centred vectors vary along each axis."""
    share, (count, dimension) = trust(len(directions)), directions.shape
    spread = share * directions.T @ directions / count
    variances, axes = np.linalg.eigh(spread + (1 - share + _RIDGE) / dimension * np.eye(dimension))
    return (axes / np.sqrt(variances) @ axes.T).astype(np.float32)


def trust(count: int) -> float:
    return count**2 / (count**2 + _FEW_FACTS**2)
