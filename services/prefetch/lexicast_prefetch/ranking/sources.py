"""Where candidates come from. Each source gives a few resources, whatever the catalogue's size."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from lexicast_prefetch.associations.tastes import Affinities
from lexicast_prefetch.catalogue.arrays import Rows, highest
from lexicast_prefetch.catalogue.finder import Finder
from lexicast_prefetch.catalogue.fingerprints import held_by, size_of
from lexicast_prefetch.catalogue.index import ANYWHERE, Facets
from lexicast_prefetch.ranking import features as f
from lexicast_prefetch.ranking.situation import Cue, Situation, Wanted
from lexicast_shared import limits

Signal = tuple[Rows, NDArray[np.floating], int, float]
"""Rows, their strengths, the column that these add to, and a weight."""

NO_COLUMN = f.WIDTH
"""For a source that only puts candidates forward."""

_FADING = 0.7
_AHEAD, _BEHIND, _NEARBY, _SCANNED_FOR_UNSEEN, _UNLOCKED = 12, 6, 4, 40, 16
_INTERESTS_FOLLOWED, _ASSOCIATIONS_FOLLOWED, _OF_A_KEYWORD = 3, 2, 8
_SCANNED_AT_A_LEVEL = 1_000
_BY_TASTE = 20
_SPARE = 10
_BY_DISTANCE = 1 / np.arange(1, limits.PAGE_ITEMS, dtype=np.float32)
_ONES = np.ones(limits.PAGE_ITEMS, np.float32)


def weak_point_cues(situation: Situation, wanted: Wanted) -> list[Cue]:
    cues = []
    for place, point in enumerate(situation.weak_points):
        reason = f"You missed {point.missed} of {point.answers} on {point.id}"
        if not point.missed:
            reason = f"Practises {point.id}, one of your weak points"
        matches = situation.finder.teaching(point.id, wanted.facets)
        cues.append(Cue(matches, 0.8**place, reason, "weak point"))
    return [cue for cue in cues if len(cue.matches.rows)]


def from_cues(situation: Situation, wanted: Wanted, cues: list[Cue]) -> Iterator[Signal]:
    count = wanted.limit + _SPARE
    for rows in (cue.matches.rows for cue in cues):
        if len(rows) > count:
            rows = rows[allowed(situation, wanted, rows, seen(situation, rows))]
        yield nominated(rows[:count])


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
        tagged = partial(_tagged, finder, keyword, wanted.facets)
        yield nominated(popularity.favourites((keyword, wanted.facets), tagged, _OF_A_KEYWORD))


def from_taste(affinities: Affinities | None) -> Iterator[Signal]:
    if affinities:
        together = affinities.scores[0, :-1] + affinities.scores[1, :-1]
        best = highest(together, _BY_TASTE)
        yield nominated(affinities.rows.take(best[together.take(best) > 0]))


def from_profile(situation: Situation) -> Iterator[Signal]:
    if situation.interests.bookmarks:
        yield _by_distance(_bookmarked(situation), f.BOOKMARKED)
    if level := situation.level:
        at_level = situation.finder.pool(Facets.of(None, level, None))[:_SCANNED_AT_A_LEVEL]
        yield nominated(
            situation.crowd.popularity.favourites(level, lambda: at_level, _OF_A_KEYWORD)
        )


def refill(situation: Situation, wanted: Wanted) -> Signal:
    """The most popular that are allowed: a whole list, if the catalogue has that many."""
    interests, facets = situation.interests, wanted.facets
    barred = size_of(interests.completed if wanted.include_seen else interests.seen)
    # A power of two, so that learners share one answer.
    count = 2 ** (barred + wanted.limit + _SPARE).bit_length()
    rows = situation.crowd.popularity.favourites(
        facets, lambda: situation.finder.pool(facets), count
    )
    return nominated(rows[allowed(situation, wanted, rows, seen(situation, rows))][: wanted.limit])


def nominated(rows: Rows) -> Signal:
    return rows, _ONES[: len(rows)], NO_COLUMN, 0.0


def seen(situation: Situation, rows: Rows) -> NDArray[np.bool_]:
    return held_by(situation.interests.seen, situation.finder.index.fingerprints.take(rows))


def allowed(
    situation: Situation, wanted: Wanted, rows: Rows, were_seen: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    index = situation.finder.index
    fits = index.within(rows, wanted.facets)
    if wanted.open_resource in index.rows:
        fits &= rows != index.rows[wanted.open_resource]
    if wanted.include_seen:
        return fits & ~held_by(situation.interests.completed, index.fingerprints.take(rows))
    if situation.interests.bookmarks:
        were_seen = were_seen & (rows != _bookmarked(situation)[:, None]).all(axis=0)
    return fits & ~were_seen


def _bookmarked(situation: Situation) -> Rows:
    rows = situation.finder.index.rows
    return np.array([rows[id] for id in situation.interests.bookmarks if id in rows], np.int32)


def _tagged(finder: Finder, keyword: str, facets: Facets) -> Rows:
    return finder.tagged(keyword, facets).rows


def _by_distance(rows: Rows, column: int, weight: float = 1.0) -> Signal:
    return rows, _BY_DISTANCE[: len(rows)], column, weight
