"""lexicast's ranker against what a data scientist would build, on three logs."""

import argparse
import random
import warnings
from collections import defaultdict
from itertools import islice
from pathlib import Path

import numpy as np
from implicit.als import AlternatingLeastSquares
from lightgbm import LGBMRanker
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from benchmarks.datasets import rows_of
from lexicast.evaluation.prefetch import Files, read_trial
from lexicast_prefetch.evaluation.lists import score_lists
from lexicast_prefetch.evaluation.trial import Answer, Trial
from lexicast_prefetch.keywords.material import text_of
from lexicast_shared.activity import Activity
from lexicast_shared.clock import SECOND
from lexicast_shared.schemas.resources import Resource
from lexicast_shared.settings import Settings

SOURCES = ("most viewed", "ALS", "TF-IDF", "item neighbours", "course order", "opened next")
BLENDED = slice(2, 6)


def mars(folder):
    files = Files(folder / "mars/resources.csv.gz", folder / "mars/views.csv")
    return read_trial(files, Settings())[0]


def renamed(ids):
    """So that ids tell nothing of order."""
    return {id: f"r{at}" for at, id in enumerate(random.Random(0).sample(sorted(ids), len(ids)))}


def trial_of(resources, views):
    log = [(who, Activity("", "view", when, at, id)) for at, (when, who, id) in enumerate(views)]
    return Trial({each.id: each for each in resources}, log, Settings())


def bare_mars(folder):
    whole = mars(folder)
    names = renamed(whole.resources)
    resources = [Resource(id=names[id], title=each.title) for id, each in whole.resources.items()]
    return trial_of(resources, [(e.time, who, names[e.subject]) for who, e in whole.log])


def ednet(folder):
    """Questions as resources, in the order that 1,200 learners met them. The times are made up."""
    met, chance, views = defaultdict(list), random.Random(0), []
    for row in rows_of(folder / "ednet/answers-train.csv.gz"):
        met[row["learner"]].append(row["question"])
    for learner, questions in islice(met.items(), 1_200):
        when = 1.6e9 + 3e7 * chance.random()
        for question in questions[:100]:
            when += chance.uniform(20, 90) if chance.random() < 0.93 else chance.expovariate(5e-6)
            views.append((int(when * SECOND), learner, question))
    names = renamed({question for *_, question in views})
    resources = [
        Resource(
            id=names[row["id"]],
            title="Question",
            category=row["type"],
            keywords=list(filter(None, row["knowledge_points"].split(";"))),
        )
        for row in rows_of(folder / "ednet/questions.csv")
        if row["id"] in names
    ]
    return trial_of(resources, sorted((when, who, names[id]) for when, who, id in views))


def signals(trial, ids):
    """Before each view of a new resource, its place in the log and a dense row for each signal."""
    size, place_of = len(ids), {id: at for at, id in enumerate(ids)}
    texts = TfidfVectorizer(max_features=10_000, sublinear_tf=True).fit_transform(
        text_of(trial.resources[id]) for id in ids
    )
    alike = (texts @ texts.T).astype(np.float32).toarray()
    training = trial.log[: trial.cut]
    who = np.unique([learner for learner, _ in training], return_inverse=True)[1]
    what = [place_of[event.subject] for _, event in training]
    opened = sparse.csr_matrix((np.ones(len(who)), (who, what)), (who.max() + 1, size))
    als = AlternatingLeastSquares(50, regularization=0.02, random_state=0)
    als.fit(opened, show_progress=False)
    factors = normalize(als.item_factors)
    after, together = np.zeros((2, size, size), np.float32)
    viewed, lately, histories = np.zeros(size), np.zeros(size), defaultdict(list)
    for at, (learner, event) in enumerate(trial.log):
        item, history = place_of[event.subject], histories[learner]
        seen = list(set(history))
        if history and item not in history:
            recent = history[::-1][:5]
            weights, ahead = 0.7 ** np.arange(len(recent)), np.arange(size) - recent[0]
            cosines = together[recent] / np.sqrt((viewed[recent, None] + 1) * (viewed + 1))
            shares = after[recent] / (after[recent].sum(axis=1, keepdims=True) + 1)
            rows = [viewed, factors @ (weights @ factors[recent]), weights @ alike[recent]]
            rows += [weights @ cosines, (ahead > 0) / np.maximum(ahead, 1), after[recent[0]]]
            rows += [weights @ shares, lately, after[:, recent[0]], ahead, 0 * ahead + len(history)]
            yield at, item, seen, np.array(rows, np.float32)
        if history and history[-1] != item:
            after[history[-1], item] += 1
        if item not in history:
            viewed[item] += 1
            together[seen, item] += 1
            together[item, seen] += 1
        lately *= 0.999
        lately[item] += 1
        history.append(item)


def rivals(trial):
    index = trial.finder.index
    ids = [index.listings[row].id for row in index.order.rows]
    answers, examples, asked = defaultdict(dict), [], []

    def answer(name, at, items):
        answers[name][at] = Answer([ids[each] for each in items[:10]], None, None)

    for at, item, seen, rows in signals(trial, ids):
        blend = (rows[BLENDED] / (rows[BLENDED].max(axis=1, keepdims=True) + 1e-9)).sum(axis=0)
        scores = np.vstack((rows[:8], blend)) + 1e-7 * rows[0]
        scores[:, seen] = -np.inf
        tops = np.argpartition(-scores, 20)[:, :20]
        tops = np.take_along_axis(tops, np.argsort(-np.take_along_axis(scores, tops, 1)), 1)
        candidates = np.unique(tops[:8])
        # ALS has seen the whole training log, so LightGBM would overtrust it as a feature.
        features = np.delete(rows, 1, axis=0)[:, candidates].T
        if at >= trial.cut:
            for name, top in (*zip(SOURCES, tops, strict=False), ("fixed blend", tops[-1])):
                answer(name, at, top)
            asked.append((at, candidates, features))
        elif item in candidates:
            examples.append((features, candidates == item))
    features, labels = zip(*examples, strict=True)
    ranker = LGBMRanker(verbose=-1, n_jobs=1)
    ranker.fit(np.vstack(features), np.concatenate(labels), group=list(map(len, labels)))
    for at, candidates, features in asked:
        answer("LightGBM ranker", at, candidates[np.argsort(-ranker.predict(features))])
    return answers


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.prefetch_rivals")
    parser.add_argument("data", type=Path, help="a folder with mars/ and ednet/")
    parser.add_argument("--validate", action="store_true", help="leave out each log's last 30%%")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for make in (mars, bare_mars, ednet):
        trial = make(arguments.data)
        if arguments.validate:
            trial = Trial(trial.resources, trial.log[: trial.cut], trial.settings)
        print(
            f"{make.__name__}: {len(trial.scored):,} views scored. Hit rate, NDCG, lexicast's lead"
        )
        ours = score_lists(trial, trial.answers("lexicast", trial.scored, lambda _: None))
        others = {name: score_lists(trial, each) for name, each in rivals(trial).items()}
        for name, scores in {"lexicast": ours, **others}.items():
            leads = (each.shown("+") for each in ours.less(scores).estimates()[:2])
            print(
                f"  {name:<17}{scores.values[0]:.3f}  {scores.values[1]:.3f} ", *leads, flush=True
            )


if __name__ == "__main__":
    main()
