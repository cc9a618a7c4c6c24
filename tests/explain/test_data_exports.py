"""The formats that programs read."""

import json
import math
import subprocess
import sys

import networkx
import pytest
import rdflib
from sample_proofs import answer, answers, birds, chain, fact, goal

from pyreason.errors import SetupError


def test_json_keeps_its_contract():
    exported = json.loads(birds().export("json"))
    assert list(exported.items())[:5] == [
        ("format", "pyreason-answers"),
        ("version", 1),
        ("complete", True),
        ("cut_short", None),
        ("total", 4),
    ]
    assert exported["context"]["matcher"] == {"encoder": "mini"}
    step = {"kind": "fact", "goal": "flies(bat)", "probability": 0.75, "source": "facts.tsv:1", "premises": []}
    assert exported["answers"][2] == {
        "goal": "flies(bat)",
        "bindings": {"X": "bat"},
        "score": 0.25,
        "bounds": None,
        "proofs": [{"score": 0.25, "root": 0, "steps": [step]}],
    }
    assert exported["answers"][1]["bounds"] == [0.41236, 0.56231]
    assert [influence["exact"] for influence in exported["answers"][1]["influences"]] == [True, False]


def test_each_json_proof_stands_alone():
    (proof,) = json.loads(birds().export("json"))["answers"][1]["proofs"]
    steps = proof["steps"]
    assert [steps[index]["kind"] for index in steps[proof["root"]]["premises"]] == ["weak", "negation", "builtin"]
    assert all(index < position for position, step in enumerate(steps) for index in step["premises"])
    assert steps[3]["clause"] == "0.9::is_a(X, Z) :- is_a(X, Y), is_a(Y, Z)."


def test_json_bindings():
    bindings = {"A": "good pet", "B": 7, "C": 0.5, "D": "007", "E": (1, "a b"), "F": math.inf}
    (found,) = json.loads(answer(conclusion="p", bindings=bindings).export("json"))["answers"]
    assert found["bindings"] == {"A": "good pet", "B": 7, "C": 0.5, "D": "007", "E": "[1, 'a b']", "F": "1.0Inf"}
    assert "proofs" not in found


def test_provenance_leads_from_an_answer_to_its_facts_and_rules():
    graph = rdflib.Graph().parse(data=birds().export("turtle"), format="turtle")

    def behind_second_answer(pattern):
        query = f"SELECT ?found {{ ?answer :rank 2 ; prov:wasDerivedFrom+ ?step . ?step {pattern} }}"
        return {row.found.toPython() for row in graph.query(query)}

    assert behind_second_answer("a :FactStep ; rdfs:label ?found") == {"is_a(robin, songbird)", "is_a(songbird, bird)"}
    assert behind_second_answer("a :MatchStep ; :probability ?found") == {0.85}
    plans = "prov:wasGeneratedBy/prov:qualifiedAssociation/prov:hadPlan/prov:atLocation/rdfs:label ?found"
    assert behind_second_answer(plans) == {"rules.pl:1", "rules.pl:2"}
    used = {term for triple in graph for term in triple if str(term).startswith(str(rdflib.PROV))}
    assert used <= set(dir(rdflib.PROV))


@pytest.mark.parametrize(
    ("exported", "check"),
    [
        (birds(), "proof(2, _, R), step(R, rule, _, _, _, [W|_]), step(W, weak, is_a(~(robins), bird), _, _, _)"),
        (birds("time"), "pyreason_answers(1, P), member(complete(false), P), answer(2, _, _, _, bounds(_, 0.56231))"),
        (answers(), "\\+ answer(_, _, _, _, _)"),
        (chain(10_000), "aggregate_all(count, step(_, _, _, _, _, _), 20001)"),
    ],
)
def test_swi_prolog_consults_the_prolog_export(exported, check, tmp_path):
    exported.save(tmp_path / "proofs.pl")
    command = ["swipl", "-q", "-g", check, "-t", "halt", tmp_path / "proofs.pl"]
    read = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (read.returncode, read.stderr) == (0, "")


def test_networkx(tmp_path):
    graph = birds("time").to_networkx()
    assert networkx.is_directed_acyclic_graph(graph)
    shared = networkx.ancestors(graph, "answer1") & networkx.ancestors(graph, "answer2")
    assert sorted(graph.nodes[node]["kind"] for node in shared) == ["fact", "fact", "rule"]
    assert graph.nodes["answer2"]["high_bound"] == 0.56231
    networkx.write_graphml(graph, tmp_path / "proofs.graphml")
    assert networkx.read_graphml(tmp_path / "proofs.graphml").graph["complete"] is False


def test_data_frame():
    frame = birds("time").to_dataframe()
    assert frame.iloc[1].tolist() == ["robins", "flies(robins)", 0.41236, 0.41236, 0.56231]
    assert frame["high_bound"].isna().tolist() == [True, False, True]
    assert frame.attrs["complete"] is False
    assert list(answers().to_dataframe()) == list(frame) == ["X", "goal", "score", "low_bound", "high_bound"]


def test_a_data_frame_says_how_to_get_pandas(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(SetupError, match="pip install pandas"):
        answer(fact("p", goal("f", 1))).to_dataframe()
