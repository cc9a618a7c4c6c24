"""The vectors of a knowledge base's symbols, and their index, on disk.

A file is named `START-STOP-DIGEST` after the symbols that it covers, and lies in a folder named after the encoder's
weights and the format. So nothing stale can be found, and what an interrupted run or an earlier import left is reused.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pyreason.kb.store import KnowledgeBase
from pyreason.matching.array_files import mapped, save_array
from pyreason.matching.encoder import CONVERSION_VERSION, Encoder
from pyreason.matching.vectors import Vectors
from pyreason.places import cache_folder, is_writable
from pyreason.progress import progress_bar

if TYPE_CHECKING:
    import faiss

# Raise this when the files change, or the form in which `anonymous` hands texts to the encoder.
FORMAT_VERSION = 1
PART_SIZE = 4096


@dataclass(frozen=True)
class Embeddings:
    """One vector a symbol. `encoded` counts those that were not stored. The last of `index_files` can be written."""

    vectors: Vectors
    folder: Path | None = None
    index_files: tuple[Path, ...] = ()
    encoded: int = 0

    @cached_property
    def index(self) -> "faiss.IndexIVF | None":
        """Read or built when it is first needed. A small knowledge base has none."""
        from pyreason.matching.index import EXACT_LIMIT, kept_index

        is_indexed = self.index_files and len(self.vectors) > EXACT_LIMIT
        return kept_index(self.vectors, self.index_files) if is_indexed else None


def embeddings_of(kb: KnowledgeBase, encoder: Encoder) -> Embeddings:
    """Map what is stored, first computing whatever is missing."""
    if kb.path is None or not len(kb.symbols):
        return Embeddings(encoder.encode(kb.symbols.texts(range(len(kb.symbols)))))
    version = f"{FORMAT_VERSION}.{CONVERSION_VERSION}-{encoder.fingerprint}"
    own = kb.path / "embeddings" / version
    cached = cache_folder() / "embeddings" / sha256(bytes(kb.path.resolve())).hexdigest()[:16] / version
    name, folder = _name(kb, 0, len(kb.symbols)), own if is_writable(own) else cached
    index_files = tuple(place / f"{name}.faiss" for place in (own, cached, folder))
    for place in (own, cached):
        if (vectors := mapped(place / f"{name}.npy")) is not None:
            return Embeddings(vectors, place, index_files)
    from pyreason.matching.writing import sole_writer

    with sole_writer(folder):
        vectors, encoded = _computed(kb, encoder, folder, [*own.glob("*.npy"), *cached.glob("*.npy")])
    return Embeddings(vectors, folder, index_files, encoded)


def _name(kb: KnowledgeBase, start: int, stop: int) -> str:
    offsets = kb.columns["symbol_offsets"][start : stop + 1]
    digest = sha256(offsets.data)
    digest.update(kb.columns["symbol_bytes"][offsets[0] : offsets[-1]].data)
    return f"{start}-{stop}-{digest.hexdigest()[:24]}"


def _computed(kb: KnowledgeBase, encoder: Encoder, folder: Path, leftovers: list[Path]) -> tuple[Vectors, int]:
    """With how many were new."""
    total, reusable = len(kb.symbols), _reusable_parts(kb, leftovers)
    parts, start, encoded = [], 0, 0
    with progress_bar("embedding", total, "node") as bar:
        while start < total:
            part = reusable.get(start)
            if part is None:
                stop = min(start + PART_SIZE, total)
                part = encoder.encode(kb.symbols.texts(range(start, stop)))
                save_array(folder / f"{_name(kb, start, stop)}.npy", part)
                encoded += len(part)
            parts.append(part)
            start += len(part)
            bar.update(len(part))
    name, vectors = _name(kb, 0, total), np.concatenate(parts)
    save_array(folder / f"{name}.npy", vectors)
    for file in [*folder.glob("*.npy"), *folder.glob("*.faiss")]:
        if file.stem != name:
            file.unlink()
    return vectors, encoded


def _reusable_parts(kb: KnowledgeBase, files: list[Path]) -> dict[int, Vectors]:
    """The longest run of stored vectors from each start."""
    parts: dict[int, Vectors] = {}
    for file in files:
        span = re.match(r"(\d+)-(\d+)-", file.name)
        start, stop = map(int, span.groups()) if span else (0, 0)
        if start < stop <= len(kb.symbols) and file.stem == _name(kb, start, stop):
            part = mapped(file)
            if part is not None and len(parts.get(start, ())) < len(part) == stop - start:
                parts[start] = part
    return parts
