"""Small inputs that break tools of this kind, through each grounder."""

import pytest

from pyreason import Reasoner
from pyreason.errors import InputError
from pyreason.language.terms import Compound, Var

ODD_NODES = ["dog's bowl", "a\\", "piñata", "50%", "[]", "Paris", "_x", "nan", "null", "007", "1e3", "true", "狗 😀"]


@pytest.fixture(params=[False, True], ids=["chainer", "prolog"])
def reasoner_of(request):
    def reasoner_of(source, **options):
        reasoner = Reasoner(source=source, **options)
        reasoner._theory.force_prolog = request.param
        return reasoner

    return reasoner_of


@pytest.mark.parametrize(
    ("source", "goal", "expected"),
    [
        ("0.5::is_a('dog', pet).", "is_a(dog, pet)", [0.5]),
        ("0.5::f. 0.5::f.", "f", [0.75]),
        ("0.2::x. 0.6::y. g :- \\+y, y, x.", "g", [0]),
        ("0.5::a. 0.5::b. 0.5::c. q :- a, b. q :- a, c.", "q", [0.375]),
        ("e(1,2). s(X) :- e(X,X), e(X,X).", "s(X)", []),
        ("par(p, a). par(p, b). sib(X,Y) :- X \\== Y, par(P,X), par(P,Y).", "sib(X, Y)", [1, 1]),
        ("n(1). n(2). 0.4::odd(1). even(X) :- \\+ odd(X), n(X).", "even(X)", [1, 0.6]),
        ("n(1). n(2). top(X) :- \\+ (Y > X, n(Y)), n(X).", "top(X)", [1]),
    ],
)
def test_values(reasoner_of, source, goal, expected):
    assert [answer.score for answer in reasoner_of(source).ask(goal)] == pytest.approx(expected)


def test_a_cycle_through_negation_is_printed_with_its_lines(reasoner_of):
    with pytest.raises(InputError) as refusal:
        reasoner_of("a :- \\+b.\nb :- c.\nc :- a.").ask("a")
    assert str(refusal.value).splitlines() == [
        "<source>:1: a cycle through negation has no meaning:",
        "  <source>:1: a depends on the negation of b",
        "  <source>:2: b depends on c",
        "  <source>:3: c depends on a",
    ]


def test_a_transitive_rule_over_hundreds_of_cyclic_edges_gives_bounds(reasoner_of):
    edges = "".join(f"0.6::e({i}, {(i * step + 1) % 100}). " for i in range(100) for step in (1, 7, 13))
    answers = reasoner_of(edges + "p(X, Y) :- e(X, Y). p(X, Z) :- p(X, Y), e(Y, Z).").ask(
        "p(0, 57)", timeout=3, proofs=0
    )
    low, high = answers[0].bounds
    assert answers.complete
    assert 0 < low < high <= 1


def test_a_40_step_markov_chain_is_exact():
    source = """
        0.5::sun(0).
        0.9::sun(T) :- T > 0, S is T - 1, sun(S).
        0.2::sun(T) :- T > 0, S is T - 1, \\+ sun(S).
    """
    expected = 0.5
    for _ in range(40):
        expected = 0.9 * expected + 0.2 * (1 - expected)
    (answer,) = Reasoner(source=source).ask("sun(40)")
    assert (answer.score, answer.bounds) == (pytest.approx(expected, abs=1e-12), None)


@pytest.mark.parametrize("goal", ["isa(dog, X)", "findall(X, isa(dog, X), L)", "G = isa(dog), call(G, X)"])
def test_an_unknown_predicate_gets_a_suggestion(reasoner_of, goal):
    with pytest.raises(InputError, match=r"unknown predicate isa/2; did you mean is_a/2\?"):
        reasoner_of("is_a(dog, pet).").ask(goal)


def test_a_probability_over_1_is_refused_at_load():
    with pytest.raises(InputError, match=r"<source>:2: the probability 1\.5 is not between 0 and 1"):
        Reasoner(source="b.\n1.5::a.")


def test_odd_nodes_stay_atoms_through_prolog(reasoner_of, cli, tmp_path):
    rows = "".join(f"{node}\tlength\tthing\n" for node in ODD_NODES)
    (tmp_path / "kb.tsv").write_text("head\trelation\ttail\n" + rows, encoding="utf-8")
    assert cli("kb", "import", tmp_path / "kb.tsv", "--kb", tmp_path / "kb").exit_code == 0
    (relation,) = Reasoner(kb=tmp_path / "kb").kb.relations
    source = f"size(X, N) :- {relation}(X, thing), atom(X), atom_chars(X, L), length(L, N)."
    reasoner = reasoner_of(source, kb=tmp_path / "kb")
    assert {each.bindings["X"]: each.bindings["N"] for each in reasoner.ask("size(X, N)")} == {
        node: len(node) for node in ODD_NODES
    }
    assert all(reasoner.ask(Compound("size", (node, Var("N")))).total == 1 for node in ODD_NODES)
