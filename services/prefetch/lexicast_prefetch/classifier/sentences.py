"""A text as the classifier reads it."""

from typing import NamedTuple

from lexicast_prefetch.language.lexicon import Lexicon
from lexicast_prefetch.language.terms import phrase
from lexicast_shared.entities import find_entities

MOST_TERMS = 256
_MOST_CHARACTERS = 4_000
_AROUND_ENTITIES = 32


class Sentence(NamedTuple):
    terms: list[str]
    entities: tuple[int, int] | None = None
    """The places of e1 and e2."""


def read_plain(lexicon: Lexicon, text: str) -> Sentence:
    return Sentence(lexicon.terms(text[:_MOST_CHARACTERS])[:MOST_TERMS])


def read(lexicon: Lexicon, text: str) -> Sentence:
    """An entity is one term, however many words it has."""
    marked = find_entities(text)
    if marked is None:
        return read_plain(lexicon, text)
    before = lexicon.terms(marked.before[-_MOST_CHARACTERS:])[-_AROUND_ENTITIES:]
    between = read_plain(lexicon, marked.between).terms[: MOST_TERMS - 2 * _AROUND_ENTITIES - 2]
    after = read_plain(lexicon, marked.after).terms[:_AROUND_ENTITIES]
    left, right = (phrase(each[:_MOST_CHARACTERS]) or "_" for each in (marked.left, marked.right))
    first, second = len(before), len(before) + 1 + len(between)
    places = (first, second) if marked.e1_is_left else (second, first)
    return Sentence([*before, left, *between, right, *after], places)
