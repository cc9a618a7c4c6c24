import json
from itertools import combinations, product

import pytest
from probability.brute_force import best_scores, ground_rules
from random_programs import CONSTANTS, Clause, Goal, RandomProgram, random_program

from pyreason import MatchSettings, Reasoner

BIRDS = """\
bird(tweety). bird(pingu). 0.8::bird(rocky).
penguin(pingu). 0.9::penguin(rocky).
wings(tweety). wings(pingu). wings(rocky). wings(jet).
flies(X) :- bird(X), wings(X), \\+ grounded(X).
flies(X) :- machine(X), wings(X), fuelled(X).
grounded(X) :- penguin(X), \\+ has_jetpack(X).
machine(jet). fuelled(car). has_jetpack(bond).
"""


def why_not(source, goal, **options):
    return Reasoner(source=source).why_not(goal, **options)


def missing(found):
    return [sorted(facts) for facts in found.record()["missing_facts"]]


def test_each_rule_says_how_far_it_got():
    attempts = why_not(BIRDS, "flies(jet)").record()["failure"]["attempts"]
    assert [(each["source"], each["held"], each["failed"], each["untried"]) for each in attempts] == [
        ("<source>:5", ["machine(jet)", "wings(jet)"], "fuelled(jet)", []),
        ("<source>:4", [], "bird(jet)", ["wings(jet)", "\\+ grounded(jet)"]),
    ]


def test_a_blocking_negation_comes_with_its_proof_and_a_fact_that_lifts_it():
    found = why_not(BIRDS, "flies(pingu)")
    blocker = found.failure.attempts[0].cases[0].blocker
    assert [str(step.goal) for step in blocker.steps()] == [
        "penguin(pingu)",
        "\\+ has_jetpack(pingu)",
        "grounded(pingu)",
    ]
    assert missing(found) == [["has_jetpack(pingu)"]]


def test_forall_is_explained_by_a_counterexample():
    found = why_not("bird(tit). bird(emu). flies(tit). all :- forall(bird(X), flies(X)).", "all")
    assert "holds: bird(emu)" in str(found) and "fails: flies(emu)  (not stored)" in str(found)


@pytest.mark.parametrize(
    ("goal", "advice"),
    [
        ("is_a(t-shirt, X)", "nodes are atoms; write 't-shirt'"),
        ('is_a("sea robin", X)', "nodes are atoms; write 'sea robin'"),
        ("used_for(couch, X)", "couch is in no fact; ~ or --soft matches other wording."),
    ],
)
def test_a_node_that_cannot_be_found_comes_with_advice(goal, advice):
    assert advice in str(Reasoner(kb="starter").why_not(goal))


def test_a_negative_head_is_named():
    found = why_not("wet(lawn). wet(pond). sunny(lawn).\n\\+ wet(X) :- sunny(X).\n\\+ wet(pond).", "wet(lawn)")
    assert "the negative head at <source>:2 denies it" in str(found) and "blocked by sunny(lawn)" in str(found)
    assert "the negative head at <source>:1 denies it" in str(why_not("a. \\+ a.", "a"))
    assert "negative head" not in str(why_not("b. a :- \\+ b. 0.5::c. \\+ a :- c.", "a"))


def test_a_goal_that_holds_is_shown_with_what_weakens_it():
    found = why_not(BIRDS, "flies(rocky)")
    assert found.holds and found.answer.score == pytest.approx(0.08)
    assert "It is weakened by grounded(rocky), which scores 0.9" in str(found)


@pytest.mark.parametrize(
    ("source", "goal", "facts"),
    [
        (BIRDS, "flies(rock)", [["bird(rock)", "wings(rock)"]]),
        (BIRDS, "flies(car)", [["bird(car)", "wings(car)"], ["machine(car)", "wings(car)"]]),
        ("a(1). b(1). q(X) :- a(X), r(X). r(X) :- a(X), b(X).", "q(2)", [["a(2)", "b(2)"]]),
        ("age(ann, 30). adult(P) :- age(P, A), A > 17.", "adult(bob)", [["age(bob, 18)"]]),
        ("owns(ann, cat). owner(P) :- owns(P, _).", "owner(bob)", [["owns(bob, something)"]]),
        ("p(a). ok([]). ok([H|T]) :- p(H), ok(T).", "ok([a, b])", [["p(b)"]]),
        ("p(a).", "p(b)", [["p(b)"]]),
        ("p(a). q(a).", "p(b), q(b)", [["p(b)", "q(b)"]]),
        ("p(a). s(b). q(X) :- p(X), \\+ s(X).", "q(b)", []),
        ("p(a). s(b) :- p(b). q(X) :- p(X), \\+ s(X).", "q(b)", []),
    ],
)
def test_the_fewest_missing_facts(source, goal, facts):
    assert sorted(missing(why_not(source, goal))) == facts


def holds(program, goal, added=()):
    clauses = (*program.clauses, *(Clause(((1, fact),)) for fact in added))
    return best_scores(ground_rules(RandomProgram(clauses, (), (), ())), min).get(str(goal), 0) > 0


def test_missing_facts_are_enough_and_fewest_by_brute_force():
    compared = 0
    for seed in range(40):
        program = random_program(seed, frozenset())
        reasoner, stated = program.reasoner(), {clause.heads[0][1] for clause in program.clauses if not clause.body}
        shapes = sorted({(fact.name, len(fact.args)) for fact in stated})
        facts = [Goal(name, args) for name, arity in shapes for args in product(CONSTANTS, repeat=arity)]
        query = program.queries[-1]
        goals = [Goal(query.name, args) for args in product(CONSTANTS, repeat=len(query.args))]
        for goal in [goal for goal in goals if not holds(program, goal)][:1]:
            found = reasoner.why_not(str(goal), timeout=60)
            assert not found.holds
            for added in found.record()["missing_facts"]:
                assert Reasoner(source=program.source + ". ".join([*added, ""])).ask(str(goal)), f"seed {seed}"
            others = [fact for fact in facts if fact != goal]
            sizes = (n for n in (1, 2) if any(holds(program, goal, some) for some in combinations(others, n)))
            if fewest := next(sizes, None):
                assert found.missing_facts and len(found.missing_facts[0]) <= fewest, f"seed {seed}"
                compared += 1
    assert compared >= 15


@pytest.mark.parametrize(
    ("source", "goal", "line"),
    [
        ("p(1). big(X) :- X > 5, p(X).", "big(Y)", "fails: 1 > 5"),
        ("len([], 0). len([_|T], N) :- len(T, M), N is M + 1.", "len([a], 2)", "fails: 2 is 0 + 1"),
        ("p(1). sign(X, S) :- (X > 0 -> S = up ; S = down).", "sign(1, down)", "fails: down = up"),
        ("f(X) :- X > 0, !, fail. f(_).", "f(1)", "but a cut"),
        ("p(a). 0.0::q(X) :- p(X).", "q(a)", "but its probability is 0"),
        ("0.5::y. g :- \\+ y, y.", "g", "each derivation contradicts itself"),
        ("p(a). q(b) :- p(a).", "q(c)", "no rule's head fits"),
        (
            "e(a, b). e(b, a). r(X, Y) :- e(X, Y). r(X, Z) :- r(X, Y), r(Y, Z).",
            "r(a, c)",
            "fails in every way: r(Y, c)",
        ),
        ("q(X) :- used_for(X, _).", "q(a)", "there are no facts of used_for/2"),
        ("p(a). n(N) :- findall(X, p(X), L), length(L, N).", "n(2)", "fails: length([a], 2)"),
        ("p(a). s(b).", "p(c) ; s(c)", "fails: s(c)"),
        ("p(dog).", 'p("dog")', "This does hold: p(dog)"),
        ("p(a).", "\\+ p(a)", "blocked by p(a)"),
        ("likes(ann, 'ice cream').", "likes(ann, ice_creams)", "ice_creams is in no fact; did you mean 'ice cream'?"),
        ("is(a). q(X) :- is(X), p(X, brid). p(a, bird).", "q(a)", "brid is in no fact; did you mean bird?"),
    ],
)
def test_the_cause_is_named(source, goal, line):
    assert line in str(why_not(source, goal))


@pytest.mark.parametrize(("goal", "soft"), [("sits(sofa)", False), ("soft(sofa)", True)])
def test_the_match_just_under_the_threshold_is_shown(goal, soft):
    source = "soft(couch). soft(cloud). hard(settee). sits(X) :- soft(~X)."
    strict = Reasoner(source=source, matching=MatchSettings(matcher="cosine", threshold=0.9))
    near = json.dumps(strict.why_not(goal, soft=soft).record())
    assert '"asked": "sofa", "found": "couch", "score": 0.8' in near and "settee" not in near
    assert (
        Reasoner(source=source, matching=MatchSettings(matcher="cosine", threshold=0.8)).why_not(goal, soft=soft).holds
    )


def test_a_closure_over_many_values_is_explained():
    links = "".join(f"e(top, n{n}). " for n in range(200)) + "e(other, goal). ok(n7). "
    source = links + "r(X, Y) :- e(X, Y). r(X, Z) :- r(X, Y), r(Y, Z). q(Z) :- r(top, Y), r(top, Y), ok(Y), r(Y, Z)."
    attempt = why_not(source, "r(top, goal)").record()["failure"]["attempts"][0]
    assert (attempt["ways"], attempt["failed"]) == (200, "r(Y, goal)")
    assert why_not(source, "q(goal)").record()["failure"]["attempts"][0]["failed"] == "r(n7, goal)"


def test_a_refused_match_is_shown_with_its_reason():
    reasoner = Reasoner(source="says('it is safe'). ok(X) :- says(~X).")
    (near,) = reasoner.why_not("ok('it is not safe')").failure.attempts[0].cases[0].near_matches
    assert near.found == "it is safe" and near.score < near.threshold and near.reason


def test_the_command_reports_as_text_and_json(cli):
    text = cli("why-not", "flies(penguin)")
    assert text.exit_code == 0 and "not_capable_of(penguin, fly)" in text.stdout
    report = json.loads(cli("why-not", "is_a(animal, bird)", "--format", "json").stdout)
    assert (report["holds"], report["failure"]["similar_facts"][-1]["best"]) == (False, ["is_a(bird, animal)"])
    unknown = cli("why-not", "isa(dog, X)")
    assert unknown.exit_code == 2 and "did you mean is_a/2?" in unknown.stderr


def test_the_score_and_the_evidence_are_those_of_ask():
    source = "0.5::y. g :- \\+ y, y."
    assert why_not(source, "g", score="min").answer.score == 0.5
    assert "or the evidence" in str(why_not(source, "y", evidence="\\+ y"))


def test_an_endless_search_is_not_reported_as_failure(cli, tmp_path):
    (tmp_path / "n.pl").write_text("n(0). n(Y) :- n(X), Y is X + 1.")
    result = cli("why-not", "n(-1)", "-r", tmp_path / "n.pl", "--timeout", "0.3", "--format", "json")
    assert (result.exit_code, json.loads(result.stdout)["holds"]) == (3, None)
