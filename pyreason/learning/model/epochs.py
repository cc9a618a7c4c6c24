"""The training loop that all networks share: it averages weights, stops early, and resumes where it was stopped."""

import copy
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from pyreason.learning.model.tensors import read_tensors, write_tensors
from pyreason.progress import progress_bar

Network = TypeVar("Network", bound=nn.Module)

_PATIENCE = 2
_STEPS_BETWEEN_AVERAGES = 5


@dataclass(frozen=True)
class Stage(Generic[Network]):
    """`losses` gives an epoch's batches, and `quality` is higher for a better network; without it, the last is best."""

    name: str
    epochs: int
    learning_rate: float
    losses: Callable[[Network, np.random.Generator], Iterable[Tensor]]
    quality: Callable[[Network], float] | None
    averaging: float = 0.1


class Trainer:
    """A checkpoint is used only if it has the same `signature`, which names all that the result depends on."""

    def __init__(self, folder: Path, signature: str, seed: int, report: Callable[[str], None]) -> None:
        self._folder = folder
        self._signature = signature
        self._seed = seed
        self._report = report

    def fit(self, network: Network, stage: Stage[Network]) -> Network:
        optimiser = torch.optim.AdamW(network.parameters(), stage.learning_rate, weight_decay=0.02, fused=True)
        average, best = copy.deepcopy(network).eval(), copy.deepcopy(network).eval()
        networks = {"network": network, "average": average, "best": best}
        path = self._folder / f"{stage.name}.checkpoint"
        history = self._restore(path, networks, optimiser)
        with progress_bar(stage.name, stage.epochs, "epoch") as bar:
            bar.update(len(history))
            while len(history) < stage.epochs and len(history) - 1 - np.argmax(history or [0]) < _PATIENCE:
                self._run_epoch(network.train(), average, optimiser, stage, len(history))
                with torch.no_grad():
                    history.append(stage.quality(average) if stage.quality else len(history))
                if np.argmax(history) == len(history) - 1:
                    best.load_state_dict(average.state_dict())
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

    def discard_checkpoints(self) -> None:
        for path in self._folder.glob("*.checkpoint"):
            path.unlink()

    def _run_epoch(
        self, network: Network, average: Network, optimiser: torch.optim.Optimizer, stage: Stage[Network], epoch: int
    ) -> None:
        random = np.random.default_rng([self._seed, epoch, *stage.name.encode()])
        torch.manual_seed(int(random.integers(2**31)))
        step = 0
        for step, loss in enumerate(stage.losses(network, random), 1):
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            if step % _STEPS_BETWEEN_AVERAGES == 0:
                _blend(average, network, stage.averaging)
        # An epoch of few steps must move the average too.
        _blend(average, network, max(stage.averaging, 1 - step / 50))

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


@torch.no_grad()
def _blend(average: nn.Module, network: nn.Module, share: float) -> None:
    for old, new in zip(average.parameters(), network.parameters(), strict=True):
        old.lerp_(new, share)
