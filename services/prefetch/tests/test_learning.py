"""What the ranker, the associations and the baselines learn from simulated logs."""

import random

import numpy as np
import pytest

from lexicast_prefetch.associations.completion import Completer
from lexicast_prefetch.associations.learning import Associator, learn_meanings
from lexicast_prefetch.associations.meanings import Meanings
from lexicast_prefetch.evaluation.lists import calibration, score_lists
from lexicast_prefetch.evaluation.trial import Answer, Trial
from lexicast_prefetch.keywords.stored import Link
from lexicast_prefetch.ranking.examples import Example, examples_from, features_of
from lexicast_prefetch.ranking.features import WIDTH
from lexicast_prefetch.ranking.fit import fit
from lexicast_prefetch.ranking.network import Ranker
from lexicast_prefetch.vectors.table import Table, unit
from lexicast_shared.activity import Activity
from lexicast_shared.clock import SECOND
from lexicast_shared.schemas.diagnosis import WeakPoint
from lexicast_shared.schemas.resources import Resource
from lexicast_shared.settings import Settings

SIZE = 2_000
COURSE = [Resource(id=str(n), title=f"t{n}", position=n) for n in range(SIZE)]


def log_of(visits):
    return [
        (str(who), Activity(str(at), "view", at * 10 * SECOND, at, str(what)))
        for at, (who, what) in enumerate(visits)
    ]


def walks(step, learners=150):
    """Each learner takes `step` through the course seven times in ten, and otherwise jumps."""
    chance = random.Random(0)
    for learner in range(learners):
        place = chance.randrange(SIZE)
        for _ in range(10):
            yield learner, place % SIZE
            place = place + step if chance.random() < 0.7 else chance.randrange(SIZE)


@pytest.mark.parametrize("step", [1, -1])
def test_the_ranker_learns_its_own_log_s_habit_and_keeps_what_it_never_saw(platform, step):
    rig = platform(COURSE)
    associator = Associator(rig.index, rig.meanings, [])
    examples = examples_from(log_of(walks(step)), rig.replay, associator, lambda _: None)
    rig.ranker = Ranker(fit(examples, 0))
    rig.play("ana", [str(1_000 - step), "1000"])
    ranking = rig.rank()
    assert ranking.listings[0].id == str(1_000 + step)
    assert ranking.probabilities[0] == pytest.approx(0.7, abs=0.15)
    assert rig.ids(query="t77")[0] == "77"
    assert "88" in rig.ids(weak_points=[WeakPoint(id="t88", answers=3, missed=3, since=0)])[:2]


def test_examples_give_back_their_features():
    random = np.random.default_rng(0)
    tables = [random.integers(-1, 2, (rows, WIDTH)).astype(np.float16) / 4 for rows in (1, 7)]
    assert (features_of([Example(each, 0) for each in tables]) == np.vstack(tables)).all()


def test_probabilities_come_true_and_no_list_sees_the_future():
    resources, visits = {each.id: each for each in COURSE}, list(walks(1, 250))
    trial = Trial(resources, log_of(visits), Settings())
    replayed = range(trial.cut, len(visits))
    answers = trial.answers("lexicast", replayed, lambda _: None)
    assert all(
        abs(b.predicted - b.opened) < 0.07 for b in calibration(trial, answers) if b[0] > 200
    )
    same = len(visits) - 300
    changed = Trial(resources, log_of(visits[:same] + [(visits[same][0], 5)] * 300), Settings())
    asked = range(trial.cut, same + 1)
    assert changed.answers("lexicast", asked, lambda _: None) == {at: answers[at] for at in asked}


@pytest.mark.parametrize("name", ["tfidf", "cf", "knn", "lda"])
def test_each_baseline_finds_groups_that_popularity_cannot(name):
    chance = random.Random(0)
    resources = {
        str(n): Resource(
            id=str(n),
            title=f"t{n}",
            text=" ".join(f"g{n % 12}w{chance.randrange(8)}" for _ in range(40)),
        )
        for n in range(120)
    }
    visits = [(who, 12 * n + who % 12) for who in range(400) for n in chance.sample(range(10), 4)]
    trial = Trial(resources, log_of(visits), Settings())

    def hit_rate(name):
        return score_lists(trial, trial.answers(name, trial.scored, lambda _: None)).values[0]

    assert hit_rate(name) > 0.6 > 0.2 > hit_rate("popular")


@pytest.mark.slow
def test_the_ranker_finds_tastes_where_the_order_of_visits_tells_nothing():
    chance = random.Random(0)
    resources = {str(n): Resource(id=str(n), title=f"t{n}") for n in range(800)}
    groups = np.random.default_rng(0).permutation(800).reshape(20, 40).tolist()
    visits = [(who, n) for who in range(100) for n in chance.sample(groups[who % 20], 32)]
    trial = Trial(resources, log_of(chance.sample(visits, len(visits))), Settings())

    def hit_rate(**without):
        answers = trial.answers("lexicast", trial.scored, lambda _: None, **without)
        return score_lists(trial, answers).values[0]

    assert hit_rate() > 0.6 > 0.2 > hit_rate(without="associations")


def test_scores_of_a_small_example():
    resources = {
        id: Resource(id=id, title=id, category=category)
        for id, category in zip("abcde", "xxyyy", strict=True)
    }
    training = [(who, "e") for who in "pqrstuvwxyzmno"]
    replayed = [("p", "a"), ("p", "e"), ("new", "a"), ("q", "c"), ("r", "d"), ("s", "b")]
    trial = Trial(resources, log_of(training + replayed), Settings())
    assert trial.scored == [14, 17, 18, 19]
    lists = [("ab", "x"), ("abc", "y"), ("c", "x"), ("a", None)]
    answers = {
        at: Answer(list(ids), None, keyword)
        for at, (ids, keyword) in zip(trial.scored, lists, strict=True)
    }
    f1_of_x, f1_of_y = 2 * 2 / (2 + 3), 2 * 1 / (2 + 1)
    expected = [2 / 4, (1 + 1 / np.log2(4)) / 4, 3 / 5, 2 / 4, (f1_of_x + f1_of_y) / 2]
    assert score_lists(trial, answers).values == pytest.approx(expected)


TOPICS = [
    Resource(id="car", title="Driving", keywords=["cars"]),
    Resource(id="lorry", title="Freight", keywords=["lorries"]),
    Resource(id="wheel", title="Round things", keywords=["wheels"]),
    Resource(id="past", title="Yesterday", keywords=["past simple"]),
    Resource(id="perfect", title="So far", keywords=["present perfect"]),
    Resource(id="zh", title="从句", keywords=["定语从句"]),
    *(Resource(id=f"n{n}", title="News", keywords=["listening", "the press"]) for n in range(3)),
]


@pytest.fixture
def topics(platform):
    rig = platform(TOPICS, COURSE[:300])
    vectors = unit(np.array([[1, 0, 0], [1, 0.3, 0], [1, 0, 0.3], [0, 1, 0]], np.float32))
    table = Table(["cars", "lorries", "automobile", "wheels"], vectors)
    rig.meanings = Meanings(learn_meanings(rig.index, {}, table, False, ""))
    for learner in range(5):
        rig.play(f"other {learner}", ["past", "perfect"])
        rig.play(f"other {learner}", [str(learner), str(learner + 100)])
    relations = [Link("wheels", "Component-Whole", "cars", 1, False)]
    rig.replay.relearn(Associator(rig.index, rig.meanings, relations))
    return rig


def test_keywords_are_linked_by_meaning_relations_tags_and_use(topics):
    def related(keyword):
        return {each.keyword: each.kind for each in topics.replay.associations.related[keyword]}

    assert related("cars") == {"lorries": "meaning", "wheels": "relation"}
    assert related("listening") == {"the press": "together"}
    assert related("past simple") == {"present perfect": "use"}
    assert "t0" not in topics.replay.associations.related  # one learner makes no link


def test_a_search_finds_what_shares_no_word_with_it(topics):
    first, reasons = next(iter(topics.reasons(query="automobile").items()))
    assert (first, reasons[0]) == ("car", "Covers cars, which is close in meaning to your search")


def test_interest_spreads_along_the_links(topics):
    topics.play("ana", ["wheel", "150"])
    reason = "Covers cars, which goes with your interests"
    assert reason in topics.reasons(limit=100)["car"]


def test_typing_is_completed_from_keywords_and_one_s_own_searches(topics):
    def offered(typed, learner="ana"):
        found = Completer(topics.index).complete(typed, topics.situation(learner), 10)
        return [each.keyword for each in found]

    assert offered("PRES") == ["present perfect", "the press"]
    assert offered("present ") == ["present perfect"]
    assert offered("从") == ["定语从句"]
    assert offered("resent") == []
    topics.play("ana", ["n1"])
    topics.play("ana", ["prescription for my illness"], "search")
    assert offered("pres") == ["prescription for my illness", "the press", "present perfect"]
    assert offered("pres", "ben") == ["present perfect", "the press"]
