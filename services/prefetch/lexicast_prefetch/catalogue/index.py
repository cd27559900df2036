"""The catalogue as arrays. An index never changes: an edit makes a new one that shares the rest."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexicast_prefetch.catalogue.arrays import Rows
from lexicast_prefetch.catalogue.fingerprints import fingerprint
from lexicast_prefetch.catalogue.order import CourseOrder
from lexicast_prefetch.catalogue.postings import Postings
from lexicast_prefetch.catalogue.text import WordIndex
from lexicast_prefetch.language.terms import phrase
from lexicast_shared.schemas.resources import Resource

TAGS_COMPARED = 8
NONE = -1
"""In place of the id of a label or a keyword."""


class Facets(NamedTuple):
    """A resource's labels, or those that a request asks for. Empty where there is none."""

    category: str = ""
    level: str = ""
    language: str = ""

    @classmethod
    def of(cls, *labels: str | None) -> "Facets":
        return cls(*(phrase(label) if label else "" for label in labels))


ANYWHERE = Facets()
# Resources have these in common, so one copy of each serves them all.
_shared_phrase, _shared_facets = lru_cache(2**16)(phrase), lru_cache(1_000)(Facets.of)


@dataclass(frozen=True, slots=True)
class Listing:
    id: str
    title: str
    url: str | None
    bytes: int | None
    keywords: tuple[str, ...]
    knowledge_points: tuple[str, ...]
    prerequisites: tuple[str, ...]
    facets: Facets
    has_position: bool
    has_tags: bool
    """If not, its title is its one keyword."""
    has_category_and_keywords: bool

    @classmethod
    def of(cls, resource: Resource) -> "Listing":
        return cls(
            resource.id,
            resource.title,
            resource.url,
            resource.bytes,
            keywords_of(resource),
            tuple(map(_shared_phrase, resource.knowledge_points)),
            tuple(resource.prerequisites),
            _shared_facets(resource.category, resource.level, resource.language),
            resource.position is not None,
            bool(resource.keywords or resource.knowledge_points or resource.category),
            bool(resource.category and resource.keywords),
        )


def keywords_of(resource: Resource) -> tuple[str, ...]:
    given = [*resource.keywords, *resource.knowledge_points, *filter(None, [resource.category])]
    return tuple(dict.fromkeys(filter(None, map(_shared_phrase, given or [resource.title]))))


class ResourceIndex:
    """An edited resource takes a new row, and its old row is no longer `active`."""

    def __init__(self) -> None:
        self.listings: list[Listing] = []
        self.rows: dict[str, int] = {}
        self.active = np.empty(0, np.bool_)
        self.fingerprints = np.empty(0, np.uint64)
        self.postings: dict[str, Postings] = defaultdict(Postings)
        """By the field of a listing: `keywords`, `knowledge_points` and `prerequisites`."""
        self.tags = np.empty((0, TAGS_COMPARED), np.int32)
        """The ids of each row's first keywords."""
        self.tag_scales = np.empty(0, np.float32)
        """One over the square root of their number."""
        self.has_points = np.empty(0, np.bool_)
        self.label_ids = {"": NONE}
        self.labels = np.empty((len(ANYWHERE), 0), np.int32)
        """For each facet, the id of each row's label."""
        self.words = WordIndex()
        self.order = CourseOrder()

    def updated(self, changed: Mapping[str, Resource]) -> "ResourceIndex":
        resources = list(changed.values())
        listings = list(map(Listing.of, resources))
        first = len(self.listings)
        index = ResourceIndex()
        index.listings = self.listings + listings
        index.rows = self.rows | {id: row for row, id in enumerate(changed, first)}
        index.active = np.append(self.active, [not each.withdrawn for each in resources])
        index.active[[self.rows[id] for id in changed if id in self.rows]] = False
        marks = np.array(list(map(fingerprint, changed)), np.uint64)
        index.fingerprints = np.append(self.fingerprints, marks)
        for field in ("keywords", "knowledge_points", "prerequisites"):
            added = [dict.fromkeys(getattr(each, field), 1.0) for each in listings]
            index.postings[field] = self.postings[field].extended(first, added)
        index.tags = np.vstack((self.tags, index._tags_of(listings)))
        index.tag_scales = np.maximum((index.tags != NONE).sum(axis=1, dtype=np.float32), 1) ** -0.5
        index.has_points = np.append(self.has_points, [bool(e.knowledge_points) for e in listings])
        ids = index.label_ids = dict(self.label_ids)
        labels = [[ids.setdefault(label, len(ids)) for label in each.facets] for each in listings]
        index.labels = np.hstack((self.labels, np.array(labels, np.int32).T))
        texts = [
            (" ".join((resource.title, *listing.keywords)), resource.text or "")
            for resource, listing in zip(resources, listings, strict=True)
        ]
        index.words = self.words.extended(texts, index.active)
        index.order = self.order.extended(resources, index.active, index.labels[0])
        return index

    def listing(self, resource: str) -> Listing | None:
        row = self.rows.get(resource)
        return None if row is None else self.listings[row]

    def active_row(self, resource: str) -> int | None:
        row = self.rows.get(resource)
        return row if row is not None and self.active[row] else None

    def within(self, rows: Rows, facets: Facets) -> NDArray[np.bool_]:
        """Which of the rows are active, and have each label that is asked for."""
        wanted: NDArray[np.bool_] = self.active.take(rows)
        for at, label in enumerate(facets):
            if label:
                wanted &= self.labels[at].take(rows) == self.label_ids.get(label, 0)
        return wanted

    def keyword_sizes(self) -> dict[str, int]:
        """How many active resources carry each keyword that any does."""
        keywords = self.postings["keywords"]
        so_far = np.append(0, self.active[keywords.all.rows].cumsum())
        sizes = np.diff(so_far[keywords.starts]).tolist()
        return {keyword: size for keyword, size in zip(keywords.ids, sizes, strict=True) if size}

    def _tags_of(self, listings: list[Listing]) -> Rows:
        ids = self.postings["keywords"].ids
        tags = np.full((len(listings), TAGS_COMPARED), NONE, np.int32)
        for row, listing in zip(tags, listings, strict=True):
            first = listing.keywords[:TAGS_COMPARED]
            row[: len(first)] = [ids[keyword] for keyword in first]
        return tags
