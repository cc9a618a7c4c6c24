"""Fitting a generator to a knowledge base."""

import json
import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from filelock import FileLock
from safetensors import SafetensorError

from pyreason.abduction.events import SOCIAL_RELATIONS
from pyreason.abduction.generating import FORMAT_VERSION, STAMP, Generator, beside, stamp_in
from pyreason.abduction.settings import GeneratorSettings
from pyreason.devices import mixed_precision
from pyreason.errors import InputError
from pyreason.kb.store import KnowledgeBase
from pyreason.kb.swapping import swap_in
from pyreason.learning.contrast import Descent
from pyreason.progress import progress_bar

_BATCH = 48
_LEARNING_RATE = 6e-4
_MOST_HELD_OUT = 256


@dataclass(frozen=True)
class GeneratorReport:
    """The losses are per token, on facts that were held out."""

    facts: int
    loss_before: float
    loss_after: float

    def __str__(self) -> str:
        losses = f"from {self.loss_before:.2f} to {self.loss_after:.2f}"
        return f"Trained on {self.facts:,} facts. The loss on held-out facts went {losses}."


def train_generator(kb: KnowledgeBase, folder: str | os.PathLike[str], settings: GeneratorSettings) -> GeneratorReport:
    """On ATOMIC's nine relations, which are those that questions ask for, or else on all."""
    _check_replaceable(Path(folder))
    random = np.random.default_rng(settings.seed)
    asked = [row for name in sorted(SOCIAL_RELATIONS) for row in kb.relations.get(name, ())]
    rows = random.permutation(asked or len(kb)).tolist()
    if len(rows) < 2:
        raise InputError("there are too few facts to train on; name a knowledge base with --kb")
    count = min(_MOST_HELD_OUT, max(1, len(rows) // 10))
    generator, trained = Generator(settings.base), rows[count : count + settings.facts]
    held_out, batches = _batches(generator, kb, rows[:count]), _batches(generator, kb, trained)
    Path(folder).resolve().parent.mkdir(parents=True, exist_ok=True)
    before = _mean_loss(generator, kb, held_out)
    _fit(generator, kb, [batches[place] for _ in range(settings.epochs) for place in random.permutation(len(batches))])
    _save(generator, Path(folder))
    return GeneratorReport(len(trained), before, _mean_loss(generator, kb, held_out))


def _batches(generator: Generator, kb: KnowledgeBase, rows: list[int]) -> list[list[int]]:
    """Each has facts of about one length, as padding costs as much as text."""
    prompts, tails = generator.token_counts(kb, rows)
    ordered = np.array(rows)[np.lexsort((prompts, tails // 3))].tolist()
    return [ordered[start : start + _BATCH] for start in range(0, len(ordered), _BATCH)]


def _fit(generator: Generator, kb: KnowledgeBase, batches: Sequence[list[int]]) -> None:
    """Without dropout, and with the tables of words left as they are, since both cost much time."""
    for table in (generator.model.get_input_embeddings(), generator.model.get_output_embeddings()):
        table.requires_grad_(False)
    descent = Descent(generator.model, _LEARNING_RATE, weight_decay=0)
    with progress_bar("training", sum(map(len, batches)), "fact") as bar:
        for step, batch in enumerate(batches):
            descent.step(partial(generator.loss, kb, batch), (step + 0.5) / len(batches))
            bar.update(len(batch))


@torch.no_grad()
def _mean_loss(generator: Generator, kb: KnowledgeBase, batches: Sequence[list[int]]) -> float:
    with mixed_precision(generator.model.device):
        losses = [generator.loss(kb, batch).item() for batch in batches]
    return float(np.average(losses, weights=[generator.token_counts(kb, batch)[1].sum() for batch in batches]))


def _save(generator: Generator, folder: Path) -> None:
    fresh = beside(folder, "new")
    with FileLock(beside(folder, "lock")):
        shutil.rmtree(fresh, ignore_errors=True)
        try:
            generator.model.save_pretrained(fresh)
            generator.tokenizer.save_pretrained(fresh)
            files = [STAMP, *sorted(entry.name for entry in fresh.iterdir())]
            (fresh / STAMP).write_text(json.dumps({"version": FORMAT_VERSION, "files": files}))
            _check_replaceable(folder)
            swap_in(fresh, folder.resolve(), beside(folder, "old"))
        except SafetensorError as error:
            raise InputError(f"could not be written: {error}", folder) from error
        finally:
            shutil.rmtree(fresh, ignore_errors=True)


def _check_replaceable(folder: Path) -> None:
    if folder.is_file():
        raise InputError("is a file, but a generator is a folder", folder)
    if Path.cwd().is_relative_to(folder.resolve()):
        raise InputError("is replaced as a whole, so it cannot be the current folder; name a new one", folder)
    for other in sorted({entry.name for entry in folder.glob("*")} - set(stamp_in(folder).get("files", ()))):
        raise InputError(f"holds {other}, which is not a generator's and would be lost; name a new folder", folder)
