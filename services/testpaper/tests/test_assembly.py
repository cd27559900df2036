import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Event
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexicast_shared.errors import Invalid
from lexicast_shared.schemas.blueprints import Blueprint, PastPaper, Section
from lexicast_shared.schemas.paper_requests import PaperOptions
from lexicast_shared.schemas.questions import Question
from lexicast_testpaper.assembly import classes, coverage
from lexicast_testpaper.assembly.assemble import assemble, problem_of
from lexicast_testpaper.assembly.classes import assemble_for_class
from lexicast_testpaper.assembly.modes import PLANS
from lexicast_testpaper.assembly.past import as_set, pick_past_paper
from lexicast_testpaper.assembly.plan import Order
from lexicast_testpaper.assembly.program import Program
from lexicast_testpaper.assembly.shares import apportion
from lexicast_testpaper.assembly.solver import solve
from lexicast_testpaper.assembly.standing import Standing
from lexicast_testpaper.bank.index import BankIndex, Figures
from lexicast_testpaper.bank.usage import unused
from lexicast_testpaper.rates.fold import Rates
from lexicast_testpaper.rules.book import Fired, RuleBook
from lexicast_testpaper.rules.model import RuleModel
from tests.support.exact import exact_paper, share_of_best


def indexed(questions, relatives):
    difficulties = {
        question.id: Figures(difficulty=b, relative=b)
        for question, b in zip(questions, relatives, strict=True)
    }
    return BankIndex({question.id: question for question in questions}, difficulties)


def bank_of(fields=lambda number: {}, **supply):
    """A question's number gives its knowledge point, and whether it is easy, medium or hard."""
    numbered = [(name, number) for name, count in supply.items() for number in range(count)]
    questions = [
        Question(**{"id": f"{t}{n}", "type": t, "knowledge_points": [f"p{n % 10}"]} | fields(n))
        for t, n in numbered
    ]
    return indexed(questions, [number % 3 - 1 for _, number in numbered])


def joined(*banks):
    questions = [question for bank in banks for question in bank.questions]
    return indexed(questions, [0] * len(questions))


def in_sets(size, fields=lambda number: {}, **supply):
    [name] = supply
    return bank_of(lambda n: {"set": f"{name}-{n // size}"} | fields(n), **supply)


def blueprint_of(max_size=None, minutes=None, **counts):
    sections = [Section(type=name, count=count) for name, count in counts.items()]
    return Blueprint(id="b", sections=sections, max_size=max_size, minutes=minutes)


def order_of(bank, blueprint=None, standing=None, rules=None, seed=0, **options):
    rules = rules or RuleBook(RuleModel())
    return Order(bank, PaperOptions(**options), blueprint, standing or Standing(), rules, seed)


def paper(bank, *arguments, **options):
    assembly = assemble(order_of(bank, *arguments, **options))
    questions = [bank.questions[each.row] for each in assembly.chosen]
    return SimpleNamespace(
        **vars(assembly),
        questions=questions,
        types=Counter(each.type for each in questions),
        points=Counter(point for each in questions for point in each.knowledge_points),
        bands=np.bincount(bank.bands[[each.row for each in assembly.chosen]], None, 3).tolist(),
    )


def learner(**rates):
    return Standing.of(Rates(**rates), None)


def firing(**fired):
    nothing = Fired(set(), set(), Counter(), Counter(), [], {})
    return SimpleNamespace(fire=lambda *_: replace(nothing, **fired), has_rules=lambda _: True)


def test_apportioning_a_worked_example():
    weights = {"a": 53, "b": 24, "c": 23}
    assert apportion(7, weights) == {"a": 3, "b": 2, "c": 2}
    assert apportion(7, weights, {"a": 1, "b": 9, "c": 2}) == {"a": 1, "b": 4, "c": 2}


def test_learning_state_shares_types_by_need():
    # Masteries of 0.1 and 0.6 give needs of (1.1 - 0.1)^2 and (1.1 - 0.6)^2, which are 4 to 1.
    standing = learner(types={"a": (8, 0), "b": (8, 5)})
    assert paper(bank_of(a=90, b=90), standing=standing, size=20).types == {"a": 16, "b": 4}


@pytest.mark.parametrize(("state", "mix"), [("struggling", [10, 8, 2]), ("strong", [3, 8, 9])])
def test_the_learning_state_sets_the_mix_of_difficulty(state, mix):
    assert paper(bank_of(a=90, b=90), standing=Standing(state=state), size=20).bands == mix


def test_a_mix_that_the_bank_lacks_is_relaxed_and_listed():
    made = paper(bank_of(a=21), standing=Standing(state="struggling"), size=20)
    assert made.bands == [7, 7, 6]
    assert (
        "The mix of difficulty was relaxed: easy 7, not 10; medium 7, not 8; hard 6, not 2."
        in made.notes
    )


def test_weak_points_are_practised_on_questions_not_seen_lately():
    recent = [f"a{number}" for number in range(200)]
    made = paper(bank_of(a=600), standing=learner(points={"p3": (9, 1)}, recent=recent), size=60)
    assert made.points["p3"] >= 18 and not {each.id for each in made.questions} & set(recent)
    assert "You scored 11% in 9 answers on p3 (easy)" in [each.reason for each in made.chosen]


def test_overused_questions_are_passed_over():
    bank, worn = bank_of(a=100), {f"a{number}": 500 for number in range(10)}
    for seed in range(5):
        order = replace(
            order_of(bank, mode="random", size=20, seed=seed), unused=unused(bank, worn)
        )
        assert not {bank.questions[each.row].id for each in assemble(order).chosen} & worn.keys()


RULES = firing(for_weak=Counter(a=5, b=1), for_strong=Counter(a=1, b=3, c=2), weak={"a"})


def test_type_rules_worked_out():
    # A is 5 - 1 for a, and 0 for b and c. Error rates of 3/4 and 1/4 share 16 as 12 and 4.
    standing = learner(types={"a": (8, 2)}, points={"p0": (4, 1), "p1": (4, 3), "p2": (4, 4)})
    bank, blueprint = bank_of(a=90, b=90, c=90), blueprint_of(a=4, b=4, c=4)
    made = paper(bank, blueprint, standing, RULES, mode="type_rules")
    assert (made.types, made.points) == ({"a": 8, "b": 4, "c": 4}, {"p0": 12, "p1": 4})
    assert [tuple(vars(each).values()) for each in made.working.types] == [
        ("a", True, 1, 5, 4, 4, 8),
        ("b", None, 3, 1, 0, 4, 4),
        ("c", None, 2, 0, 0, 4, 4),
    ]
    assert made.notes == made.lacking == []


@pytest.mark.parametrize(("size", "most"), [(12, None), (None, 12)])
def test_type_rules_shares_a_fixed_size_and_says_so(size, most):
    bank, blueprint = bank_of(a=90, b=90, c=90), blueprint_of(most, a=4, b=4, c=4)
    made = paper(bank, blueprint, rules=RULES, mode="type_rules", size=size)
    assert made.types == {"a": 6, "b": 3, "c": 3} and "plus A come to 16" in made.notes[0]


def test_type_rules_rounds_to_whole_sets():
    questions = bank_of(a=30, b=30, c=30).questions
    in_fives = [
        q.model_copy(update={"set": f"s{at // 5}" if at < 30 else None})
        for at, q in enumerate(questions)
    ]
    blueprint = blueprint_of(a=5, b=4, c=4)
    made = paper(indexed(in_fives, [0] * 90), blueprint, rules=RULES, mode="type_rules", size=17)
    assert made.types["a"] == 10 and sum(made.types.values()) == 17
    assert any("rounded to whole passage sets" in note for note in made.notes)


def test_type_rules_keeps_the_standard_counts_or_refuses():
    bank = joined(bank_of(lambda _: {"minutes": 2}, a=30), bank_of(lambda _: {"minutes": 1}, b=30))
    asked = {"blueprint": blueprint_of(a=4, b=4), "rules": RULES, "mode": "type_rules"}
    assert paper(bank, **asked, minutes=14).types == {"a": 5, "b": 4}
    with pytest.raises(Invalid, match=r"must fit 11.0 minutes, .* takes 12.0"):
        paper(bank, **asked, minutes=11)


def test_type_rules_rounds_one_type_without_taking_from_another():
    bank = joined(in_sets(5, a=30), bank_of(b=30))
    made = paper(bank, blueprint_of(a=5, b=4), rules=RULES, mode="type_rules")
    assert made.types == {"a": 10, "b": 4}
    made = paper(bank, blueprint_of(13, a=5, b=4), rules=RULES, mode="type_rules")
    assert made.types["a"] >= 5 and made.types["b"] >= 4 and len(made.questions) <= 13


def test_type_rules_derives_standard_counts_in_whole_sets():
    made = paper(joined(in_sets(7, a=70), bank_of(b=70)), rules=firing(), mode="type_rules")
    assert [(each.standard, each.count) for each in made.working.types] == [(28, 28), (32, 32)]


def test_knowledge_rules_takes_weak_points_and_those_expected_to_be():
    rule = SimpleNamespace(confidence=0.8, text="Most who are weak in p1 are weak in this.")
    rules = firing(weak={"p1"}, strong={"p5"}, expected_weak={"p5": rule, "p7": rule})
    standing = learner(points={"p1": (5, 2), "p5": (5, 5)})
    made = paper(bank_of(a=300), None, standing, rules, mode="knowledge_rules", size=12)
    assert made.points == {"p1": 8, "p7": 4} and rule.text in [each.reason for each in made.chosen]


def test_the_types_and_points_asked_for():
    bank = bank_of(a=50, b=50, c=50)
    assert paper(bank, mode="by_type", types={"c": 3, "a": 1}).types == {"c": 3, "a": 1}
    assert paper(bank, mode="by_type", types=["a", "b"], size=8).types == {"a": 4, "b": 4}
    asked = {"mode": "by_knowledge_point", "knowledge_points": ["p2", "p4"]}
    assert paper(bank, **asked, size=10).points == {"p2": 5, "p4": 5}
    assert len(paper(bank, **asked).questions) == 30


def test_every_type_in_a_list_is_on_the_paper():
    bank, asked = joined(bank_of(a=30), in_sets(9, b=27)), {"mode": "by_type", "types": ["a", "b"]}
    assert paper(bank, **asked, size=10).types == {"a": 1, "b": 9}
    with pytest.raises(Invalid, match=r"needs 6 questions, .* sets of each type is 10"):
        paper(bank, **asked, size=6)
    with pytest.raises(Invalid, match="each of 2 types, and size is 1"):
        paper(bank, **asked, size=1)
    slow = joined(bank_of(a=30), bank_of(lambda _: {"minutes": 4}, b=30))
    assert paper(slow, **asked, size=10, minutes=8.5).types == {"a": 9, "b": 1}
    with pytest.raises(Invalid, match=r"must fit 6.0 minutes"):
        paper(slow, **asked, size=10, minutes=6)


def test_a_point_s_supply_counts_the_sets_that_touch_it():
    bank, asked = in_sets(5, a=40), {"mode": "by_knowledge_point", "knowledge_points": ["p1"]}
    assert paper(bank, **asked, size=10).points["p1"] == 2
    assert len(paper(bank, **asked).questions) == 20
    made = assemble_for_class(order_of(bank, **asked), [Standing()] * 2)
    assert [len(each.chosen) for each in made] == [20, 20]
    with pytest.raises(Invalid, match=r"needs 25 .* or in their sets, and the bank has 20"):
        paper(bank, **asked, size=25)


def test_points_that_no_section_can_hold_get_no_share():
    bank = joined(bank_of(a=90), bank_of(lambda _: {"knowledge_points": ["other"]}, b=9))
    standing, blueprint = learner(points={"other": (9, 0), "p1": (9, 1)}), blueprint_of(a=6)
    for mode in ("learning_state", "type_rules", "knowledge_rules"):
        made = paper(bank, blueprint, standing, firing(), mode=mode)
        assert made.points["p1"] >= 2 and "other" not in " ".join(made.notes)
    made = paper(bank, blueprint, mode="by_knowledge_point", knowledge_points=["other", "p1"])
    assert made.points == {"p1": 6}
    assert made.notes == ["The paper has no room for these knowledge points: other."]


def test_a_withdrawn_question_still_lends_its_passage_to_its_set():
    fields = {0: {"passage": "One", "withdrawn": True}, 2: {"passage": "Two"}}
    bank = in_sets(4, lambda number: fields.get(number, {}), a=4)
    shown = {each.id: bank.passage_of(row).passage for row, each in enumerate(bank.questions)}
    assert shown == {"a1": "One", "a2": "Two", "a3": "Two"}


def test_a_size_that_may_bend_never_makes_an_empty_or_an_overlong_paper():
    assert len(paper(in_sets(150, a=150), mode="random").questions) == 150
    with pytest.raises(Invalid, match=r"must fit 1.0 minutes, .* takes 2.0"):
        paper(bank_of(lambda _: {"minutes": 2}, a=12), minutes=1)
    with pytest.raises(Invalid, match=r"needs at most 500 questions, .* is 501"):
        paper(in_sets(501, a=501))


def test_the_usual_size_is_rounded_to_sets_before_it_is_shared_by_difficulty():
    made = paper(joined(in_sets(7, a=140)), mode="coverage", difficulty_mix={"medium": 1})
    assert made.bands == [0, 63, 0]


def test_a_paper_says_when_it_is_shorter_than_usual():
    note = "The bank allows 12 question(s) for this request, not the usual 60."
    assert note in paper(bank_of(a=12)).notes and note not in paper(bank_of(a=12), size=12).notes


def test_questions_with_no_minutes_are_estimated():
    stated = bank_of(lambda number: {"minutes": [1, 2, 9, None][number]}, a=4)
    gaps = {"prompt": "[[1]] [[2]]", "gaps": [{"answer": ["x"]}] * 2}
    guessed = bank_of(lambda number: [{}, gaps, {"prompt": "Write."}][number], b=3)
    assert joined(stated, guessed).minutes.tolist() == [1, 2, 9, 2, 0.5, 1, 5]
    with pytest.raises(Invalid, match=r"must fit 1.0 minutes, .* takes 30.0, by an estimate"):
        paper(bank_of(a=90), size=60, minutes=1)


def test_a_scaled_blueprint_stretches_its_time_and_names_the_sections_that_it_drops():
    bank = joined(bank_of(lambda _: {"minutes": 30}, a=3), in_sets(9, b=27))
    made = paper(bank, blueprint_of(minutes=40, a=1, b=9), mode="random", size=1)
    assert made.minutes == 30 and made.notes[1:] == [
        "The scaled time limit was relaxed: the paper takes 30.0 minutes, not 4.0.",
        "The paper has no room for these sections: b.",
    ]
    with pytest.raises(Invalid, match=r"must fit 4.0 minutes"):
        paper(bank, blueprint_of(minutes=40, a=1, b=9), size=1, minutes=4)


def test_a_past_paper_s_questions_must_fit_the_minutes_asked_for():
    bank, sections = (
        bank_of(lambda _: {"minutes": 5}, a=2),
        [{"name": "A", "questions": ["a0", "a1"]}],
    )
    stored = {"p": PastPaper(id="p", sections=sections, minutes=8)}
    with pytest.raises(Invalid, match="must fit 7 minutes, and the questions of 'p' take 10"):
        pick_past_paper(order_of(bank, mode="past_paper", minutes=7), stored)
    order = order_of(bank, mode="past_paper", minutes=9)
    made = as_set(order, pick_past_paper(order, stored))
    assert made.notes == ["The paper allows 9 minutes, and its questions take 10."]


def test_a_paper_cannot_be_due_in_the_past():
    with pytest.raises(ValueError, match="is in the past"):
        PaperOptions(due="2020-01-01T09:00:00")
    assert PaperOptions(due="2100-01-01T09:00:00").due.year == 2100


@pytest.fixture
def searches(monkeypatch):
    """The number of units in each exact search."""
    sizes, whole = [], Program.whole

    def counted(program, *arguments):
        sizes.append(len(program.units))
        return whole(program, *arguments)

    monkeypatch.setattr(Program, "whole", counted)
    return sizes


def test_groups_that_give_each_other_away_are_refused_without_a_search(searches):
    bank = bank_of(lambda n: {"gives_away": [f"a{m}" for m in range(n - n % 20, n)]}, a=600)
    assert len({int(each.id[1:]) // 20 for each in paper(bank, size=30).questions}) == 30
    with pytest.raises(Invalid, match=r"needs 60 questions, .* gives another away is 30"):
        paper(bank, mode="random", size=60)
    assert not searches


def test_a_search_that_runs_out_of_work_stops_at_the_same_paper():
    random = np.random.default_rng(0)
    bank = bank_of(lambda _: {"gives_away": [f"a{n}" for n in random.integers(80, size=6)]}, a=80)
    order = order_of(bank, mode="random")
    problem = problem_of(order, PLANS["random"](order)).problem
    programs = [Program(problem, np.arange(80)) for _ in range(2)]
    first, again = (each.whole(1e-3, most_work=0).tolist() for each in programs)
    assert first == again and programs[0]._highs.getModelStatus().name == "kInterrupt"


@pytest.mark.parametrize("each", [1, 3])
def test_coverage_of_thousands_of_points_needs_no_search(searches, each):
    points = np.random.default_rng(0).integers(2000, size=(3000, each))
    bank = bank_of(lambda n: {"knowledge_points": [f"p{at}" for at in points[n]]}, a=3000)
    assert len(paper(bank, mode="coverage", size=60).points) == 60 * each and not searches


def test_one_shape_s_search_for_coverage_does_not_hold_up_another(monkeypatch):
    bank = bank_of(lambda n: {"knowledge_points": [f"p{n}", "all"]}, a=9)
    started, other_done, search = Event(), Event(), coverage._slots

    def slow(problem, *arguments):
        if problem.size == 2:
            started.set()
            assert other_done.wait(10)
        return search(problem, *arguments)

    monkeypatch.setattr(coverage, "_slots", slow)
    with ThreadPoolExecutor() as pool:
        held = pool.submit(paper, bank, mode="coverage", size=2)
        assert started.wait(10) and len(paper(bank, mode="coverage", size=3).points) == 4
        other_done.set()
        assert len(held.result().points) == 3


def test_coverage_beats_taking_the_widest_question_first():
    points = ["abcd", "abe", "cdf", "a", "c"]
    bank = bank_of(lambda number: {"knowledge_points": list(points[number % 5])}, t=20)
    papers = [paper(bank, mode="coverage", size=2, seed=seed) for seed in range(6)]
    assert all(len(each.points) == 6 for each in papers)
    assert len({each.questions[0].id for each in papers}) > 1
    assert len(paper(bank_of(a=400), mode="coverage", size=10).points) == 10


@pytest.mark.parametrize(
    ("fields", "options", "cause"),
    [
        ({}, {"size": 13}, "needs 13 questions, and the bank has 12"),
        (
            {},
            {"mode": "by_type", "types": {"x": 2}},
            "needs 2 questions of type 'x', and the bank has 0",
        ),
        (
            {},
            {"size": 9, "difficulty_mix": {"hard": 1}},
            "needs 9 hard questions, and the bank has 4",
        ),
        (
            {"passage": "All share it."},
            {"size": 10},
            "needs 10 questions, .* whole passage sets is 12",
        ),
        ({"passage": "All share it."}, {"size": 2}, "needs 2 questions, .* sets is 12"),
        ({"gives_away": ["a0"]}, {"size": 12}, "needs 12 questions, .* gives another away is 11"),
        ({"minutes": 2}, {"size": 6, "minutes": 10}, "must fit 10.0 minutes, .* takes 12.0"),
        (
            {},
            {"mode": "by_knowledge_point", "knowledge_points": ["p1"], "size": 3},
            "needs 3 .* has 2",
        ),
    ],
)
def test_a_refusal_names_the_constraint_the_need_and_the_supply(fields, options, cause):
    with pytest.raises(Invalid, match=cause):
        paper(bank_of(lambda _: fields, a=12), **options)


def test_a_class_gets_different_papers_of_equal_difficulty():
    questions = bank_of(a=150, b=150).questions
    bank = indexed(questions, np.random.default_rng(0).normal(size=300).tolist())
    standings = [learner(points={f"p{at % 10}": (9, 0)}) for at in range(12)]
    made = assemble_for_class(order_of(bank, blueprint_of(a=10, b=10)), standings)
    papers = [[each.row for each in assembly.chosen] for assembly in made]
    assert np.ptp([bank.eases[rows].mean() for rows in papers]) <= 0.0201
    assert max(len({*one} & {*other}) for one in papers for other in papers if one is not other) < 8


def test_a_class_counts_only_the_papers_that_it_keeps(monkeypatch):
    counted = []

    def watched(order):
        counted.append(order.taken.sum())
        return assemble(order)

    monkeypatch.setattr(classes, "assemble", watched)
    # Only one paper is possible, so the second learner's is tried four times.
    made = list(assemble_for_class(order_of(bank_of(a=3)), [Standing()] * 3))
    assert counted[-4] == 6 and "too small" in made[2].notes[-1]


def test_a_class_is_not_said_to_have_asked_for_its_size():
    order = order_of(bank_of(a=90, b=90), blueprint_of(a=4, b=4), rules=RULES, mode="type_rules")
    rules = SimpleNamespace(
        fire=lambda _, tallies: (RULES if tallies else firing()).fire(), has_rules=RULES.has_rules
    )
    [made] = assemble_for_class(replace(order, rules=rules), [learner(types={"a": (8, 2)})])
    assert "8 questions, the size of the class's papers," in made.notes[0]


@st.composite
def orders(draw):
    random = np.random.default_rng(draw(st.integers(0, 2**16)))
    count, in_sets = draw(st.sampled_from([12, 40, 330])), draw(st.sampled_from([0, 0.5, 1]))
    questions = [
        Question(
            id=f"q{at}",
            type="abc"[at // 4 % 3],
            knowledge_points=[f"p{each}" for each in random.integers(12, size=random.integers(3))],
            set=f"s{at // 4}" if random.random() < in_sets else None,
            position=-at % 4,
            minutes=random.integers(1, 6),
            gives_away=[f"q{random.integers(count)}"] if random.random() < 0.2 else [],
        )
        for at in range(count)
    ]
    counts = draw(
        st.none() | st.dictionaries(st.sampled_from("abc"), st.integers(1, 9), min_size=1)
    )
    rates = Rates({"a": (9, 2)}, {"p1": (6, 1), "p2": (5, 2)}, [f"q{at}" for at in range(8)])
    order = order_of(
        indexed(questions, random.normal(size=count).tolist()),
        counts and blueprint_of(**counts),
        Standing.of(rates, None),
        seed=draw(st.integers(-9, 9)),
        mode=draw(st.sampled_from(list(PLANS))),
        size=None if counts else draw(st.integers(1, 24)),
        minutes=draw(st.none() | st.integers(10, 60)),
        difficulty_mix=draw(st.sampled_from([None, None, {"easy": 1, "medium": 2, "hard": 1}])),
    )
    return order, questions


@settings(max_examples=80)
@given(orders())
def test_a_paper_keeps_every_constraint_and_is_as_good_as_an_exact_solver_s(case):
    (order, questions), options = case, case[0].options
    try:
        problem = problem_of(order, PLANS[options.mode](order)).problem
    except Invalid as error:
        assert re.search(r"needs \d+ .*the bank has \d+", error.detail)
        return
    if (best := exact_paper(problem)) is None or not len(best):
        with pytest.raises(Invalid, match=r"(needs|needs at least|must fit) \d+.* (is|takes) \d+"):
            assemble(order)
        return
    assert share_of_best(problem, solve(problem), best) >= 0.99

    assembly = assemble(order)
    chosen = [order.bank.questions[each.row] for each in assembly.chosen]
    ids = [question.id for question in chosen]
    assert len(set(ids)) == len(ids) and all(each.reason for each in assembly.chosen)
    if not order.blueprint:
        assert len(ids) == options.size
    elif options.mode != "type_rules":
        assert Counter(question.type for question in chosen) == order.blueprint.counts
    else:
        assert Counter(question.type for question in chosen) >= Counter(order.blueprint.counts)
    assert not any(other in ids for q in chosen for other in q.gives_away if other != q.id)
    assert sum(question.minutes for question in chosen) <= (options.minutes or np.inf)
    for name in {question.set for question in chosen} - {None}:
        members = [q.id for q in sorted(questions, key=lambda q: q.position) if q.set == name]
        assert ids[ids.index(members[0]) :][: len(members)] == members
    if options.difficulty_mix:
        bands = Counter(order.bank.bands[[each.row for each in assembly.chosen]].tolist())
        assert bands == apportion(len(ids), {0: 1, 1: 2, 2: 1})
    assert assemble(order).chosen == assembly.chosen
