"""Trains a model by name on labelled texts, and has it label others."""

from collections.abc import Callable, Sequence

from lexicast_prefetch.classifier.examples import can_classify
from lexicast_prefetch.keywords.material import Material
from lexicast_prefetch.keywords.reading import Reader, classify
from lexicast_prefetch.keywords.stored import KeywordModel
from lexicast_shared.entities import find_entities
from lexicast_shared.errors import Invalid
from lexicast_shared.names import KeywordModelName
from lexicast_shared.settings import Settings


def require_learnable(material: Material, unseen: Sequence[str]) -> None:
    if can_classify(material.categories):
        return
    if not can_classify(material.relations):
        raise Invalid("the training file needs texts with two labels or more")
    if not any(map(find_entities, unseen)):
        raise Invalid("the training file has entity marks, and the test file has none")


def labels_by(
    name: KeywordModelName,
    material: Material,
    unseen: Sequence[str],
    settings: Settings,
    tell: Callable[[str], None],
) -> list[str]:
    # Each import is slow, and a run may need only one.
    if name in ("cnn", "published"):
        from lexicast_prefetch.keywords.learning import Learning

        options = settings.keyword.as_published() if name == "published" else settings.keyword
        learning = Learning(material, options, settings.device, tell)
        relations = learning.relations().model if material.relations else KeywordModel()
        readers = (
            Reader(each, settings.device) for each in (learning.categories().model, relations)
        )
        return [each.label for each in classify(unseen, *readers)]
    texts, labels, _ = zip(*material.categories, *material.relations, strict=True)
    tell("training")
    if name == "bert":
        from lexicast_prefetch.evaluation.bert import fine_tuned_bert

        return fine_tuned_bert(texts, labels, unseen, settings, tell)
    from lexicast_prefetch.evaluation.baselines import nearest_neighbours, tfidf, topic_model

    baseline = {"knn": nearest_neighbours, "lda": topic_model, "tfidf": tfidf}[name]
    return baseline(texts, labels, unseen, settings.keyword.seed)
