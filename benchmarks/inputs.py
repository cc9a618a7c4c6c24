"""The knowledge bases that benchmarks run on, built once and kept in the work folder."""

import shutil

import numpy as np
from measuring import PYREASON, run_command

from pyreason.kb.columns import FORMAT_VERSION
from pyreason.kb.replacing import replacing
from pyreason.kb.store import FACTS_FILE, KnowledgeBase

LARGE_FACTS = 3_400_000
HUBS = 1000


def conceptnet_kb(arguments):
    """About 377,000 facts of ConceptNet."""
    patterns = ["conceptnet100k/train*", "conceptnet5_weighted/*", "conceptnet5_subgraph/*"]
    return _imported(arguments, "conceptnet", lambda: _data_files(arguments, patterns))


def book_kb(arguments):
    """The ConceptNet KB with OpenBookQA's 1,326 sentences."""
    folder = arguments.work / "conceptnet-with-book"
    if not folder.exists():
        shutil.copytree(conceptnet_kb(arguments), folder)
    run_command(PYREASON, "kb", "import", arguments.data / "tasks/openbookqa/openbook.txt", "--kb", folder)
    return folder


def atomic_kb(arguments):
    """About 294,000 facts of ATOMIC and ATOMIC-2020."""
    patterns = ["atomic2019/*", "atomic2019_train_sample/*", "atomic2020/*"]
    return _imported(arguments, "atomic", lambda: _data_files(arguments, patterns))


def large_kb(arguments):
    """As many facts as English ConceptNet has."""
    return _imported(arguments, "large", lambda: [large_table(arguments)])


def large_table(arguments):
    """The ConceptNet KB, then copies in which `puppy` is `puppy 1`, `puppy 2` and so on, up to `LARGE_FACTS` rows.

    The `HUBS` nodes that are in most facts keep their names, so their degrees grow with the graph, as in real data.
    """
    path = arguments.work / "large.tsv"
    if not path.exists():
        with replacing(path) as stream:
            stream.writelines(_copies(KnowledgeBase.open(conceptnet_kb(arguments))))
    return path


def _copies(kb):
    texts = kb.symbols.texts(range(len(kb.symbols)))
    is_hub = np.zeros(len(texts), bool)
    is_hub[np.argsort(-np.bincount(np.concatenate([kb.heads, kb.tails])), kind="stable")[:HUBS]] = True
    known, rows, names, copy, missing = set(texts), np.arange(len(kb)), texts, 0, LARGE_FACTS
    while missing:
        for row in rows[:missing].tolist():
            yield f"{kb.relation_of(row)}\t{names[kb.heads[row]]}\t{names[kb.tails[row]]}\t{kb.weights[row]}\n".encode()
        copy, missing = copy + 1, max(0, missing - len(rows))
        rows = np.flatnonzero(~is_hub[kb.heads] | ~is_hub[kb.tails])
        names = [text if hub else _renamed(text, copy, known) for text, hub in zip(texts, is_hub, strict=True)]


def _renamed(text, copy, known):
    return f"{text} #{copy}" if f"{text} {copy}" in known else f"{text} {copy}"


def _data_files(arguments, patterns):
    files = [file for pattern in patterns for file in sorted((arguments.data / "kg").glob(pattern))]
    if len(files) < len(patterns):
        raise SystemExit(f"{arguments.data / 'kg'} lacks some of {', '.join(patterns)}")
    return files


def _imported(arguments, name, find_files):
    folder = arguments.work / f"{name}-{FORMAT_VERSION}"
    if not (folder / FACTS_FILE).exists():
        run_command(PYREASON, "kb", "import", *find_files(), "--kb", folder)
    return folder
