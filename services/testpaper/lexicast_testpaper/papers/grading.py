"""Marks a submission against the keys that the paper was set with."""

import unicodedata
from collections.abc import Sequence

from pydantic import BaseModel

from lexicast_shared.errors import Invalid
from lexicast_shared.schemas.papers import (
    GivenAnswer,
    MarkedAnswer,
    Paper,
    PaperQuestion,
    PaperResult,
)
from lexicast_shared.schemas.problems import Fault
from lexicast_shared.schemas.questions import find_option


class AnswerKey(BaseModel):
    answer: list[str]
    explanation: str | None
    marks: float


def grade(paper: Paper, keys: Sequence[AnswerKey], given: Sequence[GivenAnswer]) -> PaperResult:
    places = {question.id: place for place, question in enumerate(paper.questions)}
    marked = [
        MarkedAnswer(
            question=id, score=None, response=None, answer=k.answer, explanation=k.explanation
        )
        for id, k in zip(places, keys, strict=True)
    ]
    answered, faults = set(), []
    for at, answer in enumerate(given):
        try:
            if answer.question not in places:
                raise ValueError(f"the question {answer.question!r} is not on this paper")
            if answer.question in answered:
                raise ValueError(f"the question {answer.question!r} is answered twice")
            answered.add(answer.question)
            place = places[answer.question]
            marked[place].score = _score(paper.questions[place], keys[place], answer)
            marked[place].response = answer.response
        except ValueError as error:
            faults.append(Fault(detail=str(error), pointer=f"#/answers/{at}"))
    if faults:
        raise Invalid.listing(faults)
    earned = sum(key.marks * (each.score or 0) for key, each in zip(keys, marked, strict=True))
    score = round(earned / sum(key.marks for key in keys), 4)
    return PaperResult(paper=paper.id, score=score, answers=marked)


def _score(question: PaperQuestion, key: AnswerKey, given: GivenAnswer) -> float | None:
    if given.score is not None:
        return given.score
    response = unicodedata.normalize("NFC", given.response or "")
    if not response.strip():
        return None
    if not key.answer:
        raise ValueError(f"the bank has no answer for {question.id!r}, so give a score")
    if question.options:
        return float(find_option(question.options, response) in key.answer)
    return float(_spelling(response) in map(_spelling, key.answer))


def _spelling(text: str) -> str:
    """Letter case, spacing, full-width forms and curly apostrophes make no answer wrong."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split())
