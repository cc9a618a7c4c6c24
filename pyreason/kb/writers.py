"""A knowledge base in the syntax of each export format."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from typing import BinaryIO, TypeAlias
from urllib.parse import quote

from pyreason.errors import InputError
from pyreason.kb.relations import KNOWN_RELATIONS
from pyreason.kb.store import KnowledgeBase
from pyreason.kb.vocabulary import FACT_PROPERTIES, NODES, RDF, RELATIONS
from pyreason.language.writing import atom_text, term_text
from pyreason.progress import progress_bar

Match: TypeAlias = tuple[str, str, float]

_BATCH = 50_000
_NOT_XML = "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"


def prolog_text(kb: KnowledgeBase, matches: Sequence[Match]) -> Iterator[str]:
    yield ":- encoding(utf8).\n\n% Rule files may add to these predicates. One without facts is empty, not unknown.\n"
    for name in [*sorted({*KNOWN_RELATIONS, *kb.relations}), "match", "fact_probability"]:
        yield f":- multifile({atom_text(name)}/2).\n"
    yield "\n"
    weak = [(f"match({atom_text(left)}, {atom_text(right)})", score) for left, right, score in matches]
    for _, relation, head, tail in _facts(kb, atom_text):
        yield f"{relation}({head}, {tail}).\n"
    yield from (f"{goal}.\n" for goal, _ in weak)
    yield "\n"
    for row, relation, head, tail in _facts(kb, atom_text):
        yield f"fact_probability({relation}({head}, {tail}), {term_text(kb.probabilities.item(row))}).\n"
    yield from (f"fact_probability({goal}, {term_text(score)}).\n" for goal, score in weak)


def problog_text(kb: KnowledgeBase, matches: Sequence[Match]) -> Iterator[str]:
    yield "% Known relations without facts are empty, not unknown.\n"
    yield from (f"{name}(_, _) :- fail.\n" for name in sorted(KNOWN_RELATIONS - kb.relations.keys()))
    yield "\n% What rule files for pyreason may call.\npossibly(Goal) :- possible(Goal).\ntemplate(_, _) :- fail.\n"
    yield "\n% Facts stand apart from the relations, which rules may extend, so that stored/1 reads facts alone.\n"
    yield "stored(_) :- fail.\n"
    facts = {problog_atom(name): problog_atom(f"fact__{name}") for name in kb.relations}
    for relation, fact in facts.items():
        yield f"{relation}(X, Y) :- {fact}(X, Y).\nstored({relation}(X, Y)) :- {fact}(X, Y).\n"
    yield "\n"
    for row, relation, head, tail in _facts(kb, problog_atom):
        yield f"{problog_annotation(kb.probabilities.item(row))}{facts[relation]}({head}, {tail}).\n"
    yield "\n% A match is one fact, in whichever direction it is used.\nmatch(X, X).\n"
    written = set()
    for left, right, score in matches:
        first, second = problog_atom(left), problog_atom(right)
        if (right, left) in written:
            yield f"match({first}, {second}) :- match({second}, {first}).\n"
        else:
            yield f"{problog_annotation(score)}match({first}, {second}).\n"
        written.add((left, right))


def turtle_text(kb: KnowledgeBase) -> Iterator[str]:
    """Written a line at a time: rdflib would hold the whole graph in memory, and round doubles to seven digits."""
    for prefix, namespace in {"rdf": RDF, "node": NODES, "relation": RELATIONS, "fact": FACT_PROPERTIES}.items():
        yield f"@prefix {prefix}: <{namespace}> .\n"
    yield "\n"
    for row, relation, head, tail in _facts(kb, _local_name):
        yield f"node:{head} relation:{relation} node:{tail} .\n"
        probability, weight = kb.probabilities.item(row), kb.weights.item(row)
        if probability < 1 or not math.isnan(weight):
            yield f"[] rdf:subject node:{head} ; rdf:predicate relation:{relation} ; rdf:object node:{tail}"
            yield f" ; fact:probability {_double(probability)}"
            yield "" if math.isnan(weight) else f" ; fact:weight {_double(weight)}"
            yield " ; fact:assumed true .\n" if kb.columns["assumed"][row] else " .\n"


def write_graphml(kb: KnowledgeBase, stream: BinaryIO) -> None:
    import networkx

    graph = networkx.MultiDiGraph()
    for row, relation, head, tail in _facts(kb, _xml_text):
        weight = {} if math.isnan(kb.weights.item(row)) else {"weight": kb.weights.item(row)}
        origin = re.sub(_NOT_XML, "?", kb.source(row))
        graph.add_edge(
            head, tail, row, relation=relation, probability=kb.probabilities.item(row), origin=origin, **weight
        )
    networkx.write_graphml(graph, stream)


def _facts(kb: KnowledgeBase, spell: Callable[[str], str]) -> Iterator[tuple[int, str, str, str]]:
    """Each fact's row, and its relation, head and tail as `spell` writes them."""
    with progress_bar("exporting", len(kb), "fact") as bar:
        nodes = list(map(spell, kb.symbols.texts(range(len(kb.symbols)))))
        for name, rows in kb.relations.items():
            relation = spell(name)
            for start in rows[::_BATCH]:
                part = range(start, min(start + _BATCH, rows.stop))
                heads, tails = kb.heads[start : part.stop].tolist(), kb.tails[start : part.stop].tolist()
                for row, head, tail in zip(part, heads, tails, strict=True):
                    yield row, relation, nodes[head], nodes[tail]
                bar.update(len(part))


def problog_atom(name: str) -> str:
    """ProbLog takes any quote after a backslash as escaped, so a last character that needs one is written by code."""
    text = atom_text(name)
    return f"{atom_text(name[:-1] + ' ')[:-2]}\\u{ord(name[-1]):04X}'" if text.endswith("\\'") else text


def problog_annotation(probability: float) -> str:
    return "" if probability == 1 else f"{term_text(probability)}::"


def _local_name(text: str) -> str:
    return quote(text, safe="").replace(".", "%2E").replace("-", "%2D").replace("~", "%7E")


def _double(number: float) -> str:
    return repr(number) if "e" in repr(number) else f"{number!r}e0"


def _xml_text(text: str) -> str:
    if re.search(_NOT_XML, text):
        raise InputError(f"the node {text!r} holds a control character, which GraphML cannot; choose another format")
    return text
