"""The one problem behind every machine here, its solution, and the proof that it is solved.

    maximise  z.a - 1/2 a'Ka    subject to  sum(a) = total,  lo <= a <= hi

The answer is the function f(x) = sum_i a_i k(x_i, x) + b, where b is the multiplier of the sum.
For a classifier, a_i = y_i alpha_i. The machines differ only in z and the bounds.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from tsvm_lib._support import Array, jit
from tsvm_lib.gram import Gram, MatrixGram


class Problem:
    """The dual problem on `gram`, which may be a plain kernel matrix.

    point : the row of K behind each coefficient, where a row has several (regression, CCCP).
    group : numbers the coefficients' groups, where each has its own sum (the nu form).
    """

    def __init__(
        self,
        gram: Gram | Array,
        z: Array,
        lo: Array,
        hi: Array,
        total: Any = 0.0,
        point: Array | None = None,
        group: Array | None = None,
    ) -> None:
        if not isinstance(gram, Gram) and not all(np.isfinite(v).all() for v in (gram, z)):
            raise ValueError("K and z must be finite: they hold NaN or infinity.")
        self.gram = gram if isinstance(gram, Gram) else MatrixGram(np.asarray(gram, float))
        self.z, self.lo, self.hi = (np.ascontiguousarray(v, float) for v in (z, lo, hi))
        self.total = np.array(total, float, ndmin=1)
        self.size = len(self.z)
        self.point = np.arange(self.size) if point is None else point
        self.group = np.zeros(self.size, np.intp) if group is None else group
        shapes = {v.shape for v in (self.z, self.lo, self.hi, self.point, self.group)}
        if shapes != {(self.size,)} or self.point.max() >= self.gram.size:
            raise ValueError(
                "z, lo and hi need one entry for each coefficient, and K a row for it."
            )

    @cached_property
    def is_hard(self) -> bool:
        """Whether this is a hard margin. One unbounded coefficient is held by the sum."""
        return bool(np.count_nonzero(self.hi - self.lo == np.inf) > 1)

    @cached_property
    def rounding_error(self) -> float:
        """Roughly the float64 error that a coefficient at the widest bound puts into a score."""
        width = self.hi - self.lo
        widest = float(width.max())
        if widest == np.inf:
            if self.is_hard:
                return np.inf
            widest = float(width[width < np.inf].max(initial=0))
        return 2e-16 * self.gram.typical * widest

    def by_point(self, a: Array) -> Array:
        """Add up the coefficients of each row of K."""
        return np.bincount(self.point, a, self.gram.size)

    def by_group(self, a: Array) -> Array:
        if len(self.total) == 1:
            return a.sum(keepdims=True, dtype=float)
        return np.bincount(self.group, a, len(self.total))

    def urgency(self, a: Array, residual: Array) -> Array:
        """How much each coefficient wants to move, given gradient - b. Negative: to stay."""
        rise = np.where(a < self.hi, residual, -np.inf)
        return np.maximum(rise, np.where(a > self.lo, -residual, -np.inf))

    def extremes(self, a: Array, gradient: Array) -> tuple[float, Array, Array]:
        """The KKT violation, and each group's bounds top <= b <= bottom that KKT asks for."""
        out = np.empty((2, len(self.total)))
        return jit.extremes(gradient, a, self.lo, self.hi, self.group, out), out[0], out[1]


def classification(gram: Gram | Array, y: Array, cost: Array | float) -> Problem:
    """The SVM with signs y and 0 <= alpha <= cost. A row whose y is 0 takes no part."""
    return Problem(gram, y, np.where(y < 0, -cost, 0.0), np.where(y > 0, cost, 0.0))


def regression(
    gram: Gram | Array, y: Array, cost: Array | float, epsilon: float = 0.1, nu: float | None = None
) -> Problem:
    """Support vector regression: for each row, one coefficient pulls f up and one pulls it down.

    With nu, each of the two groups has a fixed sum, and their intercepts are b +- epsilon.
    """
    cost, zero = np.broadcast_to(cost, len(y)), np.zeros(len(y))
    lo, hi, point = np.r_[zero, -cost], np.r_[cost, zero], np.tile(np.arange(len(y)), 2)
    if nu is None:
        return Problem(gram, np.r_[y - epsilon, y + epsilon], lo, hi, point=point)
    half = nu * cost.sum() / 2
    return Problem(gram, np.r_[y, y], lo, hi, [half, -half], point, np.repeat([0, 1], len(y)))


@dataclass(frozen=True)
class Certificate:
    """How far a solution can be from the best one. All but the two objectives are 0 at the optimum.

    The optimum lies between `dual` and `primal`, whichever solver gave the answer.
    """

    primal: float
    dual: float
    kkt_violation: float  # the most by which two coefficients disagree about b; `tol` bounds it
    bound_violation: float
    sum_violation: float

    @property
    def gap(self) -> float:
        return self.primal - self.dual

    @property
    def relative_gap(self) -> float:
        return self.gap / max(abs(self.primal), abs(self.dual), 1e-300)


@dataclass
class Solution:
    """Coefficients `a`, with `scores` = K a at every row of K. Solvers improve one in place."""

    problem: Problem
    a: Array
    scores: Array
    travel: Array | float = 0.0  # squared length of the moves since each score was last exact
    n_steps: int = 0

    @property
    def gradient(self) -> Array:
        return self.problem.z - self.scores[self.problem.point]

    @property
    def violation(self) -> float:
        return self.problem.extremes(self.a, self.gradient)[0]

    @property
    def intercepts(self) -> Array:
        """Each group's b: the mean over free coefficients, or the middle of what KKT allows."""
        p, gradient = self.problem, self.gradient
        free = (self.a > p.lo) & (self.a < p.hi)
        count = p.by_group(free)
        mean = p.by_group(gradient * free) / np.maximum(count, 1)
        if count.all():
            return mean
        return np.where(count > 0, mean, middle(*p.extremes(self.a, gradient)[1:]))

    @property
    def b(self) -> float:
        return float(self.intercepts.sum() / len(self.problem.total))

    @property
    def decision(self) -> Array:
        """f at every row of K."""
        return self.scores + self.b

    @property
    def squared_norm(self) -> float:
        """|w|^2."""
        return float(self.a @ self.scores[self.problem.point])

    @property
    def dual(self) -> float:
        return float(self.problem.z @ self.a) - self.squared_norm / 2

    def certify(self, recompute: bool = True) -> Certificate:
        """The duality gap and KKT residuals, from K a computed afresh in float64.

        `recompute=False` trusts the solver's running scores, and needs no kernel values.
        """
        p, a = self.problem, self.a
        if recompute:
            scores = self.exact_scores(np.arange(p.gram.size))
            return replace(self, scores=scores).certify(recompute=False)
        b = self.intercepts
        shortfall = self.gradient - b[p.group]
        # The primal pays a bound for each unit of shortfall: the hinge loss. An infinite bound
        # is a hard constraint, whose breach shows as KKT violation instead.
        price = np.where(shortfall > 0, p.hi, p.lo)
        loss = np.where(np.isfinite(price), price, a) @ shortfall
        return Certificate(
            primal=float(self.squared_norm / 2 + b @ p.total + loss),
            dual=self.dual,
            kkt_violation=self.violation,
            bound_violation=float(np.maximum(p.lo - a, a - p.hi).max(initial=0)),
            sum_violation=float(np.abs(p.by_group(a) - p.total).max()),
        )

    def exact_scores(self, rows: Array) -> Array:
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
                self.travel = self.travel + change @ change

    def restricted(self, variables: Array) -> "Solution":
        """The same point in the smaller problem where only `variables` may move."""
        p = self.problem
        rows, point = np.unique(p.point[variables], return_inverse=True)
        a, group = self.a[variables], p.group[variables]
        total = np.bincount(group, a, len(p.total))
        lo, hi = p.lo[variables], p.hi[variables]
        smaller = Problem(p.gram.subset(rows), p.z[variables], lo, hi, total, point, group)
        # Its scores carry the fixed coefficients' part along, so the gradient is unchanged.
        return Solution(smaller, a, self.scores[rows])


def middle(top: Array, bottom: Array) -> Array:
    """Halfway between each top and bottom; where one is infinite, the other."""
    pairs = zip(top.tolist(), bottom.tolist(), strict=True)
    ends = [[end for end in pair if abs(end) < np.inf] or [0.0] for pair in pairs]
    return np.array([sum(finite) / len(finite) for finite in ends])
