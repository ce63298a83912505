"""Plumbing that is no part of the method: threads, compiled loops, sampling, checks of input."""

import numpy as np

Array = np.ndarray
