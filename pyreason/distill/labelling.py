"""Running the teacher over unlabelled rows."""

import json
import math
from contextlib import closing
from dataclasses import asdict, replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from pyreason.distill.appending import appending
from pyreason.distill.label_file import Provenance, item_record
from pyreason.errors import InputError
from pyreason.explain.as_json import proof_record
from pyreason.explain.records import step_record
from pyreason.progress import progress_bar
from pyreason.recipes import digest, portable_name
from pyreason.workers import Portable, blocks_of, map_blocks

if TYPE_CHECKING:
    pass

BLOCK = 64
_DIGITS = 6


class Labelled(NamedTuple):
    """`resumed` of the `rows` were in the file already."""

    rows: int
    resumed: int


def label(reasoner, items, output, settings, temperature, interpretations, workers, overwrite) -> Labelled:
    if not 0 < temperature < math.inf:
        raise InputError(f"the temperature must be over 0, not {temperature}")
    if not items:
        raise InputError("there is nothing to label")
    settings = replace(settings, generator=settings.generator and portable_name(settings.generator))
    teacher = Portable(partial(reasoner.chooser, settings))
    recipe = reasoner.recipe
    own = asdict(settings) | {"method": teacher.value.method, "encoder": recipe.matching.encoder}
    own |= {"temperature": temperature, "interpretations": interpretations}
    digests = {"input": digest([item_record(item) for item in items])} | recipe.digests
    provenance = Provenance("choice", (), recipe.kb, recipe.rules, own, digests, len(items))
    with appending(output, provenance, overwrite) as file:
        resumed = file.count
        blocks = blocks_of(list(enumerate(items)), BLOCK)[resumed // BLOCK :] if resumed < len(items) else []
        found = map_blocks(partial(_rows, teacher, provenance), blocks, workers)
        with closing(found), progress_bar("labelling", len(items) - resumed, "row") as bar:
            for rows in found:
                new = rows[file.count % BLOCK :]
                file.append(new)
                bar.update(len(new))
    return Labelled(len(items), resumed)


def _rows(teacher, provenance, block) -> list[bytes]:
    places, items = zip(*block, strict=True)
    rows = []
    for place, item, decision in zip(places, items, teacher.value.decide(items), strict=True):
        record = {"index": place} | item_record(item)
        record["energies"] = decision.energies.round(_DIGITS).tolist()
        record["soft_labels"] = decision.probabilities(provenance.settings["temperature"]).round(9).tolist()
        record["best"] = decision.best
        if provenance.settings["interpretations"]:
            answers = sorted(decision.answers, key=lambda answer: answer.bindings["Number"])
            record["interpretations"] = [proof_record(answer.proofs[0], step_record) for answer in answers]
        rows.append(json.dumps(record | {"teacher": provenance.record()}).encode() + b"\n")
    return rows
