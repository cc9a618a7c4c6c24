"""Rule files on a Prolog export, in stock swipl."""

import random
import subprocess

import pytest
from kb_samples import imported
from problog import get_evaluatable
from problog.program import PrologString

from pyreason.kb.exporting import export_knowledge_base, export_runtime

FACTS = """
    puppy IsA dog, dog IsA animal, animal IsA puppy, penguin IsA bird, robin IsA bird, animal HasProperty alive,
    penguin NotCapableOf fly, sofa UsedFor sitting, sitting Causes rest, leg PartOf chair, seat PartOf chair
"""
MATCHES = [("couch", "sofa", 0.9), ("penguins", "penguin", 0.9), ("settee", "couch", 0.9)]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runtime")
    kb, _ = imported(folder, "".join("\t".join(fact.split()) + "\n" for fact in FACTS.split(",")))
    export_knowledge_base(kb, folder / "kb.pl", matches=MATCHES)
    export_runtime(folder / "runtime.pl")

    def run_goal(rule_files, goal):
        names = [f"rules{number}.pl" for number in range(len(rule_files))]
        for name, text in zip(names, rule_files, strict=True):
            (folder / name).write_text(text)
        command = ["swipl", "-g", goal, "-t", "halt", "runtime.pl", "kb.pl", *names]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=30, input="")

    return run_goal


@pytest.mark.parametrize(
    ("rules", "goal", "answers"),
    [
        ("0.9::is_a(X, Z) :- is_a(X, Y), is_a(Y, Z).", "is_a(dog, X)", "animal dog puppy"),
        ("is_a(X, Z) :- is_a(X, Y), is_a(Y, Z).", "stored(is_a(dog, X))", "animal"),
        ("has_property(X, P) <- is_a(X, K), has_property(K, P).", "has_property(X, alive)", "animal dog puppy"),
        ("flies(X) :- \\+ not_capable_of(X, fly), is_a(X, bird).", "flies(X)", "robin"),
        ("flies(X) :- not not_capable_of(X, fly), is_a(X, bird).", "flies(X)", "robin"),
        ("mate(X, Y) :- X \\== Y, part_of(X, P), part_of(Y, P).", "mate(leg, X)", "seat"),
        ("p(X) :- (X == leg ; X == robin ; is_a(dog, X)), (part_of(X, _) ; is_a(X, _)).", "p(X)", "animal leg robin"),
        ("p(X) :- x_want(X, _) ; synonym(X, _).", "p(X)", ""),
        ("use(T, U) :- used_for(~T, U).", "use(couch, X)", "sitting"),
        ("use(T, U) :- used_for(~T, U).", "use(X, sitting)", "sofa"),
        ("use(T, U) :- used_for(~T, U).", "use(settee, X)", ""),
        ("own(couch). use(U) :- used_for(~T, U), own(T).", "use(X)", "sitting"),
        ("p(X) :- causes(~U, X), used_for(~couch, U).", "p(X)", "rest"),
        ("b(penguins). b(robin). p(X) :- \\+ not_capable_of(~X, fly), b(X).", "p(X)", "robin"),
        ("match(stool, sofa).", "stored(used_for(~stool, X))", "sitting"),
        ("p(L) :- setof(U, used_for(~couch, U), L).", "p(X)", "[sitting]"),
        ("n(N) :- findall(P, possibly(part_of(_, P)), L), length(L, N).", "n(X)", "2"),
        ("0.3::c(a); 0.7::c(b) :- true. d. 0.0::c(z). P::c(P) :- P = 0.5. query(c(_)).", "c(X)", "0.5 a b"),
        ("first(X) :- part_of(X, _), !.", "first(X)", "leg"),
        ("last([X], X). last([_|T], X) :- last(T, X).", "last([a, b], X)", "b"),
        (":- dynamic s/1. g(X) :- s(X). p(X) :- \\+ g(a), assertz(s(a)), g(a), X = seen.", "p(X)", "seen"),
        ("m(a, b). m(b, c). win(X) :- m(X, Y), \\+ win(Y).", "win(X)", "b"),
        ("flag(nl, a). flag(X, Y) :- flag(Y, X), X \\== nl.", "flag(X, _)", "a nl"),
        ("word --> [hi].", "phrase(word, [X])", "hi"),
    ],
)
def test_answers(run, rules, goal, answers):
    done = run([rules], f"forall(ask(({goal})), writeln(X))")
    assert (done.stderr, sorted(done.stdout.split())) == ("", answers.split())


def test_recursion_across_files_ends(run):
    done = run(["up(X, Y) :- is_a(X, Y).", "is_a(X, Z) :- up(X, Y), up(Y, Z)."], "forall(up(dog, X), writeln(X))")
    assert (done.stderr, sorted(done.stdout.split())) == ("", ["animal", "dog", "puppy"])


def test_a_negative_head_is_refused_by_name(run):
    assert "a negative head needs pyreason or ProbLog" in run(["a. 0.5:: \\+a."], "true").stderr


@pytest.mark.filterwarnings("ignore::UserWarning:problog")
@pytest.mark.parametrize("seed", range(5))
def test_shuffled_bodies_give_problogs_answers(run, seed):
    chance = random.Random(seed)
    edges = "".join(f"e(n{chance.randrange(8)}, n{chance.randrange(8)}).\n" for _ in range(9))
    rules = [
        ("path(X, Y)", ["e(X, Y)"]),
        ("path(X, Z)", ["path(X, Y)", "path(Y, Z)"]),
        ("q(X, Y)", ["path(X, Y)", "\\+ path(Y, X)"]),
        ("q(X, Z)", ["q(X, Y)", "e(Z, Y)", "X \\== Z", "\\+ e(Z, Z)"]),
    ]

    def program(arrange):
        return edges + "".join(f"{head} :- {', '.join(arrange(body))}.\n" for head, body in rules)

    expected = get_evaluatable().create_from(PrologString(program(list) + "query(q(_, _)).")).evaluate()
    done = run([program(lambda body: chance.sample(body, len(body)))], "forall(q(X, Y), writeln(q(X, Y)))")
    assert (done.stderr, sorted(done.stdout.split())) == ("", sorted(str(goal) for goal, p in expected.items() if p))
