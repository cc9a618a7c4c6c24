"""From a sentence-transformers model to the files that `Encoder` runs. Done once for each model."""

import io
import json
import warnings
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer
from tokenizers import Tokenizer

from pyreason.kb.replacing import replacing
from pyreason.matching.probes import probe_pairs
from pyreason.matching.quantising import quantised
from pyreason.matching.runtime import OnnxModel
from pyreason.pretrained import loading

_MOST_ONNX_BYTES = 2**31


class TorchModel:
    """A model as sentence-transformers runs it."""

    def __init__(self, name: str) -> None:
        with loading(name, "encoder") as is_local:
            self.model = SentenceTransformer(name, device="cpu", local_files_only=is_local).float().eval()

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self.model.encode(list(texts), normalize_embeddings=True, show_progress_bar=False)


def convert(name: str, model_file: Path, description_file: Path, least_agreement: float) -> None:
    """Write the fastest form that agrees with the model: bytes, floats, or none if it cannot be traced."""
    original = TorchModel(name)
    probes = [text for pair in probe_pairs() for text in pair]
    expected = original.encode(probes)
    description: dict[str, object] = {
        "fingerprint": _fingerprint(original.model),
        "dimension": expected.shape[1],
        "tokenizer": None,
    }
    description["probe_cosines"] = np.vecdot(expected[::2], expected[1::2]).astype(float).round(4).tolist()
    if traced := _traced(original.model):
        content, tokenizer = traced
        samples = [tokens for _, tokens in OnnxModel(content, tokenizer).batches(probes)]
        for form in (quantised(content, samples), content):
            found = OnnxModel(form, tokenizer).encode(probes)
            if (np.vecdot(found, expected) / np.linalg.norm(found, axis=1)).min() >= least_agreement:
                with replacing(model_file) as stream:
                    stream.write(form)
                description["tokenizer"] = tokenizer
                break
    with replacing(description_file) as stream:
        stream.write(json.dumps(description).encode())


def _fingerprint(model: SentenceTransformer) -> str:
    digest = sha256(repr([getattr(part, "pooling_mode", None) for part in model]).encode())
    for tensor in model.parameters():
        digest.update(tensor.detach().contiguous().numpy().data)
    return digest.hexdigest()[:16]


class _Unpadded(torch.nn.Module):
    def __init__(self, model: SentenceTransformer) -> None:
        super().__init__()
        self.model = model

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        first, *others = self.model.children()
        features = first({"input_ids": tokens, "attention_mask": torch.ones_like(tokens)})
        # Pooling adds in an order that depends on the batch. Sums of these multiples are exact in any order.
        features["token_embeddings"] = torch.round(features["token_embeddings"] * 2048) / 2048
        for part in others:
            features = part(features)
        return features["sentence_embedding"]


def _traced(model: SentenceTransformer) -> tuple[bytes, str] | None:
    """The whole pipeline as ONNX, and its tokenizer as JSON."""
    backend = getattr(model.tokenizer, "backend_tokenizer", None)
    if backend is None or sum(tensor.nbytes for tensor in model.parameters()) >= _MOST_ONNX_BYTES:
        return None
    tokenizer = Tokenizer.from_str(backend.to_str())
    tokenizer.no_padding()
    if model.max_seq_length:
        tokenizer.enable_truncation(model.max_seq_length)
    example = torch.tensor([tokenizer.encode("a phrase to trace").ids] * 2)
    content = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        try:
            torch.onnx.export(
                _Unpadded(model).eval(),
                (example,),
                content,  # type: ignore[arg-type]
                input_names=["tokens"],
                dynamic_axes={"tokens": {0: "texts", 1: "length"}},
                opset_version=17,
                dynamo=False,
            )
        except (KeyError, RuntimeError):
            return None
    return content.getvalue(), tokenizer.to_str()
