"""The predictor's training processes."""

from collections.abc import Callable, Iterator

from lexicast_predictor.chances.training import train_answer_model
from lexicast_predictor.forecast.training import train_exam_models
from lexicast_predictor.knowledge import Knowledge
from lexicast_shared.db.database import Database
from lexicast_shared.models.trainer import run_as_child
from lexicast_shared.schemas.training import ModelReport
from lexicast_shared.settings import Settings
from lexicast_shared.state.mirror import Mirrors

_SEED = 0


def answers(db: Database, settings: Settings, tell: Callable[[str], None]) -> Iterator[ModelReport]:
    return train_answer_model(db, _knowledge(db), _SEED, settings.device, tell)


def exams(db: Database, _: Settings, tell: Callable[[str], None]) -> Iterator[ModelReport | str]:
    return train_exam_models(db, _knowledge(db), _SEED, tell)


def _knowledge(db: Database) -> Knowledge:
    knowledge = Knowledge(mirrors := Mirrors(db))
    mirrors.refresh()
    return knowledge


if __name__ == "__main__":
    run_as_child(answers=answers, exams=exams)
