"""Prefetching through the API, in both modes."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import httpx
import pytest

from tests.support.client import learner_path
from tests.support.sample import GRAMMAR, answer, day, opened
from tests.support.servers import eventually


@pytest.fixture
def course(api, unique):
    """Five resources in a category of their own, each needing the one before."""
    ids = [f"{unique}-{number}" for number in range(5)]
    for at, id in enumerate(ids):
        fields = {"title": f"Part {at}", "category": unique, "prerequisites": ids[:at][-1:]}
        api.ok("PUT", f"/v1/resources/{id}", fields | {"url": f"/{id}", "bytes": 1_000})
    yield ids
    for id in ids:
        api.ok("DELETE", f"/v1/resources/{id}")


def outcome(api, strategy="lexicast"):
    report = api.ok("GET", "/v1/prefetch-report")
    found = (each for each in report["strategies"] if each["strategy"] == strategy)
    return next(found) | {"unattributed": report["unattributed"]}


def test_the_trained_ranker_gives_probabilities_and_what_to_fetch(api, learner):
    api.send(opened(learner, "lesson-07"))
    reply = api.about(learner, "prefetch")
    first = reply["resources"][0]
    assert reply["model"] >= 1 and first["id"] == "lesson-08"
    assert first["probability"] == pytest.approx(0.8, abs=0.12)  # as the simulated learners do
    assert reply["fetch"]["urls"][0] == "/lessons/8"
    assert reply["fetch"]["speculation_rules"]["prefetch"][0]["urls"] == reply["fetch"]["urls"]


def test_filters_and_withdrawal_hold_under_every_strategy(api, learner, course, unique):
    api.send(opened(learner, course[0]), opened(learner, course[1], "complete"))
    api.ok("DELETE", f"/v1/resources/{course[4]}")
    for strategy in ("lexicast", "tfidf", "cf", "knn", "lda", "popular"):
        asked = {"strategy": strategy, "category": unique.upper()}
        assert api.about(learner, "prefetch", **asked)["strategy"] == strategy
        assert sorted(api.prefetched(learner, **asked)) == course[2:4]
        again = api.prefetched(learner, **asked, include_seen=True)
        assert sorted(again) == [course[0], *course[2:4]]
        assert api.prefetched(learner, **asked, language="fr") == []
    assert api.about(learner, "prefetch", strategy="bert")["strategy"] == "popular"
    levels = [
        api.ok("GET", f"/v1/resources/{id}")["level"] for id in api.prefetched("x", level="a2")
    ]
    assert set(levels) == {"A2"}
    refused = api.refused(422, "GET", learner_path(learner, "prefetch"), params={"strategy": "x"})
    assert "tfidf" in refused["detail"]


def test_a_list_is_credited_once_with_its_hit_and_its_waste(school, learner, course, unique):
    api = school.api
    api.prefetched(learner, strategy="knn")
    before = outcome(api, "knn")
    served = api.about(learner, "prefetch", category=unique, budget=2_500, strategy="knn")
    assert served["fetch"]["resources"] == course[:2] and served["fetch"]["bytes"] == 2_000
    cited = {"prefetch_id": served["id"]}
    api.send(
        opened(learner, course[0], **cited),
        opened(learner, course[0], "complete", **cited),
        opened(learner, course[3], **cited),
        opened(learner, "lesson-01", **cited),
        opened("someone else", course[1], **cited),
        opened(learner, course[1], prefetch_id="unknown"),
    )
    gains = {"lists": 1, "hits": 1, "used_bytes": 1_000, "wasted_bytes": 1_000, "unattributed": 3}
    eventually(lambda: {name: outcome(api, "knn")[name] - before[name] for name in gains} == gains)
    exported = api.about(learner, "export")
    assert len(exported["events"]) == 5
    assert sorted(exported["prefetch_lists"][-1]["opened"]) == [course[0], course[3]]
    process = school.processes.get("prefetch") or school.processes["all"]
    metrics = httpx.get(f"{process.url}/metrics", headers=api.http.headers, trust_env=False).text
    assert re.search(r'lexicast_prefetch_used_bytes_total{strategy="knn"} [1-9]', metrics)


def test_a_prefetch_never_counts_as_a_view(api, learner):
    api.prefetched(learner, resource="lesson-01")
    events = [opened(learner, "lesson-02"), answer(learner, GRAMMAR[0], 1)]
    receipt = api.ok("POST", "/v1/events", events, headers={"Sec-Purpose": "prefetch;prerender"})
    assert receipt["accepted"] == 1
    assert [each["type"] for each in api.about(learner, "export")["events"]] == ["answer"]


def test_a_path_follows_prerequisites_and_skips_what_is_known(api, learner, course, unique):
    def steps(**goal):
        return [each["id"] for each in api.about(learner, "path", **goal)["steps"]]

    api.send(opened(learner, course[1], "complete"))
    assert steps(category=unique) == [course[0], *course[2:]]
    goal = {"knowledge_point": ["articles", "prepositions"]}
    assert steps(**goal) == ["lesson-01", "lesson-02", "lesson-03", "lesson-04"]
    api.send(*(answer(learner, question, 1) for question in GRAMMAR[:6]))
    assert steps(**goal) == ["lesson-03", "lesson-04"]
    assert "needs a goal" in api.refused(422, "GET", learner_path(learner, "path"))["detail"]


def test_keywords_are_completed_and_related_and_a_search_stays_private(api, learner, unique):
    def completed(who, prefix):
        return [each["keyword"] for each in api.about(who, "keywords", prefix=prefix)["keywords"]]

    secret = f"pr{unique}"
    assert completed(learner, "pre")[0] != "present perfect"
    api.send({"type": "search", "learner": learner, "query": secret}, opened(learner, "lesson-05"))
    assert completed(learner, "pre")[0] == "present perfect"
    assert completed(learner, secret[:5]) == [secret]
    api.send(opened("a neighbour", "lesson-05"))
    told = [api.about("a neighbour", what) for what in ("prefetch", "keywords")]
    told.append(api.ok("GET", "/v1/related-keywords", params={"keyword": "Present Perfect"}))
    assert "relative clauses" in [each["keyword"] for each in told[-1]["keywords"]]
    assert unique not in str(told) and completed("a neighbour", secret[:5]) == []


def test_a_bot_is_taken_back_out_of_the_counts(api, learner, course, unique):
    def told():
        return api.about(learner, "prefetch", category=unique)["resources"]

    def flood(times, **more):
        api.send(*[opened(f"bot {unique}", id, **more) for id in course[::4]] * times)

    api.send(opened(learner, course[0]))
    before = told()
    flood(400)
    assert told() != before
    flood(400)
    flood(1, time=day(1))
    assert [each["id"] for each in told()] == [each["id"] for each in before]
    assert told()[-1]["reasons"] == before[-1]["reasons"]


def test_a_time_in_the_future_is_refused_or_taken_as_now(api, learner):
    def ahead(**span):
        return [
            opened(learner, "lesson-20", time=(datetime.now(UTC) + timedelta(**span)).isoformat())
        ]

    api.refused(422, "POST", "/v1/events", ahead(days=400))
    api.send(*ahead(hours=23))
    api.send(opened(learner, "lesson-07"))
    assert api.prefetched(learner)[0] == "lesson-08"


def test_requests_at_once_each_get_their_own_list(api):
    asked = [(f"learner-{n % 7 + 1:03}", f"lesson-{n % 5 + 1:02}") for n in range(70)]

    def listed(pair):
        path = learner_path(pair[0], "prefetch")
        return api.http.get(path, params={"resource": pair[1]}).json()["resources"]

    with ThreadPoolExecutor(35) as pool:
        assert list(pool.map(listed, asked)) == list(map(listed, asked))
