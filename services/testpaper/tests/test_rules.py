"""Mining association rules, and firing them."""

import os
import subprocess
import sys
from collections import Counter
from fractions import Fraction
from itertools import combinations
from pathlib import Path
from statistics import mean, median

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexicast_shared.activity import Activity
from lexicast_shared.db import migrate, tables
from lexicast_shared.db.bulk import insert_rows
from lexicast_shared.schemas.fields import Nothing
from lexicast_shared.schemas.questions import Question
from lexicast_shared.settings import Settings
from lexicast_shared.state import record
from lexicast_shared.state.documents import Documents
from lexicast_testpaper.rates.fold import RateFold, Rates
from lexicast_testpaper.rules import baskets, mining
from lexicast_testpaper.rules.ability import count_rules
from lexicast_testpaper.rules.book import RuleBook
from lexicast_testpaper.rules.model import RuleModel
from lexicast_testpaper.rules.states import every_state
from tests.support.practice import Practice, stored

ROOT = Path(__file__).parents[3]
OLDEST_MLXTEND = ROOT / ".venv/oldest-mlxtend"


def scored(**scores):
    return {area: (1, float(score)) for area, score in scores.items()}


def mined(states, questions=None, **settings):
    return mining.mine(states, questions or {}, Settings(**settings))[0]


def mined_types(learners, **settings):
    return mined([Rates(types=each) for each in learners], **settings)


def simulated(world, learners):
    return RuleBook(mined(world.learners(learners), world.questions()))


def figures(model):
    return {
        (rule.when, rule.then): (rule.support, rule.confidence, rule.lift)
        for rule in model.sets["types"].rules
    }


CLASS = (
    8 * [scored(cloze=0, essay=0)]
    + 2 * [scored(cloze=0, essay=1)]
    + 4 * [scored(cloze=1, essay=0)]
    + 6 * [scored(cloze=1, essay=1)]
    + 5 * [scored(cloze=0)]
)


def test_mining_a_worked_example():
    """Twenty have practised essays, and twelve of them are weak. Cloze has 25 and 15."""
    model = mined_types(CLASS)
    assert model.sets["types"].averages == {"cloze": 10 / 25, "essay": 8 / 20}
    assert figures(model) == {
        ((("cloze", True),), ("essay", True)): pytest.approx((8 / 20, 8 / 10, 0.8 / 0.6)),
        ((("cloze", False),), ("essay", False)): pytest.approx((6 / 20, 6 / 10, 0.6 / 0.4)),
        ((("essay", True),), ("cloze", True)): pytest.approx((8 / 25, 8 / 12, 8 / 12 / 0.6)),
        ((("essay", False),), ("cloze", False)): pytest.approx((6 / 25, 6 / 8, 0.75 / 0.4)),
    }


@pytest.mark.parametrize(
    "learners",
    [
        [],
        CLASS[:5],
        30 * [scored(cloze=1, essay=1)],
        [scored(**{f"type{number}": 1}) for number in range(30)],
    ],
    ids=["nobody", "too few", "all alike", "nothing in common"],
)
def test_mining_finds_no_rules_where_there_are_none(learners):
    assert figures(mined_types(learners)) == {}


def test_mining_without_a_frequent_itemset_gives_no_rules():
    assert figures(mined_types(CLASS, rule_support=0.9)) == {}


def brute_force(learners, support, confidence):
    rates = [
        {area: Fraction(int(total), count) for area, (count, total) in tallies.items()}
        for tallies in learners
    ]
    areas = {area for each in rates for area in each}
    averages = {area: mean(each[area] for each in rates if area in each) for area in areas}
    held = [{(area, rate < averages[area]) for area, rate in each.items()} for each in rates]
    items = sorted(set().union(*held))
    rules = {}
    for then in items:
        among = [basket for basket in held if then[0] in dict(basket)]
        others = [item for item in items if item[0] != then[0]]
        for when in (*combinations(others, 1), *combinations(others, 2)):
            covered = [basket for basket in among if basket.issuperset(when)]
            right = sum(then in basket for basket in covered)
            if right >= 5 and right / len(among) >= support and right / len(covered) >= confidence:
                lift = Fraction(right * len(among), len(covered) * sum(then in b for b in among))
                if lift > 1:
                    exact = right / len(among), right / len(covered), float(lift)
                    rules[when, then] = pytest.approx(exact)
    return rules


TALLY = st.integers(1, 3).flatmap(lambda n: st.tuples(st.just(n), st.integers(0, n).map(float)))
TALLIES = st.dictionaries(st.sampled_from("abcd"), TALLY, min_size=2)
LEARNERS = st.lists(st.tuples(TALLIES, st.integers(1, 9)), min_size=4, max_size=12).map(
    lambda groups: [tallies for tallies, count in groups for _ in range(count)]
)


@given(LEARNERS, st.sampled_from([0.02, 0.1, 0.25]), st.sampled_from([0.3, 0.6, 1]))
def test_mining_and_firing_agree_with_brute_force(learners, support, confidence):
    model = mined_types(learners, rule_support=support, rule_confidence=confidence)
    expected = brute_force(learners, support, confidence)
    assert figures(model) == expected

    fired = RuleBook(model).fire("types", learners[0])
    basket = {(area, area in fired.weak) for area in learners[0]}
    concluded = [then for when, then in expected if basket.issuperset(when)]
    assert fired.for_weak == Counter(area for area, weak in concluded if weak)
    assert fired.for_strong == Counter(area for area, weak in concluded if not weak)
    assert len(fired.rules) == len(concluded)
    assert fired.expected_weak == {
        rule.then.area: rule for rule in reversed(fired.rules) if rule.then.weak
    }


def test_the_oldest_supported_mlxtend_mines_the_same_rules():
    if not OLDEST_MLXTEND.exists():
        pytest.skip(f"{OLDEST_MLXTEND} is missing; .ci/run installs it")
    path = os.pathsep.join([str(OLDEST_MLXTEND), *sys.path])

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": path}
        done = subprocess.run(
            [sys.executable, *arguments], env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    version = python("-c", "import mlxtend; print(mlxtend.__version__)")
    assert f'"mlxtend>={version}"' in (ROOT / "pyproject.toml").read_text()
    python("-m", "pytest", __file__, "-k", "test_mining_")


def test_a_rule_fires_for_an_area_that_the_learner_has_not_practised():
    fired = RuleBook(mined_types(CLASS)).fire("types", scored(cloze=0, unheard_of=0))
    assert (fired.weak, fired.strong) == ({"cloze"}, set())
    assert (fired.for_weak, fired.for_strong) == ({"essay": 1}, {})
    assert fired.expected_weak["essay"].text == (
        "Of learners weak in cloze, 80% are weak in essay, "
        "against 60% of all learners and 80% of those of the same ability."
    )


def test_a_rate_at_the_average_is_strong():
    book = RuleBook(mined_types(7 * [{"cloze": (3, 0.1 + 0.1 + 0.1)}]))
    assert book.fire("types", {"cloze": (10, 1.0)}).strong == {"cloze"}
    assert book.fire("types", {"cloze": (10, 0.99)}).weak == {"cloze"}


def test_an_untrained_book_fires_nothing():
    book = RuleBook(RuleModel())
    assert not book.has_rules("types")
    assert not any(vars(book.fire("types", scored(cloze=0))).values())


def test_peers_are_of_the_same_ability_and_have_practised_the_same_areas():
    abilities = np.array([0.0, 0, 0, 0, 1, 1, 1, 1])
    weak_then = np.array([1, 1, 1, 0, 1, 0, 0, 1], bool)
    weak_when = np.array([1, 1, 0, 0, 1, 0, 0, 0], bool)
    strong_when = np.array([0, 0, 1, 1, 0, 1, 1, 0], bool)
    items = np.array([~weak_then, weak_then, strong_when, weak_when])
    counts = count_rules(items, np.array([[3, 3, 1]]), abilities)
    assert (counts.covered, counts.right) == (3, 3)
    assert counts.expected == pytest.approx(2 * 3 / 4 + 1 * 1 / 3)
    assert counts.variance == pytest.approx(2 * 2 * 3 / 16 / 3 + 1 * 2 * 2 / 9 / 2)


@pytest.mark.parametrize("over", ["types", "knowledge_points"])
def test_where_one_ability_explains_everything_no_rule_goes_beyond_it(over):
    rules = simulated(Practice(points=12, types=6, answers=6), 8_000).rules(over)
    assert median(rule.lift for rule in rules) > 1.4
    assert median(rule.lift_beyond_ability for rule in rules) == pytest.approx(1, abs=0.02)
    assert not any(rule.beyond_ability for rule in rules)


def test_a_planted_link_comes_first_and_is_counted_over_everyone():
    world, count = Practice(points=30, types=5, answers=6, link=1.5), mining.SAMPLE + 1_000
    book = simulated(world, count)
    rules = book.rules("knowledge_points")
    beyond = [rule for rule in rules if rule.beyond_ability]
    assert beyond == rules[: len(beyond)] and all(map(world.is_planted, beyond[:50]))
    assert rules[0].lift_beyond_ability > 1.3
    assert all(world.is_planted(rule) for rule in beyond if rule.lift_beyond_ability > 1.15)

    [when], then = rules[0].when, rules[0].then
    everyone = [book.fire("knowledge_points", each.points).weak for each in world.learners(count)]
    assert rules[0].learners == sum(
        (when.area in weak, then.area in weak) == (when.weak, then.weak) for weak in everyone
    )


def test_a_class_of_thirty_gets_rules():
    book = simulated(Practice(points=12, types=4, answers=3), 30)
    assert book.has_rules("types") and book.has_rules("knowledge_points")


def test_points_marked_on_the_same_questions_make_no_rule_about_each_other():
    points = {"q1": ["a", "b"], "q2": ["c"]}
    questions = {id: Question(id=id, type="t", knowledge_points=points[id]) for id in points}
    states = [Rates(scored(t=s), scored(a=s, b=s, c=s), ["q1", "q2"]) for s in 10 * [0, 1]]
    rules = mined(states, questions).sets["knowledge_points"].rules
    pairs = {area + rule.then[0] for rule in rules for area, _ in rule.when}
    assert pairs == {"ac", "bc", "ca", "cb"}


def test_areas_and_rules_are_capped_and_each_conclusion_has_its_share(monkeypatch):
    monkeypatch.setattr(baskets, "MOST_AREAS", 5)
    monkeypatch.setattr(mining, "MOST_RULES", 30)
    states = list(Practice(points=8, types=2, answers=6).learners(300))
    for state in states[:100]:
        del state.points["p0"]
    points = mined(states).sets["knowledge_points"]
    assert len(points.averages) == 8
    assert Counter(rule.then for rule in points.rules) == {
        (f"p{number}", weak): 3 for number in range(1, 6) for weak in (False, True)
    }


def test_states_that_wait_to_be_refolded_are_read_from_the_record(open_db):
    db = open_db("testpaper")
    migrate.migrate(db, [migrate.CORE, migrate.LEARNERS])
    kept, outdated = Rates(scored(kept=1)), Rates(scored(before_retagging=1))
    rows = [
        *((f"a{n}", RateFold.stamp, stored(kept)) for n in range(600)),
        ("b", "stale", stored(outdated)),
        ("c", "blank", b""),
    ]
    answer = {"e": Activity("e", "answer", 1, 1, "q", 0.5)}
    with db.write() as connection:
        insert_rows(connection, tables.states, rows)
        record.keep_new(connection, {"b": answer, "c": answer})
    states = every_state(db, RateFold({"q": Question(id="q", type="cloze")}))
    assert [each.types for each in states] == 600 * [kept.types] + 2 * [scored(cloze=0.5)]
    with db.write() as connection:
        Documents("retagged", Nothing).put(connection, {"q": Nothing()})
    assert next(every_state(db, RateFold({}))) == Rates()


def test_serving_loads_no_mining_library():
    script = "import sys, lexicast_testpaper.wiring; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"mlxtend", "pandas"} & set(loaded)
