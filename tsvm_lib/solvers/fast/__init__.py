"""Solvers that are tuned for speed."""
