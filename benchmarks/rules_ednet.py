"""Do rules fired on the first half of a learner's answers foretell weakness in the second?"""

from collections import defaultdict

import numpy as np
import pandas as pd

from benchmarks.datasets import public, rows_of
from lexicast_shared.activity import Activity
from lexicast_shared.models.bootstrap import estimates, resampled
from lexicast_shared.schemas.questions import Question
from lexicast_shared.settings import Settings
from lexicast_testpaper.rates.fold import RateFold
from lexicast_testpaper.rules.ability import unexplained
from lexicast_testpaper.rules.baskets import Overall
from lexicast_testpaper.rules.book import RuleBook
from lexicast_testpaper.rules.mining import mine

KINDS = {"types": "types", "knowledge_points": "points"}
WARNINGS = {
    "any": "A rule concludes weak",
    "majority": "PW is above PS",
    "beyond": "A rule beyond ability concludes weak",
    "unpractised": "A rule concludes weak, area not yet practised",
    "own": "No rules: weak there in the first half",
}


def read_questions(path):
    return {
        row["id"]: Question(
            id=row["id"],
            type=row["type"],
            knowledge_points=[each for each in row["knowledge_points"].split(";") if each],
        )
        for row in rows_of(path)
    }


def read_histories(path):
    histories = defaultdict(list)
    for row in rows_of(path):
        event = Activity("", "answer", 0, 0, row["question"], float(row["score"]), None)
        histories[row["learner"]].append(event)
    listed = list(histories.values())
    return [listed[at] for at in np.random.default_rng(0).permutation(len(listed))]


def ability(tallies, averages):
    answers = sum(count for count, _ in tallies.values())
    surplus = sum(total - count * averages[area] for area, (count, total) in tallies.items())
    return Overall(answers, surplus).ability()


def cases(model, over, halves):
    """One for each area that a learner practised in their second half."""
    book = RuleBook(model)
    for learner, pair in enumerate(halves):
        before, after = (book.fire(over, getattr(half, KINDS[over])) for half in pair)
        overall = ability(pair[0].types, model.sets["types"].averages)
        for area in sorted(after.weak | after.strong):
            rule = before.expected_weak.get(area)
            yield {
                "learner": learner,
                "area": area,
                "ability": overall,
                "weak": area in after.weak,
                "any": bool(rule),
                "majority": before.for_weak[area] > before.for_strong[area],
                "beyond": bool(rule and rule.beyond_ability),
                "unpractised": bool(rule) and area not in before.weak | before.strong,
                "own": area in before.weak,
            }


def with_expectations(table):
    """Adds how often the area is weak: among everyone, and in the learner's band of ability."""
    for _, area in table.groupby("area"):
        left = unexplained(area.weak.to_numpy(), area.ability.to_numpy())
        table.loc[area.index, "peers"] = area.weak - left
    return table.assign(base=table.groupby("area").weak.transform("mean"), cases=1)


def judged(warned):
    """With intervals from resampling learners, since one learner's areas go together."""
    sums = warned.groupby("learner")[["cases", "weak", "base", "peers"]].sum().to_numpy(float)

    def figures(weights):
        count, weak, base, peers = weights @ sums
        return weak / count, base / count, peers / count, weak / base, weak / peers

    draws = [figures(weights) for weights in resampled(len(sums), 0)]
    weak, base, peers, lift, beyond = estimates(figures(np.ones(len(sums))), draws)
    return (
        f"{len(warned):,} cases, {weak.value:.1%} weak; everyone {base.value:.1%}, "
        f"lift {lift.shown(digits=2)}; same ability {peers.value:.1%}, "
        f"lift {beyond.shown(digits=2)}"
    )


def check(folder, validate):
    files = public(folder)
    fold = RateFold(read_questions(files.questions))
    training = read_histories(files.answers)
    if validate:
        cut = len(training) // 4
        testing, training = training[:cut], training[cut:]
    else:
        testing = read_histories(files.more_answers)
    model, learners = mine(map(fold.rates_after, training), fold.questions, Settings())
    halves = [
        (fold.rates_after(each[: len(each) // 2]), fold.rates_after(each[len(each) // 2 :]))
        for each in testing
    ]
    print(f"Mined on {learners:,} learners, judged on {len(testing):,}")
    for over, mined in model.sets.items():
        beyond = sum(rule.beyond_ability for rule in mined.rules)
        table = with_expectations(pd.DataFrame(cases(model, over, halves)))
        print(f"{over}: {len(mined.rules):,} rules, {beyond} beyond ability; {len(table):,} cases")
        for column, name in WARNINGS.items():
            warned = table[table[column]]
            print(f"  {name}: {judged(warned) if len(warned) else 'never'}")
