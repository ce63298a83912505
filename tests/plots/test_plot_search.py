"""Figures of a search."""

import numpy as np
from matplotlib.figure import Figure

from tsvm_lib.plots import search


def test_the_optimum_is_drawn_no_swaps_from_itself():
    objectives, swaps = np.array([1.0, 3.0, 2.0]), np.array([0, 1, 2])
    ax = search.landscape(Figure().subplots(), objectives, objectives < 3, swaps)
    assert ax.collections[-1].get_offsets().tolist() == [[0, 1]]
