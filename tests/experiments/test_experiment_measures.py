"""What is recorded of a fitted model."""

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix
from sklearn.semi_supervised import LabelSpreading
from sklearn.svm import SVC

from tsvm_lib import SVM, experiments
from tsvm_lib.experiments import (
    LabeledOnly,
    PoolAsMinusOne,
    compare,
    draw_labels,
)


def test_errors_are_those_of_scikit_learn_on_the_pool(blobs):
    data = blobs()
    draws = draw_labels([data], [10], 3)
    models = {"SVM": LabeledOnly(SVM(tol=1e-6)), "spreading": PoolAsMinusOne(LabelSpreading("knn"))}
    results = compare(models, draws).set_index(["model", "draw"])["error"]
    for draw in draws:
        X, y, pool = data.X, data.y, draw.pool
        svc = SVC(tol=1e-6).fit(X[~pool], y[~pool])
        spreading = LabelSpreading("knn").fit(X, np.where(pool, -1, y))
        for name, model in {"SVM": svc, "spreading": spreading}.items():
            assert results[name, draw.number] == pytest.approx(1 - model.score(X[pool], y[pool]))


def test_round_zero_is_the_baseline_and_the_last_round_is_the_result(blobs, tuned_models):
    draws = draw_labels([blobs((30, 30, 30))], [12], 2)
    final = compare(tuned_models, draws).set_index(["model", "draw"])["error"]
    by_round = compare(
        lambda **tuned: {"TSVM": tuned_models(**tuned)["TSVM"]}, draws, experiments.error_by_round
    ).pivot(index="draw", columns="round", values="error")
    assert by_round.columns.tolist() == list(range(11))
    assert by_round[0].tolist() == final["SVM"].tolist()
    assert by_round[10].tolist() == final["TSVM"].tolist()


def test_confusion_is_that_of_scikit_learn(blobs):
    (draw,) = draw_labels([blobs((30, 20, 10))], [9], 1)
    model, X = LabeledOnly(SVM()), draw.data.X
    counts = compare({"SVM": model}, [draw], experiments.confusion)
    predicted = model.fit(X, draw.partial).predict(X[draw.pool])
    table = counts.pivot(index="true", columns="predicted", values="count")
    assert np.array_equal(table, confusion_matrix(draw.data.y[draw.pool], predicted))


def test_confusion_has_a_row_for_a_class_that_the_pool_lacks(blobs):
    data = blobs((20, 20, 2), spread=0.1)  # both rows of the last class are labelled
    counts = compare(
        {"SVM": LabeledOnly(SVM())}, draw_labels([data], [6], 1), experiments.confusion
    )
    assert counts.groupby("true")["count"].sum().to_dict() == {"a": 18, "b": 18, "c": 0}
