"""What the ranker knows about a candidate: the columns of its input."""

from typing import NamedTuple

import numpy as np


class Feature(NamedTuple):
    name: str
    prior: float
    """Its weight, in logits, before any training and wherever a log never shows it."""
    reason: str
    """May name the latest resource's {title}, or an {interest} or {associated} keyword."""
    telling_from: float
    """Below this value, the reason would not be true."""


FEATURES: list[Feature] = []


def _column(name: str, prior: float, reason: str = "", telling_from: float = 0.01) -> int:
    FEATURES.append(Feature(name, prior, reason, telling_from))
    return len(FEATURES) - 1


_AFTER = "Others opened it after “{title}”"
_FOLLOWS = "Comes after “{title}” in the course"
_WITH_RECENT = "Others took it with what you opened lately"
_OTHERS_LIKE_YOU = "Others who opened what you did also opened it"
_LATELY = "Popular lately"
_ABOVE_THE_MEAN = 0.7
_A_FAIR_SHARE = 0.25

# A column with no name is filled in one slice with the named one above it.
# Each pair is for the latest resource, and for those before it.
NEXT = _column("next", 4, _AFTER, _A_FAIR_SHARE), _column("next, earlier", 1, _WITH_RECENT)
SOON = _column("soon", 1.5, _AFTER, _A_FAIR_SHARE), _column("soon, earlier", 1, _WITH_RECENT)
BEFORE = (
    _column("before", 1, "Others opened it before “{title}”", _A_FAIR_SHARE),
    _column("before, earlier", 0.5, _WITH_RECENT),
)
AHEAD = _column("ahead", 1.5, _FOLLOWS, 0.3), _column("ahead, earlier", 0.5)
BEHIND = (
    _column("behind", 0.5, "Comes before “{title}” in the course", 0.3),
    _column("behind, earlier", 0.2),
)
ALIKE = _column("alike", 2, "Similar to “{title}”", 0.1)
AHEAD_IN_CATEGORY = _column("ahead in its category", 0.5, _FOLLOWS, 0.5)
AHEAD_UNSEEN = _column("ahead, of those unseen", 1, _FOLLOWS, 1)
UNLOCKED = _column("has it as a prerequisite", 1.5, "Builds on “{title}”")
RECENT = _column("opened lately", 0.5, "You opened it lately")
BOOKMARKED = _column("bookmarked", 4, "You bookmarked it")
SEEN = _column("seen", -2)
AFTER_SEEN = _column("follows one seen", 0.3)

TASTE = _column("taste", 0.5, _OTHERS_LIKE_YOU, 0.3)
_column("taste lately", 0.5, _OTHERS_LIKE_YOU, 0.3)
INTEREST = _column("interest", 1, "Fits your interest in {interest}")
_column("associated", 0.7, "Covers {associated}, which goes with your interests")
_column("shares keywords", 0.7, "Fits your interest in {interest}")
_column("number of keywords", 0)
SAME_CATEGORY = _column("same category", 0.3)
SEARCHED = _column("earlier searches", 2, "Matches one of your earlier searches", 0.05)
QUERY = _column("query", 7)
WEAK = _column("weak points", 2.5)
LEVEL = _column("level", 1.5, "At your level")
POPULAR = _column("popular", 0.5, "Popular with other learners", _ABOVE_THE_MEAN)
_column("popular in days", 0.2, _LATELY, 2 * _ABOVE_THE_MEAN)
_column("popular in weeks", 0.3, _LATELY, 2 * _ABOVE_THE_MEAN)

# These are the same for all of a request's candidates, and change how the others are weighed.
CONTEXT = _column("back after a break", 0)
_column("days away", 0)
_column("resources seen", 0)
_column("evidence of what is opened next", 0)
_column("went in course order", 0)
_column("stayed in a category", 0)
ELSEWHERE = _column("none of the candidates", 2)
"""Marks one more row, which stands for the rest of the catalogue."""

WIDTH = len(FEATURES)
PRIORS = np.array([each.prior for each in FEATURES], np.float32)
