"""What a syntax error most likely means."""

import re

_QUOTED = r"""'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|%[^\n]*"""
_WORD_OPERATORS = r"\b(?:is|mod|rem|div|xor|not|dynamic|table)\b"


def hint(typed: str) -> str:
    """A clause to put after the error's cause, or nothing.

    >>> hint("is_a(ice cream, X)")
    "; text with a space goes in single quotes, as in 'ice cream'"
    """
    bare = re.sub(_QUOTED, "_", typed[:2000])
    if re.search(r"^\s*(#|//)", typed[:2000], re.MULTILINE):
        return "; a comment starts with %"
    if "!=" in bare:
        return "; write \\== in place of !="
    if re.search("[\u2018\u2019\u201c\u201d]", bare):
        return "; write straight quotes in place of curly ones"
    if "'" in bare:
        return "; a quote is not closed, or an apostrophe in quotes needs a backslash: 'dog\\'s bowl'"
    if found := re.search(r"\b([A-Z]\w*)\(", bare):
        name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", found[1]).lower()
        return f"; a predicate starts with a small letter, as in {name}"
    if found := re.search(r"\b([a-z]\w*) +\(", re.sub(_WORD_OPERATORS, "+", bare)):
        return f"; no space may stand between {found[1]} and its bracket"
    for found in re.finditer(r"[(,]\s*(\w+(?: +\w+)+)\s*(?=[,)])", bare):
        if not re.search(_WORD_OPERATORS, found[1]):
            return f"; text with a space goes in single quotes, as in '{found[1]}'"
    if len(typed) <= 2000 and any(bare.count(opening) > bare.count(closing) for opening, closing in ("()", "[]")):
        return "; a bracket is not closed"
    if re.search(r"\)[ \t]*\n\s*[\w.]+[(:]", bare):
        return "; is a full stop or a comma missing at the end of a line?"
    return ""
