"""The training loop that all networks share: it stops early, and resumes where it was stopped."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from pyreason.learning.contrast import Descent
from pyreason.learning.model.tensors import read_tensors, write_tensors
from pyreason.progress import progress_bar

Network = TypeVar("Network", bound=nn.Module)

_PATIENCE = 3
_WEIGHT_DECAY = 0.03


@dataclass(frozen=True)
class Stage(Generic[Network]):
    """`losses` gives an epoch's batches, and `quality` is higher for a better network; without it, the last is best."""

    name: str
    epochs: int
    learning_rate: float
    losses: Callable[[Network, np.random.Generator], Sequence[Callable[[], Tensor]]]
    quality: Callable[[Network], float] | None


class Trainer:
    """A checkpoint is used only if it has the same `signature`, which names all that the result depends on."""

    def __init__(self, folder: Path, signature: str, seed: int, report: Callable[[str], None]) -> None:
        self._folder = folder
        self._signature = signature
        self._seed = seed
        self._report = report

    def fit(self, network: Network, stage: Stage[Network]) -> Network:
        descent, best = Descent(network, stage.learning_rate, _WEIGHT_DECAY), copy.deepcopy(network).eval()
        networks, optimiser = {"network": network, "best": best}, descent.optimiser
        path = self._folder / f"{stage.name}.checkpoint"
        history = self._restore(path, networks, optimiser)
        with progress_bar(stage.name, stage.epochs, "epoch") as bar:
            bar.update(len(history))
            while len(history) < stage.epochs and len(history) - 1 - np.argmax(history or [0]) < _PATIENCE:
                self._run_epoch(network.train(), descent, stage, len(history))
                with torch.no_grad():
                    history.append(stage.quality(network.eval()) if stage.quality else len(history))
                if np.argmax(history) == len(history) - 1:
                    best.load_state_dict(network.state_dict())
                groups = {name: own.state_dict() for name, own in networks.items()}
                groups |= {str(number): state for number, state in optimiser.state_dict()["state"].items()}
                write_tensors(path, {"signature": self._signature, "history": history}, groups)
                bar.update()
        if stage.quality:
            epoch = int(np.argmax(history))
            self._report(
                f"{stage.name}: validation MRR {100 * history[epoch]:.1f} at epoch {epoch + 1} of {len(history)}"
            )
        return best

    def _run_epoch(self, network: Network, descent: Descent, stage: Stage[Network], epoch: int) -> None:
        random = np.random.default_rng([self._seed, epoch, *stage.name.encode()])
        torch.manual_seed(int(random.integers(2**31)))
        losses = stage.losses(network, random)
        for step, loss in enumerate(losses):
            descent.step(loss, (epoch + (step + 0.5) / len(losses)) / stage.epochs)

    def _restore(self, path: Path, networks: dict[str, Network], optimiser: torch.optim.Optimizer) -> list[float]:
        if not path.exists():
            return []
        header, groups = read_tensors(path)
        if header["signature"] != self._signature:
            return []
        for name, network in networks.items():
            network.load_state_dict(groups.pop(name))
        optimiser.load_state_dict(optimiser.state_dict() | {"state": {int(key): own for key, own in groups.items()}})
        self._report(f"{path.stem}: resuming after epoch {len(header['history'])}")
        return header["history"]
