"""The routes of the OpenAPI document, other than the jobs."""

import secrets
from uuid import uuid4

from benchmarks.parts.papers import PAPER_MODES
from benchmarks.recipes.scene import ANSWERS, DUE, OWN_QUESTIONS, PICTURE, QUESTION, new_id, to
from benchmarks.simulation import EXAMS
from tests.support.statements import VERSION, activity, statement

_ENTRIES = {
    "resources": {"title": "A simulated lesson", "text": "w1 w2 w3", "keywords": ["w1"]},
    "questions": QUESTION,
    "blueprints": {"sections": [{"type": "bench", "count": 5}]},
    "past-papers": {"sections": [{"name": "All", "questions": OWN_QUESTIONS}]},
    "exams": {"max_score": 100},
    "texts": {"text": "w1 w2 w3", "label": "grammar"},
}
_WITH_NOTHING_TO_SAY = (
    *("/healthz", "/readyz", "/metrics", "/prefetch.js", "/xapi/about", "/v1/xapi/verbs"),
    *("/v1/papers", "/v1/bank-summary", "/v1/calibration", "/v1/rules", "/v1/experiments"),
    *("/v1/surveys", "/v1/classes", "/v1/keys", "/v1/identity", "/v1/imports", "/v1/erasures"),
    *("/v1/categories", "/v1/suggestions", "/v1/keyword-links", "/v1/prefetch-report"),
    *("/v1/research/statistics", "/v1/research/budget", "/v1/training", "/v1/models"),
    *("/v1/rebuild", "/v1/lag"),
)
_ABOUT_A_LEARNER = ("prefetch", "keywords", "diagnosis", "forecast", "surveys", "export")
_EXAM = {"exam": EXAMS[0]}


def _catalogue(name, body):
    one = f"/v1/{name}/{{id}}"
    return {
        f"GET /v1/{name}": lambda s: to(),
        f"POST /v1/{name}": lambda s: to(json=body | {"id": new_id()}),
        f"GET {one}": lambda s: to(s.new_entry(name, body)),
        f"PUT {one}": lambda s: to(new_id(), json=body),
        f"DELETE {one}": lambda s: to(s.new_entry(name, body)),
    }


def _retagged(scene, catalogue, id):
    stored = scene.api.ok("GET", f"/v1/{catalogue}/{id}")
    return to(id, json=stored | {"knowledge_points": [new_id()]})


def _statement():
    return statement(new_id(), "experienced", activity("bench"))


def _paper_in(mode):
    return lambda s: to(json=s.traffic.paper_request(s.learner, mode))


def _class_of(scene):
    return {"name": "Simulated", "learners": [{"id": each} for each in scene.learners]}


_LEARNERS = {
    **{f"GET /v1/learners/{{id}}/{what}": lambda s: to(s.learner) for what in _ABOUT_A_LEARNER},
    "GET /v1/learners/{id}/prefetch (query)": lambda s: to(s.learner, params={"query": "w30 w41"}),
    "GET /v1/learners/{id}/keywords (prefix)": lambda s: to(s.learner, params={"prefix": "w1"}),
    "GET /v1/learners/{id}/path": lambda s: to(s.learner, params={"knowledge_point": "p20"}),
    "GET /v1/learners/{id}/forecast (exam)": lambda s: to(s.learner, params=_EXAM),
    "GET /v1/learners/{id}/forecast/history": lambda s: to(s.learner, params=_EXAM),
    "POST /v1/learners/{id}/chances": lambda s: to(s.learner, json={"questions": s.questions[:20]}),
    "PUT /v1/learners/{id}": lambda s: to(s.learner, json={"level": "B1", "age": 19}),
    "POST /v1/learners/{id}/tokens": lambda s: to(s.learner),
    "POST /v1/events": lambda s: to(json=s.events(new_id())),
    "POST /xapi/statements": lambda s: to(json=_statement(), headers=VERSION),
    "PUT /xapi/statements": lambda s: to(
        json=_statement(), headers=VERSION, params={"statementId": str(uuid4())}
    ),
}
_PAPERS = {
    **{f"POST /v1/papers ({mode})": _paper_in(mode) for mode in PAPER_MODES},
    "POST /v1/class-papers": lambda s: to(json={"learners": s.learners, "size": 20}),
    "GET /v1/papers (class)": lambda s: to(params={"class": s.group}),
    "GET /v1/papers (waiting)": lambda s: to(params={"waiting": True}),
    "GET /v1/papers/{id}": lambda s: to(s.submitted_paper()),
    "PATCH /v1/papers/{id}": lambda s: to(s.new_paper(), json={"extra_minutes": 5}),
    "POST /v1/papers/{id}/answers": lambda s: to(s.new_paper(), json={"answers": ANSWERS[:5]}),
    "POST /v1/papers/{id}/submission": lambda s: to(s.new_paper(), json={}),
    "POST /v1/papers/{id}/marks": lambda s: to(
        s.submitted_paper(), json={"marks": [{"question": OWN_QUESTIONS[0], "score": 0.5}]}
    ),
    "GET /v1/papers/{id}/export": lambda s: to(s.new_paper(), params={"format": "html"}),
}
_CATALOGUES = {
    **{
        route: recipe
        for name, body in _ENTRIES.items()
        for route, recipe in _catalogue(name, body).items()
    },
    "PUT /v1/questions/{id} (new tags)": lambda s: _retagged(s, "questions", s.questions[-1]),
    "PUT /v1/resources/{id} (new tags)": lambda s: _retagged(s, "resources", s.resources[-1]),
    "GET /v1/questions (search)": lambda s: to(params={"search": "w4321"}),
    "GET /v1/questions/{id}/versions/{version}": lambda s: to(s.questions[0], 1),
    "POST /v1/questions/{id}/regrade": lambda s: to(OWN_QUESTIONS[1]),
    "GET /v1/exports/questions": lambda s: to(params={"format": "gift", "type": "grammar"}),
    "GET /v1/calibration (flagged)": lambda s: to(params={"flagged": True}),
    "GET /v1/calibration/{id}": lambda s: to(s.questions[0]),
    "POST /v1/media": lambda s: to(content=PICTURE + secrets.token_bytes(100_000)),
    "GET /v1/media/{id}": lambda s: to(s.media),
    "POST /v1/classify": lambda s: to(json={"texts": [f"w{n} w{n + 1000}" for n in range(20)]}),
    "GET /v1/suggestions/{id}": lambda s: to(s.resources[0]),
    "GET /v1/related-keywords": lambda s: to(params={"keyword": "w1000"}),
    "POST /v1/imports/{kind}": lambda s: to("answers", content=s.answer_file()),
    "GET /v1/imports/{id}": lambda s: to(s.job),
}
_CLASSES = {
    "POST /v1/classes": lambda s: to(json=_class_of(s)),
    "GET /v1/classes/{id}": lambda s: to(s.group),
    "PUT /v1/classes/{id}": lambda s: to(s.new_class(), json=_class_of(s)),
    "DELETE /v1/classes/{id}": lambda s: to(s.new_class(s.learners)),
    "POST /v1/classes/{id}/list": lambda s: to(
        s.new_class(), content="\n".join(["id", *s.learners])
    ),
    "POST /v1/classes/{id}/learners": lambda s: to(
        s.new_class(), json={"learners": [{"id": s.learner}]}
    ),
    "DELETE /v1/classes/{id}/learners/{learner}": lambda s: to(*s.new_member()),
    "POST /v1/classes/{id}/tokens": lambda s: to(s.group),
    "GET /v1/classes/{id}/assignments": lambda s: to(s.group),
    "PATCH /v1/classes/{id}/assignments/{assignment}": lambda s: to(
        s.group, s.assignment, json={"due": DUE}
    ),
    "GET /v1/classes/{id}/assignments/{assignment}/export": lambda s: to(s.group, s.assignment),
    "GET /v1/classes/{id}/marks": lambda s: to(s.group),
    "POST /v1/class-summary": lambda s: to(json={"learners": s.learners, **_EXAM}),
    "GET /v1/classes/{id}/comparison": lambda s: to(
        s.group, params={"since": "2025-06-01T00:00:00Z", "control": s.control}
    ),
}
_EXPERIMENTS = {
    "POST /v1/experiments": lambda s: to(json=s.experiment_plan()),
    "GET /v1/experiments/{id}": lambda s: to(s.experiment),
    "GET /v1/experiments/{id}/report": lambda s: to(s.experiment),
    "POST /v1/experiments/{id}/stop": lambda s: to(s.new_experiment()),
    "POST /v1/surveys": lambda s: to(json={"id": new_id(), "scale": 5}),
    "GET /v1/surveys/{id}": lambda s: to("papers"),
    "POST /v1/surveys/{id}/answers": lambda s: to(
        "papers", json={"learner": s.learner, "ratings": {"speed": 4}}
    ),
}
_OPERATIONS = {
    "POST /v1/keys": lambda s: to(json={"name": new_id(), "role": "events"}),
    "DELETE /v1/keys/{id}": lambda s: to(s.new_key()),
    "GET /v1/dead-letters/{service}": lambda s: to("predictor"),
    "POST /v1/dead-letters/{service}/{id}/retry": lambda s: to("predictor", s.dead_letter()),
    "DELETE /v1/dead-letters/{service}/{id}": lambda s: to("predictor", s.dead_letter()),
}

RECIPES = {f"GET {path}": lambda s: to() for path in _WITH_NOTHING_TO_SAY}
RECIPES |= _LEARNERS | _PAPERS | _CATALOGUES | _CLASSES | _EXPERIMENTS | _OPERATIONS

ERASING = {
    "POST /v1/learners/{id}/merge": lambda s: to(
        s.new_learner(), json={"visitor": s.new_learner()}
    ),
    "DELETE /v1/learners/{id}": lambda s: to(s.new_learner()),
    "POST /v1/erasures": lambda s: to(
        json={"items": [{"pseudonym": secrets.token_hex(16), "before": "2025-06-01T00:00:00Z"}]}
    ),
}
"""These come last: the vacuum that follows an erasure would hold up whatever was timed next."""
