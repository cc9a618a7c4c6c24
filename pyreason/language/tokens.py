"""What must be known of rule text before SWI-Prolog's reader sees it."""

import re

DEEPEST = 200

# A comment or a quote that is not closed runs to the end, or each later `/*` or quote would be searched from again.
_COMMENT = r"%[^\n]*|/\*(?<![-+*/\\^<>=~:?@#&$]/\*).*?(?:\*/|\Z)"
_QUOTED = "|".join(rf"{quote}(?:\\x\w+\\|\\[0-7]+\\|\\.?|[^{quote}\\])*+{quote}?" for quote in "'\"`")
OPAQUE = rf"{_COMMENT}|\b0'(?:\\.|''|.)|\b\d\d?'\w+|{_QUOTED}"
_PREFIX = r"\\\+|[-+~]"
_OPERATOR = r"-->|\*->|=:=|=\\=|\\==|=\.\.|@=<|@>=|:-|<-|::|->|=<|>=|==|\\=|@<|@>|\*\*|//|<<|>>|\\\+|[-+*/^=<>:]"


def parted(text: str) -> str:
    r"""ProbLog's spellings in SWI-Prolog's: a space between glued operators, and a 0 before a bare decimal point.

    >>> print(parted(r"q:-\+a, X=-1, 'b:-\\+c'."), parted(".5::a."))
    q:- \+a, X= -1, 'b:-\\+c'. 0.5::a.
    """

    def part(found: re.Match[str]) -> str:
        if found["point"]:
            return "0."
        glued = found["symbols"] and re.fullmatch(rf"({_OPERATOR})((?:{_PREFIX})*)", found["symbols"])
        return " ".join([glued[1], *re.findall(_PREFIX, glued[2])]) if glued else found[0]

    pattern = rf"{OPAQUE}|(?P<point>(?<![\w)\]'.])\.(?=\d))|(?P<symbols>(?:[-+*/\\^<>=~:?@#&$]|\.(?![\s\d%]|$))+)"
    return re.sub(pattern, part, text, flags=re.DOTALL)


def first_token(text: str, start: int) -> int:
    """Where the next token begins, past layout and comments."""
    layout = re.compile(rf"(?:\s+|{_COMMENT})*+", re.DOTALL).match(text, start)
    return layout.end() if layout else start


def line_nested_too_deeply(text: str) -> int | None:
    """The first line where brackets nest past the limit. The worst such text overflows the reader's stack."""
    if len(text) <= DEEPEST:
        return None
    bare = re.sub(OPAQUE, lambda found: "\n" * found[0].count("\n"), text, flags=re.DOTALL)
    depth, line = 0, 1
    for mark in re.sub(r"[^()\[\]{}\n]+", "", bare).replace("()", ""):
        if mark == "\n":
            line += 1
        elif (depth := depth + 1 if mark in "([{" else max(depth - 1, 0)) > DEEPEST:
            return line
    return None
