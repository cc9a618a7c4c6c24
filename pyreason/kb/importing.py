"""Importing files into a knowledge base."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from types import MappingProxyType

from pyreason.errors import InputError
from pyreason.kb.building import add_facts, current_knowledge_base
from pyreason.kb.facts import Facts
from pyreason.kb.files import RDF_FORMATS, InputFile, format_suffix, opened_files
from pyreason.kb.layout import parse_columns
from pyreason.kb.opening import STARTER
from pyreason.kb.sentences import holds_sentences, sentence_statements
from pyreason.kb.statements import facts_of
from pyreason.kb.summary import FileSummary, ImportSummary, total_left_out
from pyreason.kb.tables import TableReader
from pyreason.progress import progress_bar

_NOT_TABLES = MappingProxyType(
    dict.fromkeys((".pl", ".plp", ".problog"), "facts in Prolog need no import: give the file to a command with -r")
    | dict.fromkeys((".json", ".jsonl", ".jsonld"), "JSON is not read; save the triples as TSV, CSV or Turtle")
)


def import_files(
    files: Iterable[str | os.PathLike[str]],
    kb_path: str | os.PathLike[str],
    columns: str | Sequence[str] | None = None,
    language: str = "en",
    has_header: bool | None = None,
) -> ImportSummary:
    """Merge the facts of tables, RDF files and archives of them into a knowledge base: all of them, or none.

    `columns` and `has_header` override what is seen in each table.
    """
    paths, folder = [Path(file) for file in files], Path(kb_path)
    roles = None if columns is None else parse_columns(columns)
    if str(kb_path) == STARTER:
        raise InputError(f"the name {STARTER} stands for the starter knowledge base; use another, or ./{STARTER}")
    current_knowledge_base(folder)
    parts, summaries = [], []
    with progress_bar("importing", sum(path.stat().st_size for path in paths), "B") as bar:
        for path in paths:
            with opened_files(path, bar.update) as members:
                for file in members:
                    summaries.append(FileSummary(file.name))
                    parts.append(_read(file, summaries[-1], roles, has_header, language.lower()))
        left_out = total_left_out(summaries)
        if not any(parts):
            reasons = "".join(f"; left out {rows:,}: {reason}" for reason, rows in left_out.items())
            raise InputError(f"no facts to import{reasons}", ", ".join(map(str, paths)) or None)
        bar.set_description("indexing", refresh=False)
        before, after = add_facts(folder, parts)
    added = len(after) - len(before)
    return ImportSummary(str(folder), len(after), added, sum(map(len, parts)) - added, left_out, summaries)


def _read(
    file: InputFile, summary: FileSummary, roles: tuple[str, ...] | None, has_header: bool | None, language: str
) -> Facts:
    if advice := _NOT_TABLES.get(format_suffix(file.name)):
        raise InputError(advice, file.place)
    if format_suffix(file.name) in RDF_FORMATS:
        from pyreason.kb.rdf import rdf_statements

        return facts_of([rdf_statements(file, summary, language)], file, summary, is_table=False)
    if roles is None and has_header is None and holds_sentences(file):
        return facts_of([sentence_statements(file, summary)], file, summary, is_table=False)
    return facts_of(TableReader(file, summary, language).statements(roles, has_header), file, summary, is_table=True)
