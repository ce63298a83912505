"""Frames of results: how they are made, compared and saved."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from tsvm_lib import experiments
from tsvm_lib.datasets import Dataset
from tsvm_lib.experiments import (
    ceiling,
    compare,
    draw_labels,
    paired_differences,
)


def frame(errors, **columns):
    rows = [
        {"dataset": "d", "n_labels": 10, "draw": draw, "model": model, "error": error}
        for model, values in errors.items()
        for draw, error in enumerate(values)
    ]
    return pd.DataFrame(rows).assign(**columns)


def test_hidden_labels_reach_no_fit_and_no_choice(blobs, tuned_models):
    (draw,) = draw_labels([blobs()], [12], 1)
    flipped = np.where(draw.pool, 1 - draw.data.y, draw.data.y)
    other = replace(draw, data=replace(draw.data, y=flipped))
    honest, lied_to = (compare(tuned_models, [d])["error"].to_numpy() for d in (draw, other))
    assert lied_to == pytest.approx(1 - honest)
    assert other.tuned == draw.tuned


def test_the_ceiling_cannot_learn_noise_but_learns_a_signal(blobs):
    rng = np.random.default_rng(0)
    noise = Dataset("noise", rng.normal(size=(150, 30)), rng.integers(2, size=150), ("a", "b"))
    errors = ceiling(draw_labels([noise, blobs(spread=0.3)], [10], 1))["error"]
    assert errors[0] > 0.35  # on its own training rows it would make almost no mistake
    assert errors[1] == 0


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.integers(2, 12), st.integers(0, 99), st.sampled_from([-0.5, 0, 0.5]))
def test_intervals_are_those_of_the_paired_t_test(n, seed, shift):
    base, other = np.random.default_rng(seed).random((2, n))
    shuffled = frame({"base": base, "other": other + shift}).sample(frac=1, random_state=seed)
    row = paired_differences(shuffled, "base").iloc[0]
    test = stats.ttest_rel(other + shift, base)
    assert (row["low"], row["high"]) == pytest.approx(tuple(test.confidence_interval()))
    clear = "better" if test.statistic < 0 else "worse"
    assert row["verdict"] == (clear if test.pvalue < 0.05 else "unclear")


def test_seeds_add_draws_but_budgets_of_one_draw_do_not():
    errors = {"base": [0.1, 0.2, 0.4], "other": [0.2, 0.2, 0.1]}
    seeds = pd.concat([frame(errors, seed=1), frame(errors, seed=2)])
    budgets = pd.concat([frame(errors), frame(errors, n_labels=20)])
    assert paired_differences(seeds, "base")["n_draws"].tolist() == [6]
    assert paired_differences(budgets, "base", by=[])["n_draws"].tolist() == [3]


def test_one_draw_gives_no_verdict():
    table = paired_differences(frame({"base": [0.9], "other": [0.1]}), "base")
    assert table["verdict"].tolist() == ["unclear"]


def test_saved_text_never_becomes_a_formula(tmp_path):
    table = pd.DataFrame({"true": ["=1+1", "-1"], (0,): ["@a", "'=b"], "gain": [-0.5, -np.inf]})
    experiments.save_tables(str(tmp_path), results=table)
    lines = (tmp_path / "results.csv").read_text().splitlines()
    assert lines == ['true,"(0,)",gain', "'=1+1,'@a,-0.5", "-1,'=b,-inf"]


def test_save_tables_writes_only_when_asked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    results = frame({"base": [0.1, 0.25]})
    experiments.save_tables("", results=results)
    assert not list(tmp_path.iterdir())
    experiments.save_tables("a/b", results=results)
    pd.testing.assert_frame_equal(pd.read_csv("a/b/results.csv"), results)


def test_an_unknown_baseline_is_named():
    with pytest.raises(ValueError, match="No model is called 'SVM'"):
        paired_differences(frame({"base": [0.1]}), "SVM")
