"""Loads the compiled code, or compiles it the first time, so that no request waits for that."""

from lexicast_predictor.calibration.model import Calibration
from lexicast_predictor.mastery.attempts import mean_scores
from lexicast_predictor.mastery.everyone import recounted
from lexicast_predictor.mastery.fold import MasteryFold
from lexicast_predictor.mastery.judging import judge


def warm_up() -> None:
    fold = MasteryFold({}, Calibration())
    state = fold.start()
    fold.chances(state, ["any"], 0)
    judge(state.table())
    recounted(None, state)
    list(mean_scores(state, [0]))
