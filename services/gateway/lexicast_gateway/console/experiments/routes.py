"""The list, the start and stop, a report, and a comparison."""

import secrets
from datetime import UTC, datetime, timedelta
from typing import Any

from fastapi import Response
from starlette.datastructures import FormData

from lexicast_gateway.console.api import segment
from lexicast_gateway.console.experiments.drawing import effects_chart, with_charts
from lexicast_gateway.console.experiments.words import Words
from lexicast_gateway.console.pages import pages
from lexicast_gateway.console.paths import ID, PathId
from lexicast_gateway.console.refusals import refusal_of
from lexicast_gateway.console.visits import Visit, Visiting
from lexicast_shared.errors import Invalid, LexicastError
from lexicast_shared.schemas.problems import Problem

_PAGE = 50
_TERM = timedelta(days=90)
_SUGGESTED = {
    "papers": {"control": "random", "arms": "learning_state", "primary": "exam_score"},
    "prefetch": {"control": "popular", "arms": "lexicast", "primary": "hit_rate"},
}

router = pages("/experiments")


@router.get("")
async def list_experiments(visit: Visiting, cursor: str = "") -> Response:
    page = await visit.api.get("/v1/experiments", limit=_PAGE, cursor=cursor)
    return await visit.page(
        "experiments/list.html",
        experiments=page["items"],
        next=page["next"],
        words=Words(visit),
    )


@router.get("/new")
async def plan_experiment(visit: Visiting, surface: str = "") -> Response:
    surface = surface if surface in _SUGGESTED else "papers"
    usual = {"surface": surface, "survey": surface, "days": "28"}
    return await _plan_form(visit, FormData(usual | _SUGGESTED[surface]))


@router.post("/new")
async def start_experiment(visit: Visiting) -> Response:
    form = await visit.form()
    names = dict.fromkeys([form.get("control"), *form.getlist("arms")])
    given = ("title", "surface", "unit", "primary", "days", "exam", "survey")
    plan: dict[str, Any] = {name: form[name] for name in given if form.get(name)}
    plan |= {
        "id": f"{datetime.now(UTC).date()}-{secrets.token_hex(3)}",
        "arms": [{"name": name, "weight": form.get(f"weight.{name}") or 1} for name in names],
        "classes": form.getlist("classes") or None,
    }
    try:
        if len(names) < 2:
            raise Invalid(visit._("Tick at least one way that differs from the usual one."))
        started = await visit.api.send("POST", "/v1/experiments", plan)
    except LexicastError as error:
        return await _plan_form(visit, form, refusal_of(error))
    return visit.redirect(_page(started["id"]), visit._("The experiment has started."))


@router.post(f"/stop/{ID}")
async def stop_experiment(visit: Visiting, id: PathId) -> Response:
    await visit.api.send("POST", f"/v1/experiments/{segment(id)}/stop")
    return visit.redirect(_page(id), visit._("The experiment is stopped. Its report stays."))


@router.get(f"/report/{ID}")
async def show_report(visit: Visiting, id: PathId) -> Response:
    report, words = await visit.api.get(f"/v1/experiments/{segment(id)}/report"), Words(visit)
    primary = report["experiment"]["primary"]
    measures = sorted(report["measures"], key=lambda each: each["name"] != primary)
    return await visit.page(
        "experiments/report.html",
        report=report,
        measures=await with_charts(words, measures),
        effects=await effects_chart(words, primary, report["verdict"]["effects"]),
        words=words,
    )


@router.get("/compare")
async def compare_class(visit: Visiting) -> Response:
    classes = await _names(visit, "/v1/classes", "name")
    asked = {"since": str(datetime.now(UTC).date() - _TERM)} | dict(visit.request.query_params)
    named = {group: classes.get(asked.get(group, ""), "") for group in ("class", "control")}
    words = Words(visit, named | {"school": visit._("Whole school")})
    report = problem = None
    if id := asked.get("class"):
        query = {name: asked.get(name) or None for name in ("since", "until", "control", "exam")}
        try:
            report = await visit.api.get(f"/v1/classes/{segment(id)}/comparison", **query)
            if report["school_is_sample"]:
                words = Words(visit, named | {"school": visit._("Sample of the school")})
            for part in ("measures", "before"):
                report[part] = await with_charts(words, report[part])
        except LexicastError as error:
            problem = refusal_of(error)
    return await visit.page(
        "experiments/compare.html",
        problem.status if problem else 200,
        asked=asked,
        classes=classes,
        exams=await _names(visit, "/v1/exams", "title"),
        report=report,
        problem=problem,
        words=words,
    )


async def _plan_form(visit: Visit, form: FormData, problem: Problem | None = None) -> Response:
    surveys = await visit.api.all("/v1/surveys")
    return await visit.page(
        "experiments/new.html",
        problem.status if problem else 200,
        form=form,
        problem=problem,
        classes=await _names(visit, "/v1/classes", "name"),
        exams=await _names(visit, "/v1/exams", "title"),
        surveys={each["id"]: each["title"] or each["id"] for each in surveys},
        ratings=sorted({f"rating:{aspect}" for each in surveys for aspect in each["aspects"]}),
        words=Words(visit),
    )


async def _names(visit: Visit, path: str, name: str) -> dict[str, str]:
    return {each["id"]: each[name] or each["id"] for each in await visit.api.all(path)}


def _page(id: str) -> str:
    return f"/console/experiments/report/{segment(id)}"
