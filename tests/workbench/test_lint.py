import json

import pytest
from random_programs import random_program

from pyreason import Reasoner

FACTS = "p(a). p(bird). e(a, b).\n"


@pytest.mark.parametrize(
    ("rule", "check", "message"),
    [
        ("q(X) :- e(X, Y).", "singleton-variable", "Y stands only once; write _Y if that is meant"),
        ("q(Kind) :- p(Kind), e(Kind, Knid).", "singleton-variable", "Knid stands only once; did you mean Kind?"),
        ("p(Tweety).", "singleton-variable", "Tweety stands only once"),
        ("q(X, Y) :- p(X).", "unsafe-variable", "no goal binds Y, which stands in the head"),
        ("q(X) :- \\+ p(X).", "unsafe-variable", "no goal binds X for \\+ p(X)"),
        ("q(X) :- p(X), Y > 1, Y < 3.", "unsafe-variable", "no goal binds Y for Y > 1"),
        ("q(X) :- p(X) ; p(a).", "unsafe-variable", "no goal binds X"),
        ("q(X) :- isa(X, _).", "unknown-predicate", "unknown predicate isa/2; did you mean is_a/2?"),
        ("q(X) :- p(X, X).", "unknown-predicate", "unknown predicate p/2; did you mean p/1?"),
        ("q(L) :- findall(X, gone(X), L).", "unknown-predicate", "gone/1"),
        ("q(L) :- maplist(gone(1), L).", "unknown-predicate", "gone/2"),
        ("q(L) :- maplist([X]>>gone(X), L).", "unknown-predicate", "gone/1"),
        ("q(X) :- limit(2, gone(X)).", "unknown-predicate", "gone/1"),
        ("q(P) :- subquery(gone, P).", "unknown-predicate", "gone/0"),
        ("q :- forall(p(_), q).", "negative-cycle", "q/0 negates q/0"),
        ("query(gone(_)).", "unknown-predicate", "gone/1"),
        ("q :- p(a), \\+ p(brid).", "unknown-constant", "brid, in p(brid), is in no fact; did you mean bird?"),
        ('q(X) :- is_a(X, "ice cream").', "unknown-constant", "write 'ice cream'"),
        ("q :- \\+ r. r :- s. s :- q.", "negative-cycle", "q/0 negates r/0 (<source>:2), r/0 calls s/0 (<source>:2)"),
        ("q(X) :- p(X), q(X).", "never-fires", "nothing can prove q/1"),
        ("q(X) :- p(X), \\+ p(X).", "never-fires", "it needs both p(X) and its negation"),
        ("q(X) :- p(X), X \\== X.", "never-fires", "X \\== X cannot hold"),
        ("q(X) :- X = a, p(X), X = bird.", "never-fires", "X = bird cannot hold"),
        ("q(X) :- e(X, a).", "never-fires", "no fact or head fits e(X, a)"),
        ("0.0::q :- p(a).", "never-fires", "its probability is 0"),
        ("q(X) :- p(~X), \\+ e(X, b).", "weak-and-exact", "X is weak in p(~X) but exact in \\+ e(X, b)"),
        ("w(X) :- p(~X). q(X) :- w(X), \\+ e(X, b).", "weak-and-exact", "X is weak in w(X)"),
        ('template(p(_), "it is here").', "missed-directive", "write :- template(...)"),
        ("match(sofa, a, 0.9). q(X) :- p(~X).", "missed-directive", "write :- match(...)"),
        ("q(X) :- is_a(X, jack-in-the-box).", "unknown-constant", "write 'jack-in-the-box'"),
        ("0.5::f. 0.5::f.", "repeated-clause", "each is a separate chance"),
    ],
)
def test_a_mistake_is_found_once(rule, check, message):
    (fault,) = Reasoner(source=FACTS + rule).lint().faults
    assert (fault.line, fault.check) == (2, check) and message in fault.message


@pytest.mark.parametrize(
    "rules",
    [
        "q(X) :- e(X, _Y), \\+ e(_, X).",
        "q(X) :- p(X), \\+ (e(X, Y), p(Y)).",
        "q(X) :- X \\== Y, e(X, Y).",
        "match(a, b).",
        "q(L) :- lists:append([a], [b], L).",
        "small(X) :- X < 3. q(A, B) :- partition(small, [1, 5], A, B).",
        "match(a, b). q(Y) :- p(~X), match(X, Y).",
        "q(X) :- p(~X), \\+ e(~X, b).",
        "w(X) :- e(~X, b). q(X) :- p(~X), \\+ w(X).",
        "q :- p(~birds). r :- s(birds). s(X) :- p(~X).",
        "q(X) :- is_a(X, anything).",
        "rare(X) :- \\+ p(X). q(X) :- e(X, _), rare(X).",
        "app([], L, L). app([H|T], L, [H|R]) :- app(T, L, R).",
        "max(X, Y, X) :- X >= Y, !. max(_, Y, Y).",
        "q(X, K) :- p(X), K = small. r(X) :- q(X, small).",
        "P::q(P). 0.3::r(X); 0.7::s :- p(X).",
        "q(N) :- aggregate_all(count, p(_), N).",
        ":- dynamic seen/1. q :- seen(x).",
        "q :- p(X), write(X), fail. q.",
        "query(p(X)).",
        "0.5::wet. 0.5::sun. \\+ wet :- \\+ sun.",
        "s --> [a], s. s --> [].",
    ],
)
def test_sound_rules_have_no_faults(rules):
    assert Reasoner(source=FACTS + rules).lint().faults == []


def test_the_stock_rules_have_no_faults():
    assert Reasoner(["conceptnet"], "starter").lint().faults == []
    assert Reasoner(["atomic"], "starter").lint(counts=False).faults == []


def test_a_rule_that_is_called_dead_proves_nothing():
    dead = 0
    for seed in range(150):
        program = random_program(seed, frozenset({"negation"}))
        reasoner = program.reasoner()
        for fault in reasoner.lint().faults:
            assert fault.check not in ("unsafe-variable", "unknown-predicate", "negative-cycle"), f"seed {seed}"
            if fault.check == "never-fires":
                body = str(program.clauses[fault.line - 1]).partition(":-")[2]
                assert not any(answer.score for answer in reasoner.ask(body, proofs=0)), f"seed {seed}"
                dead += 1
    assert dead > 20


@pytest.fixture
def pets(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = """\
dog is_a pet,cat is_a pet,fish is_a pet,dog is_a animal,pet capable_of play,animal capable_of play,\
dog capable_of play,fish not_capable_of play"""
    (tmp_path / "facts.tsv").write_text(rows.replace(" ", "\t").replace(",", "\n"))
    cli("kb", "import", "facts.tsv", "--kb", "kb")
    return tmp_path / "rules.pl"


def test_each_rule_is_counted_on_the_knowledge_base(cli, pets):
    pets.write_text("""\
0.9::capable_of(X, A) :- is_a(X, K), stored(capable_of(K, A)).
both(X) :- is_a(X, pet), capable_of(X, dog).
size(X, N) :- is_a(X, pet), atom_length(X, N).
double(X, Y) :- Y is 2 * X.
""")
    result = cli("lint", "rules.pl", "--kb", "kb", "--format", "json")
    report = json.loads(result.stdout)
    counts = [(rule["derived"], rule["confirmed"], rule["denied"]) for rule in report["rules"]]
    assert counts == [(3, 1, 1), (0, None, None), (3, None, None), (None, None, None)]
    assert [(note["line"], note["severity"]) for note in report["findings"]] == [(2, "note")]
    assert result.exit_code == 0 and "1 (33.3%)" in cli("lint", "rules.pl", "--kb", "kb").stdout


def test_exit_codes(cli, pets):
    pets.write_text("q(X) :- kind_of(X, pets).")
    result = cli("lint", "rules.pl", "-r", "conceptnet", "--kb", "kb")
    assert result.exit_code == 1 and "conceptnet.pl" not in result.stdout
    assert result.stdout.startswith("rules.pl:1: warning: pets, in kind_of(X, pets), is in no fact; did you mean pet?")
    pets.write_text("n(0). n(Y) :- n(X), Y is X + 1.")
    assert cli("lint", "rules.pl", "--kb", "kb", "--timeout", "0.3").exit_code == 3
    pets.write_text("ok.\nq(X :- p.")
    broken = cli("lint", "rules.pl")
    assert broken.exit_code == 2 and "rules.pl:2" in broken.stderr
