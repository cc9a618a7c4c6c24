import copy
import json
import random

import pytest
from problog_programs import ACCEPTED
from random_programs import random_program

from pyreason import InputError, MatchSettings, Reasoner

BIRDS = """\
0.8::bird(tweety).
bird(pingu).
0.9::penguin(pingu).
0.95::flies(X) :- bird(X), \\+ penguin(X).
"""
PROLOG = """\
0.5::edge(a, b). 0.6::edge(b, c). 0.7::edge(a, c). 0.5::twice. 0.5::twice.
age(ann, 30). age(bob, 12).
path(X, X, [X]).
path(X, Z, [X|Rest]) :- edge(X, Y), path(Y, Z, Rest).
len([], 0).
len([_|T], N) :- len(T, M), N is M + 1.
hops(N) :- path(a, c, P), len(P, N).
max(X, Y, X) :- X >= Y, !.
max(_, Y, Y).
group(P, G) :- age(P, A), (A >= 18 -> G = adult ; G = child).
out(X, L) :- findall(Y, edge(X, Y), L).
copies(N) :- findall(x, twice, L), length(L, N).
count(N) :- aggregate_all(count, possibly(edge(_, _)), N).
all_old :- forall(age(_, A), A > 10).
P::chance(N) :- age(N, A), P is A / 100.
0.2::dice(1); 0.8::dice(2).
doubled(L) :- maplist([X, Y]>>(Y is 2 * X), [1, 2], L).
linked(L) :- L = [b, c], maplist(edge(a), L).
first(P) :- once(age(P, _)).
twice_called(X) :- G = edge(a), call(G, X), call(edge(a, X)).
guarded(X) :- catch(edge(a, X), _, fail).
greeting --> [hello], name. name --> [world]. name --> [prolog].
unbound(X) :- var(X), X = 1.
:- dynamic seen/1.
remembered(X) :- assertz(seen(1)), seen(X), writeln(X).
0.9::wet. 0.5::dry_spell. \\+ wet :- dry_spell.
same(X, X).
picked(X) :- member(X, [a, b]), \\+ edge(X, b), not(age(X, _)).
sorted(L) :- setof(A-P, age(P, A), L).
either(X) :- (edge(a, X) ; stored(age(X, _))), X \\== b.
"""
PROLOG_GOALS = [
    "path(a,c,P)",
    "hops(N)",
    "len([a,b],N)",
    "max(3,1,M)",
    "max(1,3,M)",
    "group(P,G)",
    "out(a,L)",
    "copies(N)",
    "count(N)",
    "all_old",
    "chance(N)",
    "dice(N)",
    "doubled(L)",
    "linked(L)",
    "first(P)",
    "twice_called(X)",
    "guarded(X)",
    "phrase(greeting,L)",
    "unbound(X)",
    "remembered(X)",
    "wet",
    "same(A,B)",
    "same(f(A),B)",
    "picked(X)",
    "sorted(L)",
    "either(X)",
    "stored(edge(a,X))",
    "possibly(edge(a,X))",
    "\\+edge(a,b)",
    "once(age(P,_))",
    "edge(a,X),edge(X,Y)",
    "edge(a,X);age(X,_)",
    "member(X,[1,2]),X>1",
    "call(edge(a),X)",
    "true",
    "(age(P,A),A>20->X=P;X=none)",
]


@pytest.fixture
def check(tmp_path):
    def verified(reasoner, document):
        (tmp_path / "proof.json").write_text(json.dumps(document))
        return reasoner.verify(tmp_path / "proof.json")

    return verified


def exported(reasoner, *goal, **options):
    return json.loads(reasoner.ask(*goal, **options).export("json"))


def random_documents(seeds):
    for seed in seeds:
        program = random_program(seed)
        score = "prob" if program.evidence else ("prob", "min", "product", "energy")[seed % 4]
        reasoner = program.reasoner()
        try:
            yield (
                seed,
                reasoner,
                exported(reasoner, score=score, proofs=3, soft=seed % 5 == 0, influence=seed % 4 == 0 and seed < 30),
            )
        except InputError as error:
            assert "inconsistent" in str(error)


def test_every_proof_of_the_random_programs_passes(check):
    proofs = 0
    for seed, reasoner, document in random_documents([*range(60), 1105, 1135]):
        result = check(reasoner, document)
        assert result and not result.unchecked, f"seed {seed}: {result}"
        proofs += result.proofs
    assert proofs > 150


@pytest.mark.parametrize(("key", "value"), [("without", 0.5), ("if_certain", 0.5), ("goal", "bird(pingu)")])
def test_a_changed_influence_fails(check, key, value):
    reasoner = Reasoner(source=BIRDS)
    document = exported(reasoner, "flies(X)", influence=True)
    assert check(reasoner, document) and check(Reasoner(source=BIRDS.replace("X", "Bird")), document)
    document["answers"][0]["influences"][0][key] = value
    (fault,) = check(reasoner, document).faults
    assert fault.answer == 1 and "the influence of" in fault.cause


def test_a_program_with_state_is_verified_as_on_its_first_question():
    reasoner = Reasoner(source=":- dynamic n/1. n(0). next(M) :- retract(n(N)), M is N + 1, assertz(n(M)).")
    assert reasoner.verify(reasoner.ask("next(M)"))
    assert reasoner.ask("next(M)")[0].bindings == {"M": 2}


def test_any_changed_step_of_a_random_proof_fails_and_is_named(check):
    kinds = set()
    for seed, reasoner, document in random_documents(range(200, 225)):
        rng = random.Random(seed)
        places = [
            (number, rank, index)
            for number, answer in enumerate(document["answers"])
            for rank, proof in enumerate(answer.get("proofs", ()))
            for index in range(len(proof["steps"]))
        ]
        for number, rank, index in rng.sample(places, min(len(places), 3)):
            changed = copy.deepcopy(document)
            step = changed["answers"][number]["proofs"][rank]["steps"][index]
            if step["kind"] in ("fact", "rule") and rng.random() < 0.5:
                step["goal"] = "forged(a)"
            else:
                step["probability"] *= 0.99
            named = [(fault.answer, fault.proof, fault.step) for fault in check(reasoner, changed).faults]
            assert (number + 1, rank + 1, index) in named, f"seed {seed}"
            kinds.add(step["kind"])
    assert kinds >= {"fact", "rule", "negation", "match", "weak"}


@pytest.fixture(scope="module")
def prolog_reasoner():
    return Reasoner(source=PROLOG)


@pytest.mark.parametrize("goal", PROLOG_GOALS)
def test_proofs_from_prolog_pass(prolog_reasoner, goal):
    result = prolog_reasoner.verify(prolog_reasoner.ask(goal, proofs=3))
    assert result and result.proofs, str(result)
    assert bool(result.unchecked) == goal.startswith(("unbound", "remembered", "wet")), str(result)


@pytest.mark.parametrize("name", ACCEPTED)
def test_proofs_of_each_feature_of_problog_pass(name):
    reasoner = Reasoner(source=ACCEPTED[name])
    assert (result := reasoner.verify(reasoner.ask(proofs=2))), str(result)


def test_a_step_that_cannot_be_checked_alone_must_be_one_that_prolog_takes(prolog_reasoner, check):
    document = exported(prolog_reasoner, "unbound(X)")
    document["answers"][0]["proofs"][0]["steps"][0]["goal"] = "unbound(2)"
    assert "fault: answer 1, proof 1, step 0: unbound(2)" in str(check(prolog_reasoner, document))


def test_a_forged_sum_fails_though_the_rule_fits(prolog_reasoner, check):
    text = json.dumps(exported(prolog_reasoner, "len([a], N)"))
    forged = json.loads(text.replace("len([a], 1)", "len([a], 7)").replace("1 is 0 + 1", "7 is 0 + 1"))
    assert "step 1: 7 is 0 + 1: it does not hold" in str(check(prolog_reasoner, forged))


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("0.8::bird(tweety)", "0.7::bird(tweety)", "step 0: bird(tweety): the rule files have no clause `0.8::bird"),
        ("bird(X), \\+", "bird(X), bird(X), \\+", "step 2: flies(tweety): the rule files have no clause `0.95::flies"),
        ("bird(pingu).", "0.5::penguin(tweety).", "step 1: \\+ penguin(tweety): its probability is given as 1, but"),
        ("bird(pingu).", "0.5::flies(tweety).", "answer 1: flies(tweety): its score is given as 0.76, but is 0.88"),
    ],
)
def test_a_changed_program_fails(old, new, fault):
    answers = Reasoner(source=BIRDS).ask("flies(tweety)")
    assert fault in str(Reasoner(source=BIRDS.replace(old, new)).verify(answers))


def test_rules_that_were_only_moved_or_retyped_pass():
    answers = Reasoner(source=BIRDS).ask("flies(X)")
    result = Reasoner(source="% Birds\n" + BIRDS.replace("X", "Bird").replace(":- ", ":-\n  ")).verify(answers)
    assert result and "<source>:1 is found at <source>:2" in result.notes[0]


@pytest.mark.parametrize(
    ("path", "value", "fault"),
    [
        (["score"], 0.77, "its score is given as 0.77, but is 0.76"),
        (["bounds"], [0.1, 0.9], "its score is not the low end of its bounds"),
        (["bindings", "X"], "pingu", "its bindings should be {'X': 'tweety'}"),
        (["goal"], "flies(pingu)", "the proof ends in flies(tweety) instead"),
        (["goal"], "flies(rock)", "the rules and facts do not give this answer"),
        (["proofs", 0, "score"], 0.9, "its score is given as 0.9, but its steps give 0.76"),
        (["proofs", 0, "root"], 0, "the proof ends in bird(tweety) instead"),
        (["proofs", 0, "root"], 9, "its root, 9, is not one of its steps"),
        (["proofs", 0, "steps", 2, "premises"], [0], "no premise stands for \\+ penguin(tweety)"),
        (["proofs", 0, "steps", 2, "premises"], [0, 1, 1], "premise 3 stands for no goal of the body"),
        (["proofs", 0, "steps", 2, "premises"], [2, 1], "a premise does not stand before it"),
        (["proofs", 0, "steps", 1, "goal"], "\\+ penguin(rock)", "premise 2 is not \\+ penguin(tweety)"),
        (["proofs", 0, "steps", 1, "goal"], "\\+ no_such(a)", "unknown predicate no_such/1"),
        (["proofs", 0, "steps", 1, "kind"], "fact", "no knowledge base was given"),
        (["proofs", 0, "steps", 0, "goal"], "bird(Any)", "it does not fit the head bird(tweety)"),
    ],
)
def test_a_changed_file_fails(check, path, value, fault):
    reasoner = Reasoner(source=BIRDS)
    holder = (document := exported(reasoner, "flies(X)"))["answers"][0]
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    result = check(reasoner, document)
    assert not result and fault in str(result)


def test_a_claim_that_there_are_no_answers_is_checked():
    nothing = Reasoner(source=BIRDS).ask("flies(rock)")
    assert Reasoner(source=BIRDS).verify(nothing)
    assert "but it has 1 answer" in str(Reasoner(source=BIRDS + "bird(rock).").verify(nothing))


def test_a_changed_energy_fails(check):
    document = exported(reasoner := Reasoner(source=BIRDS), "flies(tweety)", score="energy")
    document["answers"][0]["proofs"][0]["steps"][0]["energy"] = -1
    assert "step 0: bird(tweety): its energy is given as -1, but is -0.8" in str(check(reasoner, document))


def test_what_a_model_proposed_is_reported_as_unchecked(check):
    document = exported(reasoner := Reasoner(source=BIRDS), "flies(X)", score="product")
    step = {"kind": "proposed", "goal": "flies(rock)", "probability": 0.3, "source": "model", "premises": []}
    proof = {"score": 0.3, "root": 0, "steps": [step]}
    document["answers"].append({"goal": "flies(rock)", "bindings": {"X": "rock"}, "score": 0.3, "proofs": [proof]})
    assert str(check(reasoner, document)).endswith("Verified: 3 answers, 3 proofs, 7 steps, but for 1 unchecked.")
    step["kind"] = "interpretation"
    with pytest.raises(InputError, match="are not proofs"):
        check(reasoner, document)


def test_a_deep_proof_passes():
    links = "".join(f"link({n}, {n + 1}). " for n in range(3000))
    reasoner = Reasoner(source=links + "reach(0). reach(Y) :- reach(X), link(X, Y).")
    result = reasoner.verify(reasoner.ask("reach(3000)"))
    assert result and result.steps == 6001


def test_matches_are_scored_again_with_the_recorded_settings(check):
    asker, checker = Reasoner(matching=MatchSettings(matcher="cosine", threshold=0.7)), Reasoner()
    document = exported(asker, "is_a(~robins, X)")
    assert "cosine matcher, threshold 0.7" in str(result := check(checker, document)) and result
    steps = document["answers"][0]["proofs"][0]["steps"]
    for change in (0.01, 0.1):
        steps[0]["probability"] -= change
        assert "step 0: match(robins, robin): its score is given as" in str(check(checker, document))


def test_a_match_may_score_a_little_differently_on_another_machine():
    class Fixed:
        name, threshold = "fixed", 0.5

        def __init__(self, score):
            self.judge = lambda pairs: [(score, "fixed")] * len(pairs)

    here, near, far = (Reasoner(source="p(a).", matching=MatchSettings(matcher=Fixed(n))) for n in (0.8, 0.83, 0.9))
    answers = here.ask("p(~b)")
    assert near.verify(answers) and not far.verify(answers)


def test_the_askers_names_in_an_answer_pass():
    reasoner = Reasoner()
    answers = reasoner.ask("x_want(~'Alex thanks Jesse', W)", proofs=2)
    assert any("Jesse" in answer.bindings["W"] for answer in answers)
    assert reasoner.verify(answers)


def test_an_encoder_that_only_the_file_names_is_not_loaded(check):
    document = exported(reasoner := Reasoner(), "is_a(~robins, X)")
    document["context"]["matcher"]["encoder"] = "someone/else"
    with pytest.raises(InputError, match="if you trust that model, name it with --encoder"):
        check(reasoner, document)


def test_the_command_checks_a_knowledge_base_and_sets_its_exit_code(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, chance in (("one", 0.5), ("other", 0.6)):
        (tmp_path / "facts.tsv").write_text(f"dog's bowl\tis_a\t<50%> a\\\t{chance}\n")
        cli("kb", "import", "facts.tsv", "--kb", name)
    cli("ask", "is_a(X, Y)", "--kb", "one", "-o", "proof.json")
    passed = cli("verify", "proof.json", "--kb", "one")
    assert (passed.exit_code, passed.stdout) == (0, "Verified: 1 answer, 1 proof, 1 step.\n")
    failed = cli("verify", "proof.json", "--kb", "other", "--format", "json")
    report = json.loads(failed.stdout)
    assert (failed.exit_code, report["valid"], report["faults"][0]["step"]) == (1, False, 0)
    assert report["faults"][0]["cause"] == "its probability is given as 0.5, but the fact at facts.tsv:1 has 0.6"
    assert cli("verify", "proof.json", "--kb", "one", "--timeout", "0.000001").exit_code == 3


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_saved_again_passes(tmp_path, encoding):
    reasoner = Reasoner(source=BIRDS)
    text = json.dumps(exported(reasoner, "flies(X)"), indent=2)
    (tmp_path / "proof.json").write_text(text, encoding=encoding, newline="\r\n")
    assert reasoner.verify(tmp_path / "proof.json")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"format": "pyreason-answers",\n"ver', "proof.json:2: it is not whole JSON"),
        ("[]", "it is not a file of answers"),
        ("[" * 100_000, "it is not JSON text"),
        ('{"format": "pyreason-answers", "version": 99}', "upgrade pyreason"),
        ('{"format": "pyreason-answers", "version": 1, "answers": 3}', "answers should be a list"),
    ],
    ids=range(5),
)
def test_a_bad_file_exits_2_with_its_cause(cli, tmp_path, content, cause):
    (tmp_path / "proof.json").write_text(content)
    result = cli("verify", tmp_path / "proof.json")
    assert result.exit_code == 2 and cause in result.stderr
