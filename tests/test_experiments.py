"""The experimental protocol, its statistics, and the figures of its results."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from scipy import stats
from sklearn.datasets import dump_svmlight_file, make_blobs
from sklearn.metrics import confusion_matrix
from sklearn.semi_supervised import LabelSpreading
from sklearn.svm import SVC

from tsvm_lib import SVM, TSVM, datasets, experiments
from tsvm_lib.datasets import Dataset
from tsvm_lib.experiments import (
    LabeledOnly,
    PoolAsMinusOne,
    ceiling,
    compare,
    draw_labels,
    load_problems,
    paired_differences,
)
from tsvm_lib.plots import results as report
from tsvm_lib.plots import rounds


def blobs(sizes=(40, 40), spread=3.0):
    X, y = make_blobs(list(sizes), cluster_std=spread, random_state=0)
    return Dataset("blobs", X, y, tuple("abcdef"[: len(sizes)]))


def tuned_models(C, gamma):
    return {
        "SVM": LabeledOnly(SVM(C, gamma=gamma, multiclass="ovr")),
        "TSVM": TSVM("progressive", "rbf", C, gamma=gamma),
    }


def frame(errors, **columns):
    rows = [
        {"dataset": "d", "n_labels": 10, "draw": draw, "model": model, "error": error}
        for model, values in errors.items()
        for draw, error in enumerate(values)
    ]
    return pd.DataFrame(rows).assign(**columns)


def test_errors_are_those_of_scikit_learn_on_the_pool():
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


def test_hidden_labels_reach_no_fit_and_no_choice():
    (draw,) = draw_labels([blobs()], [12], 1)
    flipped = np.where(draw.pool, 1 - draw.data.y, draw.data.y)
    other = replace(draw, data=replace(draw.data, y=flipped))
    honest, lied_to = (compare(tuned_models, [d])["error"].to_numpy() for d in (draw, other))
    assert lied_to == pytest.approx(1 - honest)
    assert other.tuned == draw.tuned


def test_round_zero_is_the_baseline_and_the_last_round_is_the_result():
    draws = draw_labels([blobs((30, 30, 30))], [12], 2)
    final = compare(tuned_models, draws).set_index(["model", "draw"])["error"]
    by_round = compare(
        lambda **tuned: {"TSVM": tuned_models(**tuned)["TSVM"]}, draws, experiments.error_by_round
    ).pivot(index="draw", columns="round", values="error")
    assert by_round.columns.tolist() == list(range(11))
    assert by_round[0].tolist() == final["SVM"].tolist()
    assert by_round[10].tolist() == final["TSVM"].tolist()


def test_tuning_finds_the_narrow_kernel_that_stripes_need():
    x = np.linspace(0, 6, 120, endpoint=False)[:, None]
    assert experiments.tune(x, np.floor(x[:, 0]) % 2)["gamma"] == pytest.approx(4 / x.var())


def test_confusion_is_that_of_scikit_learn():
    (draw,) = draw_labels([blobs((30, 20, 10))], [9], 1)
    model, X = LabeledOnly(SVM()), draw.data.X
    counts = compare({"SVM": model}, [draw], experiments.confusion)
    predicted = model.fit(X, draw.partial).predict(X[draw.pool])
    table = counts.pivot(index="true", columns="predicted", values="count")
    assert np.array_equal(table, confusion_matrix(draw.data.y[draw.pool], predicted))


def test_the_ceiling_cannot_learn_noise_but_learns_a_signal():
    rng = np.random.default_rng(0)
    noise = Dataset("noise", rng.normal(size=(150, 30)), rng.integers(2, size=150), ("a", "b"))
    errors = ceiling(draw_labels([noise, blobs(spread=0.3)], [10], 1))["error"]
    assert errors[0] > 0.35  # on its own training rows it would make almost no mistake
    assert errors[1] == 0


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.integers(3, 30), min_size=2, max_size=5), st.integers(1, 200), st.integers(0, 9))
def test_a_draw_keeps_two_true_labels_a_class_and_leaves_a_pool(sizes, budget, seed):
    data = blobs(sizes)
    for draw in draw_labels([data], [budget], 2, seed):
        assert np.array_equal(draw.partial[~draw.pool], data.y[~draw.pool])
        assert np.bincount(data.y[~draw.pool], minlength=len(sizes)).min() >= 2
        assert draw.pool.any()
        if 2 * len(sizes) <= budget <= sum(sizes) // 2:
            assert draw.n_labels == budget


def test_draws_are_not_stratified():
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


def test_a_table_keeps_its_class_names_and_reports_rows_that_cannot_be_scored(tmp_path):
    table = pd.DataFrame(blobs((10, 12)).X, columns=["u", "v"])
    table.insert(0, "kind", ["$x$"] * 10 + ["<b>"] * 9 + ["rare", "", "?"])
    table.to_csv(tmp_path / "mine.csv", index=False)
    with pytest.warns(UserWarning) as caught:
        (data,) = load_problems(str(tmp_path / "mine.csv"), target="kind")
    assert any("Left out 3 of 22 rows" in str(warning.message) for warning in caught)
    assert (data.name, data.classes, data.X.shape) == ("mine.csv", ("$x$", "<b>"), (19, 2))


def test_a_sparse_table_goes_through_the_whole_protocol(tmp_path):
    rng, y = np.random.default_rng(0), np.repeat([1, 2], 20)
    X = np.c_[y == 1, y == 2, 0.1 * (rng.random((40, 30)) < 0.1)]
    dump_svmlight_file(X, y, str(tmp_path / "words.svm"), zero_based=False)
    draws = draw_labels(load_problems(str(tmp_path / "words.svm")), [10], 1)
    assert pd.concat([compare(tuned_models, draws), ceiling(draws)])["error"].tolist() == [0, 0, 0]


def test_bad_settings_are_named():
    with pytest.raises(ValueError, match="'sonor' is neither.*sonar"):
        load_problems("sonor")
    with pytest.raises(ValueError, match="at least one"):
        draw_labels([blobs()], [10], 0)
    with pytest.raises(ValueError, match="No model is called 'SVM'"):
        paired_differences(frame({"base": [0.1]}), "SVM")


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


def test_sentences_report_a_loss_and_keep_a_name_as_text():
    results = frame({"base": [0.1, 0.1, 0.1], "other": [0.19, 0.2, 0.21]}, dataset="`<b>\n$x$")
    tables = paired_differences(results, "base"), paired_differences(results, "base", by=[])
    text = report.verdicts(*tables, "other")
    assert "+10.0 points (+7.5 to +12.5)" in text
    assert "better in 0 of 1 cases and clearly worse in 1" in text
    assert "`'<b> $x$`" in text


def test_a_confusion_matrix_shows_row_shares_under_names_that_are_not_formulas():
    names = [r"$\bad$", "<b>"]
    counts = pd.DataFrame(
        {"true": np.repeat(names, 2), "predicted": names * 2, "count": [3, 1, 0, 5]}
    )
    ax = report.confusion_matrix(Figure().add_subplot(), counts)
    ax.figure.draw_without_rendering()  # raises if the name is parsed
    assert [text.get_text() for text in ax.texts] == ["75", "25", "", "100"]


def test_a_round_is_drawn_with_the_guesses_of_its_own_machine():
    (draw,) = draw_labels([blobs((30, 30, 30), spread=1.5)], [9], 1)
    model = TSVM("progressive", "rbf").fit(draw.data.X, draw.partial)
    record = [r for r in model.history_ if r.target == 1][2]
    ax = rounds.machine(Figure().add_subplot(), draw.data.X, model, 2, target=1)
    (drawn,) = (c.get_offsets() for c in ax.collections if c.get_label() == "guessed $+1$")
    assert len(drawn)
    assert np.array_equal(drawn, draw.data.X[draw.pool & (record.labels == 1)])
