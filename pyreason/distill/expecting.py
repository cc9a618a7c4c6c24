"""The part of a student that knows what events lead to: the networks that its teacher trained on a knowledge base."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from pyreason.abduction.towers import Towers
from pyreason.distill.heads import Side, question_in

_STARTING_WEIGHTS = 0.4, 0.15


class Expecting(nn.Module):
    """`towers` stay fixed. It learns which relations a question asks for, and how much their two verdicts count."""

    def __init__(self, width: int, relation_count: int) -> None:
        super().__init__()
        self.towers = Towers(width, relation_count).requires_grad_(False)
        self.centre = nn.Parameter(torch.zeros(width), requires_grad=False)
        self.relations = nn.Linear(2 * width, 2 * relation_count)
        nn.init.zeros_(self.relations.weight)
        nn.init.zeros_(self.relations.bias)
        self.weights = nn.Parameter(torch.tensor(_STARTING_WEIGHTS))

    def forward(self, given: Side, compared: Side, asked: Tensor, origin: Tensor) -> Tensor:
        """A score for each pair. `origin` is what was taken from the encoder's vectors."""
        is_asked, question = question_in(given, asked)
        story = self._direction(given, given.is_token & ~is_asked, origin)
        answers, kinds = self.towers.answers(self._direction(compared, compared.is_token, origin))
        predicted = self.towers.predicted(story[:, None], torch.arange(kinds.shape[1], device=kinds.device))
        verdicts = torch.stack([(predicted @ answers[..., None])[..., 0], kinds.softmax(1)], 1)
        wording = torch.cat([functional.normalize(given.total(is_asked)), question], 1) * (len(origin) / 2) ** 0.5
        shares = self.relations(wording).view_as(verdicts).softmax(2)
        return (verdicts * shares).sum(2) @ self.weights[:, None]

    def _direction(self, side: Side, is_read: Tensor, origin: Tensor) -> Tensor:
        """As the towers were trained to read a text."""
        mean = side.total(is_read) / is_read.sum(1, keepdim=True).clamp(min=1)
        return functional.normalize(functional.normalize(mean + origin) - self.centre)
