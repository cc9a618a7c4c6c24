"""A student takes over the networks that a teacher of the method chain trained on its knowledge base."""

import shutil
from dataclasses import replace

import pytest
import torch

from pyreason import ChoiceSettings, LabelSettings, Question, Reasoner, Student, StudentSettings, Workers, train_student
from pyreason.distill.batches import Batcher
from pyreason.distill.lessons import lesson_of
from pyreason.kb.importing import import_files
from pyreason.matching.settings import DEFAULT_ENCODER

WANTS = {
    "loses the keys": "to bake a cake",
    "wins the race": "to sell the car",
    "paints a fence": "to call a doctor",
    "misses the train": "to plant a tree",
}
QUESTIONS = [Question(f"Someone {event}", tuple(WANTS.values()), label=place) for place, event in enumerate(WANTS)]
BARELY = StudentSettings(tokens=1, learning_rate=1e-9)


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    """The labels, and the teacher's knowledge base, which has since moved."""
    folder = tmp_path_factory.mktemp("inheriting")
    (folder / "facts.tsv").write_text("".join(f"PersonX {event}\txWant\t{want}\n" for event, want in WANTS.items()))
    import_files([folder / "facts.tsv"], folder / "kb")
    settings = LabelSettings(choosing=ChoiceSettings(text_encoder=DEFAULT_ENCODER))
    Reasoner(kb=folder / "kb").label(QUESTIONS, folder / "labels.jsonl", settings, workers=Workers(1))
    return folder / "labels.jsonl", shutil.move(folder / "kb", folder / "moved")


def test_the_networks_say_in_the_student_what_they_say_in_the_teacher(taught, tmp_path):
    labels, kb = taught
    train_student(labels, tmp_path / "s", replace(BARELY, kb=(str(kb),)))
    student = Student.load(tmp_path / "s")
    teacher = Reasoner(kb=kb).chooser(ChoiceSettings(text_encoder=DEFAULT_ENCODER)).interpreter
    network, batch = student.network, Batcher(student.tokenizer, list(map(lesson_of, QUESTIONS))).tensors(range(4))
    network.expecting.weights.data = torch.tensor([1.0, 0.0])
    with torch.no_grad():
        sides = network._sides(batch["tokens"], batch["given"], batch["compared"])
        found = network.expecting(*sides, batch["asked"], network.origin).view(4, 4).numpy()
    for question, reading, own in zip(QUESTIONS, teacher.read(QUESTIONS), found, strict=True):
        wanted = teacher.measures(question, reading._replace(relation="x_want"))["expected"]
        assert own == pytest.approx(wanted / teacher._expectations.trust, abs=0.1)
        assert own.argmax() == question.label


def test_labels_are_distilled_without_their_knowledge_base(taught, tmp_path, capsys):
    student = train_student(taught[0], tmp_path / "s", BARELY)
    assert student.network.expecting is None
    assert "goes without its teacher's networks" in capsys.readouterr().err
