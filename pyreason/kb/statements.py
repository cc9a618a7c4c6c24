"""From statements, as a file spells them, to facts: the names of nodes and relations, and strengths."""

import unicodedata
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pyreason.errors import InputError
from pyreason.kb.facts import Facts, as_mask
from pyreason.kb.files import InputFile
from pyreason.kb.naming import bare_spelling, known_relation, predicate_name
from pyreason.kb.relations import CONCEPTNET_RELATIONS
from pyreason.kb.summary import FileSummary, counted

# NaN stands for a number that is not stated, and line 0 for a format without lines.
STATEMENT = pa.schema(
    {
        "head": pa.string(),
        "relation": pa.string(),
        "tail": pa.string(),
        "weight": pa.float64(),
        "probability": pa.float64(),
        "assumed": pa.bool_(),
        "line": pa.uint32(),
    }
)
OTHER_LANGUAGE = "another language"
_CONCEPTNET_SHARE = 0.9


def statement_table(columns: Mapping[str, Any]) -> pa.Table:
    size = len(columns["head"])
    unstated = np.full(size, np.nan)
    defaults = {"weight": unstated, "probability": unstated, "assumed": np.zeros(size, bool)}
    return pa.table({**defaults, **columns}, STATEMENT)


def facts_of(statements: pa.Table, file: InputFile, summary: FileSummary, *, literal: bool) -> Facts:
    """The facts that a file states. With `literal`, nothing is inferred from the relations being ConceptNet's."""
    lines = statements["line"].to_numpy()
    spellings, relations = _encoded(statements["relation"])
    names = _predicate_names(spellings.to_pylist(), relations, lines, file, summary)
    symbols, nodes = _encoded(pa.chunked_array(statements["head"].chunks + statements["tail"].chunks, pa.string()))
    heads, tails = np.split(nodes, 2)

    conceptnet = np.array([name in CONCEPTNET_RELATIONS and not literal for name in names], bool)[relations]
    if conceptnet.sum() < _CONCEPTNET_SHARE * len(conceptnet):
        conceptnet &= as_mask(pc.starts_with(spellings, "/r/"))[relations]
    elif conceptnet.any():
        # Extracts of ConceptNet often cut `/r/dbpedia/genre` down to `genre`.
        conceptnet |= np.array([known_relation(f"dbpedia/{name}") is not None for name in names])[relations]
        symbols = _with_spaces(symbols, summary)
    symbols = _composed(_concept_texts(symbols))

    weights, probabilities = statements["weight"].to_numpy(), statements["probability"].to_numpy()
    for row in np.flatnonzero((probabilities < 0) | (probabilities > 1))[:1]:
        cause = f"the probability {probabilities[row]:g} is not between 0 and 1"
        raise InputError(cause, file.place, int(lines[row]) or None)

    empty = as_mask(pc.equal(symbols, ""))
    none = as_mask(pc.match_substring_regex(symbols, r"^(?i)none\.?$")) & (not literal)
    kept = np.ones(len(statements), bool)
    for reason, unwanted in {
        "empty tail": empty[tails],
        "the tail is none": none[tails] & ~conceptnet,
        "empty head": empty[heads],
        "empty relation": as_mask(pc.equal(spellings, ""))[relations],
        "weight of 0 or less": weights <= 0,
        "probability of 0": probabilities == 0,
    }.items():
        summary.leave_out(reason, int((kept & unwanted).sum()))
        kept &= ~unwanted

    unstated = kept & np.isnan(weights) & np.isnan(probabilities)
    if count := int((unstated & conceptnet).sum()):
        summary.assumed.append(f"{counted(count, 'ConceptNet edge')} without a weight: weight 1, probability 0.76")
    if count := int((unstated & ~conceptnet).sum()):
        summary.assumed.append(f"{counted(count, 'fact')} without a number: certain")
    weights = np.where(unstated & conceptnet, 1.0, weights)
    probabilities = np.where(np.isnan(probabilities), np.nan_to_num(np.tanh(weights), nan=1.0), probabilities)
    summary.facts = int(kept.sum())
    return Facts(
        symbols=symbols,
        relation_names=names,
        file_names=[file.name],
        relations=relations[kept],
        heads=heads[kept],
        tails=tails[kept],
        probabilities=probabilities[kept],
        weights=weights[kept],
        assumed=(statements["assumed"].to_numpy() | (unstated & conceptnet))[kept],
        files=np.zeros(summary.facts, np.int32),
        lines=lines[kept],
    )


def _encoded(column: pa.ChunkedArray) -> tuple[pa.LargeStringArray, NDArray[np.int32]]:
    encoded = column.cast(pa.large_string()).dictionary_encode().combine_chunks()
    return encoded.dictionary, encoded.indices.to_numpy()


def _predicate_names(
    spellings: list[str], relations: NDArray[np.int32], lines: NDArray[np.uint32], file: InputFile, summary: FileSummary
) -> list[str]:
    names = [predicate_name(spelling) for spelling in spellings]
    first_spellings: dict[str, str] = {}
    for number, (spelling, name) in enumerate(zip(spellings, names, strict=True)):
        earlier = first_spellings.setdefault(name, spelling)
        cause = None
        if spelling and not name:
            cause = f"the relation {spelling!r} has no letter or digit to name a predicate by"
        elif bare_spelling(earlier) != bare_spelling(spelling):
            cause = f"the relations {earlier!r} and {spelling!r} would both be {name}/2; rename one"
        if cause:
            raise InputError(cause, file.place, int(lines[np.argmax(relations == number)]) or None)
    for name, spelling in first_spellings.items():
        if name.startswith("kb_") and not bare_spelling(spelling).startswith("kb"):
            summary.assumed.append(f"the relation {spelling} is called {name}/2, as Prolog has taken {name[3:]}/2")
    return names


def _concept_texts(symbols: pa.LargeStringArray) -> pa.LargeStringArray:
    """`/c/en/ice_cream/n` becomes `ice cream`."""
    concept = pc.starts_with(symbols, "/c/")
    if not pc.any(concept).as_py():
        return symbols
    terms = pc.replace_substring_regex(symbols.filter(concept), r"^/c/[^/]*/([^/]*).*$", r"\1")
    return pc.replace_with_mask(symbols, concept, pc.utf8_trim_whitespace(pc.replace_substring(terms, "_", " ")))


def _with_spaces(symbols: pa.LargeStringArray, summary: FileSummary) -> pa.LargeStringArray:
    """`ice_cream` becomes `ice cream`, while `_x` and ATOMIC's blank `___` stay."""
    joined = pc.and_not(pc.match_substring_regex(symbols, r"^[^_ ]+(_[^_ ]+)+$"), pc.starts_with(symbols, "/c/"))
    if not pc.any(joined).as_py():
        return symbols
    summary.assumed.append("an underscore between words is a space, as in ConceptNet")
    return pc.if_else(joined, pc.replace_substring(symbols, "_", " "), symbols)


def _composed(symbols: pa.LargeStringArray) -> pa.LargeStringArray:
    """Accents and spaces as keyboards type them, so that a query finds a node that only looks the same."""
    accented = pc.invert(pc.string_is_ascii(symbols))
    texts = [
        unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ")
        for text in symbols.filter(accented).to_pylist()
    ]
    return pc.replace_with_mask(symbols, accented, pa.array(texts, pa.large_string())) if texts else symbols
