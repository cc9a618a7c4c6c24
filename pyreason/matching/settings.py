"""What a user can choose about weak matching, and what a matcher must provide."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, runtime_checkable

from pyreason.errors import InputError

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MATCHER_NAMES = ("calibrated", "cosine")
CALIBRATED_THRESHOLD = 0.5
COSINE_THRESHOLD = 0.8
MAX_NEIGHBOURS = 1000
# Encoders read no more than the start of a text.
MAX_TEXT_LENGTH = 1000

# On one machine a score repeats. Other processors round the encoder's sums differently.
SCORE_TOLERANCE = 0.05


class Pair(NamedTuple):
    """Two different texts, in alphabetical order, and the cosine of their vectors."""

    left: str
    right: str
    cosine: float


class Matcher(Protocol):
    """Decides how well texts match."""

    @property
    def name(self) -> str:
        """What proofs call this matcher."""

    @property
    def threshold(self) -> float:
        """The lowest score that unifies, unless the settings give another."""

    def judge(self, pairs: Sequence[Pair]) -> Sequence[tuple[float, str]]:
        """For each pair, a score from 0 to 1 and a short reason."""


@runtime_checkable
class Proposer(Protocol):
    """A matcher may also name candidates, which are judged along with the nearest vectors."""

    def propose(self, text: str) -> Sequence[str]:
        """Texts that may match. Those that are no symbols are passed over."""


@dataclass(frozen=True)
class MatchSettings:
    """`encoder` names a sentence-transformers model or its folder. `threshold=None` takes the matcher's own."""

    encoder: str = DEFAULT_ENCODER
    matcher: str | Matcher = "calibrated"
    threshold: float | None = None
    neighbours: int = 10

    def __post_init__(self) -> None:
        if isinstance(self.matcher, str) and self.matcher not in MATCHER_NAMES:
            raise InputError(f"no matcher is called {self.matcher!r}; choose {' or '.join(MATCHER_NAMES)}")
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise InputError(f"the threshold must be from 0 to 1, not {self.threshold}")
        if not 1 <= self.neighbours <= MAX_NEIGHBOURS:
            raise InputError(f"the number of neighbours must be from 1 to {MAX_NEIGHBOURS}, not {self.neighbours}")


@dataclass(frozen=True)
class Verdict:
    """How well two texts match, from 0 to 1, whether that is enough to unify, and why."""

    score: float
    unifies: bool
    reason: str
    cosine: float
