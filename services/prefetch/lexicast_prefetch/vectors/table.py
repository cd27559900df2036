"""A table of word vectors."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]


class Table(NamedTuple):
    words: list[str]
    vectors: Matrix


def unit(vectors: Matrix) -> Matrix:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), np.float32)


def standardised(vectors: Matrix) -> Matrix:
    """Without the direction that all words share, and of length 1."""
    return unit(vectors - vectors.mean(axis=0))
