from hypothesis import given
from hypothesis import strategies as st

from lexicast_prefetch.paths.planning import plan
from lexicast_shared.schemas.paths import Goal
from lexicast_shared.schemas.resources import Resource


def lesson(id, point, needs="", category="grammar", **more):
    fields = {"category": category, "knowledge_points": [point], "prerequisites": list(needs)}
    return Resource(id=id, title=id.upper(), **fields, **more)


COURSE = [
    lesson("a", "passive", "c"),
    lesson("b", "articles"),
    lesson("c", "participles", "d"),
    lesson("d", "verbs", category="basics"),
    lesson("e", "passive", "az"),
    lesson("z", "passive", withdrawn=True),
]


def path(rig, mastered=(), **goal):
    found = plan(rig.finder, Goal(**goal), rig.replay.states["ana"].completed, mastered)
    return [step.id for step in found.steps], found


def test_prerequisites_come_first_even_from_outside_the_goal(platform):
    ids, found = path(platform(COURSE), category="Grammar")
    assert ids == list("dcabe")
    assert [step.reasons for step in found.steps[:2]] == [["Needed for “C”"], ["Part of Grammar"]]
    assert found.notes == ["'e' needs 'z', which is missing or withdrawn"]


def test_what_is_mastered_or_completed_is_skipped_with_what_only_it_needs(platform):
    rig = platform(COURSE)
    assert path(rig, knowledge_point=["passive"])[0] == list("dcae")
    rig.play("ana", "e", "complete")
    ids, found = path(rig, ["Participles"], knowledge_point=["passive", "gerunds"])
    assert (ids, found.skipped, found.notes) == (["a"], 2, ["no resource teaches 'gerunds'"])


def test_a_cycle_is_broken_and_named(platform):
    rig = platform([lesson("a", "x", "b"), lesson("b", "x", "a")])
    ids, found = path(rig, category="grammar")
    assert sorted(ids) == ["a", "b"]
    assert "cycle ('a' needs 'b' needs 'a')" in found.notes[0]


def test_a_long_chain_is_followed(platform):
    chain = [lesson(str(n), "x", [str(n + 1)] * (n < 4_999)) for n in range(5_000)]
    ids, found = path(platform(chain), category="grammar", limit=2)
    assert (ids, found.length) == (["4999", "4998"], 5_000)


@given(st.permutations("abcdefg"), st.data())
def test_every_step_follows_its_prerequisites(platform, order, data):
    needs = {
        id: data.draw(st.sets(st.sampled_from(order[:at]))) if at else set()
        for at, id in enumerate(order)
    }
    mastered = data.draw(st.sets(st.sampled_from(order)))
    rig = platform([lesson(id, id, sorted(before)) for id, before in needs.items()])
    ids, found = path(rig, mastered, category="grammar")
    assert sorted(ids) == sorted(set(order) - mastered) and not found.notes
    assert all(needs[id] - mastered <= set(ids[:at]) for at, id in enumerate(ids))
