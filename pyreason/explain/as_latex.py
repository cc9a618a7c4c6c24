"""Proofs as a LaTeX document of `ebproof` trees, for pdfLaTeX, XeLaTeX or LuaLaTeX."""

import re
from collections.abc import Iterator
from types import MappingProxyType
from typing import TYPE_CHECKING

from pyreason.explain import captions
from pyreason.explain.captions import figure, step_caption, visible
from pyreason.explain.outline import Outline, Tree, roots_of, rules_of
from pyreason.language.terms import Term
from pyreason.language.writing import term_text

if TYPE_CHECKING:
    from pyreason.answers import Answer, Answers

_MAX_DEPTH = 4
_MAX_LEAVES = 4
_LONGEST_GOAL = 1500
"""A longer goal would not fit on a page."""

_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{adjustbox, ebproof, iftex, varwidth}
% \codepoint{HEX}{character} prints the character, or its number if the font lacks it.
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \usepackage{lmodern}
  \newcommand\codepoint[2]{\ifcsname u8:\detokenize{#2}\endcsname#2\else[U+#1]\fi}
\else
  \usepackage{fontspec}
  \newcommand\codepoint[2]{\iffontchar\font"#1 #2\else[U+#1]\fi}
\fi
\newcommand\goal[1]{\begin{varwidth}[b]{6cm}\centering\small\ttfamily\strut#1\strut\end{varwidth}}
\newcommand\ground[1]{\begin{varwidth}{3cm}\raggedright\scriptsize#1\end{varwidth}}
\newcommand\leaf[2]{\begin{tabular}[b]{@{}c@{}}\scriptsize#1\\\goal{#2}\end{tabular}}
\newenvironment{tree}
  {\par\medskip\centering\adjustbox{max width=\linewidth, max totalheight=.9\textheight}\bgroup\begin{prooftree}}
  {\end{prooftree}\egroup\par\medskip}
\ebproofset{template=\inserttext, right label template=\inserttext}
\setlength\parindent{0pt}
\setlength\parskip{4pt}
\begin{document}
\raggedright\frenchspacing
"""
_ESCAPES = MappingProxyType(
    {
        **{character: "\\" + character for character in "#$%&_{}"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "'": r"\textquotesingle{}",
        '"': r"\textquotedbl{}",
        "`": r"\textasciigrave{}",
        "-": "-{}",
        ",": ",{}",
        " ": "\\ ",
        "\0": r"\allowbreak{}",
    }
)
# What TeX obeys, what it would join into one glyph or one space, and what is not ASCII.
_SPECIAL = r"""[#$%&_{}\\^~<>|'"`\x00\x80-\U0010ffff]|([-,])(?=\1)| (?= )|^ """


def render(answers: "Answers") -> Iterator[str]:
    listed = list(answers)
    outline = Outline(roots_of(listed), _MAX_DEPTH, _MAX_LEAVES)
    yield _PREAMBLE
    yield f"\\section*{{Answers}}\nTo \\texttt{{{_text(captions.question(answers))}}}.\n"
    yield "".join(f"{_text(line)}\n" for line in captions.summary(answers))
    for rank, answer in enumerate(listed, 1):
        yield f"\n\\subsection*{{{rank}. \\texttt{{{_goal(answer.goal)}}}}}\n"
        yield from _answer(answer, outline)
    if rules := rules_of(outline.steps):
        yield "\n\\section*{Rules}\n"
    for clause in rules:
        lines = [f"\\mbox{{}}{_text(line)}" for line in captions.rule_text(clause).split("\n")]
        yield f"\\par{{}}{_text(clause.source)}\\newline\n{{\\small\\ttfamily " + "\\newline\n".join(lines) + "}\n"
    yield "\\end{document}\n"


def _answer(answer: "Answer", outline: Outline) -> Iterator[str]:
    yield f"With {captions.score_caption(answer)}.\n"
    for rank, proof in enumerate(answer.proofs, 1):
        if len(answer.proofs) > 1 or captions.lone_proof_figure(answer):
            yield f"\\par Proof {rank}, score {figure(proof.score)}:\\nopagebreak\n"
        yield from map(_figure, outline.trees(proof.root))
    for influence in answer.influences:
        yield f"\\par\\texttt{{{_goal(influence.step.goal)}}}: {captions.influence_caption(influence)}.\n"


def _figure(tree: Tree) -> str:
    if len(tree.branches) <= _MAX_LEAVES:
        return f"\\begin{{tree}}\n{_inference(tree)}\\end{{tree}}\n"
    premises = f"\\hypo{{\\small the {len(tree.branches)} premises below}}\n"
    return f"\\begin{{tree}}\n{premises}{_conclusion(tree, 1)}\\end{{tree}}\n" + "".join(map(_figure, tree.branches))


def _inference(tree: Tree) -> str:
    if tree.branches:
        return "".join(map(_inference, tree.branches)) + _conclusion(tree, len(tree.branches))
    step = tree.step
    note = f"see [{tree.label}]" if tree.is_reference else step_caption(step)
    if step.source and not tree.is_reference:
        note += f", {_text(step.source)}"
    return f"\\hypo{{\\leaf{{{note}}}{{{_goal(step.goal)}}}}}\n"


def _conclusion(tree: Tree, premise_count: int) -> str:
    step = tree.step
    style = "[dashed]" if step.kind == "weak" else ""
    source = f"\\\\{{}}{_text(step.source)}" if step.source else ""
    label = f"\\ \\textbf{{[{tree.label}]}}" if tree.label else ""
    ground = f"\\ground{{{step_caption(step)}{source}}}"
    return f"\\infer{style}{{{premise_count}}}[{{{ground}}}]{{\\goal{{{_goal(step.goal)}}}{label}}}\n"


def _goal(goal: Term) -> str:
    text = term_text(goal)
    return _text(text) if len(text) <= _LONGEST_GOAL else _text(text[:_LONGEST_GOAL]) + r"\dots"


def _text(text: str) -> str:
    # `visible` leaves no NUL, so one can stand for each place where a long word may break.
    return re.sub(_SPECIAL, _escaped, re.sub(r"\S{24}(?=\S{4})", "\\g<0>\0", visible(text)))


def _escaped(found: re.Match[str]) -> str:
    return _ESCAPES.get(found[0]) or f"\\codepoint{{{ord(found[0]):04X}}}{{{found[0]}}}"
