"""Large arrays that can be computed again, and are mapped from their files."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyreason.kb.replacing import replacing


def mapped(file: Path) -> NDArray[Any] | None:
    """None if the file is missing or damaged."""
    try:
        return np.asarray(np.lib.format.open_memmap(file, mode="r"))
    except (OSError, ValueError):
        return None


def save_array(file: Path, array: NDArray[Any]) -> None:
    with replacing(file) as stream:
        np.save(stream, array, allow_pickle=False)
