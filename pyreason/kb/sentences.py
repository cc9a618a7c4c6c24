"""The reader of text with one sentence a line. Each becomes the fact `states(File, Sentence)`."""

import io
import re
from typing import cast

import pyarrow as pa

from pyreason.kb.files import InputFile, format_suffix
from pyreason.kb.relations import SENTENCE_RELATION
from pyreason.kb.statements import statement_table
from pyreason.kb.summary import FileSummary

_SAMPLE_BYTES = 4096


def holds_sentences(file: InputFile) -> bool:
    """Whether it is a `.txt` of long lines, few of which look like the row of a table, whole or broken."""
    if format_suffix(file.name) != ".txt":
        return False
    start = cast(io.BufferedReader, file.stream).peek(_SAMPLE_BYTES)[:_SAMPLE_BYTES].decode(errors="replace")
    lines = [line.strip() for line in start.splitlines() if line.strip()]
    # Prose has a space after a comma, and names no relation as IsA, is_a or /r/IsA.
    marked = sum(bool(re.search(r"[\t|]|[,;]\S.*[,;]\S|\b(?:[A-Z][a-z]+|[xo])[A-Z]|_|/[rc]/", line)) for line in lines)
    cut = sum(max(line.count(","), line.count(";")) > 1 for line in lines)
    is_prose = 10 * marked < len(lines) and 2 * cut < len(lines)
    return is_prose and len(lines) < 2 * sum(len(line.split()) > 4 for line in lines)


def sentence_statements(file: InputFile, summary: FileSummary) -> pa.Table:
    lines = (row for first, block in file.blocks() for row in enumerate(block[:-1].split("\n"), first))
    found = {number: text for number, line in lines if (text := _sentence(line)) and not text.startswith("#")}
    summary.assumed.append(f"each line is a sentence, stored as {SENTENCE_RELATION}(File, Sentence)")
    heads, relations = [file.name] * len(found), [SENTENCE_RELATION] * len(found)
    return statement_table({"head": heads, "relation": relations, "tail": list(found.values()), "line": list(found)})


def _sentence(line: str) -> str:
    text = " ".join(line.split())
    return text[1:-1].replace('""', '"').strip() if text.startswith('"') and text.endswith('"') else text
