"""The catalogue as arrays. An index never changes: an edit makes a new one that shares the rest."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexicast_prefetch.catalogue.fingerprints import fingerprint
from lexicast_prefetch.catalogue.guessed import GuessedCategories
from lexicast_prefetch.catalogue.words import words
from lexicast_prefetch.language.terms import STOP_WORDS, phrase
from lexicast_shared.schemas.resources import Resource

_IN_TEXT_ONLY = 0.4
_GUESSED = 0.9
_MATCHES_CACHED = 2_000


class Matches(NamedTuple):
    rows: NDArray[np.intp]
    strengths: NDArray[np.float32]


_NO_MATCHES = Matches(np.empty(0, np.intp), np.empty(0, np.float32))
_Postings = dict[str, Matches]
Counts = tuple[tuple[str, int], ...]


@dataclass(frozen=True, slots=True)
class Listing:
    id: str
    title: str
    url: str | None
    keywords: tuple[str, ...]


def keywords_of(resource: Resource) -> tuple[str, ...]:
    given = [*resource.keywords, *resource.knowledge_points, *filter(None, [resource.category])]
    return tuple(dict.fromkeys(filter(None, map(phrase, given or [resource.title]))))


class ResourceIndex:
    """An edited resource takes a new row, and its old row is no longer `active`."""

    def __init__(self) -> None:
        self.listings: list[Listing] = []
        self.rows: dict[str, int] = {}
        self.active = np.empty(0, np.bool_)
        self._positions = np.empty(0)
        self._fingerprints = np.empty(0, np.uint64)
        self._postings: dict[str, _Postings] = defaultdict(dict)
        self._prepare()

    def updated(self, changed: Mapping[str, Resource]) -> "ResourceIndex":
        resources = list(changed.values())
        first = len(self.listings)
        index = ResourceIndex()
        listings = [Listing(r.id, r.title, r.url, keywords_of(r)) for r in resources]
        index.listings = self.listings + listings
        index.rows = self.rows | {r.id: row for row, r in enumerate(resources, first)}
        index.active = np.append(self.active, [not r.withdrawn for r in resources])
        index.active[[self.rows[id] for id in changed if id in self.rows]] = False
        positions = [math.inf if r.position is None else r.position for r in resources]
        index._positions = np.append(self._positions, positions)
        marks = np.array([fingerprint(id) for id in changed], np.uint64)
        index._fingerprints = np.append(self._fingerprints, marks)
        terms = [_terms(r, each.keywords) for r, each in zip(resources, listings, strict=True)]
        for field in terms[0]:
            added = enumerate((each[field] for each in terms), first)
            index._postings[field] = _extended(self._postings[field], added)
        index._prepare()
        return index

    def listing(self, resource: str) -> Listing | None:
        row = self.rows.get(resource)
        return None if row is None else self.listings[row]

    def rows_in(self, packed: bytearray) -> NDArray[np.intp]:
        """The active rows of a set made by `fingerprints.add_to`."""
        if not packed or not len(self._sorted_marks):
            return _NO_MATCHES.rows
        marks = np.frombuffer(packed, np.uint64)
        places = self._sorted_marks[:-1].searchsorted(marks)
        return np.asarray(self._rows_by_mark[places[self._sorted_marks[places] == marks]])

    def at_level(self, level: str) -> Matches:
        return self._postings["level"].get(phrase(level), _NO_MATCHES)

    def about(self, topic: str) -> Matches:
        """Resources that carry a phrase as a keyword or, less strongly, hold its words."""
        matches = self._about.get(topic)
        if matches is None:
            strengths = 0.7 * self._coverage(topic) ** 2
            strengths[self._postings["keyword"].get(topic, _NO_MATCHES).rows] = 1
            matches = _remember(self._about, topic, self._sparse(strengths))
        return matches

    def teaching(self, knowledge_point: str) -> Matches:
        """Resources tagged with a knowledge point, and untagged ones that name it."""
        matches = self._teaching.get(knowledge_point)
        if matches is None:
            point = phrase(knowledge_point)
            strengths = np.zeros(len(self.active), np.float32)
            if not point.isdigit():  # a number in a text is no sign of a point with that number
                strengths = 0.7 * self._coverage(point, need_every_word=True)
            strengths[self._postings["keyword"].get(point, _NO_MATCHES).rows] = 1
            strengths[self._postings["has"].get("knowledge_points", _NO_MATCHES).rows] = 0
            strengths[self._postings["point"].get(point, _NO_MATCHES).rows] = 1
            matches = _remember(self._teaching, knowledge_point, self._sparse(strengths))
        return matches

    def in_category(self, category: str, guessed: GuessedCategories) -> Matches:
        """Resources tagged with a category and, less strongly, those guessed to be in it."""
        key = (category, guessed.revision)
        matches = self._in_category.get(key)
        if matches is None:
            strengths = np.zeros(len(self.active), np.float32)
            for id, confidence in guessed.of(category).items():
                if id in self.rows:
                    strengths[self.rows[id]] = _GUESSED * confidence
            strengths[self._postings["has"].get("category", _NO_MATCHES).rows] = 0
            strengths[self._postings["keyword"].get(phrase(category), _NO_MATCHES).rows] = 1
            matches = _remember(self._in_category, key, self._sparse(strengths))
        return matches

    def counted(self, counts: Counts) -> Matches:
        """Counts against the highest, on a square-root scale. Small counts are discounted."""
        matches = self._counted.get(counts)
        if matches is None:
            known = [(self.rows[id], count) for id, count in counts if id in self.rows]
            rows, totals = np.array(known, np.intp).reshape(-1, 2).T
            strengths = np.sqrt(totals / (totals.max(initial=0) + 1), dtype=np.float32)
            matches = _remember(self._counted, counts, Matches(rows, strengths))
        return matches

    def _coverage(self, text: str, need_every_word: bool = False) -> NDArray[np.float32]:
        """The share of the text's words that each resource holds, rare ones counting more."""
        held = np.zeros(len(self.active), np.float32)
        found = np.zeros(len(self.active), np.int32)
        total = 1e-9
        wanted = words(text)
        absent, meaningful = 0, False
        for word in wanted:
            rows, strengths = self._postings["word"].get(word, _NO_MATCHES)
            if holders := np.count_nonzero(self.active[rows]):
                rarity = math.log(1 + len(self._sorted_marks) / holders)
                held[rows] += rarity * strengths
                found[rows] += 1
                total += rarity
                meaningful |= word not in STOP_WORDS
            else:
                absent += word not in STOP_WORDS
        if absent and not meaningful:  # "weather in Tokyo" is not about every "in"
            held[:] = 0
        if need_every_word:
            held[found < len(wanted)] = 0
        return held / np.float32(total)

    def _sparse(self, strengths: NDArray[np.float32]) -> Matches:
        rows = np.flatnonzero((strengths > 0.01) & self.active)
        return Matches(rows, strengths[rows])

    def _prepare(self) -> None:
        rows = np.flatnonzero(self.active)
        self._rows_by_mark = rows[np.argsort(self._fingerprints[rows])]
        self._sorted_marks = self._fingerprints[self._rows_by_mark]
        # Tiny, distinct scores that put ties in course order, whatever order the rows are in.
        in_order = self._rows_by_mark[
            np.argsort(self._positions[self._rows_by_mark], kind="stable")
        ]
        self.tie_breaks = np.zeros(len(self.active))
        self.tie_breaks[in_order] = np.linspace(2e-6, 1e-6, len(rows))
        self._about: _Postings = {}
        self._teaching: _Postings = {}
        self._in_category: dict[tuple[str, int], Matches] = {}
        self._counted: dict[Counts, Matches] = {}


def _remember(cache: dict[Any, Matches], key: object, matches: Matches) -> Matches:
    if len(cache) >= _MATCHES_CACHED:
        cache.clear()
    cache[key] = matches
    return matches


def _terms(resource: Resource, keywords: tuple[str, ...]) -> dict[str, dict[str, float]]:
    points = [phrase(point) for point in resource.knowledge_points]
    in_text = dict.fromkeys(words(resource.text or ""), _IN_TEXT_ONLY)
    return {
        "keyword": dict.fromkeys(keywords, 1),
        "point": dict.fromkeys(points, 1),
        "has": {name: 1 for name in ("category", "knowledge_points") if getattr(resource, name)},
        "level": {phrase(resource.level): 1} if resource.level else {},
        "word": in_text | dict.fromkeys(words(" ".join((resource.title, *keywords))), 1),
    }


def _extended(postings: _Postings, added: Iterable[tuple[int, dict[str, float]]]) -> _Postings:
    rows, strengths = defaultdict(list), defaultdict(list)
    for row, terms in added:
        for term, strength in terms.items():
            rows[term].append(row)
            strengths[term].append(strength)
    extended = dict(postings)
    for term in rows:
        old = postings.get(term, _NO_MATCHES)
        extended[term] = Matches(
            np.concatenate((old.rows, rows[term])),
            np.concatenate((old.strengths, strengths[term]), dtype=np.float32),
        )
    return extended
