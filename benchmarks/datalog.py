"""Recursion and joins beside SWI-Prolog's tabling, clingo, Nemo and DuckDB.

pyreason keeps `min` scores and proofs; the peers keep neither. Each job is timed twice: the reasoning alone, with the
facts loaded, and a whole cold process. A further, untimed run of each peer lists its answers for comparison.
"""

import re
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from inputs import conceptnet_kb
from measuring import PYREASON, parse_arguments, report, run_command, time_call
from peers import swipl_command

from pyreason import Reasoner
from pyreason.kb.store import KnowledgeBase

WORDNET_NOUNS = Path("/usr/share/wordnet/data.noun")


class Job(NamedTuple):
    name: str
    facts: dict
    """Relation -> rows of head, tail and probability."""
    rules: str
    """They define `answer`."""
    sql: str


def wordnet_hypernyms():
    rows = []
    for line in WORDNET_NOUNS.read_text().splitlines():
        if not line.startswith(" "):
            rows += [(f"n{line[:8]}", f"n{above}", 1.0) for above in re.findall(r" @i? (\d{8}) n ", line.split("|")[0])]
    return rows


def conceptnet_facts(arguments, *relations):
    """Nodes are renamed to plain words, which every peer reads alike."""
    kb = KnowledgeBase.open(conceptnet_kb(arguments))
    columns = kb.heads.tolist(), kb.tails.tolist(), kb.probabilities.tolist()
    rows = [(f"c{head}", f"c{tail}", probability) for head, tail, probability in zip(*columns, strict=True)]
    return {name: rows[kb.relations[name].start : kb.relations[name].stop] for name in relations}, kb


def jobs(arguments):
    hypernyms = wordnet_hypernyms()
    closure = "answer(X, Y) :- hyper(X, Y).\nanswer(X, Z) :- answer(X, Y), hyper(Y, Z).\n"
    closure_sql = "with recursive t(a, b) as ({} union select t.a, e.b from t join {} e on t.b = e.a) from t"
    yield Job("WordNet's closure", {"hyper": hypernyms}, closure, closure_sql.format("from hyper", "hyper"))

    facts, kb = conceptnet_facts(arguments, "is_a")
    dog = f"c{kb.symbols.find('dog')}"
    yield Job(
        "what dog reaches by is_a",
        facts,
        f"answer(Y) :- is_a({dog}, Y).\nanswer(Z) :- answer(Y), is_a(Y, Z).\n",
        f"with recursive t(b) as (select b from is_a where a = '{dog}' union "
        "select e.b from t join is_a e on t.b = e.a) from t",
    )
    yield Job(
        "what each kind of animal reaches by is_a",
        facts,
        f"answer(X, Y) :- is_a(X, c{kb.symbols.find('animal')}), is_a(X, Y).\n"
        "answer(X, Z) :- answer(X, Y), is_a(Y, Z).\n",
        closure_sql.format(
            f"from is_a where a in (select a from is_a where b = 'c{kb.symbols.find('animal')}')", "is_a"
        ),
    )

    yield Job(
        "same generation under WordNet's animal",
        {"hyper": _descendants(hypernyms, "n00015388")},
        "answer(X, Y) :- hyper(X, P), hyper(Y, P).\nanswer(X, Y) :- hyper(X, A), answer(A, B), hyper(Y, B).\n",
        "with recursive t(a, b) as (select x.a, y.a from hyper x join hyper y on x.b = y.b union "
        "select x.a, y.a from t join hyper x on x.b = t.a join hyper y on y.b = t.b) from t",
    )
    yield Job(
        "a three-way join on ConceptNet",
        conceptnet_facts(arguments, "is_a", "at_location", "used_for")[0],
        "answer(X, U) :- is_a(X, K), at_location(K, L), used_for(L, U).\n",
        "select distinct i.a, u.b from is_a i join at_location l on i.b = l.a join used_for u on l.b = u.a",
    )


def _descendants(edges, root):
    below = {root}
    while more := {child for child, parent, _ in edges if parent in below} - below:
        below |= more
    return [edge for edge in edges if edge[1] in below]


def write_inputs(job, folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    triples = [(head, name, tail, chance) for name, rows in job.facts.items() for head, tail, chance in rows]
    (folder / "facts.tsv").write_text("".join("\t".join(map(str, triple)) + "\n" for triple in triples))
    run_command(PYREASON, "kb", "import", folder / "facts.tsv", "--kb", folder / "kb")
    (folder / "facts.pl").write_text("".join(f"{name}({head},{tail}).\n" for head, name, tail, _ in triples))
    for name, rows in job.facts.items():
        (folder / f"{name}.csv").write_text("".join(f"{head},{tail}\n" for head, tail, _ in rows))
    goal = job.rules.split(" :-")[0]
    (folder / "rules.pl").write_text(job.rules)
    (folder / "clingo.lp").write_text(job.rules)
    (folder / "duckdb.sql").write_text(job.sql)
    (folder / "swipl.pl").write_text(
        f":- include(facts).\n:- table answer/{goal.count(',') + 1}.\n{job.rules}goal([{goal[7:-1]}]) :- {goal}.\n"
    )
    imports = "".join(f'@import {name} :- csv{{resource="{folder / name}.csv"}} .\n' for name in job.facts)
    (folder / "nemo.rls").write_text(imports + re.sub(r"\b([A-Z])\b", r"?\1", job.rules))
    return goal


def peer_command(peer, folder, *answers):
    if peer == "swipl":
        return swipl_command(folder, *answers)
    return [sys.executable, Path(__file__).with_name("peers.py"), peer, folder, *answers]


def measure(job, folder):
    goal = write_inputs(job, folder)
    ask = ("ask", goal, "-r", folder / "rules.pl", "--kb", folder / "kb", "--score", "min", "--count")
    cold = run_command(PYREASON, *ask, repeats=5)
    reasoners = iter([Reasoner(folder / "rules.pl", folder / "kb") for _ in range(5)])
    seconds, answers = time_call(lambda: next(reasoners).ask(goal, score="min"), repeats=5)
    assert answers[-1].proofs
    listed = Reasoner(folder / "rules.pl", folder / "kb").ask(goal, score="min", proofs=0)
    ours = {" ".join(answer.bindings.values()) for answer in listed}
    print(f"{job.name}: {len(ours):,} answers")
    for peer in ("swipl", "clingo", "nemo", "duckdb"):
        run = run_command(*peer_command(peer, folder), repeats=3)
        report("  reasoning", seconds, peer, float(run.stdout))
        report("  cold process", cold.seconds, peer, run.seconds)
        run_command(*peer_command(peer, folder, folder / "answers.txt"))
        if set((folder / "answers.txt").read_text().splitlines()) != ours:
            raise SystemExit(f"{peer} gives other answers")


if __name__ == "__main__":
    arguments = parse_arguments(__doc__)
    for number, job in enumerate(jobs(arguments)):
        measure(job, arguments.work / f"datalog-{number}")
