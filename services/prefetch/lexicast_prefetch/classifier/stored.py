"""A trained classifier as plain data, the same for any device. Reading it needs no torch."""

from typing import Any, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from lexicast_prefetch.classifier.idis import CategoryTerms


class Shape(msgspec.Struct, frozen=True):
    dimensions: int
    labels: int
    members: int
    widths: tuple[int, ...]
    filters: int
    activation: Literal["relu", "morlet", "tanh"]
    segments: tuple[int, ...]
    positions: bool
    category_keywords: bool
    subwords: bool
    entity_features: bool


class Array(msgspec.Struct):
    shape: tuple[int, ...]
    type: Literal["<f4", "i1"]
    scale: float
    data: bytes

    @classmethod
    def exact(cls, values: NDArray[Any]) -> "Array":
        return cls(values.shape, "<f4", 1.0, values.astype("<f4").tobytes())

    @classmethod
    def rounded(cls, values: NDArray[Any]) -> "Array":
        """To a byte each."""
        scale = float(np.abs(values).max()) / 127
        return cls(values.shape, "i1", scale, np.rint(values / scale).astype("i1").tobytes())

    def raw(self) -> NDArray[Any]:
        return np.frombuffer(self.data, self.type).reshape(self.shape)

    def values(self) -> NDArray[np.float32]:
        return np.asarray(self.raw() * np.float32(self.scale), np.float32)


class Rejection(msgspec.Struct):
    temperature: float = 1.0
    threshold: float = 0.0
    """A text whose best label is less likely than this is `Other`."""


class Trained(msgspec.Struct):
    labels: list[str]
    """`Other` comes first."""
    words: list[str]
    category_terms: CategoryTerms
    shape: Shape
    weights: dict[str, Array]
    rejection: Rejection = msgspec.field(default_factory=Rejection)
