import gzip
from collections import Counter

import numpy as np
import pytest
import torch
from gensim.models import FastText, Word2Vec
from gensim.models.fasttext import save_facebook_model

from lexicast_prefetch.language.terms import tokens
from lexicast_prefetch.vectors import sources
from lexicast_prefetch.vectors.adapt import adapted
from lexicast_prefetch.vectors.table import Table, standardised, unit
from lexicast_prefetch.vectors.vocabulary import Vocabulary
from lexicast_shared.errors import SetupError
from lexicast_shared.keyword_options import KeywordOptions
from tests.support.texts import TOPICS, topic_rows

WORDS = ["The", "look_up", "米饭", "soup"]


def load(source, text="the soup"):
    return sources.pretrained_vectors(str(source), [tokens(text)], torch.device("cpu"), print)


@pytest.mark.parametrize(
    "name", ["a.vec", "a.bin", "a.bin.gz", "glove.txt.gz", "a.kv", "a.model", "fasttext.bin"]
)
def test_every_format_of_gensim_is_read(tmp_path, name):
    path = str(tmp_path / name)
    kind = FastText if name == "fasttext.bin" else Word2Vec
    model = kind([WORDS], vector_size=6, min_count=1, **{"bucket": 10} if kind is FastText else {})
    keyed = model.wv
    if kind is FastText:
        save_facebook_model(model, path)
    elif name in ("a.kv", "a.model"):
        (keyed if name == "a.kv" else model).save(path)
    else:
        keyed.save_word2vec_format(path, binary=".bin" in name, write_header="glove" not in name)
    table = load(path)
    rows = [table.words.index(word) for word in ("the", "look up", "米饭", "soup")]
    assert table.vectors[rows] == pytest.approx(standardised(keyed[WORDS]), abs=1e-4)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"text,label\nhello there,x\n", "cannot read"), (b"a 1 nan\nb 1 2\n", "not numbers")],
)
def test_a_file_that_holds_no_vectors_is_named(tmp_path, content, cause):
    (tmp_path / "v.txt.gz").write_bytes(gzip.compress(content))
    with pytest.raises(SetupError, match=cause):
        load(tmp_path / "v.txt.gz")


def test_a_mistyped_path_is_not_sought_on_the_hub():
    with pytest.raises(SetupError, match="no file or folder"):
        load("vectors/glove.txt")


@pytest.mark.parametrize(
    ("text", "english"),
    [("how do I use the past tense", True), ("the 过去时 is", False), ("wie geht es dir", False)],
)
def test_only_english_text_gets_the_english_encoder(text, english):
    assert sources.is_english(Counter(tokens(text))) == english


def test_an_unknown_word_is_spelt_in_pieces_or_else_takes_a_random_row():
    vocabulary = Vocabulary(["un", "##do", "##able", "##a", "语", "法"], subwords=True)
    assert vocabulary.rows("undoable") == (0, 1, 2)
    assert vocabulary.rows("语法") == (4, 5)
    assert vocabulary.rows("unzipping") >= (6,) and not vocabulary.spell("unzipping")
    assert Vocabulary(vocabulary.words, subwords=False).rows("undoable") >= (6,)


def test_adapting_draws_together_the_words_that_a_platform_uses_together():
    corpus = [tokens(text) for text, _ in topic_rows(600)]
    words = [word for topic in TOPICS.values() for word in topic[:5]]
    vectors = unit(np.random.default_rng(0).normal(size=(15, 50)))

    def likeness(share):
        table = adapted(Table(words, vectors), corpus, KeywordOptions(adapt=share))
        food, travel = table.vectors[:5], table.vectors[5:10]
        return (food[:2] @ food[2:].T).mean() - (food @ travel.T).mean()

    assert likeness(0.5) > likeness(0) + 0.05
