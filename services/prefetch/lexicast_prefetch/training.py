"""The prefetch service's training process."""

import gc
import logging
from collections.abc import Callable, Iterator
from functools import cache

from lexicast_prefetch.catalogue.finder import Finder
from lexicast_prefetch.catalogue.index import ResourceIndex
from lexicast_prefetch.keywords.training import train_keywords
from lexicast_prefetch.stores import RESOURCES
from lexicast_shared.db.bulk import IDS_PER_QUERY, chunked
from lexicast_shared.db.database import Database
from lexicast_shared.errors import LexicastError
from lexicast_shared.models.runs import run_as_child
from lexicast_shared.schemas.training import ModelReport
from lexicast_shared.settings import Settings


def train(
    db: Database, settings: Settings, tell: Callable[[str], None]
) -> Iterator[ModelReport | str]:
    logging.getLogger("gensim").setLevel(logging.ERROR)  # it advises settings that users lack

    @cache  # and no sooner than it is needed, so that it adds nothing to the classifiers' memory
    def finder() -> Finder:
        tell("reading resources")
        found = Finder(ResourceIndex())
        for chunk in chunked(RESOURCES.by_id(db), IDS_PER_QUERY):
            found = found.updated(dict(chunk))
        return found

    failure = None
    try:
        yield from train_keywords(db, lambda: finder().index, settings, tell)
    except LexicastError as error:  # such as no network for word vectors, which ranking can lack
        failure = error
    if len(finder().index.order.rows):
        from lexicast_prefetch.ranking import training  # slow: it loads torch

        tell("reading the log")
        log = training.read_log(db)
        yield from training.train_ranker(db, finder(), log, settings, tell)
        finder.cache_clear()  # so that the baselines have its memory
        gc.collect()
        yield from training.train_baselines(db, log, settings, tell)
    if failure:
        raise failure


if __name__ == "__main__":
    run_as_child(train)
