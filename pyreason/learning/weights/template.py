"""A rule file with blanks where its weights are to be fitted."""

import re
from collections.abc import Iterable
from pathlib import Path

from pyreason.errors import InputError
from pyreason.kb.decoding import file_text
from pyreason.language.tokens import OPAQUE
from pyreason.language.writing import term_text

_BLANK = re.compile(rf"{OPAQUE}|(?P<blank>\bt\([ \t]*(?P<start>_\w*|0?\.\d+|0|1(?:\.0+)?)[ \t]*\))(?=\s*::)", re.DOTALL)


class Template:
    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self._text = file_text(path, self.name)
        blanks = [found for found in _BLANK.finditer(self._text) if found["blank"]]
        if not blanks:
            raise InputError("it has no weight to fit; mark each with t(_), as in t(_)::a :- b.", path)
        self.lines = [self._text.count("\n", 0, found.start()) + 1 for found in blanks]
        self.starts = [0.5 if found["start"].startswith("_") else float(found["start"]) for found in blanks]
        self.markers = [round(0.5137 + number * 1e-9, 9) for number in range(1, len(blanks) + 1)]
        """Stand-in weights, by which each blank is known again in a proof."""

    def filled(self, weights: Iterable[float]) -> str:
        texts = map(term_text, weights)
        return _BLANK.sub(lambda found: next(texts) if found["blank"] else found[0], self._text)
