"""Points, boundaries and legends, checked by the geometry that they draw."""

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure

from tsvm_lib import plots
from tsvm_lib.plots import boundary

X = np.array([[-2.0, -2.0], [-0.5, 1.0], [0.25, 0.0], [2.0, 2.0]])
Y = np.array([-1, -1, 1, 1])


def drawn(ax):
    return {c.get_label(): np.asarray(c.get_offsets()).tolist() for c in ax.collections}


def curves(ax):
    """The vertices of each contour line, by its level."""
    lines = [c for c in ax.collections if hasattr(c, "levels") and not c.filled]
    return [(v, p.vertices) for c in lines for v, p in zip(c.levels, c.get_paths(), strict=True)]


def test_classes_differ_in_shape_as_well_as_colour(ax):
    assert plots.points(ax, X, Y) is ax
    assert drawn(ax) == {"$y = -1$": X[:2].tolist(), "$y = +1$": X[2:].tolist()}
    first, second = ax.collections
    assert not np.array_equal(first.get_facecolor(), second.get_facecolor())
    assert not np.array_equal(first.get_paths()[0].vertices, second.get_paths()[0].vertices)


@pytest.mark.parametrize(
    "y", [[0, np.nan, np.nan, 1], ["0", None, None, "1"], ["0", np.nan, np.nan, "1"]]
)
def test_missing_labels_are_the_pool(ax, y):
    plots.points(ax, X, y)
    expected = {"unlabelled": X[1:3], "class 0": X[:1], "class 1": X[3:]}
    assert drawn(ax) == {name: rows.tolist() for name, rows in expected.items()}


def test_a_class_keeps_its_colour_when_another_is_absent(ax):
    plots.points(ax, X[2:], Y[2:], classes=[-1, 1])
    assert matplotlib.colors.same_color(ax.collections[1].get_facecolor(), plots.PALETTE[1])


def test_names_stay_text(ax):
    plots.points(ax, X, Y, names=[r"$\nonsense$", "_private"], axis_names=["$a^$", "b"])
    plots.legend(ax.figure)
    ax.figure.canvas.draw()  # as formulas, these would not parse
    assert len(ax.figure.legends[0].get_texts()) == 2


def test_the_legend_names_each_thing_once_and_fits_the_figure(ax):
    figure, axes = plots.panels(2)
    for panel in axes:
        plots.boundary(plots.points(panel, X, [0, 1, 2, np.nan]), lambda Z: Z[:, 0])
        plots.support_vectors(panel, X)
    plots.legend(figure)
    figure.canvas.draw()
    (legend,) = figure.legends
    assert len(legend.get_texts()) == 7
    assert legend.get_window_extent().width <= figure.bbox.width


def test_a_legend_enlarges_tiny_markers_and_leaves_the_panel_alone():
    figure = Figure(layout="constrained")
    ax = plots.points(figure.subplots(), np.eye(2), [-1, 1], size=5)
    [legend] = plots.legend(figure).legends
    assert [marker.get_sizes()[0] for marker in legend.legend_handles] == [30, 30]
    assert [points.get_sizes()[0] for points in ax.collections] == [5, 5]


@settings(max_examples=10, derandomize=True, deadline=None)
@given(angle=st.floats(0, 6.28), b=st.floats(-0.5, 0.5))
def test_the_boundary_and_margins_lie_where_f_says(angle, b):
    w = np.array([np.cos(angle), np.sin(angle)])
    figure, ax = plots.panels()
    limits = plots.points(ax, X, Y).axis()
    plots.boundary(ax, lambda Z: Z @ w + b)
    assert sorted(level for level, _ in curves(ax)) == [-1, 0, 1]
    for level, vertices in curves(ax):
        assert len(vertices) and np.allclose(vertices @ w + b, level)
    assert ax.axis() == limits
    plt.close(figure)


@pytest.mark.parametrize(("margins", "edges"), [(True, [-1, 0, 1]), (False, [0])])
def test_no_seam_is_left_where_no_margin_is_drawn(margins, edges):
    ax = Figure().subplots()
    boundary(ax, lambda Z: 6 * Z[:, 0] - 3, margins=margins)
    [tints] = [drawn for drawn in ax.collections if drawn.filled]
    assert list(tints.levels[1:-1]) == edges


def test_regions_meet_where_the_best_two_classes_tie(ax):
    W = np.array([[1.0, 0.0], [-1.0, 1.0], [-1.0, -1.0]])
    plots.regions(plots.points(ax, X, Y), lambda Z: Z @ W.T)
    assert len(curves(ax)) == 3
    for _, vertices in curves(ax):
        scores = np.sort(vertices @ W.T)
        assert len(vertices) and np.allclose(scores[:, -1], scores[:, -2], atol=0.05)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda ax: plots.points(ax, np.ones((4, 3)), Y), "two features"),
        (lambda ax: plots.points(ax, X, Y[:3]), "one label for each"),
        (lambda ax: plots.points(ax, X, Y, names=["one"]), "2 classes"),
        (lambda ax: plots.boundary(ax, lambda Z: Z), "regions"),
        (lambda ax: plots.regions(ax, lambda Z: Z[:, 0]), "boundary"),
    ],
)
def test_bad_input_names_the_cause(ax, call, message):
    with pytest.raises(ValueError, match=message):
        call(ax)
