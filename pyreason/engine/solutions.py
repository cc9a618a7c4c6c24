"""What a grounder returns for one goal."""

from collections.abc import Callable
from typing import NamedTuple

from pyreason.arrays import Ints
from pyreason.language.terms import Term


class Solutions(NamedTuple):
    nodes: Ints
    """One node for each distinct answer. Its explanation is a `Step`."""
    goals: Callable[[Ints], list[Term]]
    """The goal with its variables filled in, for the answers at some positions of `nodes`."""
