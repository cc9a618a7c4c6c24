"""Running the teacher over unlabelled rows."""

import json
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from pyreason.abduction.decisions import Decision
from pyreason.abduction.examples import Example
from pyreason.abduction.questions import Question
from pyreason.distill.appending import appending
from pyreason.distill.label_file import Provenance, item_record
from pyreason.distill.teachers import LabelSettings, Rows, lesson
from pyreason.explain.as_json import proof_record
from pyreason.explain.records import step_record
from pyreason.kb.store import output_path
from pyreason.progress import progress_bar
from pyreason.proofs.proof import Step
from pyreason.workers import ROWS_A_BLOCK, Portable, Workers, map_blocks, row_blocks

if TYPE_CHECKING:
    from pyreason.reasoner import Reasoner

_DIGITS = 6


class Labelled(NamedTuple):
    """`resumed` of the file's rows were in it already."""

    provenance: Provenance
    resumed: int

    def __str__(self) -> str:
        rows, classes = self.provenance.rows, ", ".join(self.provenance.classes)
        task = f"the classes {classes}" if self.provenance.task == "classification" else self.provenance.task
        kept = f", of which {self.resumed:,} were there already" if self.resumed else ""
        return f"{rows:,} {'row is' if rows == 1 else 'rows are'} labelled for {task}{kept}."


def label(
    reasoner: "Reasoner",
    rows: Rows,
    output: Path,
    settings: LabelSettings | None,
    workers: Workers | None,
    overwrite: bool,
) -> Labelled:
    teacher, items, provenance = lesson(reasoner, rows, settings or LabelSettings())
    with appending(output_path(output), provenance, overwrite) as file:
        resumed = file.count
        # A block that was begun is judged again whole, so that no figure depends on where a run stopped.
        blocks = row_blocks(list(enumerate(items)))[resumed // ROWS_A_BLOCK :] if resumed < len(items) else []
        found = map_blocks(partial(_lines, teacher, provenance), blocks, workers or Workers())
        with closing(found), progress_bar("labelling", len(items) - resumed, "row") as bar:
            for lines in found:
                new = lines[file.count % ROWS_A_BLOCK :]
                file.append(new)
                bar.update(len(new))
    return Labelled(provenance, resumed)


def _lines(
    teacher: Portable[Any], provenance: Provenance, block: Sequence[tuple[int, Question | Example]]
) -> list[bytes]:
    decisions, made, lines = teacher.value.decide([item for _, item in block]), provenance.record(), []
    for (place, item), decision in zip(block, decisions, strict=True):
        record = {"index": place} | item_record(item)
        record["energies"] = decision.energies.round(_DIGITS).tolist()
        record["soft_labels"] = decision.probabilities(provenance.settings["temperature"]).round(9).tolist()
        record["best"] = decision.best
        if provenance.task == "similarity":
            record["similarity"] = round(teacher.value.similarity(decision), _DIGITS)
        if provenance.settings["interpretations"]:
            record["interpretations"] = _interpretations(decision)
        lines.append(json.dumps(record | {"teacher": made}).encode() + b"\n")
    return lines


def _interpretations(decision: Decision) -> list[dict[str, Any]]:
    """In the order of the choices."""
    by_number = {answer.bindings["Number"]: answer.proofs[0] for answer in decision.answers}
    return [proof_record(by_number[number], _step_record) for number in range(1, len(by_number) + 1)]


def _step_record(step: Step) -> dict[str, Any]:
    """Like a fact, a rule is placed by its file's name alone, which is the same on every worker."""
    return step_record(replace(step, source=step.source and Path(step.source).name))
