"""Answers and proofs as one Graphviz graph, with an arrow from each premise to what it supports."""

from collections.abc import Iterator
from html import escape
from textwrap import wrap
from types import MappingProxyType
from typing import TYPE_CHECKING

from pyreason.explain import captions
from pyreason.explain.captions import figure, step_caption, visible
from pyreason.explain.outline import ordered_steps, roots_of, rules_of
from pyreason.language.writing import term_text
from pyreason.proofs.proof import Step

if TYPE_CHECKING:
    from pyreason.answers import Answer, Answers

_LINE_LENGTH = 60
_PART_HEIGHT = 100
"""A higher proof is drawn in parts, side by side: Graphviz needs time with the square of a part's height."""
_WEAK = 'color="#c27a0e", fillcolor="#fff4e0", style="rounded,filled,dashed"'
_STYLES = MappingProxyType(
    {
        "answer": 'color="#1f2937", fillcolor="white", penwidth=2',
        "fact": 'color="#2f8f5b", fillcolor="#e8f6ee"',
        "rule": 'color="#3b6fd4", fillcolor="#eaf0fd"',
        "weak": _WEAK,
        "proposed": 'color="#8a56c9", fillcolor="#f4edfc", style="rounded,filled,dotted"',
        "match": _WEAK,
        "similar": _WEAK,
        "grounded": 'color="#1f2937", fillcolor="white"',
        "ungrounded": 'color="#c2455a", fillcolor="white", style="rounded,filled,dotted"',
        "negation": 'color="#c2455a", fillcolor="#fdecef"',
    }
)
_LABEL = (
    '<table border="0" cellspacing="0"><tr><td>{}</td></tr>'
    '<tr><td><font point-size="10" color="#5b6472">{}</font></td></tr></table>'
)
_FONT = 'fontname="Arial,Helvetica,sans-serif"'
_DEFAULTS = f"""\
  graph [pad=0.2, ranksep=0.4, {_FONT}, fontsize=10, fontcolor="#5b6472", labeljust=l];
  node [shape=box, style="rounded,filled", color="#8b93a1", fillcolor="#f3f4f6", margin="0.14,0.04",
        {_FONT}, fontsize=12];
  edge [color="#8b93a1", arrowsize=0.7, {_FONT}, fontsize=10, fontcolor="#5b6472"];
"""


def render(answers: "Answers") -> Iterator[str]:
    listed = list(answers)
    steps = ordered_steps(roots_of(listed))
    names = {step: f"step{number}" for number, step in enumerate(steps)}
    legend = [f"{visible(clause.source)}   {captions.rule_text(clause)}" for clause in rules_of(steps)]
    notes = [line for note in legend + captions.summary(answers) for line in note.split("\n")]
    # Many answers fit a page better one under another than side by side.
    direction = "RL" if len(listed) > 1 else "BT"
    yield f"digraph proofs {{\n  rankdir={direction};\n{_DEFAULTS}"
    parts = _parts(steps)
    if any(parts.values()):
        # Graphviz leaves out the label of a packed graph.
        yield f'  pack=true; packmode=array_t;\n  legend [shape=plain, style="", label=<{_legend(notes)}>];\n'
    else:
        yield f"  label=<{_legend(notes)}>;\n"
    if len(listed) > 1:
        yield _ranking(len(listed))
    for rank, answer in enumerate(listed, 1):
        yield _answer(f"answer{rank}", answer, names)
    for step, name in names.items():
        yield _node(name, step.kind, term_text(step.goal), _step_note(step))
        for premise in dict.fromkeys(step.premises):
            tail = names[premise]
            if premise.premises and parts[premise] != parts[step]:
                tail += f"_in_{name}"
                yield _node(tail, "reference", term_text(premise.goal), "proved in another part")
            yield f"  {tail} -> {name};\n"
    yield "}\n"


def _parts(steps: list[Step]) -> dict[Step, int]:
    heights: dict[Step, int] = {}
    for step in steps:
        heights[step] = max([heights[premise] + 1 for premise in step.premises], default=0)
    return {step: height // _PART_HEIGHT for step, height in heights.items()}


def _ranking(count: int) -> str:
    """The answers in one column, best first."""
    edges = "".join(f"    answer{rank} -> answer{rank + 1};\n" for rank in range(1, count))
    return f"  {{\n    rank=same; edge [style=invis];\n{edges}  }}\n"


def _answer(name: str, answer: "Answer", names: dict[Step, str]) -> str:
    notes = [captions.score_caption(answer)]
    notes += [f"{term_text(each.step.goal)}: {captions.influence_caption(each)}" for each in answer.influences]
    edges, are_scored = [], len(answer.proofs) > 1 or captions.lone_proof_figure(answer)
    for rank, proof in enumerate(answer.proofs, 1):
        label = f' [label=" proof {rank}: {figure(proof.score)} "]' if are_scored else ""
        edges.append(f"  {names[proof.root]} -> {name}{label};\n")
    return _node(name, "answer", term_text(answer.goal), *notes) + "".join(edges)


def _step_note(step: Step) -> str:
    return f"{step_caption(step)} · {visible(step.source)}" if step.source else step_caption(step)


def _node(name: str, kind: str, goal: str, *notes: str) -> str:
    small = "<br/>".join([_text(note, _LINE_LENGTH, "<br/>") for note in notes])
    label = _LABEL.format(_text(goal, _LINE_LENGTH, "<br/>"), small)
    return f"  {name} [label=<{label}>{', ' + _STYLES[kind] if kind in _STYLES else ''}];\n"


def _legend(notes: list[str]) -> str:
    line_end = '<br align="left"/>'
    return "".join(_text(note, 2 * _LINE_LENGTH, line_end) + line_end for note in [" ", *notes])


def _text(text: str, length: int, line_end: str) -> str:
    text = visible(text)
    lines = wrap(text, length, drop_whitespace=False, break_on_hyphens=False) if len(text) > length else [text]
    # Graphviz expands \N and its like even in HTML labels.
    return line_end.join([escape(line, quote=False).replace("\\", "\\\\") or " " for line in lines])
