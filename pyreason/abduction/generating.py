"""A sequence-to-sequence model that proposes the tail of a fact."""

import json
from collections.abc import Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

import torch
import transformers

from pyreason.arrays import Ints
from pyreason.devices import best_device
from pyreason.errors import InputError
from pyreason.kb.store import KnowledgeBase
from pyreason.kb.swapping import standing
from pyreason.pretrained import loading

FORMAT_VERSION = 1
STAMP = "pyreason-generator.json"
_PROPOSALS = 4
_BATCH = 32
_LONGEST_PROMPT, _LONGEST_TAIL = 64, 12

# In plain English, so that a model that was never trained here has a chance too.
_QUESTIONS = MappingProxyType(
    {
        "x_attr": "How would you describe this person?",
        "x_effect": "What happens to this person?",
        "x_intent": "Why did this person do it?",
        "x_need": "What did this person need to do before?",
        "x_react": "How does this person feel?",
        "x_want": "What does this person want next?",
        "o_effect": "What happens to the others?",
        "o_react": "How do the others feel?",
        "o_want": "What do the others want next?",
    }
)


class Proposal(NamedTuple):
    """`probability` is the model's for a token of the tail, as a geometric mean."""

    tail: str
    probability: float


class Generator:
    def __init__(self, name: str) -> None:
        self.name, folder = name, standing(Path(name), beside(Path(name), "old"))
        if (folder / STAMP).is_file() and stamp_in(folder).get("version") != FORMAT_VERSION:
            raise InputError("this version of pyreason did not write it; train the generator again", folder / STAMP)
        source = str(folder) if folder.is_dir() else name
        with loading(source, "sequence-to-sequence model") as is_local:
            self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(source, local_files_only=is_local)
            self.model: Any = transformers.AutoModelForSeq2SeqLM.from_pretrained(source, local_files_only=is_local)
        self.model.to(best_device())

    def propose(self, queries: Sequence[tuple[str, str]]) -> list[list[Proposal]]:
        """The likeliest tails for each head and relation."""
        order = sorted(range(len(queries)), key=lambda place: len(queries[place][0]))
        found: list[list[Proposal]] = [[] for _ in queries]
        for start in range(0, len(order), _BATCH):
            places = order[start : start + _BATCH]
            beams = self.model.generate(
                **self._prompts([queries[place] for place in places]),
                num_beams=_PROPOSALS,
                num_return_sequences=_PROPOSALS,
                max_new_tokens=_LONGEST_TAIL,
                do_sample=False,
                early_stopping=True,
                output_scores=True,
                return_dict_in_generate=True,
            )
            tails = self.tokenizer.batch_decode(beams.sequences, skip_special_tokens=True)
            for beam, (tail, probability) in enumerate(zip(tails, beams.sequences_scores.exp().tolist(), strict=True)):
                if tail.strip():
                    found[places[beam // _PROPOSALS]].append(Proposal(tail.strip(), probability))
        return found

    def loss(self, kb: KnowledgeBase, rows: Sequence[int]) -> torch.Tensor:
        prompts, tails = self._facts(kb, rows)
        return self.model(**prompts, labels=tails.input_ids.masked_fill(tails.attention_mask == 0, -100)).loss

    def token_counts(self, kb: KnowledgeBase, rows: Sequence[int]) -> list[Ints]:
        """Of each fact's prompt, and of its tail."""
        return [tokens.attention_mask.sum(1).cpu().numpy() for tokens in self._facts(kb, rows)]

    def _facts(self, kb: KnowledgeBase, rows: Sequence[int]) -> tuple[Any, Any]:
        queries = [(kb.symbols.text(kb.heads[row]), kb.relation_of(row)) for row in rows]
        return self._prompts(queries), self._tokens(kb.symbols.texts(kb.tails[list(rows)]), _LONGEST_TAIL)

    def _prompts(self, queries: Sequence[tuple[str, str]]) -> Any:
        asked = (_QUESTIONS.get(relation, f"{relation.replace('_', ' ')}?") for _, relation in queries)
        return self._tokens([f"{own} {head}." for own, (head, _) in zip(asked, queries, strict=True)], _LONGEST_PROMPT)

    def _tokens(self, texts: list[str], most: int) -> Any:
        tokens = self.tokenizer(texts, padding=True, truncation=True, max_length=most, return_tensors="pt")
        return tokens.to(self.model.device)


def beside(folder: Path, role: str) -> Path:
    """A hidden neighbour of a generator's folder, for the time that it is replaced."""
    target = folder.resolve()
    return target.parent / f".{target.name}.{role}"


def stamp_in(folder: Path) -> dict[str, Any]:
    """Empty if it is missing or damaged."""
    try:
        return dict(json.loads((folder / STAMP).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}
