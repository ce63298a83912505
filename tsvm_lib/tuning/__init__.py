"""Choosing the kernel and C from a few labels, calibration, and the estimate of the gain."""
