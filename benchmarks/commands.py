"""The commands that learn and choose: a fresh process each, with its peak memory, and then the same call from Python.

What is built on first use is built before the clock starts. The rows of the default model need
`completion.py DATA train:conceptnet100k` to have run in the same work folder.
"""

import gzip
import resource
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from inputs import atomic_kb, conceptnet_kb, large_kb
from measuring import PYREASON, parse_arguments, run_command

SHORT_TRAINING = "--members", 1, "--reader", "none", "--epochs", 1, "--seconds", 2
GOALS = [f"used_for({thing}, X)" for thing in ("knife", "spoon", "bed", "car")]
QUESTIONS = [
    ("She sits at the piano.", ("There is soup.", "There is music.")),
    ("A man fills the kettle.", ("He makes tea.", "He walks the dog.")),
    ("The child opens an umbrella.", ("It is raining.", "It is a birthday.")),
    ("They put up a tent.", ("They fly a plane.", "They sleep in the forest.")),
]
STORIES = [
    ("Alex spilled food all over the floor.", ("mop up", "taste the food")),
    ("Robin lost the keys.", ("call a locksmith", "go dancing")),
    ("Sam passed the exam.", ("cry in bed", "celebrate with friends")),
    ("Kai burned the dinner.", ("order a pizza", "win a prize")),
]
ASKED = "What will they want to do next?"
TEXTS = ["A dull film with a tired plot.", "The food was wonderful.", "Nobody enjoyed the trip.", "A warm, funny book."]
PAIRS = [(context, choices[1]) for context, choices in QUESTIONS]


class Case(NamedTuple):
    """The command gets the first of `inputs`. `prepare` gives the Python call, which is timed on the others."""

    name: str
    words: Callable
    inputs: list
    prepare: Callable | None = None


def reasoner(*arguments):
    from pyreason import Reasoner

    return Reasoner(*arguments)


def completing(name, kb, goals, rules=(), model=None):
    option = ("--model", model) if model else ("-r", rules)
    return Case(
        name,
        lambda goal: ("complete", goal, "--kb", kb, *option),
        goals,
        lambda: partial(reasoner(rules, kb).complete, model=model),
    )


def choosing(name, kb, method):
    def prepare():
        from pyreason import ChoiceSettings

        chooser = reasoner((), kb).chooser(ChoiceSettings(method))
        return lambda question: chooser.choose(*question, asked)

    def words(question):
        return "choose", question[0], *question[1], "--question", asked, "--kb", kb, "--method", method

    asked, inputs = (ASKED, STORIES) if method == "chain" else ("", QUESTIONS)
    return Case(f"choose --method {method}, {name}", words, inputs, prepare)


def judging(name, kb):
    def comparing():
        comparer = reasoner((), kb).comparer()
        return lambda pair: comparer.compare(*pair)

    yield Case(
        f"classify, {name}",
        lambda text: ("classify", text, "--classes", "sentiment", "--kb", kb),
        TEXTS,
        lambda: reasoner((), kb).classifier("sentiment").classify,
    )
    yield Case(f"similarity, {name}", lambda pair: ("similarity", *pair, "--kb", kb), PAIRS, comparing)


def sampled_kb(arguments, count):
    """Some rows of ConceptNet-100K, with their vectors."""
    folder, table = arguments.work / f"commands-{count}", arguments.work / f"commands-{count}.tsv"
    if not folder.exists():
        with gzip.open(arguments.data / "kg/conceptnet100k/train100k.txt.gz", "rt", encoding="utf-8") as rows:
            table.write_text("".join(list(rows)[:: 100_000 // count]), "utf-8")
        run_command(PYREASON, "kb", "import", table, "--kb", folder)
    run_command(PYREASON, "kb", "embed", "--kb", folder)
    return folder


def cases(arguments):
    kbs = {"starter": "starter", "ConceptNet": conceptnet_kb(arguments), "large": large_kb(arguments)}
    for name, kb in kbs.items():
        rules = arguments.work / f"commands-{name}.pl"
        yield Case(f"learn --seconds 10, {name}", partial(learning, kb, rules), [None])
        yield completing(f"complete -r, {name}", kb, GOALS, rules)
        yield choosing(name, kb, "energy")
        yield from judging(name, kb)
    yield choosing("starter", "starter", "chain")
    yield choosing("ATOMIC", atomic_kb(arguments), "chain")
    for count in (10_000, 100_000):
        kb, model = sampled_kb(arguments, count), arguments.work / f"commands-{count}-model"
        yield Case(f"a short train, {count:,} facts", partial(training, kb, model), [None])
        yield completing(f"complete --model, that model of {count:,} facts", kb, GOALS, model=model)
    if (model := arguments.work / "completion-conceptnet100k/model").exists():
        kb, new = model.with_name("kb"), [f"used_for('tool number {time.time_ns() + n}', X)" for n in range(5)]
        yield completing("complete --model, the default model of ConceptNet-100K", kb, GOALS, model=model)
        yield completing("the same, for a phrase never seen", kb, new, model=model)


def learning(kb, rules, _):
    return "learn", "--kb", kb, "--seconds", 10, "-o", rules


def training(kb, model, _):
    return "train", "--kb", kb, "-o", model, *SHORT_TRAINING


def cold(case):
    """Seconds of wall and CPU time, and megabytes. A first run, on the last input, fills the caches."""
    if case.prepare:
        run_command(PYREASON, *case.words(case.inputs[-1]))
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    run = run_command(PYREASON, *case.words(case.inputs[0]))
    return run.seconds, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, run.peak_megabytes


def warm(case):
    """The median CPU time of a call on a new input, with the text of its proofs."""
    call, times = case.prepare(), []
    for given in case.inputs:
        start = time.process_time()
        str(call(given))
        times.append(time.process_time() - start)
    return statistics.median(times[1:])


def main():
    # A child's peak memory counts its parent's, so this process loads nothing until all commands have run.
    measured = [(case, cold(case)) for case in cases(parse_arguments(__doc__))]
    print("| Command | Cold | Cold, CPU | Peak memory | Warm, CPU |\n| --- | ---: | ---: | ---: | ---: |")
    for case, (seconds, cpu_seconds, megabytes) in measured:
        again = f"{1000 * warm(case):,.0f} ms" if case.prepare else ""
        print(f"| {case.name} | {seconds:.1f} s | {cpu_seconds:.1f} s | {megabytes:,.0f} MB | {again} |", flush=True)


if __name__ == "__main__":
    main()
