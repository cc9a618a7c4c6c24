"""What every format promises."""

import shutil
import subprocess
import sys

import pytest
from sample_proofs import answer, answers, birds, chain, doubling, fact

from pyreason.answers import Answers, Context
from pyreason.errors import InputError, SetupError
from pyreason.explain.formats import FORMATS, format_of


@pytest.fixture(params=FORMATS)
def format(request):
    if request.param == "svg" and not shutil.which("dot"):
        pytest.skip("Graphviz is not installed")
    return request.param


def test_a_search_cut_short_is_marked_on_all_answers_and_on_one(format):
    assert "the time limit" in birds("the time limit").export(format)
    assert "the time limit" in birds("the time limit")[0].export(format)
    assert "the time limit" in answers(cut_short="the time limit").export(format)
    assert "Incomplete" not in birds().export(format)


def test_bounds_are_marked(format):
    def marked(bounds):
        return answer(fact("p", "a"), score=0.125, bounds=bounds).export(format)

    assert marked((0.125, 0.875)).lower().count("bound") >= max(1, marked(None).lower().count("bound"))
    assert "87.5" in marked((0.125, 0.875)) or "0.875" in marked((0.125, 0.875))


@pytest.mark.parametrize("scoring", ["prob", "min", "product", "energy"])
def test_an_answer_without_proofs(format, scoring):
    assert "rain" in answer(conclusion="rain", context=Context(None, scoring)).export(format)


def test_a_shared_subproof_is_shown_once(format):
    assert doubling(60).export(format).count("facts.tsv") <= 2


def test_a_deep_proof_exports_in_linear_space(format):
    deep = chain(10_000, cut_short="the time limit").export(format)
    assert len(deep) < 11 * len(chain(1_000).export(format))
    assert "the time limit" in deep


def test_save_writes_what_export_returns(format, tmp_path):
    birds().save(tmp_path / "proofs", format)
    assert (tmp_path / "proofs").read_bytes().decode() == birds().export(format)


def test_the_extension_chooses_the_format(tmp_path):
    birds()[0].save(str(tmp_path / "proof.TEX"))
    assert (tmp_path / "proof.TEX").read_text().startswith("\\documentclass")
    assert [format_of(name) for name in ["a.ttl", "a.pl", "a.gv", "a", "a.pdf"]] == [
        "turtle",
        "prolog",
        "dot",
        None,
        None,
    ]


def test_an_unknown_format_is_refused(tmp_path):
    with pytest.raises(InputError, match="there is no format 'pdf'; choose from text, json, "):
        birds().export("pdf")
    with pytest.raises(InputError, match=r"proof\.pdf: the extension names no format"):
        birds().save(tmp_path / "proof.pdf")
    assert not list(tmp_path.iterdir())


def test_a_failed_export_leaves_the_old_file(tmp_path):
    def interrupted(ranks):
        raise KeyboardInterrupt

    path = tmp_path / "proof.json"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        Answers(Context(None), 1, interrupted, None, None).save(path)
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_svg_says_how_to_get_graphviz(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(SetupError, match="apt-get install graphviz"):
        birds().export("svg")


def test_answers_load_no_heavy_library():
    script = "import sys, pyreason.answers; print(*{'rdflib', 'networkx', 'pandas'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "\n"
