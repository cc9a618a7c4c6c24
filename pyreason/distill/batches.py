"""Lessons as tensors, in batches of like length."""

import math
import random
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence

from pyreason.distill.lessons import Lesson

MAX_TOKENS = 256
PADDING = -1
_TRAINING_ROWS = 16
_MOST_BATCH_TOKENS = 1 << 14
_FEWEST_STEPS = 40


class Batcher:
    """Tokenises each text once. A long text loses its middle, since its end holds the question or the verdict."""

    def __init__(self, tokenizer: Any, lessons: Sequence[Lesson]) -> None:
        self._lessons = lessons
        texts = list(dict.fromkeys(text for own in lessons for text in (own.given, own.asked, *own.compared)))
        half = min(MAX_TOKENS, tokenizer.model_max_length) // 2
        rows = tokenizer(texts, verbose=False, return_attention_mask=False)["input_ids"] if texts else []
        self._tokens = {
            text: (row if len(row) <= 2 * half else row[:half] + row[-half:]) or [0]
            for text, row in zip(texts, rows, strict=True)
        }
        marks = tokenizer.num_special_tokens_to_add()
        self._word_counts = {text: len(row) - marks for text, row in zip(texts, rows, strict=True)}
        self._sizes = [sum(len(self._tokens[text]) for text in {own.given, *own.compared}) for own in lessons]

    def __len__(self) -> int:
        return len(self._lessons)

    def in_order(self) -> list[list[int]]:
        """Places among the lessons. Those with the same choices are neighbours, so the choices are encoded once."""
        compared = [lesson.compared for lesson in self._lessons]
        order = sorted(range(len(compared)), key=lambda place: (self._longest(place), compared[place]))
        return list(self._cut(order, 4 * _TRAINING_ROWS))

    def shuffled(self, epochs: int, tokens: int, seed: int) -> list[list[int]]:
        """All the batches of a stage of training. A handful of lessons is read more often than `epochs` times."""
        chance, places, batches = random.Random(seed), range(len(self._lessons)), list[list[int]]()
        for _ in range(max(epochs, math.ceil(_FEWEST_STEPS / math.ceil(len(places) / _TRAINING_ROWS)))):
            order = sorted(places, key=lambda place: self._longest(place) * chance.uniform(1, 1.3))
            epoch = list(self._cut(order, _TRAINING_ROWS))
            for batch in chance.sample(epoch, len(epoch)):
                batches.append(batch)
                tokens -= sum(self._sizes[place] for place in batch)
                if tokens <= 0:
                    return batches
        return batches

    def tensors(self, places: Sequence[int]) -> dict[str, torch.Tensor]:
        """`tokens` has each distinct text, longest first, and `counts` the number of pairs of each lesson.

        For each pair, `given` and `compared` are rows of `tokens`, and `asked` counts the tokens of the question.
        """
        lessons = [self._lessons[place] for place in places]
        pairs = [(lesson, text) for lesson in lessons for text in lesson.compared]
        distinct = dict.fromkeys(text for lesson, compared in pairs for text in (lesson.given, compared))
        texts = sorted(distinct, key=lambda text: -len(self._tokens[text]))
        rows = {text: row for row, text in enumerate(texts)}
        return {
            "tokens": self._padded(texts),
            "given": torch.tensor([rows[lesson.given] for lesson, _ in pairs]),
            "compared": torch.tensor([rows[text] for _, text in pairs]),
            "asked": torch.tensor([self._word_counts[lesson.asked] for lesson, _ in pairs]),
            "counts": torch.tensor([len(lesson.compared) for lesson in lessons]),
            "targets": pad_sequence([torch.tensor(lesson.target) for lesson in lessons], batch_first=True),
        }

    def _padded(self, texts: Sequence[str]) -> torch.Tensor:
        rows = [self._tokens[text] for text in texts]
        width = max(map(len, rows))
        return torch.tensor([row + [PADDING] * (width - len(row)) for row in rows])

    def _longest(self, place: int) -> int:
        return max(len(self._tokens[text]) for text in self._lessons[place].compared)

    def _cut(self, order: Sequence[int], rows: int) -> Iterator[list[int]]:
        batch, tokens = list[int](), 0
        for place in order:
            batch.append(place)
            tokens += self._sizes[place] + len(self._lessons[place].compared)
            if len(batch) == rows or tokens >= _MOST_BATCH_TOKENS or place == order[-1]:
                yield batch
                batch, tokens = [], 0
