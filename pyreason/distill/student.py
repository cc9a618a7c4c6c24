"""A student, which answers without a knowledge base or Prolog."""

import os
import threading
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import transformers
from safetensors.torch import load_file, save_file

from pyreason.abduction.examples import Example
from pyreason.abduction.questions import Question
from pyreason.arrays import Floats
from pyreason.devices import best_device
from pyreason.distill.batches import Batcher
from pyreason.distill.expecting import Expecting
from pyreason.distill.folders import opened
from pyreason.distill.label_file import Task
from pyreason.distill.lessons import Item, check_items, lesson_of
from pyreason.distill.network import Network
from pyreason.distill.predictions import Prediction, prediction_of
from pyreason.distill.readers import Recurrent, Transformer
from pyreason.distill.settings import Architecture
from pyreason.errors import InputError
from pyreason.pretrained import token_encoder
from pyreason.progress import progress_bar

_OWN_WEIGHTS = "student.safetensors"
_ENCODER_PREFIX = "reader.model."
_BLOCK = 2048


class Student:
    """`kind` is its task, and `encoder` the model that it started from.

    `texts` is 1 if it learned from single texts, 2 if from pairs, and otherwise None.
    """

    method = "student"

    def __init__(
        self,
        tokenizer: Any,
        reader: Transformer | Recurrent,
        architecture: Architecture,
        encoder: str,
        kind: Task,
        classes: Sequence[str],
    ) -> None:
        self.tokenizer = tokenizer
        self.architecture = architecture
        self.encoder = encoder
        self.kind = kind
        self.classes = tuple(classes)
        self.texts: int | None = None
        self._lock = threading.Lock()
        self.network = Network(reader, architecture == "esim", kind, len(classes), tokenizer.all_special_ids)

    @classmethod
    def untrained(cls, architecture: Architecture, encoder: str, kind: Task, classes: Sequence[str] = ()) -> Self:
        tokenizer, model = token_encoder(encoder, "encoder")
        words = model.get_input_embeddings().weight
        reader = Transformer(model) if architecture == "encoder" else Recurrent.over(words)
        return cls(tokenizer, reader, architecture, encoder, kind, classes)

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> Self:
        place, stamp = opened(Path(folder))
        try:
            weights = load_file(place / _OWN_WEIGHTS)
            reader: Transformer | Recurrent
            if stamp["architecture"] == "encoder":
                tokenizer, model = token_encoder(str(place), "student")
                reader = Transformer(model)
                weights |= model.state_dict(prefix=_ENCODER_PREFIX)
            else:
                tokenizer = transformers.AutoTokenizer.from_pretrained(place, trust_remote_code=False)
                reader = Recurrent(*weights["reader.words.weight"].shape)
            student = cls(tokenizer, reader, stamp["architecture"], stamp["encoder"], stamp["task"], stamp["classes"])
            if (gates := weights.get("expecting.towers.event.gates")) is not None:
                student.network.expecting = Expecting(reader.width, len(gates))
            student.network.load_state_dict(weights)
            student.texts = stamp.get("texts")
        except Exception as error:  # Tokenizers, transformers and safetensors have no common root.
            cause = str(error.__cause__ or error).strip().partition("\n")[0]
            raise InputError(f"the student is damaged: {cause}", folder) from error
        return student

    @property
    def description(self) -> dict[str, Any]:
        task = {"task": self.kind, "classes": self.classes, "texts": self.texts}
        return {"architecture": self.architecture, "encoder": self.encoder} | task

    def write(self, folder: Path) -> None:
        """The encoder as `transformers` saves it, and beside it the rest."""
        self.tokenizer.save_pretrained(folder)
        if isinstance(self.network.reader, Transformer):
            self.network.reader.model.save_pretrained(folder)
        weights = self.network.state_dict().items()
        save_file(
            {name: own.cpu() for name, own in weights if not name.startswith(_ENCODER_PREFIX)}, folder / _OWN_WEIGHTS
        )

    def predict(self, items: Sequence[Item]) -> Iterator[Prediction]:
        """One for each, in order."""
        check_items(items, self.kind, self.texts)
        with progress_bar("predicting", len(items), "row") as bar:
            for start in range(0, len(items), _BLOCK):
                block = items[start : start + _BLOCK]
                for item, scores in zip(block, self.scores(block), strict=True):
                    yield prediction_of(item, scores, self.kind, self.classes)
                bar.update(len(block))

    def scores(self, items: Sequence[Item]) -> list[Floats]:
        """For each, a logit for each choice or class, or one similarity."""
        check_items(items, self.kind, self.texts)
        found = dict[int, Floats]()
        with self._lock:
            batcher = Batcher(self.tokenizer, [lesson_of(item) for item in items])
            for places, result in self._answering.applied(batcher):
                found.update(zip(places, result["scores"].cpu().double().numpy(), strict=True))
        widths = [len(item.choices) if isinstance(item, Question) else None for item in items]
        return [found[place][:width] for place, width in enumerate(widths)]

    def ranks(self, questions: Sequence[Question]) -> list[Floats]:
        """The lowest wins, as with energies."""
        return [-scores for scores in self.scores(questions)]

    def cosines(self, questions: Sequence[Question]) -> list[Floats]:
        """What the encoder says before any training, on a scale of its own. The highest wins."""
        return self._before_training.scores(questions)

    def class_energies(self, rows: Sequence[Sequence[str]]) -> Floats:
        """A row is one text or two."""
        return -np.array(self.scores([Example(*texts) for texts in rows]))

    def similarities(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        return np.array([scores[0] for scores in self.scores([Example(*pair) for pair in pairs])])

    @cached_property
    def _answering(self) -> Network:
        return self.network.to(best_device()).rounded()

    @cached_property
    def _before_training(self) -> Self:
        return self.untrained("encoder", self.encoder, "choice")
