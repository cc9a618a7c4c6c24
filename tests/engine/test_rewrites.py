"""Rules that are rewritten for speed must mean what they say."""

import itertools
import math
import random
import re

import pytest
from oracles import problog_scores, scores

from pyreason import Reasoner
from pyreason.engine import fixpoint, grounding

NODES = "abcd"
TRANSITIVE = "e(X, Z) :- e(X, Y), e(Y, Z)"
INHERITED = "p(X, P) :- e(X, K), p(K, P)"
PROGRAMS = [
    [(1, TRANSITIVE)],
    [(0.8, TRANSITIVE)],
    [(0.8, "e(X, Z) :- e(Y, Z), e(X, Y)"), (0.5, "e(X, Y) :- f(Y, X)")],
    [(1, INHERITED)],
    [(0.9, INHERITED)],
    [(0.9, "p(X, P) :- p(X, K), e(K, P)")],
    [(0.9, "p(X, P) :- p(K, P), e(K, X), X \\== a"), (0.6, "p(X, P) :- f(X, K), p(K, P)")],
    [(0.9, "p(X, P) :- e(X, K), \\+ f(X, K), p(K, P)"), (0.7, "p(X, P) :- f(X, P)")],
    [(0.9, "p(a, P) :- p(b, P)"), (0.8, "p(X, P) :- f(X, X), p(c, P)")],
    *([(low, TRANSITIVE), (high, INHERITED)] for low, high in itertools.product([1, 0.9, 0.7], [1, 0.9])),
    [(0.9, TRANSITIVE), (0.8, "p(X, P) :- e(K, X), p(K, P)"), (0.5, "p(X, P) :- p(P, X)")],
]
BEYOND_PROBLOG = [(0.8, TRANSITIVE), (0.5, "e(X, Y) :- e(Y, X)")]
GOALS = ["{}(a,Y)", "{}(X,b)", "{}(X,Y)", "{}(a,c)", "{}(X,X)", "both(Y)", "unless(Y)"]


def problem(rules, seed, nodes=NODES, counts=(5, 3, 3)):
    rng = random.Random(seed)
    pairs = list(itertools.product(nodes, nodes))
    facts = {
        (name, *pair): rng.choice([1, 0.9, 0.6, 0.3])
        for name, count in zip("epf", counts, strict=True)
        for pair in rng.sample(pairs, count)
    }
    name = rules[-1][1][0]
    rules = [
        *rules,
        (1, f"both(Y) :- {name}(a, Y), {name}(a, Z), Y \\== Z"),
        (1, f"unless(Y) :- f(X, Y), \\+ {name}(X, Y)"),
    ]
    clauses = [(weight, f"{name}({head}, {tail})") for (name, head, tail), weight in facts.items()] + rules
    text = "".join(f"{weight}::{clause}.\n" if weight < 1 else f"{clause}.\n" for weight, clause in clauses)
    return facts, rules, text, [goal.format(name) for goal in GOALS]


def best_scores(facts, rules, combine):
    """Every grounding of every rule, again and again. Negated goals are of earlier rules, so those come first."""
    best = dict(facts)

    def value(goal, names):
        if "\\==" in goal:
            return float(len({names.get(side, side) for side in goal.split(" \\== ")}) == 2)
        score = best.get(atom(goal, names), 0)
        return 1 - score if goal.startswith("\\+") else score

    def atom(goal, names):
        return tuple(names.get(word, word) for word in re.findall(r"\w+", goal))

    for stratum in (rules[:-1], rules[-1:]):
        previous = None
        while previous != best:
            previous = dict(best)
            for weight, rule in stratum:
                head, body = rule.split(" :- ")
                variables = sorted(set(re.findall("[A-Z]", rule)))
                for values in itertools.product(NODES, repeat=len(variables)):
                    names = dict(zip(variables, values, strict=True))
                    score = combine([weight, *(value(goal, names) for goal in re.split(r"(?<=\)), ", body))])
                    if score > best.get(atom(head, names), 0):
                        best[atom(head, names)] = score
    return {f"{name}({','.join(args)})": score for (name, *args), score in best.items()}


def instances_of(goal, scored):
    pattern = re.escape(goal).replace("X,X", r"(.),\1").replace("X", ".").replace("Y", ".")
    return {atom: score for atom, score in scored.items() if re.fullmatch(pattern, atom)}


def tree_score(step, combine):
    return combine([step.probability, *(tree_score(premise, combine) for premise in step.premises)])


@pytest.mark.parametrize("rules", [*PROGRAMS, BEYOND_PROBLOG])
@pytest.mark.parametrize(("score", "combine"), [("min", min), ("product", math.prod)])
def test_best_scores_equal_brute_force_and_proofs_use_the_rules_as_written(rules, score, combine):
    for seed in range(4):
        facts, all_rules, text, goals = problem(rules, seed)
        reasoner, expected = Reasoner(source=text), best_scores(facts, all_rules, combine)
        for goal in goals:
            answers = reasoner.ask(goal, score=score)
            assert scores(answers) == pytest.approx(instances_of(goal, expected)), (text, goal)
            assert all(tree_score(each.proofs[0].root, combine) == pytest.approx(each.score) for each in answers)
            assert "$" not in answers.export("json")


@pytest.mark.parametrize("rules", PROGRAMS)
@pytest.mark.parametrize("is_small", [True, False])
def test_probabilities_are_problogs_or_bound_them(rules, is_small, monkeypatch):
    if not is_small:
        monkeypatch.setattr(grounding, "_MEGABYTES_AS_WRITTEN", 1e-9)
    _, _, text, goals = problem(rules, seed=7, nodes="abc", counts=(4, 2, 2))
    reasoner = Reasoner(source=text)
    for goal in goals:
        expected, answers = problog_scores(text, goal), reasoner.ask(goal)
        for atom, answer in zip(scores(answers), answers, strict=True):
            assert answer.bounds is None or not is_small
            low, high = answer.bounds or (answer.score, answer.score)
            assert low - 1e-9 <= expected.pop(atom, 0) <= high + 1e-9, (text, atom)
        assert not expected


def test_many_starting_points_switch_to_the_plain_rule_with_the_same_scores():
    chain = "".join(f"0.99::e({n}, {n // 2}).\n" for n in range(1, 3000))
    reasoner = Reasoner(source=f"{chain}p(0, root).\n0.9::{INHERITED}.\n")
    found = reasoner.ask_many([f"p({n}, P)" for n in range(3000)], score="product", proofs=0)
    assert [answers[0].score for answers in found] == pytest.approx([0.891 ** n.bit_length() for n in range(3000)])


@pytest.mark.parametrize("rules", PROGRAMS)
def test_one_search_from_the_constant_gives_what_a_search_from_each_row_does(rules, monkeypatch):
    reasoner, name = Reasoner(source=problem(rules, 7, "abc", (4, 2, 2))[2]), rules[-1][1][0]
    goals = [f"f(X, Y), {name}(Y, a)", f"f(X, Y), {name}(b, Y)", f"f(X, Y), \\+ {name}(X, c)"]
    questions = list(itertools.product(goals, ["prob", "min"]))
    expected = [pytest.approx(scores(reasoner.ask(goal, score=score))) for goal, score in questions]
    monkeypatch.setattr(fixpoint, "_FEW_SEARCHES", 0)
    assert [scores(reasoner.ask(goal, score=score)) for goal, score in questions] == expected


def test_testing_many_nodes_against_one_class_does_not_close_the_whole_cycle():
    cycle = "".join(f"e({n}, {(n + 1) % 1000}).\n" for n in range(1000))
    reasoner = Reasoner(source=f"{cycle}e(0, end). e(other, 1001).\n{TRANSITIVE}.\n")
    answers = reasoner.ask("stored(e(X, _)), \\+ e(X, end)", score="min", memory=10)
    assert (answers.complete, [answer.bindings["X"] for answer in answers]) == (True, ["other"])


HUBS = [(0, n) for n in range(1, 9)] + [(n, 1) for n in range(1, 9)] + [(2, 3), (3, 4), (2, 4), (4, 0), (5, 2), (4, 4)]


@pytest.mark.parametrize(
    "body",
    [
        "e(X, Y), e(Y, Z), e(X, Z)",
        "e(X, Y), e(Y, Z), Z \\== X, Y \\== 2, e(Z, X), \\+ e(Z, 3)",
        "e(X, Y), e(X, Z), e(Y, Z), e(X, W), e(Y, W), e(Z, W)",
        "e(0, X), e(X, 4), e(X, Y), e(Z, Y), e(Z, 1)",
        "either(X, Y), either(Y, Z), either(Z, X), \\+ either(Z, 5)",
        "e(X, Y), e(Y, Z), e(X, Z) ; p(X, W, Y), e(Y, Z), e(W, Z)",
    ],
)
def test_a_cycle_of_goals_has_problogs_probabilities_from_whichever_side_it_is_closed(body):
    facts = "".join(f"{0.5 if (a + b) % 3 == 0 else 1.0}::e({a}, {b}).\n" for a, b in HUBS)
    program = f"{facts}either(X, Y) :- e(X, Y) ; e(Y, X).\np(X, Y, Z) :- {body}."
    reasoner = Reasoner(source=program)
    for goal in ("p(X, Y, Z)", "p(2, Y, Z)"):
        answers = reasoner.ask(goal)
        assert scores(answers) == pytest.approx(problog_scores(program, goal))
        assert reasoner.verify(answers)


def test_a_triangle_is_not_closed_from_the_side_of_a_hub():
    """From the hub's side alone this makes 400 million paths, which overruns the time budget."""
    spokes = "".join(f"e(in{n}, hub). e(hub, out{n}).\n" for n in range(20_000))
    reasoner = Reasoner(source=f"{spokes}e(in7, out9). t(X, Y, Z) :- e(X, Y), e(Y, Z), e(X, Z).")
    answers = reasoner.ask("t(X, Y, Z)", timeout=3)
    assert (scores(answers), answers.complete) == ({"t(in7,hub,out9)": 1}, True)
