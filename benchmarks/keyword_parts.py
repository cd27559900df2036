"""What each part of the keyword model is worth, on validation data."""

import argparse
import csv
from collections import defaultdict
from pathlib import Path
from unittest.mock import patch

import numpy as np

from lexicast_prefetch.classifier.examples import Example
from lexicast_prefetch.classifier.predict import Classifier
from lexicast_prefetch.classifier.rejection import weights_of
from lexicast_prefetch.classifier.sentences import read
from lexicast_prefetch.evaluation.scores import MacroF1
from lexicast_prefetch.keywords import learning
from lexicast_prefetch.keywords.material import gather
from lexicast_shared.keyword_options import KeywordOptions
from lexicast_shared.schemas.resources import LabelledText

CHANGES = [
    *("seed=0", "seed=1", "published", "vectors=own", "adapt=0", "subwords=false"),
    *("find_phrases=false", "positions=none", "positions=all", "category_keywords=true"),
    *("activation=morlet", "l2=0", "entity_features=false", "members=1"),
    *(f"widths={width} filters=192" for width in (1, 2, 3, 4, 5, 6)),
    *(f"segments={size}" for size in (2, 4, 8, 0)),
]
FOR_RELATIONS = ("positions=none", "entity_features=false")


def labelled_texts(file):
    with file.open(encoding="utf-8", newline="") as rows:
        return [LabelledText(id="row", **row) for row in csv.DictReader(rows)]


def split(texts):
    """The last fifth of each label's rows validates: neighbouring rows often share an author."""
    by_label = defaultdict(list)
    for each in texts:
        by_label[each.label].append(each)
    kept, held_out = [], []
    for rows in by_label.values():
        cut = len(rows) - len(rows) // 5
        kept += rows[:cut]
        held_out += [Example(each.text, each.label, "") for each in rows[cut:]]
    return gather([], kept), held_out


def options_of(change):
    if change == "published":
        return KeywordOptions().as_published()
    return KeywordOptions(**dict(each.split("=") for each in change.split()))


def macro_f1(material, held_out, options):
    """With `Other` weighted as in training, which fits its threshold to these same texts."""
    trainer = learning.Learning(material, options, "cpu", lambda _: None).trainer
    trained = trainer.rehearse(material.categories or material.relations, held_out)
    classifier = Classifier(trained, trainer.lexicon.usage, trainer.device)
    given = classifier.predict([read(trainer.lexicon, each.text) for each in held_out])
    truth, predicted = (
        np.array([trained.labels.index(each.label) for each in rows]) for rows in (held_out, given)
    )
    weights = weights_of(truth, options.other_share)
    return MacroF1(trained.labels, truth)(predicted, weights)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.keyword_parts")
    parser.add_argument("files", nargs="+", type=Path, help="training files: text, label")
    parser.add_argument("--change", action="append", help="settings to try; by default, all")
    arguments = parser.parse_args()
    for file in arguments.files:
        material, held_out = split(labelled_texts(file))
        tables, load = {}, learning.pretrained_vectors

        def load_once(source, *rest, tables=tables, load=load):
            if source not in tables:
                tables[source] = load(source, *rest)
            return tables[source]

        with patch.object(learning, "pretrained_vectors", load_once):
            for change in arguments.change or CHANGES:
                if change in FOR_RELATIONS and not material.relations:
                    continue
                score = macro_f1(material, held_out, options_of(change))
                print(f"{file}  {change:<28}{score:.3f}", flush=True)


if __name__ == "__main__":
    main()
