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
    left_out: dict[str, int]
    """The rows of the test file that state no fact, by reason."""


class _Table(NamedTuple):
    texts: list[str]
    relations: tuple[str, ...]
    facts: Triples
    left_out: dict[str, int]


def read_held_out(kb: KnowledgeBase, test: File, known: Sequence[File], columns: str | None) -> HeldOut:
    """The files are read as `kb import` reads them."""
    tables = [_read(file, kb, columns) for file in (test, *known)]
    nodes = Nodes(kb, (text for table in tables for text in table.texts))
    relations = list(dict.fromkeys([*kb.relations, *(name for table in tables for name in table.relations)]))
    graph = Graph.of(kb, len(nodes), relations)
    parts = []
    for texts, names, facts, _ in tables:
        ids, numbers = nodes.ids(texts), np.array([relations.index(name) for name in names])
        parts.append(Triples(ids[facts.heads], numbers[facts.relations], ids[facts.tails]))
    return HeldOut(nodes, graph, parts[0], graph.knowing(*parts), tables[0].left_out)


def _read(file: File, kb: KnowledgeBase, columns: str | None) -> _Table:
    with TemporaryDirectory() as folder:
        left_out = import_files([file], folder, columns).left_out
        imported = KnowledgeBase.open(folder)
        graph = Graph.of(imported)
        texts = [_as_stored(text, kb) for text in imported.symbols.texts(range(graph.node_count))]
        table = _Table(texts, graph.relations, graph.facts, left_out)
    if kb.relations.keys().isdisjoint(table.relations):
        cause = f"the knowledge base has none of its relations, such as {table.relations[0]}"
        raise InputError(f"{cause}; --columns says how a table is laid out", Path(file))
    return table


def _as_stored(text: str, kb: KnowledgeBase) -> str:
    """A file's relations decide whether its underscores are spaces, so two parts of one data set may differ."""
    spellings = text, text.replace(" ", "_"), text.replace("_", " ")
    return next((spelling for spelling in spellings if kb.symbols.find(spelling) is not None), text)
