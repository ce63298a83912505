"""Choosing the kernel and C from a few labels, calibration, and the estimate of the gain.

Start at `study`, which draws a sample and runs the search in `leave_one_out` on it.
"""
