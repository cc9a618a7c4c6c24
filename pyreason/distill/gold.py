"""Learning from gold labels, which are often few enough to be learned by heart."""

import random
from pathlib import Path

import torch

from pyreason.distill.batches import Batcher
from pyreason.distill.lessons import Lesson
from pyreason.distill.settings import StudentSettings
from pyreason.distill.stages import train_stage
from pyreason.distill.student import Student

_FEWEST_HELD_OUT, _MOST_HELD_OUT = 16, 200
_SHARES = (1, 0.5, 0.25)


def learn_gold(student: Student, lessons: list[Lesson], settings: StudentSettings, folder: Path) -> int:
    """Keeps the share of the change in the weights that does best on a fifth of the lessons, if there are enough.

    Returns the number of lessons that were read, for either purpose.
    """
    network, shuffled = student.network, random.Random(settings.seed).sample(lessons, len(lessons))
    count = min(_MOST_HELD_OUT, len(lessons) // 5) if len(lessons) // 5 >= _FEWEST_HELD_OUT else 0
    trained = [own for own in network.parameters() if own.requires_grad]
    before = [own.detach().clone() for own in trained]
    read = train_stage("gold labels", network, Batcher(student.tokenizer, shuffled[count:]), settings, folder)
    if not count:
        return read
    after, held_out = [own.detach().clone() for own in trained], Batcher(student.tokenizer, shuffled[:count])

    @torch.no_grad()
    def keep(share: float) -> None:
        for own, old, new in zip(trained, before, after, strict=True):
            own.copy_(old.to(new.device).lerp(new, share))

    def loss_at(share: float) -> float:
        keep(share)
        return sum(len(places) * result["loss"].item() for places, result in network.rounded().applied(held_out))

    keep(min(_SHARES, key=loss_at))
    return read + count
