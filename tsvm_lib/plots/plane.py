"""Points in the plane, and the functions that separate them.

Draw the points first: `boundary` and `regions` fill the limits that the axes then have.
"""

from collections.abc import Callable, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure

from tsvm_lib._support import Array
from tsvm_lib.plots.style import GREY, INK, PALETTE, class_style, plain

GRID_POINTS = 160  # along each axis: curves look smooth, and a slider still redraws quickly
MIN_LEGEND_MARKER = 30  # a crowded panel's own markers are too small for a key


def panels(
    n_columns: int = 1, n_rows: int = 1, size: tuple[float, float] = (3.5, 3.4), **options: Any
) -> tuple[Figure, Any]:
    """`plt.subplots`, sized by the inches of one panel and laid out to leave room for `legend`."""
    figsize = (size[0] * n_columns, size[1] * n_rows)
    return plt.subplots(n_rows, n_columns, figsize=figsize, layout="constrained", **options)


def legend(figure: Figure, n_columns: int | None = None) -> Figure:
    """One legend under all the panels, with each label once, in as many columns as fit."""
    entries: dict[str, Any] = {}
    for ax in figure.axes:
        for handle, label in zip(*ax.get_legend_handles_labels(), strict=True):
            entries.setdefault(label, handle)
    labels, handles = list(entries), list(entries.values())
    for columns in range(n_columns or len(entries), 0, -1):
        box = figure.legend(handles, labels, loc="outside lower center", ncols=columns)
        if columns == 1 or box.get_window_extent().width <= figure.bbox.width:
            break
        box.remove()
    for marker in figure.legends[-1].legend_handles if entries else ():
        if isinstance(marker, PathCollection):
            marker.set_sizes(np.maximum(marker.get_sizes(), MIN_LEGEND_MARKER))
    return figure


def points(
    ax: Axes,
    X: Array,
    y: Any,
    names: Sequence[str] | None = None,
    classes: Sequence[Any] | Array | None = None,
    size: float = 34,
    axis_names: Sequence[str] | None = None,
) -> Axes:
    """Each class in its own colour and shape. Rows whose y is NaN or None are grey dots.

    classes : fixes the order of the styles where y may lack a class; by default, y's sorted values.
    names : what the legend calls each of `classes`.
    """
    X, y = _in_plane(X), np.asarray(y, dtype=object)  # among strings, NaN would become "nan"
    if y.shape != (len(X),):
        raise ValueError(f"y needs one label for each of the {len(X)} rows, not shape {y.shape}.")
    hidden = pd.isna(y)
    classes = sorted(set(y[~hidden])) if classes is None else classes
    if hidden.any():
        ax.scatter(
            X[hidden, 0], X[hidden, 1], s=size / 3, color=GREY, lw=0, label="unlabelled", zorder=2
        )
    names = _default_names(classes) if names is None else [plain(name) for name in names]
    if len(names) != len(classes):
        raise ValueError(f"There are {len(classes)} classes, and {len(names)} names for them.")
    for position, (value, name) in enumerate(zip(classes, names, strict=True)):
        rows = X[~hidden][y[~hidden] == value]
        style: dict[str, Any] = class_style(position)
        ax.scatter(
            rows[:, 0],
            rows[:, 1],
            s=size,
            edgecolors="white",
            lw=0.5,
            label=name,
            zorder=3,
            **style,
        )
    across, up = ("$x_1$", "$x_2$") if axis_names is None else map(plain, axis_names)
    ax.set(xlabel=across, ylabel=up)
    ax.margins(0.08)
    return ax


def support_vectors(ax: Axes, X: Array, size: float = 130, label: str = "support vector") -> Axes:
    """A ring round each row of X."""
    rows = _in_plane(X)
    ax.scatter(
        rows[:, 0],
        rows[:, 1],
        s=size,
        facecolors="none",
        edgecolors=INK,
        lw=0.9,
        label=label,
        zorder=4,
    )
    return ax


def boundary(
    ax: Axes,
    f: Callable[[Array], Array],
    margins: bool = True,
    shade: bool = True,
    color: str = INK,
    label: str = "$f(x) = 0$",
    linestyle: Any = "solid",
) -> Axes:
    """The curve f = 0, with the margins f = +-1 dashed and each side tinted like its class.

    f maps rows to decision values, as a fitted model's `decision_function` does.
    """
    across, up, values = _on_grid(ax, f)
    if shade:
        far = np.abs(values).max() + 2
        tints = [(PALETTE[0], 0.16), (PALETTE[0], 0.06), (PALETTE[1], 0.06), (PALETTE[1], 0.16)]
        bands = [-far, -1, 0, 1, far] if margins else [-far, 0, far]
        colours = tints if margins else [tints[0], tints[-1]]
        ax.contourf(across, up, values, bands, colors=colours, zorder=0)
    curves = [([0], linestyle, 1.6, label)]
    if margins:
        curves.append(([-1, 1], "dashed", 0.9, r"$f(x) = \pm 1$"))
    for levels, dashes, width, name in curves:
        ax.contour(across, up, values, levels, colors=color, linestyles=[dashes], linewidths=width)
        ax.plot([], [], color=color, linestyle=dashes, lw=width, label=name)  # for the legend
    return ax


def regions(ax: Axes, f: Callable[[Array], Array]) -> Axes:
    """Tint the plane by the class that wins there. f gives one column for each class."""
    across, up, values = _on_grid(ax, f, columns=True)
    for position in range(values.shape[-1]):
        lead = values[..., position] - np.delete(values, position, axis=-1).max(axis=-1)
        tint = (class_style(position)["color"], 0.14)
        ax.contourf(across, up, lead, [0, np.abs(lead).max() + 1], colors=[tint], zorder=0)
        ax.contour(across, up, lead, [0], colors=INK, linewidths=1.0)
    return ax


def _on_grid(
    ax: Axes, f: Callable[[Array], Array], columns: bool = False
) -> tuple[Array, Array, Array]:
    """f on a grid that fills the axes, whose limits then stay as they are."""
    xlim, ylim = ax.get_xlim(), ax.get_ylim()
    across, up = np.meshgrid(np.linspace(*xlim, GRID_POINTS), np.linspace(*ylim, GRID_POINTS))
    values = np.asarray(f(np.column_stack([across.ravel(), up.ravel()])))
    if values.ndim != (2 if columns else 1):
        raise ValueError(
            f"f returned shape {values.shape}. `boundary` draws one value a row (two classes), "
            "and `regions` one column a class."
        )
    ax.set(xlim=xlim, ylim=ylim)
    return across, up, values.reshape(GRID_POINTS, GRID_POINTS, *values.shape[1:])


def _in_plane(X: Any) -> Array:
    X = np.asarray(X, float)
    if X.ndim != 2 or X.shape[1] != 2:
        raise ValueError(f"Only rows of two features can be drawn, and X has shape {X.shape}.")
    return X


def _default_names(classes: Any) -> list[str]:
    if list(classes) == [-1, 1]:
        return ["$y = -1$", "$y = +1$"]
    return [f"class {c:g}" if isinstance(c, float) else f"class {plain(c)}" for c in classes]
