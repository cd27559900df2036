"""The prefetch service's training process."""

import math
from collections.abc import Callable, Iterator

from lexicast_prefetch.classifier.examples import can_classify
from lexicast_prefetch.keywords.material import gather
from lexicast_prefetch.keywords.reading import Reader
from lexicast_prefetch.keywords.stored import KeywordModel, Learnt
from lexicast_prefetch.keywords.stores import CATEGORIES, RELATIONS, RESOURCES, TEXTS
from lexicast_prefetch.language.terms import phrase
from lexicast_shared.db.database import Database
from lexicast_shared.models.runs import run_as_child
from lexicast_shared.models.store import Candidate, ModelStore
from lexicast_shared.schemas.training import ModelReport
from lexicast_shared.settings import Settings

_FEWEST_TO_JUDGE = 30
_STANDARD_ERRORS = 2


def train(
    db: Database, settings: Settings, tell: Callable[[str], None]
) -> Iterator[ModelReport | str]:
    tell("reading resources and labelled texts")
    material = gather(RESOURCES.current(db), TEXTS.current(db))
    digest = material.digest(settings.keyword)
    learning = None
    for store, examples, source in (
        (CATEGORIES, material.categories, material.texts),
        (RELATIONS, material.relations, material.relations),
    ):
        with db.read() as connection:
            version, live = store.live(connection)
        if live.digest == digest:
            yield f"{store.name} {version} stays live: the service's text and settings are the same"
        # A model whose text has all been withdrawn is replaced by an empty one.
        elif source or live.usage.texts:
            from lexicast_prefetch.keywords.learning import Learning  # slow: it loads torch

            learning = learning or Learning(material, settings.keyword, settings.device, tell)
            learnt = learning.categories() if store is CATEGORIES else learning.relations()
            yield _offer(db, store, learnt, len(examples or source), settings.device)
            if not can_classify(examples):
                yield f"{store.name}: classifying needs two labels or more, so all is `Other`"


def _offer(
    db: Database, store: ModelStore[KeywordModel], learnt: Learnt, examples: int, device: str
) -> ModelReport:
    held_out, new = learnt.held_out, learnt.model.classifier
    labels = set(new.labels if new else ())

    def error_rate(model: KeywordModel) -> float | None:
        if len(held_out) < _FEWEST_TO_JUDGE or not model.classifier:
            return None
        if not labels.issuperset(model.classifier.labels):
            return None  # it gives labels that are gone, so it must not stay live
        given = Reader(model, device).labels([each.text for each in held_out])
        pairs = zip(given, held_out, strict=True)
        return sum(phrase(label) != phrase(each.label) for (label, _), each in pairs) / len(given)

    def noise(rate: float) -> float:
        return _STANDARD_ERRORS * math.sqrt(rate * (1 - rate) / len(held_out))

    candidate = Candidate(learnt.model, learnt.rehearsal, examples)
    with db.read() as connection:
        report = store.judge(connection, candidate, error_rate, noise)
    with db.write(exclusive=True) as connection:
        return store.save(connection, candidate, report)


if __name__ == "__main__":
    run_as_child(train)
