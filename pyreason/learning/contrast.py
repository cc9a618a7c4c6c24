"""A layer and an optimiser that the networks trained by contrast share."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from pyreason.devices import mixed_precision
from pyreason.progress import progress_bar


class Gated(nn.Module):
    """Two layers that all relations share. Each relation scales and shifts the hidden one in its own way."""

    def __init__(self, inputs: int, hidden: int, outputs: int, relation_count: int) -> None:
        super().__init__()
        self.widening = nn.Linear(inputs, hidden)
        self.narrowing = nn.Linear(hidden, outputs)
        self.gates = nn.Parameter(torch.ones(relation_count, hidden))
        self.shifts = nn.Parameter(torch.randn(relation_count, hidden) / 2)

    def forward(self, vectors: Tensor, relations: Tensor) -> Tensor:
        hidden = self.widening(vectors)
        gates, shifts = (table.to(hidden.dtype).index_select(0, relations) for table in (self.gates, self.shifts))
        return self.narrowing(functional.gelu(torch.addcmul(shifts, hidden, gates)))


class Descent:
    """AdamW, with a learning rate that rises over the first tenth of the training and then falls to nothing."""

    def __init__(self, network: nn.Module, learning_rate: float, weight_decay: float) -> None:
        self.optimiser = torch.optim.AdamW(network.parameters(), learning_rate, weight_decay=weight_decay, fused=True)
        self._learning_rate = learning_rate
        self._device = next(network.parameters()).device

    def step(self, loss: Callable[[], Tensor], progress: float) -> None:
        """`progress` lies between 0 and 1. The loss is computed in bfloat16 where that is faster."""
        self.optimiser.param_groups[0]["lr"] = self._learning_rate * min(10 * progress, (1 - progress) / 0.9)
        with mixed_precision(self._device):
            value = loss()
        torch.autograd.backward(value)
        self.optimiser.step()
        self.optimiser.zero_grad()

    def run(self, loss: Callable[[], Tensor], steps: int, description: str) -> None:
        """A whole training, where each call of `loss` draws a batch."""
        with progress_bar(description, steps, "step") as bar:
            for step in range(steps):
                self.step(loss, (step + 0.5) / steps)
                bar.update()
