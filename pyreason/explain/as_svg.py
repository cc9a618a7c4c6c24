"""The Graphviz graph, drawn."""

import shutil
import subprocess
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pyreason.errors import PyreasonError, SetupError
from pyreason.explain import as_dot

if TYPE_CHECKING:
    from pyreason.answers import Answers


def render(answers: "Answers") -> Iterator[str]:
    program = shutil.which("dot")
    if program is None:
        raise SetupError(
            "the svg format needs Graphviz's `dot`: install it with `apt-get install graphviz` or "
            "`brew install graphviz`, or use the html format, which draws its own graphs"
        )
    source = "".join(as_dot.render(answers))
    drawn = subprocess.run([program, "-Tsvg"], input=source, capture_output=True, encoding="utf-8", check=False)
    if drawn.returncode:
        raise PyreasonError(f"Graphviz could not draw the proofs (status {drawn.returncode}): {drawn.stderr.strip()}")
    yield drawn.stdout
