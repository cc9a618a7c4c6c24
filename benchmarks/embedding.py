"""`pyreason kb embed`, index included, against `SentenceTransformer.encode` with its defaults on the same nodes."""

import shutil
import tempfile

from inputs import atomic_kb, conceptnet_kb
from measuring import PYREASON, parse_arguments, report, run_command, time_call
from sentence_transformers import SentenceTransformer

from pyreason.kb.store import FACTS_FILE, KnowledgeBase
from pyreason.matching.settings import DEFAULT_ENCODER

PEER_SHARE = 10


def main():
    arguments = parse_arguments(__doc__)
    run_command(PYREASON, "match", "car", "automobile")
    model = SentenceTransformer(DEFAULT_ENCODER)
    for name, folder in (("ConceptNet", conceptnet_kb(arguments)), ("ATOMIC", atomic_kb(arguments))):
        with tempfile.TemporaryDirectory(dir=arguments.work) as fresh:
            shutil.copy(folder / FACTS_FILE, fresh)
            ours = run_command(PYREASON, "kb", "embed", "--kb", fresh)
        symbols = KnowledgeBase.open(folder).symbols
        # The peer's time grows in step with the texts, so it is given every tenth, and its time is scaled.
        texts = symbols.texts(range(0, len(symbols), PEER_SHARE))
        seconds, _ = time_call(lambda texts=texts: model.encode(texts))
        report(
            f"embedding {name}'s {len(symbols):,} nodes", ours.seconds, "sentence-transformers", PEER_SHARE * seconds
        )


if __name__ == "__main__":
    main()
