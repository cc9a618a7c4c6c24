"""WordNet 3.0, read from its database files (Debian's `wordnet-base`)."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
PEOPLE, PLACES = 18, 15  # lexicographer files


@dataclass(eq=False)
class Synset:
    number: int
    part: str
    topic: int
    spellings: list
    words: list
    definition: str
    pointers: list  # symbol, synset, source word or None, target word or None

    def linked(self, *symbols):
        return [target for symbol, target, _, _ in self.pointers if symbol in symbols]


class WordNet:
    """`senses[word]` lists synsets, commonest first in each part of speech; `counts[word, synset]` are tagged uses."""

    def __init__(self, folder):
        folder = Path(folder)
        by_offset = {}
        for part, name in FILES.items():
            for line in _lines(folder / f"data.{name}"):
                by_offset[part, line[:8]] = _synset(len(by_offset), part, line)
        self.synsets = list(by_offset.values())
        for synset in self.synsets:
            synset.pointers = [_pointer(synset, by_offset, *fields) for fields in synset.pointers]
        tagged = {}
        for key, rank, count in map(str.split, _lines(folder / "cntlist.rev")):
            lemma, code = key.split("%")
            tagged[lemma, "nvara"[int(code[0]) - 1], int(rank)] = int(count)
        self.senses, self.counts, self.exceptions = defaultdict(list), {}, []
        for part, name in FILES.items():
            for fields in map(str.split, _lines(folder / f"index.{name}")):
                word = plain(fields[0])
                for rank, offset in enumerate(fields[-int(fields[2]) :], 1):
                    if (word, synset := by_offset[part, offset]) not in self.counts:
                        self.senses[word].append(synset)
                        self.counts[word, synset] = tagged.get((fields[0], part, rank), 0)
            for form, *lemmas in map(str.split, _lines(folder / f"{name}.exc")):
                self.exceptions += [(plain(form), plain(lemma), part) for lemma in lemmas]
        self.senses = dict(self.senses)
        self.words = sorted(self.senses)


def plain(spelling):
    return re.sub(r"[_-]+", " ", spelling.lower()).strip()


def _lines(file):
    return [line for line in file.read_text("utf-8").splitlines() if not line.startswith(" ")]


def _synset(number, part, line):
    record, gloss = line.split("|", 1)
    fields = record.split()
    end = 4 + 2 * int(fields[3], 16)
    spellings = [re.sub(r"\(\w+\)$", "", spelling) for spelling in fields[4:end:2]]
    pointers = [fields[start : start + 4] for start in range(end + 1, end + 1 + 4 * int(fields[end]), 4)]
    definition = gloss.split('"')[0].strip(" ;:")
    return Synset(number, part, int(fields[1]), spellings, list(map(plain, spellings)), definition, pointers)


def _pointer(synset, by_offset, symbol, offset, part, ends):
    target = by_offset[part.replace("s", "a"), offset]
    if ends == "0000":
        return symbol, target, None, None
    return symbol, target, synset.words[int(ends[:2], 16) - 1], target.words[int(ends[2:], 16) - 1]
