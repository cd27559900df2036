"""Where candidates come from. Each source gives a few resources, whatever the catalogue's size."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from lexicast_prefetch.catalogue.fingerprints import held_by
from lexicast_prefetch.catalogue.index import ANYWHERE, Facets
from lexicast_prefetch.catalogue.postings import Rows
from lexicast_prefetch.ranking import features as f
from lexicast_prefetch.ranking.situation import Cue, Situation, Wanted
from lexicast_shared import limits

Signal = tuple[Rows, NDArray[np.floating], int, float]
"""Rows, their strengths, the column that these add to, and a weight."""

NO_COLUMN = f.WIDTH
"""For a source that only puts candidates forward. The cues' columns follow it."""

_FADING = 0.7
_AHEAD, _BEHIND, _NEARBY, _SCANNED_FOR_UNSEEN, _UNLOCKED = 12, 6, 4, 40, 16
_INTERESTS_FOLLOWED, _ASSOCIATIONS_FOLLOWED, _OF_A_KEYWORD = 3, 2, 8
_SPARE = 10
_BY_DISTANCE = 1 / np.arange(1, limits.PAGE_ITEMS, dtype=np.float32)
_ONES = np.ones(limits.PAGE_ITEMS, np.float32)


def weak_point_cues(situation: Situation, wanted: Wanted) -> list[Cue]:
    cues = []
    for place, point in enumerate(situation.weak_points):
        reason = f"You missed {point.missed} of {point.answers} on {point.id}"
        if not point.missed:
            reason = f"Practises {point.id}, one of your weak points"
        cues.append(Cue(situation.finder.teaching(point.id, wanted.facets), 0.8**place, reason))
    return [cue for cue in cues if len(cue.matches.rows)]


def from_cues(situation: Situation, wanted: Wanted, cues: list[Cue]) -> Iterator[Signal]:
    for column, cue in enumerate(cues, NO_COLUMN + 1):
        rows, strengths = cue.matches
        count = wanted.limit + _SPARE
        if len(rows) > count:
            kept = np.flatnonzero(allowed(situation, wanted, rows, seen(situation, rows)))[:count]
            rows, strengths = rows[kept], strengths[kept]
        yield rows, strengths, column, 1.0


def from_recent(situation: Situation) -> Iterator[Signal]:
    finder, index = situation.finder, situation.finder.index
    order, recent = index.order, situation.interests.recent
    for place, (resource, around) in enumerate(zip(recent, situation.crowd.around, strict=True)):
        earlier, weight = place > 0, _FADING ** max(place - 1, 0)
        yield *around.next, f.NEXT[earlier], weight
        yield *around.soon, f.SOON[earlier], weight
        yield *around.before, f.BEFORE[earlier], weight
        if (row := index.active_row(resource)) is None:
            continue
        if earlier:
            yield _by_distance(order.after(row, _NEARBY), f.AHEAD[earlier], weight)
            yield _by_distance(order.before(row, _NEARBY // 2), f.BEHIND[earlier], weight)
            yield _by_distance(order.itself(row), f.RECENT, weight)
            continue
        yield *finder.alike(row), f.ALIKE, 1.0
        ahead = order.after(row, _SCANNED_FOR_UNSEEN)
        yield _by_distance(ahead[:_AHEAD], f.AHEAD[earlier])
        yield _by_distance(ahead[~seen(situation, ahead)][:_NEARBY], f.AHEAD_UNSEEN)
        yield _by_distance(order.before(row, _BEHIND), f.BEHIND[earlier])
        yield _by_distance(order.after_in_category(row, _NEARBY), f.AHEAD_IN_CATEGORY)
        yield *finder.building_on(resource, ANYWHERE).first(_UNLOCKED), f.UNLOCKED, 1.0


def from_keywords(
    situation: Situation, wanted: Wanted, interests: dict[str, float], associated: dict[str, float]
) -> Iterator[Signal]:
    finder, popularity = situation.finder, situation.crowd.popularity
    followed = list(interests)[:_INTERESTS_FOLLOWED]
    for keyword in followed:
        if keyword in situation.interests.searches:
            matches = finder.about(keyword, wanted.facets).first(wanted.limit + _SPARE)
            yield *matches, f.SEARCHED, interests[keyword]
    for keyword in followed + list(associated)[:_ASSOCIATIONS_FOLLOWED]:
        key = keyword, wanted.facets
        if (rows := popularity.favourites.get(key)) is None:
            rows = popularity.best_of(finder.tagged(*key).rows, _OF_A_KEYWORD)
            popularity.remember(key, rows)
        yield nominated(rows)


def from_everyone(situation: Situation) -> Iterator[Signal]:
    yield nominated(situation.crowd.popularity.leaders)
    if situation.level:
        at_level = situation.finder.pool(Facets.of(None, situation.level, None))
        yield nominated(situation.crowd.popularity.best_of(at_level[:200], _OF_A_KEYWORD))


def refill(situation: Situation, wanted: Wanted) -> Signal:
    """Enough for a whole list, if the catalogue has that many which are allowed."""
    interests = situation.interests
    barred = len(interests.completed if wanted.include_seen else interests.seen) // 8
    rows = situation.finder.pool(wanted.facets)[: barred + 4 * (wanted.limit + _SPARE)]
    rows = rows[allowed(situation, wanted, rows, seen(situation, rows))]
    return nominated(situation.crowd.popularity.best_of(rows, wanted.limit))


def nominated(rows: Rows) -> Signal:
    return rows, _ONES[: len(rows)], NO_COLUMN, 0.0


def seen(situation: Situation, rows: Rows) -> NDArray[np.bool_]:
    return held_by(situation.interests.seen, situation.finder.index.fingerprints.take(rows))


def allowed(
    situation: Situation, wanted: Wanted, rows: Rows, were_seen: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    index = situation.finder.index
    fits = index.within(rows, wanted.facets)
    if not wanted.include_seen:
        return fits & ~were_seen
    if wanted.open_resource in index.rows:
        fits &= rows != index.rows[wanted.open_resource]
    return fits & ~held_by(situation.interests.completed, index.fingerprints.take(rows))


def _by_distance(rows: Rows, column: int, weight: float = 1.0) -> Signal:
    return rows, _BY_DISTANCE[: len(rows)], column, weight
