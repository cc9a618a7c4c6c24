"""A sequence-to-sequence model that proposes the tail of a fact, and its training on a knowledge base."""

import json
import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
from safetensors import SafetensorError

from pyreason.abduction.settings import GeneratorSettings
from pyreason.errors import InputError, SetupError
from pyreason.kb.store import KnowledgeBase
from pyreason.learning.model.tensors import device
from pyreason.progress import progress_bar

FORMAT_VERSION = 1
_STAMP = "pyreason-generator.json"
_PROPOSALS = 4
_BATCH = 32
_LONGEST_PROMPT, _LONGEST_TAIL = 64, 12
_LEARNING_RATE = 5e-4
_MOST_HELD_OUT = 256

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


@dataclass(frozen=True)
class GeneratorReport:
    """The losses are per token, on facts that were held out."""

    facts: int
    loss_before: float
    loss_after: float

    def __str__(self) -> str:
        losses = f"from {self.loss_before:.2f} to {self.loss_after:.2f}"
        return f"Trained on {self.facts:,} facts. The loss on held-out facts went {losses}."


class Generator:
    def __init__(self, name: str) -> None:
        stamp = Path(name, _STAMP)
        if stamp.is_file() and _stamp_in(Path(name)).get("version") != FORMAT_VERSION:
            raise InputError("this version of pyreason did not write it; train the generator again", stamp)
        self.name = name
        transformers.logging.disable_progress_bar()
        try:
            self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(name)
            self.model: Any = transformers.AutoModelForSeq2SeqLM.from_pretrained(name)
        except (OSError, ValueError, SafetensorError) as error:
            cause = str(error).strip().splitlines()[0]
            raise SetupError(f"{name} could not be loaded as a sequence-to-sequence model: {cause}") from error
        self.model.to(device())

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
        queries = [(kb.symbols.text(kb.heads[row]), kb.relation_of(row)) for row in rows]
        tails = self._tokens(kb.symbols.texts(kb.tails[list(rows)]), _LONGEST_TAIL)
        labels = tails.input_ids.masked_fill(tails.attention_mask == 0, -100)
        return self.model(**self._prompts(queries), labels=labels).loss

    def _prompts(self, queries: Sequence[tuple[str, str]]) -> Any:
        asked = (_QUESTIONS.get(relation, f"{relation.replace('_', ' ')}?") for _, relation in queries)
        return self._tokens([f"{own} {head}." for own, (head, _) in zip(asked, queries, strict=True)], _LONGEST_PROMPT)

    def _tokens(self, texts: list[str], most: int) -> Any:
        tokens = self.tokenizer(texts, padding=True, truncation=True, max_length=most, return_tensors="pt")
        return tokens.to(self.model.device)


def train_generator(kb: KnowledgeBase, folder: str | os.PathLike[str], settings: GeneratorSettings) -> GeneratorReport:
    """On ATOMIC's nine relations, which are those that questions ask for, or else on all."""
    target = Path(folder).resolve()
    if target.is_file():
        raise InputError("is a file, but a generator is a folder", folder)
    for other in sorted({entry.name for entry in target.glob("*")} - set(_stamp_in(target).get("files", ()))):
        raise InputError(f"holds {other}, which is not a generator's and would be lost; name a new folder", folder)
    asked = [row for name in _QUESTIONS for row in kb.relations.get(name, ())]
    rows = np.random.default_rng(settings.seed).permutation(asked or len(kb)).tolist()
    if len(rows) < 2:
        raise InputError("there are too few facts to train on; name a knowledge base with --kb")
    count = min(_MOST_HELD_OUT, max(1, len(rows) // 10))
    held_out, trained = rows[:count], rows[count : count + settings.facts]
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=f".{target.name}.") as scratch:
        generator, fresh = Generator(settings.base), Path(scratch, "new")
        before = _held_out_loss(generator, kb, held_out)
        with torch.random.fork_rng():
            torch.manual_seed(settings.seed)
            _fit(generator, kb, trained * settings.epochs)
        generator.model.save_pretrained(fresh)
        generator.tokenizer.save_pretrained(fresh)
        files = [_STAMP, *sorted(entry.name for entry in fresh.iterdir())]
        (fresh / _STAMP).write_text(json.dumps({"version": FORMAT_VERSION, "files": files}))
        if target.exists():
            target.rename(Path(scratch, "old"))
        fresh.rename(target)
    return GeneratorReport(len(trained), before, _held_out_loss(generator, kb, held_out))


def _fit(generator: Generator, kb: KnowledgeBase, rows: list[int]) -> None:
    starts = range(0, len(rows), _BATCH)
    optimiser = torch.optim.AdamW(generator.model.parameters(), _LEARNING_RATE, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.05, len(starts))
    generator.model.train()
    with progress_bar("training", len(rows), "fact") as bar:
        for start in starts:
            torch.autograd.backward(generator.loss(kb, batch := rows[start : start + _BATCH]))
            torch.nn.utils.clip_grad_norm_(generator.model.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
            bar.update(len(batch))
    generator.model.eval()


@torch.no_grad()
def _held_out_loss(generator: Generator, kb: KnowledgeBase, rows: list[int]) -> float:
    starts = range(0, len(rows), _BATCH)
    return float(np.mean([generator.loss(kb, rows[start : start + _BATCH]).item() for start in starts]))


def _stamp_in(folder: Path) -> dict[str, Any]:
    """Empty if it is missing or damaged."""
    try:
        return dict(json.loads((folder / _STAMP).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}
