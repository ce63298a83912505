"""Problems, and draws of their labelled rows."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.datasets import dump_svmlight_file

from tsvm_lib import datasets
from tsvm_lib.experiments import (
    ceiling,
    compare,
    draw_labels,
    load_problems,
)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.integers(3, 30), min_size=2, max_size=5), st.integers(1, 200), st.integers(0, 9))
def test_a_draw_keeps_two_true_labels_a_class_and_leaves_a_pool(blobs, sizes, budget, seed):
    data = blobs(sizes)
    for draw in draw_labels([data], [budget], 2, seed):
        assert np.array_equal(draw.partial[~draw.pool], data.y[~draw.pool])
        assert np.bincount(data.y[~draw.pool], minlength=len(sizes)).min() >= 2
        assert draw.pool.any()
        if 2 * len(sizes) <= budget <= sum(sizes) // 2:
            assert draw.n_labels == budget


def test_draws_are_not_stratified(blobs):
    positives = [np.nansum(d.partial) for d in draw_labels([blobs((200, 200))], [20], 200)]
    assert np.std(positives) == pytest.approx(stats.hypergeom(396, 198, 16).std(), rel=0.2)


def test_a_set_gets_the_same_rows_and_labels_alone_as_among_others():
    def last_draw(dataset, seed):
        return draw_labels(load_problems(dataset, datasets.BINARY, 100, seed), [10], 2, seed)[-1]

    alone, together, other = last_draw("magic", 1), last_draw("all", 1), last_draw("magic", 2)
    assert alone.data.X.shape == (100, 10)
    assert np.array_equal(alone.data.X, together.data.X)
    assert np.array_equal(alone.pool, together.pool)
    assert not np.array_equal(alone.pool, other.pool)


def test_a_table_keeps_its_class_names_and_reports_rows_that_cannot_be_scored(blobs, tmp_path):
    table = pd.DataFrame(blobs((10, 12)).X, columns=["u", "v"])
    table.insert(0, "kind", ["$x$"] * 10 + ["<b>"] * 9 + ["rare", "", "?"])
    table.to_csv(tmp_path / "mine.csv", index=False)
    with pytest.warns(UserWarning) as caught:
        (data,) = load_problems(str(tmp_path / "mine.csv"), target="kind")
    assert any("Left out 3 of 22 rows" in str(warning.message) for warning in caught)
    assert (data.name, data.classes, data.X.shape) == ("mine.csv", ("$x$", "<b>"), (19, 2))


def test_a_sparse_table_goes_through_the_whole_protocol(tuned_models, tmp_path):
    rng, y = np.random.default_rng(0), np.repeat([1, 2], 20)
    X = np.c_[y == 1, y == 2, 0.1 * (rng.random((40, 30)) < 0.1)]
    dump_svmlight_file(X, y, str(tmp_path / "words.svm"), zero_based=False)
    draws = draw_labels(load_problems(str(tmp_path / "words.svm")), [10], 1)
    assert pd.concat([compare(tuned_models, draws), ceiling(draws)])["error"].tolist() == [0, 0, 0]


def test_bad_settings_are_named(blobs):
    with pytest.raises(ValueError, match="'sonor' is neither.*sonar"):
        load_problems("sonor")
    with pytest.raises(ValueError, match="at least one"):
        draw_labels([blobs()], [10], 0)
