"""What a student says of a row, and how that is printed."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pyreason.abduction.questions import Question
from pyreason.arrays import Floats
from pyreason.distill.label_file import Task, item_record
from pyreason.distill.lessons import Item
from pyreason.kb.replacing import replacing


class Prediction(NamedTuple):
    """`answer` is the best choice or class, at the place `best`. A similarity is only an `answer`."""

    item: Item
    answer: str | float
    best: int | None = None
    probabilities: tuple[float, ...] = ()

    def record(self) -> dict[str, Any]:
        if self.best is None:
            return item_record(self.item) | {"similarity": self.answer}
        own = {"best": self.best, "answer": self.answer, "probabilities": list(self.probabilities)}
        return item_record(self.item) | own

    def __str__(self) -> str:
        """Choices are numbered from 1, as `choose` numbers them."""
        if self.best is None:
            return f"{self.answer:.3f}"
        return f"{self.best + 1}\t{self.probabilities[self.best]:.3f}\t{self.answer}"


def prediction_of(item: Item, scores: Floats, task: Task, classes: Sequence[str]) -> Prediction:
    if task == "similarity":
        return Prediction(item, round(float(scores[0]), 6))
    odds, best = np.exp(scores - scores.max()), int(scores.argmax())
    names = item.choices if isinstance(item, Question) else classes
    return Prediction(item, names[best], best, tuple((odds / odds.sum()).round(6).tolist()))


def write_predictions(predictions: Iterable[Prediction], output: Path, output_format: str | None) -> None:
    """In `json`, `jsonl`, `csv`, `tsv` or `text`, by default as the extension says. `-` is standard output."""
    output_format = output_format or output.suffix.lower().removeprefix(".")
    records = ({"index": place} | own.record() for place, own in enumerate(predictions))
    if output_format == "json":
        lines: Iterable[str] = [json.dumps({"predictions": list(records)})]
    elif output_format in ("csv", "tsv"):
        lines = _table(predictions, "," if output_format == "csv" else "\t")
    else:
        lines = map(json.dumps, records) if output_format == "jsonl" else map(str, predictions)
    with replacing(output) as stream:
        stream.writelines(f"{line}\n".encode() for line in lines)


def _table(predictions: Iterable[Prediction], separator: str) -> Iterator[str]:
    for place, (item, answer, best, probabilities) in enumerate(predictions):
        row: dict[str, Any] = {"index": place}
        if isinstance(item, Question):
            row |= {"context": item.context, "question": item.asked}
        else:
            row |= {"text": item.text, "text_pair": item.text_pair}
        if best is None:
            row["similarity"] = answer
        else:
            row |= {"best": best, "answer": answer, "probability": probabilities[best]}
        for cells in [[*row.values()]] if place else [[*row], [*row.values()]]:
            csv.writer(line := io.StringIO(), delimiter=separator).writerow(map(_no_formula, cells))
            yield line.getvalue().removesuffix("\r\n")


def _no_formula(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
