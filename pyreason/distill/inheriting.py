"""What a student takes straight from its teacher's knowledge base, since soft labels would teach it too slowly."""

import sys
from collections.abc import Sequence

import torch

from pyreason.distill.expecting import Expecting
from pyreason.distill.label_file import Provenance
from pyreason.errors import InputError
from pyreason.kb.opening import open_knowledge_bases
from pyreason.kb.store import KnowledgeBase


def teachers_facts(made: Provenance, kb: Sequence[str]) -> KnowledgeBase:
    """Unless `kb` names others."""
    try:
        facts = open_knowledge_bases(kb or made.kb)
    except InputError as error:
        raise InputError(f"{error.cause}; or name the teacher's with --kb", error.file) from error
    if not kb and facts.identity != made.digests.get("kb"):
        raise InputError("the knowledge base has changed since the labels were made; name it with --kb to use it so")
    return facts


def has_networks_for(made: Provenance, encoder: str) -> bool:
    """They read the vectors of the teacher's own encoder."""
    wanted = {"method": "chain", "scoring": "default", "encoder": encoder}
    return made.task == "choice" and wanted.items() <= made.settings.items()


def inherited(made: Provenance, kb: Sequence[str], width: int) -> Expecting | None:
    """None where the teacher's knowledge base is not at hand, since labels may be distilled on another machine."""
    from pyreason.abduction.chains import centres_of
    from pyreason.abduction.events import SOCIAL_RELATIONS
    from pyreason.abduction.expectations import Expectations
    from pyreason.abduction.texts import Texts
    from pyreason.matching.resources import Resources
    from pyreason.matching.settings import MatchSettings

    try:
        facts = teachers_facts(made, kb)
    except InputError as error:
        if kb:
            raise
        print(f"The student goes without its teacher's networks, and will be less accurate: {error}", file=sys.stderr)
        return None
    if not (relations := SOCIAL_RELATIONS.intersection(facts.relations)):
        raise InputError("the teacher's networks need a knowledge base with ATOMIC's relations, such as x_want")
    texts = Texts(Resources(facts, MatchSettings(encoder=made.settings["encoder"])))
    centres = centres_of(facts, texts)
    # An encoder may end in a layer that changes the width, which a student lacks.
    if len(centres.answers) != width:
        return None
    expectations, own = Expectations(facts, texts, centres), Expecting(width, len(relations))
    own.towers.load_state_dict(expectations.towers.state_dict())
    own.centre.copy_(torch.from_numpy(centres.answers))
    own.weights.data *= expectations.trust
    return own
