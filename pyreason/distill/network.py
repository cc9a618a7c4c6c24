"""A student's whole network. It reads each text once, and starts out as the cosine of two texts."""

import copy
from collections.abc import Sequence
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from pyreason.devices import has_fast_bfloat16
from pyreason.distill.batches import PADDING, Batcher
from pyreason.distill.expecting import Expecting
from pyreason.distill.heads import FEATURES, Comparison, Inference, Side
from pyreason.distill.label_file import Task
from pyreason.distill.readers import Recurrent, Transformer

_SHARPNESS = 10
_NO_CHOICE = -1e4


class Network(nn.Module):
    def __init__(
        self, reader: Transformer | Recurrent, is_esim: bool, task: Task, classes: int, marks: Sequence[int]
    ) -> None:
        """`marks` are the tokens that stand for no word."""
        super().__init__()
        self.reader = reader
        self.task = task
        self._marks = [PADDING, *marks]
        outputs = classes if task == "classification" else 1
        self.head = (Inference if is_esim else Comparison)(reader.width)
        self.output = nn.Linear(FEATURES, outputs)
        nn.init.zeros_(self.output.weight)
        nn.init.zeros_(self.output.bias)
        start = {"choice": 0.5, "similarity": 1 / _SHARPNESS, "classification": 0.0}[task]
        self.by_cosine = nn.Parameter(torch.full((outputs,), start))
        self.expecting: Expecting | None = None
        self.origin: Tensor
        self.register_buffer("origin", torch.zeros(reader.width))

    @torch.no_grad()
    def centre_on(self, tokens: Tensor) -> None:
        """Measure vectors from the mean of some texts. What all texts share is most of some encoders' vectors."""
        self.origin += _means(self.reader(tokens) - self.origin, tokens).mean(0)

    def forward(
        self, tokens: Tensor, given: Tensor, compared: Tensor, asked: Tensor, counts: Tensor, targets: Tensor
    ) -> dict[str, Tensor]:
        """`scores` has a row for each lesson. With targets, there is a `loss` too."""
        first, second = self._sides(tokens, given, compared)
        scores = _SHARPNESS * self.by_cosine * (first.centres * second.centres).sum(1, keepdim=True)
        if self.task == "similarity":
            both_ways = self.head(first, second, asked) + self.head(second, first, asked)
            scores = scores + self.output(both_ways) / _SHARPNESS**2
        else:
            scores = scores + self.output(self.head(first, second, asked))
        if self.expecting is not None:
            scores = scores + _SHARPNESS * self.expecting(first, second, asked, self.origin)
        if self.task == "choice":
            scores = pad_sequence(list(scores[:, 0].split(counts.tolist())), True, _NO_CHOICE)
        if not targets.numel():
            return {"scores": scores}
        loss = functional.mse_loss if self.task == "similarity" else functional.cross_entropy
        return {"loss": loss(scores, targets), "scores": scores}

    @torch.no_grad()
    def applied(self, batcher: Batcher) -> list[tuple[list[int], dict[str, Tensor]]]:
        """Each batch's places among the lessons, with its result."""
        self.eval()
        batches = ((places, batcher.tensors(places).items()) for places in batcher.in_order())
        device = self.origin.device
        return [(places, self(**{name: own.to(device) for name, own in batch})) for places, batch in batches]

    def rounded(self, for_training: bool = False) -> Self:
        """A twin that shares its weights, but has the encoder's fixed matrices in bfloat16 where that is fast.

        Autocast would round them anew for each few texts.
        """
        shared: dict[int, Any] = {id(own): own for own in self.parameters()}
        if isinstance(self.reader, Transformer) and has_fast_bfloat16(self.origin.device):
            for part in self.reader.modules():
                if isinstance(part, nn.Linear) and not (for_training and part.weight.requires_grad):
                    shared[id(part.weight)] = nn.Parameter(part.weight.detach().bfloat16(), requires_grad=False)
        return copy.deepcopy(self, shared)

    def _sides(self, tokens: Tensor, *chosen: Tensor) -> list[Side]:
        """Each side is padded to its own longest text, since choices are often much shorter than contexts."""
        vectors, counts = self.reader(tokens) - self.origin, (tokens != PADDING).sum(1)
        sizes, centres = vectors.norm(dim=1).clamp(min=1e-12), functional.normalize(_means(vectors, tokens))
        starts, sides = counts.cumsum(0) - counts, []
        for rows in chosen:
            own = tokens[rows, : int(counts[rows].max())]
            places = (starts[rows, None] + torch.arange(own.shape[1], device=own.device)) * (own != PADDING)
            padded = (each.index_select(0, places.flatten()).unflatten(0, own.shape) for each in (vectors, sizes))
            is_word = ~torch.isin(own, own.new_tensor(self._marks))
            sides.append(Side(own, next(padded), next(padded), is_word, centres.index_select(0, rows)))
        return sides


def _means(vectors: Tensor, tokens: Tensor) -> Tensor:
    counts = (tokens != PADDING).sum(1)
    sums = vectors.new_zeros(len(counts), vectors.shape[1]).index_add(0, torch.repeat_interleave(counts), vectors)
    return sums / counts[:, None]
