"""The IRIs of Turtle exports, which the RDF reader knows again."""

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
NODES = "urn:pyreason:node:"
RELATIONS = "urn:pyreason:relation:"
# `probability`, `weight` and `assumed`, as properties of a reified statement.
FACT_PROPERTIES = "urn:pyreason:fact:"
