"""Axes in the style of the notebooks, on a backend that needs no screen."""

import matplotlib
import matplotlib.pyplot as plt
import pytest

from tsvm_lib import plots

matplotlib.use("agg")


@pytest.fixture
def ax():
    with matplotlib.rc_context():
        plots.use_style()
        yield plots.panels()[1]
    plt.close("all")
