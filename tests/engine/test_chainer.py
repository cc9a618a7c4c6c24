import itertools
import pickle
import threading

import pytest
from oracles import problog_scores, scores, swipl_lines

from pyreason import Compound, InputError, Reasoner

FAMILY = "par(ann, bob). par(ann, cid). par(bob, dan). 0.5::par(cid, eve). age(bob, 7). age(cid, 7.0). age(dan, 2).\n"


@pytest.mark.parametrize(
    ("program", "goal"),
    [
        ("0.5::f. 0.5::f.", "f"),
        ("0.5::a. 0.5::b. 0.5::c. q :- a, b. q :- a, c.", "q"),
        ("e(1,2). s(X) :- e(X,X), e(X,X).", "s(X)"),
        (FAMILY + "0.7::kin(X, Y) :- par(X, Y) ; par(Y, X).", "kin(X,Y)"),
        (FAMILY + "leaf(X) :- par(_, X), \\+ par(X, _).", "leaf(X)"),
        (FAMILY + "odd(X) :- par(_, X), \\+ (par(X, Y), \\+ age(Y, _)).", "odd(X)"),
        (FAMILY + "w(X, Y, Z, ann, 1) :- par(X, Y), par(Y, Z).", "w(ann,B,C,D,E)"),
        (FAMILY + "same(X, Y) :- par(ann, X), Y = X. same(X, Y) :- X = a, Y = b, X = Y.", "same(X,Y)"),
        (FAMILY + "0.3::tall(X); 0.6::short(X) :- par(_, X). any(X) :- tall(X) ; short(X).", "any(X)"),
        (FAMILY + "0.4::age(eve, 1). mid(X) :- par(_, X), par(X, Y), age(_, _), age(Y, _).", "mid(X)"),
        (FAMILY + "0.5::mid(X) :- par(_, X), par(X, _), age(_, 7).", "mid(X)"),
        (FAMILY + "0.5::parent(X) :- par(X, _).", "parent(X)"),
        ("0.5::s(0, 1). 0.5::s(1, 2). s(2, 0). ev(0). ev(Y) :- od(X), s(X, Y). od(Y) :- ev(X), s(X, Y).", "od(X)"),
        ("0.5::h(f(a)). 0.4::h([1, 2]). h(1). 0.2::h(1.5). g(X) :- h(X), X \\== f(a).", "g(X)"),
    ],
)
def test_gives_problogs_probabilities(program, goal):
    assert scores(Reasoner(source=program).ask(goal)) == pytest.approx(problog_scores(program, goal))


def test_the_order_of_goals_does_not_change_the_answers():
    goals = ["X \\== Y", "par(P, X)", "par(P, Y)", "\\+ par(X, dan)", "A > 3", "age(Y, A)"]
    rules = [f"sib{n}(X, Y) :- {', '.join(body)}." for n, body in enumerate(itertools.permutations(goals))][::7]
    reasoner = Reasoner(source=FAMILY + "age(ann, unknown).\n" + "\n".join(rules))
    found = reasoner.ask_many([rule.split(" :-")[0] for rule in rules])
    assert {tuple(answer.goal.args for answer in answers) for answers in found} == {(("cid", "bob"),)}


@pytest.mark.parametrize("test", ["==", "\\==", "\\=", "@<", "@>", "@=<", "@>=", "<", ">", "=<", ">=", "=:=", "=\\="])
def test_comparisons_are_swi_prologs(test, tmp_path):
    values = ["1", "1.0", "-2", "2.5", "100000000000000000001", "100000000000000000000"]
    if "@" in test or test in ("==", "\\==", "\\="):
        values += ["a", "'B'", '"s"', "[]", "[a]", "[a,b]", "f(a)", "f(1)", "g(a,a)", "'[]'"]
    program = "".join(f"v({number}, {value}).\n" for number, value in enumerate(values))
    program += f"holds(I, J) :- v(I, X), v(J, Y), X {test} Y.\n"
    expected = swipl_lines(program, "forall(holds(I, J), (print(holds(I, J)), nl))", tmp_path)
    assert sorted(scores(Reasoner(source=program).ask("holds(I, J)"))) == sorted(expected)


def test_comparing_text_as_a_number_names_the_rule():
    with pytest.raises(InputError) as raised:
        Reasoner(source="age(bob, seven).\nold(X) :- age(X, A), A > 3.").ask("old(X)")
    assert str(raised.value) == "<source>:2: > compares numbers, and seven is not a number"


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ("isa(dog, X)", "unknown predicate isa/2; did you mean is_a/2?"),
        ("is_a(dog)", "unknown predicate is_a/1; did you mean is_a/2?"),
        ("pet(X)", "<source>:2: unknown predicate at_locaton/2; did you mean at_location/2?"),
    ],
)
def test_an_unknown_predicate_is_an_error_with_a_suggestion(goal, message):
    reasoner = Reasoner(kb="starter", source="pet(X) :- home(X).\nhome(X) :- at_locaton(X, house).\nfine.")
    with pytest.raises(InputError) as raised:
        reasoner.ask(goal)
    assert str(raised.value) == message
    assert reasoner.ask("fine").total == 1


def test_a_known_relation_that_the_kb_lacks_is_empty():
    answers = Reasoner(source="a.").ask("x_want(X, Y)")
    assert (answers.total, answers.complete) == (0, True)


def test_a_negation_scores_one_minus_its_goal_and_an_answer_at_zero_is_dropped():
    reasoner = Reasoner(source="b(t). b(p). b(o). n(p). 0.75::n(o). 0.5::f(X) :- b(X), \\+ n(X).")
    assert scores(reasoner.ask("f(X)", score="product")) == {"f(t)": 0.5, "f(o)": 0.125}
    assert scores(reasoner.ask("f(X)", score="min")) == {"f(t)": 0.5, "f(o)": 0.25}


def test_only_prob_sees_a_contradiction():
    reasoner = Reasoner(source="0.2::x. 0.6::y. g :- \\+y, y, x.")
    assert scores(reasoner.ask("g")) == {"g": 0}
    assert scores(reasoner.ask("g", score="min")) == {"g": 0.2}


def test_stored_reads_facts_only_and_possibly_drops_their_doubt():
    reasoner = Reasoner(source="0.5::e(a, b). 0.5::e(b, c). 0.0::e(a, z). e(X, Z) :- e(X, Y), e(Y, Z).")
    assert scores(reasoner.ask("stored(e(a, X))")) == {"stored(e(a,b))": 0.5}
    assert scores(reasoner.ask("possibly(e(a, X))")) == {"possibly(e(a,b))": 1, "possibly(e(a,c))": 1}


def test_rules_and_facts_extend_a_stored_relation():
    stored = scores(Reasoner(kb="starter").ask("is_a(robin, X)"))
    reasoner = Reasoner(kb="starter", source="0.5::is_a(robin, hero). is_a(X, flier) :- is_a(X, bird).")
    added = {"is_a(robin,hero)": 0.5, "is_a(robin,flier)": stored["is_a(robin,bird)"]}
    assert scores(reasoner.ask("is_a(robin, X)")) == stored | added


def test_a_conjunctive_goal_binds_its_named_variables():
    (answer,) = Reasoner(source=FAMILY).ask("par(ann, X), par(X, _), \\+ par(X, dan)")
    assert (answer.bindings, answer.score) == ({"X": "cid"}, 0.5)
    assert [step.kind for step in answer.proofs[0].root.premises] == ["fact", "fact", "negation"]


def test_a_proof_ten_thousand_steps_deep_does_not_underflow_to_no_answer():
    chain = "".join(f"0.5::e({n}, {n + 1}).\n" for n in range(10_000))
    (answer,) = Reasoner(source=chain + "r(0). r(Y) :- r(X), e(X, Y).").ask("r(10000)", score="product")
    assert len(answer.proofs[0].steps()) == 20_001


def test_a_chain_of_predicates_may_be_longer_than_pythons_stack():
    rules = "".join(f"p{n + 1}(X) :- p{n}(X).\n" for n in range(2000))
    assert scores(Reasoner(source="0.5::p0(a).\n" + rules).ask("p2000(X)")) == {"p2000(a)": 0.5}


@pytest.mark.parametrize(("budget", "named"), [({"timeout": 0.05}, "time"), ({"memory": 20}, "memory")])
def test_a_budget_keeps_what_was_found_and_the_reasoner_usable(budget, named):
    reasoner = Reasoner(source="".join(f"n({n}).\n" for n in range(500)) + "t(A, B, C, D) :- n(A), n(B), n(C), n(D).")
    answers = reasoner.ask("t(A, B, C, D)", score="min", **budget)
    assert named in answers.cut_short
    assert len(answers[0].proofs[0].root.premises) == 4
    assert reasoner.ask("t(1, 2, 3, D)").total == 500


def test_variables_that_stand_in_one_goal_do_not_multiply():
    reasoner = Reasoner(
        source="".join(f"n(a, {n}).\n" for n in range(500)) + "t(X) :- n(X, _), n(X, A), n(_, _), n(X, _)."
    )
    answers = reasoner.ask("t(X)", memory=5, proofs=2)
    assert (answers.total, answers.complete) == (1, True)
    first, second = ([step.goal for step in proof.root.premises] for proof in answers[0].proofs)
    assert first != second
    assert [goal.name for goal in first] == ["n"] * 4


def test_a_batch_gives_what_single_questions_give():
    reasoner = Reasoner(kb="starter", source="at(X, L) :- is_a(X, K), at_location(K, L).")
    goals = ["at(cat, X)", "at(X, house)", "at(nothing, X)", "at(robin, X)", "at(cat, X)", "is_a(cat, pet)"]
    batch = [answers.export("json") for answers in reasoner.ask_many(goals)]
    assert batch == [reasoner.ask(goal).export("json") for goal in goals]
    assert reasoner.ask_many([]) == []


def test_an_answer_keeps_its_proof_past_its_reasoner_and_through_pickle():
    with Reasoner(source=FAMILY) as reasoner:
        (answer,) = reasoner.ask("par(cid, X)")
    assert str(pickle.loads(pickle.dumps(answer))) == str(answer)
    assert [proof.score for proof in answer.proofs] == [0.5]


def test_threads_may_share_a_reasoner():
    reasoner, totals = Reasoner(source=FAMILY + "anc(X, Y) :- par(X, Y) ; par(X, Z), anc(Z, Y)."), []
    threads = [threading.Thread(target=lambda: totals.append(reasoner.ask("anc(ann, X)").total)) for _ in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert totals == [4] * 8


def test_questions_leave_no_constants_behind():
    reasoner = Reasoner(kb="starter")
    before = len(reasoner._theory.plan.constants)
    assert [reasoner.ask(f"is_a(thing{n}, X)").total for n in range(20)] == [0] * 20
    assert (len(reasoner._theory.plan.constants), len(reasoner._theory._questions)) == (before, 1)


@pytest.mark.parametrize("name", ["par", "atom_length"])
def test_a_python_value_that_is_no_term_is_named(name):
    with pytest.raises(InputError, match="None is not a term"):
        Reasoner(source=FAMILY).ask(Compound(name, ("ann", None)))


def test_questions_in_any_order_find_the_constants_of_rules_that_they_are_first_to_reach():
    program = FAMILY + "kind(X, parent) :- par(X, _). role(X, f(1), K) :- kind(X, K). pet(X, cat) :- age(X, 2)."
    for goals in itertools.permutations(["pet(X,Y)", "role(ann,F,K)", "kind(X,parent)"]):
        reasoner = Reasoner(source=program)
        for goal in goals:
            assert scores(reasoner.ask(goal)) == problog_scores(program, goal)
