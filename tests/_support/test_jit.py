"""The compiled loops equal what NumPy gives."""

import numpy as np
import pytest

from tsvm_lib._support import jit


@pytest.mark.parametrize("width", [18, 31, 32, 33, 500])
def test_the_largest_entries_of_each_row_even_among_ties(width):
    matrix = np.random.default_rng(0).normal(size=(30, width))
    matrix[:10], matrix[10] = matrix[:10].round(), 1
    columns, values = np.empty((30, 18), np.intp), np.empty((30, 18))
    jit.largest_in_rows(matrix, columns, values)
    assert np.array_equal(columns, np.argsort(-matrix, kind="stable")[:, :18])
    assert np.array_equal(values, np.take_along_axis(matrix, columns, axis=1))
