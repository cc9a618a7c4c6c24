"""The reader of text with one sentence a line. Each becomes the fact `states(File, Sentence)`."""

import re

from pyreason.kb.arrow import text_array
from pyreason.kb.decoding import opening_text
from pyreason.kb.files import InputFile, format_suffix
from pyreason.kb.relations import SENTENCE_RELATION
from pyreason.kb.statements import Statements
from pyreason.kb.summary import FileSummary


def holds_sentences(file: InputFile) -> bool:
    """Whether it is a `.txt` of long lines, few of which look like the row of a table, whole or broken."""
    if format_suffix(file.name) != ".txt":
        return False
    lines = [line.strip() for line in opening_text(file.stream).splitlines() if line.strip()]
    # Prose has a space after a comma, and names no relation as IsA, is_a or /r/IsA.
    marked = sum(bool(re.search(r"[\t|]|[,;]\S.*[,;]\S|\b(?:[A-Z][a-z]+|[xo])[A-Z]|_|/[rc]/", line)) for line in lines)
    cut = sum(max(line.count(","), line.count(";")) > 1 for line in lines)
    is_prose = 10 * marked < len(lines) and 2 * cut < len(lines)
    return is_prose and len(lines) < 2 * sum(len(line.split()) > 4 for line in lines)


def sentence_statements(file: InputFile, summary: FileSummary) -> Statements:
    lines = (row for first, block in file.blocks() for row in enumerate(block[:-1].split("\n"), first))
    found = {number: text for number, line in lines if (text := _sentence(line)) and not text.startswith("#")}
    summary.assumed.append(f"each line is a sentence, stored as {SENTENCE_RELATION}(File, Sentence)")
    heads, relations = text_array([file.name] * len(found)), text_array([SENTENCE_RELATION] * len(found))
    return Statements.without_numbers(heads, relations, text_array(list(found.values())), list(found))


def _sentence(line: str) -> str:
    text = " ".join(line.split())
    return text[1:-1].replace('""', '"').strip() if text.startswith('"') and text.endswith('"') else text
