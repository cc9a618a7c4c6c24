"""The two shapes of rule that are mined, over a graph's links and nodes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from pyreason.arrays import Flags, Ints

ANY = -1
"""In place of a node: a variable."""


class Chain(NamedTuple):
    """A body that leads from X to Y through distinct nodes. If `weak`, the end asked about matches weakly."""

    links: tuple[int, ...]
    weak: bool = False

    def inverse(self) -> "Chain":
        return Chain(tuple(link ^ 1 for link in reversed(self.links)), self.weak)

    def along(self, link: int) -> "Chain":
        """As it is walked to answer a query by a link of its relation."""
        return self.inverse() if link & 1 else self


class Anchor(NamedTuple):
    """`link(X, constant) :- body(X, end)`."""

    link: int
    constant: int
    body: int
    end: int


class Anchors(NamedTuple):
    """Many an `Anchor`, as columns."""

    links: Ints
    constants: Ints
    bodies: Ints
    ends: Ints

    @classmethod
    def of(cls, anchors: Sequence[Anchor]) -> "Anchors":
        return cls(*np.array(anchors, np.int64).reshape(-1, 4).T)

    def take(self, rows: Ints | Flags) -> "Anchors":
        return Anchors(*(column[rows] for column in self))


class Record(NamedTuple):
    """How a rule did on the facts that it was mined from."""

    support: int
    predictions: int
    example: tuple[int, int]


@dataclass(frozen=True, slots=True)
class Rule:
    """It fires with the probability `weight`, once for each grounding.

    A chain may be a default: it then holds only where the head's end has no fact yet by the link `unless`.
    """

    relation: int
    body: Chain | Anchor
    weight: float
    record: Record | None = field(default=None, compare=False)
    unless: int | None = None

    @property
    def is_weak(self) -> bool:
        return isinstance(self.body, Chain) and self.body.weak
