"""The networks that steer the beam: what matches what, and which relation to follow next."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from pyreason.learning.settings import MAX_DEPTH, Predictor

_WIDTH = 64


class Neighbourhoods(NamedTuple):
    """Star graphs: leaf `i` hangs from `centres[owners[i]]` by `links[i]`."""

    centres: Tensor
    leaves: Tensor
    owners: Tensor
    links: Tensor


class Guide(nn.Module):
    def __init__(self, dimension: int, link_count: int, predictor: Predictor) -> None:
        super().__init__()
        self.tuning = nn.Linear(dimension, _WIDTH, bias=False)
        self.matching = nn.Parameter(torch.tensor([4.0, 4.0, -6.0]))
        self.asked = nn.Embedding(link_count, _WIDTH)
        self.last = nn.Embedding(link_count + 1, _WIDTH)
        self.step = nn.Embedding(MAX_DEPTH, _WIDTH)
        self.convolution = GraphConvolution(link_count) if predictor == "gcn" else None
        inputs = (3 if self.convolution is None else 5) * _WIDTH
        self.blocks = nn.Sequential(nn.Linear(inputs, 128), nn.ReLU(), nn.Linear(128, 128), nn.ReLU())
        self.output = nn.Linear(128, 2 * link_count)
        nn.init.constant_(self.output.bias, -3)

    def represented(self, vectors: Tensor) -> Tensor:
        return functional.normalize(self.tuning(vectors), dim=-1)

    def match_scores(self, left: Tensor, right: Tensor, cosines: Tensor) -> Tensor:
        """From the tuned vectors and the encoder's own cosine."""
        return torch.sigmoid(self.matching[0] * (left * right).sum(-1) + self.matching[1] * cosines + self.matching[2])

    def next_links(self, asked: Tensor, last: Tensor, step: int, around: Neighbourhoods) -> Tensor:
        """For each state and link, two logits: that the link leads on toward an answer, and that it ends at one."""
        parts = [self.asked(asked), self.last(last), self.step.weight[step].expand(len(asked), -1)]
        if self.convolution is not None:
            parts += [self.convolution(around), around.centres * _WIDTH**0.5]
        return self.output(self.blocks(torch.cat(parts, 1))).view(-1, 2)


class GraphConvolution(nn.Module):
    """Two layers that each average a node with its neighbours, then a mean over the graph and a feed-forward layer."""

    def __init__(self, link_count: int) -> None:
        super().__init__()
        self.links = nn.Embedding(link_count, _WIDTH)
        self.layers = nn.ModuleList(nn.Linear(_WIDTH, _WIDTH) for _ in range(2))
        self.summary = nn.Sequential(nn.Linear(_WIDTH, _WIDTH), nn.ReLU())

    def forward(self, graphs: Neighbourhoods) -> Tensor:
        centres, leaves = graphs.centres * _WIDTH**0.5, graphs.leaves * _WIDTH**0.5 + self.links(graphs.links)
        sizes = 1 + torch.bincount(graphs.owners, minlength=len(centres))[:, None]
        for layer in self.layers:
            means = centres.index_add(0, graphs.owners, leaves) / sizes
            leaves = layer((leaves + centres.index_select(0, graphs.owners)) / 2).relu()
            centres = layer(means).relu()
        return self.summary(centres.index_add(0, graphs.owners, leaves) / sizes)
