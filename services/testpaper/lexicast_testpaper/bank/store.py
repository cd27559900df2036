"""Keeps questions, blueprints and past papers, and announces their changes."""

from collections.abc import Collection

from sqlalchemy import Connection

from lexicast_shared import calls, cet4
from lexicast_shared.errors import Invalid, NotFound
from lexicast_shared.eventlog import topics
from lexicast_shared.eventlog.outbox import announce
from lexicast_shared.schemas.blueprints import Blueprint, PastPaper
from lexicast_shared.schemas.questions import (
    Difficulty,
    Question,
    QuestionTags,
    QuestionVersion,
    Version,
)
from lexicast_shared.service import Service
from lexicast_shared.state import counts
from lexicast_shared.state.catalogue import Catalogue
from lexicast_shared.state.documents import Change, Documents
from lexicast_shared.state.learners import LearnerStates
from lexicast_shared.state.mirror import Derived
from lexicast_testpaper.bank.browsing import Browsing
from lexicast_testpaper.bank.index import BankIndex, Figures, with_figures
from lexicast_testpaper.bank.usage import load_usage, unused
from lexicast_testpaper.bank.versions import find_versions, keep_old
from lexicast_testpaper.rates.fold import PackedRates, RateFold


class Bank:
    def __init__(self, service: Service) -> None:
        self._db = service.db
        self.questions = Catalogue(service, calls.QUESTIONS, self._questions_changed).documents
        blueprints = Catalogue(service, calls.BLUEPRINTS, _blueprints_changed)
        blueprints.ship(cet4.BLUEPRINT)
        past_papers = Catalogue(service, calls.PAST_PAPERS, self._check_past_papers)
        difficulties = Documents("difficulty", Difficulty)
        service.consumer.on(topics.DIFFICULTIES, difficulties.copy)

        self._current = bank = self.questions.mirror(service.mirrors)
        self.browsing = Browsing(bank)
        calibrated = difficulties.mirror_as(service.mirrors, dict[str, Figures](), with_figures)
        usage = service.mirrors.add(counts.REVISION, dict[str, int](), load_usage)
        index = Derived(lambda: BankIndex(bank.value, calibrated.value), bank, calibrated)
        self.index_with_usage = Derived(
            lambda: ((each := index.get()), unused(each, usage.value)), bank, calibrated, usage
        )
        self.blueprints = blueprints.documents.mirror(service.mirrors)
        self.past_papers = past_papers.documents.mirror(service.mirrors)
        self.rates = LearnerStates(service, PackedRates, lambda: RateFold(bank.value))

    def versions(
        self, connection: Connection, wanted: Collection[Version]
    ) -> dict[Version, Question]:
        return find_versions(connection, self.questions, self._current.value, wanted)

    def get_version(self, asked: QuestionVersion) -> Question:
        with self._db.read() as connection:
            found = self.versions(connection, [wanted := (asked.id, asked.version)])
        if wanted not in found:
            raise NotFound(f"there is no version {asked.version} of the question {asked.id!r}")
        return found[wanted]

    def _questions_changed(self, connection: Connection, changes: list[Change[Question]]) -> None:
        keep_old(connection, changes)
        self.rates.subjects_changed(connection, changes, lambda q: (q.type, q.knowledge_points))
        tags = {
            id: QuestionTags.model_validate(after, from_attributes=True) for id, _, after in changes
        }
        announce(connection, topics.QUESTIONS, tags)

    def _check_past_papers(self, connection: Connection, changes: list[Change[PastPaper]]) -> None:
        for _, _, paper in changes:
            known = self.questions.existing(connection, paper.questions)
            if unknown := [id for id in paper.questions if id not in known]:
                raise Invalid(f"there is no question {unknown[0]!r}: import the questions first")


def _blueprints_changed(connection: Connection, changes: list[Change[Blueprint]]) -> None:
    announce(connection, topics.BLUEPRINTS, {change.id: change.after for change in changes})
