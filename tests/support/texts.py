"""Simulated labelled texts, made from templates."""

import csv
import io
import random

TOPICS = {
    "food": ["bread", "soup", "cheese", "rice", "noodles", "米饭", "面条"],
    "travel": ["train", "airport", "hotel", "passport", "luggage", "机场", "护照"],
    "sport": ["tennis", "football", "swimming", "referee", "stadium", "足球", "游泳"],
}
_FRAMES = ["a lesson about {} and {}", "how do I say {} or {}", "words for {}, {}", "我想学{}和{}"]
_THINGS = ["stress", "rain", "noise", "vowel", "suffix", "delay", "error", "word", "clause", "verb"]
_RELATIONS = {
    "Cause-Effect(e1,e2)": "the <e1>{}</e1> leads to a <e2>{}</e2>",
    "Cause-Effect(e2,e1)": "the <e1>{}</e1> comes from a <e2>{}</e2>",
    "Part-Whole(e1,e2)": "the <e1>{}</e1> is inside a <e2>{}</e2>",
    "Other": "the <e1>{}</e1> was mentioned before a <e2>{}</e2>",
}


def topic_rows(count, seed=0):
    chance = random.Random(seed)
    labels = chance.choices(list(TOPICS), k=count)
    return [(chance.choice(_FRAMES).format(*chance.sample(TOPICS[at], 2)), at) for at in labels]


def relation_rows(count, seed=0):
    chance = random.Random(seed)
    labels = chance.choices(list(_RELATIONS), k=count)
    return [(_RELATIONS[label].format(*chance.sample(_THINGS, 2)), label) for label in labels]


def as_csv(rows, header=("text", "label")):
    out = io.StringIO()
    csv.writer(out).writerows([header, *rows])
    return out.getvalue()
