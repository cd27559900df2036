"""Every call between services. Each is a function call in one process, and HTTP in a cluster."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from lexicast_shared.names import SERVICES, ServiceName
from lexicast_shared.schemas.assignments import (
    Assignment,
    AssignmentQuery,
    DueChange,
    Moved,
    Sheets,
)
from lexicast_shared.schemas.attribution import PrefetchReport, ReportQuery
from lexicast_shared.schemas.blueprints import Blueprint, PastPaper
from lexicast_shared.schemas.browsing import BankSummary, QuestionPaging
from lexicast_shared.schemas.calibration import QuestionReport, ReportPaging
from lexicast_shared.schemas.catalogue import Entry, EntryBatch, EntryPaging, EntryWrite, Ids
from lexicast_shared.schemas.chances import ChanceQuery, Chances
from lexicast_shared.schemas.classes import ClassQuery, ClassSummary
from lexicast_shared.schemas.diagnosis import Diagnosis
from lexicast_shared.schemas.exams import (
    Exam,
    ExamScales,
    Forecast,
    ForecastHistory,
    ForecastQuery,
    HistoryQuery,
)
from lexicast_shared.schemas.fields import ById, Nothing, Page, Paging
from lexicast_shared.schemas.keywords import (
    Category,
    Classifications,
    KeywordLink,
    LinkQuery,
    OfferedKeywords,
    RelatedQuery,
    Suggestion,
    TextBatch,
    TypingQuery,
)
from lexicast_shared.schemas.learners import Holdings, Profile, ProfileWrite
from lexicast_shared.schemas.media import MediaFile
from lexicast_shared.schemas.operations import (
    Backlog,
    DeadLetter,
    Outdated,
    Relayed,
    RelayQuery,
)
from lexicast_shared.schemas.outcomes import HowMany, OutcomeQuery, Outcomes, ReadyStrategies
from lexicast_shared.schemas.paper_requests import ClassPaperRequest, PaperRequest
from lexicast_shared.schemas.papers import (
    ClassPapers,
    HeldPaper,
    Paper,
    PaperHead,
    PaperListed,
    PaperQuery,
    TimingChange,
)
from lexicast_shared.schemas.paths import LearningPath, PathQuery
from lexicast_shared.schemas.prefetch import PrefetchList, PrefetchQuery
from lexicast_shared.schemas.privacy import Ended, EndingRequest, Erasure, Erasures, Sundries
from lexicast_shared.schemas.questions import Question, QuestionVersion
from lexicast_shared.schemas.record import RecordPage, RecordQuery
from lexicast_shared.schemas.resources import LabelledText, Resource
from lexicast_shared.schemas.rules import Rule, RulePaging
from lexicast_shared.schemas.sheets import Sheet
from lexicast_shared.schemas.statements import StatementBatch
from lexicast_shared.schemas.submissions import (
    PaperAnswers,
    PaperMarks,
    PaperResult,
    Progress,
    Regraded,
)
from lexicast_shared.schemas.training import (
    ModelListing,
    ModelReports,
    ModelRollback,
    TrainingRun,
    UnfinishedRuns,
)

Request = TypeVar("Request", bound=BaseModel)
Reply = TypeVar("Reply", bound=BaseModel)
E = TypeVar("E", bound=Entry)


@dataclass(frozen=True, eq=False)
class Call(Generic[Request, Reply]):
    service: ServiceName
    name: str
    request: type[Request]
    reply: type[Reply]
    writes: bool = False
    """Whether later reads must be able to follow this call."""


class CatalogueCalls(Generic[E]):
    """The calls on one kind of thing that users create, change, list and withdraw."""

    def __init__(self, service: ServiceName, noun: str, schema: type[E]) -> None:
        self.noun = noun
        self.schema = schema
        page: type[Page[E]] = Page[schema]  # type: ignore[valid-type]
        write: type[EntryWrite[E]] = EntryWrite[schema]  # type: ignore[valid-type]
        batch: type[EntryBatch[E]] = EntryBatch[schema]  # type: ignore[valid-type]
        self.get = Call(service, f"get-{noun}", ById, schema)
        self.list = Call(service, f"list-{noun}s", EntryPaging, page)
        self.put = Call(service, f"put-{noun}", write, schema, writes=True)
        self.withdraw = Call(service, f"withdraw-{noun}", ById, schema, writes=True)
        self.load = Call(service, f"import-{noun}s", batch, Nothing, writes=True)
        self.try_load = Call(service, f"try-{noun}s", batch, Nothing)
        self.missing = Call(service, f"missing-{noun}s", Ids, Ids)


GET_PROFILE = Call("gateway", "get-profile", ById, Profile)
PUT_PROFILE = Call("gateway", "put-profile", ProfileWrite, Profile, writes=True)
RECORD_STATEMENTS = Call("gateway", "record-statements", StatementBatch, Nothing, writes=True)
END_LEARNER = Call("gateway", "end-learner", EndingRequest, Ended, writes=True)
LIST_ERASURES = Call("gateway", "list-erasures", Paging, Page[Erasure])
REAPPLY_ERASURES = Call("gateway", "reapply-erasures", Erasures, Nothing, writes=True)
EXAM_SCALES = Call("gateway", "exam-scales", Nothing, ExamScales)

RESOURCES = CatalogueCalls("prefetch", "resource", Resource)
TEXTS = CatalogueCalls("prefetch", "text", LabelledText)
PREFETCH = Call("prefetch", "prefetch", PrefetchQuery, PrefetchList)
PREFETCH_REPORT = Call("prefetch", "prefetch-report", ReportQuery, PrefetchReport)
READY_STRATEGIES = Call("prefetch", "ready-strategies", Nothing, ReadyStrategies)
LEARNING_PATH = Call("prefetch", "learning-path", PathQuery, LearningPath)
COMPLETE_KEYWORD = Call("prefetch", "complete-keyword", TypingQuery, OfferedKeywords)
RELATED_KEYWORDS = Call("prefetch", "related-keywords", RelatedQuery, OfferedKeywords)
CLASSIFY = Call("prefetch", "classify", TextBatch, Classifications)
LIST_CATEGORIES = Call("prefetch", "list-categories", Paging, Page[Category])
GET_SUGGESTION = Call("prefetch", "get-suggestion", ById, Suggestion)
LIST_SUGGESTIONS = Call("prefetch", "list-suggestions", Paging, Page[Suggestion])
LIST_LINKS = Call("prefetch", "list-links", LinkQuery, Page[KeywordLink])

QUESTIONS = CatalogueCalls("testpaper", "question", Question)
BLUEPRINTS = CatalogueCalls("testpaper", "blueprint", Blueprint)
PAST_PAPERS = CatalogueCalls("testpaper", "past-paper", PastPaper)
FIND_QUESTIONS = Call("testpaper", "find-questions", QuestionPaging, Page[Question])
SUMMARISE_BANK = Call("testpaper", "summarise-bank", Nothing, BankSummary)
GET_QUESTION_VERSION = Call("testpaper", "get-question-version", QuestionVersion, Question)
PUT_MEDIA = Call("testpaper", "put-media", MediaFile, Nothing)
GET_MEDIA = Call("testpaper", "get-media", ById, MediaFile)
GET_SHEET = Call("testpaper", "get-sheet", ById, Sheet)
GET_SHEETS = Call("testpaper", "get-sheets", Ids, Sheets)
SET_PAPER = Call("testpaper", "set-paper", PaperRequest, Paper)
GET_PAPER = Call("testpaper", "get-paper", ById, HeldPaper)
PAPER_LEARNER = Call("testpaper", "paper-learner", ById, ById)
RESERVED = Call("testpaper", "reserved", ById, Ids)
SET_CLASS_PAPERS = Call("testpaper", "set-class-papers", ClassPaperRequest, ClassPapers)
DISCARD_PAPERS = Call("testpaper", "discard-papers", Ids, Nothing)
LIST_PAPERS = Call("testpaper", "list-papers", PaperQuery, Page[PaperListed])
LIST_ASSIGNMENTS = Call("testpaper", "list-assignments", AssignmentQuery, Page[Assignment])
MOVE_DUE = Call("testpaper", "move-due", DueChange, Moved)
CHANGE_TIMING = Call("testpaper", "change-timing", TimingChange, PaperHead)
SAVE_ANSWERS = Call("testpaper", "save-answers", PaperAnswers, Progress)
SUBMIT_PAPER = Call("testpaper", "submit-paper", PaperAnswers, PaperResult, writes=True)
MARK_PAPER = Call("testpaper", "mark-paper", PaperMarks, PaperResult, writes=True)
REGRADE = Call("testpaper", "regrade", ById, Regraded, writes=True)
LIST_RULES = Call("testpaper", "list-rules", RulePaging, Page[Rule])

EXAMS = CatalogueCalls("predictor", "exam", Exam)
DIAGNOSE = Call("predictor", "diagnose", ById, Diagnosis)
CHANCES = Call("predictor", "chances", ChanceQuery, Chances)
FORECAST = Call("predictor", "forecast", ForecastQuery, Forecast)
FORECAST_HISTORY = Call("predictor", "forecast-history", HistoryQuery, ForecastHistory)
SUMMARISE_CLASS = Call("predictor", "summarise-class", ClassQuery, ClassSummary)
FIRST_LEARNERS = Call("predictor", "first-learners", HowMany, Ids)
GET_CALIBRATION = Call("predictor", "get-calibration", ById, QuestionReport)
LIST_CALIBRATIONS = Call("predictor", "list-calibrations", ReportPaging, Page[QuestionReport])

_TRAINERS: tuple[ServiceName, ...] = ("prefetch", "testpaper", "predictor")
START_TRAINING = {name: Call(name, "start-training", ById, TrainingRun) for name in _TRAINERS}
GET_TRAINING = {name: Call(name, "get-training", ById, TrainingRun) for name in _TRAINERS}
LIST_MODELS = {name: Call(name, "list-models", Nothing, ModelListing) for name in _TRAINERS}
UNFINISHED = {name: Call(name, "unfinished", Nothing, UnfinishedRuns) for name in _TRAINERS}
ROLL_BACK = {
    name: Call(name, "roll-back", ModelRollback, ModelReports, writes=True) for name in _TRAINERS
}

_KEEPERS: tuple[ServiceName, ...] = ("prefetch", "testpaper", "predictor")
EXPORT = {name: Call(name, "export", ById, Holdings) for name in _KEEPERS}
OUTCOMES = {name: Call(name, "outcomes", OutcomeQuery, Outcomes) for name in _KEEPERS}
READ_RECORD = {name: Call(name, "read-record", RecordQuery, RecordPage) for name in _KEEPERS}
REBUILD = {name: Call(name, "rebuild", Nothing, Nothing, writes=True) for name in _KEEPERS}
OUTDATED = {name: Call(name, "outdated", Nothing, Outdated) for name in _KEEPERS}

DEAD_LETTERS = {name: Call(name, "dead-letters", Paging, Page[DeadLetter]) for name in SERVICES}
RETRY_LETTER = {
    name: Call(name, "retry-letter", ById, DeadLetter, writes=True) for name in SERVICES
}
DISCARD_LETTER = {name: Call(name, "discard-letter", ById, DeadLetter) for name in SERVICES}
BACKLOG = {name: Call(name, "backlog", Nothing, Backlog) for name in SERVICES}
SUNDRIES = {name: Call(name, "sundries", ById, Sundries) for name in SERVICES}
RELAYED = {name: Call(name, "relayed", RelayQuery, Relayed) for name in SERVICES}
CATCH_UP = {name: Call(name, "catch-up", Nothing, Nothing) for name in SERVICES}

REPEATABLE: frozenset[Call[Any, Any]] = frozenset(
    (
        *(PREFETCH, LEARNING_PATH, COMPLETE_KEYWORD, RELATED_KEYWORDS),
        *(GET_PAPER, PAPER_LEARNER, RESERVED, GET_MEDIA, SUBMIT_PAPER),
        *(DIAGNOSE, CHANCES, FORECAST, FORECAST_HISTORY),
        *RELAYED.values(),
        *CATCH_UP.values(),
    )
)
"""What learners wait for, and does no harm done twice: it is sent again if its reply is lost."""
