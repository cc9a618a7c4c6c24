"""The reader of tables with two texts on each row."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from pyreason.errors import InputError
from pyreason.kb.files import InputFile, opened_files
from pyreason.matching.settings import MAX_TEXT_LENGTH

_SEPARATORS = "\t;|,"
_SAMPLE_LINES = 1000
_MOST_TITLE_ROWS = 20
_NOUNS = "(?:text|phrase|word|sentence|term|symbol|concept|event|string|item|s)"
_HEADINGS = (
    re.compile(f"{_NOUNS}?(?:left|lhs|source|premise|query){_NOUNS}?|{_NOUNS}[1a]?|a|first{_NOUNS}"),
    re.compile(f"{_NOUNS}?(?:right|rhs|target|hypothesis|candidate){_NOUNS}?|{_NOUNS}[2b]?|b|second{_NOUNS}"),
)
_NO_TEXT = re.compile(r"[-+]?\d*[.,]?\d*|true|false|yes|no", re.IGNORECASE)

Row = tuple[int, list[str]]


def read_pairs(path: Path) -> list[tuple[str, str]]:
    """The columns are those that a header names, or else the first two that hold text."""
    with opened_files(path, lambda _: None) as files:
        pairs = [pair for file in files for pair in _pairs(list(_rows(file)), file.place)]
    if not pairs:
        raise InputError("no pairs; write two texts on each row, parted by a tab, comma, semicolon or bar", path)
    return pairs


def _rows(file: InputFile) -> Iterator[Row]:
    """Each row that is no blank or comment, with its line, and without empty cells at its end."""
    lines = [line.rstrip(" ") for _, block in file.blocks() for line in block[:-1].split("\n")]
    sample = [line for line in lines[:_SAMPLE_LINES] if line.strip()]
    separator = max(_SEPARATORS, key=lambda sign: sum(sign in "".join(line.split('"')[::2]) for line in sample))
    if 2 * sum("\t" in line for line in sample) >= len(sample):
        separator = "\t"
    for number, line in enumerate(lines, 1):
        try:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True), [])
        except csv.Error as error:
            if separator != "\t":
                raise InputError(
                    f"a quote is not closed, or a cell is too long ({error})", file.place, number
                ) from error
            cells = line.split("\t")
        cells = [" ".join(cell.split()) for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        if cells and not (len(cells) == 1 and cells[0].startswith("#")):
            yield number, cells


def _pairs(rows: list[Row], place: str) -> Iterator[tuple[str, str]]:
    start = next((index for index, (_, cells) in enumerate(rows) if sum(map(bool, cells)) > 1), len(rows))
    header = next(
        (index for index in range(start, len(rows))[:_MOST_TITLE_ROWS] if _is_header(rows, start, index)), None
    )
    body = rows[start if header is None else header + 1 :]
    if not body:
        return
    if header is None:
        width = Counter(len(cells) for _, cells in body).most_common(1)[0][0]
        columns = _text_columns(body, max(width, 2))
    else:
        width, columns = len(rows[header][1]), _named_columns(rows[header][1])
    for line, cells in body:
        if header is not None and cells == rows[header][1]:
            continue
        texts = [cells[column] for column in columns if column < len(cells) and cells[column]]
        if len(texts) < 2:
            raise InputError(f"expected two texts, found {len(texts)}", place, line)
        if len(cells) > max(width, 2):
            raise InputError(
                f"expected {width} cells, found {len(cells)}; quote a text that holds the separator", place, line
            )
        if max(map(len, texts)) > MAX_TEXT_LENGTH:
            raise InputError(f"a text is longer than the limit of {MAX_TEXT_LENGTH:,} characters", place, line)
        yield texts[0], texts[1]


def _is_header(rows: list[Row], start: int, index: int) -> bool:
    """Further down, `left` and `right` are a pair of words, unless the rows above are too narrow to be pairs."""
    cells = rows[index][1]
    return bool(_named_columns(cells)) and all(len(above) < len(cells) for _, above in rows[start:index])


def _named_columns(cells: list[str]) -> list[int]:
    keys = [re.sub(r"[\W_]", "", cell.casefold()) for cell in cells]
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
