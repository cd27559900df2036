"""Turns sentences into the network's input, in the same way in training and in use."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch

from lexicast_prefetch.classifier.idis import CategoryTerms
from lexicast_prefetch.classifier.network import Batch
from lexicast_prefetch.classifier.sentences import Sentence
from lexicast_prefetch.classifier.stored import Shape
from lexicast_prefetch.vectors.vocabulary import START, Vocabulary


class Encoded(NamedTuple):
    rows: list[tuple[int, ...]]
    entities: tuple[int, int]


def encode(
    sentence: Sentence, vocabulary: Vocabulary, category_terms: CategoryTerms, shape: Shape
) -> Encoded:
    terms, entities = sentence.terms, (0, 0)
    if terms and (shape.positions or shape.entity_features):
        e1, e2 = sentence.entities or category_terms.most_telling(terms)
        entities = (e1 + 1, e2 + 1)
    if shape.category_keywords:
        terms = terms + category_terms.keywords_for(terms)
    return Encoded(list(map(vocabulary.rows, (START, *terms))), entities)


def batch_of(sentences: Sequence[Encoded], device: torch.device) -> Batch:
    lengths = [len(sentence.rows) for sentence in sentences]
    places = max(lengths)
    rows: list[int] = []
    starts: list[int] = []
    for sentence in sentences:
        for term in sentence.rows:
            starts.append(len(rows))
            rows += term
        starts += [len(rows)] * (places - len(sentence.rows))
    present = np.arange(places) < np.array(lengths)[:, None]
    parts = (rows, starts, present, [sentence.entities for sentence in sentences])
    return Batch(*(torch.from_numpy(np.asarray(part)).to(device) for part in parts))


def by_length(sentences: Sequence[Encoded], most_places: int) -> Iterator[list[int]]:
    """Groups sentences of like length, so that little is spent on padding."""
    group: list[int] = []
    for at in sorted(range(len(sentences)), key=lambda at: len(sentences[at].rows)):
        if group and (len(group) + 1) * len(sentences[at].rows) > most_places:
            yield group
            group = []
        group.append(at)
    if group:
        yield group
