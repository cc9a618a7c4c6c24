"""What a user can choose about learning."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from pyreason.errors import InputError

MAX_DEPTH = 3
DEFAULT_READER = "sentence-transformers/all-mpnet-base-v2"
_MOST_MEMBERS = 10

Predictor: TypeAlias = Literal["gcn", "feed-forward"]


@dataclass(frozen=True)
class MiningSettings:
    """`seconds` is turned into an amount of work that takes about so long on one core, so the result never varies."""

    depth: int = MAX_DEPTH
    weak: bool = False
    constants: bool = True
    defaults: bool = True
    min_support: int = 2
    max_rules: int = 20_000
    seconds: float = 120
    seed: int = 0

    def __post_init__(self) -> None:
        if not 1 <= self.depth <= MAX_DEPTH:
            raise InputError(f"the depth must be from 1 to {MAX_DEPTH}, not {self.depth}")
        if self.min_support < 2:
            raise InputError(f"a rule needs the support of at least 2 facts, not {self.min_support}")
        if self.max_rules < 1 or self.seed < 0 or not 0 < self.seconds < 1e9:
            raise InputError("the number of rules and the time budget must be positive, and the seed not negative")


@dataclass(frozen=True)
class TrainingSettings:
    """`depth`, `weak` and `predictor` shape the beam. `seconds` is the budget of each of the two rounds of mining.

    `members` is how many sets of tuned vectors are averaged. `reader` is a second encoder for them, or None.
    """

    predictor: Predictor = "gcn"
    depth: int = MAX_DEPTH
    weak: bool = True
    epochs: int = 4
    seconds: float = 40
    seed: int = 0
    members: int = 3
    reader: str | None = DEFAULT_READER

    def __post_init__(self) -> None:
        if self.predictor not in get_args(Predictor):
            raise InputError(f"there is no predictor {self.predictor!r}; choose {' or '.join(get_args(Predictor))}")
        if self.epochs < 1:
            raise InputError(f"training takes at least 1 epoch, not {self.epochs}")
        if not 1 <= self.members <= _MOST_MEMBERS:
            raise InputError(f"a model has from 1 to {_MOST_MEMBERS} members, not {self.members}")
        self.mining()

    def mining(self) -> MiningSettings:
        return MiningSettings(self.depth, seconds=self.seconds, seed=self.seed)
