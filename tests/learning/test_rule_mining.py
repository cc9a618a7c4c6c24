import re

import numpy as np
import pytest
from learning_samples import families, imported, tangle
from problog import get_evaluatable
from problog.program import PrologString

from pyreason import Compound, InputError, MatchSettings, MiningSettings, Reasoner, Var
from pyreason.language.writing import term_text
from pyreason.learning.clauses import ClauseShapes, link_goal
from pyreason.learning.graph import Edges, Graph, Triples
from pyreason.learning.nodes import Nodes
from pyreason.learning.programs import program_scorer
from pyreason.learning.ranks import blocks_of, filtered_ranks
from pyreason.learning.scoring import RuleScorer


@pytest.fixture(scope="module")
def family_kb(tmp_path_factory):
    return imported(tmp_path_factory.mktemp("families"), families())


@pytest.fixture(scope="module")
def family_rules(family_kb):
    return Reasoner(kb=family_kb).learn().text


def counted_and_asked(reasoner):
    nodes, graph = Nodes(reasoner.kb), Graph.of(reasoner.kb)
    scorer, sources = program_scorer(reasoner, nodes, graph), np.arange(len(nodes))
    assert isinstance(scorer, RuleScorer)
    counted = np.stack([scorer(sources, link) for link in range(graph.link_count)])
    asked = np.zeros_like(counted)
    for link in range(graph.link_count):
        goals = [link_goal(graph.relations, link, text, Var("X")) for text in nodes.texts(sources)]
        for source, answers in enumerate(reasoner.ask_many(goals, proofs=0)):
            for answer in answers:
                asked[link, source, nodes.find(answer.bindings["X"])] = answer.score
    return counted, asked


def test_planted_rules_are_found_and_noise_is_not(family_rules):
    chain = r"grandparent\(X, Y\) :- stored\(parent\(X, A\)\), stored\(parent\(A, Y\)\), X \\== A, X \\== Y, A \\== Y\."
    found = re.search(
        rf"% support 80 of 80 \(100.0%\), as in grandparent\('ann \d+', .*\n([\d.]+)::{chain}", family_rules
    )
    assert float(found[1]) > 0.9
    assert float(re.search(r"([\d.]+)::spouse\(X, Y\) :- stored\(spouse\(Y, X\)\)", family_rules)[1]) > 0.9
    assert "::speaks(X, portuguese) :- stored(lives_in(X, 'São Paulo')), X \\== portuguese." in family_rules
    assert all(float(weight) < 0.2 for weight in re.findall(r"^(\S+)::greets", family_rules, re.MULTILINE))


def test_a_weight_is_the_chance_of_one_grounding(tmp_path):
    """Each of three witnesses causes a rumour three times in ten, so the rule's confidence is 0.66."""
    chance, facts = np.random.default_rng(0), []
    for pair in range(400):
        facts += [(f"x{pair}", "tells", f"w{pair}.{witness}") for witness in range(3)]
        facts += [(f"w{pair}.{witness}", "visits", f"y{pair}") for witness in range(3)]
        facts += [(f"x{pair}", "reaches", f"y{pair}")] * bool((chance.random(3) < 0.3).any())
        facts += [(f"x{pair}", "reaches", f"home{pair}"), (f"guest{pair}", "reaches", f"y{pair}")]
    text = Reasoner(kb=imported(tmp_path, facts)).learn(MiningSettings(depth=2)).text
    assert float(re.search(r"(\S+)::reaches\(X, Y\) :- stored\(tells", text)[1]) == pytest.approx(0.3, abs=0.04)


@pytest.mark.parametrize("seed", range(2))
def test_mined_rules_are_scored_as_ask_answers_them(tmp_path, seed):
    kb = imported(tmp_path, tangle(seed))
    text = Reasoner(kb=kb).learn(MiningSettings(max_rules=40)).text
    text += "0.2::p(X, n1) :- stored(p(X, A)), X \\== n1, A \\== n1. 0.3::q(n2, X) :- stored(r(_, X)), X \\== n2."
    text += " 0.4::r(n3, X) :- stored(r(n4, X)), X \\== n3. 0.1::r(X, n3) :- stored(r(n3, X)), X \\== n3."
    text += " 0.5::q(X, Y) :- stored(p(Y, X)), X \\== Y, \\+ stored(q(X, _))."
    text += " 0.7::p(X, Y) :- stored(p(Y, X)), X \\== Y, \\+ stored(p(X, _))."
    text += " 0.7::q(X, Y) :- stored(q(Y, X)), X \\== Y, \\+ stored(q(_, Y))."
    text += " 0.6::r(X, Y) :- stored(p(X, Y)), X \\== Y, \\+ stored(r(_, Y))."
    counted, asked = counted_and_asked(Reasoner(kb=kb, source=text))
    assert ((asked > 0) & (asked < 1)).sum() > 200
    np.testing.assert_allclose(counted, asked, atol=1e-9)


def test_groundings_that_share_uncertain_facts_rank_as_ask_ranks_them(tmp_path):
    rules = """
        0.9::p(X, Y) :- stored(q(X, A)), stored(r(A, Y)), X \\== A, X \\== Y, A \\== Y.
        0.8::p(X, Y) :- stored(q(X, A)), stored(p(Y, A)), X \\== A, X \\== Y, A \\== Y.
        0.7::p(X, Y) :- stored(p(X, A)), stored(q(A, Y)), X \\== A, X \\== Y, A \\== Y.
        0.6::p(X, Y) :- stored(r(X, Y)), X \\== Y, \\+ stored(p(X, _)).
    """
    reasoner = Reasoner(kb=imported(tmp_path, tangle(0, count=90, weighted=True)), source=rules)
    by_ask, by_count = assert_ranked_as_asked(reasoner, every=5)
    assert by_ask != by_count


@pytest.fixture(scope="module")
def synonyms_kb(tmp_path_factory):
    words = "sofa couch settee car automobile auto child kid doctor physician".split()  # noqa: SIM905
    facts = [(words[int(h[1:])], name, words[int(t[1:])], p) for h, name, t, p in tangle(0, 10, 50, weighted=True)]
    return imported(tmp_path_factory.mktemp("synonyms"), facts)


@pytest.mark.parametrize(
    "body",
    [
        r"stored(p(~X, ~Y)), X \== Y, \+ stored(p(X, _))",
        r"stored(p(~Y, ~X)), X \== Y, \+ stored(p(X, _))",
        r"stored(p(~X, A)), stored(q(A, ~Y)), X \== A, X \== Y, A \== Y, \+ stored(p(X, _))",
        r"stored(q(~X, A)), stored(q(~Y, A)), X \== A, X \== Y, A \== Y",
        r"stored(q(~X, A)), stored(q(B, A)), stored(p(B, ~Y)), X \== A, X \== B, X \== Y, A \== B, A \== Y, B \== Y",
    ],
)
def test_a_weak_rule_that_reads_a_fact_twice_or_denies_it_ranks_as_ask_ranks_it(synonyms_kb, body):
    source = f"0.8::p(X, Y) :- {body}. 0.3::p(X, Y) :- stored(r(~X, ~Y)), X \\== Y."
    assert_ranked_as_asked(Reasoner(kb=synonyms_kb, source=source), every=3)


def test_an_answer_with_many_groundings_is_left_to_its_count(tmp_path):
    """The rule stands twice, so each of two answers has 60 or 120 groundings, and their bounds overlap."""
    rule = r"0.01::p(X, Y) :- stored(q(X, A)), stored(r(A, Y)), X \== A, X \== Y, A \== Y."
    for count, is_asked in ((30, True), (60, False)):
        steps = [(f"m{n}", "r", end, 0.9) for n in range(count) for end in "yz"] + [("y", "p", "z", 0.9)]
        (folder := tmp_path / str(count)).mkdir()
        kb = imported(folder, steps + [("x", "q", f"m{n}", 0.9) for n in range(count)])
        reasoner = Reasoner(kb=kb, source=f"{rule} {rule}")
        nodes, graph = Nodes(reasoner.kb), Graph.of(reasoner.kb)
        query = Edges(nodes.ids("x"), np.array([2 * graph.relations.index("p")]), nodes.ids("y"))
        scorer, [block] = program_scorer(reasoner, nodes, graph), blocks_of(query, len(nodes))
        settled, counted = scorer.settled(block, joined(graph, query)), scorer(block.sources, block.link)
        assert (np.abs(settled - counted).max() > 1e-6) == is_asked


def assert_ranked_as_asked(reasoner, every):
    counted, asked = counted_and_asked(reasoner)
    nodes, graph = Nodes(reasoner.kb), Graph.of(reasoner.kb)
    scorer = program_scorer(reasoner, nodes, graph)
    for link in range(graph.link_count):
        _, low, high, _ = scorer.bounded(np.arange(len(nodes)), link)
        assert (low - 1e-9 <= asked[link]).all() and (asked[link] <= high + 1e-9).all()
    links, sources, targets = np.nonzero(asked)
    everything = Edges(sources, links, targets)
    queries = everything.take(np.flatnonzero(~graph.holds(everything))[::every])
    known = joined(graph, queries)
    by_count, by_ask = (
        filtered_ranks(lambda sources, link, own=own: own[link, sources].round(13), queries, known, "")
        for own in (counted, asked)
    )
    assert filtered_ranks(scorer, queries, known, "").tolist() == by_ask.tolist()
    return by_ask.tolist(), by_count.tolist()


def joined(graph, edges):
    ends = np.where(edges.links % 2, (edges.targets, edges.sources), (edges.sources, edges.targets))
    return graph.knowing(Triples(ends[0], edges.links // 2, ends[1]))


def test_weak_rules_are_mined_and_scored_as_ask_answers_them(tmp_path):
    pairs = [("sofa", "couch"), ("car", "automobile"), ("doctor", "physician"), ("kid", "child"), ("movie", "film")]
    places = ["lounge", "garage", "clinic", "playground", "cinema"]
    facts = [(word, "found_in", place) for pair, place in zip(pairs, places, strict=True) for word in pair]
    kb = imported(tmp_path, [*facts, ("sofa", "found_in", "attic")])
    matching = MatchSettings(matcher="cosine", threshold=0.7)
    text = Reasoner(kb=kb, matching=matching).learn(MiningSettings(depth=1, weak=True, constants=False)).text
    assert "::found_in(X, Y) :- stored(found_in(~X, ~Y)), X \\== Y." in text
    reasoner = Reasoner(kb=kb, source=text, matching=matching)
    assert "attic" in [answer.bindings["X"] for answer in reasoner.ask("found_in(couch, X)")]
    np.testing.assert_allclose(*counted_and_asked(reasoner), atol=1e-9)
    default = "0.5::found_in(X, Y) :- stored(found_in(~X, ~Y)), X \\== Y, \\+ stored(found_in(X, _))."
    np.testing.assert_allclose(*counted_and_asked(Reasoner(kb=kb, source=default, matching=matching)), atol=1e-9)


@pytest.mark.parametrize(
    "clause",
    [
        "0.5::spouse(X, Y) :- stored(spouse(Y, X)).",
        "0.5::spouse(X, Y) :- spouse(Y, X), X \\== Y.",
        "0.5::spouse(X, Y) :- stored(spouse(Y, ~X)), X \\== Y.",
        "0.5::spouse(X, X) :- stored(parent(X, X)), X \\== X.",
        "0.5::spouse(X, Y) :- stored(parent(X, A)), stored(parent(B, Y)), X \\== A, X \\== Y, A \\== Y.",
        "0.5::spouse(X, Y) :- stored(spouse(X, Y)), X \\== Y, \\+ stored(spouse(X, _)).",
        "0.5::speaks(X, english) :- stored(speaks(X, _)), X \\== english.",
        "0.5::speaks(X, english) :- stored(lives_in(X, X)), X \\== english.",
    ],
)
def test_a_clause_that_only_resembles_a_mined_one_is_left_to_the_engine(family_kb, clause):
    reasoner = Reasoner(kb=family_kb, source=clause)
    assert ClauseShapes(Nodes(reasoner.kb), list(reasoner.kb.relations)).rules_of(reasoner.program) is None


def test_stock_problog_agrees(tmp_path, cli):
    kb = imported(tmp_path, tangle(3, nodes=8, count=30, weighted=True))
    rules = Reasoner(kb=kb).learn(MiningSettings(max_rules=12)).text
    cli("kb", "export", "--kb", kb, "--format", "problog", "-o", tmp_path / "kb.pl")
    program = PrologString(f"{(tmp_path / 'kb.pl').read_text()}{rules}query(p(_, _)). query(q(_, _)).")
    theirs = get_evaluatable("sdd").create_from(program).evaluate()
    reasoner = Reasoner(kb=kb, source=rules)
    ours = {answer.goal: answer.score for goal in ("p(X, Y)", "q(X, Y)") for answer in reasoner.ask(goal)}
    assert sum(reasoner.kb.find(goal.name, *goal.args) is None for goal in ours) > 5
    assert ours == pytest.approx({Compound(g.functor, tuple(map(str, g.args))): p for g, p in theirs.items() if p})


def test_a_default_holds_only_where_an_answer_is_missing(tmp_path, cli):
    """Each knows three towns, and was born in one. For the last, the birthplace is missing."""
    facts = [(f"p{n}", "knows", f"t{(n + step) % 30}") for n in range(30) for step in (0, 1, 2)]
    kb = imported(tmp_path, facts + [(f"p{n}", "born_in", f"t{n}") for n in range(29)])
    rules = Reasoner(kb=kb).learn(MiningSettings(depth=1)).text
    assert "::born_in(X, Y) :- stored(knows(X, Y)), X \\== Y, \\+ stored(born_in(X, _))." in rules
    assert "\\+" not in Reasoner(kb=kb).learn(MiningSettings(defaults=False)).text
    reasoner = Reasoner(kb=kb, source=rules)
    ours = {term_text(a.goal): a.score for goal in ("born_in(p0, X)", "born_in(p29, X)") for a in reasoner.ask(goal)}
    assert ours["born_in(p29, t1)"] > 0.3 > ours.get("born_in(p0, t1)", 0)
    cli("kb", "export", "--kb", kb, "--format", "problog", "-o", tmp_path / "kb.pl")
    program = PrologString(f"{(tmp_path / 'kb.pl').read_text()}{rules}query(born_in(p29, t1)).")
    assert [*get_evaluatable("sdd").create_from(program).evaluate().values()] == [
        pytest.approx(ours["born_in(p29, t1)"])
    ]


def test_the_same_seed_gives_the_same_file(tmp_path, cli):
    kb = imported(tmp_path, tangle(0, nodes=60, count=900))
    runs = [cli("learn", "--kb", kb, "--seconds", 0.1, "--seed", seed).stdout for seed in (1, 1, 2)]
    bodies = [run.partition("\n")[2] for run in runs]
    assert bodies[0] == bodies[1] != bodies[2]


def test_options_limit_the_rules(family_kb, cli, tmp_path):
    result = cli(
        "learn", "--kb", family_kb, "--depth", 1, "--no-constants", "--no-defaults", "-o", tmp_path / "rules.pl"
    )
    assert result.stderr == f"1 rule written to {tmp_path / 'rules.pl'}\n"
    assert [str(clause.head) for clause in Reasoner(tmp_path / "rules.pl", family_kb).program.clauses] == [
        "spouse(X, Y)"
    ]
    assert cli("learn", "--kb", family_kb, "--max-rules", 3).stdout.count("::") == 3
    assert "::" not in cli("learn", "--kb", family_kb, "--min-support", 1000).stdout


def test_one_fact_gives_no_rules(tmp_path):
    assert Reasoner(kb=imported(tmp_path, [("a", "p", "b")])).learn().count == 0


def test_bad_input_is_refused_before_mining(family_kb, cli, tmp_path):
    assert "--kb" in cli("learn").stderr
    assert "there is no folder" in cli("learn", "--kb", family_kb, "-o", tmp_path / "no" / "rules.pl").stderr
    assert cli("learn", "--kb", family_kb, "--seconds", "nan").exit_code == 2
    assert "knowledge base's own file" in cli("learn", "--kb", family_kb, "-o", family_kb / "facts.kb").stderr
    with pytest.raises(InputError, match="no facts to learn from"):
        Reasoner(source="a.").learn()


def test_the_transitive_rule_of_countries_is_recovered(data, cli, tmp_path):
    cli("kb", "import", data / "kg/countries/countries_S1.tsv", "--kb", tmp_path / "kb")
    text = cli("learn", "--kb", tmp_path / "kb").stdout
    best = re.search(r"^\S+::located_in.*", text, re.MULTILINE)[0]
    assert "(X, Y) :- stored(located_in(X, A)), stored(located_in(A, Y))," in best
