"""Texts to classify or compare, from SST-2, IMDB, TREC, RTE and STS-B as published, and from plain files."""

import math
import os
import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType
from typing import Any

from pyreason.abduction.examples import Example
from pyreason.abduction.hypotheses import STOCK_CLASSES, Classes
from pyreason.errors import InputError
from pyreason.kb.cells import heading_key
from pyreason.kb.decoding import as_typed
from pyreason.tasks.example_records import TextRow, text_rows
from pyreason.tasks.question_labels import Label

_SHORT_NAMES = MappingProxyType({"pos": "positive", "neg": "negative"})
_LINE_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)


class ExampleFile:
    """`examples` have no labels. `stock` names the stock classes, where the file is known to have them."""

    def __init__(self, file: str | os.PathLike[str]) -> None:
        self.path = Path(file)
        self._rows = text_rows(self.path)
        if not self._rows:
            raise InputError("there are no texts in it", self.path)
        self.examples = [_example(row) for row in self._rows]
        self._labels = [Label(row.label, row.file, row.line) for row in self._rows]
        self._stated = [label for label in self._labels if not label.is_blank]
        has_fractions = any(re.fullmatch(r"\d*[.,]\d*[1-9]\d*", label.text) for label in self._stated)
        self.has_scores = self._rows[0].is_score or (has_fractions and bool(self.examples[0].text_pair))
        self.stock = self._stock()

    @property
    def written_classes(self) -> list[str]:
        return list({_label_key(label): str(label.value).strip() for label in self._stated}.values())

    def with_scores(self) -> list[Example]:
        return [replace(own, label=_score(label)) for own, label in zip(self.examples, self._labels, strict=True)]

    def with_classes(self, names: Sequence[str]) -> list[Example]:
        """Each label as one of `names`, which it may give by name or by number."""
        by_key = {_key(name): name for name in names}
        numbered = self._numbered_classes(names)
        by_key = {str(number): by_key[_key(own)] for number, own in numbered.items() if _key(own) in by_key} | by_key

        def name_of(label: Label) -> str | None:
            key = _label_key(label)
            if label.is_blank and key not in by_key:
                return None
            if key not in by_key:
                meant = str(label.value) if label.number not in numbered else numbered[label.number]
                raise InputError(f"the label {meant[:60]!r} is none of {', '.join(names)}", label.file, label.line)
            return by_key[key]

        return [replace(own, label=name_of(label)) for own, label in zip(self.examples, self._labels, strict=True)]

    def _numbered_classes(self, names: Sequence[str]) -> dict[int, str]:
        """What labels that are numbers stand for. Classes that have the stock names also keep the stock order."""
        numbers = {label.number for label in self._stated if label.number is not None}
        if not numbers or set(map(str, numbers)) <= set(map(_key, names)):
            return {}
        for stock in STOCK_CLASSES:
            own = Classes(stock).names
            if stock == self.stock or (self.stock is None and set(map(_key, own)) == set(map(_key, names))):
                names = own
        numbered = dict(enumerate(names, int(0 not in numbers and len(names) in numbers)))
        if self.stock is None:
            meanings = ", ".join(f"{number} = {name}" for number, name in numbered.items())
            print(f"{self.path}: its labels are read as {meanings}", file=sys.stderr)
        return numbered

    def _stock(self) -> str | None:
        keys = set(map(_label_key, self._stated))
        for stock in STOCK_CLASSES:
            if keys and keys <= set(map(_key, Classes(stock).names)):
                return stock
        # SST-2's columns, and those of splits without labels, could be anyone's, so the path must name the set.
        named = f"{self.path.resolve().parent.name}/{self.path.name}".casefold()
        if keys <= {"0", "1"} and not self.has_scores:
            if self.examples[0].text_pair:
                return "entailment" if re.search(r"(?<![a-z])rte(?![a-z])", named) else None
            return "sentiment" if re.search(r"(?<![a-z])sst.?2|imdb", named) else None
        return None


def read_examples(file: str | os.PathLike[str], classes: Sequence[str] = ()) -> list[Example]:
    """With labels as names of `classes`. With no classes, they are scores, the stock classes' names, or as written."""
    found = ExampleFile(file)
    if classes or found.stock:
        return found.with_classes(classes or Classes(found.stock or "").names)
    return found.with_scores() if found.has_scores else found.with_classes(found.written_classes)


def _example(row: TextRow) -> Example:
    try:
        example = Example(_text(row.text), _text(row.text_pair))
        if row.text_pair is not None and not example.text_pair:
            raise InputError("the second text is empty")
    except InputError as error:
        raise InputError(error.cause, row.file, row.line) from error
    return example


def _text(value: Any) -> str:
    if isinstance(value, list | dict):
        raise InputError(f"expected a text, found {str(value)[:60]!r}")
    return "" if value is None else " ".join(_LINE_BREAK.sub(" ", as_typed(str(value))).split())


def _score(label: Label) -> float | None:
    if not label.text:
        return None
    try:
        score = float(label.text.replace(",", "."))
    except ValueError:
        score = math.nan
    if not math.isfinite(score):
        raise InputError(f"the score {str(label.value)[:60]!r} is not a number", label.file, label.line)
    return score


def _label_key(label: Label) -> str:
    return _key(label.text) if label.number is None else str(label.number)


def _key(name: str) -> str:
    key = re.sub(r"\.0+$", "", name) if re.fullmatch(r"[-+\d.]+", name) else heading_key(name) or name
    return _SHORT_NAMES.get(key, key)
