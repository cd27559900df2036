"""One query on one CPU thread: the keyword model beside a sentence encoder, turn about."""

import argparse
import random
import statistics
import time
from pathlib import Path

import torch

from benchmarks.keyword_parts import labelled_texts
from lexicast_prefetch.keywords.learning import Learning
from lexicast_prefetch.keywords.material import gather
from lexicast_prefetch.keywords.reading import Reader
from lexicast_prefetch.vectors.hub import load_transformer
from lexicast_prefetch.vectors.sources import ENGLISH
from lexicast_shared.keyword_options import KeywordOptions

ROUNDS, QUERIES_IN_A_ROUND = 10, 100


def compare(reader, queries):
    tokenizer, encoder = load_transformer(ENGLISH, "")

    def encode(query):
        with torch.inference_mode():
            return encoder(**tokenizer(query, return_tensors="pt"))[0].mean(1)

    torch.set_num_threads(1)
    contenders = {"lexicast": lambda query: reader.classify([query]), ENGLISH: encode}
    times = {name: [] for name in contenders}
    for _ in range(ROUNDS):
        chosen = random.choices(queries, k=QUERIES_IN_A_ROUND)
        for name, work in contenders.items():
            for query in chosen:
                started = time.perf_counter()
                work(query)
                times[name].append(time.perf_counter() - started)
    ours = statistics.median(times["lexicast"])
    for name, each in times.items():
        median = statistics.median(each)
        print(f"{name:<42}{1000 * median:6.3f} ms a query {median / ours:6.1f}x")
    started = time.perf_counter()
    reader.classify(queries)
    print(f"lexicast, as one batch: {len(queries) / (time.perf_counter() - started):,.0f} a second")


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.keyword_speed")
    parser.add_argument("folder", type=Path, help="holds train.csv and test.csv")
    folder = parser.parse_args().folder
    material = gather([], labelled_texts(folder / "train.csv"))
    model = Learning(material, KeywordOptions(), "cpu", lambda _: None).categories().model
    random.seed(0)
    compare(Reader(model, "cpu"), [each.text for each in labelled_texts(folder / "test.csv")])


if __name__ == "__main__":
    main()
