"""Small inputs for students: a world that no encoder has read about, and a tiny encoder."""

import json
import random

import torch
import transformers

from pyreason import Question
from pyreason.distill.label_file import Provenance, item_record
from pyreason.matching.settings import DEFAULT_ENCODER

EATS = {"tiger": "lettuce", "rabbit": "steak", "whale": "bread", "horse": "fish", "eagle": "grass", "mouse": "soup"}
SEEN = ("The {} is hungry.", "A {} waits for dinner.", "Here comes the {}.", "We feed the {}.")
UNSEEN = ("That {} looks starved.", "Yesterday I met a {}.")


def questions(wordings, count, seed=0):
    chance, made = random.Random(seed), []
    for _ in range(count):
        animal = chance.choice(list(EATS))
        wrong = chance.sample([food for food in EATS.values() if food != EATS[animal]], chance.choice([2, 3]))
        choices = chance.sample([EATS[animal], *wrong], len(wrong) + 1)
        made.append(Question(chance.choice(wordings).format(animal), tuple(choices), "", choices.index(EATS[animal])))
    return made


def write_questions(path, asked):
    path.write_text("".join(json.dumps(item_record(own) | {"label": own.label}) + "\n" for own in asked))
    return path


def write_labels(path, rows, task="choice", classes=(), kb=(), identity=""):
    """A row is an item with its soft labels, and for a similarity that too."""
    made = Provenance(task, tuple(classes), tuple(map(str, kb)), (), {}, {"kb": identity}, len(rows)).record()
    with path.open("w") as stream:
        for place, (item, soft, *similarity) in enumerate(rows):
            own = {"energies": [-share for share in soft], "soft_labels": soft, "similarity": sum(similarity)}
            print(json.dumps({"index": place} | item_record(item) | own | {"teacher": made}), file=stream)
    return path


def taught(asked):
    return [(own, [0.9 if place == own.label else 0.03 for place in range(len(own.choices))]) for own in asked]


def tiny_encoder(folder):
    """A BERT with random weights."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(DEFAULT_ENCODER)
    shape = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 32}
    torch.manual_seed(0)
    transformers.BertModel(transformers.BertConfig(vocab_size=len(tokenizer), **shape)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def accuracy(student, asked):
    return sum(own.best == own.item.label for own in student.predict(asked)) / len(asked)
