"""The networks that give a vector for each token of a text: a pretrained transformer, or a BiLSTM.

They take a padded row for each text, and give the vectors of all texts one after another, with no padding.
"""

from collections.abc import Iterator
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from pyreason.devices import mixed_precision
from pyreason.distill.batches import PADDING

_MOST_PADDING = 96
_MOST_TOKENS = 512
"""More would overflow the processor's cache."""


class Transformer(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model
        self.width: int = model.config.hidden_size

    def tune_only_top(self, layers: int) -> None:
        stack = next(module for module in self.model.modules() if isinstance(module, nn.ModuleList))
        self.model.requires_grad_(False)
        stack[max(0, len(stack) - layers) :].requires_grad_(True)

    def train(self, mode: bool = True) -> Self:
        """Never with dropout, whose random numbers take a CPU longer than the products do."""
        return super().train(False)

    def forward(self, tokens: Tensor) -> Tensor:
        """`tokens` has the longest text first."""
        with mixed_precision(tokens.device):
            return torch.cat([self._read(part) for part in _of_like_length(tokens)]).float()

    def _read(self, tokens: Tensor) -> Tensor:
        is_token = tokens != PADDING
        return self.model(input_ids=tokens.clamp(min=0), attention_mask=is_token.long()).last_hidden_state[is_token]


class Recurrent(nn.Module):
    """Fixed word vectors, to which a two-layer BiLSTM adds what their neighbours say."""

    def __init__(self, words: int, width: int) -> None:
        super().__init__()
        self.width = width
        self.words = nn.Embedding(words, width).requires_grad_(False)
        self.lstm = nn.LSTM(width, 128, num_layers=2, bidirectional=True, batch_first=True)
        self.output = nn.Linear(256, width)

    @classmethod
    def over(cls, vectors: Tensor) -> Self:
        reader = cls(*vectors.shape)
        centred = vectors.detach() - vectors.detach().mean(0)
        reader.words.weight.copy_(centred / centred.std())
        return reader

    def forward(self, tokens: Tensor) -> Tensor:
        words, is_token = self.words(tokens.clamp(min=0)), tokens != PADDING
        return words[is_token] + self.output(lstm_states(self.lstm, words, is_token)[is_token])


def lstm_states(lstm: nn.LSTM, inputs: Tensor, is_token: Tensor) -> Tensor:
    packed = pack_padded_sequence(inputs, is_token.sum(1).cpu(), batch_first=True, enforce_sorted=False)
    return pad_packed_sequence(lstm(packed)[0], batch_first=True, total_length=inputs.shape[1])[0]


def _of_like_length(tokens: Tensor) -> Iterator[Tensor]:
    """A part ends once its padding would cost more than another call does."""
    lengths, start, padding = (tokens != PADDING).sum(1).tolist(), 0, 0
    for row, length in enumerate(lengths):
        padding += lengths[start] - length
        if padding > _MOST_PADDING or (row - start) * lengths[start] >= _MOST_TOKENS:
            yield tokens[start:row, : lengths[start]]
            start, padding = row, 0
    yield tokens[start:, : lengths[start]]
