"""What a user can choose about abduction."""

from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Literal, Self, TypeAlias, get_args

from pyreason.errors import InputError
from pyreason.places import portable_name

Method: TypeAlias = Literal["energy", "chain"]
ChoiceScoring: TypeAlias = Literal["default", "paper"]

MAX_DEPTH = 5
TEXT_ENCODERS = MappingProxyType({"energy": "sentence-transformers/all-mpnet-base-v2", "chain": "intfloat/e5-small-v2"})


@dataclass(frozen=True)
class ChoiceSettings:
    """`method=None` picks by the knowledge base's relations. `depth` is the most cues between two grounded concepts.

    `generator` is a sequence-to-sequence model, by name or folder, that proposes facts to the method `chain`.
    `text_encoder` is the sentence encoder with which the default scoring reads questions, in place of the method's own.
    """

    method: Method | None = None
    scoring: ChoiceScoring = "default"
    depth: int = 1
    dependencies: bool = True
    links: bool = True
    generator: str | None = None
    text_encoder: str | None = None

    def __post_init__(self) -> None:
        if self.method not in (None, *get_args(Method)):
            raise InputError(f"there is no method {self.method!r}; choose {' or '.join(get_args(Method))}")
        if self.scoring not in get_args(ChoiceScoring):
            raise InputError(f"there is no scoring {self.scoring!r}; choose {' or '.join(get_args(ChoiceScoring))}")
        if not 0 <= self.depth <= MAX_DEPTH:
            raise InputError(f"the depth must be from 0 to {MAX_DEPTH}, not {self.depth}")
        if self.scoring == "paper" and not self.links:
            raise InputError("the papers' scoring counts nothing but links, so it cannot do without them")
        if self.scoring == "paper" and self.text_encoder is not None:
            raise InputError("the papers' scoring takes no text encoder; name its one encoder with --encoder")

    def portable(self) -> Self:
        """With absolute paths, for another process."""
        generator, text_encoder = (name and portable_name(name) for name in (self.generator, self.text_encoder))
        return replace(self, generator=generator, text_encoder=text_encoder)


@dataclass(frozen=True)
class GeneratorSettings:
    """`base` names the model to start from. A random sample of at most `facts` facts is read `epochs` times."""

    base: str = "google/flan-t5-small"
    facts: int = 10_000
    epochs: int = 1
    seed: int = 0

    def __post_init__(self) -> None:
        if self.facts < 1 or not 1 <= self.epochs <= 1000 or self.seed < 0:
            raise InputError("there must be at least 1 fact and 1 to 1000 epochs, and the seed cannot be negative")
