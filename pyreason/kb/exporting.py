"""Exporting a knowledge base for other tools."""

import os
from collections.abc import Iterable
from types import MappingProxyType

from pyreason.errors import InputError
from pyreason.kb.replacing import replacing
from pyreason.kb.store import KnowledgeBase, output_path
from pyreason.kb.writers import Match, problog_text, prolog_text, turtle_text, write_graphml
from pyreason.places import shipped_file

_FORMATS_BY_SUFFIX = MappingProxyType(
    {".pl": "prolog", ".problog": "problog", ".plp": "problog", ".ttl": "turtle", ".graphml": "graphml"}
)


def export_knowledge_base(
    kb: KnowledgeBase,
    output: str | os.PathLike[str],
    file_format: str | None = None,
    matches: Iterable[Match] | None = None,
) -> None:
    """Write `prolog`, `problog`, `turtle` or `graphml`; by default, what the extension of `output` says.

    The first two can hold weak matches, each two texts and a score. A failed export leaves `output` as it was.
    """
    path = output_path(output)
    file_format = file_format or _FORMATS_BY_SUFFIX.get(path.suffix.lower())
    if file_format not in _FORMATS_BY_SUFFIX.values():
        raise InputError("name the format with --format: prolog, problog, turtle or graphml", path)
    if matches is not None and file_format not in ("prolog", "problog"):
        raise InputError("only the formats prolog and problog can hold weak matches", path)
    with replacing(path) as stream:
        if file_format == "graphml":
            write_graphml(kb, stream)
        elif file_format == "turtle":
            stream.writelines(map(str.encode, turtle_text(kb)))
        else:
            write = prolog_text if file_format == "prolog" else problog_text
            stream.writelines(map(str.encode, write(kb, list(matches or ()))))


def export_runtime(output: str | os.PathLike[str]) -> None:
    """Write the SWI-Prolog module that runs rule files on a Prolog export."""
    with replacing(output_path(output)) as stream:
        stream.write(shipped_file("prolog", "runtime.pl").read_bytes())
