"""Trains the baselines."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from scipy import sparse

from lexicast_prefetch.associations.factoring import who_opened_what
from lexicast_prefetch.catalogue.arrays import highest
from lexicast_prefetch.interests.cleaning import Log, programs_in
from lexicast_prefetch.strategies.stored import StoredBaseline, StoredBaselines
from lexicast_prefetch.strategies.text import (
    NEIGHBOURS,
    content_words,
    learn_topics,
    published_tfidf,
)
from lexicast_prefetch.vectors.table import Matrix, standardised, unit
from lexicast_shared.models.arrays import Array
from lexicast_shared.models.devices import device_named, half_precision
from lexicast_shared.names import BaselineName
from lexicast_shared.settings import Settings

_TEXTS_FITTED_TO = 5_000
_TEXTS_A_STEP = 200  # at gensim's 2,000, a catalogue gives too few updates to converge
_AT_ONCE = 256
_FACTORS, _LEARNING_RATE, _REGULARISATION = 50, 0.005, 0.02
_NEGATIVES, _EPOCHS, _BATCH, _MOST_STEPS = 3, 100, 1_024, 8_000
_ENCODER_LENGTH, _ENCODER_BATCH = 128, 32


def learn_baselines(
    names: Iterable[BaselineName],
    texts: Mapping[str, str],
    log: Log,
    settings: Settings,
    tell: Callable[[str], None],
) -> StoredBaselines:
    """`texts` has each resource's title and text, by its id."""
    ids = sorted(texts)
    learning = _Learning(ids, [texts[id] for id in ids], log, settings, tell)
    stored = StoredBaselines(ids)
    for name in names:
        tell(f"training the {name} baseline")
        stored.by_name[name] = getattr(learning, name)()
    return stored


@dataclass
class _Learning:
    ids: list[str]
    texts: list[str]
    log: Log
    settings: Settings
    tell: Callable[[str], None]

    def tfidf(self) -> StoredBaseline:
        vectoriser = published_tfidf(content_words).fit(self._some_texts)
        return StoredBaseline.of_sparse(vectoriser.transform(self.texts))

    def lda(self) -> StoredBaseline:
        seed = self.settings.keyword.seed
        topics_of = learn_topics(self._some_texts, content_words, seed, chunksize=_TEXTS_A_STEP)
        weights = np.concatenate([topics_of(each) for each in _parts(self.texts, _AT_ONCE)])
        # Less the prior, which every text has on every topic.
        return _dense(np.sqrt(weights - weights.min(axis=1, keepdims=True)))

    def knn(self) -> StoredBaseline:
        """By the cosine of the learners who opened each resource."""
        opened = self._opened.T.tocsr()
        opened = sparse.diags_array(np.maximum(opened.sum(axis=1), 1) ** -0.5) @ opened
        nearest = sparse.lil_array((len(self.ids), len(self.ids)))
        for start in range(0, len(self.ids), _AT_ONCE):
            cosines = opened[start : start + _AT_ONCE] @ opened.T
            for at in np.flatnonzero(np.diff(cosines.indptr)).tolist():
                span = slice(cosines.indptr[at], cosines.indptr[at + 1])
                best = highest(cosines.data[span], NEIGHBOURS + 1)  # with itself
                nearest[start + at, cosines.indices[span][best]] = cosines.data[span][best]
        return StoredBaseline.of_sparse(nearest.tocsr(), neighbours=True)

    def cf(self) -> StoredBaseline:
        """Matrix factorisation by SGD, to 1 for what was opened and 0 for a sample of the rest."""
        torch.manual_seed(self.settings.keyword.seed)
        who, what = (torch.from_numpy(each.astype(np.int64)) for each in self._opened.nonzero())
        learners, resources = (0.01 * torch.randn(n, _FACTORS) for n in self._opened.shape)
        batch = min(_BATCH, len(who))
        targets = (torch.arange(batch * (1 + _NEGATIVES)) < batch).float()
        for _ in range(min(_EPOCHS * len(who) // _BATCH + _EPOCHS, _MOST_STEPS) if batch else 0):
            drawn = torch.randint(len(who), (batch,))
            rows = who[drawn].repeat(1 + _NEGATIVES)
            columns = torch.cat((what[drawn], torch.randint(len(self.ids), (batch * _NEGATIVES,))))
            left, right = learners[rows], resources[columns]
            errors = (targets - (left * right).sum(1))[:, None]
            learners.index_add_(
                0, rows, errors * right - _REGULARISATION * left, alpha=_LEARNING_RATE
            )
            resources.index_add_(
                0, columns, errors * left - _REGULARISATION * right, alpha=_LEARNING_RATE
            )
        return _dense(resources.numpy() * (self._opened.sum(axis=0) > 0)[:, None])

    def bert(self) -> StoredBaseline:
        from lexicast_prefetch.vectors.hub import load_transformer

        device = device_named(self.settings.device)
        remedy = "LEXICAST_PREFETCH_ENCODER may name a folder"
        tokenizer, model = load_transformer(self.settings.prefetch_encoder, remedy)
        model.to(device).eval()
        means = []
        for done, texts in enumerate(_parts(self.texts, _ENCODER_BATCH)):
            self.tell(f"encoding resources, {done * _ENCODER_BATCH / len(self.texts):.0%}")
            inputs = tokenizer(
                texts,
                truncation=True,
                max_length=_ENCODER_LENGTH,
                padding=True,
                return_tensors="pt",
            ).to(device)
            with torch.inference_mode(), half_precision(device):
                tokens = model(**inputs)[0].float() * inputs["attention_mask"][..., None]
            means.append(tokens.sum(1).cpu().numpy())
        return _dense(standardised(unit(np.concatenate(means))))

    @cached_property
    def _some_texts(self) -> list[str]:
        return self.texts[:: len(self.texts) // _TEXTS_FITTED_TO + 1]

    @cached_property
    def _opened(self) -> Any:
        histories, programs = defaultdict(list), programs_in(self.log)
        for learner, event in self.log:
            if event.type != "search" and learner not in programs:
                histories[learner].append(event.subject)
        return who_opened_what(histories.values(), self.ids)


def _parts(texts: list[str], size: int) -> Sequence[list[str]]:
    return [texts[start : start + size] for start in range(0, len(texts), size)]


def _dense(vectors: Matrix) -> StoredBaseline:
    return StoredBaseline(Array.exact(unit(vectors)))
