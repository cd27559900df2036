"""The published ways to turn texts into vectors, with their published settings."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from gensim.corpora import Dictionary
from gensim.models import LdaModel
from sklearn.feature_extraction.text import TfidfVectorizer

from lexicast_prefetch.language.terms import STOP_WORDS, is_word, tokens
from lexicast_prefetch.vectors.table import Matrix

NEIGHBOURS = 15
_TOPICS = 100
_TOPIC_PASSES = 5

Words = Callable[[str], list[str]]


def all_words(text: str) -> list[str]:
    return list(filter(is_word, tokens(text))) or ["(no words)"]


def content_words(text: str) -> list[str]:
    return [word for word in all_words(text) if word not in STOP_WORDS] or ["(no words)"]


def tfidf_of(words: Words, **options: object) -> Any:
    return TfidfVectorizer(tokenizer=words, token_pattern=None, sublinear_tf=True, **options)


def published_tfidf(words: Words) -> Any:
    return tfidf_of(words, ngram_range=(1, 3), max_features=10_000)


def learn_topics(
    texts: Sequence[str], words: Words, seed: int, **options: int
) -> Callable[[Sequence[str]], Matrix]:
    """LDA. The function that it returns gives each text's weight on each topic."""
    known = Dictionary(map(words, texts))
    shuffled = (texts[at] for at in np.random.default_rng(seed).permutation(len(texts)))
    topics = LdaModel(
        [known.doc2bow(words(text)) for text in shuffled],
        num_topics=_TOPICS,
        id2word=known,
        alpha=0.1,
        eta=0.01,
        passes=_TOPIC_PASSES,
        eval_every=None,
        random_state=seed,
        **options,
    )
    return lambda new: topics.inference([known.doc2bow(words(text)) for text in new])[0]
