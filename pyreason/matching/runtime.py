"""Running a converted model with onnxruntime, which starts many times faster than torch."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

_BATCH_TOKENS = 256


class OnnxModel:
    def __init__(self, model: str | bytes, tokenizer: str) -> None:
        options = onnxruntime.SessionOptions()
        # Batches run side by side instead, which keeps the cores busier on short phrases.
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self._tokenizer = Tokenizer.from_str(tokenizer)

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        places, batches = zip(*self.batches(texts), strict=True)
        if len(batches) == 1:
            return self._run(batches[0])
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            vectors = np.vstack(list(pool.map(self._run, batches)))
        return vectors[np.argsort(np.concatenate(places))]

    def batches(self, texts: Sequence[str]) -> list[tuple[list[int], NDArray[np.int64]]]:
        """Places in `texts`, with their tokens. A batch has texts of one length, so there is no padding."""
        tokens = [self._tokenizer.encode(text).ids for text in texts]
        by_length: dict[int, list[int]] = {}
        for place, row in enumerate(tokens):
            by_length.setdefault(len(row), []).append(place)
        batches = []
        for length, places in by_length.items():
            size = max(1, _BATCH_TOKENS // length)
            batches += [places[start : start + size] for start in range(0, len(places), size)]
        return [(places, np.array([tokens[place] for place in places], np.int64)) for places in batches]

    def _run(self, tokens: NDArray[np.int64]) -> NDArray[np.float32]:
        return self._session.run(None, {"tokens": tokens})[0]
