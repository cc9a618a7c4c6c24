import subprocess

import pytest
from prolog_programs import PROGRAMS

from pyreason import Reasoner
from pyreason.language.writing import term_text

SHOW = "forall(t(X), (write_canonical(t(X)), nl))"


def goals(source, goal, **options):
    return [str(answer.goal) for answer in Reasoner(source=source).ask(goal, **options)]


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_answers_are_those_of_swipl(name, tmp_path):
    path = tmp_path / "program.pl"
    path.write_text(":- encoding(utf8).\n" + PROGRAMS[name], encoding="utf-8")
    command = ["swipl", "-q", "-g", "set_stream(user_output, encoding(utf8))", "-g", SHOW, "-t", "halt", path]
    lines = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout.splitlines()
    expected = list(dict.fromkeys(map(term_text, Reasoner(source="t.")._theory.rule_base.read_terms(lines))))
    assert expected
    for proofs in (0, 1):
        answers = Reasoner(path).ask("t(X)", proofs=proofs)
        found = [term_text(answer.goal) for answer in answers]
        assert (sorted(found) == sorted(expected)) if name == "tabling" else (found == expected)
        assert all(answer.score == 1 and len(answer.proofs) == proofs for answer in answers)


CYCLE = "e(n(1), n(2)). e(n(2), n(3)). e(n(3), n(1)).\n"


@pytest.mark.parametrize(
    "rules",
    [
        "r(X, Y) :- e(X, Y). r(X, Z) :- r(X, Y), e(Y, Z).",
        "r(X, Y) :- e(X, Y). r(X, Z) :- e(X, Y), r(Y, Z).",
        "r(n(X), n(Y)) :- e(n(X), n(Y)). r(n(X), n(Z)) :- e(n(X), n(Y)), r(n(Y), n(Z)).",
        "r(X, Z) :- e(X, Y), ( Y = Z ; s(f(Y), Z) ). s(f(X), Y) :- r(X, Y).",
        "r(X, Z) :- e(X, Y), ( Z = Y ; call(r, Y, Z) ).",
    ],
)
def test_recursion_through_a_cycle_ends(rules):
    source = CYCLE + rules + " count(N) :- findall(Y, r(n(1), Y), L), length(L, N). far(K) :- r(n(1), n(K)), K + 0 > 1."
    assert sorted(goals(source, "far(K)", timeout=5)) == ["far(2)", "far(3)"]
    assert goals(source, "count(N)", timeout=5) == ["count(3)"]


def test_a_left_recursive_grammar_ends():
    source = "e(A - B) --> e(A), [-], n(B). e(A) --> n(A). n(N) --> [N], { integer(N) }."
    assert goals(source, "phrase(e(T), [1, -, 2, -, 3])", timeout=5) == ["phrase(e(1 - 2 - 3), [1, '-', 2, '-', 3])"]


def test_deep_recursion_is_answered_with_and_without_its_proof():
    source = "down(0). down(N) :- N > 0, M is N - 1, down(M)."
    (shallow,) = Reasoner(source=source).ask("down(3000)")
    assert len(shallow.proofs[0].steps()) == 3 * 3000 + 1
    (deep,) = Reasoner(source=source).ask("down(2000000)")
    assert deep.proofs[0].root.kind == "builtin"


def test_answers_of_an_endless_generator_have_proofs():
    answers = Reasoner(source="n(0).\nn(Y) :- n(X), Y is X + 1.").ask("n(X)", timeout=1, limit=3)
    assert [answer.proofs[0].root.source for answer in answers] == ["<source>:1", "<source>:2", "<source>:2"]


def test_reading_a_proof_changes_nothing():
    reasoner = Reasoner(source=":- dynamic n/1. do(G) :- call(G). add :- assertz(n(1)).")
    assert reasoner.ask("do(add)")[0].proofs
    assert reasoner.ask("findall(X, n(X), L)")[0].bindings["L"] == (1,)


def test_a_programs_output_goes_to_stderr_once(tmp_path, capfd):
    source = ':- writeln(loaded). say(X) :- format("~w!~n", [X]), format(user_output, "again~n", []).'
    (answer,) = Reasoner(source=source).ask("say(hello)")
    assert answer.proofs[0].root.kind == "rule"
    assert capfd.readouterr() == ("", "loaded\nhello!\nagain\n")


@pytest.mark.parametrize("effect", ["write(x)", "write_canonical(x)", "tab(1)"])
def test_a_predicate_that_writes_is_not_tabled(effect, capfd):
    goals(f"f(0). f(N) :- N > 0, M is N - 1, f(M), f(M), {effect}.", "f(3)")
    assert len(capfd.readouterr().err) == 7


def test_a_predicate_that_draws_in_its_arithmetic_is_not_tabled():
    source = "d(0, X) :- X is random(1 << 60). d(N, X) :- N > 0, M is N - 1, d(M, A), d(M, B), X is A - B."
    assert goals(source, "d(1, X)") != ["d(1, 0)"]
    assert len(goals(source, "d(1, X)")) == 1


def test_the_database_and_global_variables_outlast_a_question():
    reasoner = Reasoner(source=":- dynamic seen/1. :- nb_setval(k, 1). see(X) :- assertz(seen(X)).")
    reasoner.ask("see(a)")
    assert [str(answer.goal) for answer in reasoner.ask("seen(X), nb_getval(k, V)")] == ["seen(a), nb_getval(k, 1)"]


def test_an_answer_may_keep_a_variable():
    assert goals("pair(X, X, _).", "pair(f(A), B, C)") == ["pair(f(_A), f(_A), _)"]
