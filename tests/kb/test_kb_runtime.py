"""Rule files on a Prolog export, in stock swipl."""

import random
import subprocess

import pytest
from kb_samples import imported
from problog import get_evaluatable
from problog.program import PrologString

from pyreason import Reasoner
from pyreason.kb.exporting import export_knowledge_base, export_runtime
from pyreason.kb.opening import open_knowledge_bases
from pyreason.places import shipped_file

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
            (folder / name).write_text(text, "utf-8")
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
        ("is_a(cat, pet). 0.5::is_a(cat, toy). is_a(cat, X) :- is_a(dog, X).", "stored(is_a(cat, X))", "pet toy"),
        (':- template(p(X), "{X} is here"). p(leg).', "p(X)", "leg"),
        (':- match(sofa, "futon", 0.3).', "used_for(~futon, X)", "sitting"),
        (":- match(stool, sofa).", "used_for(~stool, X)", "sitting"),
        (":- no_match(sofa, couch).", "used_for(~couch, X)", ""),
        ("is_a(X, Z) :- is_a(X, Y), is_a(Y, Z).", "stored((is_a(dog, Y), is_a(Y, X)))", "puppy"),
        ("word --> [hi].", "phrase(word, [X])", "hi"),
    ],
)
def test_answers(run, rules, goal, answers):
    done = run([rules], f"forall(ask(({goal})), writeln(X))")
    assert (done.stderr, sorted(done.stdout.split())) == ("", answers.split())


def test_rule_files_are_utf8_in_any_locale(run, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    done = run(["p('piñata')."], "p(X), atom_length(X, N), write(N)")
    assert (done.stderr, done.stdout) == ("", "6")


def test_recursion_across_files_ends(run):
    done = run(["up(X, Y) :- is_a(X, Y).", "is_a(X, Z) :- up(X, Y), up(Y, Z)."], "forall(up(dog, X), writeln(X))")
    assert (done.stderr, sorted(done.stdout.split())) == ("", ["animal", "dog", "puppy"])


@pytest.mark.parametrize("goal", ["capable_of(X, Y)", "found_in(X, Y)", "requires(X, Y)"])
def test_stock_rules_load_quietly_and_give_our_answers(tmp_path, goal):
    (tmp_path / "own.pl").write_text("is_a(moa, ratite). capable_of(ratite, run).")
    rules = [shipped_file("rules", "conceptnet.pl"), shipped_file("rules", "atomic.pl"), tmp_path / "own.pl"]
    export_knowledge_base(open_knowledge_bases(["starter"]), tmp_path / "kb.pl")
    export_runtime(tmp_path / "runtime.pl")
    listing = f"forall(ask({goal}), format('~w|~w~n', [X, Y]))"
    command = ["swipl", "-g", listing, "-t", "halt", "runtime.pl", "kb.pl", *rules]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=30, input="")
    reasoner = Reasoner(rules, "starter")
    ours = {"{X}|{Y}".format(**answer.bindings) for answer in reasoner.ask(goal, proofs=0)}
    assert done.stderr == ""
    assert ours and set(done.stdout.splitlines()) == ours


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


@pytest.mark.filterwarnings("ignore::UserWarning:problog")
def test_stock_rules_give_our_probabilities_in_problog(tmp_path):
    export_knowledge_base(open_knowledge_bases(["starter"]), tmp_path / "kb.problog")
    own = "sure(X) :- possibly(flies(X)), is_a(X, bird). query(flies(_)). query(sure(_))."
    texts = [path.read_text("utf-8") for path in (tmp_path / "kb.problog", shipped_file("rules", "conceptnet.pl"))]
    theirs = get_evaluatable().create_from(PrologString("".join(texts) + own)).evaluate()
    ours = {str(answer.goal): answer.score for answer in Reasoner("conceptnet", "starter", source=own).ask()}
    assert ours == pytest.approx({str(goal): chance for goal, chance in theirs.items() if chance})
