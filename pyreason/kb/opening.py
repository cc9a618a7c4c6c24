"""From the names that a user gives to one open knowledge base."""

import os
import zlib
from collections.abc import Iterable

from pyreason.kb.columns import FORMAT_VERSION
from pyreason.kb.store import FACTS_FILE, KnowledgeBase
from pyreason.places import cache_folder, shipped_file

STARTER = "starter"


def open_knowledge_bases(paths: Iterable[str | os.PathLike[str]]) -> KnowledgeBase:
    """Open folders, or the name `starter`, as one knowledge base. Several are merged once, into the cache."""
    opened = [_starter() if str(path) == STARTER else KnowledgeBase.open(path) for path in paths]
    distinct = list({kb.identity: kb for kb in opened}.values())
    if not distinct:
        return KnowledgeBase.empty()
    return distinct[0] if len(distinct) == 1 else _merged(distinct)


def _starter() -> KnowledgeBase:
    table = shipped_file("rules", "starter.tsv")
    folder = cache_folder() / "kb" / f"starter-{FORMAT_VERSION}-{zlib.crc32(table.read_bytes()):08x}"
    if not (folder / FACTS_FILE).exists():
        from pyreason.kb.importing import import_files

        import_files([table], folder)
    return KnowledgeBase.open(folder)


def _merged(parts: list[KnowledgeBase]) -> KnowledgeBase:
    from hashlib import sha256

    key = sha256(" ".join(kb.identity for kb in parts).encode()).hexdigest()[:32]
    folder = cache_folder() / "kb" / f"merged-{FORMAT_VERSION}-{key}"
    if not (folder / FACTS_FILE).exists():
        from pyreason.kb.building import add_facts, stored_facts

        add_facts(folder, [stored_facts(kb) for kb in parts])
    return KnowledgeBase.open(folder)
