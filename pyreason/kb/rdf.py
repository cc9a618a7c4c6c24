"""The reader of RDF, through rdflib."""

import logging
import math
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any, TypeAlias
from urllib.parse import unquote

import numpy as np
from rdflib import BNode, Graph, Literal, URIRef
from rdflib.plugins.parsers.notation3 import BadSyntax
from rdflib.store import Store
from rdflib.term import Node

from pyreason.errors import InputError
from pyreason.kb.arrow import text_array
from pyreason.kb.decoding import MAX_LINE_LENGTH
from pyreason.kb.files import RDF_FORMATS, InputFile, format_suffix
from pyreason.kb.rdf_xml import parse_rdf_xml
from pyreason.kb.statements import OTHER_LANGUAGE, Statements
from pyreason.kb.summary import FileSummary
from pyreason.kb.vocabulary import FACT_PROPERTIES, RDF

Triple: TypeAlias = tuple[Node, Node, Node]

MAX_RDF_MEGABYTES = 1024
_CONCEPTNET_IRI = r"https?://(?:api\.)?conceptnet\.io(/[cr]/.+)"
_STRINGS = r"Q{3}(?:[^Q\\]++|\\[\s\S]|Q(?!QQ))*+Q{,3}|Q(?:[^Q\\\n]++|\\.)*+Q?"
_TURTLE_TOKEN = "|".join([r"#.*|<[^<>\s]*+>|\\.", _STRINGS.replace("Q", '"'), _STRINGS.replace("Q", "'")])
_XML_ENCODINGS = ("utf-8", "utf-16-le", "utf-16-be")
_BASE = "file:///"


class _TripleList(Store):
    """Keeps the triples of all graphs in the order of the file, without rdflib's indexes."""

    context_aware = True
    graph_aware = True

    def __init__(self) -> None:
        super().__init__()
        self.found: list[Triple] = []

    def add(self, triple: Any, context: Any, quoted: bool = False) -> None:
        self.found.append(triple)

    def add_graph(self, graph: Graph) -> None:
        """Which graph a triple is in is not kept."""

    def remove_graph(self, graph: Graph) -> None:
        """The N-Quads parser calls this on the default graph before it starts."""


class _Graph(Graph):
    def bind(self, *arguments: Any, **options: Any) -> None:
        """No prefix is wanted, and rdflib takes quadratic time to find a name for one that is declared many times."""


def rdf_statements(file: InputFile, summary: FileSummary, language: str) -> Statements:
    syntax = RDF_FORMATS[format_suffix(file.name)]
    content = _content(file, syntax)
    triples, properties = _without_reifications(_parsed(content, syntax, file))
    kept = [triple for triple in triples if _is_in(language, triple[0]) and _is_in(language, triple[2])]
    summary.leave_out(OTHER_LANGUAGE, len(triples) - len(kept))
    # Blank nodes are local to their file, so the content goes into their names.
    blank = f"_:{zlib.crc32(content):08x}-"
    nodes = _texts((node for head, _, tail in kept for node in (head, tail)), blank, summary)
    relations = _texts((relation for _, relation, _ in kept), blank, summary)
    stated = [properties.get(triple, {}) for triple in kept]
    try:
        return Statements(
            heads=text_array([nodes[head] for head, _, _ in kept]),
            relations=text_array([relations[relation] for _, relation, _ in kept]),
            tails=text_array([nodes[tail] for _, _, tail in kept]),
            lines=np.zeros(len(kept), np.uint32),
            weights=np.array([_number(values.get("weight"), file) for values in stated], float),
            probabilities=np.array([_number(values.get("probability"), file) for values in stated], float),
            assumed=np.array([str(values.get("assumed")) == "true" for values in stated], bool),
        )
    except UnicodeEncodeError as error:
        raise InputError(f"{error.object!r} holds half of a surrogate pair", file.place) from error


def _content(file: InputFile, syntax: str) -> bytes:
    """rdflib takes quadratic time over a long line of N-Triples, and over a string of Turtle that is not closed."""
    if syntax == "xml":  # It declares its own encoding.
        return file.content(MAX_RDF_MEGABYTES)
    text = file.text(megabytes=MAX_RDF_MEGABYTES)
    by_line = syntax in ("nt", "nquads")
    if by_line or '"""' in text or "'''" in text:
        for token in re.finditer(".+" if by_line else _TURTLE_TOKEN, text):
            if token.end() - token.start() > MAX_LINE_LENGTH:
                what = "the line is" if by_line else "a string is not closed, or is"
                line = text.count("\n", 0, token.start()) + 1
                raise InputError(f"{what} longer than the limit of {MAX_LINE_LENGTH:,} characters", file.place, line)
    return text.encode()


def _parsed(content: bytes, syntax: str, file: InputFile) -> list[Triple]:
    store = _TripleList()
    # rdflib logs a traceback for each literal that does not fit its datatype, and only the text is wanted here.
    logger, unheard = logging.getLogger("rdflib.term"), logging.Filter("nothing")
    logger.addFilter(unheard)
    try:
        graph = _Graph(store, bind_namespaces="none")
        if syntax == "xml":
            parse_rdf_xml(content, graph, _BASE)
        else:
            graph.parse(data=content, format=syntax, publicID=_BASE)
    except BadSyntax as error:
        reason = re.search(r"Bad syntax \((.*)\) at \^", str(error))
        cause = f"not valid RDF ({syntax}): {reason[1] if reason else 'bad syntax'}"
        raise InputError(cause, file.place, error.lines + 1) from error
    except Exception as error:  # rdflib's parsers raise many kinds, AssertionError and IndexError among them
        cause = " ".join(str(error).split())[:300] or type(error).__name__
        advice = "; if it is Turtle, name it .ttl" * (syntax == "xml" and b"@prefix" in content)
        raise InputError(f"not valid RDF ({syntax}): {cause}{advice}", file.place) from error
    finally:
        logger.removeFilter(unheard)
    if syntax == "xml" and store.found and not any(RDF.encode(code) in content for code in _XML_ENCODINGS):
        raise InputError("it is XML, but not RDF/XML: it does not use RDF's namespace", file.place)
    return store.found


def _without_reifications(triples: list[Triple]) -> tuple[list[Triple], dict[Triple, dict[str, Node]]]:
    """Take out the statements about a fact's strength, and give what they say by fact."""
    marked = {subject for subject, relation, _ in triples if str(relation).startswith(FACT_PROPERTIES)}
    described: defaultdict[Node, dict[str, Node]] = defaultdict(dict)
    for subject, relation, value in triples:
        if subject in marked:
            described[subject][str(relation).removeprefix(RDF).removeprefix(FACT_PROPERTIES)] = value
    whole = {node: said for node, said in described.items() if {"subject", "predicate", "object"} <= said.keys()}
    properties = {(said["subject"], said["predicate"], said["object"]): said for said in whole.values()}
    plain = [triple for triple in triples if triple[0] not in whole]
    return list(dict.fromkeys([*plain, *properties])), properties


def _is_in(language: str, node: Node) -> bool:
    if isinstance(node, Literal):
        return node.language is None or language in (node.language.lower(), node.language.lower().partition("-")[0])
    concept = re.fullmatch(_CONCEPTNET_IRI, str(node))
    return not concept or not concept[1].startswith("/c/") or concept[1].startswith(f"/c/{language}/")


def _texts(nodes: Iterable[Node], blank: str, summary: FileSummary) -> dict[Node, str]:
    """An IRI is known by its last part, unless another in the file ends the same way."""
    texts = {
        node: f"{blank}{place}"
        if isinstance(node, BNode)
        else _last_part(node)
        if isinstance(node, URIRef)
        else str(node)
        for place, node in enumerate(dict.fromkeys(nodes))
    }
    iris = [node for node in texts if isinstance(node, URIRef)]
    uses = Counter(texts[iri] for iri in iris)
    if clashing := [iri for iri in iris if uses[texts[iri]] > 1]:
        summary.assumed.append(f"{len(clashing):,} IRIs that end alike are kept whole, such as {clashing[0]}")
        texts |= {iri: str(iri) for iri in clashing}
    return {node: text.strip() for node, text in texts.items()}


def _last_part(iri: str) -> str:
    if concept := re.fullmatch(_CONCEPTNET_IRI, iri):
        return unquote(concept[1])
    return unquote(re.split("[/#]" if "/" in iri else "[:#]", iri)[-1]) or str(iri)


def _number(value: Node | None, file: InputFile) -> float:
    if value is None:
        return math.nan
    try:
        if math.isfinite(number := float(str(value))):
            return number
    except ValueError:
        pass
    raise InputError(f"the probability or weight {str(value)!r} is not a number", file.place)
