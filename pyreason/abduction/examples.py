"""A text, or a pair of texts, to classify or compare."""

from dataclasses import dataclass

from pyreason.errors import InputError

MAX_CHARACTERS = 100_000
MAX_PAIR_CHARACTERS = 10_000
SIMILARITY_CLASSES = ("different", "similar")


@dataclass(frozen=True, slots=True)
class Example:
    """`label` is the name of the right class, or people's score for the likeness of the two texts."""

    text: str
    text_pair: str = ""
    label: str | float | None = None

    def __post_init__(self) -> None:
        if not self.text.strip():
            raise InputError("the text is empty")
        what, limit = ("pair", MAX_PAIR_CHARACTERS) if self.text_pair else ("text", MAX_CHARACTERS)
        if len(self.text) + len(self.text_pair) > limit:
            raise InputError(f"the {what} is longer than the limit of {limit:,} characters")
        try:
            (self.text + self.text_pair).encode()
        except UnicodeEncodeError as error:
            raise InputError("the text holds something that is not Unicode") from error
