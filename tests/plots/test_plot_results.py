"""Figures and sentences for the frames of an experiment."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tsvm_lib.experiments import (
    paired_differences,
)
from tsvm_lib.plots import results as report


def test_sentences_report_a_loss_and_keep_a_name_as_text():
    errors = pd.DataFrame({"draw": [0, 1, 2], "base": 0.1, "other": [0.19, 0.2, 0.21]})
    results = errors.melt("draw", var_name="model", value_name="error")
    results = results.assign(dataset="`<b>\n$x$", n_labels=10)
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
