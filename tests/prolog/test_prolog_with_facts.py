"""Prolog predicates over stored facts, Datalog predicates and weak matches, and the proofs of all that."""

import pytest

from pyreason import MatchSettings, Reasoner
from pyreason.errors import InputError

DECLARED_MATCHES_ONLY = MatchSettings(matcher="cosine", threshold=1.0)


@pytest.fixture
def over_kb(cli, tmp_path):
    (tmp_path / "kb.tsv").write_text("dog\tis_a\tpet\t0.5\ndog\tis_a\tmammal\t1\nmammal\tis_a\tanimal\t0.8\n")
    assert cli("kb", "import", tmp_path / "kb.tsv", "--kb", tmp_path / "kb").exit_code == 0
    return lambda source: Reasoner(kb=tmp_path / "kb", source=source)


def scores(answers):
    return {str(answer.goal): pytest.approx(answer.score) for answer in answers}


def outline(step):
    return (step.kind, str(step.goal), *map(outline, step.premises))


def test_a_proof_passes_through_prolog_datalog_and_the_kb(over_kb):
    reasoner = over_kb(
        "above(X, Z) :- is_a(X, Y), is_a(Y, Z).\nsize(A, N) :- atom_length(A, N).\n"
        "0.5::tag(X, n(N)) :- above(X, K), size(K, N), \\+ is_a(X, pet)."
    )
    (answer,) = reasoner.ask("tag(dog, T)")
    assert answer.score == pytest.approx(0.5 * 0.8 * 0.5)
    assert outline(answer.proofs[0].root) == (
        "rule",
        "tag(dog, n(6))",
        ("rule", "above(dog, animal)", ("fact", "is_a(dog, mammal)"), ("fact", "is_a(mammal, animal)")),
        ("rule", "size(animal, 6)", ("builtin", "atom_length(animal, 6)")),
        ("negation", "\\+ is_a(dog, pet)"),
    )


def test_a_prolog_rule_extends_a_stored_relation(over_kb):
    reasoner = over_kb("0.5::is_a(dog, pet). is_a(pair(X), pairs(K)) :- nonvar(X), is_a(X, K).")
    assert scores(reasoner.ask("is_a(pair(dog), K)")) == {
        "is_a(pair(dog), pairs(pet))": 0.75,
        "is_a(pair(dog), pairs(mammal))": 1,
    }


def test_stored_reads_only_facts(over_kb):
    reasoner = over_kb("is_a(rex, X) :- atom_concat(d, og, X). up(f(X), Z) :- stored((is_a(X, Y), is_a(Y, Z))).")
    assert scores(reasoner.ask("up(X, Z)")) == {"up(f(dog), animal)": 0.8}
    with pytest.raises(InputError, match="stored/1 needs a goal"):
        reasoner.ask("stored(_)")


def test_a_choice_is_shared_between_the_grounders(over_kb):
    reasoner = over_kb("0.5::liked(X) :- is_a(X, mammal). also(f(X)) :- liked(X).")
    assert scores(reasoner.ask("also(f(dog))", evidence="liked(dog)")) == {"also(f(dog))": 1}


def test_a_goal_that_is_known_only_at_run_time_may_be_uncertain(over_kb):
    reasoner = over_kb("both(A, B) :- A, B.")
    assert scores(reasoner.ask("both(true, 1 < 2)")) == {"both(true, 1 < 2)": 1}
    assert [answer.score for answer in reasoner.ask("both(is_a(dog, pet), is_a(mammal, _))")] == [pytest.approx(0.4)]


@pytest.mark.parametrize(
    ("body", "culprit"),
    [
        ("is_a(dog, pet), !", r"a cut \(!\)"),
        ("( is_a(dog, pet) -> true ; fail )", "->"),
        ("once(is_a(mammal, _))", "once/1"),
        ("include(is_a(dog), [pet], _)", "include/3"),
    ],
)
def test_commitment_to_an_uncertain_goal_is_refused_by_name(over_kb, body, culprit):
    with pytest.raises(InputError, match=f"<source>:2: {culprit} over an uncertain goal is not supported.*possibly"):
        over_kb(f"a.\nq :- {body}.").ask("q")


def test_commitment_is_allowed_before_uncertainty_and_under_possibly(over_kb):
    reasoner = over_kb(
        "a(X) :- member(X, [pet, mammal]), !, is_a(dog, X).\nb :- is_a(dog, mammal), !.\n"
        "c(N) :- aggregate_all(count, possibly(is_a(_, _)), N).\nd :- possibly(is_a(dog, pet)), !."
    )
    assert scores(reasoner.ask("a(X), b, c(N), d")) == {"a(pet), b, c(3), d": 0.5}


def test_findall_over_too_many_uncertain_solutions_is_refused():
    reasoner = Reasoner(source="0.5::f(X) :- between(1, 40, X).")
    with pytest.raises(InputError, match=r"findall/3 over f.* more than 16 uncertain solutions"):
        reasoner.ask("findall(X, f(X), L)")


def test_weak_marks_and_soft():
    reasoner = Reasoner(
        source=":- match(sofa, couch, 0.9).\nprice(couch, 20).\ncost(couch, C) :- C is 2 * 20.\n"
        "marked(X, T) :- price(~X, P), cost(~X, C), T is P + C.\nplain(X, T) :- price(X, P), T is P + 1.",
        matching=DECLARED_MATCHES_ONLY,
    )
    (answer,) = reasoner.ask("marked(sofa, T)")
    assert (answer.bindings, answer.score) == ({"T": 60}, pytest.approx(0.9))
    assert outline(answer.proofs[0].root)[2] == (
        ("weak", "price(~sofa, 20)", ("match", "match(sofa, couch)"), ("fact", "price(couch, 20)"))
    )
    assert outline(answer.proofs[0].root)[3][:3] == ("weak", "cost(~sofa, 40)", ("match", "match(sofa, couch)"))
    assert reasoner.ask("plain(sofa, T)").total == 0
    assert scores(reasoner.ask("plain(sofa, T)", soft=True)) == {"plain(sofa, 21)": 0.9}


def test_ranked_proofs_and_other_scores():
    reasoner = Reasoner(source="0.5::e(1). 0.8::e(2). 0.9::q(f(a)) :- between(1, 2, X), e(X).")
    (answer,) = reasoner.ask("q(_)", proofs=3, score="product")
    assert [proof.score for proof in answer.proofs] == pytest.approx([0.72, 0.45])
    assert reasoner.ask("q(_)", score="min")[0].score == 0.8


def test_a_weighted_grammar_rule():
    assert Reasoner(source="0.7::s --> [a], s. s --> [].").ask("phrase(s, [a, a])")[0].score == pytest.approx(0.49)


def test_an_answer_with_a_constraint_left_is_refused():
    with pytest.raises(InputError, match=r"the answer q\(_\) still has a constraint"):
        Reasoner(source="q(X) :- dif(X, 2).").ask("q(X)")


@pytest.fixture
def over_ring(cli, tmp_path):
    """Enough facts for a loop over them to have the relation copied midway."""
    rows = [f"n{i}\tlink\tn{(i + step) % 60}\t{[1, 0.5, 0.25][(i + step) % 3]}\n" for i in range(60) for step in (1, 7)]
    (tmp_path / "ring.tsv").write_text("".join(rows))
    assert cli("kb", "import", tmp_path / "ring.tsv", "--kb", tmp_path / "ring").exit_code == 0
    return lambda source: Reasoner(kb=tmp_path / "ring", source=source, matching=DECLARED_MATCHES_ONLY)


@pytest.mark.parametrize("lookup", ["link(X, Y)", "link(Y, X)", "stored(link(X, Y))", "link(X, Y), \\+ link(Y, n8)"])
@pytest.mark.parametrize("more", ["", "0.5::link(n50, far).", "link(X, far) :- stored(link(X, n1))."])
def test_a_loop_over_stored_facts_gives_what_the_chainer_gives(over_ring, lookup, more):
    loop = "between(0, 59, N), atom_concat(n, N, X)"
    listed = "".join(f"node(n{number}). " for number in range(60))
    in_prolog, in_datalog = (over_ring(f"{listed}{more} p(X, Y) :- {nodes}, {lookup}.") for nodes in (loop, "node(X)"))
    found = in_prolog.ask("p(X, Y)")
    assert scores(found) == {str(answer.goal): answer.score for answer in in_datalog.ask("p(X, Y)")}
    assert in_prolog.verify(found)


def test_a_long_loop_that_asks_what_is_possible_needs_little_memory(over_ring):
    reasoner = over_ring(
        "count([], N, N).\n"
        "count([I|Is], A, N) :- atom_concat(n, I, X), (possibly(link(X, _)) -> B is A + 1 ; B = A), count(Is, B, N).\n"
        "total(N) :- numlist(1, 10000, Is), count(Is, 0, N)."
    )
    answers = reasoner.ask("total(N)", memory=200, proofs=0)
    assert answers.complete
    assert scores(answers) == {"total(59)": 1}


@pytest.mark.parametrize(
    "rules",
    [
        "far(X, Y, K) :- link(X, K), link(K, Y), \\+ link(X, n9).",
        '0.5::far(X, Y, f(1.5, "it\'s")) :- link(X, Y). far(X, Y, []) :- link(Y, X). 0.0::far(X, X, z) :- link(X, _).',
        # Asked whole, these raise an error, and match exactly.
        "size(n1, 5). size(other, big). far(X, Y, N) :- size(X, N), N > 2, (link(X, Y) ; Y = X).",
        ":- match(n50, n3, 0.9). far(X, Y, weak) :- link(~X, Y).",
    ],
)
def test_a_loop_over_a_datalog_predicate_gives_what_the_chainer_gives(over_ring, rules):
    listed = "".join(f"node(n{number}). " for number in range(60))
    in_prolog, in_datalog = (
        over_ring(f"{listed}{rules} p(X, Y, K) :- {nodes}, far(X, Y, K).")
        for nodes in ("between(0, 59, N), atom_concat(n, N, X)", "node(X)")
    )
    found = in_prolog.ask("p(X, Y, K)")
    assert scores(found) == {str(answer.goal): answer.score for answer in in_datalog.ask("p(X, Y, K)")}
    assert in_prolog.verify(found)


def test_a_copied_relation_is_not_read_by_an_unbound_goal(over_ring):
    with pytest.raises(InputError, match="stored/1 needs a goal"):
        over_ring("p(G) :- stored(link(_, _)), atom(a), stored(G).").ask("p(G)")


def test_a_relation_is_copied_in_parts(cli, tmp_path):
    names = [f"it's \\ {number}" if number % 1000 == 0 else f"é {number}" for number in range(40_000)]
    (tmp_path / "many.tsv").write_text("".join(f"{name}\tlink\tend\t0.5\n" for name in names))
    assert cli("kb", "import", tmp_path / "many.tsv", "--kb", tmp_path / "kb").exit_code == 0
    (answer,) = Reasoner(kb=tmp_path / "kb").ask("findall(_X, possibly(link(_X, _)), L)", proofs=0)
    assert sorted(answer.bindings["L"]) == sorted(names)
