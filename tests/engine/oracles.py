"""Independent answers to compare the chainer with."""

import subprocess

from problog import get_evaluatable
from problog.program import PrologString

from pyreason.language.writing import term_text


def scores(answers):
    return {term_text(answer.goal).replace(" ", ""): answer.score for answer in answers}


def problog_scores(program, goal):
    found = get_evaluatable("sdd").create_from(PrologString(f"{program}\nquery({goal}).")).evaluate()
    return {str(atom).replace(" ", ""): probability for atom, probability in found.items() if probability > 1e-12}


def swipl_lines(program, goal, folder):
    (folder / "oracle.pl").write_text(program)
    command = ["swipl", "-q", "-g", goal, "-t", "halt", folder / "oracle.pl"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
