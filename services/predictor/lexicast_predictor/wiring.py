"""Wires the predictor service."""

from sqlalchemy import Connection
from threadpoolctl import threadpool_limits

from lexicast_predictor.calibration.questions import QuestionReports, announce_difficulties
from lexicast_predictor.forecast.exams import Forecasts, exams_changed
from lexicast_predictor.knowledge import (
    ANSWER_MODELS,
    BLUEPRINTS,
    EXAM_MODELS,
    QUESTIONS,
    Knowledge,
)
from lexicast_predictor.mastery.learners import Learners
from lexicast_predictor.mastery.warming import warm_up
from lexicast_predictor.outcomes import Results
from lexicast_predictor.schema import MIGRATIONS
from lexicast_shared import calls, cet4
from lexicast_shared.eventlog import topics
from lexicast_shared.models.families import Family
from lexicast_shared.models.runs import TrainingRuns
from lexicast_shared.models.trainer import Trainer
from lexicast_shared.record_pages import offer_record
from lexicast_shared.runtime import Runtime
from lexicast_shared.service import Service, ServiceDefinition
from lexicast_shared.settings import Settings
from lexicast_shared.state.catalogue import Catalogue


def wire(service: Service, settings: Settings, _runtime: Runtime) -> None:
    def restored(connection: Connection) -> None:
        calibration = ANSWER_MODELS.live(connection).model.calibration
        announce_difficulties(connection, dict(QUESTIONS.by_id(service.db)), calibration)

    if settings.device != "cpu":
        from lexicast_shared.models.devices import device_named

        device_named(settings.device)  # to refuse now, and not at the first training
    threadpool_limits(1, "blas")  # a request's matrices are too small to share out
    warm_up()
    knowledge = Knowledge(service.mirrors)
    learners = Learners(service, knowledge)
    forecasts = Forecasts(service.db, knowledge, learners.states)
    Catalogue(service, calls.EXAMS, exams_changed).ship(cet4.EXAM)
    Results(service, knowledge)
    reports = QuestionReports(knowledge)
    offer_record(service)
    models = Family(ANSWER_MODELS, EXAM_MODELS, restored=restored)
    trainer = Trainer("lexicast_predictor.training", ("answers", "exams"), large_stage="answers")
    TrainingRuns(service, settings, trainer, models)

    service.consumer.on(topics.QUESTIONS, learners.copy_questions, exclusive=True)
    service.consumer.on(topics.BLUEPRINTS, BLUEPRINTS.copy)
    service.consumer.on(topics.ANSWERS, learners.states.apply)
    service.consumer.on(topics.RESULTS, forecasts.apply_results, exclusive=True)
    service.answers(calls.DIAGNOSE, learners.diagnose)
    service.answers(calls.CHANCES, learners.chances)
    service.answers(calls.FORECAST, forecasts.answer)
    service.answers(calls.FORECAST_HISTORY, forecasts.history)
    service.answers(calls.SUMMARISE_CLASS, forecasts.summarise_class)
    service.answers(calls.GET_CALIBRATION, reports.get)
    service.answers(calls.LIST_CALIBRATIONS, reports.list)
    service.answers(calls.EXPORT["predictor"], learners.export)


DEFINITION = ServiceDefinition("predictor", MIGRATIONS, wire)
