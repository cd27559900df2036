"""Turns logits into a label and a confidence, and learns when to answer `Other` instead."""

import numpy as np
from numpy.typing import NDArray

from lexicast_prefetch.classifier.stored import Rejection
from lexicast_prefetch.evaluation.scores import MacroF1
from lexicast_prefetch.vectors.table import Matrix

_FEWEST_TO_CALIBRATE = 30
_FEWEST_OTHERS = 10
_TEMPERATURES = np.geomspace(0.15, 2.5, 31)
_THRESHOLDS = np.linspace(0.02, 0.9, 45)
_HIGHEST_UNPROVEN = 0.4
_SMOOTHED_OVER = 7
_OTHER_WINS_BY = 2


def probabilities(logits: Matrix, temperature: float) -> Matrix:
    odds = np.exp((logits - logits.max(axis=1, keepdims=True)) / temperature)
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def decide(logits: Matrix, rejection: Rejection) -> tuple[NDArray[np.intp], Matrix]:
    """Each text's label, where 0 is `Other`, and the chance of its likeliest label but `Other`."""
    chances = probabilities(logits, rejection.temperature)
    best = chances[:, 1:].max(axis=1)
    fits = best >= np.maximum(rejection.threshold, chances[:, 0] / _OTHER_WINS_BY)
    return (chances[:, 1:].argmax(axis=1) + 1) * fits, best


def weights_of(truth: NDArray[np.intp], other_share: float) -> NDArray[np.float64]:
    """People label few texts `Other`, so those are weighted up to the share expected in use."""
    others = int((truth == 0).sum())
    wanted = other_share / (1 - other_share) * (len(truth) - others)
    return np.where(truth == 0, max(1, wanted / others) if others >= _FEWEST_OTHERS else 1.0, 1.0)


def fit_rejection(
    logits: Matrix, truth: NDArray[np.intp], labels: list[str], other_share: float
) -> Rejection:
    """From held-out texts."""
    if np.count_nonzero(truth) < _FEWEST_TO_CALIBRATE:
        # The more categories, the more thinly an uncalibrated network spreads its chances.
        return Rejection(1.0, _HIGHEST_UNPROVEN * min(1, 4 / (len(labels) - 1)) ** 0.5)

    def log_loss(temperature: float) -> float:
        given = probabilities(logits, temperature)[np.arange(len(truth)), truth]
        return float(-np.log(given + 1e-9).mean())

    temperature = float(min(_TEMPERATURES, key=log_loss))
    score, weights = MacroF1(labels, truth), weights_of(truth, other_share)
    scores = [score(decide(logits, Rejection(temperature, t))[0], weights) for t in _THRESHOLDS]
    padded = np.pad(scores, _SMOOTHED_OVER // 2, mode="edge")
    smoothed = np.convolve(padded, np.ones(_SMOOTHED_OVER), "valid")
    # Where nothing is lost by it, the higher threshold is the safer one.
    best = np.flatnonzero(smoothed >= smoothed.max() - 1e-9)[-1]
    threshold = float(_THRESHOLDS[best])
    if (truth == 0).sum() < _FEWEST_OTHERS:
        threshold = min(threshold, _HIGHEST_UNPROVEN)
    return Rejection(temperature, threshold)
