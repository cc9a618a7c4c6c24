"""What weak matching loads, none of which depends on the rules."""

from functools import cached_property
from typing import TYPE_CHECKING

from pyreason.kb.store import KnowledgeBase
from pyreason.matching.cosine import CosineMatcher
from pyreason.matching.encoder import Encoder
from pyreason.matching.settings import Matcher, MatchSettings

if TYPE_CHECKING:
    from pyreason.matching.embeddings import Embeddings


class Resources:
    """Each part is loaded when it is first used."""

    def __init__(self, kb: KnowledgeBase, settings: MatchSettings) -> None:
        self.kb = kb
        self.settings = settings
        self.encoder = Encoder(settings.encoder)

    @cached_property
    def embeddings(self) -> "Embeddings":
        from pyreason.matching.embeddings import embeddings_of

        return embeddings_of(self.kb, self.encoder)

    @cached_property
    def matcher(self) -> Matcher:
        if not isinstance(self.settings.matcher, str):
            return self.settings.matcher
        if self.settings.matcher == CosineMatcher.name:
            return CosineMatcher()
        from pyreason.matching.calibrated import CalibratedMatcher

        return CalibratedMatcher(self.encoder.probe_cosines)
