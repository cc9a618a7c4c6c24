"""The closed classes of English, which WordNet leaves out."""

from types import MappingProxyType


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


ARTICLES = _words("a an the some any this that these those")
POSSESSIVES = _words("my your his her its our their 's")
DETERMINERS = ARTICLES | POSSESSIVES
BE = _words("be am is are was were been being")
GET = _words("get gets got gotten getting")
AUXILIARIES = BE | _words("do does did will would shall")
HAVE = _words("have has had having")
UNREALISING_MODALS = _words("might must should ought")
MODALS = UNREALISING_MODALS | _words("can could may")
NEGATIONS = _words("not no never without none nobody nothing nowhere neither nor non")
# The others deny too, but stay to be paired, as "rarely" is not "never".
DENIALS = NEGATIONS | _words("hardly barely scarcely rarely seldom almost nearly")
COORDINATORS = _words("and or")
FILLERS = _words("it its there then which who whom own itself also")
PRONOUNS = _words("i me you he him she we us they them someone somebody anyone anybody others")
REFLEXIVES = _words("myself yourself himself herself oneself ourselves yourselves themselves themself self")
THINGS = _words("something anything stuff thing things")
INTENSIFIERS = _words(
    "very really quite so extremely just truly totally completely highly rather fairly finally lot lots"
)
QUANTIFIERS = _words("all every each both many much more most few fewer less least several too only almost nearly")
# Verbs that leave the meaning to their object, as in "take a walk" and "feel sad".
LIGHT_VERBS = _words("have get take make go do give become feel")
# "Starts to cry" implies "cries", as "wants to cry" and "stops crying" do not.
ASPECT_VERBS = _words("start begin keep continue manage come proceed")

# Those of one group can stand for each other.
_PREPOSITION_GROUPS = (
    "in into inside within at during",
    "on onto upon",
    "to toward towards",
    "of about",
    "for",
    "from",
)
PREPOSITIONS = MappingProxyType(
    {word: group.split()[0] for group in (*_PREPOSITION_GROUPS, "with", "by", "as") for word in group.split()}
)
PARTICLES = _words(
    "up down off out over under away back before after above below behind against outside near around through across "
    "along between beside beneath underneath until since apart together"
)
OPPOSITES = frozenset(
    frozenset(pair.split("/"))
    for pair in _words(
        "in/out in/outside in/off on/off on/out on/under on/beneath on/below up/down to/from for/against with/against "
        "before/after in/before in/after above/below above/under over/under over/below until/since apart/together"
    )
)

CONTRASTING_CLASSES = (
    (_words("all every each"), _words("some few several most")),
    (_words("he him himself"), _words("she herself")),
    (_words("and"), _words("or")),
)

CONTRACTIONS = MappingProxyType(
    {"cannot": ("can", "not"), "can't": ("can", "not"), "won't": ("will", "not"), "ain't": ("is", "not")}
    | {"cant": ("can", "not"), "wont": ("will", "not"), "&": ("and",), "it's": ("it", "is")}
    | {"unable": ("not", "able")}
    | {f"{verb}nt": (verb, "not") for verb in _words("do does did is are was were has have had could would should")}
)
CLITICS = MappingProxyType(
    {"n't": "not", "'s": "'s", "'re": "are", "'m": "am", "'ve": "have", "'ll": "will", "'d": "would"}
)

_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"  # noqa: E501
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
CARDINALS = MappingProxyType(
    dict(zip(_UNITS.split(), range(20), strict=True)) | dict(zip(_TENS.split(), range(20, 100, 10), strict=True))
)
MULTIPLIERS = MappingProxyType({"dozen": 12, "hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9})
ORDINALS = MappingProxyType({str(number): word for number, word in enumerate(_ORDINALS.split(), 1)})
# What counts as a number, beside numerals. `Phrase` writes the halves of the day so.
NUMBER_LIKE = _words("half twice thrice antemeridian postmeridian")
ORDINAL_WORDS = _words(_ORDINALS)
REWRITTEN = frozenset().union(CONTRACTIONS, CARDINALS, MULTIPLIERS)

FUNCTION_WORDS = frozenset().union(
    DETERMINERS, AUXILIARIES, HAVE, MODALS, NEGATIONS, COORDINATORS, FILLERS, PRONOUNS, REFLEXIVES, THINGS,
    PREPOSITIONS, PARTICLES, CONTRACTIONS, CLITICS.values(),
    _words("but if when while because than what where why how everyone everybody everything"),
)  # fmt: skip

# Ending, what replaces it, and the part of speech: WordNet's own rules for finding a word's base form.
ENDINGS = (
    *((ending, base, "n") for ending, base in [("s", ""), ("ses", "s"), ("xes", "x"), ("zes", "z"), ("ches", "ch")]),
    *((ending, base, "n") for ending, base in [("shes", "sh"), ("men", "man"), ("ies", "y")]),
    *((ending, base, "v") for ending, base in [("s", ""), ("ies", "y"), ("es", ""), ("ed", "e"), ("ed", "")]),
    *((ending, base, "v") for ending, base in [("ing", "e"), ("ing", "")]),
    *((ending, base, "a") for ending, base in [("er", ""), ("est", ""), ("er", "e"), ("est", "e")]),
)
