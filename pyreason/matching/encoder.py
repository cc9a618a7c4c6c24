"""The sentence encoder: any sentence-transformers model, converted once and then run without torch."""

import json
import sys
from collections.abc import Callable, Sequence
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyreason.errors import SetupError
from pyreason.matching.names import anonymous
from pyreason.matching.settings import MAX_TEXT_LENGTH
from pyreason.matching.vectors import Vectors, rounded
from pyreason.places import cache_folder

CONVERSION_VERSION = 2
_LEAST_AGREEMENT, _ROUGH_AGREEMENT = 0.985, 0.95
_MODEL_FILE = "model.onnx"
_DESCRIPTION_FILE = "encoder.json"


class Encoder:
    """Gives a text the same vector alone and in any batch. Loads nothing until it is used.

    A rough one may stray further from its model to run faster. It suits ranking, but no vectors that are stored.
    """

    def __init__(self, name: str, is_rough: bool = False) -> None:
        self.name = name
        self._is_rough = is_rough

    @property
    def is_ready(self) -> bool:
        """Whether the model has been downloaded and converted, which takes some seconds once."""
        return (self.folder / _DESCRIPTION_FILE).exists()

    @property
    def fingerprint(self) -> str:
        """Tells models apart by their weights, whatever they are called."""
        return self._description["fingerprint"]

    @property
    def probe_cosines(self) -> list[float]:
        """The cosines of the probe pairs, which show the scale of this model's similarities."""
        return self._description["probe_cosines"]

    def encode(self, texts: Sequence[str]) -> Vectors:
        """One row a text. People's names and ATOMIC's placeholders are brought to one form first."""
        return self.encode_as_written([anonymous(text[:MAX_TEXT_LENGTH]) for text in texts])

    def encode_as_written(self, texts: Sequence[str]) -> Vectors:
        if not texts:
            return np.empty((0, self._description["dimension"]), np.int8)
        places: dict[str, int] = {}
        rows = [places.setdefault(text, len(places)) for text in texts]
        # Bytes of a command line that are not UTF-8 arrive as surrogates, which tokenizers refuse.
        return rounded(self._run([text.encode(errors="replace").decode() for text in places]))[rows]

    @cached_property
    def folder(self) -> Path:
        """Where the converted model is cached. A model's folder is converted again when a file in it changes."""
        key = source_key(self.name) + ["rough"] * self._is_rough
        return cache_folder() / "encoders" / f"{CONVERSION_VERSION}-{sha256(repr(key).encode()).hexdigest()[:16]}"

    @cached_property
    def _description(self) -> dict[str, Any]:
        if not self.is_ready:
            self._convert()
        try:
            return json.loads((self.folder / _DESCRIPTION_FILE).read_bytes())
        except ValueError as error:
            raise self._damaged() from error

    @cached_property
    def _run(self) -> Callable[[Sequence[str]], NDArray[np.float32]]:
        if self._description["tokenizer"] is None:
            from pyreason.matching.converting import TorchModel

            return TorchModel(self.name).encode
        from pyreason.matching.runtime import OnnxModel

        try:
            return OnnxModel(str(self.folder / _MODEL_FILE), self._description["tokenizer"]).encode
        except Exception as error:  # onnxruntime's errors have no common root.
            raise self._damaged() from error

    def _convert(self) -> None:
        from pyreason.matching.writing import sole_writer

        with sole_writer(self.folder):
            if not self.is_ready:
                print(f"Preparing the encoder {self.name}; this is done once.", file=sys.stderr)
                from pyreason.matching.converting import convert

                agreement = _ROUGH_AGREEMENT if self._is_rough else _LEAST_AGREEMENT
                convert(self.name, self.folder / _MODEL_FILE, self.folder / _DESCRIPTION_FILE, agreement)

    def _damaged(self) -> SetupError:
        return SetupError(f"the cached copy of the encoder {self.name} is damaged; delete {self.folder}")


def source_key(name: str) -> list[str]:
    """Stands for a model in a cache. That of a folder changes when a file in it does."""
    source = Path(name).expanduser()
    if not source.is_dir():
        return [name]
    files = [(file, file.stat()) for file in sorted(source.resolve().rglob("*")) if file.is_file()]
    return [f"{file} {status.st_size} {status.st_mtime_ns}" for file, status in files]
