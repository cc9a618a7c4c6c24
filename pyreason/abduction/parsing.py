"""English text, parsed by spaCy."""

import re
import sys
from collections.abc import Iterable
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING

from pyreason.errors import SetupError

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

MODEL = "en_core_web_sm"
CONTENT_TAGS = frozenset({"NOUN", "PROPN", "VERB", "ADJ", "ADV"})
_SENTENCE_END = re.compile(r"""[.!?]["')\]]*(?:\s+|$)""")


class Parser:
    """Loads nothing until it is used."""

    def parse(self, texts: Iterable[str]) -> dict[str, "Doc"]:
        distinct = list(dict.fromkeys(texts))
        return dict(zip(distinct, self._pipeline.pipe(distinct, batch_size=64), strict=True))

    @cached_property
    def _pipeline(self) -> "Language":
        import spacy

        if not spacy.util.is_package(MODEL):
            raise SetupError(
                f"spaCy's English model is missing: install it with `python -m spacy download {MODEL}`, "
                f"or from conda-forge as spacy-model-{MODEL}"
            )
        return spacy.load(MODEL, exclude=["ner", "senter"])


def import_spacy_without_torch() -> None:
    """spaCy imports torch if it can, which takes longer than all else that one question needs.

    It then runs no torch model in this process, so only a command, which owns its process, may call this.
    """
    if "torch" not in sys.modules:
        sys.modules["torch"] = None  # type: ignore[assignment]
        try:
            import_module("spacy")
        finally:
            del sys.modules["torch"]


def sentences(text: str) -> list[str]:
    """By punctuation alone. The last is empty unless the text breaks off in a sentence.

    >>> sentences("It rains. She takes")
    ['It rains. ', 'She takes']
    """
    ends = [0, *(found.end() for found in _SENTENCE_END.finditer(text))]
    return [text[start:end] for start, end in zip(ends, [*ends[1:], None], strict=True)]
