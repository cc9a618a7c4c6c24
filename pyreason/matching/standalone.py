"""What the matcher does with no rules and no Prolog: judge pairs, embed a knowledge base, and list its matches."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from pyreason.kb.store import KnowledgeBase
from pyreason.matching.embeddings import embeddings_of
from pyreason.matching.encoder import Encoder
from pyreason.matching.neighbours import NeighbourTable
from pyreason.matching.settings import DEFAULT_ENCODER, MatchSettings, Verdict


@dataclass(frozen=True)
class EmbeddingSummary:
    """`encoded` of the nodes had no stored vector."""

    nodes: int
    encoded: int
    encoder: str
    index: str
    folder: str

    def __str__(self) -> str:
        return f"{self.nodes:,} nodes embedded ({self.encoded:,} new), with an {self.index} index, in {self.folder}"


def match_pairs(pairs: Iterable[tuple[str, str]], settings: MatchSettings) -> list[Verdict]:
    return NeighbourTable(KnowledgeBase.empty(), settings).verdicts(list(pairs))


def embed_knowledge_base(kb: KnowledgeBase, encoder: str = DEFAULT_ENCODER) -> EmbeddingSummary:
    """Store the vectors and the index that the first weak question would otherwise wait for."""
    found = embeddings_of(kb, Encoder(encoder))
    index = "exact" if found.index is None else "approximate"
    return EmbeddingSummary(len(found.vectors), found.encoded, encoder, index, str(found.folder))


def weak_matches(
    kb: KnowledgeBase, settings: MatchSettings, phrases: Sequence[str] = (), of_nodes: bool = False
) -> Iterator[tuple[str, str, float]]:
    """Each phrase, and with `of_nodes` each node, with a node that it matches and the score."""
    texts = list(dict.fromkeys([*phrases, *(kb.symbols.texts(range(len(kb.symbols))) if of_nodes else ())]))
    places, symbols, scores = NeighbourTable(kb, settings).neighbours(texts)
    yield from zip([texts[place] for place in places], kb.symbols.texts(symbols), scores.tolist(), strict=True)
