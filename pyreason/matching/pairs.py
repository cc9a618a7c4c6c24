"""The reader of tables with two texts on each row."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from pyreason.errors import InputError
from pyreason.kb.cells import Row, read_table, refuse_wider
from pyreason.kb.files import InputFile, opened_files
from pyreason.matching.settings import MAX_TEXT_LENGTH

_NOUNS = "(?:text|phrase|word|sentence|term|symbol|concept|event|string|item|s)"
_HEADINGS = (
    re.compile(f"{_NOUNS}?(?:left|lhs|source|premise|query){_NOUNS}?|{_NOUNS}[1a]?|a|first{_NOUNS}"),
    re.compile(f"{_NOUNS}?(?:right|rhs|target|hypothesis|candidate){_NOUNS}?|{_NOUNS}[2b]?|b|second{_NOUNS}"),
)
_NO_TEXT = re.compile(r"[-+]?\d*(?:[.,]\d*)?|true|false|yes|no", re.IGNORECASE)


def read_pairs(path: Path) -> list[tuple[str, str]]:
    """The columns are those that a header names, or else the first two that hold text."""
    with opened_files(path) as files:
        pairs = [pair for file in files for pair in _pairs(file)]
    if not pairs:
        raise InputError("no pairs; write two texts on each row, parted by a tab, comma, semicolon or bar", path)
    return pairs


def _pairs(file: InputFile) -> Iterator[tuple[str, str]]:
    names, rows = read_table(file.text(), file.place, lambda names: bool(_named_columns(names)))
    if not rows:
        return
    if names:
        columns = _named_columns(names)
    else:
        width = max(2, Counter(len(cells) for _, cells in rows).most_common(1)[0][0])
        refuse_wider(rows, width, file.place)
        columns = _text_columns(rows, width)
    for line, cells in rows:
        texts = [" ".join(cells[column].split()) for column in columns if column < len(cells) and cells[column]]
        if len(texts) < 2:
            raise InputError(f"expected two texts, found {len(texts)}", file.place, line)
        if max(map(len, texts)) > MAX_TEXT_LENGTH:
            raise InputError(f"a text is longer than the limit of {MAX_TEXT_LENGTH:,} characters", file.place, line)
        yield texts[0], texts[1]


def _named_columns(keys: list[str]) -> list[int]:
    lefts, rights = ([place for place, key in enumerate(keys) if heading.fullmatch(key)] for heading in _HEADINGS)
    for left in lefts:
        for right in rights:
            # "word" and "term" are a pair to judge, but "text" and "text" are headings.
            if left != right and (keys[left] == keys[right] or not re.fullmatch(_NOUNS, keys[left])):
                return [left, right]
    return []


def _text_columns(body: list[Row], width: int) -> list[int]:
    filled = [place for place in range(width) if any(cells[place : place + 1] not in ([], [""]) for _, cells in body)]
    texts = [
        place for place in filled if not all(_NO_TEXT.fullmatch("".join(cells[place : place + 1])) for _, cells in body)
    ]
    return (texts if len(texts) >= 2 else filled)[:2]
