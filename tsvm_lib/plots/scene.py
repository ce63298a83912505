"""Maps of a scene. A map is an image of class numbers from 1, with 0 where no class is known."""

from collections.abc import Sequence

import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from scipy import ndimage

from tsvm_lib._support import Array
from tsvm_lib.plots.style import INK, PALETTE

PALE = "#DDDDDD"
MIN_NUMBERED_DEPTH = 4  # pixels from a field's edge to its middle, which leave room for a number
COLOURS = ListedColormap(["white", *PALETTE[:6], *sns.color_palette("tab20b")[1::2]])


def false_colour(ax: Axes, cube: Array, bands: Sequence[int]) -> Axes:
    """Three bands as red, green and blue, each stretched over the middle 96% of its values."""
    image = cube[..., list(bands)]
    low, high = np.percentile(image, [2, 98], axis=(0, 1))
    return _show(ax, np.clip((image - low) / (high - low), 0, 1))


def classes(ax: Axes, image: Array, numbered: bool = False) -> Axes:
    """Sixteen colours are too many to tell apart, so fields can also carry their numbers.

    The numbers of narrow fields would run together, so only a class's widest is sure of one.
    """
    _show(ax, image, cmap=COLOURS, vmin=-0.5, vmax=COLOURS.N - 0.5)
    for number in np.unique(image[image > 0]) if numbered else ():
        fields, count = ndimage.label(image == number)
        depths = ndimage.distance_transform_edt(np.pad(fields, 1))[1:-1, 1:-1]
        for field in range(1, count + 1):
            depth = depths * (fields == field)
            if depth.max() < min(MIN_NUMBERED_DEPTH, depths.max()):
                continue
            row, column = ndimage.maximum_position(ndimage.gaussian_filter(depth, 2) * (depth > 0))
            box = {"facecolor": "white", "alpha": 0.75, "pad": 0.6, "linewidth": 0}
            ax.text(column, row, str(number), size=7, ha="center", va="center", bbox=box)
    return ax


def marked(ax: Axes, known: Array, mask: Array, colour: str = INK) -> Axes:
    """The pixels of `mask` in colour, among the `known` pixels in grey."""
    colours = ListedColormap(["white", PALE, colour])
    return _show(ax, known.astype(int) + mask, cmap=colours, vmin=0, vmax=2)


def _show(ax: Axes, image: Array, **options: object) -> Axes:
    ax.imshow(image, interpolation="nearest", **options)  # type: ignore[arg-type]
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set(visible=True, color=PALE)
    return ax
