"""Each published part, against an example worked by hand."""

import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from lexicast_prefetch.classifier.idis import category_terms, fairly_scored, idis
from lexicast_prefetch.classifier.inputs import Encoded, batch_of, encode
from lexicast_prefetch.classifier.network import Network, morlet, pool
from lexicast_prefetch.classifier.rejection import decide, fit_rejection
from lexicast_prefetch.classifier.sentences import Sentence
from lexicast_prefetch.classifier.stored import Shape
from lexicast_prefetch.vectors.vocabulary import START, Vocabulary

CPU = torch.device("cpu")
TEXTS = [
    text.split()
    for text in ("the past verb", "the past tense", "the verb verb", "the soup", "the hot soup")
]
LABELS = ["grammar"] * 3 + ["food"] * 2


def shape(**changes):
    published = {
        "dimensions": 8,
        "labels": 3,
        "members": 1,
        "widths": (4,),
        "filters": 5,
        "activation": "morlet",
        "segments": (4,),
        "positions": True,
        "category_keywords": True,
        "subwords": False,
        "entity_features": False,
    }
    return Shape(**published | changes)


def test_idis():
    scores = idis(TEXTS, LABELS)
    assert scores["grammar"]["verb"] == pytest.approx(2 / 3 * math.log10(5 / 3))
    assert scores["food"]["hot"] == pytest.approx(1 / 2 * math.log10(5 / 2))
    assert scores["food"]["the"] == pytest.approx(math.log10(5 / 6))
    assert category_terms(TEXTS, LABELS).keywords["grammar"] == ["past", "verb", "tense"]


def test_appended_keywords_and_entities_come_from_the_words_of_the_sentence():
    words = [START, "the", "past", "verb", "tense", "soup", "hot"]
    model = Vocabulary(words, False), category_terms(TEXTS, LABELS), shape()
    rows, entities = encode(Sentence(["verb", "the", "hot", "past"]), *model)
    assert [words[row] for (row,) in rows[5:]] == ["past", "verb", "tense"]
    assert entities == (1, 3)
    assert len(encode(Sentence(["unheard"]), *model).rows) == 2


def test_appended_keywords_do_not_leak_the_label_of_a_training_text():
    texts = [[f"word{number // 2}"] for number in range(20)]
    labels = ["a", "a", "b", "b"] * 5
    whole = category_terms(texts, labels)
    assert whole.keywords_for(texts[0]) == whole.keywords["a"]
    fair = fairly_scored(whole, texts, labels, sources=[word for [word] in texts])
    assert not any(scores.keywords_for(text) for scores, text in zip(fair, texts, strict=True))


def test_morlet():
    expected = [1, math.cos(1.75) / math.e**0.5, math.cos(3.5) / math.e**2]
    assert morlet(torch.tensor([0.0, 1.0, -2.0])).tolist() == pytest.approx(expected)


def test_pooling_takes_the_maximum_of_each_segment():
    values = torch.tensor([1, 5, 2, 3, 0, 2, -2, -2, -2.0]).view(1, -1, 1)
    present = values[..., 0] > -2
    assert pool(values, present, 4).item() == (5 + 2) / 2
    assert pool(values, present, 0).item() == 5


def test_the_published_network_step_by_step():
    torch.manual_seed(0)
    network = Network(shape(), torch.randn(6, 8)).eval()
    rows, entities = [3, 1, 4, 1, 5, 2], (1, 4)
    weights = {name: each.numpy() for name, each in network.state_dict().items()}
    inputs = []
    for place, row in enumerate(rows):
        word = weights["vectors"][row]
        distances = [weights["positions"][n, 20 + place - at] for n, at in enumerate(entities)]
        inputs.append(np.concatenate([word / np.linalg.norm(word) * 8**0.5 / 2, *distances]))
    padded = np.pad(inputs, ((1, 2), (0, 0)))
    windows = np.array([padded[at : at + 4].ravel() for at in range(6)])
    x = windows @ weights["filters.0.weight"].T + weights["filters.0.bias"]
    activated = np.cos(1.75 * x) * np.exp(-(x**2) / 2)
    pooled = (activated[:4].max(0) + activated[4:].max(0)) / 2
    logits = network(batch_of([Encoded([(row,) for row in rows], entities)], CPU))
    assert logits[0, 0].tolist() == pytest.approx(pooled @ weights["output"][0], abs=1e-5)


sentences = st.lists(st.lists(st.integers(0, 9), min_size=1, max_size=3), min_size=1, max_size=14)


@given(
    sentences,
    sentences,
    st.builds(
        shape,
        members=st.integers(1, 3),
        widths=st.lists(st.integers(1, 6), min_size=1, max_size=3).map(tuple),
        segments=st.lists(st.integers(0, 8), min_size=1, max_size=2).map(tuple),
        activation=st.sampled_from(["relu", "morlet", "tanh"]),
        positions=st.booleans(),
        entity_features=st.booleans(),
    ),
)
def test_padding_never_changes_a_result(one, other, shape):
    network = Network(shape, torch.randn(10, 8)).eval()
    batch = [Encoded(one, (len(one) - 1, 0)), Encoded(other, (0, 0))]
    alone, padded = (network(batch_of(each, CPU))[:, 0] for each in (batch[:1], batch))
    torch.testing.assert_close(alone, padded, atol=1e-5, rtol=1e-4)


def test_the_threshold_for_other_follows_how_common_it_is_expected_to_be():
    random = np.random.default_rng(0)
    truth = np.concatenate([np.zeros(40, int), random.integers(1, 21, 2_000)])
    logits = random.normal(size=(len(truth), 21)).astype(np.float32)
    logits[np.arange(len(truth)), truth] += 4 * (truth > 0)
    labels = ["Other", *map(str, range(20))]
    rare, common = (fit_rejection(logits, truth, labels, share) for share in (0, 0.5))
    assert common.threshold > rare.threshold
    rejected = decide(logits, common)[0] == 0
    assert rejected[:40].mean() > 0.6 > 0.3 > rejected[40:].mean()
