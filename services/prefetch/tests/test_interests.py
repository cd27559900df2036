import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexicast_prefetch.crowd import around
from lexicast_prefetch.crowd.crowd import Crowd
from lexicast_prefetch.crowd.memory import MemoryTallies
from lexicast_prefetch.crowd.scopes import EVER, NEXT
from lexicast_shared.schemas.resources import Resource

RESOURCES = [Resource(id=id, title=id, keywords=[f"k{id}"]) for id in "abcdefgh"]


def test_interest_halves_in_one_half_life(platform):
    rig = platform(RESOURCES)
    rig.play("ana", "a", "bookmark")
    rig.play("ana", "b", day=7)
    assert rig.play("ana", "b", day=14).weights == pytest.approx({"ka": 3 / 4, "kb": 1 / 2 + 1})


def test_a_reload_adds_nothing_and_an_unlikely_duration_little(platform):
    rig = platform(RESOURCES)
    rig.play("ana", "a", seconds=1)
    rig.play("ana", "aaa", seconds=90)
    rig.play("ana", "b", seconds=10 * 3600)
    rig.play("ana", "c", seconds=1)
    state = rig.play("ana", "d", "complete", seconds=10 * 3600)
    assert state.weights == {"ka": 1, "kb": 0.25, "kc": 0.25, "kd": 2}


def test_going_back_and_forth_counts_once_for_others(platform):
    rig = platform(RESOURCES)
    rig.play("ana", "aabababz")
    assert sorted(rig.replay.tallies.steps()) == [("a", "b", 1), ("b", "z", 1)]
    assert sorted(rig.replay.tallies.whole(EVER)) == [(EVER, id, 1) for id in "abz"]


def test_a_bot_leaves_no_trace_in_other_lists_and_is_still_served(platform):
    rig = platform(RESOURCES)
    rig.play("ben", "acb")
    rig.play("ana", "a")
    before = rig.rank()
    rig.play("bot", "ahg" * 300, day=40)
    assert rig.rank() != before
    state = rig.play("bot", [*("ahg" * 100), *map(str, range(5_000))], day=40)
    assert rig.rank() == before
    assert len(state.seen) == 3 * 8
    assert set(rig.ids("bot")) == set("bcdef")


def test_a_bot_s_late_event_is_folded_in_exactly(platform):
    rig = platform(RESOURCES)
    rig.play("bot", "ab" * 600, day=14)
    state = rig.play("bot", "c", "bookmark", day=0)
    assert (state.weights["kc"], state.recent[0]) == (3 / 4, "b")


ITEMS = [str(number) for number in range(24)]


@pytest.fixture(scope="module", params=["with room", "packed away"])
def room(request):
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "packed away":
            patch.setattr(around, "_MOST_READY", 1)
        yield


@pytest.mark.usefixtures("room")
@given(st.lists(st.tuples(st.sampled_from(ITEMS), st.integers(-2, 4)), min_size=30, max_size=90))
def test_patched_leaders_are_those_of_a_fresh_read(platform, deltas):
    index = platform([Resource(id=id, title="x") for id in ITEMS[3:]]).index
    tallies = MemoryTallies()
    crowd, totals = Crowd(tallies), dict.fromkeys(ITEMS, 0)

    def seen_by(crowd):
        [view] = crowd.views(tallies, index, [["a"]])
        popular = view.popularity.leaders, view.popularity.of(index.order.rows)
        return [each.tolist() for each in (*view.around[0].next, *popular)]

    for item, delta in deltas:
        seen_by(crowd)
        delta = max(delta, -totals[item])
        totals[item] += delta
        crowd.take(tallies, tallies.add({(NEXT + "a", item): delta, (EVER, item): delta}))
    assert seen_by(crowd) == seen_by(Crowd(tallies))
