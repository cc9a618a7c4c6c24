"""Write the table of words that `pyreason.matching.lexicon` reads."""

import re
from collections import Counter, defaultdict

import numpy as np
from sources import LABELS, argument_parser, social_texts
from wordnet import PEOPLE, PLACES, WordNet, plain

from pyreason.matching.grammar import ARTICLES
from pyreason.matching.lexicon import PARTS_OF_SPEECH, WORDS_FILE, Trait


def main():
    arguments = argument_parser(__doc__).parse_args()
    wordnet = WordNet(arguments.wordnet)
    openers = {word.split()[0] for word in wordnet.words if " " in word}
    irregular = defaultdict(list)
    for form, lemma, part in wordnet.exceptions:
        if " " not in form + lemma:
            irregular[form].append(part + lemma)
    names = given_names(wordnet) | asked_about(social_texts("question", arguments))
    names.update((LABELS / "given_names.txt").read_text("utf-8").split())
    np.savez_compressed(
        WORDS_FILE,
        words=as_bytes(wordnet.words),
        uses=np.array([uses(wordnet, word) for word in wordnet.words], np.uint16),
        traits=np.array([traits(wordnet, word, openers) for word in wordnet.words], np.uint8),
        irregular=as_bytes(line for form, lemmas in irregular.items() for line in (form, " ".join(lemmas))),
        given_names=as_bytes(sorted(names)),
    )


def as_bytes(lines):
    return np.frombuffer("\n".join(lines).encode(), np.uint8)


def uses(wordnet, word):
    counts = [[wordnet.counts[word, s] for s in wordnet.senses[word] if s.part == part] for part in PARTS_OF_SPEECH]
    return [1 + sum(of_part) if of_part else 0 for of_part in counts]


def common_senses(wordnet, word):
    return [s for s in wordnet.senses.get(word, ()) if any(plain(own) == word and own.islower() for own in s.spellings)]


def names_a_thing(word, senses):
    """Whether the word has a capital for something other than a person: Monday, Paris, French."""
    is_a_surname = any(synset.topic == PEOPLE and synset.linked("@i") for synset in senses)
    return not is_a_surname and any(plain(own) == word and own.istitle() for s in senses for own in s.spellings)


def traits(wordnet, word, openers):
    is_place = any(synset.topic == PLACES and synset.linked("@i") for synset in wordnet.senses[word])
    commonest = max(wordnet.senses[word], key=lambda synset: wordnet.counts[word, synset])
    return (
        Trait.PERSON * ((commonest.topic == PEOPLE or word == "person") and not commonest.linked("@i"))
        | Trait.COMMON * bool(common_senses(wordnet, word))
        | Trait.PLACE * is_place
        | Trait.PROPER * (is_place or names_a_thing(word, wordnet.senses[word]))
        | Trait.OPENS_COMPOUND * (word in openers)
    )


def given_names(wordnet):
    """The words before the surnames of WordNet's people, without titles and nationalities."""
    bearers = Counter()
    for synset in wordnet.synsets:
        if synset.topic == PEOPLE and synset.linked("@i"):
            full_names = [words for words in map(str.split, synset.words) if len(words) > 1]
            bearers.update({words[0] for words in full_names if words[-1] in synset.words and words[0].isalpha()})

    def is_name(word, count):
        kinds = [synset for synset in wordnet.senses.get(word, ()) if not synset.linked("@i")]
        is_title = any(synset.topic == PEOPLE and wordnet.counts[word, synset] > 2 for synset in kinds)
        other_uses = sum(1 + wordnet.counts[word, synset] for synset in kinds)
        return (
            len(word) > 2 and word not in ARTICLES and not is_title and other_uses <= (30 * count if count > 1 else 3)
        )

    return {word for word, count in bearers.items() if is_name(word, count)}


def asked_about(questions):
    """The names in SocialIQA's questions, most of which WordNet lacks."""
    counts = Counter(name.lower() for question in questions for name in re.findall(r"(?<= )[A-Z][a-z]+", question))
    return {name for name, count in counts.items() if count >= 100 and name != "others"}


if __name__ == "__main__":
    main()
