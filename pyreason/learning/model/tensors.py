"""Between NumPy and torch, and tensors on disk."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits
from torch import Tensor

from pyreason.arrays import Ints
from pyreason.devices import best_device, has_fast_bfloat16
from pyreason.errors import InputError
from pyreason.kb.replacing import replacing

FORMAT_VERSION = 2
_ROWS_AT_ONCE = 1024
_KEY = "pyreason"


def on_device(array: NDArray[Any]) -> Tensor:
    return torch.as_tensor(np.ascontiguousarray(array), device=best_device())


def as_array(tensor: Tensor) -> NDArray[Any]:
    return tensor.detach().float().cpu().numpy()


def rows_of(tensor: Tensor, rows: NDArray[Any]) -> Tensor:
    """Unlike indexing, it adds up gradients in the same order on any number of threads."""
    return tensor.index_select(0, on_device(rows))


def in_pieces(rows: Ints) -> list[Ints]:
    return np.split(rows, range(_ROWS_AT_ONCE, len(rows), _ROWS_AT_ONCE))


def fast_type() -> torch.dtype:
    return torch.bfloat16 if has_fast_bfloat16(best_device()) else torch.float32


class Table:
    """Vectors that are multiplied with many others, to two or three digits where that is faster."""

    def __init__(self, vectors: NDArray[Any]) -> None:
        self._vectors = torch.tensor(vectors, dtype=fast_type(), device=best_device())

    def products(self, others: NDArray[Any]) -> NDArray[np.float32]:
        """A row for each of `others`. It is filled in pieces, since torch's large temporaries fragment the heap."""
        given, found = (
            on_device(others).to(self._vectors.dtype),
            np.empty((len(others), len(self._vectors)), np.float32),
        )
        pieces = self._vectors.split(_ROWS_AT_ONCE), torch.from_numpy(found).split(_ROWS_AT_ONCE, 1)
        for vectors, columns in zip(*pieces, strict=True):
            columns.copy_(given @ vectors.T)
        return found


@contextmanager
def one_thread() -> Iterator[None]:
    """The networks are small. More threads spin while they wait for each other, and make sums depend on the machine."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with threadpool_limits(1, "blas"):
            yield
    finally:
        torch.set_num_threads(before)


def write_tensors(path: Path, header: Mapping[str, Any], groups: Mapping[str, Mapping[str, Tensor]]) -> None:
    flat = {f"{group}/{name}": value.cpu().contiguous() for group in groups for name, value in groups[group].items()}
    with replacing(path) as stream:
        stream.write(safetensors.torch.save(flat, {_KEY: json.dumps({"version": FORMAT_VERSION, **header})}))


def tensors_digest(header: Mapping[str, Any], groups: Mapping[str, Mapping[str, Tensor]]) -> str:
    digest = sha256(json.dumps(header).encode())
    for tensor in (tensor for group in groups.values() for tensor in group.values()):
        digest.update(tensor.numpy().data)
    return digest.hexdigest()


def is_own_file(path: Path) -> bool:
    """Other libraries use the same format, and the same names."""
    try:
        with safetensors.safe_open(path, "pt") as file:
            return _KEY in (file.metadata() or {})
    except safetensors.SafetensorError:
        return False


def read_tensors(path: Path) -> tuple[dict[str, Any], dict[str, dict[str, Tensor]]]:
    groups: dict[str, dict[str, Tensor]] = {}
    try:
        with safetensors.safe_open(path, "pt") as file:
            header = json.loads((file.metadata() or {})[_KEY])
            for key in file.keys():  # noqa: SIM118
                group, _, name = key.partition("/")
                groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
    except (safetensors.SafetensorError, KeyError, ValueError) as error:
        raise InputError("it is cut short, damaged or not pyreason's; train again into a new folder", path) from error
    if header["version"] > FORMAT_VERSION:
        cause = f"it has format {header['version']}, and this pyreason reads up to {FORMAT_VERSION}"
        raise InputError(f"{cause}; upgrade pyreason", path)
    return header, groups
