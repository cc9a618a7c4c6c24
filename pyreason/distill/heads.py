"""The networks that turn the token vectors of two texts into features of the pair."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from pyreason.distill.batches import PADDING
from pyreason.distill.readers import lstm_states

_HIDDEN = 128
_ECHO_GAIN = 5
FEATURES = 4 * _HIDDEN


class Side(NamedTuple):
    """One text of each pair. `is_word` leaves out padding and marks such as [CLS]. `centres` are of length 1.

    `sizes` are the lengths of `vectors`. Those of padding mean nothing.
    """

    tokens: Tensor
    vectors: Tensor
    sizes: Tensor
    is_word: Tensor
    centres: Tensor

    @property
    def is_token(self) -> Tensor:
        return self.tokens != PADDING

    def total(self, is_counted: Tensor) -> Tensor:
        return (is_counted[:, None].float() @ self.vectors)[:, 0]


class Comparison(nn.Module):
    """Each word of the second text is judged by its vector, and by how it echoes the first text and the question."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.scale = (width / 2) ** 0.5
        self.whole = nn.Linear(4 * width, 2 * _HIDDEN)
        self.word = nn.Linear(width, _HIDDEN)
        self.setting = nn.Linear(2 * width, _HIDDEN)
        self.echoes = nn.Linear(7, _HIDDEN)

    def forward(self, given: Side, compared: Side, asked: Tensor) -> Tensor:
        is_asked, question = question_in(given, asked)
        topic, answer = self.scale * given.centres, self.scale * compared.centres
        setting = torch.cat([topic, self.scale * question], 1)
        whole = functional.gelu(self.whole(torch.cat([setting, answer, topic * answer], 1)))
        words = compared.vectors / compared.sizes[..., None]
        echoes = _ECHO_GAIN * self.echoes(_echoes(given, compared, words, is_asked))
        hidden = functional.gelu(self.word(self.scale * words) + echoes + self.setting(setting)[:, None])
        hidden = hidden * compared.is_word[..., None]
        counts = compared.is_word.sum(1, keepdim=True).clamp(min=1)
        # Short texts differ much by their length. In a long one, a sum would drown the other features.
        return torch.cat([whole, hidden.sum(1) / counts.sqrt().clamp(min=counts / 4), hidden.amax(1)], 1)


class Inference(nn.Module):
    """ESIM, of Chen et al. 2017: soft alignment both ways, a second BiLSTM over the differences, and pooling."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.narrow = nn.Linear(width, _HIDDEN)
        self.project = nn.Linear(4 * _HIDDEN, _HIDDEN)
        self.compose = nn.LSTM(_HIDDEN, _HIDDEN // 2, bidirectional=True, batch_first=True)
        self.mix = nn.Linear(FEATURES, FEATURES)

    def forward(self, given: Side, compared: Side, asked: Tensor) -> Tensor:
        affinities = given.vectors @ compared.vectors.mT / given.vectors.shape[2] ** 0.5
        first, second = self.narrow(given.vectors), self.narrow(compared.vectors)
        for_first = affinities.masked_fill(~compared.is_token[:, None], -torch.inf).softmax(2) @ second
        for_second = affinities.mT.masked_fill(~given.is_token[:, None], -torch.inf).softmax(2) @ first
        pooled = [*self._pooled(first, for_first, given.is_token), *self._pooled(second, for_second, compared.is_token)]
        return self.mix(torch.cat(pooled, 1)).tanh()

    def _pooled(self, own: Tensor, aligned: Tensor, is_token: Tensor) -> tuple[Tensor, Tensor]:
        enhanced = self.project(torch.cat([own, aligned, own - aligned, own * aligned], 2)).relu()
        states = lstm_states(self.compose, enhanced, is_token)
        return states.sum(1) / is_token.sum(1, keepdim=True), states.masked_fill(~is_token[..., None], -1).amax(1)


def question_in(given: Side, asked: Tensor) -> tuple[Tensor, Tensor]:
    """Which tokens are the last `asked` words, and the direction of what they add to the whole text."""
    is_asked = given.is_word & (given.is_word.cumsum(1) > given.is_word.sum(1, keepdim=True) - asked[:, None])
    total = given.total(is_asked)
    return is_asked, functional.normalize(total - given.centres * (total * given.centres).sum(1, keepdim=True))


def _echoes(given: Side, compared: Side, words: Tensor, is_asked: Tensor) -> Tensor:
    """The cosines are scaled to about the spread of the flags."""
    cosines = (words @ given.vectors.mT) * (given.is_word / given.sizes)[:, None]
    mean = cosines.sum(2) / given.is_word.sum(1, keepdim=True).clamp(min=1)
    with_centre = (words @ given.centres[..., None])[..., 0]
    is_same, is_first = compared.tokens[..., None] == given.tokens[:, None], compared.is_word.cumsum(1) == 1
    in_story, in_question = ((is_same & part[:, None]).any(2) for part in (~is_asked, is_asked))
    flags = [flag.float() for flag in (is_first, in_story, in_question, in_question & ~is_first)]
    return torch.stack([3 * cosines.amax(2), 6 * mean, 3 * with_centre, *flags], 2)
