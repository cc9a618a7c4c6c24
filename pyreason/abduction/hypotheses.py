"""Classes as hypotheses in the user's words."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal, TypeAlias

from pyreason.abduction.questions import MAX_CHOICES
from pyreason.errors import InputError
from pyreason.matching.settings import MAX_TEXT_LENGTH
from pyreason.places import shipped_file

STOCK_CLASSES = ("sentiment", "question-type", "entailment")
PAIR, OTHERWISE = "{text_pair}", "{otherwise}"
MAX_WORDINGS = 10_000
_MAX_NAME_LENGTH = 80

Form: TypeAlias = Literal["statements", "questions", "pairs"]
ClassSource: TypeAlias = str | os.PathLike[str] | Mapping[str, str | Sequence[str]]


class Classes:
    """`source` is a stock set's name, a table of classes and wordings, or a mapping. A bare name words itself."""

    def __init__(self, source: ClassSource) -> None:
        given = source if isinstance(source, Mapping) else _read(source)
        self.wordings = {name.strip(): _wordings_of(name, own) for name, own in given.items()}
        self.names = tuple(self.wordings)
        texts = [text for own in self.wordings.values() for text in own]
        if len(self.names) == 1 and "," in self.names[0]:
            raise InputError(f"{self.names[0]!r} is only one class; give --class once for each")
        if not 2 <= len(self.names) <= MAX_CHOICES or len(texts) > MAX_WORDINGS:
            raise InputError(
                f"there must be 2 to {MAX_CHOICES} classes with at most {MAX_WORDINGS:,} wordings, "
                f"not {len(self.names)} with {len(texts):,}"
            )
        self.form: Form = "questions" if all(text.endswith("?") for text in texts) else "statements"
        if any(PAIR in text or OTHERWISE in text for text in texts):
            self.form = "pairs"
            for text in (text for text in texts if PAIR not in text and text != OTHERWISE):
                raise InputError(f"for pairs, each wording holds {PAIR} or is {OTHERWISE}, unlike {text!r}")
        if len({frozenset(own) for own in self.wordings.values()}) < len(self.names):
            raise InputError("two classes have the same wordings, so nothing could tell them apart")


def grouped(rows: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """The wordings of each class, under the first spelling of its name."""
    names: dict[str, str] = {}
    found: dict[str, list[str]] = {}
    for name, wording in rows:
        found.setdefault(names.setdefault(name.strip().casefold(), name), []).append(wording)
    return found


def _wordings_of(name: str, given: str | Sequence[str]) -> tuple[str, ...]:
    if not 0 < len(name.strip()) <= _MAX_NAME_LENGTH:
        raise InputError(f"the name of a class has 1 to {_MAX_NAME_LENGTH} characters, unlike {name[:100]!r}")
    texts = [" ".join(text.split()) for text in ([given] if isinstance(given, str) else given)]
    if any(len(text) > MAX_TEXT_LENGTH for text in texts):
        raise InputError(f"a wording of {name} is longer than the limit of {MAX_TEXT_LENGTH:,} characters")
    try:
        "".join([name, *texts]).encode()
    except UnicodeEncodeError as error:
        raise InputError(f"the class {name!r} or a wording of it holds something that is not Unicode") from error
    return tuple(dict.fromkeys(filter(None, texts))) or (name.strip().replace("_", " "),)


def _read(source: str | os.PathLike[str]) -> dict[str, list[str]]:
    from pyreason.kb.cells import read_table, refuse_wider
    from pyreason.kb.files import opened_files

    path = Path(source)
    if not path.is_file():
        if (stock := str(source).lower()) not in STOCK_CLASSES:
            raise InputError(f"is neither a file nor one of the stock classes, {', '.join(STOCK_CLASSES)}", path)
        path = shipped_file("rules", f"{stock}.tsv")
    with opened_files(path) as files:
        names, rows = read_table(next(files).text(), str(path), lambda names: len(_columns(names)) == 2)
    if not rows:
        raise InputError("expected a class and one of its wordings on each row", path)
    if not names:
        refuse_wider(rows, 2, str(path))
    columns, found = _columns(names) or [0, 1], []
    for line, cells in rows:
        name, wording = ("".join(cells[place : place + 1]) for place in columns)
        if not name:
            raise InputError("the wording has no class", path, line)
        found.append((name, wording))
    return grouped(row for row in found if not row[0].startswith("```"))


def _columns(names: list[str]) -> list[int]:
    headings = ("class", "label", "name"), ("wording", "wordings", "hypothesis", "description", "text")
    return [names.index(found) for own in headings if (found := next((key for key in own if key in names), None))]
