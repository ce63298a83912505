"""The anatomy of a supervised machine, checked by the geometry that it draws."""

import numpy as np
import pandas as pd

from tsvm_lib.plots import supervised

X = np.array([[-2.0, -2.0], [-0.5, 1.0], [0.25, 0.0], [2.0, 2.0]])
Y = np.array([-1, -1, 1, 1])


def drawn(ax):
    return {c.get_label(): np.asarray(c.get_offsets()).tolist() for c in ax.collections}


def test_slack_runs_from_a_row_to_its_own_margin(ax):
    supervised.slacks(ax, X, Y, np.array([1.0, 0.0]), 0.0)
    expected = [[[-0.5, 1], [-1, 1]], [[0.25, 0], [1, 0]]]
    assert np.allclose(ax.collections[0].get_segments(), expected)


def test_forces_push_the_boundary_away_in_proportion_to_alpha(ax):
    rows = np.array([[1.0, 0.0], [-1.0, 1.0], [-1.0, -1.0]])
    supervised.forces(ax, rows, np.array([2.0, -1.0, -1.0]), np.array([1.0, 0.0]), 0.0, longest=1)
    assert np.allclose([arrow.xyann for arrow in ax.texts], [[0, 0], [0, 1], [0, -1]])
    assert np.allclose([arrow.xy for arrow in ax.texts], [[-1, 0], [0.5, 1], [0.5, -1]])


def test_kinds_tell_free_from_bound(ax):
    supervised.kinds(ax, X, np.array([0, 0.5, 2, 0]), C=2)
    assert list(drawn(ax).values()) == [X[1:2].tolist(), X[2:3].tolist()]


def test_the_tube_reaches_epsilon_to_each_side(ax):
    supervised.tube(ax, X[:, 0], X[:, 1], lambda Z: 2 * Z[:, 0], 0.25, np.array([1]))
    x, y = ax.collections[0].get_paths()[0].vertices.T
    assert np.allclose(abs(y - 2 * x), 0.25)
    assert drawn(ax)["support vector"] == X[1:2].tolist()


def test_curves_show_the_mean(ax):
    table = pd.DataFrame({"n": [1, 1, 2, 2], "error": [1, 3, 5, 9]})
    supervised.curves(ax, table, "n", {"error": "SVM"})
    assert ax.lines[0].get_xydata().tolist() == [[1, 2], [2, 7]]


def test_the_error_grid_frames_the_smallest(ax):
    supervised.error_grid(ax, pd.DataFrame([[5.0, 4, 1], [3, 2, 6]]))
    assert ax.patches[-1].get_xy() == (2, 0)
