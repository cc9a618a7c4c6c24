"""A model of format 1 is one of today's that has one member and no reader, and whose newer weights are all 0."""

from typing import Any, TypeAlias

import torch
from torch import Tensor

from pyreason.learning.model.features import SUMMARY_WIDTH

Groups: TypeAlias = dict[str, dict[str, Tensor]]

_MOVED = ("widening", "narrowing", "gates", "shifts")


def upgraded_description(described: dict[str, Any]) -> dict[str, Any]:
    settings = described["settings"] | {"members": 1, "reader": None}
    return described | {"settings": settings, "stems": [], "reader_fingerprint": None, "read_width": 0}


def upgraded_tensors(old: Groups, shaped: Groups, dimension: int) -> Groups:
    """`shaped` has a tensor of the right shape for each of today's."""
    towers = {f"moving.{name}" if name.startswith(_MOVED) else name: own for name, own in old["towers"].items()}
    old = old | {"towers 0": towers}
    new = {group: {name: torch.zeros(own.shape) for name, own in shaped[group].items()} for group in shaped}
    new["ranker"]["spread"] += 1
    for group in new:
        for name, own in old[group].items():
            new[group][name][tuple(map(slice, own.shape))] = own
    spread, summarising = torch.full([dimension], dimension**-0.5), torch.zeros(dimension, SUMMARY_WIDTH)
    return new | {"scaling": {"centre": torch.zeros(dimension), "spread": spread, "summarising": summarising}}
