"""The prefetch service's training processes."""

import logging
from collections.abc import Callable, Iterator
from functools import cache

from lexicast_prefetch.catalogue.finder import Finder
from lexicast_prefetch.catalogue.index import ResourceIndex
from lexicast_prefetch.keywords.training import train_keywords
from lexicast_prefetch.stores import RESOURCES
from lexicast_shared.db.bulk import IDS_PER_QUERY, chunked
from lexicast_shared.db.database import Database
from lexicast_shared.models.trainer import run_as_child
from lexicast_shared.schemas.training import ModelReport
from lexicast_shared.settings import Settings


def keywords(
    db: Database, settings: Settings, tell: Callable[[str], None]
) -> Iterator[ModelReport | str]:
    # No sooner than it is needed, so that it adds nothing to the classifiers' memory.
    return train_keywords(db, cache(lambda: _finder(db, tell).index), settings, tell)


def ranker(
    db: Database, settings: Settings, tell: Callable[[str], None]
) -> Iterator[ModelReport | str]:
    if len((finder := _finder(db, tell)).index.order.rows):
        from lexicast_prefetch.ranking.training import train_ranker  # slow: it loads torch

        yield from train_ranker(db, finder, settings, tell)


def baselines(
    db: Database, settings: Settings, tell: Callable[[str], None]
) -> Iterator[ModelReport]:
    with db.read() as connection:
        has_resources = bool(RESOURCES.listed(connection, "", 1))
    if has_resources and settings.prefetch_baselines:
        from lexicast_prefetch.ranking.training import train_baselines

        yield from train_baselines(db, settings, tell)


def _finder(db: Database, tell: Callable[[str], None]) -> Finder:
    tell("reading resources")
    found = Finder(ResourceIndex())
    for chunk in chunked(RESOURCES.by_id(db), IDS_PER_QUERY):
        found = found.updated(dict(chunk))
    return found


if __name__ == "__main__":
    logging.getLogger("gensim").setLevel(logging.ERROR)  # it advises settings that users lack
    run_as_child(keywords=keywords, ranker=ranker, baselines=baselines)
