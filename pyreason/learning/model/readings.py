"""What a model makes of each node. For a knowledge base's nodes that takes seconds, so it is kept in the cache."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from pyreason.matching.array_files import mapped, save_array
from pyreason.matching.vectors import Matrix
from pyreason.matching.writing import sole_writer
from pyreason.places import cache_folder
from pyreason.recipes import digest

# Raise this when the same model and facts come to give other vectors.
_VERSION = 1


class Readings(NamedTuple):
    """A row for each node. `read` has the reader's vectors, shortened, or the encoder's."""

    tuned: Matrix
    read: Matrix

    def followed_by(self, more: "Readings") -> "Readings":
        return Readings(*map(np.concatenate, zip(self, more, strict=True)))


def kept_readings(owner: object, key: object, compute: Callable[[], Readings]) -> Readings:
    """`key` holds all that they depend on. They are large, so an `owner` keeps only those of its latest key."""
    folder = cache_folder() / "readings" / digest(owner)
    files = [folder / f"{digest((_VERSION, key))}-{name}.npy" for name in Readings._fields]
    tuned, read = map(mapped, files)
    if tuned is not None and read is not None:
        return Readings(tuned, read)
    readings = compute()
    # A cache that is full or read-only costs only time.
    with suppress(OSError), sole_writer(folder):
        for stale in set(folder.glob("*.npy")) - set(files):
            stale.unlink()
        for file, vectors in zip(files, readings, strict=True):
            save_array(file, vectors)
    return readings
