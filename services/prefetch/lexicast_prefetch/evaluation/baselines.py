"""The published text baselines, with their published settings."""

from collections.abc import Sequence

import numpy as np
from gensim.corpora import Dictionary
from gensim.models import LdaModel
from sklearn import config_context
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from lexicast_prefetch.language.terms import is_word, tokens

_NEIGHBOURS = 15
_MEGABYTES_OF_DISTANCES = 64
_TOPICS = 100
_TOPIC_PASSES = 5

Texts = Sequence[str]


def nearest_neighbours(texts: Texts, labels: Texts, unseen: Texts, _seed: int) -> list[str]:
    voters = KNeighborsClassifier(min(_NEIGHBOURS, len(texts)), weights="distance", metric="cosine")
    model = make_pipeline(_tfidf(), voters).fit(texts, labels)
    with config_context(working_memory=_MEGABYTES_OF_DISTANCES):
        return list(map(str, model.predict(unseen)))


def tfidf(texts: Texts, labels: Texts, unseen: Texts, seed: int) -> list[str]:
    """With a linear support vector machine."""
    features = _tfidf(ngram_range=(1, 3), max_features=10_000)
    model = make_pipeline(features, LinearSVC(random_state=seed)).fit(texts, labels)
    return list(map(str, model.predict(unseen)))


def topic_model(texts: Texts, labels: Texts, unseen: Texts, seed: int) -> list[str]:
    """Logistic regression on each text's mixture of LDA topics."""
    words = Dictionary(map(_words, texts))
    known, new = ([words.doc2bow(_words(text)) for text in each] for each in (texts, unseen))
    topics = LdaModel(
        [known[at] for at in np.random.default_rng(seed).permutation(len(known))],
        num_topics=_TOPICS,
        id2word=words,
        alpha=0.1,
        eta=0.01,
        passes=_TOPIC_PASSES,
        eval_every=None,
        random_state=seed,
    )
    known_mix, new_mix = (np.log(topics.inference(each)[0]) for each in (known, new))
    model = LogisticRegression(C=0.1, max_iter=1_000).fit(known_mix, labels)
    return list(map(str, model.predict(new_mix)))


def _words(text: str) -> list[str]:
    return list(filter(is_word, tokens(text))) or ["(no words)"]


def _tfidf(**options: object) -> TfidfVectorizer:
    return TfidfVectorizer(tokenizer=_words, token_pattern=None, sublinear_tf=True, **options)
