import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from lexicast_prefetch.evaluation.scores import score

labels = st.sampled_from(["a", "b", "c", "Other"])


@given(st.lists(st.tuples(labels, labels), max_size=30))
def test_macro_f1_agrees_with_scikit_learn_and_leaves_other_out(pairs):
    truth, predicted = zip(("a", "b"), *pairs, strict=True)
    expected = f1_score(truth, predicted, labels=list(set(truth) - {"Other"}), average="macro")
    assert score(truth, predicted, 0).macro_f1.value == pytest.approx(expected)


def test_a_relation_in_the_wrong_direction_is_an_error_within_one_category():
    truth = ["R(e1,e2)", "R(e2,e1)", "R(e2,e1)", "S(e1,e2)", "Other"]
    given = ["R(e1,e2)", "R(e1,e2)", "R(e1,e2)", "S(e1,e2)", "S(e2,e1)"]
    scores = score(truth, given, 0)
    assert scores.macro_f1.value == pytest.approx((1 / 3 + 2 / 3) / 2)
    assert scores.confusions[0] == (("R(e2,e1)", "R(e1,e2)"), 2)


def test_the_interval_of_accuracy_is_the_binomial_one():
    accuracy = score(["a"] * 400, ["a", "b"] * 200, 0).accuracy
    assert accuracy == pytest.approx((0.5, 0.451, 0.549), abs=0.008)
