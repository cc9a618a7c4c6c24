"""Training the network that `pyreason.matching.calibrated` runs."""

import json

import torch
from labelled import weights_of

from pyreason.matching.alignment import Alignment
from pyreason.matching.calibrated import NETWORK_FILE, Comparer, network_inputs
from pyreason.matching.encoder import Encoder
from pyreason.matching.evidence import FEATURES
from pyreason.matching.settings import DEFAULT_ENCODER
from pyreason.matching.vectors import cosines

HIDDEN_UNITS = 24
STEPS = 600
DECAY = 1e-4


def write_network(pairs):
    encoder = Encoder(DEFAULT_ENCODER)
    weighed, inputs = examples(pairs, encoder)
    network = fitted(inputs, weighed)
    NETWORK_FILE.write_text(json.dumps(network | {"probe_cosines": encoder.probe_cosines}) + "\n", "utf-8")
    print(f"the network is trained on the {len(weighed):,} of {len(pairs):,} pairs that no rule decides")


def examples(pairs, encoder):
    """The pairs that reach the network, and its inputs for them."""
    comparer = Comparer()
    found = {pair: comparer.compare(*sorted(pair[2:])) for pair in pairs}
    weighed = [pair for pair in pairs if isinstance(found[pair], Alignment)]
    vectors = encoder.encode([text for pair in weighed for text in pair[2:]])
    return weighed, network_inputs([found[pair] for pair in weighed], cosines(vectors[::2], vectors[1::2]))


def fitted(inputs, pairs):
    """Weights keep the signs that `FEATURES` gives, which holds the network to sense where pairs are few."""
    torch.manual_seed(0)
    torch.set_num_threads(1)
    signs = torch.tensor([*FEATURES.values(), 1, 1])[:, None]
    centre, spread = inputs.mean(axis=0), inputs.std(axis=0) + 0.1
    scaled, targets = (
        torch.tensor((inputs - centre) / spread).float(),
        torch.tensor([float(pair.same) for pair in pairs]),
    )
    importance = torch.tensor(weights_of(pairs)).float()
    weights, biases = torch.randn(len(signs), HIDDEN_UNITS) * 0.1, torch.randn(HIDDEN_UNITS)
    outputs, offset = torch.full([HIDDEN_UNITS], 0.3), torch.zeros(())
    optimiser = torch.optim.Adam([part.requires_grad_() for part in (weights, biases, outputs, offset)], 0.02)
    for _ in range(STEPS):
        logits = torch.tanh(scaled @ weights + biases) @ outputs + offset
        loss = torch.nn.functional.binary_cross_entropy_with_logits(logits, targets, importance)
        optimiser.zero_grad()
        (loss + DECAY * (weights.square().sum() + outputs.square().sum())).backward()
        optimiser.step()
        with torch.no_grad():
            weights.masked_fill_(weights * signs < 0, 0)
            outputs.clamp_(min=0)
    unscaled = weights.detach().double().numpy() / spread[:, None]
    parts = {"weights": unscaled, "biases": biases.detach().numpy() - centre @ unscaled}
    parts |= {"outputs": outputs.detach().numpy(), "offset": offset.detach().numpy()}
    return {name: values.astype(float).round(4).tolist() for name, values in parts.items()}
