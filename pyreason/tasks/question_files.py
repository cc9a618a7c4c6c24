"""Multiple-choice questions from the files of the usual benchmarks, and from plain ones."""

import ast
import json
import os
import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType
from typing import Any

from pyreason.abduction.questions import Question
from pyreason.errors import InputError
from pyreason.kb.decoding import as_typed
from pyreason.tasks.question_labels import Label, label_file_beside, labels_in, places_of
from pyreason.tasks.question_records import keyed, read_records

_CONTEXTS = ("context", "ctx", "startphrase", "query", "premise", "p", "goal", "stem", "questionstem", "question")
_LISTS = ("choices", "endings", "options")
_LABELS = ("label", "answerkey", "correct", "gold", "answer", "mostplausiblealternative")
_CHOICE_COLUMN = re.compile(r"(?:choice|option|answer|ending|sol)(?:[a-z]|\d+)|a\d|[a-h]")
_COPA_QUESTIONS = MappingProxyType({"cause": "What was the cause?", "effect": "What happened as a result?"})
_WIKIHOW_MARK = re.compile(r"(\.?)\s*\[(?:header|title|step|substeps)\]")

File = str | os.PathLike[str]


def read_questions(file: File, labels: File | None = None) -> list[Question]:
    """`labels` has a label a line. It is looked for beside a file whose questions have none."""
    path = Path(file)
    records = read_records(path, _is_header)
    if not records:
        raise InputError("there are no questions in it", path)
    questions, names, stated = [], [], []
    for line, fields in records:
        try:
            question, own_names = _question(fields)
        except InputError as error:
            raise InputError(error.cause, path, line) from error
        questions.append(question)
        names.append(own_names)
        stated.append(Label(_first(fields, _LABELS), path, line))
    if labels is None and all(label.is_blank for label in stated):
        labels = label_file_beside(path)
    if labels is not None:
        stated = labels_in(Path(labels), len(questions))
    counts_from_one = not records[0].fields.keys().isdisjoint(("answera", "mostplausiblealternative"))
    places = places_of(stated, questions, names, int(counts_from_one))
    return [replace(question, label=place) for question, place in zip(questions, places, strict=True)]


def _is_header(names: Collection[str]) -> bool:
    has_choices = any(name in _LISTS or _CHOICE_COLUMN.fullmatch(name) for name in names)
    return has_choices and any(name in _CONTEXTS for name in names)


def _question(fields: dict[str, Any]) -> tuple[Question, list[str]]:
    """With the names that the file gives its choices, if it does."""
    if isinstance(fields.get("question"), dict):
        fields = fields | {"question": None} | keyed(fields["question"])
    context = _text(_first(fields, _CONTEXTS))
    if not context:
        raise InputError("the question has no `context`")
    asked = _text(_first(fields, ("question", "asksfor")))
    asked = "" if asked == context else _COPA_QUESTIONS.get(asked.lower(), asked)
    choices, names = _choices(fields)
    if "activitylabel" in fields:
        context = f"{_text(fields['activitylabel'])}: {_unmarked(context)}"
        choices = [_unmarked(choice) for choice in choices]
    return Question(context, tuple(choices), asked), names


def _choices(fields: dict[str, Any]) -> tuple[list[str], list[str]]:
    listed = _first(fields, _LISTS)
    if listed is None:
        columns = sorted(filter(_CHOICE_COLUMN.fullmatch, fields), key=lambda name: (len(name), name))
        texts = [_text(fields[name]) for name in columns]
        while texts and not texts[-1]:
            texts.pop()
        if not texts:
            raise InputError("the question has no `choices`")
        return texts, []
    if isinstance(listed, str):
        listed = _listed_in(listed.strip())
    if isinstance(listed, dict):
        columns_by_name = keyed(listed)
        if isinstance(columns_by_name.get("text"), list):
            return _texts(columns_by_name["text"]), _texts(columns_by_name.get("label", []))
        return _texts(list(listed.values())), _texts(list(listed))
    if isinstance(listed, list) and all(isinstance(item, dict) and "text" in keyed(item) for item in listed):
        items = [keyed(item) for item in listed]
        return [_text(item["text"]) for item in items], [_text(item.get("label")) for item in items]
    return _texts(listed), []


def _listed_in(cell: str) -> Any:
    """A list as JSON or Python writes it, or texts with a sign between them."""
    if not cell.startswith(("[", "{")):
        separator = next((sign for sign in "|\n;" if sign in cell), ",")
        return cell.strip(f"{separator} ").split(separator)
    # Python would join the texts of a NumPy array, which has no commas.
    for read in (json.loads, lambda text: ast.literal_eval(re.sub(r"""(?<=['"])\s+(?=['"])""", ", ", text))):
        try:
            return read(cell)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    raise InputError(f'expected a list of choices, such as ["sun", "rain"], found {cell[:60]!r}')


def _first(fields: dict[str, Any], names: tuple[str, ...]) -> Any:
    return next((fields[name] for name in names if fields.get(name) not in (None, "")), None)


def _texts(values: Any) -> list[str]:
    if not isinstance(values, list):
        raise InputError(f"expected a list of choices, found {str(values)[:60]!r}")
    return [_text(value) for value in values]


def _text(value: Any) -> str:
    if isinstance(value, list | dict):
        raise InputError(f"expected a text, found {str(value)[:60]!r}")
    # JSON can spell half of a surrogate pair, which no tokenizer takes.
    return "" if value is None else " ".join(as_typed(str(value)).encode(errors="replace").decode().split())


def _unmarked(text: str) -> str:
    """Without HellaSwag's marks for the parts of an article, each of which ends a sentence."""
    return re.sub(r"(?<=[.!?])\.", "", _WIKIHOW_MARK.sub(".", text)).lstrip(". ")
