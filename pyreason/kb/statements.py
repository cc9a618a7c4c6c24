"""From statements, as a file spells them, to facts: the names of nodes and relations, and strengths."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from pyreason.errors import InputError
from pyreason.kb.arrow import as_numpy, is_filled, matches, text_array
from pyreason.kb.decoding import as_typed
from pyreason.kb.facts import Facts
from pyreason.kb.files import InputFile
from pyreason.kb.naming import bare_spelling, known_relation, predicate_name
from pyreason.kb.relations import CONCEPTNET_RELATIONS
from pyreason.kb.summary import FileSummary, counted

OTHER_LANGUAGE = "another language"
_CONCEPTNET_SHARE = 0.9


@dataclass(frozen=True)
class Statements:
    """NaN stands for a number that is not stated, and line 0 for a format without lines."""

    heads: pa.LargeStringArray
    relations: pa.LargeStringArray
    tails: pa.LargeStringArray
    lines: NDArray[np.uint32]
    weights: NDArray[np.float64]
    probabilities: NDArray[np.float64]
    assumed: NDArray[np.bool_]

    @classmethod
    def without_numbers(
        cls, heads: pa.LargeStringArray, relations: pa.LargeStringArray, tails: pa.LargeStringArray, lines: ArrayLike
    ) -> Self:
        unstated, assumed = np.broadcast_to(np.nan, len(heads)), np.zeros(len(heads), bool)
        return cls(heads, relations, tails, np.asarray(lines, np.uint32), unstated, unstated, assumed)


def facts_of(batches: Sequence[Statements], file: InputFile, summary: FileSummary, *, is_table: bool) -> Facts:
    """The facts that a file states. Only a table uses `none` as ATOMIC does, or is an extract of ConceptNet."""
    lines, weights, probabilities, were_assumed = (
        np.concatenate([getattr(batch, name) for batch in batches])
        for name in ("lines", "weights", "probabilities", "assumed")
    )
    spellings, relations = _encoded([batch.relations for batch in batches])
    names = _predicate_names(spellings.to_pylist(), relations, lines, file, summary)
    symbols, nodes = _encoded([batch.heads for batch in batches] + [batch.tails for batch in batches])
    heads, tails = np.split(nodes, 2)

    is_extract = is_table and _is_conceptnet_extract(names, relations)
    symbols = _as_typed(_concept_texts(_with_spaces(symbols, summary) if is_extract else symbols))
    is_conceptnets = [_is_conceptnets(spelling, is_extract) for spelling in spellings.to_pylist()]
    conceptnet = np.array(is_conceptnets, bool)[relations]

    empty = ~is_filled(symbols)
    none = matches(symbols, r"(?i)^none\.?$") & is_table
    kept = np.ones(len(lines), bool)
    for reason, unwanted in {
        "empty tail": empty[tails],
        "the tail is none": none[tails] & ~conceptnet,
        "empty head": empty[heads],
        "empty relation": ~is_filled(spellings)[relations],
        "weight of 0 or less": weights <= 0,
        "probability of 0": probabilities == 0,
    }.items():
        summary.leave_out(reason, int((kept & unwanted).sum()))
        kept &= ~unwanted
    summary.facts = int(kept.sum())

    for row in np.flatnonzero(kept & ((probabilities < 0) | (probabilities > 1)))[:1]:
        cause = f"the probability {probabilities[row]:g} is not between 0 and 1"
        raise InputError(cause, file.place, int(lines[row]) or None)
    probabilities, weights, assumed = _strengths(probabilities[kept], weights[kept], conceptnet[kept], summary)
    return Facts(
        symbols=symbols,
        relation_names=names,
        file_names=[file.name],
        relations=relations[kept],
        heads=heads[kept],
        tails=tails[kept],
        probabilities=probabilities,
        weights=weights,
        assumed=assumed | were_assumed[kept],
        files=np.zeros(summary.facts, np.int32),
        lines=lines[kept],
    )


def _is_conceptnet_extract(names: list[str], relations: NDArray[np.int32]) -> bool:
    """UMLS and ATOMIC-2020 share a few relations with ConceptNet, so nearly all rows must have one."""
    rows = np.bincount(relations).tolist()
    shared = sum(count for name, count in zip(names, rows, strict=True) if name in CONCEPTNET_RELATIONS)
    return shared >= _CONCEPTNET_SHARE * len(relations)


def _is_conceptnets(spelling: str, in_extract: bool) -> bool:
    # Extracts often cut `/r/dbpedia/genre` down to `genre`.
    known = known_relation(spelling) or known_relation(f"dbpedia/{spelling}")
    return spelling.startswith("/r/") or (in_extract and known in CONCEPTNET_RELATIONS)


def _strengths(
    probabilities: NDArray[np.float64],
    weights: NDArray[np.float64],
    conceptnet: NDArray[np.bool_],
    summary: FileSummary,
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.bool_]]:
    """Probabilities and weights with the gaps filled, and which weights were assumed."""
    unstated = np.isnan(weights) & np.isnan(probabilities)
    assumed = unstated & conceptnet
    if count := int(assumed.sum()):
        summary.assumed.append(f"{counted(count, 'ConceptNet edge')} without a weight: weight 1, probability 0.76")
    if count := int((unstated & ~conceptnet).sum()):
        summary.assumed.append(f"{counted(count, 'fact')} without a number: certain")
    weights = np.where(assumed, 1.0, weights)
    return np.where(np.isnan(probabilities), np.nan_to_num(np.tanh(weights), nan=1.0), probabilities), weights, assumed


def _encoded(columns: list[pa.LargeStringArray]) -> tuple[pa.LargeStringArray, NDArray[np.int32]]:
    chunks = pa.chunked_array(columns).dictionary_encode().chunks
    if not chunks:
        return text_array([]), np.zeros(0, np.int32)
    # All chunks share one dictionary.
    return chunks[0].dictionary, np.concatenate([as_numpy(chunk.indices) for chunk in chunks])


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


def _as_typed(symbols: pa.LargeStringArray) -> pa.LargeStringArray:
    accented = pc.invert(pc.string_is_ascii(symbols))
    texts = list(map(as_typed, symbols.filter(accented).to_pylist()))
    return pc.replace_with_mask(symbols, accented, text_array(texts)) if texts else symbols
