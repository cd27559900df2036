"""Says why each resource is listed: the needs that it meets, then what weighed most for it."""

import numpy as np
from numpy.typing import NDArray

from lexicast_prefetch.catalogue.index import Listing
from lexicast_prefetch.ranking import features as f
from lexicast_prefetch.ranking.candidates import Candidates
from lexicast_prefetch.ranking.features import FEATURES
from lexicast_prefetch.ranking.network import Ranker
from lexicast_prefetch.ranking.situation import Situation

LAST_RESORT = "From the catalogue"
POPULAR = FEATURES[f.POPULAR].reason
_SHOWN = 3
_LEAST_SHARE = 0.2
_LEAST_MATCH = 0.02

_REASONS = list(dict.fromkeys(each.reason for each in FEATURES if each.reason))
_REASON_OF = np.array([[each.reason == r for r in _REASONS] for each in FEATURES], np.float32)
_BY_POSITION = {reason for reason in _REASONS if "in the course" in reason}
_BY_OTHERS = np.array([reason.startswith(("Others", "Popular")) for reason in _REASONS])
_TELLING_FROM = np.array([each.telling_from for each in FEATURES], np.float32)


def reasons_for(
    situation: Situation,
    ranker: Ranker,
    candidates: Candidates,
    best: NDArray[np.intp],
    listings: list[Listing],
) -> list[list[str]]:
    features = candidates.features.take(best, axis=0)
    weights = (ranker.contributions(features) * (features >= _TELLING_FROM)) @ _REASON_OF
    if (seen := features[:, f.SEEN]).any():  # its counts may be of this learner alone
        weights[np.ix_(seen > 0, _BY_OTHERS)] = 0
    leading = (-weights).argsort(axis=1)[:, :_SHOWN].tolist()
    latest = situation.latest()
    all_reasons = []
    for listing, reasons, weight, places in zip(
        listings, _needs_met(candidates, best), weights.tolist(), leading, strict=True
    ):
        floor = max(_LEAST_SHARE * weight[places[0]], 0)
        for at in places:
            if weight[at] > floor and (
                reason := _worded(_REASONS[at], latest, listing, candidates)
            ):
                reasons.append(reason)
        all_reasons.append(reasons[:_SHOWN] or [LAST_RESORT])
    return all_reasons


def _worded(reason: str, latest: Listing | None, listing: Listing, candidates: Candidates) -> str:
    """Empty where it would not be true."""
    if reason in _BY_POSITION and not (latest and latest.has_position and listing.has_position):
        return ""
    if "{" not in reason:
        return reason
    if "{title}" in reason:
        return reason.format(title=latest.title if latest else "your last resource")
    wanted = [*candidates.interests, *(latest.keywords if latest else ())]
    for keyword in wanted if "{interest}" in reason else candidates.associated:
        if keyword in listing.keywords:
            return reason.format(interest=keyword, associated=keyword)
    return ""


def _needs_met(candidates: Candidates, best: NDArray[np.intp]) -> list[list[str]]:
    """For each, the first cue of each kind that it meets."""
    cues = candidates.cues
    met: list[dict[str, str]] = [{} for _ in range(len(best))]
    if cues:
        weighed = candidates.cue_strengths[best] * [cue.weight for cue in cues]
        for place, at in np.argwhere(weighed > _LEAST_MATCH).tolist():
            met[place].setdefault(cues[at].kind, cues[at].reason)
    return [list(reasons.values()) for reasons in met]
