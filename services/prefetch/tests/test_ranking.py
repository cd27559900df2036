import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexicast_prefetch.catalogue import text
from lexicast_prefetch.catalogue.index import ANYWHERE
from lexicast_prefetch.ranking.candidates import gather
from lexicast_prefetch.ranking.examples import USUAL
from lexicast_prefetch.ranking.fetching import is_page, worth_fetching
from lexicast_shared.schemas.diagnosis import WeakPoint
from lexicast_shared.schemas.resources import Resource

RESOURCES = [
    Resource(id="a", title="Articles", keywords=["articles"], position=1),
    Resource(id="b", title="现在完成时 present perfect", keywords=["Tenses"], position=2),
    Resource(id="c", title="Art words", text="Painting and relative clauses", position=3),
    Resource(id="d", title="Relative clauses", knowledge_points=["commas"], position=4),
    Resource(id="e", title="Who and which", knowledge_points=["relative_clauses"], position=5),
]


def filler(count, **fields):
    return [Resource(id=f"x{n}", title=f"t{n}", position=10 + n, **fields) for n in range(count)]


@pytest.mark.parametrize(
    ("query", "found"), [("完成时", "b"), ("ＰＥＲＦＥＣＴ", "b"), ("art", "c"), ("article", "a")]
)
def test_a_query_matches_whole_words_and_chinese(platform, query, found):
    reasons = platform(RESOURCES).reasons(query=query)
    assert [id for id in reasons if "Matches your search" in reasons[id]] == [found]
    assert next(iter(reasons)) == found


def test_a_weak_point_is_met_by_tags_or_else_by_text(platform):
    weak = [WeakPoint(id="relative clauses", answers=5, missed=4, since=0)]
    reasons = platform(RESOURCES, filler(500)).reasons(weak_points=weak)
    met = [id for id in reasons if reasons[id][0] == "You missed 4 of 5 on relative clauses"]
    assert met == list(reasons)[:2] == ["e", "c"]


def test_with_nothing_to_go_on_the_order_is_the_course_order(platform):
    unplaced = [Resource(id=id, title=id) for id in ("unit-10", "unit-9")]
    ranking = platform(unplaced, RESOURCES[::-1]).rank()
    assert [each.id for each in ranking.listings] == [*"abcde", "unit-9", "unit-10"]
    assert not ranking.personal


def test_one_event_of_anyone_changes_the_next_list(platform):
    rig = platform(RESOURCES, filler(500))
    rig.play("ana", "a")
    assert "x300" not in rig.ids()
    rig.play("ben", ["a", "x300"])
    assert next(iter(rig.reasons().items()))[0] == "x300"
    assert rig.reasons()["x300"][0] == "Others opened it after “Articles”"


def test_a_resource_that_nobody_opened_is_found_by_its_text_or_prerequisite(platform):
    alike = Resource(id="alike", title="Painting words", position=9_000)
    builds = Resource(id="builds", title="Museums", prerequisites=["c"], position=9_001)
    rig = platform(RESOURCES, filler(500), [alike, builds])
    rig.play("ana", "c")
    assert rig.reasons()["alike"] == ["Similar to “Art words”"]
    assert rig.reasons()["builds"] == ["Builds on “Art words”"]


def test_a_search_event_leads_the_list_and_then_fades(platform):
    rig = platform(RESOURCES, filler(500))
    rig.play("ana", ["Present perfect"], "search")
    assert next(iter(rig.reasons().items())) == ("b", rig.reasons(query="present perfect")["b"])
    rig.play("ana", ["x100", "x200", "x300"], day=1)
    assert "Matches one of your earlier searches" in rig.reasons()["b"]


@pytest.mark.parametrize(("tagged", "first"), [(True, "k5"), (False, "t6")])
def test_an_interest_leads_the_keywords_unless_it_is_only_a_title(platform, tagged, first):
    rig = platform(
        [r.model_copy(update={"keywords": [f"k{n}"] * tagged}) for n, r in enumerate(filler(50))]
    )
    rig.play("ana", ["x5"])
    assert next(iter(rig.rank().keywords)) == first


def test_among_equal_matches_the_learner_s_place_decides(platform):
    rig = platform(filler(200, keywords=["grammar"]))
    rig.play("ana", ["x120"])
    assert rig.ids(query="grammar")[0] == "x121"


def test_resources_without_a_position_are_no_part_of_a_course_that_has_them(platform):
    rig = platform(filler(300), [Resource(id=f"new{n}", title=f"n{n}") for n in range(2)])
    rig.play("ana", ["x299", "new0"])
    assert "new1" not in rig.ids()


def test_a_narrow_filter_still_fills_the_list_and_finds_matches(platform):
    late = [
        Resource(id=f"z{n}", title="Foxes" if n == 30 else "Other", level="C2") for n in range(40)
    ]
    rig = platform(filler(900, text="foxes", keywords=["foxes"]), late)
    rig.play("ana", ["x1", *(f"z{n}" for n in range(20))])
    assert set(rig.ids(only=("", "c2"), limit=50)) == {f"z{n}" for n in range(20, 40)}
    assert rig.ids(only=("", "c2"), query="foxes")[0] == "z30"
    assert rig.ids(only=("no such category",)) == []


def test_unknown_and_withdrawn_resources_take_no_one_s_place(platform):
    gone = [Resource(id=f"z{n}", title="Gone", withdrawn=True) for n in range(20)]
    rig = platform(RESOURCES, filler(500), gone)
    rig.play("ben", ["a", "x300"])
    rig.play("cy", ["x400"])
    for n in range(80):
        rig.play(f"other {n}", ["a", f"z{n // 2}"])
    rig.play("ana", "a")
    assert {"x300", "x400"} <= set(rig.ids("new")) and "x300" in rig.ids()


def test_a_filtered_list_finds_what_is_popular_however_far_down(platform):
    rig = platform(
        filler(900, category="rare"), [Resource(id=str(n), title="y") for n in range(30)]
    )
    for learner in "ben", "cy":
        rig.play(learner, map(str, range(30)))
    rig.play("di", ["x800"])
    assert rig.ids(only=("rare",))[0] == "x800"


def test_a_bookmark_is_offered_until_it_is_opened(platform):
    rig = platform(RESOURCES, filler(500))
    rig.play("ana", ["x300"], "bookmark")
    rig.play("ana", "a")
    assert rig.reasons()["x300"][0] == "You bookmarked it"
    rig.play("ana", ["x300"])
    assert "x300" not in rig.ids()


def test_no_reason_claims_a_course_or_a_crowd_that_is_not_there(platform):
    rig = platform([Resource(id=id, title=id, keywords=[id]) for id in "abc"])
    rig.play("ana", "aba")
    said = str(rig.reasons(seen=True))
    assert not any(claim in said for claim in ("course", "Others", "Popular"))


def test_common_words_add_to_a_match_in_a_large_catalogue(platform, monkeypatch):
    monkeypatch.setattr(text, "_POSTINGS_SEARCHED", 10)
    rare = [Resource(id="a", title="Fox"), Resource(id="b", title="Red fox")]
    finder = platform(rare, filler(50, text="red")).finder
    assert finder.about("red fox", ANYWHERE).rows.tolist() == [1, 0]
    assert finder.teaching("red fox", ANYWHERE).rows.tolist() == [1]


def test_candidates_do_not_grow_with_the_catalogue(platform):
    def candidates(size):
        rig = platform(filler(size, text="the same words", keywords=["same"], category="all"))
        rig.play("ana", ["x50", "x100", "x150"])
        return len(gather(rig.situation(), USUAL).rows)

    assert candidates(4_000) <= candidates(200) < 100


def test_ties_do_not_depend_on_the_order_of_loading(platform):
    alike = [Resource(id=str(number), title="Same") for number in range(600)]
    assert platform(alike).ids(query="same") == platform(alike[::-1]).ids(query="same")


IDS = st.sampled_from("abcde")
EDITS = st.builds(
    Resource,
    id=IDS,
    title=st.sampled_from(["red fox", "red", "blue fox"]),
    keywords=st.lists(st.sampled_from(["red", "tenses"])),
    category=st.sampled_from([None, "grammar", "reading"]),
    withdrawn=st.booleans(),
)
HISTORY = st.lists(st.tuples(st.sampled_from(["view", "complete"]), IDS), max_size=6)


@given(st.lists(EDITS, max_size=8), HISTORY, st.integers(1, 6), st.booleans(), st.booleans())
def test_an_edited_index_ranks_as_a_fresh_one_and_offers_only_what_it_may(
    platform, edits, history, limit, seen, filtered
):
    final = {resource.id: resource for resource in RESOURCES + edits}
    rankings = []
    for rig in platform(RESOURCES, *([each] for each in edits)), platform(final.values()):
        rig.play("ben", "ebd")
        for type, id in history:
            rig.play("ana", id, type)
        only = ("grammar",) if filtered else ()
        rankings.append(rig.rank(limit=limit, query="fox", seen=seen, only=only))
    assert rankings[0] == rankings[1]
    barred = {id for type, id in history if type == "complete" or not seen}
    fitting = {id for id, r in final.items() if r.category == "grammar" or not filtered}
    allowed = {id for id in fitting if not final[id].withdrawn} - barred
    listed = [each.id for each in rankings[0].listings]
    assert len(set(listed) & allowed) == len(listed) == min(limit, len(allowed))
    assert rankings[0].scores == sorted(rankings[0].scores, reverse=True)
    assert 0 <= sum(rankings[0].probabilities) <= 1


def test_a_stop_word_matches_only_a_search_that_is_about_such_words(platform):
    finder = platform(RESOURCES).finder
    assert not len(finder.about("rain and snow", ANYWHERE).rows)
    assert finder.about("who and which", ANYWHERE).rows.tolist() == [4]


def test_a_phrase_is_not_found_in_its_scattered_words(platform):
    finder = platform([*RESOURCES, Resource(id="f", title="A perfect present")]).finder
    assert finder.teaching("present perfect", ANYWHERE).rows.tolist() == [1]


@pytest.mark.parametrize(
    ("budget", "fetched"), [(None, "abce"), (0, ""), (100, "bc"), (150, "ab"), (999, "abcd")]
)
def test_what_is_worth_fetching(platform, budget, fetched):
    rows = [
        ("a", "/a", 100, 0.3),
        ("b", "https://example.org/b", 50, 0.2),
        ("c", "c.mp3", 50, 0.15),
        ("d", "/d", 60, 0.02),
        ("e", "/size-unknown", None, 0.1),
        ("f", " JavaScript:alert(1)", 1, 0.1),
        ("g", None, 1, 0.1),
        ("h", "/unlikely", 1, 0.001),
    ]
    rig = platform([Resource(id=id, title=id, url=url, bytes=size) for id, url, size, _ in rows])
    ranking = rig.rank()._replace(probabilities=[row[-1] for row in rows])
    assert "".join(each.id for each in worth_fetching(ranking, budget)) == fetched


def test_files_are_told_from_pages():
    urls = ["/lessons/1", "/view.php?file=a.mp3", "/a.MP3?v=2", "https://cdn.example/a.pdf#p2"]
    assert list(map(is_page, urls)) == [True, True, False, False]
