"""Trains PyKEEN's ComplEx for some CPU seconds on the facts of an .npz file, and writes its vectors over that file.

They are kept from several epochs, since ComplEx soon overfits a sparse graph.
"""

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
        self.end, self.kept = time.process_time() + seconds, []

    def post_epoch(self, epoch, epoch_loss, **others):
        self.training_loop._should_stop = is_last = time.process_time() > self.end
        if is_last or epoch in (2, 4, 8, 16):
            tables = self.model.entity_representations, self.model.relation_representations
            self.kept.append((epoch, *(own[0](indices=None).detach().numpy().copy() for own in tables)))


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
    np.savez(file, **dict(zip(("epochs", "nodes", "relations"), zip(*deadline.kept, strict=True), strict=True)))


def small(tensor):
    return torch.nn.init.normal_(tensor, std=0.05)


if __name__ == "__main__":
    main(*sys.argv[1:])
