"""The rows of a file of texts: TREC's lines, a folder of reviews, STS-B's columns, JSON, a table, or plain lines."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from pyreason.errors import InputError
from pyreason.kb.cells import filled, heading_key, read_table, split_lines
from pyreason.kb.decoding import as_typed, file_text, opening_text
from pyreason.kb.dialects import MOST_TITLE_ROWS, Dialect
from pyreason.kb.files import format_suffix, opened_files
from pyreason.tasks.question_records import read_records, without_fences

_PAIRS = (
    ("text", "textpair"),
    ("premise", "hypothesis"),
    ("text", "hypothesis"),
    ("left", "right"),
    *((f"{noun}{a}", f"{noun}{b}") for noun in ("sentence", "text", "question", "sent", "s") for a, b in ("12", "ab")),
)
_NOUNS = ("sentence", "review", "question", "content", "tweet", "comment", "message", "document", "phrase")
_TEXTS = ("text", *_NOUNS, *(f"{noun}text" for noun in (*_NOUNS, "full", "input")))
_LABELS = (
    *("goldlabel", "coarselabel", "labelcoarse", "label", "labels", "class", "category", "sentiment", "gold"),
    *("polarity", "intent", "target"),
)
_SCORES = ("score", "similarity", "similarityscore", "relatednessscore")
_TREC_LINE = re.compile(r"(?im)^[ \t]*(ABBR|ENTY|DESC|HUM|LOC|NUM):\w+[ \t]+(\S.*)")
_STS_LINE = re.compile(r'(?i)\s*"?main-(?:captions|news|forums?)"?\s*?([\t,;|])')
_TOP = 1_000_000
_UNLABELLED_FOLDER = "unsup"


class TextRow(NamedTuple):
    file: Path
    line: int | None
    text: Any
    text_pair: Any
    """None where the rows have one text each."""
    label: Any
    is_score: bool = False


def text_rows(path: Path) -> list[TextRow]:
    if path.is_dir():
        return list(_folder_rows(path))
    text = as_typed(without_fences(_text_of(path)))
    start = re.search(r"(?m)^([ \t]*(?!#|//)\S.*)", text)
    if start is None:
        return []
    is_plain = format_suffix(path.name) == ".txt"
    if _is_trec(text):
        return list(_trec_rows(text, path))
    if re.match(r'\s*\{\s*"' if is_plain else r"\s*[{[]", start[1]):
        return [_named(path, line, fields) for line, fields in read_records(path, _is_header)]
    top = [line for line in text[:_TOP].split("\n") if line.strip()][:MOST_TITLE_ROWS]
    if found := next(filter(None, map(_STS_LINE.match, top)), None):
        return list(_sts_rows(text, found[1], path))
    if is_plain and "\t" not in start[1] and not any(map(_names_two_columns, top)):
        return list(_plain_rows(text, path, start[1] if heading_key(start[1]) in _TEXTS else None))
    header = next((line for line in top if heading_key(line) in _TEXTS), None)
    if header is not None and not any(map(_names_two_columns, top)):
        return list(_plain_rows(text, path, header))
    names, rows = read_table(text, str(path), _is_header, needs_header=True)
    if names:
        blank = dict.fromkeys(names, "")
        return [_named(path, line, blank | dict(zip(names, cells, strict=False))) for line, cells in rows]
    cause = "expected JSON, or a header that names `text`, or `text` and `text_pair`; a .txt file has a text a line"
    raise InputError(cause, path, text.count("\n", 0, start.start()) + 1)


def _text_of(path: Path) -> str:
    with opened_files(path) as files:
        file = next(files)
        is_trec = _is_trec(opening_text(file.stream))
        try:
            text = file.text()
        except InputError:
            if not is_trec:
                raise
            text = None
        if next(files, None):
            raise InputError("holds several files; unpack it and name one, or a folder such as aclImdb/test", path)
    if text is not None:
        return text
    # TREC's own files are Latin-1.
    with opened_files(path) as files:
        return next(files).text("latin-1")


def _is_trec(text: str) -> bool:
    """It may have a title."""
    return any(map(_TREC_LINE.match, text[:_TOP].lstrip().split("\n", 3)[:3]))


def _is_header(names: Sequence[str]) -> bool:
    return any(name in names for name in _TEXTS) or any(set(pair) <= set(names) for pair in _PAIRS)


def _names_two_columns(line: str) -> bool:
    names = [heading_key(cell) for cell in re.split("[\t,;|]", line)]
    return _is_header(names) and len(set(names) & {*_TEXTS, *_LABELS, *chain(*_PAIRS), "id", "index"}) > 1


def _named(path: Path, line: int | None, fields: dict[str, Any]) -> TextRow:
    label = next((fields[name] for name in _LABELS if name in fields), None)
    for left, right in _PAIRS:
        if left in fields and right in fields:
            scores = [fields[name] for name in _SCORES if name in fields]
            return TextRow(path, line, fields[left], fields[right] or "", [*scores, label][0], bool(scores))
    for name in (name for name in _TEXTS if name in fields):
        return TextRow(path, line, fields[name], None, label)
    raise InputError("the row has no `text`", path, line)


def _plain_rows(text: str, path: Path, header: str | None) -> Iterator[TextRow]:
    """A table of one column quotes some of its cells, and may leave the commas of others bare."""
    lines = text.split("\n")
    if header is not None and (padding := header.strip()[len(header.strip().rstrip(",;")) :]):
        lines, header = [line.removesuffix(padding) for line in lines], header.removesuffix(padding)
    start = 0 if header is None else lines.index(header) + 1
    dialect = Dialect("\t", header is not None and format_suffix(path.name) == ".csv")
    for line, cells in split_lines(lines[start:], dialect, str(path), start + 1):
        if any(cells) and lines[line - 1] != header:
            yield TextRow(path, line, " ".join(cells), None, None)


def _sts_rows(text: str, separator: str, path: Path) -> Iterator[TextRow]:
    """Published with tabs and no quoting. Some rows end with their texts' sources."""
    for line, cells in split_lines(text.split("\n"), Dialect(separator, separator != "\t"), str(path)):
        if filled(cells) > 1:
            score, left, right = [*cells, *[""] * 7][4:7]
            yield TextRow(path, line, left, right, score, is_score=True)


def _trec_rows(text: str, path: Path) -> Iterator[TextRow]:
    has_begun = False
    for number, line in enumerate(text.split("\n"), 1):
        if found := _TREC_LINE.match(line):
            has_begun = True
            yield TextRow(path, number, found[2], None, found[1].upper())
        elif has_begun and line.strip() and not line.lstrip().startswith("#"):
            raise InputError("expected TREC's `CLASS:kind question`, like the lines above", path, number)


def _folder_rows(path: Path) -> Iterator[TextRow]:
    """A folder for each class, or else texts with no class. Files go by name, so that classes are mixed."""
    files = [file for file in path.glob("*/*.txt") if not file.name.startswith(".")]
    for deeper in path.glob("*/*/*.txt"):
        split = deeper.parent.parent
        raise InputError(f"has folders within folders; name one that has a folder for each class, as {split}", path)
    files = files or [file for file in path.glob("*.txt") if not file.name.startswith(".")]
    for file in sorted(files, key=lambda file: (file.name, file.parent.name)):
        has_class = file.parent != path and file.parent.name != _UNLABELLED_FOLDER
        yield TextRow(file, None, file_text(file, str(file)), None, file.parent.name if has_class else None)
