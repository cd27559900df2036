"""Orders the resources of a goal so that each comes after its prerequisites."""

from collections.abc import Iterator

import numpy as np

from lexicast_prefetch.catalogue.finder import Finder, all_teaching
from lexicast_prefetch.catalogue.fingerprints import held_by
from lexicast_prefetch.catalogue.index import Facets, Listing, ResourceIndex
from lexicast_prefetch.language.terms import phrase
from lexicast_shared import limits
from lexicast_shared.schemas.paths import Goal, LearningPath
from lexicast_shared.schemas.prefetch import ListedResource

_NAMED_IN_A_CYCLE = 10
_NO_DIAGNOSIS = "the predictor did not answer, so nothing is skipped as mastered"


def plan(
    finder: Finder, goal: Goal, completed: bytearray, mastered: list[str] | None
) -> LearningPath:
    index, known = finder.index, set(map(phrase, mastered or ()))
    notes = [_NO_DIAGNOSIS] if mastered is None else []
    reasons = _goal_rows(finder, goal, notes)
    done = held_by(completed, index.fingerprints)
    needed, skipped = set(), set()
    waiting = list(reasons)
    while waiting:
        row = waiting.pop()
        listing = index.listings[row]
        if done[row] or _is_mastered(listing, known):
            skipped.add(row)
            continue
        needed.add(row)
        for id in listing.prerequisites:
            if (before := index.active_row(id)) is None:
                notes.append(f"{listing.id!r} needs {id!r}, which is missing or withdrawn")
            elif before not in reasons:
                reasons[before] = f"Needed for “{listing.title}”"
                waiting.append(before)
    # Through the skipped ones too: what they build on still comes before what builds on them.
    rows = [row for row in _in_order(index, list(reasons), notes) if row in needed]
    steps = [
        ListedResource(id=each.id, title=each.title, url=each.url, bytes=each.bytes, reasons=[why])
        for each, why in ((index.listings[row], reasons[row]) for row in rows[: goal.limit])
    ]
    notes = notes[: limits.ERRORS_LISTED]
    return LearningPath(steps=steps, length=len(rows), skipped=len(skipped), notes=notes)


def _goal_rows(finder: Finder, goal: Goal, notes: list[str]) -> dict[int, str]:
    """In course order, each with its reason."""
    index, facets = finder.index, Facets.of(goal.category, None, None)
    pool = finder.pool(facets).tolist()
    if goal.category and not pool:
        notes.append(f"no resource has the category {goal.category!r}")
    if not goal.knowledge_point:
        return dict.fromkeys(pool, f"Part of {goal.category}")
    reasons: dict[int, str] = {}
    for point in goal.knowledge_point:
        rows = all_teaching(index, point).rows
        rows = rows[index.within(rows, facets)]
        if not len(rows):
            notes.append(
                f"no resource teaches {point!r}" + " in that category" * bool(goal.category)
            )
        reasons = dict.fromkeys(rows.tolist(), f"Teaches {point}") | reasons
    return {row: reasons[row] for row in pool if row in reasons}


def _is_mastered(listing: Listing, mastered: set[str]) -> bool:
    taught = set(listing.knowledge_points) or set(listing.keywords) - {listing.facets.category}
    return bool(taught) and taught <= mastered


def _in_order(index: ResourceIndex, starts: list[int], notes: list[str]) -> Iterator[int]:
    """Depth first, on a stack of its own, since a course may be one long chain."""

    def prerequisites(row: int) -> Iterator[int]:
        rows = (index.active_row(id) for id in index.listings[row].prerequisites)
        return iter(sorted((r for r in rows if r is not None), key=index.order.places.__getitem__))

    placed = np.zeros(len(index.active), np.bool_)
    for start in starts:
        trail = {} if placed[start] else {start: prerequisites(start)}
        while trail:
            row = next(reversed(trail))
            before = next(trail[row], None)
            if before is None:
                trail.popitem()
                placed[row] = True
                yield row
            elif before in trail:
                if len(notes) < limits.ERRORS_LISTED:
                    notes.append(_cycle(index, list(trail), before))
            elif not placed[before]:
                trail[before] = prerequisites(before)


def _cycle(index: ResourceIndex, trail: list[int], first: int) -> str:
    ids = [repr(index.listings[row].id) for row in trail[trail.index(first) :]]
    named = ids if len(ids) <= _NAMED_IN_A_CYCLE else [*ids[:_NAMED_IN_A_CYCLE], "..."]
    return (
        f"the prerequisites form a cycle ({' needs '.join([*named, ids[0]])}), "
        "so its last link is ignored"
    )
