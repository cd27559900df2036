"""Fits the ranker, by the cross-entropy of the resource that was opened among its candidates."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from scipy.special import softmax
from threadpoolctl import threadpool_limits
from torch import nn

from lexicast_prefetch.ranking.examples import Example, features_of
from lexicast_prefetch.ranking.features import FEATURES, PRIORS, WIDTH
from lexicast_prefetch.ranking.network import Ranker, Weights

FEWEST_EXAMPLES = 100
_MEMBERS = 4
_UNITS = 24
_BATCH = 64
_EPOCHS = 10
_FEWEST_STEPS, _MOST_STEPS = 200, 1_500
_LEARNING_RATE = 0.02
# The pull towards the priors is worth a fixed number of examples, so a long log outweighs it.
_PULL = 10.0
_SMALLEST_SPREAD = 0.1
_MEASURED_ON = 2_000


class _Members(nn.Module):
    """Several small networks, trained side by side and then averaged into one."""

    def __init__(self, varied: torch.Tensor) -> None:
        super().__init__()
        self.linear = nn.Parameter(torch.zeros(WIDTH, _MEMBERS))
        # A feature that the log never shows gets no gradient, so it keeps exactly its prior.
        start = torch.randn(WIDTH, _MEMBERS * _UNITS) * varied[:, None] / math.sqrt(3 * WIDTH)
        self.hidden = nn.Parameter(start)
        self.biases = nn.Parameter(torch.zeros(_MEMBERS * _UNITS))
        self.outputs = nn.Parameter(0.1 * torch.randn(_MEMBERS * _UNITS))

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        hidden = torch.addmm(self.biases, inputs, self.hidden).relu_()
        by_member = torch.eye(_MEMBERS).repeat_interleave(_UNITS, dim=0) * self.outputs[:, None]
        return inputs @ self.linear + hidden @ by_member


def fit(examples: Sequence[Example], seed: int) -> Weights:
    if len(examples) < FEWEST_EXAMPLES:
        return Weights()
    with threadpool_limits(1):  # as quick as two, and the result is the same on any number of cores
        return _descend(examples, seed)


def _descend(examples: Sequence[Example], seed: int) -> Weights:
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    some = examples[:: len(examples) // _MEASURED_ON + 1]
    measured = torch.from_numpy(features_of(some))
    means, spreads = measured.mean(0), measured.std(0)
    scales = (spreads > 0) / spreads.clamp(min=_SMALLEST_SPREAD)
    members, priors = _Members(spreads > 0), torch.from_numpy(PRIORS)
    steps = min(max(_EPOCHS * len(examples) // _BATCH, _FEWEST_STEPS), _MOST_STEPS)
    adam = torch.optim.Adam(members.parameters(), weight_decay=_PULL / len(examples))
    schedule = torch.optim.lr_scheduler.OneCycleLR(adam, _LEARNING_RATE, steps)
    for _ in range(steps):
        batch = [examples[at] for at in random.integers(len(examples), size=_BATCH)]
        features = torch.from_numpy(features_of(batch))
        logits = members((features - means) * scales) + (features @ priors)[:, None]
        lengths = torch.tensor([each.rows for each in batch])
        chosen = lengths.cumsum(0) - lengths + torch.tensor([each.chosen for each in batch])
        lists = nn.utils.rnn.pad_sequence(logits.split(lengths.tolist()), True, -math.inf)
        adam.zero_grad()
        (lists.logsumexp(1) - logits[chosen]).mean(0).sum().backward()
        adam.step()
        schedule.step()
    with torch.no_grad():
        hidden = members.hidden * scales[:, None]
        linear = priors + members.linear.mean(1) * scales
        inputs = torch.column_stack((linear, hidden)).tolist()
        return Weights(
            {each.name: row for each, row in zip(FEATURES, inputs, strict=True)},
            (members.biases - means @ hidden).tolist(),
            (members.outputs / _MEMBERS).tolist(),
        )


def log_loss(weights: Weights, examples: Sequence[Example]) -> float:
    ranker = Ranker(weights)
    chances = [
        softmax(ranker.logits(features_of([each])).astype(float))[each.chosen] for each in examples
    ]
    return float(-np.log(np.maximum(chances, 1e-12)).mean())
