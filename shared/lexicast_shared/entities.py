"""The marks <e1>..</e1> and <e2>..</e2>, which single out two terms of a sentence."""

import re
from typing import NamedTuple

_MARK = re.compile(r"<(/?e[12])>", re.IGNORECASE)
_WELL_MARKED = (["e1", "/e1", "e2", "/e2"], ["e2", "/e2", "e1", "/e1"])


class Marked(NamedTuple):
    before: str
    left: str
    between: str
    right: str
    after: str
    e1_is_left: bool


def find_entities(text: str) -> Marked | None:
    """None for a text with no marks. Raises ValueError for any but two whole pairs."""
    parts = _MARK.split(text, maxsplit=5)
    marks = [mark.lower() for mark in parts[1::2]]
    if not marks:
        return None
    if marks not in _WELL_MARKED:
        found = " ".join(f"<{mark}>" for mark in marks)
        raise ValueError(
            f"has unbalanced entity marks ({found}): it needs <e1>..</e1> and <e2>..</e2>, "
            "once each and apart, or neither"
        )
    before, left, between, right, after = parts[::2]
    if not (left.strip() and right.strip()):
        raise ValueError("has a pair of entity marks with nothing between them")
    return Marked(before, left, between, right, after, marks[0] == "e1")


def without_marks(text: str) -> str:
    return _MARK.sub(" ", text)


def well_marked(text: str) -> str:
    find_entities(text)
    return text
