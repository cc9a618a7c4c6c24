"""What each column of a table holds, and where its rows start."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from types import MappingProxyType

from pyreason.errors import InputError
from pyreason.kb.cells import filled, heading_key, is_comment, width
from pyreason.kb.dialects import MOST_TITLE_ROWS
from pyreason.kb.naming import known_relation

TRIPLE = ("head", "relation", "tail")
SKIP = "skip"
NUMBER = "number"  # weights or probabilities, as its values decide
JSON = "json"  # ConceptNet's edge information, which holds the weight
NUMBER_PATTERN = r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?( ?%)?"

# A role goes to the column with the earliest of its names: in `head, relation, tail, source` the head is `head`.
_HEADINGS = MappingProxyType(
    {
        "head": "head subject headevent headentity start node1 entity1 concept1 arg1 e1 subj source src from event h s",
        "relation": "relation predicate rel relationship relationtype pred property link edge type label r p",
        "tail": "tail object tailevent tailentity end node2 entity2 concept2 arg2 e2 obj target dst to value t o",
        "weight": "weight weights w",
        "probability": "probability probabilities prob p",
        NUMBER: "score confidence conf strength number label",
    }
)
_ROW_NUMBER_HEADINGS = ("", "id", "index", "row", "unnamed0")
_ASK_FOR_COLUMNS = "name the columns, as in --columns head,relation,tail,skip"

Row = Sequence[str]


@dataclass(frozen=True)
class Layout:
    """`roles` has one entry a column. In ATOMIC's own table, the role of a column of tails is its relation."""

    roles: tuple[str, ...]
    title_rows: int
    header: Row | None


def parse_columns(columns: str | Sequence[str]) -> tuple[str, ...]:
    """The roles that a user names, such as `relation,head,tail,weight`."""
    names = columns.split(",") if isinstance(columns, str) else columns
    roles = []
    for name in names:
        key = heading_key(name)
        role = SKIP if key in ("", SKIP) else next((r for r, known in _HEADINGS.items() if key in known.split()), None)
        if role is None:
            raise InputError(f"--columns: {name!r} is not head, relation, tail, weight, probability or skip")
        roles.append(role)
    counts = Counter(role for role in roles if role != SKIP)
    if not set(TRIPLE) <= set(counts) or max(counts.values()) > 1:
        raise InputError("--columns must name head, relation and tail, and no column twice")
    return tuple(roles)


def find_layout(sample: Sequence[Row], roles: tuple[str, ...] | None, has_header: bool | None) -> Layout:
    """The layout of a table that starts with the rows of `sample`. `roles` and `has_header` override what they show."""
    start = next((place for place, row in enumerate(sample) if filled(row) >= 2 and not is_comment(row, 3)), None)
    header_place = None if has_header is False else _header_place(sample)
    if header_place is None and has_header:
        header_place = start
    header = None if header_place is None else sample[header_place]
    if header and _lists_relations(header) and not roles:
        return Layout(_atomic_roles(header), header_place or 0, header)
    title_rows = start if header_place is None else header_place
    body = [row for row in sample[(title_rows or 0) + bool(header) :] if not is_comment(row, 3)]
    widths = Counter(width(row) for row in body if filled(row) >= 3).most_common(1)
    if title_rows is None or (not header and 2 * sum(len(row) >= 3 for row in body) < len(body)):
        raise InputError(
            "not a table of triples: its rows do not have three cells, parted by tabs, commas, semicolons or bars"
        )
    _refuse_wrapping(body)
    roles = roles or (_named_roles(header, body) if header else _unnamed_roles(body, widths[0][0] if widths else 3))
    return Layout(roles, title_rows, header)


def names_triple(row: Row) -> bool:
    """Whether it is surely a header."""
    return set(TRIPLE) <= set(_headings(row)) or _lists_relations(row)


def _refuse_wrapping(body: Sequence[Row]) -> None:
    """Triples that were printed as terms or tuples part at their commas too, and would keep the brackets or quotes."""
    rows = [row[: width(row)] for row in body if filled(row) >= 3]
    if rows and all(re.match(r"\w*[(\[][^)\]]*$", row[0]) and re.search(r"[)\]]\.?$", row[-1]) for row in rows):
        raise InputError("each row is in brackets, as a term or a tuple is; remove them, or give Prolog facts with -r")
    if rows and all(sum(bool(re.fullmatch("'.+'", cell)) for cell in row) >= 3 for row in rows):
        raise InputError("the cells are in single quotes; a table takes double quotes, or none")


def _header_place(sample: Sequence[Row]) -> int | None:
    first_full_row = True
    for place, row in enumerate(sample[:MOST_TITLE_ROWS]):
        if names_triple(row):
            return place
        if any(map(known_relation, row)) and filled(row) >= 3:
            return None
        if filled(row) >= 3 and first_full_row:
            first_full_row, named = False, _headings(row)
            hinted = (
                any(heading_key(cell) in ("relation", "predicate", "rel", "relationship") for cell in row)
                or {"head", "tail"} <= set(named)
                or any(column >= 3 for role, column in named.items() if role not in TRIPLE)
            )
            recurs = any(
                cell == own for later in sample[place + 1 :] for cell, own in zip(later, row, strict=False) if own
            )
            if hinted and not recurs:
                return place
    return None


def _lists_relations(header: Row) -> bool:
    """Whether this is the header of ATOMIC's table, which has a column for each relation."""
    return "event" in map(heading_key, header) and len(set(filter(None, map(known_relation, header)))) >= 2


def _atomic_roles(header: Row) -> tuple[str, ...]:
    return tuple("head" if heading_key(cell) == "event" else known_relation(cell) or SKIP for cell in header)


def _headings(header: Row) -> dict[str, int]:
    keys, named = [heading_key(cell) for cell in header], dict[str, int]()
    for role, names in _HEADINGS.items():
        columns = [keys.index(name) for name in names.split() if name in keys]
        if free := [column for column in columns if column not in named.values()]:
            named[role] = free[0]
    return named


def _named_roles(header: Row, body: Sequence[Row]) -> tuple[str, ...]:
    named = _headings(header)
    if NUMBER in named and ({"weight", "probability"} & set(named) or not _is_numeric(body, named[NUMBER])):
        del named[NUMBER]
    spare = [
        column
        for column, cell in enumerate(header)
        if column not in named.values() and heading_key(cell) not in _ROW_NUMBER_HEADINGS
    ]
    missing = [role for role in TRIPLE if role not in named]
    if set(named) <= set(TRIPLE) and (described := [column for column in spare if _holds_json(body, column)]):
        named[JSON] = described[0]
        spare.remove(described[0])
    if set(named) <= set(TRIPLE) and len(spare) > len(missing):
        numeric = [column for column in spare if _is_numeric(body, column) and not _is_whole(body, column)]
        if len(numeric) == 1:
            named[NUMBER] = numeric[0]
            spare.remove(numeric[0])
    if missing and len(spare) != len(missing):
        raise InputError(f"the header does not say which column is the {missing[0]}; {_ASK_FOR_COLUMNS}")
    named |= _triple_columns(body, spare) if len(missing) == 3 else dict(zip(missing, spare, strict=False))
    return _roles(named, len(header))


def _unnamed_roles(body: Sequence[Row], count: int) -> tuple[str, ...]:
    if count == 5 and _holds_json(body, 4):
        return (SKIP, "relation", "head", "tail", JSON)
    fractions = [column for column in range(3) if _is_numeric(body, column) and not _is_whole(body, column)]
    if count == 3 or (count == 4 and _is_numeric(body, 3)):
        number = 3
    elif count == 4 and len(fractions) == 1:
        number = fractions[0]
    else:
        raise InputError(f"the table has {count} columns and no header; {_ASK_FOR_COLUMNS}")
    return _roles({NUMBER: number, **_triple_columns(body, [c for c in range(4) if c != number])}, 4)


def _triple_columns(body: Sequence[Row], columns: Sequence[int]) -> dict[str, int]:
    """The relation is in the middle, unless another column plainly holds known relations."""

    def evidence(column: int) -> int:
        known = list(filter(None, map(known_relation, _cells(body, column))))
        return len(known) if column == columns[1] or 2 * len(known) >= len(body) or len(set(known)) >= 3 else 0

    relation = max([columns[1], columns[0], columns[2]], key=evidence)
    head, tail = (column for column in columns if column != relation)
    return {"head": head, "relation": relation, "tail": tail}


def _roles(columns: dict[str, int], count: int) -> tuple[str, ...]:
    by_column = {column: role for role, column in columns.items()}
    return tuple(by_column.get(column, SKIP) for column in range(count))


def _cells(body: Sequence[Row], column: int) -> list[str]:
    return [row[column] for row in body if column < len(row) and row[column]]


def _is_numeric(body: Sequence[Row], column: int) -> bool:
    """Half suffices, so that a mistyped number is reported with its line."""
    cells = _cells(body, column)
    return bool(cells) and 2 * sum(bool(re.fullmatch(NUMBER_PATTERN, cell)) for cell in cells) >= len(cells)


def _holds_json(body: Sequence[Row], column: int) -> bool:
    return any(cell.startswith("{") and '"weight"' in cell for cell in _cells(body, column))


def _is_whole(body: Sequence[Row], column: int) -> bool:
    return all(cell.isdigit() for cell in _cells(body, column))
