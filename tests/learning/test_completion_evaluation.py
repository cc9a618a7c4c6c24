import json

import numpy as np
import pytest
from learning_samples import families, imported, split, write_table

from pyreason import Reasoner
from pyreason.learning.graph import Graph
from pyreason.learning.ranks import filtered_ranks

FACTS = [("a", "p", "b"), ("a", "p", "c"), ("d", "p", "c"), ("a", "q", "e", 0.9), ("a", "q", "f", 0.5)]
RULE = "0.5::p(X, Y) :- q(X, Y)."


@pytest.fixture
def evaluated(tmp_path, cli):
    kb = imported(tmp_path, [(*fact, 1)[:4] for fact in FACTS])
    (tmp_path / "rules.pl").write_text(RULE)

    def run(facts, *options):
        test = facts if not isinstance(facts, list) else write_table(tmp_path / "test.tsv", facts)
        result = cli("eval", "completion", test, "--kb", kb, "-r", tmp_path / "rules.pl", "--format", "json", *options)
        return json.loads(result.stdout) if result.exit_code == 0 else result.stderr

    return run


def test_ranks_are_filtered_and_go_both_ways(evaluated):
    """From a, f is second to e once b and c are filtered out; from f, a is first."""
    report = evaluated([("a", "p", "f")])
    assert (report["mrr"], report["hits@1"], report["hits@3"], report["queries"]) == (0.75, 0.5, 1, 2)


def test_known_files_filter_and_add_candidates(evaluated, tmp_path):
    known = write_table(tmp_path / "known.tsv", [("a", "p", "e"), ("x", "s", "y")])
    report = evaluated([("a", "p", "f")], "--known", known)
    assert (report["mrr"], report["candidates"]) == (1, 8)


def test_a_tie_gets_its_mean_rank(evaluated):
    """Nothing is derived for two new nodes, so all eight tie."""
    report = evaluated([("x", "p", "y")])
    assert (report["mrr"], report["hits@1"]) == (pytest.approx(1 / 4.5), 0)


def test_subsets_and_the_frequency_control(evaluated):
    report = evaluated([("a", "p", "f"), ("x", "p", "b"), ("d", "q", "e")])
    assert [report["subsets"][name]["queries"] for name in ("unseen", "unlinked")] == [2, 4]
    # b is the second commonest tail. Of heads, a is filtered out, d leads, and x ties with four others.
    assert report["subsets"]["unseen"]["controls"]["frequency"]["mrr"] == pytest.approx((1 / 2 + 1 / 4) / 2)


def test_the_encoder_control_reads_labels(evaluated, tmp_path):
    words = {"a": "volcano", "b": "sofa", "c": "algebra", "d": "couch", "e": "trumpet", "f": "onion"}
    labels = write_table(tmp_path / "labels.tsv", [("id", "words"), *words.items()])
    assert evaluated([("d", "p", "b")], "--labels", labels)["controls"]["encoder"]["mrr"] == 1
    assert "names no node" in evaluated([("d", "p", "b")], "--labels", write_table(labels, [("x", "y")]))


def test_a_test_file_may_be_saved_in_any_way(evaluated, tmp_path):
    saved = tmp_path / "saved.csv"
    saved.write_bytes(b"\xef\xbb\xbfMy test\r\nRelation;Head;Tail\r\n\r\nP;a;f\r\n")
    assert evaluated(saved) == evaluated([("a", "p", "f")])


def test_faults_and_leaks_are_named(evaluated):
    assert "has none of its relations" in evaluated([("p", "a", "f")])
    assert evaluated([("p", "a", "f")], "--columns", "relation,head,tail")["mrr"] == 0.75
    assert evaluated([("a", "p", "b"), ("a", "p", "f")])["already_stored"] == 1


def test_mined_rules_beat_the_controls_whether_counted_or_asked(tmp_path):
    train, test = split(families(20))
    kb, test = imported(tmp_path, train), write_table(tmp_path / "test.tsv", test)
    rules = Reasoner(kb=kb).learn().text
    counted = Reasoner(kb=kb, source=rules).evaluate(test)
    assert counted.mrr > 0.2 + max(figures["mrr"] for figures in counted.as_dict()["controls"].values())
    assert Reasoner(kb=kb, source=f"{rules}\nunrelated.").evaluate(test).mrr == pytest.approx(counted.mrr, abs=0.005)
    assert "frequency alone" in str(counted)


def test_unseen_answers_are_a_subset_of_their_own(evaluated):
    subsets = evaluated([("x", "p", "b")])["subsets"]
    assert (subsets["unseen"]["queries"], subsets["unseen_answer"]["queries"]) == (2, 1)
    assert subsets["unseen_answer"]["controls"]["frequency"]["mrr"] == pytest.approx(1 / 4)


def test_without_rules_all_nodes_tie_and_rows_left_out_are_counted(tmp_path, cli):
    kb = imported(tmp_path, FACTS[:3])
    test = write_table(tmp_path / "test.tsv", [("b", "p", "d", 1), ("b", "p", "c", 0)])
    result = cli("eval", "completion", test, "--kb", kb, "--format", "json")
    assert json.loads(result.stdout)["mrr"] == pytest.approx(1 / 2.5)
    assert "Without rules" in result.stderr
    assert "Left out 1 row of the test file: probability of 0." in result.stderr


def test_a_test_file_of_one_conceptnet_relation_keeps_the_kbs_underscores(tmp_path):
    kb = imported(tmp_path, [("red_cell", "sort_of", "body_part"), ("body_part", "isa", "thing")])
    test = write_table(tmp_path / "test.tsv", [("red_cell", "isa", "body_part")])
    report = Reasoner(kb=kb, source="is_a(X, Y) :- sort_of(X, Y).").evaluate(test)
    assert (report.mrr, report.candidates) == (1, 3)


def test_a_score_that_is_no_number_ranks_last(tmp_path):
    graph = Graph.of(Reasoner(kb=imported(tmp_path, FACTS[:3])).kb)
    ranks = filtered_ranks(lambda sources, _: np.full((len(sources), 4), np.nan), graph.edges, graph, "ranking")
    assert ranks.min() >= 4
