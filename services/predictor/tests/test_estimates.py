import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexicast_predictor.calibration.fit import Answers, Calibration, calibrate
from lexicast_predictor.forecast.estimate import BankProfile, ExamLinks, Link, fit_link, forecast
from lexicast_predictor.forecast.scales import ScoresSeen
from lexicast_predictor.mastery.diagnosis import diagnose, weak_points
from lexicast_predictor.mastery.fold import MasteryFold
from lexicast_shared.activity import Activity, fold_into
from lexicast_shared.schemas.exams import Exam
from lexicast_shared.schemas.questions import QuestionTags

QUESTIONS = {
    "easy": QuestionTags(type="a", knowledge_points=["x", "y"], withdrawn=False),
    "medium": QuestionTags(type="a", knowledge_points=["y"], withdrawn=False),
    "hard": QuestionTags(type="b", knowledge_points=[], withdrawn=False),
}
FOLD = MasteryFold(QUESTIONS, Calibration({"easy": -3, "medium": 0, "hard": 3}))
PARTS = BankProfile(FOLD).parts(None)


def after(answers):
    state = FOLD.start()
    fold_into(state, FOLD, [Activity("id", "answer", 0, 0, id, score) for id, score in answers])
    return state


def test_one_answer_worked_out():
    # The chance was 1/2, so the variance becomes 1 / (1 + 1/4), and ability rises by 0.8 * 1/2.
    diagnosis = diagnose(after([("medium", 1)]), FOLD)
    assert diagnosis.ability == 0.4
    assert diagnosis.knowledge_points[0].mastery == pytest.approx(1 / (1 + np.exp(-0.4)), abs=1e-4)


def test_a_point_is_weak_only_with_enough_answers():
    assert weak_points(after([("medium", 0)] * 2), FOLD) == []
    assert weak_points(after([("medium", 0)] * 2 + [("easy", 0)]), FOLD) == ["y"]


IDS = st.sampled_from(list(QUESTIONS))


@given(st.lists(st.tuples(IDS, st.floats(0, 1)), max_size=40), IDS, st.booleans())
def test_a_right_answer_never_lowers_and_a_wrong_one_never_raises(history, question, right):
    def shown(answers):
        diagnosis = diagnose(after(answers), FOLD)
        areas = diagnosis.types + diagnosis.knowledge_points
        return {"ability": diagnosis.ability} | {area.id: area.mastery for area in areas}

    before, now = shown(history), shown([*history, (question, float(right))])
    assert all(now[k] >= before[k] if right else now[k] <= before[k] for k in before)


@pytest.mark.parametrize("score", [0, 1])
@pytest.mark.parametrize("link", [None, Link(500, 90, 50, (200, 700))])
def test_all_right_and_all_wrong_stay_on_scale(score, link):
    state = after([(id, score) for id in QUESTIONS] * 5_000)
    diagnosis = diagnose(state, FOLD)
    assert -5 <= diagnosis.ability_low <= diagnosis.ability <= diagnosis.ability_high <= 5
    result = forecast(state, Exam(id="e", max_score=710, pass_mark=425), PARTS, link)
    assert 0 <= result.low <= result.score <= result.high <= 710
    assert round(result.pass_probability) == score


def test_a_link_worked_out():
    link = fit_link([-1, -1, 1, 1], [48, 52, 68, 72])
    assert (link.intercept, link.slope) == pytest.approx((60, 10), abs=1e-3)
    assert link.spread == pytest.approx((16 / 2 * 1.5) ** 0.5, abs=1e-3)
    assert fit_link([-1, 0, 1], [70, 60, 50]).slope == 0


def test_a_link_is_dropped_when_the_scale_no_longer_holds_its_results():
    links = ExamLinks({"e": fit_link([-1, 0, 1], [300, 500, 700])})
    assert links.of(Exam(id="e", max_score=990))
    assert links.of(Exam(id="e", max_score=100)) is None


def test_a_typing_slip_does_not_move_an_inferred_scale():
    seen = ScoresSeen()
    for score in [850, -5, *range(30, 98)]:
        seen.add(score)
    assert seen.scale() == (0, 97)


def test_calibration_recovers_simulated_difficulties_though_able_learners_got_harder_questions():
    random = np.random.default_rng(0)
    abilities, difficulties = np.sort(random.normal(size=1_500)), np.linspace(-2, 2, 40)
    who = np.repeat(np.arange(1_500), 40)
    what = np.clip(who * 40 // 1_500 + random.integers(-20, 21, len(who)), 0, 39)
    scores = random.random(len(who)) < 1 / (1 + np.exp(difficulties[what] - abilities[who]))
    ids = [*map(str, range(40)), "unanswered"]
    model = calibrate(Answers(who, what, scores.astype(np.float32)), ids, ["t"] * 41)

    fitted = np.array([model.questions[id] for id in ids[:40]])
    rates = np.bincount(what, scores) / np.bincount(what)
    naive_error = np.abs(np.log((1 - rates) / rates) - difficulties).mean()
    assert np.abs(fitted - difficulties).mean() < min(0.15, naive_error / 2)
    assert model.difficulty("unanswered", "t") == pytest.approx(fitted.mean(), abs=0.01)
