"""Maps of a scene."""

from itertools import combinations

from matplotlib.figure import Figure

from tsvm_lib import datasets
from tsvm_lib.plots import scene


def test_every_class_of_the_scene_is_numbered_and_no_two_numbers_touch():
    figure = Figure(figsize=(3.6, 3.6))
    ax = scene.classes(figure.subplots(), datasets.load("indian_pines").y, numbered=True)
    figure.draw_without_rendering()
    assert {int(text.get_text()) for text in ax.texts} == set(range(1, 17))
    boxes = [text.get_window_extent() for text in ax.texts]
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
