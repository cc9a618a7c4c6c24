import math

import pytest
import rdflib
from kb_samples import facts, imported

from pyreason.errors import InputError

TURTLE = """
@prefix : <http://example.org/zoo#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
:Rex a :Dog ; :livesIn <http://example.org/places/New%20York> ; :nickname "Rexy"@en-GB, "Rexchen"@de, "none" ;
    :born "last May"^^xsd:date .
"""
NESTED_ENTITIES = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "' + f"&e{n};" * 10 + '">' for n in range(9))


@pytest.mark.filterwarnings("ignore::DeprecationWarning:rdflib")
@pytest.mark.parametrize(
    ("name", "syntax"),
    [("a.ttl", "turtle"), ("a.nt", "nt"), ("a.owl", "xml"), ("a.trig", "trig"), ("a.nq", "nquads")],
)
def test_each_syntax(tmp_path, caplog, name, syntax):
    holder = rdflib.Dataset() if syntax == "nquads" else rdflib.Graph()
    holder.parse(data=TURTLE, format="turtle")
    caplog.clear()
    kb, summary = imported(tmp_path, holder.serialize(format=syntax), name)
    tails = [
        ("type", "Dog"),
        ("lives_in", "New York"),
        ("nickname", "Rexy"),
        ("nickname", "none"),
        ("born", "last May"),
    ]
    assert facts(kb) == {(relation, "Rex", tail): 1 for relation, tail in tails}
    assert (summary.left_out, kb.source(0), caplog.text) == ({"another language": 1}, name, "")


def test_different_iris_stay_different(tmp_path):
    kb, _ = imported(tmp_path, "<http://a.org/Paris> <http://a.org/twin> <http://b.org/Paris> .", "a.ttl")
    assert list(facts(kb)) == [("twin", "http://a.org/Paris", "http://b.org/Paris")]


def test_blank_nodes_belong_to_their_file(tmp_path):
    for name in ("ann", "ann", "bob"):
        kb, _ = imported(tmp_path, f'_:x <urn:my:called> "{name}" .', "a.ttl")
    assert len(kb) == len(set(kb.heads)) == 2


def test_conceptnets_own_iris(tmp_path):
    edge = "<http://conceptnet.io/c/{}/n> <http://conceptnet.io/r/IsA> <http://conceptnet.io/c/en/food> .\n"
    kb, _ = imported(tmp_path, edge.format("en/ice_cream") + edge.format("fr/glace"), "a.nt")
    assert facts(kb) == pytest.approx({("is_a", "ice cream", "food"): math.tanh(1)})


def test_xml_does_not_pull_in_other_files(tmp_path):
    (tmp_path / "other.txt").write_text("private")
    document = f"""<!DOCTYPE r [<!ENTITY other SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>
    <r:RDF xmlns:r="{rdflib.RDF}" xmlns="urn:my:"><r:Description r:about="urn:my:a"><says>hi&other;</says>
    </r:Description></r:RDF>"""
    assert list(facts(imported(tmp_path, document, "a.rdf")[0])) == [("says", "a", "hi")]


def described(properties):
    return f"""<!DOCTYPE r [<!ENTITY e "é">]><r:RDF xmlns:r="{rdflib.RDF}" xmlns="urn:my:">
    <r:Description r:about="urn:my:a">{properties}</r:Description></r:RDF>"""


def test_literals_in_pieces_are_read_as_rdflib_reads_them(tmp_path):
    document = described("""
        <plain>caf&e; &amp;\n<![CDATA[<tea>]]><!-- a remark -->&#33;</plain>
        <marked r:parseType="Literal">a &lt; <b id="1">b&e;<i>c</i>d<br/></b> e</marked>
        <linked r:resource="urn:my:b"/>""")
    expected = {
        (str(relation).removeprefix("urn:my:"), "a", str(tail).removeprefix("urn:my:"))
        for _, relation, tail in rdflib.Graph().parse(data=document, format="xml")
    }
    assert set(facts(imported(tmp_path, document, "a.rdf")[0])) == expected and len(expected) == 3


@pytest.mark.parametrize(("kind", "piece"), [("", "ab&e;"), ('r:parseType="Literal"', "<b>&e;</b>")])
def test_a_literal_of_many_pieces_is_built_once(tmp_path, kind, piece):
    """Built anew for each piece, either would take minutes."""
    count = 10_000 if kind else 900_000
    kb, _ = imported(tmp_path, described(f"<says {kind}>{piece * count}</says>"), "a.rdf")
    ((_, _, tail),) = facts(kb)
    assert tail.count("é") == count


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.ttl", "<a> <b> <c> .\n<a> x:y <c> .", r'a\.ttl:2: not valid RDF \(turtle\): Prefix "x:" not bound$'),
        ("a.owl", "@prefix : <urn:my:> .", "if it is Turtle, name it .ttl"),
        ("a.xml", '<facts><fact head="dog"/></facts>', "it is XML, but not RDF/XML"),
        ("a.ttl", '<a> <b> "c', "not valid RDF"),
        ("a.ttl", '<a> <b> "\\uD800" .', "half of a surrogate pair"),
        pytest.param("a.rdf", f"<!DOCTYPE r [{NESTED_ENTITIES}]><r>&e9;</r>", "entities expand past", id="entities"),
        ("a.rdf", "<html>", r"not valid RDF \(xml\)"),
    ],
)
def test_bad_rdf(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        imported(tmp_path, text, name)
