"""A multiple-choice question."""

from dataclasses import dataclass

from pyreason.abduction.parsing import sentences
from pyreason.errors import InputError

MAX_CHOICES = 100
MAX_CHARACTERS = 10_000
_QUESTION_REACH = 20
_LONGEST_SCENE = 200


@dataclass(frozen=True, slots=True)
class Question:
    """`asked` is a question that stands apart from its context. `label` is the place of the right choice, from 0."""

    context: str
    choices: tuple[str, ...]
    asked: str = ""
    label: int | None = None

    def __post_init__(self) -> None:
        if isinstance(self.choices, str):
            raise InputError("the choices must be a list of texts, not one text")
        object.__setattr__(self, "choices", tuple(self.choices))
        if not 2 <= len(self.choices) <= MAX_CHOICES:
            raise InputError(f"a question needs 2 to {MAX_CHOICES} choices, not {len(self.choices)}")
        texts = (self.context, self.asked, *self.choices)
        if sum(map(len, texts)) > MAX_CHARACTERS:
            raise InputError(f"a question with its choices is longer than the limit of {MAX_CHARACTERS:,} characters")
        try:
            "".join(texts).encode()
        except UnicodeEncodeError as error:
            raise InputError("a question holds something that is not Unicode text") from error
        if self.label is not None and not 0 <= self.label < len(self.choices):
            raise InputError(f"the label {self.label} is not the place of one of {len(self.choices)} choices")

    @property
    def is_asked(self) -> bool:
        """Whether the choices answer a question, and do not go on with a text."""
        return bool(self.asked) or "?" in self.context[-_QUESTION_REACH:]

    @property
    def is_story(self) -> bool:
        """Whether the choices go on with a text that has a finished sentence."""
        return not self.is_asked and len(sentences(self.context)) > 1

    @property
    def is_passage(self) -> bool:
        """Whether it is a long story."""
        return len(self.context) > _LONGEST_SCENE and self.is_story

    @property
    def parts(self) -> tuple[str, str]:
        """The story, and what is asked about it, also where the context ends with the question."""
        *story, last = [part for part in sentences(self.context) if part.strip()] or [""]
        if self.asked or not story or not last.rstrip().endswith("?"):
            return self.context.strip(), self.asked
        return "".join(story).strip(), last

    @property
    def evidence(self) -> str:
        """All that is given."""
        return f"{self.context} {self.asked}".strip()
