"""What a knowledge base holds: its sizes, and the nodes that contain a text."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from pyreason.errors import InputError
from pyreason.kb.arrow import as_arrow, as_mask, as_numpy
from pyreason.kb.building import symbol_array
from pyreason.kb.store import KnowledgeBase
from pyreason.kb.summary import counted
from pyreason.language.terms import Compound
from pyreason.language.writing import atom_text


@dataclass(frozen=True)
class Overview:
    """`relations` and `files` count facts, most first."""

    kb: str
    facts: int
    nodes: int
    relations: dict[str, int]
    files: dict[str, int]

    def __str__(self) -> str:
        sizes = f"{counted(self.facts, 'fact')}, {counted(self.nodes, 'node')}"
        lines = [f"{self.kb}: {sizes}, {counted(len(self.relations), 'relation')}", "relations:"]
        lines += [f"{facts:>11,}  {atom_text(name)}/2" for name, facts in self.relations.items()]
        lines += ["files:", *(f"{facts:>11,}  {name}" for name, facts in self.files.items())]
        return "\n".join(lines)


@dataclass(frozen=True)
class StoredFact:
    goal: str
    probability: float
    source: str


@dataclass(frozen=True)
class FoundNode:
    """`facts` counts all that the node is in, and `strongest` shows the first few."""

    text: str
    facts: int
    strongest: list[StoredFact]


@dataclass(frozen=True)
class SearchResult:
    total: int
    nodes: list[FoundNode]

    def __str__(self) -> str:
        lines = []
        for node in self.nodes:
            lines.append(f"{atom_text(node.text)}: {counted(node.facts, 'fact')}")
            lines += [f"  {fact.probability:.2f}  {fact.goal}  [{fact.source}]" for fact in node.strongest]
        if more := self.total - len(self.nodes):
            lines.append(f"and {counted(more, 'more node')}")
        return "\n".join(lines) or "no node contains that text"


def overview(kb: KnowledgeBase) -> Overview:
    relations = {name: len(rows) for name, rows in kb.relations.items()}
    files = dict(zip(kb.files, np.bincount(kb.columns["files"]).tolist(), strict=True))
    return Overview(str(kb.path), len(kb), len(kb.symbols), _most_first(relations), _most_first(files))


def search_nodes(kb: KnowledgeBase, text: str, limit: int = 10, facts_each: int = 5) -> SearchResult:
    """Nodes that contain a text, whatever the letter case, and with `_` as a space.

    The text itself comes first, then the nodes that are in most facts.
    """
    wanted = text.strip().encode(errors="replace").decode().replace("_", " ")
    if not wanted.strip():
        raise InputError("give a text to search for")
    symbols = pc.replace_substring(symbol_array(kb), "_", " ")
    found = np.flatnonzero(as_mask(pc.match_substring(symbols, wanted, ignore_case=True)))
    is_longer = as_numpy(pc.utf8_length(symbols.take(as_arrow(found)))) > len(wanted)
    degrees = np.bincount(np.concatenate([kb.heads, kb.tails[kb.heads != kb.tails]]), minlength=len(symbols))
    best = found[np.lexsort((-degrees[found], is_longer))][:limit]
    rows = np.flatnonzero(np.isin(kb.heads, best) | np.isin(kb.tails, best))
    return SearchResult(len(found), [_found_node(kb, symbol, rows, facts_each) for symbol in best.tolist()])


def _found_node(kb: KnowledgeBase, symbol: int, candidates: NDArray[np.intp], facts_each: int) -> FoundNode:
    rows = candidates[(kb.heads[candidates] == symbol) | (kb.tails[candidates] == symbol)]
    strongest = rows[np.argsort(-kb.probabilities[rows], kind="stable")][:facts_each]
    return FoundNode(kb.symbols.text(symbol), len(rows), [_stored_fact(kb, row) for row in strongest.tolist()])


def _stored_fact(kb: KnowledgeBase, row: int) -> StoredFact:
    goal = Compound(kb.relation_of(row), (kb.symbols.text(kb.heads[row]), kb.symbols.text(kb.tails[row])))
    return StoredFact(str(goal), float(kb.probabilities[row]), kb.source(row))


def _most_first(counts: dict[str, int]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda item: -item[1]))
