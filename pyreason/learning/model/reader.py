"""A second, larger encoder, which stays frozen. It reads each text once, and its vectors are cached."""

from collections.abc import Sequence
from functools import cached_property, partial
from hashlib import sha256
from typing import Any

import numpy as np
import torch

from pyreason.devices import best_device
from pyreason.kb.keeping import kept_arrays
from pyreason.learning.model.tensors import as_array, fast_type, on_device
from pyreason.matching.encoder import source_key
from pyreason.matching.names import anonymous
from pyreason.matching.settings import MAX_TEXT_LENGTH
from pyreason.matching.vectors import Vectors, rounded
from pyreason.progress import progress_bar

_TEXTS_A_FILE = 4096
_MOST_TOKENS = 48
_TOKENS_AT_ONCE = 1024


class Reader:
    """Gives a text two vectors: the means of its tokens in a middle layer, and in the last."""

    def __init__(self, name: str) -> None:
        self.name = name

    @property
    def fingerprint(self) -> str:
        return str(self._description["fingerprint"])

    @property
    def width(self) -> int:
        return int(self._description["width"])

    def vectors(self, *groups: Sequence[str]) -> Vectors:
        """Cached a part of a group at a time, so that a stopped run and a grown knowledge base lose little."""
        parts = [own[start : start + _TEXTS_A_FILE] for own in groups for start in range(0, len(own), _TEXTS_A_FILE)]
        found = []
        with progress_bar("reading", sum(map(len, parts)), "node") as bar:
            for texts in parts:
                found.append(kept_arrays("read", (self.fingerprint, texts), partial(self._read, texts))["vectors"])
                bar.update(len(texts))
        return np.concatenate(found)

    @torch.inference_mode()
    def _read(self, texts: Sequence[str]) -> dict[str, Vectors]:
        tokenizer, network = self._loaded
        written = [anonymous(text[:MAX_TEXT_LENGTH]).encode(errors="replace").decode() for text in texts]
        tokens = tokenizer(written, truncation=True, max_length=_MOST_TOKENS)["input_ids"]
        lengths, vectors = np.array([len(own) for own in tokens]), np.zeros((len(texts), 2, self.width), np.int8)
        for length in np.unique(lengths[lengths > 0]).tolist():
            rows = np.flatnonzero(lengths == length)
            for batch in np.array_split(rows, -(-len(rows) * length // _TOKENS_AT_ONCE)):
                own = on_device(np.array([tokens[row] for row in batch]))
                layers = network(own, output_hidden_states=True).hidden_states
                means = [layer.float().mean(1) for layer in (layers[(len(layers) + 1) // 2], layers[-1])]
                vectors[batch] = rounded(as_array(torch.stack(means, 1)))
        return {"vectors": vectors}

    @cached_property
    def _description(self) -> dict[str, np.ndarray]:
        return kept_arrays("reader", source_key(self.name), self._described)

    def _described(self) -> dict[str, np.ndarray]:
        network, digest = self._as_published()[1], sha256()
        for name, tensor in network.named_parameters():
            # A pooler that the model's files lack is filled at random.
            if "pooler" not in name:
                digest.update(tensor.detach().contiguous().numpy().data)
        return {"fingerprint": np.array(digest.hexdigest()[:16]), "width": np.array(network.config.hidden_size)}

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        tokenizer, network = self._as_published()
        return tokenizer, network.to(best_device(), fast_type()).eval()

    def _as_published(self) -> tuple[Any, Any]:
        from pyreason.pretrained import token_encoder

        return token_encoder(self.name, "reader")
