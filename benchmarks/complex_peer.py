"""Trains PyKEEN's ComplEx for some CPU seconds on the facts of an .npz file, and writes its vectors over that file."""

import sys
import time

import numpy as np
import torch
from pykeen.losses import NSSALoss
from pykeen.models import ComplEx
from pykeen.training import SLCWATrainingLoop, TrainingCallback
from pykeen.triples import CoreTriplesFactory


class Deadline(TrainingCallback):
    """Ends training with the epoch in which the time runs out."""

    def __init__(self, seconds):
        super().__init__()
        self.end, self.epochs = time.process_time() + seconds, 0

    def post_epoch(self, epoch, epoch_loss, **others):
        self.epochs = epoch
        self.training_loop._should_stop = time.process_time() > self.end


def main(file, seconds):
    triples = CoreTriplesFactory.create(torch.as_tensor(np.load(file)["facts"]))
    model = ComplEx(
        triples_factory=triples,
        embedding_dim=64,
        loss=NSSALoss(margin=0, adversarial_temperature=1),
        entity_initializer=small,
        regularizer_kwargs={"weight": 0.01, "p": 2, "normalize": True},
        random_seed=0,
    )
    loop = SLCWATrainingLoop(
        model=model,
        triples_factory=triples,
        optimizer=torch.optim.Adam(model.parameters(), 0.01, fused=True),
        negative_sampler_kwargs={"num_negs_per_pos": 16},
    )
    deadline = Deadline(float(seconds))
    loop.train(triples, num_epochs=10_000, batch_size=2048, callbacks=deadline, use_tqdm=False)
    tables = (
        own[0](indices=None).detach().numpy() for own in (model.entity_representations, model.relation_representations)
    )
    np.savez(file, **dict(zip(("nodes", "relations"), tables, strict=True)))
    print(f"{deadline.epochs} epochs")


def small(tensor):
    return torch.nn.init.normal_(tensor, std=0.05)


if __name__ == "__main__":
    main(*sys.argv[1:])
