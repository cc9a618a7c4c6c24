"""The scripts' arguments, the public data that they read, and their cache of vectors."""

import argparse
import gzip
import json
import tempfile
from hashlib import sha256
from pathlib import Path

import numpy as np

from pyreason.kb.importing import import_files
from pyreason.kb.store import FACTS_FILE, KnowledgeBase
from pyreason.matching.encoder import Encoder
from pyreason.matching.settings import DEFAULT_ENCODER
from pyreason.progress import progress_bar

LABELS = Path(__file__).with_name("labels")
GRAPHS = {
    "conceptnet": ["conceptnet100k/train*", "conceptnet5_weighted/*", "conceptnet5_subgraph/*"],
    "atomic": ["atomic2019/*", "atomic2019_train_sample/*", "atomic2020/*"],
}


def argument_parser(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"), help="WordNet 3.0's database")
    parser.add_argument(
        "--work", type=Path, default=Path(tempfile.gettempdir(), "pyreason-training"), help="where vectors are kept"
    )
    return parser


def knowledge_base(name, arguments):
    folder = arguments.work / name
    if not (folder / FACTS_FILE).exists():
        import_files(
            [file for pattern in GRAPHS[name] for file in sorted(arguments.data.glob(f"kg/{pattern}"))], folder
        )
    return KnowledgeBase.open(folder)


def social_texts(field, arguments):
    with gzip.open(arguments.data / "tasks/socialiqa/train.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line)[field] for line in lines]


def cached_vectors(texts, work, encoder=DEFAULT_ENCODER):
    file = work / f"{sha256(repr([encoder, texts]).encode()).hexdigest()[:16]}.npy"
    if not file.exists():
        model, parts = Encoder(encoder), []
        with progress_bar("encoding", len(texts), "text") as bar:
            for start in range(0, len(texts), 4096):
                parts.append(model.encode_as_written(texts[start : start + 4096]))
                bar.update(len(parts[-1]))
        work.mkdir(parents=True, exist_ok=True)
        np.save(file, np.concatenate(parts))
    return np.load(file)


def digest(text):
    """Labels name their phrases so, which keeps the data sets out of the repository."""
    return sha256(text.encode()).hexdigest()[:10]
