"""Adding facts to the knowledge base in a folder."""

import json
from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path

import numpy as np
import pyarrow as pa
from filelock import FileLock

from pyreason.errors import InputError
from pyreason.kb.columns import COLUMN_TYPES, Columns, damaged, write_columns
from pyreason.kb.facts import Facts, merged, sort_order
from pyreason.kb.replacing import PARTIAL_SUFFIX
from pyreason.kb.store import FACTS_FILE, KnowledgeBase
from pyreason.kb.symbols import symbol_columns
from pyreason.places import is_writable

_LOCK_FILE = f".{FACTS_FILE}.lock"


def current_knowledge_base(folder: Path) -> KnowledgeBase:
    """What a folder holds so far. One that is read-only, or in use for something else, is refused."""
    if folder.exists() and not folder.is_dir():
        raise InputError("is a file, but a knowledge base is a folder", folder)
    if not is_writable(folder):
        raise InputError("is read-only; import into another folder, and name both with --kb", folder)
    names = [entry.name for entry in folder.iterdir()] if folder.exists() else []
    if (folder / FACTS_FILE).exists():
        return KnowledgeBase.open(folder)
    if any(not name.startswith((f".{FACTS_FILE}.", ".DS_Store")) for name in names):
        raise InputError("holds other files and no knowledge base; name a new or empty folder", folder)
    return KnowledgeBase.empty()


def add_facts(folder: Path, parts: Sequence[Facts]) -> tuple[KnowledgeBase, KnowledgeBase]:
    """Merge facts into a folder, one writer at a time, and return the knowledge base before and after."""
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / _LOCK_FILE):
        for left_by_a_killed_writer in folder.glob(f".{FACTS_FILE}.*{PARTIAL_SUFFIX}"):
            left_by_a_killed_writer.unlink()
        before = current_knowledge_base(folder)
        facts = merged([stored_facts(before), *parts])
        columns = _columns(facts)
        sizes = dict(zip(facts.relation_names, np.bincount(facts.relations).tolist(), strict=True))
        identity = _identity(sizes, facts.file_names, columns)
        if identity != before.identity:
            header = {"identity": identity, "relations": sizes, "files": facts.file_names}
            write_columns(folder / FACTS_FILE, header, columns)
        return before, KnowledgeBase.open(folder)


def stored_facts(kb: KnowledgeBase) -> Facts:
    """All facts of a knowledge base, checked against its digest so that damage does not spread."""
    sizes = {name: len(rows) for name, rows in kb.relations.items()}
    if kb.path and _identity(sizes, kb.files, kb.columns) != kb.identity:
        raise damaged(kb.path / FACTS_FILE)
    return Facts(
        symbols=symbol_array(kb),
        relation_names=list(sizes),
        file_names=kb.files,
        relations=np.repeat(np.arange(len(sizes), dtype=np.int32), list(sizes.values())),
        heads=kb.heads,
        tails=kb.tails,
        probabilities=kb.probabilities,
        weights=kb.weights,
        assumed=kb.columns["assumed"],
        files=kb.columns["files"],
        lines=kb.columns["lines"],
    )


def symbol_array(kb: KnowledgeBase) -> pa.LargeStringArray:
    """The texts of all symbols, without a copy."""
    offsets, content = (pa.py_buffer(kb.columns[name]) for name in ("symbol_offsets", "symbol_bytes"))
    return pa.LargeStringArray.from_buffers(len(kb.symbols), offsets, content)


def _columns(facts: Facts) -> Columns:
    _, offset_buffer, content = facts.symbols.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64, len(facts.symbols) + 1)
    # Rows are in the order of heads already, and the sort is stable.
    tail_order = sort_order(facts.relations, facts.tails)
    return {
        "heads": facts.heads,
        "tails": facts.tails,
        "probabilities": facts.probabilities,
        "weights": facts.weights,
        "assumed": facts.assumed,
        "files": facts.files,
        "lines": facts.lines,
        "tail_order": tail_order,
        "sorted_tails": facts.tails[tail_order],
        **symbol_columns(content[: offsets[-1]].to_pybytes(), offsets),
    }


def _identity(sizes: Mapping[str, int], files: Sequence[str], columns: Columns) -> str:
    digest = sha256(json.dumps([sizes, files]).encode())
    for name, kind in COLUMN_TYPES:
        digest.update(np.ascontiguousarray(columns[name], kind).data)
    return digest.hexdigest()[:32]
