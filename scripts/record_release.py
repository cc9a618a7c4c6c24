"""Store a small sample of what this pyreason writes, with what it says of each, for tests/test_released_formats.py.

Usage, with the release on the path: python scripts/record_release.py tests/released/VERSION.tar.xz

Large tensors are overwritten with repeats of their first values, so that the archive is small. Every weight still
counts in the recorded answers, but those are no longer good ones.
"""

import json
import os
import re
import sys
import tarfile
import tempfile
from contextlib import chdir
from pathlib import Path

import torch
import transformers
from safetensors import safe_open
from safetensors.torch import save_file

from pyreason import (
    ChoiceSettings,
    Example,
    LabelSettings,
    Question,
    Reasoner,
    Student,
    StudentSettings,
    TrainingSettings,
    train_student,
)
from pyreason.abduction.generating import Generator
from pyreason.abduction.generator_training import train_generator
from pyreason.abduction.settings import GeneratorSettings
from pyreason.distill.label_file import item_record
from pyreason.kb.importing import import_files
from pyreason.matching.settings import DEFAULT_ENCODER

PERIOD = 509
KINDS = {
    "animal": ("farm", "dog cat horse cow sheep goat pig rabbit"),
    "fruit": ("orchard", "apple pear plum cherry peach lemon fig mango"),
    "instrument": ("orchestra", "violin cello flute trumpet oboe harp piano tuba"),
    "tool": ("workshop", "hammer saw drill chisel wrench pliers axe mallet"),
}
THINGS = [(thing, kind, place) for kind, (place, things) in KINDS.items() for thing in things.split()]
SAMPLE = THINGS[::4]
PLACES = tuple(place for place, _ in KINDS.values())
ROWS = {
    "choice": [
        Question(f"Here is a {thing}.", PLACES[: 2 + row % 3], "Where is it?" * (row % 2))
        for row, (thing, _, _) in enumerate(SAMPLE)
    ],
    "classification": [Example(f"Here is a {thing}.") for thing, _, _ in SAMPLE],
    "similarity": [Example(f"Here is a {thing}.", f"Here is a {SAMPLE[0][0]}.") for thing, _, _ in SAMPLE],
}
STUDENTS = [
    ("encoder", "choice"),
    ("bilstm", "choice"),
    ("esim", "choice"),
    ("encoder", "classification"),
    ("encoder", "similarity"),
]


def make_kb() -> None:
    facts = [(thing, *rest) for thing, kind, place in THINGS for rest in (("is_a", kind), ("at_location", place))]
    facts += [(kind, "at_location", place) for kind, (place, _) in KINDS.items()]
    Path("facts.tsv").write_text("".join("\t".join(fact) + "\n" for row, fact in enumerate(facts) if row % 16 != 3))
    import_files([Path("facts.tsv")], Path("kb"))


def make_bases() -> None:
    """An encoder and a sequence-to-sequence model with random weights, which know just the words used here."""
    words = sorted(set(re.findall(r"[a-z]+|[.?]", f"{KINDS} here is a where it at location.?")))
    vocabulary = {word: number for number, word in enumerate(["[PAD]", "[SEP]", "[UNK]", "[CLS]", "[MASK]", *words])}
    tokenizer = transformers.BertTokenizer(vocabulary, model_input_names=["input_ids", "attention_mask"])
    torch.manual_seed(0)
    bert = transformers.BertConfig(
        vocab_size=len(tokenizer),
        hidden_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=16,
        initializer_range=0.2,
    )
    t5 = transformers.T5Config(
        vocab_size=len(tokenizer), d_model=16, d_kv=8, d_ff=16, num_layers=1, num_heads=2, decoder_start_token_id=0
    )
    for name, model in ("encoder", transformers.BertModel(bert)), ("base", transformers.T5ForConditionalGeneration(t5)):
        model.save_pretrained(name)
        tokenizer.save_pretrained(name)


def make_labels(reasoner: Reasoner) -> None:
    choosing = ChoiceSettings(text_encoder=DEFAULT_ENCODER)
    for task, rows in ROWS.items():
        classes = {kind: [f"It is a {kind}."] for kind in KINDS} if task == "classification" else None
        Path(f"{task}.jsonl").write_text("".join(json.dumps(item_record(row)) + "\n" for row in rows))
        settings = LabelSettings(task, classes, choosing, interpretations=task == "choice")
        reasoner.label(f"{task}.jsonl", f"{task}.labels.jsonl", settings)


def recorded_student(architecture: str, task: str) -> list[dict]:
    folder = Path(f"{architecture}-{task}")
    settings = StudentSettings(architecture, "encoder", learning_rate=3e-4)
    train_student(f"{task}.labels.jsonl", folder, settings)
    # As they are trained, recurrent layers move the answers too little for a test to tell if one is lost.
    shrink(folder / "student.safetensors", 1 if architecture == "encoder" else 3)
    return [prediction.record() for prediction in Student.load(folder).predict(ROWS[task])]


def recorded_model(reasoner: Reasoner) -> dict[str, dict[str, float]]:
    reasoner.train("model", TrainingSettings(epochs=2, seconds=2, members=2, reader=DEFAULT_ENCODER))
    shrink(Path("model/model.safetensors"))
    goals = "at_location(cat, X)", "at_location(pear, X)", "is_a(donkey, X)", "at_location(X, workshop)"
    found = {goal: reasoner.complete(goal, model="model", limit=5) for goal in goals}
    return {goal: {own.bindings["X"]: own.plausibility for own in answers} for goal, answers in found.items()}


def recorded_generator(reasoner: Reasoner) -> list:
    train_generator(reasoner.kb, "generator", GeneratorSettings(base="base"))
    return Generator("generator").propose([("cat", "is_a")])[0]


def shrink(file: Path, gain: float = 1) -> None:
    with safe_open(file, "pt") as stored:
        metadata, tensors = stored.metadata(), {name: stored.get_tensor(name).clone() for name in stored.keys()}  # noqa: SIM118
    for name, tensor in tensors.items():
        if tensor.is_floating_point() and not name.startswith("scaling/"):
            flat = tensor.view(-1)
            repeated = flat[torch.arange(len(flat)) % PERIOD].bfloat16()
            flat.copy_(repeated * gain if len(flat) > PERIOD and "words" not in name else repeated)
    save_file(tensors, file, metadata)


def anonymous(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
    if re.search(r"^\./(base|kb/embeddings)|/\.", entry.name):
        return None
    return entry.replace(mtime=0, uid=0, gid=0, uname="", gname="", deep=False)


def record() -> None:
    make_kb()
    make_bases()
    reasoner = Reasoner(kb="kb")
    make_labels(reasoner)
    expected = {
        "students": {f"{architecture}-{task}": recorded_student(architecture, task) for architecture, task in STUDENTS},
        "model": recorded_model(reasoner),
        "generator": recorded_generator(reasoner),
    }
    Path("expected.json").write_text(json.dumps(expected, indent=1))
    for file in (*Path().glob("*.labels.jsonl"), *Path().glob("*/student.json")):
        file.write_text(file.read_text().replace(f"{Path.cwd()}{os.sep}", ""))


if __name__ == "__main__":
    output = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        record()
        with tarfile.open(output, "w:xz") as archive:
            archive.add(".", filter=anonymous)
