"""The nodes that can be asked about or given as answers: a knowledge base's, then some that it has never seen."""

from collections.abc import Iterable

import numpy as np

from pyreason.arrays import Ints
from pyreason.kb.store import KnowledgeBase


class Nodes:
    def __init__(self, kb: KnowledgeBase, others: Iterable[str] = ()) -> None:
        self.kb = kb
        self.seen_count = len(kb.symbols)
        self.unseen = [text for text in dict.fromkeys(others) if kb.symbols.find(text) is None]
        self._unseen_ids = {text: node for node, text in enumerate(self.unseen, self.seen_count)}

    def __len__(self) -> int:
        return self.seen_count + len(self.unseen)

    def find(self, text: str) -> int | None:
        return self._unseen_ids[text] if text in self._unseen_ids else self.kb.symbols.find(text)

    def ids(self, texts: Iterable[str]) -> Ints:
        """-1 for a text that is no node."""
        return np.array([-1 if node is None else node for node in map(self.find, texts)], np.int64)

    def text(self, node: int) -> str:
        return self.kb.symbols.text(node) if node < self.seen_count else self.unseen[node - self.seen_count]

    def all_texts(self) -> list[str]:
        return [*self.kb.symbols.texts(range(self.seen_count)), *self.unseen]

    def texts(self, nodes: Ints) -> list[str]:
        return [self.text(node) for node in nodes.tolist()]
