"""Numbers in one spelling."""

import re
from itertools import groupby

from pyreason.matching.grammar import CARDINALS, MULTIPLIERS, ORDINALS


def with_numerals(words: list[str]) -> list[str]:
    """Cardinals become numerals, and the first ordinals words.

    >>> with_numerals("two hundred twenty one apples and 1,000 pears on the 3rd".split())
    ['221', 'apples', 'and', '1000', 'pears', 'on', 'the', 'third']
    """
    spelled: list[str] = []
    for is_number, run in groupby(words, lambda word: word in CARDINALS or word in MULTIPLIERS):
        parts = list(run)
        spelled += _values(parts) if is_number else map(_plain_numeral, parts)
    return spelled


def _values(words: list[str]) -> list[str]:
    numbers: list[list[int]] = []
    for word in words:
        if word in MULTIPLIERS:
            if not numbers:
                numbers.append([])
            terms, factor = numbers[-1], MULTIPLIERS[word]
            numbers[-1] = [term for term in terms if term > factor]
            numbers[-1].append((sum(term for term in terms if term <= factor) or 1) * factor)
        elif numbers and numbers[-1][-1] >= 20 and numbers[-1][-1] % 10 ** len(str(CARDINALS[word])) == 0:
            numbers[-1].append(CARDINALS[word])
        else:
            numbers.append([CARDINALS[word]])
    return [str(sum(terms)) for terms in numbers]


def _plain_numeral(word: str) -> str:
    if ordinal := re.fullmatch(r"(\d+)(?:st|nd|rd|th)", word):
        return ORDINALS.get(ordinal[1], word)
    return word.replace(",", "") if re.fullmatch(r"\d{1,3}(,\d{3})+", word) else word
