"""What the tests of knowledge bases share."""

import csv
import io

from pyreason.kb.importing import import_files
from pyreason.kb.store import KnowledgeBase

AWKWARD_NODES = [
    *["dog's bowl", "a\\", "piñata", "50%", "[]", "Paris", "_x", "nan", "null", "007", "1e3", "true", "is", "not"],
    *[
        "table",
        "a, b",
        'say "hi"',
        "two\nlines",
        "tab\tbed",
        "x). :- halt. %",
        "<a>&amp;",
        "end.",
        "-",
        "~",
        "猫",
        "🐈",
    ],
]


def facts(kb):
    """The probability of each relation, head and tail."""
    triples = zip(
        map(kb.relation_of, range(len(kb))), kb.symbols.texts(kb.heads), kb.symbols.texts(kb.tails), strict=True
    )
    return dict(zip(triples, kb.probabilities.tolist(), strict=True))


def imported(folder, content, name="facts.tsv", **options):
    """Import a text into `folder/kb`, and give the knowledge base and the summary."""
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    summary = import_files([folder / name], folder / "kb", **options)
    return KnowledgeBase.open(folder / "kb"), summary


def table_text(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()
