import sqlite3
from contextlib import closing

import pytest
from problog import get_evaluatable
from problog.errors import ProbLogError
from problog.program import PrologFile, PrologString
from problog_programs import ACCEPTED, REJECTED

from pyreason import Reasoner
from pyreason.errors import InputError
from pyreason.language.writing import term_text

pytestmark = pytest.mark.filterwarnings("ignore:The use of '=='")


def by_problog(program):
    return get_evaluatable("sdd").create_from(program).evaluate()


def assert_agrees(reasoner, program, proofs=1):
    results = by_problog(program)
    goals = reasoner._theory.rule_base.read_terms([str(goal) for goal in results])
    expected = dict(zip(map(term_text, goals), results.values(), strict=True))
    found = {term_text(answer.goal): answer.score for answer in reasoner.ask(proofs=proofs)}
    # An open query's impossible instances are listed by ProbLog alone.
    assert found == pytest.approx({goal: p for goal, p in expected.items() if p > 0 or goal in found}, abs=1e-9)
    assert found


@pytest.mark.parametrize("name", ACCEPTED)
def test_the_answers_are_problogs(name):
    for proofs in (0, 2):
        assert_agrees(Reasoner(source=ACCEPTED[name]), PrologString(ACCEPTED[name]), proofs)


@pytest.mark.parametrize("name", ACCEPTED)
def test_no_helper_shows_in_a_proof(name):
    answers = [answer for answer in Reasoner(source=ACCEPTED[name]).ask() if answer.score]
    assert all(answer.proofs for answer in answers)
    assert not [str(answer.proofs[0]) for answer in answers if "$" in str(answer.proofs[0])]


@pytest.mark.parametrize("source", REJECTED)
def test_what_problog_rejects_is_explained(source):
    with pytest.raises(ProbLogError):
        by_problog(PrologString(source))
    with pytest.raises(InputError, match=REJECTED[source]):
        Reasoner(source=source).ask()


def test_library_db_loads_tables(tmp_path):
    (tmp_path / "ages.csv").write_text("name,age,chance\nann,31,0.5\nbob,7,0.25\n")
    with closing(sqlite3.connect(tmp_path / "pets.db")) as database, database:
        database.execute("CREATE TABLE pet (owner TEXT, legs INTEGER)")
        database.execute("INSERT INTO pet VALUES ('ann', 4), ('bob', 2)")
    rules = tmp_path / "rules.pl"
    rules.write_text(
        ":- use_module(library(db)).\n:- csv_load('ages.csv', 'age').\n:- sqlite_load('pets.db').\n"
        "P::walks(X, L) :- age(X, A, P), A > 10, pet(X, L).\nquery(walks(_, _)).\n"
    )
    assert_agrees(Reasoner(rules), PrologFile(str(rules)))


def test_a_ground_query_that_fails_is_listed_at_zero():
    answers = Reasoner(source="q(L) :- length(L, 2). query(q([a])).").ask()
    assert [(str(answer.goal), answer.score) for answer in answers] == [("q([a])", 0)]


def test_a_name_from_a_table_is_the_name_in_the_rules(tmp_path):
    """ProbLog reads the table's `bob` as `'bob'`, and on a cycle gives each spelling a choice of its own."""
    (tmp_path / "knows.csv").write_text('"who","whom","chance"\n"ann"  ,"bob",0.2\n"bob" ,"ann",1\n\n')
    text = """
        :- use_module(library(db)).
        :- csv_load('knows.csv', 'knows').
        0.3::sings(X) :- knows(X, _, _).
        P::sings(X) :- knows(Y, X, P), sings(Y).
    """
    (tmp_path / "bare.pl").write_text(f"{text} query(sings(bob)).")
    (answer,) = Reasoner(tmp_path / "bare.pl").ask()
    assert answer.score == pytest.approx(1 - 0.7 * (1 - 0.2 * 0.3))


def test_a_program_that_is_not_problog_keeps_prologs_type_tests():
    assert not Reasoner(source="q :- is_list([1|_]) ; atom([]).").ask("q")
