"""What a user can choose about a student."""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from pyreason.errors import InputError

Architecture: TypeAlias = Literal["encoder", "bilstm", "esim"]


@dataclass(frozen=True)
class StudentSettings:
    """`encoder` is a Hugging Face model, by name or folder, or else the teacher's. Its top `layers` are trained.

    A BiLSTM or ESIM takes only its word vectors. `temperature` multiplies that of the labels. `confident` is the share
    of the teacher's rows that is kept. `extra` is the number of questions to make from the knowledge base, which is
    `kb`, or else the teacher's. A stage of training ends after `epochs`, or once it has read `tokens` tokens. Both have
    defaults that go by the size of the work, but `epochs` alone is held to no number of tokens.
    """

    architecture: Architecture = "encoder"
    encoder: str | None = None
    layers: int = 2
    temperature: float = 0.5
    confident: float = 1.0
    extra: int = 0
    kb: tuple[str, ...] = ()
    epochs: int | None = None
    tokens: int | None = None
    learning_rate: float = 1e-4
    checkpoint_steps: int = 200
    seed: int = 0

    def __post_init__(self) -> None:
        if self.architecture not in get_args(Architecture):
            known = ", ".join(get_args(Architecture))
            raise InputError(f"there is no architecture {self.architecture!r}; choose from {known}")
        for name in ("temperature", "learning_rate", "epochs", "tokens", "checkpoint_steps"):
            if getattr(self, name) is not None and not 0 < getattr(self, name) < math.inf:
                raise InputError(f"the {name.replace('_', ' ')} must be over 0, not {getattr(self, name)}")
        for name in ("layers", "extra", "seed"):
            if not 0 <= getattr(self, name) < 2**32:
                raise InputError(f"the {name} must be from 0 to {2**32 - 1:,}, not {getattr(self, name)}")
        if not 0 < self.confident <= 1:
            raise InputError(f"the share of confident rows must be over 0 and at most 1, not {self.confident}")
