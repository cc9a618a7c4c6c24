"""Awkward text, read back from each format by a parser that is not ours."""

import json
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
import rdflib
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sample_proofs import answer, answers, by_rule, chain, clause, fact, goal, mentioning

from pyreason.explain.captions import visible
from pyreason.language.writing import term_text

PIECES = [
    *"'\"<>\\%&$#_^~{}[]|`;,.- \n\r\t\0\x1b\u2028",
    *[
        "</script>",
        "<!--",
        "]]>",
        "&amp;",
        "\\N",
        "\\l",
        "\\G",
        '"""',
        "{X}",
        "{0}",
        "\\input{x}",
        "piñata",
        "猫",
        "🐕",
    ],
]
AWKWARD = 'dog\'s "bowl" <b>&amp; 50% a\\ \\N $x_1^2$ {~} #`|` -- piñata'
texts = st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8"), min_size=1, max_size=12).map("".join)


def written(text):
    return term_text(goal("is_a", text, "thing"))


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, attrs))

    def handle_data(self, data):
        self.texts.append(data)


@given(texts)
def test_json(text):
    (found,) = json.loads(mentioning(text).export("json"))["answers"]
    assert found["bindings"] == {"X": text}
    assert found["proofs"][0]["steps"][0]["source"] == f"<{text}>.tsv:1"


@given(texts)
def test_a_terminal_is_sent_no_control_character(text):
    for format, expected in [("text", written(text)), ("english", f"{visible(text)} is a kind of thing")]:
        exported = mentioning(text).export(format)
        assert expected in exported
        assert not set(exported) & set("\0\r\t\x1b\x9b\u2028")


@given(texts)
def test_html(text):
    page = Page(mentioning(text).export("html"))
    assert page.tags == Page(mentioning("plain").export("html")).tags
    assert {visible(written(text)), f"{visible(text)} is a kind of thing"} <= set(page.texts)


@given(texts)
@example('a\n\\"')
@example('\n""""')
def test_turtle(text):
    graph = rdflib.Graph().parse(data=mentioning(text).export("turtle"), format="turtle")
    assert {text, written(text), f"<{text}>.tsv:1"} <= set(map(str, graph.objects()))
    assert len(graph) == len(rdflib.Graph().parse(data=mentioning("plain").export("turtle"), format="turtle"))


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
@settings(max_examples=40)
@given(texts)
@example(AWKWARD)
@example("long " * 4000)
def test_dot_and_svg(text):
    drawing = ElementTree.fromstring(mentioning(text).export("svg"))
    drawn = "".join(element.text for element in drawing.findall(".//{*}text"))
    assert "".join(visible(written(text)).split()) in "".join(drawn.split())
    assert len(drawing.findall(".//{*}g[@class='node']")) == 3


@settings(max_examples=15)
@given(st.lists(texts, min_size=1, max_size=20))
@example([AWKWARD, "[]", "a\\", "Paris", "007", "dynamic", "-", "~"])
def test_prolog(tmp_path_factory, listed):
    path = tmp_path_factory.mktemp("prolog") / "proofs.pl"
    answers(*[mentioning(text)[0] for text in listed]).save(path)
    found = "answer(_, p(X), [_ = X], _, _), once(step(_, fact, is_a(X, _), _, _, _))"
    check = f"forall(({found}), (atom_codes(X, Codes), writeln(Codes)))"
    read = subprocess.run(["swipl", "-q", "-g", check, "-t", "halt", path], capture_output=True, text=True, check=True)
    assert read.stderr == ""
    assert ["".join(map(chr, json.loads(line))) for line in read.stdout.splitlines()] == listed


@pytest.mark.parametrize("engine", ["pdflatex", "xelatex", "lualatex"])
def test_latex(engine, tmp_path):
    if not (shutil.which(engine) and shutil.which("pdftotext")):
        pytest.skip(f"{engine} or pdftotext is not installed")
    wide = by_rule(goal("wide", "x" * 5000), clause("wide."), *[fact("part", number) for number in range(40)])
    listed = [mentioning(text)[0] for text in [AWKWARD, *PIECES]]
    answers(*listed, chain(30)[0], answer(wide)).save(tmp_path / "proofs.tex")
    command = [engine, "-halt-on-error", "-no-shell-escape", "proofs.tex"]
    compiled = subprocess.run(command, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    assert compiled.returncode == 0, compiled.stdout[-2000:]
    printed = subprocess.check_output(["pdftotext", "-raw", tmp_path / "proofs.pdf", "-"], text=True)
    for expected in [term_text(goal("p", AWKWARD)), "p('[U+732B]')", "p('\\\\input{x}')", "reach(0)", "part(39)"]:
        assert "".join(expected.split()) in "".join(printed.split())
