"""Figures for the learned kernel."""

import pandas as pd
from matplotlib.figure import Figure

from tsvm_lib.plots import learned


def test_candidates_are_ordered_by_their_numbers_and_keep_their_weights():
    fits = pd.DataFrame([{"dataset": "a", "given: graph 16": 0.75, "given: graph 6": 0.25}])
    ax = learned.weights(Figure().subplots(), fits)
    assert [t.get_text() for t in ax.get_yticklabels()] == ["given: graph 6", "given: graph 16"]
    assert [t.get_text() for t in ax.texts] == ["25", "75"]
