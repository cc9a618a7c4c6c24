"""What is built on first use, and kept in the cache folder."""

import io
from collections.abc import Callable, Mapping
from hashlib import sha256
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from pyreason.kb.replacing import replacing
from pyreason.places import cache_folder

# Raise this when what is kept changes, in form or content.
FORMAT_VERSION = 1


def kept_file(name: str, key: object, build: Callable[[], bytes]) -> Path:
    """`key` holds all that the content depends on."""
    path = cache_folder() / "kept" / f"{FORMAT_VERSION}-{sha256(repr(key).encode()).hexdigest()[:16]}" / name
    if not path.exists():
        content = build()
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as stream:
            stream.write(content)
    return path


def kept_arrays(name: str, key: object, build: Callable[[], Mapping[str, np.ndarray]]) -> dict[str, np.ndarray]:
    def packed() -> bytes:
        np.savez(stream := io.BytesIO(), allow_pickle=False, **build())
        return stream.getvalue()

    path = kept_file(f"{name}.npz", key, packed)
    try:
        return dict(np.load(io.BytesIO(path.read_bytes())))
    except (ValueError, EOFError, BadZipFile):
        path.unlink()
        return dict(build())
