"""The test-paper service's training process."""

from collections.abc import Callable, Iterator

from lexicast_shared import calls
from lexicast_shared.db.database import Database
from lexicast_shared.models.trainer import run_as_child
from lexicast_shared.schemas.questions import QuestionTags
from lexicast_shared.schemas.training import ModelReport
from lexicast_shared.settings import Settings
from lexicast_shared.state.documents import Documents
from lexicast_testpaper.rates.fold import RateFold
from lexicast_testpaper.rules.mining import FEWEST_LEARNERS, mine
from lexicast_testpaper.rules.service import RULE_MODELS
from lexicast_testpaper.rules.states import every_state


def train(db: Database, settings: Settings, tell: Callable[[str], None]) -> Iterator[ModelReport]:
    tell("mining association rules")
    questions = dict(Documents(calls.QUESTIONS.noun, QuestionTags).by_id(db))
    model, learners = mine(every_state(db, RateFold(questions)), questions, settings)
    if learners > FEWEST_LEARNERS:
        yield RULE_MODELS.replace(db, model, learners)


if __name__ == "__main__":
    run_as_child(rules=train)
