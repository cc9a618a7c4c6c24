"""The vectors of a knowledge base's symbols, and their index, on disk.

A file is named `START-STOP-DIGEST` after the symbols that it covers, and lies in a folder named after the encoder's
weights and the format. So nothing stale can be found, and what an interrupted run or an earlier import left is reused.
"""

import re
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import cast

import faiss
import numpy as np

from pyreason.kb.replacing import replacing
from pyreason.kb.store import KnowledgeBase
from pyreason.matching.encoder import CONVERSION_VERSION, Encoder
from pyreason.matching.index import EXACT_LIMIT, approximate_index
from pyreason.matching.vectors import Vectors
from pyreason.places import cache_folder, is_writable
from pyreason.progress import progress_bar

# Raise this when the files change, or the form in which `anonymous` hands texts to the encoder.
FORMAT_VERSION = 1
PART_SIZE = 4096


@dataclass(frozen=True)
class Embeddings:
    """One vector a symbol. A small knowledge base has no `index`. `encoded` counts the vectors that were not stored."""

    vectors: Vectors
    index: faiss.IndexIVF | None
    folder: Path | None
    encoded: int = 0


def embeddings_of(kb: KnowledgeBase, encoder: Encoder) -> Embeddings:
    """Map what is stored, first computing whatever is missing."""
    if kb.path is None or not len(kb.symbols):
        return Embeddings(encoder.encode(kb.symbols.texts(range(len(kb.symbols)))), None, None)
    version = f"{FORMAT_VERSION}.{CONVERSION_VERSION}-{encoder.fingerprint}"
    own = kb.path / "embeddings" / version
    cached = cache_folder() / "embeddings" / sha256(bytes(kb.path.resolve())).hexdigest()[:16] / version
    name = _name(kb, 0, len(kb.symbols))
    if stored := _stored(own, name) or _stored(cached, name):
        return stored
    from pyreason.matching.writing import sole_writer

    folder = own if is_writable(own) else cached
    with sole_writer(folder):
        return _stored(folder, name) or _computed(kb, encoder, folder, [*own.glob("*.npy"), *cached.glob("*.npy")])


def _name(kb: KnowledgeBase, start: int, stop: int) -> str:
    offsets = kb.columns["symbol_offsets"][start : stop + 1]
    digest = sha256(offsets.data)
    digest.update(kb.columns["symbol_bytes"][offsets[0] : offsets[-1]].data)
    return f"{start}-{stop}-{digest.hexdigest()[:24]}"


def _stored(folder: Path, name: str) -> Embeddings | None:
    vectors = _mapped(folder / f"{name}.npy")
    if vectors is None:
        return None
    if len(vectors) <= EXACT_LIMIT:
        return Embeddings(vectors, None, folder)
    try:
        return Embeddings(vectors, cast(faiss.IndexIVF, faiss.read_index(str(folder / f"{name}.faiss"))), folder)
    except RuntimeError:
        return None


def _mapped(file: Path) -> Vectors | None:
    """None if the file is missing or damaged, as it can be computed again."""
    try:
        return np.asarray(np.lib.format.open_memmap(file, mode="r"))
    except (OSError, ValueError):
        return None


def _computed(kb: KnowledgeBase, encoder: Encoder, folder: Path, leftovers: list[Path]) -> Embeddings:
    total, reusable = len(kb.symbols), _reusable_parts(kb, leftovers)
    parts, start, encoded = [], 0, 0
    with progress_bar("embedding", total, "node") as bar:
        while start < total:
            part = reusable.get(start)
            if part is None:
                stop = min(start + PART_SIZE, total)
                part = encoder.encode(kb.symbols.texts(range(start, stop)))
                _save(folder / f"{_name(kb, start, stop)}.npy", part)
                encoded += len(part)
            parts.append(part)
            start += len(part)
            bar.update(len(part))
        bar.set_description("indexing", refresh=False)
        name, vectors = _name(kb, 0, total), np.concatenate(parts)
        _save(folder / f"{name}.npy", vectors)
        index = approximate_index(vectors) if total > EXACT_LIMIT else None
        if index is not None:
            with replacing(folder / f"{name}.faiss") as stream:
                stream.write(faiss.serialize_index(index).data)
    for file in [*folder.glob("*.npy"), *folder.glob("*.faiss")]:
        if file.stem != name:
            file.unlink()
    return Embeddings(vectors, index, folder, encoded)


def _reusable_parts(kb: KnowledgeBase, files: list[Path]) -> dict[int, Vectors]:
    """The longest run of stored vectors from each start."""
    parts: dict[int, Vectors] = {}
    for file in files:
        span = re.match(r"(\d+)-(\d+)-", file.name)
        start, stop = map(int, span.groups()) if span else (0, 0)
        if start < stop <= len(kb.symbols) and file.stem == _name(kb, start, stop):
            part = _mapped(file)
            if part is not None and len(parts.get(start, ())) < len(part) == stop - start:
                parts[start] = part
    return parts


def _save(file: Path, vectors: Vectors) -> None:
    with replacing(file) as stream:
        np.save(stream, vectors, allow_pickle=False)
