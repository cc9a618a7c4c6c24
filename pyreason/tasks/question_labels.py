"""Which choice a label means: a name, a letter, a number from 0 or 1, or the choice's own text."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pyreason.abduction.questions import Question
from pyreason.errors import InputError
from pyreason.kb.decoding import as_typed
from pyreason.tasks.question_records import lines_of


class Label(NamedTuple):
    value: Any
    file: Path
    line: int | None

    @property
    def text(self) -> str:
        return "" if self.value is None else " ".join(as_typed(str(self.value)).split()).casefold()

    @property
    def is_blank(self) -> bool:
        """Test splits have -1 for a label that is withheld."""
        return self.text in ("", "-1")

    @property
    def number(self) -> int | None:
        found = re.fullmatch(r"(\d{1,9})(?:[.,]0+)?", self.text)
        return int(found[1]) if found else None


def label_file_beside(questions: Path) -> Path | None:
    """`dev-labels.lst` or the like, for `dev.jsonl`."""
    stem = re.sub(r"(\.(jsonl?|ndjson|csv|tsv|txt))?(\.(gz|bz2|xz))?$", "", questions.name, flags=re.IGNORECASE)
    name = re.compile(rf"{re.escape(stem)}[-_.]labels?(\.(lst|txt|csv|tsv))?(\.gz)?", re.IGNORECASE)
    return min((file for file in questions.parent.iterdir() if name.fullmatch(file.name)), default=None)


def labels_in(file: Path, count: int) -> list[Label]:
    # A spreadsheet pads rows with separators.
    texts = [text.rstrip(" \t,;").strip(' \t"') for text in lines_of(file)]
    labels = [Label(text, file, line) for line, text in enumerate(texts, 1) if text and not text.startswith("# ")]
    if len(labels) > count and re.fullmatch(r"(gold|correct)?[ _]?(labels?|answers?)?[ _]?(key)?", labels[0].text):
        del labels[0]
    if len(labels) != count:
        raise InputError(f"has {len(labels):,} labels for {count:,} questions", file)
    return labels


def places_of(
    labels: Sequence[Label], questions: Sequence[Question], names: Sequence[Sequence[str]], usual_start: int
) -> list[int | None]:
    """Numbers count from `usual_start`, unless a 0, or a number as high as the count of choices, shows otherwise."""
    stated = [(label, question) for label, question in zip(labels, questions, strict=True) if not label.is_blank]
    are_texts = all(isinstance(label.value, str) and label.text in _folded(own.choices) for label, own in stated)
    if any(label.number == 0 for label, _ in stated):
        start = 0
    else:
        start = 1 if any(label.number == len(question.choices) for label, question in stated) else usual_start

    def place_of(label: Label, question: Question, own_names: Sequence[str]) -> int:
        texts, count = _folded(question.choices), len(question.choices)
        if label.text in (folded := _folded(own_names)[:count]):
            return folded.index(label.text)
        if are_texts:
            return texts.index(label.text)
        if label.number is not None and 0 <= label.number - start < count:
            return label.number - start
        if (letter := re.fullmatch(r"\(?([a-z])[).]?", label.text)) and ord(letter[1]) - ord("a") < count:
            return ord(letter[1]) - ord("a")
        if label.number is None and label.text in texts:
            return texts.index(label.text)
        counting = "" if label.number is None else f", which this file counts from {start}"
        cause = f"the label {str(label.value)[:60]!r} names none of the {count} choices{counting}"
        raise InputError(cause, label.file, label.line)

    return [None if row[0].is_blank else place_of(*row) for row in zip(labels, questions, names, strict=True)]


def _folded(texts: Sequence[str]) -> list[str]:
    return [text.casefold() for text in texts]
