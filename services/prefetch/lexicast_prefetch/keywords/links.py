"""Typed links between keywords: those that labels state, and those that the model finds."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice, pairwise

from lexicast_prefetch.classifier.labels import OTHER, relation_of
from lexicast_prefetch.classifier.predict import Classifier
from lexicast_prefetch.classifier.sentences import MOST_TERMS, Sentence
from lexicast_prefetch.keywords.material import Material
from lexicast_prefetch.keywords.stored import Link
from lexicast_prefetch.language.lexicon import Lexicon
from lexicast_prefetch.language.terms import phrase, sentences
from lexicast_shared import limits
from lexicast_shared.entities import find_entities, without_marks

_FARTHEST_APART = 12
_MOST_PAIRS = 50_000
_LEAST_CONFIDENCE = 0.7

_Typed = tuple[str, str, str]


def find_links(material: Material, classifier: Classifier | None) -> list[Link]:
    """A pair of keywords that a person has labelled, even as `Other`, gets no inferred link."""
    labelled = [(*_entities(each.text), each.label) for each in material.relations]
    stated = Counter(_typed(*each) for each in labelled if each[2] != OTHER)
    found: Counter[_Typed] = Counter()
    if classifier:
        settled = {frozenset(each[:2]) for each in labelled}
        pairs = list(islice(_pairs(material, classifier.lexicon), _MOST_PAIRS))
        predictions = classifier.predict([sentence for _, _, sentence in pairs])
        for (e1, e2, _), (label, confidence) in zip(pairs, predictions, strict=True):
            sure = label != OTHER and confidence >= _LEAST_CONFIDENCE
            if sure and frozenset((e1, e2)) not in settled:
                found[_typed(e1, e2, label)] += 1
    links = (Link(*key, count, key in found) for key, count in (stated + found).items())
    return sorted(links, key=Link.cursor)


def _entities(text: str) -> tuple[str, str]:
    marked = find_entities(text)
    assert marked is not None
    left, right = (phrase(each)[: limits.LABEL_CHARS] for each in (marked.left, marked.right))
    return (left, right) if marked.e1_is_left else (right, left)


def _typed(e1: str, e2: str, label: str) -> _Typed:
    relation, forward = relation_of(label)
    return (e1, relation, e2) if forward else (e2, relation, e1)


def _pairs(material: Material, lexicon: Lexicon) -> Iterator[tuple[str, str, Sentence]]:
    """Neighbouring keywords of the catalogue, in each sentence that holds two."""
    keywords = set(material.keywords)
    taught = {without_marks(each.text) for each in material.relations}
    for text in material.texts if keywords else ():
        for sentence in () if text in taught else sentences(text):
            terms = lexicon.terms(sentence)[:MOST_TERMS]
            for e1, e2 in pairwise(at for at, term in enumerate(terms) if term in keywords):
                if 1 < e2 - e1 <= _FARTHEST_APART and terms[e1] != terms[e2]:
                    yield terms[e1], terms[e2], Sentence(terms, (e1, e2))
