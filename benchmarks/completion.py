"""Completion on the dev splits: mined rules, trained models, PyKEEN's ComplEx in the same time, and ablations.

Each task is METHOD:SET, such as learn:umls, train:wn18rr, complex:atomic or ablate:conceptnet100k; or `countries`.
Nothing is trained, tuned or stopped on a dev split. Times are CPU seconds.
"""

import argparse
import json
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import unfiltered
from measuring import run_command

from pyreason import Compound, MiningSettings, Reasoner, TrainingSettings
from pyreason.kb.importing import import_files
from pyreason.learning.held_out import read_held_out
from pyreason.learning.nodes import Nodes
from pyreason.learning.programs import program_scorer
from pyreason.learning.ranks import filtered_ranks
from pyreason.learning.words import read_labels
from pyreason.workers import Workers

SETS = {
    "umls": ("umls/train.tsv", "umls/dev.tsv"),
    "kinship": ("kinship/train.tsv", "kinship/dev.tsv"),
    "wn18rr": ("wn18rr/train.tsv.gz", "wn18rr/dev.tsv", "wn18rr/entity2text.txt.gz"),
    "conceptnet100k": ("conceptnet100k/train100k.txt.gz", "conceptnet100k/valid.txt"),
    "conceptnet82k": ("conceptnet82k/train.txt.gz", "conceptnet82k/valid.txt"),
    "atomic": ("atomic_completion/train.tsv.gz", "atomic_completion/valid.tsv"),
    **{f"countries_{n}": (f"countries/countries_{n}.tsv", "countries/dev.tsv") for n in ("S1", "S2", "S3")},
}
ONE = Workers(1)
DENSE = ("umls", "kinship")
BEAMS = {
    "gcn": {},
    "feed-forward": {"predictor": "feed-forward"},
    "exact": {"weak": False},
    "depth 2": {"depth": 2},
    "depth 1": {"depth": 1},
}
MININGS = {"depth 1": {"depth": 1}, "depth 2": {"depth": 2}, "depth 3": {}, "depth 3, weak": {"weak": True}}


class Task:
    def __init__(self, arguments, name):
        self.name, self.peer_python = name, arguments.peer_python
        reader = None if arguments.no_reader else TrainingSettings.reader
        self.settings = TrainingSettings(members=arguments.members, reader=reader)
        train, self.dev, self.labels = [*(arguments.data / "kg" / file for file in SETS[name]), None][:3]
        self.folder = arguments.work / f"completion-{name}"
        import_files([train], self.folder / "kb")
        self.reasoner = Reasoner(kb=self.folder / "kb")

    def learn(self):
        seconds, rules = timed(self.reasoner.learn)
        rules.save(self.folder / "rules.pl")
        reasoner = Reasoner(self.folder / "rules.pl", self.folder / "kb")
        self.report(
            f"learn, {rules.count:,} rules",
            seconds,
            lambda: reasoner.evaluate(self.dev, labels=self.labels, workers=ONE),
        )
        if self.name in DENSE:
            held_out = read_held_out(reasoner.kb, self.dev, (), None)
            print(unfiltered.describe(program_scorer(reasoner, held_out.nodes, held_out.graph), held_out), "\n")

    def train(self):
        """The encoders' vectors are cached, so they are timed apart."""
        from pyreason.learning.model.completing import Completer
        from pyreason.learning.model.texts import NodeTexts, encoders_of

        kb, model, settings = self.reasoner.kb, self.folder / "model", self.settings
        words = read_labels(self.labels, kb) if self.labels else {}
        encoders = encoders_of(self.reasoner.matching.encoder, settings.reader)
        print(f"encoding: {timed(lambda: NodeTexts(Nodes(kb), words, *encoders).views())[0]:.0f} s")
        seconds, _ = timed(lambda: self.reasoner.train(model, settings, labels=self.labels, report=print))
        (self.folder / "seconds.json").write_text(json.dumps(seconds))
        report = self.report("train", seconds, lambda: self.reasoner.evaluate(self.dev, model=model, workers=ONE))
        held_out = read_held_out(kb, self.dev, (), None)
        facts = held_out.graph.degrees[held_out.tested.both_ways().targets]
        for count in np.intersect1d(facts, [0, 1, 2]):
            ranks = report.ranks[facts == count]
            print(f"{len(ranks):,} answers with {count} facts: MRR {100 * (1 / ranks).mean():.1f}")
        if self.name in DENSE:
            completer = Completer(model, self.reasoner)
            scorer = completer.scorer(completer.model.applied(held_out.nodes), held_out.nodes, held_out.graph)
            print(unfiltered.describe(scorer, held_out), "\n")

    def complex(self):
        """Run after `train`, whose time it gets."""
        seconds = json.loads((self.folder / "seconds.json").read_text())
        held_out, file = read_held_out(self.reasoner.kb, self.dev, (), None), self.folder / "complex.npz"
        np.savez(file, facts=np.column_stack(held_out.graph.facts))
        run_command(self.peer_python, Path(__file__).with_name("complex_peer.py"), file, seconds)
        with np.load(file) as trained:
            for epoch, seen, relations in zip(trained["epochs"], trained["nodes"], trained["relations"], strict=True):
                nodes = np.pad(seen, ((0, len(held_out.nodes) - len(seen)), (0, 0)))
                figure = mrr(partial(complex_scores, nodes, relations), held_out)
                print(f"{self.name}, ComplEx in {seconds:.0f} s, epoch {epoch}: MRR {figure:.1f}", flush=True)

    def ablate(self):
        """The beam alone is the paper's model."""
        from pyreason.learning.model.training import Sources, Training

        held_out, kb = read_held_out(self.reasoner.kb, self.dev, (), None), self.reasoner.kb
        for name, changes in BEAMS.items():
            with tempfile.TemporaryDirectory() as folder:
                sources, settings = Sources(kb, labels=self.labels), TrainingSettings(reader=None, **changes)
                model = Training(sources, Path(folder), settings, self.reasoner.matching, print).fit_guide()
            scorer = model.applied(held_out.nodes).by_beam(model.guide)
            print(f"{self.name}, beam, {name}: MRR {mrr(scorer, held_out):.1f}", flush=True)
        for name, changes in MININGS.items():
            rules = self.reasoner.learn(MiningSettings(seconds=20, **changes))
            scorer = program_scorer(self.reasoner.with_rules(source=rules.text), held_out.nodes, held_out.graph)
            print(f"{self.name}, rules in 20 s, {name}: MRR {mrr(scorer, held_out):.1f}", flush=True)

    def place_countries(self):
        from sklearn.metrics import average_precision_score

        reasoner = self.reasoner.with_rules(source=self.reasoner.learn().text)
        regions = self.dev.with_name("regions.txt").read_text().split()
        truth = dict(line.split("\t")[::2] for line in self.dev.read_text().splitlines())
        pairs = [(country, region) for country in truth for region in regions]
        answers = reasoner.ask_many([Compound("located_in", pair) for pair in pairs], proofs=0)
        scores, labels = [own[0].score if own else 0 for own in answers], [truth[c] == region for c, region in pairs]
        best = next(clause.text for clause in reasoner.program.clauses if clause.head.name == "located_in")
        print(f"{self.name}: AUC-PR {100 * average_precision_score(labels, scores):.1f}, chance 20.0; {best}")

    def report(self, method, seconds, evaluate):
        evaluation_seconds, report = timed(evaluate)
        print(
            f"{self.name}, {method}, {seconds:.0f} s; evaluated in {evaluation_seconds:.0f} s\n{report}\n", flush=True
        )
        return report


def complex_scores(nodes, relations, sources, link):
    turned = nodes[sources] * (relations[link // 2].conj() if link % 2 else relations[link // 2])
    return turned.view(np.float32) @ nodes.view(np.float32).T


def timed(function):
    start = time.process_time()
    result = function()
    return time.process_time() - start, result


def mrr(scorer, held_out):
    return 100 * (1 / filtered_ranks(scorer, held_out.tested.both_ways(), held_out.known, "ranking")).mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument("tasks", nargs="+")
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir(), "pyreason-benchmarks"))
    parser.add_argument("--peer-python", default=sys.executable, help="a Python that has pykeen")
    parser.add_argument("--members", type=int, default=TrainingSettings.members, help="as for train")
    parser.add_argument("--no-reader", action="store_true", help="as train --reader none")
    arguments = parser.parse_args()
    for task in arguments.tasks:
        if task == "countries":
            for name in ("countries_S1", "countries_S2", "countries_S3"):
                Task(arguments, name).place_countries()
        else:
            method, name = task.split(":")
            getattr(Task(arguments, name), method)()


if __name__ == "__main__":
    main()
