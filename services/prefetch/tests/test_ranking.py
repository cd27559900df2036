import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexicast_prefetch.catalogue.index import ResourceIndex
from lexicast_prefetch.interests.fold import EVERYONE, InterestFold
from lexicast_prefetch.ranking.blend import Situation, rank
from lexicast_shared.activity import Activity, fold_into
from lexicast_shared.clock import DAY
from lexicast_shared.schemas.prefetch import PrefetchOptions
from lexicast_shared.schemas.resources import Resource

RESOURCES = [
    Resource(id="a", title="Articles", keywords=["articles"], position=1),
    Resource(id="b", title="现在完成时 present perfect", keywords=["Tenses"], position=2),
    Resource(id="c", title="Art words", text="Painting and relative clauses", position=3),
    Resource(id="d", title="Relative clauses", knowledge_points=["commas"], position=4),
    Resource(id="e", title="Who and which", knowledge_points=["relative_clauses"], position=5),
]


def indexed(*edits):
    index = ResourceIndex()
    for resources in edits:
        index = index.updated({resource.id: resource for resource in resources})
    return index


def folded(index, *history):
    fold = InterestFold(index, half_life_days=7)
    state = fold.start()
    events = [Activity("id", type, day * DAY, 0, subject) for day, type, subject in history]
    return state, fold_into(state, fold, events)


def ranked(index, history=(), weak=(), **options):
    situation = Situation(folded(index, *history)[0], weak, None, [], ())
    return rank(index, situation, PrefetchOptions(**options)).resources


def test_interest_halves_in_one_half_life():
    state, _ = folded(indexed(RESOURCES), (0, "bookmark", "a"), (7, "view", "b"), (14, "view", "b"))
    assert state.weights == pytest.approx({"articles": 3 / 4, "tenses": 1 / 2 + 1})


def test_going_back_and_forth_counts_once_for_others():
    _, effects = folded(indexed(RESOURCES), *[(0, "view", id) for id in "aabababz"])
    steps = {("a", "b"): 1, ("b", "z"): 1}
    assert effects.counts == steps | {(EVERYONE, id): 1 for id in "abz"}
    assert effects.missing == {"z"}


@pytest.mark.parametrize(
    ("query", "found"), [("完成时", "b"), ("ＰＥＲＦＥＣＴ", "b"), ("art", "c"), ("article", "a")]
)
def test_a_query_matches_whole_words_and_chinese(query, found):
    results = ranked(indexed(RESOURCES), query=query)
    assert [each.id for each in results if "Matches your search" in each.reasons] == [found]


def test_a_weak_point_is_met_by_tags_or_else_by_text():
    results = ranked(indexed(RESOURCES), weak=["relative clauses"])
    assert [each.id for each in results if "weak" in each.reasons[0]] == ["e", "c"]


def test_with_nothing_to_go_on_the_order_is_the_course_order():
    assert [each.id for each in ranked(indexed(RESOURCES[::-1]))] == list("abcde")


def test_ties_do_not_depend_on_the_order_of_loading():
    alike = [Resource(id=str(number), title="Same") for number in range(60)]
    assert ranked(indexed(alike), query="same") == ranked(indexed(alike[::-1]), query="same")


IDS = st.sampled_from("abcde")
EDITS = st.builds(
    Resource,
    id=IDS,
    title=st.sampled_from(["red fox", "red", "blue fox"]),
    keywords=st.lists(st.sampled_from(["red", "tenses"])),
    withdrawn=st.booleans(),
)


@given(
    st.lists(EDITS, max_size=8),
    st.lists(st.tuples(st.just(0), st.sampled_from(["view", "complete"]), IDS), max_size=6),
    st.integers(1, 6),
)
def test_an_edited_index_ranks_as_a_fresh_one_and_offers_only_what_it_may(edits, history, limit):
    final = {resource.id: resource for resource in RESOURCES + edits}
    results = ranked(
        indexed(RESOURCES, *([each] for each in edits)), history, limit=limit, query="fox"
    )
    assert results == ranked(indexed(final.values()), history, limit=limit, query="fox")
    completed = {id for _, type, id in history if type == "complete"}
    allowed = {id for id, resource in final.items() if not resource.withdrawn} - completed
    assert len({each.id for each in results} & allowed) == len(results) == min(limit, len(allowed))


def test_a_stop_word_matches_only_a_search_that_is_about_such_words():
    index = indexed(RESOURCES)
    assert not len(index.about("rain and snow").rows)
    assert index.about("who and which").rows.tolist() == [4]


def test_a_phrase_is_not_found_in_its_scattered_words():
    scattered = Resource(id="f", title="A perfect present")
    assert indexed([*RESOURCES, scattered]).teaching("present perfect").rows.tolist() == [1]
