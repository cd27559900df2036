"""The predictor's training process."""

from collections.abc import Callable, Iterator

from lexicast_predictor.calibration.training import train_calibration
from lexicast_predictor.forecast.training import train_exam_links
from lexicast_predictor.knowledge import Knowledge
from lexicast_shared.db.database import Database
from lexicast_shared.models.runs import run_as_child
from lexicast_shared.schemas.training import ModelReport
from lexicast_shared.settings import Settings
from lexicast_shared.state.mirror import Mirrors


def train(db: Database, _: Settings, tell: Callable[[str], None]) -> Iterator[ModelReport]:
    mirrors = Mirrors(db)
    knowledge = Knowledge(mirrors)
    stages = {"calibrating questions": train_calibration, "fitting exam results": train_exam_links}
    for description, stage in stages.items():
        tell(description)
        mirrors.refresh()
        if report := stage(db, knowledge):
            yield report


if __name__ == "__main__":
    run_as_child(train)
