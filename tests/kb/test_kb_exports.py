import json
import subprocess

import networkx
import numpy as np
import pytest
from kb_samples import AWKWARD_NODES, facts, imported, table_text
from problog import get_evaluatable
from problog.engine import DefaultEngine
from problog.program import PrologString

from pyreason.errors import InputError
from pyreason.kb.exporting import export_knowledge_base
from pyreason.kb.importing import import_files
from pyreason.kb.naming import predicate_name
from pyreason.kb.store import KnowledgeBase
from pyreason.matching.settings import MatchSettings
from pyreason.matching.standalone import weak_matches


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    rows = [[node, "likes", node, (place + 1) / 31] for place, node in enumerate(AWKWARD_NODES)]
    imported(
        folder, table_text([*rows, ["rope", "length", "3", 1], ["a", "Größe", "b", 1e-07], ["a", "member", "b", 1]])
    )
    imported(folder, "dog\tIsA\tpet\t2.0\ndog\tHasA\tpet\t25\n")
    return imported(folder, "cat\tIsA\tpet\n")[0]


def swipl(goal, *files):
    run = subprocess.run(["swipl", "-g", goal, "-t", "halt", *files], capture_output=True, text=True, timeout=60)
    assert (run.returncode, run.stderr) == (0, "")
    return run.stdout


def test_swipl_reads_every_fact_back(kb, tmp_path):
    export_knowledge_base(kb, tmp_path / "kb.pl")
    goal = """forall((fact_probability(G, P), call(G), G =.. Parts, maplist(atom, Parts),
        maplist(atom_codes, Parts, Codes)), (write([P|Codes]), nl)),
        length([a], 1), member(a, [a]), \\+ x_want(_, _)"""
    rows = map(json.loads, swipl(goal, tmp_path / "kb.pl").splitlines())
    assert {tuple("".join(map(chr, part)) for part in parts): p for p, *parts in rows} == facts(kb)


def test_problog_gives_the_stored_probabilities(kb, tmp_path):
    export_knowledge_base(kb, tmp_path / "kb.problog", matches=[("dog", "hound", 0.5), ("hound", "dog", 0.5)])
    rules = """
        both :- is_a(dog, pet), is_a(cat, pet), \\+ x_want(a, b), match(dog, hound), match(hound, dog), match(a, a).
        is_a(cat, tiger).
        kept :- stored(is_a(dog, pet)), is_a(dog, pet), is_a(cat, tiger), \\+ stored(is_a(cat, tiger)).
        query(kept). query(both). query(likes(_, _)). query('größe'(a, b)). query(kb_length(rope, '3')).
    """
    program = PrologString((tmp_path / "kb.problog").read_text(encoding="utf-8") + rules)
    found = {str(goal): p for goal, p in get_evaluatable().create_from(program).evaluate().items()}
    assert found.pop("kept") == pytest.approx(np.tanh(2))
    assert found.pop("both") == pytest.approx(np.tanh(2) * np.tanh(1) * 0.5)
    assert found["likes('dog\\'s bowl','dog\\'s bowl')"] == pytest.approx(1 / 31)
    assert sorted(found.values()) == pytest.approx([1e-07, *kb.probabilities[kb.relations["likes"]], 1])


def test_turtle_imports_back_the_same(kb, tmp_path):
    export_knowledge_base(kb, tmp_path / "kb.ttl")
    import_files([tmp_path / "kb.ttl"], tmp_path / "back")
    back = KnowledgeBase.open(tmp_path / "back")
    assert facts(back) == facts(kb)
    rows = [back.find(*triple) for triple in facts(kb)]
    np.testing.assert_array_equal(back.weights[rows], kb.weights)
    np.testing.assert_array_equal(back.columns["assumed"][rows], kb.columns["assumed"])


def test_networkx_reads_the_graph_back(kb, tmp_path):
    export_knowledge_base(kb, tmp_path / "kb.graphml")
    edges = networkx.read_graphml(tmp_path / "kb.graphml").edges(data=True)
    assert {(said["relation"], head, tail): said["probability"] for head, tail, said in edges} == facts(kb)


def test_a_failed_export_keeps_the_old_file(tmp_path):
    kb, _ = imported(tmp_path, "a\tb\tbell\a\n")
    (tmp_path / "old.graphml").write_text("old")
    with pytest.raises(InputError, match="control character"):
        export_knowledge_base(kb, tmp_path / "old.graphml")
    with pytest.raises(InputError, match="knowledge base's own file"):
        export_knowledge_base(kb, kb.path / "facts.kb", "prolog")
    assert (tmp_path / "old.graphml").read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["facts.tsv", "kb", "old.graphml"]


def test_matches_are_named_by_their_texts(tmp_path):
    kb, _ = imported(tmp_path, "dog\tlikes\tbone\ncat\tlikes\tbones\n")
    for of_nodes, more in (False, set()), (True, {("bone", "bones"), ("bones", "bone")}):
        assert {match[:2] for match in weak_matches(kb, MatchSettings(), ["dogs"], of_nodes)} == {
            ("dogs", "dog"),
            *more,
        }


def test_no_relation_takes_the_name_of_a_built_in():
    goal = """use_module(library(lists)), module_property(lists, exports(Lists)),
        forall((member(N/2, Lists) ; predicate_property(system:H, iso), functor(H, N, 2)), writeln(N))"""
    names = swipl(goal).split() + [name[:-2] for name in DefaultEngine().get_builtins() if name.endswith("/2")]
    words = [name for name in names if name[0].isalpha()]
    assert {"length", "member", "subquery"} <= set(words)
    assert [name for name in words if predicate_name(name) != f"kb_{name}"] == []
