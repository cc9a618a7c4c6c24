"""A student's whole network. It reads each text once, and starts out as the cosine of two texts."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from pyreason.distill.batches import PADDING, Batcher
from pyreason.distill.heads import FEATURES, Comparison, Inference, Side
from pyreason.distill.label_file import Task
from pyreason.distill.readers import Recurrent, Transformer, rounded_once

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
        self.origin: Tensor
        self.register_buffer("origin", torch.zeros(reader.width))

    @torch.no_grad()
    def centre_on(self, tokens: Tensor) -> None:
        """Measure vectors from the mean of some texts. What all texts share is most of some encoders' vectors."""
        self.origin += _means(self.read(tokens).vectors, tokens).mean(0)

    def forward(
        self, tokens: Tensor, given: Tensor, compared: Tensor, asked: Tensor, counts: Tensor, targets: Tensor
    ) -> dict[str, Tensor]:
        """`scores` has a row for each lesson. With targets, there is a `loss` too."""
        texts = self.read(tokens)
        first, second = texts.take(given), texts.take(compared)
        scores = _SHARPNESS * self.by_cosine * (first.centres * second.centres).sum(1, keepdim=True)
        if self.task == "similarity":
            both_ways = self.head(first, second, asked) + self.head(second, first, asked)
            scores = scores + self.output(both_ways) / _SHARPNESS**2
        else:
            scores = scores + self.output(self.head(first, second, asked))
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
        with rounded_once(self.reader):
            batches = ((places, batcher.tensors(places).items()) for places in batcher.in_order())
            device = self.origin.device
            return [(places, self(**{name: own.to(device) for name, own in batch})) for places, batch in batches]

    def read(self, tokens: Tensor) -> Side:
        vectors = self.reader(tokens) - self.origin
        centres = functional.normalize(_means(vectors, tokens))
        return Side(tokens, vectors, ~torch.isin(tokens, tokens.new_tensor(self._marks)), centres)


def _means(vectors: Tensor, tokens: Tensor) -> Tensor:
    is_token = (tokens != PADDING)[..., None]
    return (vectors * is_token).sum(1) / is_token.sum(1)
