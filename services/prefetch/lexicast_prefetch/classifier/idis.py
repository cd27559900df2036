"""Category keywords, by how much a term is used in a category and how little overall."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Sequence

import msgspec

from lexicast_prefetch.classifier.labels import OTHER
from lexicast_prefetch.language.lexicon import has_meaning
from lexicast_prefetch.language.terms import is_word

KEYWORDS = 3
_SIGNS_OF_A_CATEGORY = 30
_FOLDS = 5


class CategoryTerms(msgspec.Struct):
    keywords: dict[str, list[str]]
    scores: dict[str, dict[str, float]]
    """By term and then category, for the best terms of each category."""

    def keywords_for(self, terms: Sequence[str]) -> list[str]:
        """Of the category that the terms point to. The true one would hand over the label."""
        votes: dict[str, float] = defaultdict(float)
        for term in dict.fromkeys(terms):
            for category, score in self.scores.get(term, {}).items():
                votes[category] += score
        return self.keywords[max(votes, key=votes.__getitem__)] if votes else []

    def meaningful(self) -> dict[str, list[str]]:
        """Each category's keywords for people to read: its best terms that are not stop words."""
        ranked = ((-s, t, c) for t, each in self.scores.items() for c, s in each.items())
        best: dict[str, list[str]] = {category: [] for category in self.keywords}
        for _, term, category in sorted(ranked):
            if has_meaning(term) and len(best[category]) < KEYWORDS:
                best[category].append(term)
        return best

    def most_telling(self, terms: Sequence[str]) -> tuple[int, int]:
        """The places of the two terms of highest IDis, in order."""
        scores = [max(self.scores.get(term, {}).values(), default=0) for term in terms]
        places = heapq.nlargest(2, range(len(terms)), key=scores.__getitem__) or [0]
        return min(places), max(places)


def idis(texts: Sequence[list[str]], labels: Sequence[str]) -> dict[str, dict[str, float]]:
    """By category and then term: m_l / M_l * log10(sum(M_l) / (sum(m_l) + 1))."""
    sizes = Counter(labels)
    holders: dict[str, Counter[str]] = defaultdict(Counter)
    overall: Counter[str] = Counter()
    for terms, label in zip(texts, labels, strict=True):
        words = list(filter(is_word, dict.fromkeys(terms)))
        holders[label].update(words)
        overall.update(words)
    return {
        label: {
            term: count / sizes[label] * math.log10(len(texts) / (overall[term] + 1))
            for term, count in counts.items()
        }
        for label, counts in holders.items()
    }


def category_terms(texts: Sequence[list[str]], labels: Sequence[str]) -> CategoryTerms:
    found = CategoryTerms({}, {})
    for label, scores in idis(texts, labels).items():
        if label != OTHER:
            best = heapq.nlargest(_SIGNS_OF_A_CATEGORY, scores, key=scores.__getitem__)
            found.keywords[label] = best[:KEYWORDS]
            for term in best:
                found.scores.setdefault(term, {})[label] = scores[term]
    return found


def fairly_scored(
    whole: CategoryTerms, texts: Sequence[list[str]], labels: Sequence[str], sources: Sequence[str]
) -> list[CategoryTerms]:
    """For each training text, scores to which its source added nothing, as for a new text."""
    fold_of = {source: at % _FOLDS for at, source in enumerate(dict.fromkeys(sources))}
    folds = []
    for fold in range(_FOLDS):
        others = [at for at, source in enumerate(sources) if fold_of[source] != fold]
        rest = category_terms([texts[at] for at in others], [labels[at] for at in others])
        folds.append(CategoryTerms(whole.keywords, rest.scores))
    return [folds[fold_of[source]] for source in sources]
