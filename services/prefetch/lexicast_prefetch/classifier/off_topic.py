"""Made-up texts that teach `Other` to a platform with few examples of it."""

import random
from collections.abc import Sequence

from lexicast_prefetch.classifier.idis import CategoryTerms
from lexicast_prefetch.classifier.sentences import Sentence
from lexicast_prefetch.language.lexicon import has_meaning
from lexicast_prefetch.language.terms import STOP_WORDS

_LONGEST = 10
_STOP_WORD_SHARE = 0.4
_UNKNOWN_WORDS = ["_" * length for length in range(1, 1_000)]
_FROM_REAL_TEXTS = 0.5


def off_topic(
    real: Sequence[Sentence], foreign_words: list[str], terms: CategoryTerms, count: int, seed: int
) -> list[Sentence]:
    """Some are random words. The rest are real texts with every sign of a category replaced."""
    chance = random.Random(seed)
    foreign = foreign_words + _UNKNOWN_WORDS
    filler = [term for each in real for term in each.terms if term in STOP_WORDS] or foreign
    categories = len(terms.keywords)

    def is_neutral(term: str) -> bool:
        listed = len(terms.scores.get(term, ()))
        return listed > max(1, categories / 2) or not (listed or has_meaning(term))

    def made_up() -> list[str]:
        if chance.random() < _FROM_REAL_TEXTS:
            frame = chance.choice(real).terms[: 2 * _LONGEST]
            if not all(map(is_neutral, frame)):
                return [term if is_neutral(term) else chance.choice(foreign) for term in frame]
        return [
            chance.choice(filler if chance.random() < _STOP_WORD_SHARE else foreign)
            for _ in range(chance.randint(1, _LONGEST))
        ]

    return [Sentence(made_up()) for _ in range(count)]
