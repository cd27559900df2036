"""A class beside a school that is too large to read whole."""

import asyncio
from datetime import date
from types import SimpleNamespace

import pytest

from lexicast_gateway.classes.tables import class_members, classes
from lexicast_gateway.experiments import analysis, reports
from lexicast_gateway.experiments.schemas import ComparisonQuery
from lexicast_gateway.experiments.surveys import Surveys
from lexicast_gateway.wiring import DEFINITION
from lexicast_shared import calls
from lexicast_shared.db.migrate import migrate
from lexicast_shared.schemas.catalogue import Ids
from lexicast_shared.schemas.outcomes import Outcomes

SCHOOL = [f"{number:02}" for number in range(50)]
CLASS = ["03", "48"]


class Predictor:
    """Each learner's score rate is their number, in percent."""

    def __init__(self):
        self.read = set()

    async def call(self, call, request, timeout=60):
        if call is calls.FIRST_LEARNERS:
            return Ids(ids=SCHOOL[: request.count])
        self.read.update(request.windows)
        rates = {place: int(learner) / 100 for place, learner in enumerate(request.windows)}
        return Outcomes(measures={"score_rate": rates})


@pytest.fixture(scope="module")
def db(open_db):
    db = open_db("gateway")
    migrate(db, DEFINITION.migrations)
    with db.write() as connection:
        connection.execute(classes.insert().values(id="a", name="A"))
        rows = [("a", learner, at, learner, None) for at, learner in enumerate(CLASS)]
        connection.execute(class_members.insert().values(rows))
    return db


@pytest.mark.parametrize(("most", "is_sample"), [(50, False), (20, True)])
def test_a_sample_stands_for_a_large_school(db, monkeypatch, most, is_sample):
    monkeypatch.setattr(reports, "_SCHOOL_SAMPLE", most)
    monkeypatch.setattr(analysis, "caller", lambda: SimpleNamespace(learners=None))
    predictor, query = Predictor(), ComparisonQuery(since=date(2026, 1, 1))
    maker = reports.Reports(db, predictor, Surveys(db))
    found = asyncio.run(maker.on_class("a", query))
    assert found.school_is_sample == is_sample
    assert found.learners == {"class": 2, "school": most}
    assert predictor.read == {*SCHOOL[:most], *CLASS}
    means = [each.mean for each in found.measures[0].groups]
    assert means == pytest.approx([0.255, (most - 1) / 200])
