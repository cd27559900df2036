"""Joins the sources into one table, with a row of features for each candidate."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexicast_prefetch.catalogue.arrays import Rows, distinct
from lexicast_prefetch.catalogue.fingerprints import size_of
from lexicast_prefetch.catalogue.index import NONE, Facets, ResourceIndex
from lexicast_prefetch.ranking import features as f
from lexicast_prefetch.ranking import sources
from lexicast_prefetch.ranking.situation import BREAK, Cue, Situation, Wanted
from lexicast_prefetch.vectors.table import Matrix
from lexicast_shared import clock
from lexicast_shared.compiling import compiled_for

_INTERESTS_COMPARED = 16
_LONGEST_ABSENCE_IN_DAYS = 365
_IN_ORDER_WITHIN = 2


class Candidates(NamedTuple):
    rows: Rows
    features: Matrix
    """With one more row at the end, for the rest of the catalogue."""
    allowed: NDArray[np.bool_]
    """Those that the request rules out still take their share of the probability."""
    cues: list[Cue]
    """The search's, then the weak points'."""
    cue_strengths: Matrix
    interests: dict[str, float]
    associated: dict[str, float]


def gather(situation: Situation, wanted: Wanted) -> Candidates:
    index = situation.finder.index
    interests = situation.interests.strongest(_INTERESTS_COMPARED)
    associated = situation.associations.spread(interests)
    asked = situation.search.cues if situation.search else []
    cues = asked + sources.weak_point_cues(situation, wanted)
    affinities = situation.tastes.of(situation.interests, index)
    signals = [
        *sources.from_taste(affinities),
        *sources.from_recent(situation),
        *sources.from_keywords(situation, wanted, interests, associated),
        *sources.from_cues(situation, wanted, cues),
        *sources.from_profile(situation),
        sources.nominated(situation.crowd.popularity.leaders),
    ]
    for refilled in (False, True):
        rows, places = distinct(np.concatenate([each[0] for each in signals]), len(index.active))
        seen = sources.seen(situation, rows)
        allowed = sources.allowed(situation, wanted, rows, seen)
        if refilled or (np.count_nonzero(allowed) >= wanted.limit and not any(wanted.facets)):
            break
        signals.append(sources.refill(situation, wanted))

    features, cue_strengths = _table(signals, places, len(rows) + 1), _meeting(cues, rows, index)
    each = features[:-1]
    if cues:
        weighed = cue_strengths * np.array([cue.weight for cue in cues], np.float32)
        each[:, f.QUERY] = weighed[:, : len(asked)].sum(axis=1)
        each[:, f.WEAK] = weighed[:, len(asked) :].max(axis=1, initial=0)
    each[:, f.SEEN] = seen
    each[:, f.POPULAR : f.CONTEXT] = situation.crowd.popularity.of(rows)
    if affinities:
        scores = affinities.scores.take(affinities.places.take(rows), axis=1)
        each[:, f.TASTE : f.INTEREST] = np.maximum(scores.T, -1)
    if level := situation.level:
        each[:, f.LEVEL] = index.within(rows, Facets.of(None, level, None))
    recent = [row for id in situation.interests.recent if (row := index.rows.get(id)) is not None]
    if interests:
        each[:, f.INTEREST : f.SAME_CATEGORY] = _by_keyword(
            index, rows, interests, associated, recent
        )
    if recent:
        each[:, f.AFTER_SEEN] = sources.seen(situation, index.order.previous.take(rows))
        if (category := index.labels[0, recent[0]]) != NONE:
            each[:, f.SAME_CATEGORY] = index.labels[0].take(rows) == category
    features[:, f.CONTEXT : f.ELSEWHERE] = _context(situation, recent)
    features[-1, f.ELSEWHERE] = 1
    return Candidates(rows, features, allowed, cues, cue_strengths, interests, associated)


def _table(signals: list[sources.Signal], places: NDArray[np.intp], rows: int) -> Matrix:
    _, strengths, columns, weights = zip(*signals, strict=True)
    values = np.concatenate(strengths, dtype=np.float32)
    lengths = np.array(list(map(len, strengths)))
    table = np.zeros((rows, f.WIDTH), np.float32)
    _add_signals(table, places, values, lengths, np.array(columns), np.array(weights))
    return table


@compiled_for("(float32[:, ::1], intp[::1], float32[::1], intp[::1], intp[::1], float64[::1])")
def _add_signals(
    table: Matrix,
    places: Rows,
    values: Matrix,
    lengths: Rows,
    columns: Rows,
    weights: NDArray[np.float64],
) -> None:
    start = 0
    for signal, length in enumerate(lengths):
        if columns[signal] < table.shape[1]:  # `NO_COLUMN` is beyond it
            for at in range(start, start + length):
                table[places[at], columns[signal]] += weights[signal] * values[at]
        start += length


def _meeting(cues: list[Cue], rows: Rows, index: ResourceIndex) -> Matrix:
    """How well each row meets each cue, whichever source put it forward."""
    strengths = np.empty((len(cues), len(rows)), np.float32)
    by_row = np.empty(len(index.active) if cues else 0, np.float32)
    for met, (matches, *_) in zip(strengths, cues, strict=True):
        by_row[rows] = 0
        by_row[matches.rows] = matches.strengths
        by_row.take(rows, out=met)
    return strengths.T


def _by_keyword(
    index: ResourceIndex,
    rows: Rows,
    interests: dict[str, float],
    associated: dict[str, float],
    recent: list[int],
) -> Matrix:
    """Each row's overlap with the interests, their associations and the latest resource."""
    ids = index.postings["keywords"].ids
    latest = index.listings[recent[0]].keywords[:_INTERESTS_COMPARED] if recent else ()
    by_interest, by_association, by_latest = [0.0], [0.0], [0.0]
    share, known = 1 / math.sqrt(len(latest) or 1), []
    for keyword in {*interests, *associated, *latest}:
        if keyword in ids:
            known.append(ids[keyword])
            by_interest.append(interests.get(keyword, 0.0))
            by_association.append(associated.get(keyword, 0.0))
            by_latest.append(share if keyword in latest else 0.0)
    weights = np.array((by_interest, by_association, by_latest), np.float32)
    known_ids = np.array(known, np.intp)
    return _overlaps(index.tags, index.tag_scales, rows, known_ids, weights, len(ids))


@compiled_for("(int32[:, ::1], float32[::1], intp[::1], intp[::1], float32[:, ::1], intp)")
def _overlaps(
    tags: Rows, scales: Matrix, rows: Rows, known: Rows, weights: Matrix, keywords: int
) -> Matrix:
    slots = np.zeros(keywords + 1, np.uint8)  # the last is for `NONE`
    for at, keyword in enumerate(known):
        slots[keyword] = at + 1
    overlaps = np.zeros((len(rows), 4), np.float32)
    for at, row in enumerate(rows):
        overlaps[at, 3] = scales[row]
        for tag in tags[row]:
            if slots[tag]:
                for kind in range(3):
                    overlaps[at, kind] += scales[row] * weights[kind, slots[tag]]
    return overlaps


def _context(situation: Situation, recent: list[int]) -> tuple[float, ...]:
    interests, crowd, index = situation.interests, situation.crowd, situation.finder.index
    away = max(crowd.now - interests.time, 0) if interests.recent else 0
    places, categories = (
        index.order.places.take(recent).tolist(),
        index.labels[0].take(recent).tolist(),
    )
    steps = max(len(recent) - 1, 1)
    return (
        away > BREAK,
        math.log1p(min(away // clock.DAY, _LONGEST_ABSENCE_IN_DAYS)),
        math.log1p(size_of(interests.seen)),
        math.log1p(crowd.around[0].evidence if crowd.around else 0),
        sum(0 < later - sooner <= _IN_ORDER_WITHIN for later, sooner in pairwise(places)) / steps,
        sum(later == sooner for later, sooner in pairwise(categories)) / steps,
    )
