"""RDF/XML through rdflib's handler, which by itself takes quadratic time over a literal that comes in many pieces."""

import io
from typing import Any, Self

from rdflib import RDF, Graph, Literal
from rdflib.parser import create_input_source
from rdflib.plugins.parsers.rdfxml import RDFXMLHandler, create_parser

_MAX_ENTITY_EXPANSION = 10


class _Markup(io.StringIO):
    """Stands in for a literal of `parseType="Literal"`, which rdflib would parse anew for each piece that it adds."""

    def __iadd__(self, text: str) -> Self:
        self.write(text)
        return self

    def __add__(self, text: str) -> str:
        return self.getvalue() + text


class _Handler(RDFXMLHandler):
    """The parser hands over each line and each entity by itself, and this joins them."""

    def __init__(self, graph: Graph, allowance: int) -> None:
        super().__init__(graph)
        self._text = io.StringIO()
        self._allowance = allowance

    def characters(self, content: str) -> None:
        self._allowance -= self._text.write(content)
        if self._allowance < 0:
            raise ValueError(f"its entities expand past the limit of {_MAX_ENTITY_EXPANSION} times the file's size")

    def startElementNS(self, name: Any, qname: Any, attrs: Any) -> None:
        self._hand_over_text()
        super().startElementNS(name, qname, attrs)

    def endElementNS(self, name: Any, qname: Any) -> None:
        self._hand_over_text()
        super().endElementNS(name, qname)

    def property_element_start(self, name: Any, qname: Any, attrs: Any) -> None:
        super().property_element_start(name, qname, attrs)
        if isinstance(self.current.object, Literal):
            self.current.object = _Markup()

    def literal_element_start(self, name: Any, qname: Any, attrs: Any) -> None:
        super().literal_element_start(name, qname, attrs)
        opening, self.current.object = self.current.object, _Markup()
        self.current.object += opening

    def property_element_end(self, name: Any, qname: Any) -> None:
        if isinstance(self.current.object, _Markup):
            self.current.object = Literal(self.current.object.getvalue(), datatype=RDF.XMLLiteral)
        super().property_element_end(name, qname)

    def _hand_over_text(self) -> None:
        if self._text.tell():
            super().characters(self._text.getvalue())
            self._text = io.StringIO()


def parse_rdf_xml(content: bytes, graph: Graph, base: str) -> None:
    source = create_input_source(data=content, publicID=base)
    parser = create_parser(source, graph)
    parser.setContentHandler(_Handler(graph, _MAX_ENTITY_EXPANSION * len(content)))
    parser.parse(source)
