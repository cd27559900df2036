from collections import Counter

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexicast_predictor.calibration.answers import Answers
from lexicast_predictor.calibration.fit import calibrate
from lexicast_predictor.calibration.model import Calibration, Fitted
from lexicast_predictor.mastery.attempts import mean_scores
from lexicast_predictor.mastery.diagnosis import diagnose, weak_points
from lexicast_predictor.mastery.everyone import Everyone, recounted
from lexicast_predictor.mastery.fold import MasteryFold
from lexicast_predictor.mastery.judging import judge
from lexicast_shared import clock
from tests.support.simulated import World, folded, tags

QUESTIONS = {
    "easy": (tags("a", "x", "y"), Fitted(-3, 2)),
    "medium": (tags("a", "y"), Fitted(0)),
    "hard": (tags("b"), Fitted(3, 0.5)),
    "wrongly keyed": (tags("b", "x"), Fitted(1, -1)),
    "essay": (tags("c", "z"), Fitted(-1, weight=16)),
    **{str(number): (tags("a", "y"), Fitted(0)) for number in range(80)},
}
FOLD = MasteryFold(
    {id: each for id, (each, _) in QUESTIONS.items()},
    Calibration({id: fitted for id, (_, fitted) in QUESTIONS.items()}),
)


def told(answers):
    return diagnose(folded(FOLD, answers), FOLD, Everyone())


def fresh(scores):
    return [(str(number), score) for number, score in enumerate(scores)]


def test_one_answer_worked_out():
    # The chance was 1/2, so the variance becomes 1 / (1 + 1/4), and ability rises by 0.8 * 1/2.
    # The point's variance of 1/2 becomes 4/9. It rises by 4/9 * 1/2, and by 8/9 of ability's rise.
    diagnosis = told([("medium", 1)])
    assert (diagnosis.ability, diagnosis.ability_high) == pytest.approx((0.4, 1.8712), abs=1e-4)
    level = 2 / 9 + 8 / 9 * 0.4
    assert diagnosis.knowledge_points[0].mastery == pytest.approx(
        1 / (1 + np.exp(-level)), abs=1e-4
    )


def test_too_little_evidence_says_so():
    little, enough = told(fresh([0, 0])), told(fresh([0] * 5))
    assert (little.state, little.summary) == ("unknown", "Too few answers to say yet.")
    assert little.knowledge_points[0].status == little.trend == "too_little_evidence"
    assert enough.summary == "Below average, after 5 answers. Weakest on: y."
    assert (enough.state, enough.difficulty_mix.easy) == ("struggling", 0.5)
    for scores, weak in (([0, 0], []), ([0, 0, 0], ["y"])):
        state = folded(FOLD, fresh(scores))
        assert weak_points(state, judge(state.table())) == weak


def test_one_question_answered_500_times_is_little_evidence_unless_weeks_pass():
    diagnosis = told([("medium", 1)] * 500)
    assert (diagnosis.answers, diagnosis.state) == (500, "unknown")
    assert diagnosis.ability_low < 0 < diagnosis.ability < 1
    assert diagnosis.knowledge_points[0].evidence < 2
    assert told([("medium", 1), ("0", 1)] * 250).state == "unknown"
    assert told(fresh([0] * 10) + [("medium", 1)] * 30).knowledge_points[0].weak
    state = FOLD.start()
    for week in range(6):
        FOLD.answer(state, [("medium", 1, 7 * week * clock.DAY)])
    assert diagnose(state, FOLD, Everyone()).knowledge_points[0].status == "mastered"


def test_a_type_that_stands_out_is_named_and_decides_its_chances():
    bank = {str(at): tags("listening" if at % 4 else "grammar", f"p{at % 5}") for at in range(90)}
    fold = MasteryFold(bank, Calibration())
    state = folded(fold, [(str(at), bool(at % 4)) for at in range(80)])
    assert diagnose(state, fold, Everyone()).summary.endswith("Weakest on: grammar.")
    weak, strong = fold.chances(state, ["84", "85"], 0)
    assert weak < 0.35 and strong > 0.85


@pytest.mark.parametrize("scores", [[1], [0, 1]])
def test_a_new_learner_is_told_apart_after_training_on_learners_at_the_extremes(scores):
    world = World(200, 30)
    rows = [(who, id, scores[int(who, 16) % len(scores)], 0, 0) for who, id, *_ in world.rows(30)]
    fold = MasteryFold(world.bank, calibrate(Answers.of(rows, world.bank), world.bank))
    diagnosis = diagnose(folded(fold, [(id, 0) for id in world.ids]), fold, Everyone())
    assert diagnosis.state == "struggling" and all(area.weak for area in diagnosis.types)


RANKS = ["weak", "developing", "mastered"]
ANSWERS = st.tuples(
    st.sampled_from(list(QUESTIONS)[:7]),
    st.sampled_from([0, 1]) | st.floats(0, 1),
    st.sampled_from([0, clock.SECOND, 900 * clock.DAY]),
)


@given(st.lists(ANSWERS, max_size=40))
def test_a_right_answer_never_lowers_and_a_wrong_one_never_raises(history):
    state, time, before = FOLD.start(), 0, {"ability": 0}
    for question, score, wait in history:
        FOLD.answer(state, [(question, score, time := time + wait)])
        diagnosis = diagnose(state, FOLD, Everyone())
        areas = diagnosis.types + diagnosis.knowledge_points
        now = {"ability": diagnosis.ability} | {area.id: area.mastery for area in areas}
        judged = (area for area in areas if area.status in RANKS)
        now |= {f"status of {area.id}": RANKS.index(area.status) for area in judged}
        assert score != 1 or all(now[each] >= before[each] for each in before)
        assert score != 0 or all(now[each] <= before[each] for each in before)
        assert all(0 <= a.mastery_low <= a.mastery <= a.mastery_high <= 1 for a in areas)
        before = now


@pytest.mark.parametrize(("score", "state"), [(0, "struggling"), (1, "strong")])
def test_25_000_answers_all_right_or_all_wrong_stay_on_scale(score, state):
    diagnosis = told([(id, score) for id in QUESTIONS] * 300)
    assert -5 <= diagnosis.ability_low <= diagnosis.ability <= diagnosis.ability_high <= 5
    assert diagnosis.ability_low < diagnosis.ability_high and diagnosis.state == state
    assert {area.status for area in diagnosis.types} == {"mastered" if score else "weak"}


def test_the_trend_follows_a_change_and_not_a_steady_level():
    assert told(fresh([0, 0, 1] * 15 + [1] * 12)).trend == "rising"
    assert told(fresh([1, 1, 0] * 15 + [0] * 12)).knowledge_points[0].trend == "falling"
    for steady in ([1, 0] * 30, [1] * 20, [1] * 60, [0] * 60, [1, 1, 1, 0] * 15):
        assert told(fresh(steady)).trend == "steady"


def test_simulated_learners_are_inside_their_intervals_and_better_known_than_by_score_rate():
    world = World(400, 240, talent=0.6)
    fold = MasteryFold(world.bank, calibrate(world.answers(60), world.bank))
    told = [diagnose(folded(fold, world.history(at, 60)), fold, Everyone()) for at in range(400)]
    true = world.abilities + world.talents.mean(axis=1)
    inside = [each.ability_low < t < each.ability_high for each, t in zip(told, true, strict=True)]
    assert 0.84 < np.mean(inside) < 0.96
    assert np.mean([each.trend != "steady" for each in told]) < 0.06
    mastery, low, high, rate, truth = np.transpose(
        [
            (a.mastery, a.mastery_low, a.mastery_high, a.score_rate, world.chances(at, on).mean())
            for at, each in enumerate(told)
            for a in each.knowledge_points
            for on in [np.arange(int(a.id[1:]), 240, 12)]
        ]
    )
    assert 0.87 < np.mean((low < truth) & (truth < high)) < 0.97
    assert np.abs(mastery - truth).mean() < 0.65 * np.abs(rate - truth).mean()


def test_everyone_counts_once_in_the_average_and_the_percentile():
    states = [folded(FOLD, fresh([1] * right + [0] * (9 - right))) for right in range(10)]
    states[0] = folded(FOLD, fresh([0] * 80))
    totals = {}
    for scope, item, count in (each for state in states for each in recounted(None, state)):
        totals[scope, item] = totals.get((scope, item), 0) + count
    everyone = Everyone((*key, total) for key, total in totals.items())
    told = [diagnose(state, FOLD, everyone) for state in states]
    assert [each.percentile for each in told] == list(range(5, 100, 10))
    assert told[0].knowledge_points[0].average_score_rate == 0.5
    assert diagnose(folded(FOLD, fresh([1])), FOLD, everyone).percentile is None


@given(st.lists(ANSWERS, max_size=12), st.lists(ANSWERS, max_size=12))
def test_a_run_gives_what_single_answers_give_and_recounts_add_up(one, other):
    def whole(history):
        FOLD.answer(state := FOLD.start(), [(id, score, 0) for id, score, _ in history])
        assert state == folded(FOLD, [(id, score) for id, score, _ in history])
        return state

    before, after, totals = whole(one), whole(other), Counter()
    for pair in ((None, before), (before, after), (after, None)):
        for scope, item, count in recounted(*pair):
            totals[scope, item] += count
    assert not any(totals.values())


def test_attempts_are_remembered_within_a_bounded_state():
    fold = MasteryFold({str(number): tags("t") for number in range(20_000)}, Calibration())
    state = folded(fold, [*fresh([1] * 20_000), ("19998", 0), ("19999", 0.5)])
    marks = [fold.item(id).mark for id in ("19998", "19999", "12000", "0")]
    assert list(mean_scores(state, marks)) == [0.5, 0.75, 1, None]
    assert len(msgspec.msgpack.encode(state)) < 150_000
