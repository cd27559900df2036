"""The questions that can be set, as arrays.

A paper is chosen in units: a lone question, or a whole set. `matrix` has a row for each unit, and
its columns add up what the unit brings: questions, minutes, each band, type and knowledge point.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit

from lexicast_shared import limits
from lexicast_shared.question_sets import grouped, passage_holder
from lexicast_shared.schemas.questions import Difficulty, Question
from lexicast_testpaper.bank.cliques import cliques_of
from lexicast_testpaper.bank.timing import minutes_of

Floats = NDArray[np.float32]
Column = tuple[str, str]

BANDS = ("easy", "medium", "hard")
SIZE, MINUTES, EASE = ("size", ""), ("minutes", ""), ("ease", "")
_BAND_EDGES = (-0.5, 0.5)
_SUPPLIES_KEPT = 64


class Figures(msgspec.Struct, frozen=True, gc=False):
    """What papers need of a `Difficulty`, in a third of its memory."""

    difficulty: float = 0.0
    discrimination: float = 1.0
    relative: float = 0.0
    learners: int = 0


def with_figures(known: dict[str, Figures], new: dict[str, Difficulty]) -> dict[str, Figures]:
    return known | msgspec.convert(new, dict[str, Figures], from_attributes=True)


class BankIndex:
    """Rows follow from the ids alone, so a seed gives the same paper on every replica."""

    def __init__(
        self, questions: Mapping[str, Question], difficulties: Mapping[str, Figures]
    ) -> None:
        groups = grouped(questions.values())
        units = [[each for each in group if not each.withdrawn] for group in groups]
        self._with_withdrawn = {
            unit[0].id: group
            for unit, group in zip(units, groups, strict=True)
            if 0 < len(unit) < len(group)
        }
        self._take_units(sorted(filter(_can_be_set, units), key=lambda unit: len(unit) > 1))
        self.calibrated = bool(difficulties)
        figures = [msgspec.structs.astuple(difficulties.get(id) or Figures()) for id in self.rows]
        by_figure = np.array(figures, np.float32).reshape(-1, 4).T.copy()
        self.difficulties, self.discriminations, relative, self.learners = by_figure
        self.eases = expit(-self.difficulties)
        self.bands = np.digitize(relative, _BAND_EDGES)
        self.minutes = np.array(minutes_of(self.questions))
        self.has_estimates = any(each.minutes is None for each in self.questions)
        self.longest = float(self.minutes.max(initial=0))
        self._make_matrix()
        self.enemies = self._enemies()
        self.cliques = cliques_of(self.enemies)
        self.supply = dict(sorted(Counter(each.type for each in self.questions).items()))
        self.point_supply = Counter(p for each in self.questions for p in each.knowledge_points)
        self.has_shared_points = any(len(q.knowledge_points) > 1 for q in self.questions)
        self.totals = self._totals()
        self.paper_sizes = possible_totals(self.sizes)
        self._points_by_type: dict[str, Counter[str]] = defaultdict(Counter)
        for each in self.questions:
            self._points_by_type[each.type].update(each.knowledge_points)
        self._points_within: dict[frozenset[str], Counter[str]] = {}

    def _take_units(self, units: list[list[Question]]) -> None:
        self.questions = [question for unit in units for question in unit]
        self.rows = {question.id: row for row, question in enumerate(self.questions)}
        self.starts = np.array(list(accumulate(map(len, units), initial=0)))
        self.sizes = np.diff(self.starts)
        self.unit_of = np.repeat(np.arange(len(units)), self.sizes)
        self._lone = int((self.sizes == 1).sum())

    def by_unit(self, values: Floats) -> Floats:
        """Adds up a value of each question."""
        if (lone := self._lone) == len(self.sizes):
            return values
        of_sets = np.add.reduceat(values[lone:], self.starts[lone:-1] - lone)
        return np.concatenate([values[:lone], of_sets])

    def rows_of(self, unit: int) -> range:
        return range(self.starts[unit], self.starts[unit + 1])

    def passage_of(self, row: int) -> Question | None:
        """The question that holds its passage and media. A withdrawn one still does."""
        rows = self.rows_of(self.unit_of[row])
        if group := self._with_withdrawn.get(self.questions[rows.start].id):
            return passage_holder(group, group.index(self.questions[row]))
        return passage_holder(self.questions[rows.start : rows.stop], row - rows.start)

    def points_within(self, types: Iterable[str]) -> Counter[str]:
        """How many questions of those types are on each knowledge point."""
        types = frozenset(types)
        if types >= self.supply.keys():
            return self.point_supply
        if (supply := self._points_within.get(types)) is None:
            if len(self._points_within) >= _SUPPLIES_KEPT:
                self._points_within.clear()
            supply = sum((self._points_by_type[name] for name in types), Counter[str]())
            self._points_within[types] = supply
        return supply

    def rows_with(self, column: Column) -> NDArray[np.int32]:
        at, matrix = self.columns[column], self._by_question
        rows: NDArray[np.int32] = matrix.indices[matrix.indptr[at] : matrix.indptr[at + 1]]
        return rows

    def _make_matrix(self) -> None:
        self.columns: dict[Column, int] = {}
        for column in (SIZE, MINUTES, EASE, *(("band", band) for band in BANDS)):
            self.columns[column] = len(self.columns)
        places, amounts, starts = [], [], [0]
        for question, band, ease, minutes in zip(
            self.questions,
            self.bands.tolist(),
            self.eases.tolist(),
            self.minutes.tolist(),
            strict=True,
        ):
            for column, amount in _brought(question, BANDS[band], ease, minutes):
                places.append(self.columns.setdefault(column, len(self.columns)))
                amounts.append(amount)
            starts.append(len(places))
        shape = len(self.questions), len(self.columns)
        parts = (
            np.array(amounts, np.float32),
            np.array(places, np.int32),
            np.array(starts, np.int32),
        )
        self._by_question = sparse.csr_array(parts, shape).tocsc()
        unit_parts = *parts[:2], parts[2][self.starts]
        self.matrix = sparse.csr_array(unit_parts, (len(self.sizes), shape[1]))
        self.matrix.sum_duplicates()
        self.by_column = self.matrix.tocsc()

    def _enemies(self) -> sparse.csr_array:
        """Which units give each other away, each pair once."""
        pairs = [
            sorted((self.unit_of[row], self.unit_of[self.rows[other]]))
            for row, question in enumerate(self.questions)
            for other in question.gives_away
            if other in self.rows and other != question.id
        ]
        places, shape = np.array(pairs, np.intp).reshape(-1, 2).T, (len(self.sizes),) * 2
        return sparse.csr_array((np.ones(len(pairs), bool), tuple(places)), shape)

    def _totals(self) -> dict[str, int]:
        """For each type, the counts that whole units can make."""
        brought = Counter(zip(self.unit_of.tolist(), (q.type for q in self.questions), strict=True))
        sizes = defaultdict(list)
        for (_, name), count in brought.items():
            sizes[name].append(count)
        return {name: possible_totals(np.array(own)) for name, own in sizes.items()}


def possible_totals(sizes: NDArray[np.intp]) -> int:
    """Bit n is set if some of the sizes add up to n, as far as the longest paper."""
    totals, mask = 1, 2 ** (limits.PAPER_QUESTIONS + 1) - 1
    counts = np.bincount(sizes)
    for size in np.flatnonzero(counts).tolist():
        left, batch = min(int(counts[size]), limits.PAPER_QUESTIONS // size), 1
        # Batches of 1, 2, 4 and so on, and the rest, make any number of them.
        while batch := min(batch, left):
            totals |= totals << size * batch & mask
            left, batch = left - batch, 2 * batch
    return totals


def _can_be_set(unit: list[Question]) -> bool:
    """Not a set in which one question gives another away."""
    ids = {question.id for question in unit}
    return bool(unit) and not any(
        other in ids and other != question.id for question in unit for other in question.gives_away
    )


def _brought(
    question: Question, band: str, ease: float, minutes: float
) -> Iterator[tuple[Column, float]]:
    yield from ((SIZE, 1), (EASE, ease), (("band", band), 1), (("type", question.type), 1))
    yield from ((("point", point), 1) for point in question.knowledge_points)
    yield from ((MINUTES, minutes), (("minutes", question.type), minutes))
