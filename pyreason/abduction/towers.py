"""Two small networks on top of the encoder, by which an event lies near its consequences."""

from torch import Tensor, nn
from torch.nn import functional

from pyreason.learning.contrast import Gated

_HIDDEN, _OUTPUT = 512, 128


class Towers(nn.Module):
    """Both read centred directions."""

    def __init__(self, dimension: int, relation_count: int) -> None:
        super().__init__()
        self.event = Gated(dimension, _HIDDEN, _OUTPUT, relation_count)
        self.answer = nn.Sequential(
            nn.Linear(dimension, _HIDDEN), nn.GELU(), nn.Linear(_HIDDEN, _OUTPUT + relation_count)
        )

    def predicted(self, events: Tensor, relations: Tensor) -> Tensor:
        return functional.normalize(
            self.event(functional.rms_norm(events, events.shape[1:]), relations).float(), dim=-1
        )

    def answers(self, tails: Tensor) -> tuple[Tensor, Tensor]:
        """Their vectors, and the logits of the relation that each is an answer to."""
        outputs = self.answer(tails * tails.shape[1] ** 0.5).float()
        return functional.normalize(outputs[:, :_OUTPUT]), outputs[:, _OUTPUT:]
