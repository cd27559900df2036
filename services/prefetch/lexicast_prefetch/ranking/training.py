"""Trains the ranker, the associations and the baselines from the stored log."""

from collections.abc import Callable, Iterator
from functools import lru_cache

from lexicast_prefetch import stores
from lexicast_prefetch.associations.learning import Associator
from lexicast_prefetch.associations.meanings import Meanings
from lexicast_prefetch.catalogue.finder import Finder
from lexicast_prefetch.catalogue.guessed import GuessedCategories
from lexicast_prefetch.catalogue.index import ANYWHERE
from lexicast_prefetch.interests.cleaning import MOST_EVENTS, Log
from lexicast_prefetch.keywords.guesses import GUESSES
from lexicast_prefetch.keywords.material import opening_of
from lexicast_prefetch.keywords.reading import Reader
from lexicast_prefetch.ranking.examples import examples_from, sampled_moves
from lexicast_prefetch.ranking.fit import FEWEST_EXAMPLES, fit, log_loss
from lexicast_prefetch.ranking.replay import Platform, Replay
from lexicast_prefetch.ranking.search import Searcher
from lexicast_prefetch.ranking.stored import RankingModel
from lexicast_prefetch.strategies.learning import learn_baselines
from lexicast_shared.db.database import Database
from lexicast_shared.models.held_out import Candidate
from lexicast_shared.schemas.training import ModelReport
from lexicast_shared.settings import Settings
from lexicast_shared.state import record

_EVENTS_REPLAYED = 500_000
_TRAINING_SHARE = 0.7
_SEED_NOISE = 0.01


def train_baselines(
    db: Database, settings: Settings, tell: Callable[[str], None]
) -> Iterator[ModelReport]:
    texts = {each.id: opening_of(each) for each in stores.RESOURCES.current(db)}
    log = _read_log(db, tell)
    baselines = learn_baselines(settings.prefetch_baselines, texts, log, settings, tell)
    yield stores.BASELINES.replace(db, baselines, len(texts))


def train_ranker(
    db: Database, finder: Finder, settings: Settings, tell: Callable[[str], None]
) -> Iterator[ModelReport | str]:
    log = _read_log(db, tell)
    asking = {log[at][0] for at in sampled_moves(log, finder.index)}
    with db.read() as connection:
        weak_points = stores.WEAK_POINTS.get_many(connection, asking)
        preferences = stores.PREFERENCES.get_many(connection, asking)
        meanings = Meanings(stores.MEANINGS.live(connection).model)
        links = stores.RELATIONS.live(connection).model.links
        reader = Reader(stores.CATEGORIES.live(connection).model, settings.device)
    searcher = Searcher(finder, GuessedCategories(dict(GUESSES.by_id(db))), meanings)
    read = lru_cache(10_000)(lambda text: reader.classify([text])[0])
    platform = Platform(
        finder,
        settings.interest_half_life_days,
        lambda asked: searcher.search(asked, read(asked.text), ANYWHERE),
        {learner: each.knowledge_points for learner, each in weak_points.items()},
        {learner: each.level for learner, each in preferences.items()},
    )
    replay = Replay(platform)
    examples = examples_from(log, replay, Associator(finder.index, meanings, links), tell)
    cut, seed = int(_TRAINING_SHARE * len(examples)), settings.keyword.seed
    tell("rehearsing the ranker")
    rehearsal = RankingModel(fit(examples[:cut], seed))
    tell("fitting the ranker")
    model = RankingModel(fit(examples, seed), replay.associations, replay.tastes)
    candidate = Candidate(model, rehearsal, len(examples))

    def loss(model: RankingModel) -> float | None:
        return log_loss(model.weights, examples[cut:]) if cut >= FEWEST_EXAMPLES else None

    yield stores.RANKER.offer(db, candidate, loss, lambda loss: _SEED_NOISE * loss)
    if len(examples) < FEWEST_EXAMPLES:
        yield f"ranker: its weights stay as they start until the log has {FEWEST_EXAMPLES} visits"


def _read_log(db: Database, tell: Callable[[str], None]) -> Log:
    tell("reading the log")
    return record.newest(db, _EVENTS_REPLAYED, MOST_EVENTS)
