import pytest

from lexicast_shared.errors import Invalid
from lexicast_shared.schemas.papers import GivenAnswer, Paper, PaperQuestion
from lexicast_testpaper.papers.grading import AnswerKey, grade

QUESTIONS = {
    "choice": (["the", "a", "an"], ["a"], 1),
    "typed": ([], ["don't", "do not"], 1),
    "essay": ([], [], 2),
}


def graded(*answers):
    questions = [PaperQuestion.model_construct(id=id, options=q[0]) for id, q in QUESTIONS.items()]
    keys = [AnswerKey(answer=q[1], explanation=None, marks=q[2]) for q in QUESTIONS.values()]
    paper = Paper.model_construct(id="p", questions=questions)
    return grade(paper, keys, [GivenAnswer(**answer) for answer in answers])


@pytest.mark.parametrize(
    ("question", "response", "score"),
    [
        *(("choice", "a", 1), ("choice", "B", 1), ("choice", "A", 0), ("choice", "some", 0)),
        *(
            ("typed", "Don’t", 1),
            ("typed", " do  not", 1),
            ("typed", "dont", 0),
            ("typed", " ", None),
        ),
    ],
)
def test_marking_a_response(question, response, score):
    result = graded({"question": question, "response": response})
    assert {each.question: each.score for each in result.answers}[question] == score


def test_the_total_is_weighted_and_an_unanswered_question_earns_nothing():
    result = graded({"question": "choice", "response": "a"}, {"question": "essay", "score": 0.75})
    assert result.score == (1 + 0 + 2 * 0.75) / 4


def test_every_fault_of_a_submission_is_named():
    with pytest.raises(Invalid) as refusal:
        graded(
            {"question": "essay", "response": "My holiday"},
            {"question": "essay", "score": 1},
            {"question": "other", "score": 1},
        )
    assert [str(fault) for fault in refusal.value.faults] == [
        "#/answers/0: the bank has no answer for 'essay', so give a score",
        "#/answers/1: the question 'essay' is answered twice",
        "#/answers/2: the question 'other' is not on this paper",
    ]
