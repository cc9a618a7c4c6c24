import json
import shutil

import numpy as np
import pytest
from learning_samples import families, imported, split, write_table

from pyreason import InputError, Reasoner, TrainingSettings
from pyreason.explain.formats import FORMATS
from pyreason.kb.importing import import_files
from pyreason.learning.model import epochs
from pyreason.learning.model.tensors import is_own_file, read_tensors, write_tensors
from pyreason.learning.model.trained import Model
from pyreason.learning.nodes import Nodes
from pyreason.matching.settings import DEFAULT_ENCODER
from pyreason.places import cache_folder

KINDS = {
    "animal": ("farm", "dog cat horse cow sheep goat pig rabbit donkey duck goose"),
    "fruit": ("orchard", "apple pear plum cherry peach apricot lemon orange fig mango grape"),
    "instrument": ("orchestra", "violin cello flute trumpet oboe harp piano tuba clarinet viola drum"),
    "tool": ("workshop", "hammer saw drill chisel wrench pliers screwdriver axe mallet clamp vise"),
}
THINGS = [
    fact
    for kind, (place, words) in KINDS.items()
    for word in words.split()
    for fact in ((word, "kind_of", kind), (word, "found_in", place))
]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    train, test = split(THINGS + families(24))
    kb = imported(folder, train)
    Reasoner(kb=kb).train(folder / "model", TrainingSettings(epochs=3, seconds=2, members=2, reader=DEFAULT_ENCODER))
    return kb, folder / "model", write_table(folder / "test.tsv", test)


def test_the_model_and_its_beam_beat_the_controls(trained, cli):
    kb, model, test = trained
    whole, beam = (
        json.loads(cli("eval", "completion", test, "--kb", kb, "--model", model, "--format", "json", *more).stdout)
        for more in ((), ("--beam-only",))
    )
    assert min(whole["mrr"], beam["mrr"]) > 0.1 + max(figures["mrr"] for figures in whole["controls"].values())
    assert 0.3 < whole["proved_share"] <= 1


def test_what_the_predictor_learned_is_written_as_clauses(trained):
    kb, model, _ = trained
    assert sorted(file.name for file in model.glob("[!.]*")) == ["model.safetensors", "predicted.pl", "rules.pl"]
    texts = [clause.text for clause in Reasoner(model / "predicted.pl", kb).program.clauses]
    assert any("grandparent(X, Y) :- stored(parent(X, A)), stored(parent(A, Y))" in text for text in texts)


def test_answers_are_proved_or_shown_as_proposed(trained):
    kb, model, test = trained
    rows = [line.split("\t") for line in test.read_text().splitlines()]
    head, _, tail = next(row for row in rows if row[1] == "found_in")
    answers = Reasoner(kb=kb).complete(f"found_in({head}, X)", model=model, limit=30)
    assert answers[0].bindings == {"X": tail}
    assert answers[0].proofs[0].root.kind == "rule"
    assert [answer.plausibility for answer in answers] == sorted((a.plausibility for a in answers), reverse=True)
    checker = Reasoner(model / "rules.pl", kb)
    proposed = [answer for answer in answers if answer.proofs[0].root.kind == "proposed"]
    assert proposed and not any(checker.ask(answer.goal).total for answer in proposed)
    verified = checker.verify(answers)
    assert verified and len(verified.unchecked) == len(proposed)
    assert all("proposed" in answers.export(name).lower() for name in FORMATS if name != "svg")


def test_a_phrase_never_seen_is_completed_by_its_meaning(trained, cli):
    kb, model, _ = trained
    result = cli("complete", "kind_of(saxophone, X)", "--kb", kb, "--model", model, "--format", "json")
    assert json.loads(result.stdout)["answers"][0]["bindings"] == {"X": "instrument"}


def test_a_written_rule_lifts_its_answer(trained):
    kb, model, _ = trained
    reasoner = Reasoner(kb=kb, source="0.99::found_in(X, 'cy 3') :- stored(kind_of(X, tool)).")
    best = reasoner.complete("found_in(saw, X)", model=model)[0]
    assert (best.bindings["X"], best.score, best.plausibility > 0.989) == ("cy 3", 0.99, True)


def test_a_written_rule_may_answer_with_a_constant_that_is_no_node(trained):
    source = "0.99::found_in(X, 'garden shed') :- stored(kind_of(X, tool)). 0.98::found_in(saw, aisle(7))."
    reasoner = Reasoner(kb=trained[0], source=source)
    answers = reasoner.complete("found_in(saw, X)", model=trained[1], limit=3)
    found = {str(answer.bindings["X"]): answer.plausibility for answer in answers}
    assert (found["garden shed"], found["aisle(7)"]) == (0.99, 0.98)
    assert not reasoner.with_rules(trained[1] / "rules.pl").verify(answers[0]).unchecked


def test_a_model_serves_after_more_facts_are_imported(trained, tmp_path):
    kb = shutil.copytree(trained[0], tmp_path / "kb")
    import_files([write_table(tmp_path / "more.tsv", [("zither", "kind_of", "instrument"), ("a", "after", "b")])], kb)
    reasoner = Reasoner(kb=kb)
    assert reasoner.complete("found_in(zither, X)", model=trained[1])[0].bindings == {"X": "orchestra"}
    with pytest.raises(InputError, match="not trained on after/2"):
        reasoner.complete("after(a, X)", model=trained[1])


def test_kept_vectors_serve_only_their_model_and_facts(trained, tmp_path, monkeypatch):
    kb, model = (shutil.copytree(own, tmp_path / own.name) for own in trained[:2])
    before = set(cache_folder().glob("readings/*/*.npy"))

    def answered():
        answers = Reasoner(kb=kb).complete("found_in(saw, X)", model=model, proofs=0)
        return [answer.plausibility for answer in answers], sorted(
            set(cache_folder().glob("readings/*/*.npy")) - before
        )

    first, files = answered()
    with monkeypatch.context() as patch:
        patch.delattr("pyreason.learning.model.trained.tuned_vectors")
        assert answered() == (first, files)
    files[0].write_bytes(files[0].read_bytes()[:999])
    assert answered() == (first, files)

    header, groups = read_tensors(model / "model.safetensors")
    groups["towers 0"]["words"] *= 3
    write_tensors(model / "model.safetensors", header, groups)
    retrained = answered()
    import_files([write_table(tmp_path / "more.tsv", [("saw", "kind_of", "fruit")])], kb)
    grown = answered()
    assert len({tuple(own) for _, own in ((first, files), retrained, grown)}) == 3
    assert (len(grown[1]), grown[0] != retrained[0] != first) == (2, True)
    shutil.rmtree(grown[1][0].parent)
    grown[1][0].parent.write_text("A file is in the way, so nothing can be kept.")
    assert answered() == (grown[0], [])
    grown[1][0].parent.unlink()


def test_a_new_phrase_is_read_as_in_training(trained):
    """Training takes all nodes in one pass, where completion adds the new ones to those that it has kept."""
    model, nodes = Model.load(trained[1], DEFAULT_ENCODER), Nodes(Reasoner(kb=trained[0]).kb, ["saxophone", "kiwi"])
    applied, sources = model.applied(nodes), nodes.ids(["kiwi", "saw"])

    def no_rules(sources, link):
        return np.zeros((len(sources), len(nodes)))

    at_once = applied._ranked(applied.clues(no_rules, model.members, applied.graph), sources, 0)
    np.testing.assert_allclose(np.exp(applied.by_ranker(no_rules)(sources, 0)), np.exp(at_once), atol=0.005)


def test_an_interrupted_run_resumes_to_the_same_files(tmp_path, monkeypatch):
    train, valid = split(THINGS)
    words = {word: f"#{number}" for number, word in enumerate(dict.fromkeys(w for h, _, t in THINGS for w in (h, t)))}
    ids = [[(f"n{words[h][1:]}", r, f"n{words[t][1:]}") for h, r, t in part] for part in (train, valid)]
    options = {
        "valid": write_table(tmp_path / "valid.tsv", ids[1]),
        "labels": write_table(tmp_path / "labels.tsv", [(f"n{number[1:]}", word) for word, number in words.items()]),
    }
    reasoner, settings = (
        Reasoner(kb=imported(tmp_path, ids[0])),
        TrainingSettings("feed-forward", epochs=2, seconds=2, members=1, reader=None),
    )
    reasoner.train(tmp_path / "straight", settings, **options)

    def interrupted(*arguments, write=epochs.write_tensors):
        write(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(epochs, "write_tensors", interrupted)
        reasoner.train(tmp_path / "resumed", settings, **options)
    with pytest.raises(InputError, match="unfinished"):
        reasoner.complete("kind_of(n0, X)", model=tmp_path / "resumed")
    lines = []
    reasoner.train(tmp_path / "resumed", settings, **options, report=lines.append)
    assert lines[0] == "vectors 1: resuming after epoch 1"
    for file in (tmp_path / "straight").iterdir():
        assert file.read_bytes() == (tmp_path / "resumed" / file.name).read_bytes()


def test_training_stops_when_validation_gets_worse_and_keeps_the_best(tmp_path):
    import torch

    seen, qualities = [], iter([0.1, 0.5, 0.4, 0.3, 0.2, 0.9])

    def quality(network):
        seen.append(network.bias.item())
        return next(qualities)

    stage = epochs.Stage("toy", 6, 0.1, lambda network, _: [lambda: network(torch.ones(1)).sum()], quality)
    best = epochs.Trainer(tmp_path, "", 0, print).fit(torch.nn.Linear(1, 1), stage)
    assert (len(set(seen)), best.bias.item()) == (5, seen[1])


def test_bad_input_is_named(trained, cli, tmp_path):
    kb, model, _ = trained
    assert "holds other files" in cli("train", "--kb", kb, "-o", kb).stderr
    assert "at least 50 facts" in cli("train", "--kb", imported(tmp_path, THINGS[:9]), "-o", tmp_path / "m").stderr
    assert "no such model" in cli("complete", "kind_of(dog, X)", "--kb", kb, "--model", tmp_path / "m").stderr
    damaged = shutil.copytree(model, tmp_path / "damaged")
    (damaged / "model.safetensors").write_bytes((model / "model.safetensors").read_bytes()[:-9])
    assert "damaged" in cli("complete", "kind_of(dog, X)", "--kb", kb, "--model", damaged).stderr
    assert "other relations" in cli("complete", "is_a(dog, X)", "--kb", "starter", "--model", model).stderr


def test_an_encoder_that_only_the_model_names_is_not_loaded(trained, cli, tmp_path):
    foreign = shutil.copytree(trained[1], tmp_path / "foreign")
    header, groups = read_tensors(foreign / "model.safetensors")
    write_tensors(
        foreign / "model.safetensors", {"model": header["model"] | {"encoder": str(tmp_path / "other")}}, groups
    )
    assert "name it with --encoder" in cli("complete", "kind_of(dog, X)", "--kb", trained[0], "--model", foreign).stderr


def test_another_librarys_model_is_not_overwritten(trained, cli, tmp_path):
    from safetensors.numpy import save_file

    save_file({"weight": np.ones(3)}, foreign := tmp_path / "model.safetensors")
    before = foreign.read_bytes()
    assert "not a model that train wrote" in cli("train", "--kb", trained[0], "-o", tmp_path).stderr
    assert foreign.read_bytes() == before
    assert is_own_file(trained[1] / "model.safetensors")


def test_a_relation_that_only_written_rules_define_is_completed_beside_a_model(trained):
    reasoner = Reasoner(kb=trained[0], source="0.5::kept_in(X, Y) :- found_in(X, Y).")
    assert reasoner.complete("kept_in(saw, X)", model=trained[1])[0].bindings == {"X": "workshop"}
