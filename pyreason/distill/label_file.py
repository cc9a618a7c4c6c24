"""The file that `label` writes: one JSON object a line, each of which says how it was made.

There is no header, so that other tools find nothing but rows, and rows can be filtered, shuffled and joined.
"""

import io
import json
import math
import os
import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

from pyreason.abduction.examples import Example
from pyreason.abduction.questions import Question
from pyreason.errors import InputError
from pyreason.kb.files import opened_files

FORMAT = "pyreason-labels"
FORMAT_VERSION = 1
LONGEST_ROW = 1 << 28
ROW_START = b'{"index": '

Task: TypeAlias = Literal["choice", "classification", "similarity"]


@dataclass(frozen=True)
class Provenance:
    """`kb` and `rules` are as `Reasoner` takes them. `digests` stand for the content of the input, KB and rules."""

    task: Task
    classes: tuple[str, ...]
    """Empty for multiple choice, where each row has its own."""
    kb: tuple[str, ...]
    rules: tuple[str, ...]
    settings: dict[str, Any]
    digests: dict[str, str]
    rows: int

    def record(self) -> dict[str, Any]:
        return {"format": FORMAT, "version": FORMAT_VERSION} | asdict(self)


class LabelRow(NamedTuple):
    """`item` never has a gold label. There is an energy and a soft label for each choice or class."""

    place: int
    item: Question | Example
    energies: tuple[float, ...]
    soft_labels: tuple[float, ...]
    similarity: float | None
    """On the scale of a cosine. Only the task `similarity` has it."""


class Labels(NamedTuple):
    provenance: Provenance
    rows: list[LabelRow]


def read_labels(file: str | os.PathLike[str]) -> Labels:
    """Of files that were joined, the provenance is the first's. A file that `label` is yet to finish is refused."""
    path = Path(file)
    found = list(_each_row(path))
    if not found:
        raise InputError("holds no labels; `pyreason label` writes them", path)
    first, rows = found[0][0], [row for _, row in found]
    if len(rows) < first.rows and all(row.place == place for place, row in enumerate(rows)):
        cause = f"holds only the first {len(rows):,} of {first.rows:,} rows"
        if unfinished_mark(path).exists():
            raise InputError(f"{cause}; run `pyreason label` again to finish it", path)
        print(f"{path}: {cause}", file=sys.stderr)
    return Labels(first, rows)


def unfinished_mark(path: Path) -> Path:
    """It lies beside a label file until the last row is written, which tells a stopped run from a file cut by hand."""
    target = path.resolve()
    return target.with_name(f".{target.name}.unfinished")


def item_record(item: Question | Example) -> dict[str, Any]:
    if isinstance(item, Question):
        return {"context": item.context, "question": item.asked, "choices": list(item.choices)}
    return {"text": item.text} | ({"text_pair": item.text_pair} if item.text_pair else {})


def parsed_row(line: bytes, path: Path, number: int) -> tuple[Provenance, LabelRow]:
    try:
        fields = json.loads(line)
        made = fields["teacher"]
        is_ours, version = made["format"] == FORMAT, int(made["version"])
    except (ValueError, KeyError, TypeError, RecursionError):
        is_ours = False
    if not is_ours:
        cut = "is cut short; run `pyreason label` again to finish the file"
        is_cut = line.startswith(ROW_START) and not line.rstrip().endswith(b"}}")
        raise InputError(cut if is_cut else "is not a row that `pyreason label` wrote", path, number)
    if version > FORMAT_VERSION:
        cause = f"has format version {version}, and this pyreason reads up to {FORMAT_VERSION}; upgrade pyreason"
        raise InputError(cause, path, number)
    try:
        provenance = _provenance(made)
        return provenance, _row(fields, provenance)
    except KeyError as error:
        raise InputError(f"the row has no {error}", path, number) from error
    except (ValueError, TypeError, AttributeError, InputError) as error:
        raise InputError(f"the row is damaged: {error}", path, number) from error


def _each_row(path: Path) -> Iterator[tuple[Provenance, LabelRow]]:
    first = None
    with opened_files(path) as files:
        stream = next(files).stream
        text = io.TextIOWrapper(stream, json.detect_encoding(stream.peek(4)[:4]), errors="replace")
        for number, line in enumerate(iter(lambda: text.readline(LONGEST_ROW), ""), 1):
            if line.strip():
                provenance, row = parsed_row(line.encode(), path, number)
                first = first or provenance
                if (provenance.task, provenance.classes) != (first.task, first.classes):
                    raise InputError("is of another task, or has other classes, than the rows above", path, number)
                yield first, row


def _provenance(made: dict[str, Any]) -> Provenance:
    if made["task"] not in get_args(Task):
        raise ValueError(f"there is no task {made['task']!r}")
    classes, kb, rules = (tuple(map(str, made[name])) for name in ("classes", "kb", "rules"))
    return Provenance(
        made["task"], classes, kb, rules, dict(made["settings"]), dict(made["digests"]), int(made["rows"])
    )


def _row(fields: dict[str, Any], provenance: Provenance) -> LabelRow:
    item: Question | Example
    if provenance.task == "choice":
        item = Question(fields["context"], tuple(fields["choices"]), fields["question"])
        count = len(item.choices)
    else:
        item, count = Example(fields["text"], fields.get("text_pair", "")), len(provenance.classes)
    energies, soft_labels = (tuple(map(float, fields[name])) for name in ("energies", "soft_labels"))
    if not len(energies) == len(soft_labels) == count or not all(map(math.isfinite, energies + soft_labels)):
        raise ValueError(f"expected {count} finite energies and soft labels")
    similarity = float(fields["similarity"]) if provenance.task == "similarity" else None
    return LabelRow(int(fields["index"]), item, energies, soft_labels, similarity)
