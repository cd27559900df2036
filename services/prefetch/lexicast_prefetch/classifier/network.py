"""The convolutional network. Its members are small networks side by side, which vote."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from lexicast_prefetch.classifier.stored import Shape

_POSITION_SIZE = 16
_FARTHEST = 20
_ENTITY_UNITS = 384
_VECTOR_SPREAD = 0.5
_DIMENSION_DROPOUT = 0.2
_FEATURE_DROPOUT = 0.3
_BELOW_ANY_ACTIVATION = -2.0
# The wavelet peaks at 0, where every maximum would be 1 and nothing would be learnt.
_MORLET_BIAS = -1.5


class Batch(NamedTuple):
    rows: Tensor
    """The vector rows of every term of every sentence, end to end."""
    starts: Tensor
    """Where each term's rows start. Padding has none."""
    present: Tensor
    """By sentence and place: false for padding."""
    entities: Tensor


def morlet(x: Tensor) -> Tensor:
    return torch.cos(1.75 * x) * torch.exp(-x * x / 2)


_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": torch.relu,
    "morlet": morlet,
    "tanh": torch.tanh,
}


def pool(features: Tensor, present: Tensor, segment: int) -> Tensor:
    """The mean of each segment's maximum, so that any length fits one layer. 0 is one segment.

    `features` is by sentence, place and filter, and must be lowest where it is padding.
    """
    if not segment:
        return features.max(1).values
    maxima = functional.max_pool2d(features[:, None], (segment, 1), ceil_mode=True)[:, 0]
    real = present[:, ::segment, None]
    return (maxima * real).sum(1) / real.sum(1)


class Network(nn.Module):
    def __init__(self, shape: Shape, vectors: Tensor, word_dropout: float = 0) -> None:
        super().__init__()
        self.shape = shape
        self._word_dropout = word_dropout
        self.vectors = nn.Parameter(vectors)
        members, inputs = shape.members, shape.dimensions
        if shape.positions:
            self.positions = nn.Parameter(torch.randn(2, 2 * _FARTHEST + 1, _POSITION_SIZE))
            inputs += 2 * _POSITION_SIZE
        self.filters = nn.ModuleList(
            nn.Linear(width * inputs, members * shape.filters) for width in shape.widths
        )
        for layer in self.filters if shape.activation == "morlet" else ():
            nn.init.constant_(layer.get_parameter("bias"), _MORLET_BIAS)
        filters = len(shape.widths) * shape.filters
        features = len(shape.segments) * filters
        if shape.entity_features:
            self.entity_pair = nn.Linear(2 * shape.dimensions, members * _ENTITY_UNITS)
            features += filters + _ENTITY_UNITS
        self.output = nn.Parameter(
            torch.randn(members, features, shape.labels) / (3 * features) ** 0.5
        )
        self.bias = nn.Parameter(torch.zeros(members, 1, shape.labels))

    def forward(self, batch: Batch) -> Tensor:
        """Logits by member, sentence and label."""
        shape, present = self.shape, batch.present
        words = self._words(batch)
        convolved = self._convolved(words, batch)
        flat = convolved.flatten(2).masked_fill(~present[..., None], _BELOW_ANY_ACTIVATION)
        features = [pool(flat, present, segment) for segment in shape.segments]
        if shape.entity_features:
            features += self._entity_features(words, flat, batch)
        joined = torch.cat([each.view(len(words), shape.members, -1) for each in features], 2)
        if self.training:
            joined = functional.dropout(joined, _FEATURE_DROPOUT)
        return torch.baddbmm(self.bias, joined.transpose(0, 1), self.output).float()

    def _words(self, batch: Batch) -> Tensor:
        summed = functional.embedding_bag(
            batch.rows, self.vectors, batch.starts, mode="sum", sparse=True
        )
        length = _VECTOR_SPREAD * self.shape.dimensions**0.5
        words: Tensor = summed * (length / summed.norm(dim=1, keepdim=True).clamp(1e-3))
        words = words.view(*batch.present.shape, -1)
        if self.training:
            words = words * (torch.rand_like(words[..., :1]) >= self._word_dropout)
            words = words * functional.dropout(torch.ones_like(words[:, :1]), _DIMENSION_DROPOUT)
        return words

    def _convolved(self, words: Tensor, batch: Batch) -> Tensor:
        """By sentence, place, member and filter."""
        shape, (count, places) = self.shape, batch.present.shape
        if shape.positions:
            distances = torch.arange(places, device=words.device) - batch.entities.T[..., None]
            rows = distances.clamp(-_FARTHEST, _FARTHEST) + _FARTHEST
            to_each = map(functional.embedding, rows, self.positions)
            words = torch.cat([words, *to_each], 2) * batch.present[..., None]
        if torch.is_autocast_enabled(words.device.type):
            words = words.bfloat16()  # once, and not after each copy below
        margin = max(shape.widths) // 2
        padded = functional.pad(words, (0, 0, margin, margin))
        outputs = []
        for width, filters in zip(shape.widths, self.filters, strict=True):
            first = margin - (width - 1) // 2
            windows = torch.cat(
                [padded[:, at : at + places] for at in range(first, first + width)], 2
            )
            outputs.append(filters(windows).view(count, places, shape.members, -1))
        return _ACTIVATIONS[shape.activation](torch.cat(outputs, 3))

    def _entity_features(self, words: Tensor, flat: Tensor, batch: Batch) -> list[Tensor]:
        """What the filters saw from one entity to the other, and the two entities together."""
        places = torch.arange(words.shape[1], device=words.device)
        first, last = batch.entities.aminmax(dim=1, keepdim=True)
        outside = ((places < first) | (places > last))[..., None]
        pair = words.take_along_dim(batch.entities[..., None], 1).flatten(1)
        between = flat.masked_fill(outside, _BELOW_ANY_ACTIVATION).max(1).values
        return [between, torch.relu(self.entity_pair(pair))]
