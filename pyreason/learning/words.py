"""The words that nodes stand for, and their vectors."""

import os
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from pyreason.errors import InputError
from pyreason.kb.keeping import kept_arrays
from pyreason.kb.store import KnowledgeBase
from pyreason.learning.nodes import Nodes
from pyreason.matching.embeddings import FORMAT_VERSION, embeddings_of
from pyreason.matching.encoder import CONVERSION_VERSION, Encoder
from pyreason.matching.pairs import read_pairs
from pyreason.matching.vectors import Vectors
from pyreason.progress import progress_bar

_TEXTS_AT_ONCE = 2048


def read_labels(path: str | os.PathLike[str], kb: KnowledgeBase) -> dict[str, str]:
    """A node and its words on each row. A header or title does no harm, as it names no node."""
    labels = dict(read_pairs(Path(path)))
    if all(kb.symbols.find(node) is None for node in labels):
        raise InputError("it names no node of the knowledge base; each row holds a node, a tab and its words", path)
    return labels


def node_vectors(nodes: Nodes, encoder: Encoder, labels: Mapping[str, str]) -> Vectors:
    """A row for each node, from its label or else its own text."""
    if not labels:
        return np.concatenate([embeddings_of(nodes.kb, encoder).vectors, _encoded(nodes.unseen, encoder)])
    texts, rows = nodes.all_texts(), {node: row for row, node in enumerate(labels)}
    others = [text for text in texts if text not in rows]
    rows |= {text: row for row, text in enumerate(others, len(labels))}
    vectors = np.concatenate([_cached(list(labels.values()), encoder), _encoded(others, encoder)])
    return vectors[[rows[text] for text in texts]]


def _cached(texts: list[str], encoder: Encoder) -> Vectors:
    key = FORMAT_VERSION, CONVERSION_VERSION, encoder.fingerprint, texts
    return kept_arrays("labels", key, lambda: {"vectors": _encoded(texts, encoder)})["vectors"]


def _encoded(texts: list[str], encoder: Encoder) -> Vectors:
    parts = [encoder.encode([])]
    with progress_bar("embedding", len(texts), "node") as bar:
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            parts.append(encoder.encode(texts[start : start + _TEXTS_AT_ONCE]))
            bar.update(len(parts[-1]))
    return np.concatenate(parts)
