"""Questions that are made from a knowledge base, checked by asking the reasoner."""

import json

import pytest
from student_samples import EATS, accuracy, taught, tiny_encoder, write_labels

from pyreason import Compound, InputError, Question, Reasoner, StudentSettings, train_student
from pyreason.distill.kb_questions import kb_questions, teachers_theory
from pyreason.distill.label_file import Provenance
from pyreason.kb.importing import import_files
from pyreason.kb.store import KnowledgeBase


def theory_of(kb):
    return teachers_theory(Provenance("choice", (), (), (), {}, {}, 0), [str(kb)])


def imported(folder, rows):
    (folder / "facts.tsv").write_text("".join("\t".join(row) + "\n" for row in rows))
    import_files([folder / "facts.tsv"], folder / "kb")
    return folder / "kb"


def test_the_right_choice_is_proved_and_no_other_is():
    reasoner, derived, checked = Reasoner(), 0, 0
    for question in kb_questions(theory_of("starter"), [], 300, seed=0):
        for wording, stored, chained in ((" is a kind of", "is_a", "kind_of"), (" can", "capable_of", "capable_of")):
            if question.context.endswith(wording):
                head = question.context.removesuffix(wording)
                goals = [Compound(chained, (head, choice)) for choice in question.choices]
                proved = [place for place, own in enumerate(reasoner.ask_many(goals, score="product")) if own]
                assert proved == [question.label], question
                derived += reasoner.kb.find(stored, head, question.choices[question.label]) is None
                checked += 1
    assert checked > 20 and derived > 2


def test_facts_about_the_words_of_the_rows_come_first(tmp_path):
    kb = imported(tmp_path, [("Desires", *pair) for pair in EATS.items()])
    made = kb_questions(theory_of(kb), ["A Tiger has lettuce, and a whale has bread."], 2, seed=0)
    assert {(own.context, own.choices[own.label]) for own in made} == {
        ("tiger wants", "lettuce"),
        ("whale wants", "bread"),
    }


def test_events_are_told_of_people_with_names(tmp_path):
    kb = imported(tmp_path, [("PersonX helps PersonY", "xWant", "to hug person y"), ("PersonX runs", "xWant", "rest")])
    (made,) = [own for own in kb_questions(theory_of(kb), [], 2, seed=0) if "helps" in own.context]
    helper, _, helped = made.context.removesuffix(".").split()
    assert (made.asked, made.choices[made.label]) == (f"What will {helper} want to do next?", f"to hug {helped}")
    assert helper != helped and "Person" not in made.context


def test_a_student_learns_facts_that_no_row_asks_about(tmp_path):
    kb = imported(tmp_path, [("Desires", *pair) for pair in EATS.items()])
    rows = taught([Question("Pick one.", ("this", "that"), label=0)])
    labels = write_labels(tmp_path / "l", rows, kb=[kb], identity=KnowledgeBase.open(kb).identity)
    settings = StudentSettings(encoder=tiny_encoder(tmp_path / "tiny"), extra=100, learning_rate=1e-3)
    student = train_student(labels, tmp_path / "s", settings)
    asked = kb_questions(theory_of(kb), [], 6, seed=0)
    assert accuracy(student, asked) == 1
    assert json.loads((tmp_path / "s/student.json").read_text())["rows"]["the teacher"] == 7
    imported(tmp_path, [("Desires", "cat", "milk")])
    with pytest.raises(InputError, match="the knowledge base has changed since the labels were made"):
        train_student(labels, tmp_path / "s", settings)
