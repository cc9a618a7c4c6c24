"""One stage of training under `transformers`' Trainer, which brings checkpoints, GPUs and several processes."""

import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import torch
from transformers import PrinterCallback, Trainer, TrainerCallback, TrainerControl, TrainerState, TrainingArguments

from pyreason.devices import best_device
from pyreason.distill.batches import Batcher
from pyreason.distill.network import Network
from pyreason.distill.settings import StudentSettings
from pyreason.progress import progress_bar

if TYPE_CHECKING:
    from tqdm import tqdm

_WHOLE = "whole"
_NEW_LAYERS_FASTER = 10
_MANY_QUESTIONS = 2000
_MOST_TOKENS = 4_000_000
_TOKENS_TIMES_WEIGHTS = 45 * 10**12


def training_arguments(folder: Path, settings: StudentSettings) -> TrainingArguments:
    """The rows of the data set are whole batches, already shuffled for all epochs."""
    return TrainingArguments(
        str(folder),
        per_device_train_batch_size=1,
        num_train_epochs=1,
        train_sampling_strategy="sequential",
        warmup_steps=0.1,
        save_steps=settings.checkpoint_steps,
        save_total_limit=2,
        seed=settings.seed,
        use_cpu=best_device().type == "cpu",
        logging_strategy="no",
        disable_tqdm=True,
        report_to="none",
        remove_unused_columns=False,
        ddp_find_unused_parameters=False,
    )


def train_stage(name: str, network: Network, batcher: Batcher, settings: StudentSettings, folder: Path) -> int:
    """Goes on from the last whole checkpoint in `folder`. Returns the number of lessons that were read."""
    # A second reading of many questions brings a student closer to its teacher, mistakes and all.
    epochs = settings.epochs or (1 if network.task == "choice" and len(batcher) >= _MANY_QUESTIONS else 2)
    tokens = settings.tokens or (sys.maxsize if settings.epochs else _usual_tokens(network))
    batches = batcher.shuffled(epochs, tokens, settings.seed)
    arguments, read = training_arguments(folder, settings), len({place for batch in batches for place in batch})
    if read < len(batcher) and arguments.process_index == 0:
        rows = f"a random {read:,} of the {len(batcher):,} rows from {name}"
        print(f"{tokens:,} tokens are enough for {rows}; to read all, give --epochs alone.", file=sys.stderr)
    steps = -(-len(batches) // arguments.world_size)
    with arguments.main_process_first(local=False):
        for unfinished in [each for each in folder.glob("checkpoint-*") if not (each / _WHOLE).exists()]:
            shutil.rmtree(unfinished)
    with progress_bar(f"learning from {name}", steps, "step") as bar:
        trainer = Trainer(
            network.to(arguments.device).rounded(for_training=True),
            arguments,
            data_collator=lambda rows: batcher.tensors([place for row in rows for place in row]),
            train_dataset=batches,
            optimizers=(_optimiser(network, settings.learning_rate), None),
            callbacks=[_Watcher(bar)],
        )
        trainer.remove_callback(PrinterCallback)
        trainer.train(resume_from_checkpoint=any(folder.glob("checkpoint-*")))
    return read


def _usual_tokens(network: Network) -> int:
    """About the same arithmetic for every encoder: a token costs in proportion to the weights that are no table."""
    tables = sum(part.weight.numel() for part in network.modules() if isinstance(part, torch.nn.Embedding))
    return min(_MOST_TOKENS, _TOKENS_TIMES_WEIGHTS // (sum(own.numel() for own in network.parameters()) - tables))


def _optimiser(network: Network, learning_rate: float) -> torch.optim.Optimizer:
    trained = [(name, own) for name, own in network.named_parameters() if own.requires_grad]
    pretrained = [own for name, own in trained if name.startswith("reader.model.")]
    new = [own for name, own in trained if not name.startswith("reader.model.")]
    groups: list[dict[str, Any]] = [{"params": new, "lr": _NEW_LAYERS_FASTER * learning_rate}, {"params": pretrained}]
    return torch.optim.AdamW(groups, learning_rate, weight_decay=0.1, fused=True)


class _Watcher(TrainerCallback):
    def __init__(self, bar: "tqdm[NoReturn]") -> None:
        self._bar = bar

    def on_step_end(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        if state.is_world_process_zero:
            self._bar.update(state.global_step - self._bar.n)

    def on_save(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        """The Trainer writes in place, and would resume from a checkpoint that a kill cut short."""
        with args.main_process_first(local=False):
            pass
        if state.is_world_process_zero:
            Path(str(args.output_dir), f"checkpoint-{state.global_step}", _WHOLE).touch()
