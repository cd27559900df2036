"""Fits a table to a platform's own text with gensim's word2vec."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from gensim.models import Word2Vec

from lexicast_prefetch.vectors.table import Table, standardised, unit
from lexicast_prefetch.vectors.vocabulary import RANDOM_ROWS, START, Vocabulary
from lexicast_shared.keyword_options import KeywordOptions

_OWN_DIMENSIONS = 200
_FEWEST_USES = 3
_MOST_NEW_WORDS = 30_000
_WORDS_READ = 1_000_000
_MOST_EPOCHS = 20


def adapted(
    pretrained: Table | None, corpus: Sequence[list[str]], options: KeywordOptions
) -> Table:
    """With rows for the platform's own terms, then the random rows of `Vocabulary`."""
    known = pretrained or Table([], np.empty((0, _OWN_DIMENSIONS), np.float32))
    counts = Counter(term for terms in corpus for term in terms)
    table = _extended(known, counts, options)
    share = options.adapt if pretrained else 1.0
    row_of = {word: row for row, word in enumerate(table.words)}
    frequent = {term: n for term, n in counts.items() if n >= _FEWEST_USES and term in row_of}
    if share and len(frequent) > 1:
        model = Word2Vec(
            vector_size=table.vectors.shape[1], sg=1, min_count=1, workers=1, seed=options.seed
        )
        model.build_vocab_from_freq(frequent)
        rows = [row_of[word] for word in model.wv.index_to_key]
        model.wv.vectors[:] = table.vectors[rows]
        epochs = min(max(1, _WORDS_READ // counts.total()), _MOST_EPOCHS)
        model.train(corpus, total_examples=len(corpus), epochs=epochs)
        learnt = standardised(model.wv.vectors)
        table.vectors[rows] = unit((1 - share) * table.vectors[rows] + share * learnt)
    return table


def _extended(known: Table, counts: Counter[str], options: KeywordOptions) -> Table:
    """A rare word that pieces can spell gets no row, so that training meets such words too."""
    vocabulary, listed = Vocabulary(known.words, options.subwords), set(known.words)
    new = [
        term
        for term, count in counts.most_common()
        if term not in listed and (count >= _FEWEST_USES or not vocabulary.spell(term))
    ][:_MOST_NEW_WORDS]
    shape = (len(new) + 1 + RANDOM_ROWS, known.vectors.shape[1])
    added = np.random.default_rng(options.seed).standard_normal(shape, np.float32)
    for at, term in enumerate(new):
        if rows := vocabulary.spell(term):
            added[at] = known.vectors[list(rows)].sum(axis=0)
    return Table([*known.words, *new, START], np.concatenate((known.vectors, unit(added))))
