"""Answers as one offline page, or a notebook's cell. The trees are plain HTML; `page.js` draws graphs from them."""

import os
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from pyreason.explain import captions
from pyreason.explain.captions import figure, step_caption, visible
from pyreason.explain.narrator import Narrator
from pyreason.explain.outline import Outline, Tree, roots_of
from pyreason.language.program import Template
from pyreason.language.writing import term_text
from pyreason.proofs.proof import Proof, Step

if TYPE_CHECKING:
    from pyreason.answers import Answer, Answers

_MAX_DEPTH = 12
_OPEN_ANSWERS = 10
_NOTEBOOK_ANSWERS = 10

_HEAD = """\
<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
"""
_TOOLS = """\
<nav hidden>
<fieldset aria-label="View">
<label><input type="radio" name="view" value="tree" checked>Tree</label>\
<label><input type="radio" name="view" value="graph">Graph</label>
</fieldset>
<fieldset aria-label="Wording">
<label><input type="radio" name="wording" value="logic" checked>Logic</label>\
<label><input type="radio" name="wording" value="english">English</label>
</fieldset>
<button id="unfold">Unfold all</button><button id="fold">Fold all</button>
<input type="search" placeholder="Filter answers" aria-label="Filter answers">
</nav>
"""


def render(answers: "Answers") -> Iterator[str]:
    question = _text(captions.question(answers))
    yield f"{_HEAD}<title>{question} · pyreason</title>\n<style>\n{_asset('page.css')}{_asset('trees.css')}</style>\n"
    yield f'<main class="pyreason">\n<h1><small>Answers to</small> <code>{question}</code></h1>\n'
    yield _summary(answers) + (_TOOLS if answers else "")
    yield from _answers(answers, "")
    yield f"</main>\n<script>\n{_asset('graph.js')}{_asset('page.js')}</script>\n</html>\n"


def notebook_view(answers: "Answers") -> str:
    shown = answers.best(_NOTEBOOK_ANSWERS)
    return _cell("".join(_answers(shown, _cell_name())) + _summary(shown))


def proof_view(proof: Proof) -> str:
    writer = _TreeWriter([proof.root], (), _cell_name())
    return _cell(f"<p class=count>A proof with score {figure(proof.score)}</p>{writer.proof(proof)}")


class _TreeWriter:
    def __init__(self, roots: list[Step], templates: tuple[Template, ...], page_name: str) -> None:
        self._outline = Outline(roots, _MAX_DEPTH)
        self.narrator = Narrator(templates, self._outline.steps)
        self._anchor = f"{page_name}shared"

    def proof(self, proof: Proof) -> str:
        trees = "".join(self._tree(tree) for tree in self._outline.trees(proof.root))
        return f"<ul class=tree>{trees}</ul>"

    def _tree(self, tree: Tree) -> str:
        step, anchor = tree.step, f"{self._anchor}{tree.label}"
        goal = _goal(term_text(step.goal), self.narrator.step(step))
        if tree.is_reference:
            link = f'<a class=label href="#{anchor}">see [{tree.label}]</a>'
            return f'<li class="{step.kind} reference"><div class=step>{goal} {link}</div></li>'
        if not tree.branches:
            return f"<li class={step.kind}><div class=step>{goal} {_ground(step)}</div></li>"
        name, label = (f" id={anchor}", f" <span class=label>[{tree.label}]</span>") if tree.label else ("", "")
        branches = "".join([self._tree(branch) for branch in tree.branches])
        return (
            f"<li class={step.kind}{name}><details open><summary class=step>{goal}{label} {_ground(step)}</summary>"
            f"<ul>{branches}</ul></details></li>"
        )


def _answers(answers: "Answers", page_name: str) -> Iterator[str]:
    listed = list(answers)
    writer = _TreeWriter(roots_of(listed), answers.context.templates, page_name)
    for rank, answer in enumerate(listed, 1):
        goal = _goal(term_text(answer.goal), writer.narrator.answer(answer))
        heading = f"<span class=rank>{rank}</span> {goal} {_score(answer)}"
        if body := _proofs(answer, writer) + _influences(answer, writer.narrator):
            state = " open" if rank <= _OPEN_ANSWERS else ""
            yield f"<details class=answer{state}><summary class=heading>{heading}</summary>{body}</details>\n"
        else:
            yield f"<div class=answer><div class=heading>{heading}</div></div>\n"


def _score(answer: "Answer") -> str:
    caption = f"<span class=score>{captions.score_figure(answer)}</span>"
    if answer.plausibility is not None:
        return f"{caption}<span class=source>{captions.plausibility_caption(answer.plausibility)}</span>"
    if answer.context.scoring == "energy":
        return caption
    low, high = answer.bounds or (answer.score, answer.score)
    return f'{caption}<span class=bar style="--low:{low:.1%};--high:{high:.1%}"></span>'


def _proofs(answer: "Answer", writer: _TreeWriter) -> str:
    if len(answer.proofs) == 1:
        alone = captions.lone_proof_figure(answer)
        caption = f"<p class=caption>This proof alone scores {alone}</p>" if alone else ""
        return f"<div class=proof>{caption}{writer.proof(answer.proofs[0])}</div>"
    return "".join(
        f"<details class=proof{' open' if rank == 1 else ''}>"
        f"<summary class=caption>Proof {rank} · score {figure(proof.score)}</summary>"
        f"{writer.proof(proof)}</details>"
        for rank, proof in enumerate(answer.proofs, 1)
    )


def _influences(answer: "Answer", narrator: Narrator) -> str:
    rows = "".join(
        f"<li class={each.step.kind}><div class=step>{_goal(term_text(each.step.goal), narrator.step(each.step))} "
        f"<span class=effect>{captions.influence_caption(each)}</span> {_ground(each.step)}</div></li>"
        for each in answer.influences
    )
    return rows and f"<div class=influences><p class=caption>What moves the probability most</p><ul>{rows}</ul></div>"


def _goal(logic: str, english: str) -> str:
    return f"<code class=logic>{_text(logic)}</code><span class=english>{_text(english)}</span>"


def _ground(step: Step) -> str:
    ground = f"<span class=kind>{step_caption(step)}</span>"
    if step.source:
        ground += f" <span class=source>{_text(step.source)}</span>"
    if step.clause and step.kind == "rule":
        ground += f"<code class=clause>{escape(captions.rule_text(step.clause), quote=False)}</code>"
    return ground


def _summary(answers: "Answers") -> str:
    count, *warnings = map(_text, captions.summary(answers))
    return f"<p class=count>{count}</p>\n" + "".join(f"<p class=warning>{warning}</p>\n" for warning in warnings)


def _cell(content: str) -> str:
    # Without these classes, a notebook sets what lies between two dollar signs as mathematics.
    return f'<div class="pyreason tex2jax_ignore mathjax_ignore"><style>{_asset("trees.css")}</style>{content}</div>'


def _cell_name() -> str:
    """Cells share one page, so their anchors must differ."""
    return f"cell{os.urandom(4).hex()}-"


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


def _text(text: str) -> str:
    return escape(visible(text), quote=False)
