"""What a platform's text says about its own language: its phrases, keywords and rare terms."""

import html
import math
import re
from collections import Counter
from collections.abc import Collection, Sequence

import msgspec

from lexicast_prefetch.language.terms import (
    COMMON_PHRASES,
    STOP_WORDS,
    Phrases,
    is_word,
    joined,
    tokens,
)
from lexicast_prefetch.language.weights import heaviest
from lexicast_shared import limits

_FEWEST_USES_OF_A_PHRASE = 10
_PHRASE_NPMI = 0.8
_KNOWN_KEYWORD = 3.0
# Lessons are often exported as HTML.
_HTML_TAG = re.compile(r"</?[a-zA-Z][a-zA-Z0-9]*(\s[^<>]*)?/?>")
_COMMON_PHRASES = frozenset(COMMON_PHRASES)


class Usage(msgspec.Struct):
    keywords: list[str] = []
    """Those that people gave to resources."""
    phrases: list[str] = []
    texts: int = 0
    texts_with: dict[str, int] = {}


class Lexicon:
    def __init__(self, usage: Usage) -> None:
        self.usage = usage
        self.known = _COMMON_PHRASES | set(usage.keywords)
        self._phrases = Phrases([*usage.phrases, *COMMON_PHRASES, *usage.keywords])

    def terms(self, text: str) -> list[str]:
        return self._phrases.terms(html.unescape(_HTML_TAG.sub(" ", text)))

    def keywords(self, terms: Sequence[str], limit: int) -> dict[str, float]:
        """By TF-IDF, with known keywords favoured. The first weighs 1."""
        weights = {
            term: (1 + math.log(count)) * self._weight(term)
            for term, count in Counter(terms).items()
            if term in self.known or has_meaning(term)
        }
        best = heaviest(weights, limit)
        top = max(best.values(), default=1)
        return {term: weight / top for term, weight in best.items()}

    def _weight(self, term: str) -> float:
        rarity = math.log(1 + (self.usage.texts + 1) / (self.usage.texts_with.get(term, 0) + 1))
        return rarity * (_KNOWN_KEYWORD if term in self.known else 1)


def learn_lexicon(texts: Sequence[str], keywords: Collection[str], find_phrases: bool) -> Lexicon:
    usage = Usage(sorted(keywords), _collocations(texts) if find_phrases else [], len(texts))
    lexicon = Lexicon(usage)
    counts = Counter(term for text in texts for term in dict.fromkeys(lexicon.terms(text)))
    usage.texts_with = dict(counts)
    return lexicon


def has_meaning(term: str) -> bool:
    plain = term in STOP_WORDS or term.isdigit() or (len(term) == 1 and term.isascii())
    return is_word(term) and not plain and len(term) <= limits.LABEL_CHARS


def _collocations(texts: Sequence[str]) -> list[str]:
    from gensim.models.phrases import Phrases as Collocations

    found = Collocations(
        map(tokens, texts),
        min_count=_FEWEST_USES_OF_A_PHRASE,
        threshold=_PHRASE_NPMI,
        scoring="npmi",
        delimiter=" ",
    )
    pairs = (pair.split(" ") for pair in found.export_phrases())
    return sorted(joined(*pair) for pair in pairs if all(map(has_meaning, pair)))
