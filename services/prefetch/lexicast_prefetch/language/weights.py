"""Keywords with weights."""

from collections.abc import Mapping


def heaviest(weights: Mapping[str, float], count: int) -> dict[str, float]:
    """Heaviest first; of equals, the earlier."""
    best = sorted(weights, key=weights.__getitem__, reverse=True)[:count]
    return {keyword: weights[keyword] for keyword in best}
