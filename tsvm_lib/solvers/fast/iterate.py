"""A solution that is under way: the fast solvers improve one in place."""

from dataclasses import dataclass

import numpy as np

from tsvm_lib._support import Array
from tsvm_lib.gram import as_gram
from tsvm_lib.problem import Problem, Solution
from tsvm_lib.solvers.fast import kkt


@dataclass
class Iterate(Solution):
    """A Solution on a Gram, whose scores follow each move of its coefficients.

    squared_moves : the squared length of the moves since each score was last exact. With float32
        kernel values, the scores' error grows as its square root.
    """

    squared_moves: Array | float = 0.0

    @classmethod
    def zero(cls, problem: Problem) -> "Iterate":
        return cls(problem, np.zeros(problem.size), np.zeros(len(problem.gram)))

    @property
    def intercept_range(self) -> tuple[Array, Array]:
        """As in Solution, by a compiled loop."""
        _, least, greatest = kkt.intercept_range(self.problem, self.a, self.gradient)
        return least, greatest

    @property
    def violation(self) -> float:
        return kkt.intercept_range(self.problem, self.a, self.gradient)[0]

    def exact_scores(self, rows: Array) -> Array:
        """(K a)[rows], computed afresh in float64."""
        coefs = self.problem.by_point(self.a)
        support = np.flatnonzero(coefs)
        return self.problem.gram.exact_dot(rows, support, coefs[support])

    def move(self, variables: Array | slice, values: Array) -> None:
        """Set some coefficients, and bring the scores up to date."""
        p = self.problem
        change = np.bincount(p.point[variables], values - self.a[variables])
        self.a[variables] = values
        moved = change.nonzero()[0]
        if len(moved):
            change = change[moved]
            self.scores += p.gram.dot(moved, change)
            if p.gram.rounding is not None:
                self.squared_moves = self.squared_moves + change @ change

    def restricted(self, variables: Array) -> "Iterate":
        """The same point in the smaller problem where only `variables` may move."""
        p = self.problem
        rows, point = np.unique(p.point[variables], return_inverse=True)
        a, group = self.a[variables], p.group[variables]
        total = np.bincount(group, a, len(p.total))
        lo, hi = p.lo[variables], p.hi[variables]
        smaller = Problem(p.gram.subset(rows), p.z[variables], lo, hi, total, point, group)
        # Its scores carry the fixed coefficients' part along, so the gradient is unchanged.
        return Iterate(smaller, a, self.scores[rows])


def on_gram(p: Problem) -> Problem:
    """The same problem, with a plain matrix wrapped as a Gram."""
    if not isinstance(p.gram, np.ndarray):
        return p
    return Problem(as_gram(p.gram), p.z, p.lo, p.hi, p.total, p.point, p.group)
