"""Facts that a knowledge base is tested on, in one numbering with its own."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, TypeAlias

import numpy as np

from pyreason.errors import InputError
from pyreason.kb.importing import import_files
from pyreason.kb.store import KnowledgeBase
from pyreason.learning.graph import Graph, Triples
from pyreason.learning.nodes import Nodes

File: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True)
class HeldOut:
    """`graph` has the knowledge base's facts, and room for the nodes and relations of all the files."""

    nodes: Nodes
    graph: Graph
    tested: Triples
    known: Graph
    """All that is true: stored, tested, or in another file."""


class _Table(NamedTuple):
    texts: list[str]
    relations: tuple[str, ...]
    facts: Triples


def read_held_out(kb: KnowledgeBase, test: File, known: Sequence[File], columns: str | None) -> HeldOut:
    """The files are read as `kb import` reads them."""
    tables = [_read(file, kb, columns) for file in (test, *known)]
    nodes = Nodes(kb, (text for table in tables for text in table.texts))
    relations = list(dict.fromkeys([*kb.relations, *(name for table in tables for name in table.relations)]))
    graph = Graph.of(kb, len(nodes), relations)
    parts = []
    for texts, names, facts in tables:
        ids, numbers = nodes.ids(texts), np.array([relations.index(name) for name in names])
        parts.append(Triples(ids[facts.heads], numbers[facts.relations], ids[facts.tails]))
    everything = Triples(*map(np.concatenate, zip(graph.facts, *parts, strict=True)))
    certain = np.ones(len(everything.heads))
    return HeldOut(nodes, graph, parts[0], Graph(len(nodes), relations, everything, certain, certain))


def _read(file: File, kb: KnowledgeBase, columns: str | None) -> _Table:
    with TemporaryDirectory() as folder:
        import_files([file], folder, columns)
        imported = KnowledgeBase.open(folder)
        graph = Graph.of(imported)
        table = _Table(imported.symbols.texts(range(graph.node_count)), graph.relations, graph.facts)
    if kb.relations.keys().isdisjoint(table.relations):
        cause = f"the knowledge base has none of its relations, such as {table.relations[0]}"
        raise InputError(f"{cause}; --columns says how a table is laid out", Path(file))
    return table
