"""The published text baselines, with their published settings."""

from collections.abc import Sequence

import numpy as np
from sklearn import config_context
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from lexicast_prefetch.strategies.text import (
    NEIGHBOURS,
    all_words,
    learn_topics,
    published_tfidf,
    tfidf_of,
)

_MEGABYTES_OF_DISTANCES = 64

Texts = Sequence[str]


def nearest_neighbours(texts: Texts, labels: Texts, unseen: Texts, _seed: int) -> list[str]:
    voters = KNeighborsClassifier(min(NEIGHBOURS, len(texts)), weights="distance", metric="cosine")
    model = make_pipeline(tfidf_of(all_words), voters).fit(texts, labels)
    with config_context(working_memory=_MEGABYTES_OF_DISTANCES):
        return list(map(str, model.predict(unseen)))


def tfidf(texts: Texts, labels: Texts, unseen: Texts, seed: int) -> list[str]:
    """With a linear support vector machine."""
    features = published_tfidf(all_words)
    model = make_pipeline(features, LinearSVC(random_state=seed)).fit(texts, labels)
    return list(map(str, model.predict(unseen)))


def topic_model(texts: Texts, labels: Texts, unseen: Texts, seed: int) -> list[str]:
    """Logistic regression on each text's mixture of LDA topics."""
    topics_of = learn_topics(texts, all_words, seed)
    known_mix, new_mix = (np.log(topics_of(each)) for each in (texts, unseen))
    model = LogisticRegression(C=0.1, max_iter=1_000).fit(known_mix, labels)
    return list(map(str, model.predict(new_mix)))
