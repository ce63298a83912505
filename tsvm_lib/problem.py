"""The one problem behind every machine here, its solution, and the proof that it is solved.

    maximise  z.a - 1/2 a'Ka    subject to  sum(a) = total,  lo <= a <= hi

The answer is the function f(x) = sum_i a_i k(x_i, x) + b, where b is the multiplier of the sum.
For a classifier, a_i = y_i alpha_i and z = y. The machines differ only in z and the bounds.

`Solver("cvxpy-dual")` turns a Problem into a Solution: it calls `formulations.dual`, and sets
a = y alpha. The other solvers find the same a faster.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tsvm_lib._support import Array
from tsvm_lib.gram import Gram


class Problem:
    """The problem above. An SVM has one coefficient for each row of K, and all are in one group.

    gram : the kernel matrix K (n, n), or a `Gram`, which stands for one that is too large to hold.
    z, lo, hi : (size,), an entry for each coefficient.
    point : (size,), the row of K behind each coefficient. Later chapters give a row two.
    group : (size,), where each group of coefficients has its own sum and its own b.
    """

    def __init__(
        self,
        gram: Array | Gram,
        z: Array,
        lo: Array,
        hi: Array,
        total: Any = 0.0,
        point: Array | None = None,
        group: Array | None = None,
    ) -> None:
        if not isinstance(gram, Gram):
            gram = np.asarray(gram, float)
            if not (np.isfinite(gram).all() and np.isfinite(z).all()):
                raise ValueError("K and z must be finite: they hold NaN or infinity.")
        self.gram: Any = gram
        self.z, self.lo, self.hi = (np.ascontiguousarray(v, float) for v in (z, lo, hi))
        self.total = np.array(total, float, ndmin=1)
        self.size = len(self.z)
        self.point = np.arange(self.size) if point is None else point
        self.group = np.zeros(self.size, np.intp) if group is None else group
        shapes = {v.shape for v in (self.z, self.lo, self.hi, self.point, self.group)}
        if shapes != {(self.size,)} or self.point.max() >= len(gram):
            raise ValueError("z, lo and hi need one entry a coefficient, and K a row for it.")

    def scores(self, a: Array) -> Array:
        """K a, shape (n,): f without its intercept, at every row of K."""
        return self.gram @ self.by_point(a)

    def by_point(self, a: Array) -> Array:
        """Add up the coefficients of each row of K."""
        return np.bincount(self.point, a, len(self.gram))

    def by_group(self, a: Array) -> Array:
        """Add up the coefficients of each group."""
        if len(self.total) == 1:
            return a.sum(keepdims=True, dtype=float)
        return np.bincount(self.group, a, len(self.total))


def classification(gram: Array | Gram, y: Array, cost: Array | float) -> Problem:
    """The SVM with labels y and 0 <= alpha <= cost. An example whose y is 0 takes no part."""
    return Problem(gram, z=y, lo=np.where(y < 0, -cost, 0.0), hi=np.where(y > 0, cost, 0.0))


def regression(
    gram: Array | Gram, y: Array, cost: Array | float, epsilon: float = 0.1, nu: float | None = None
) -> Problem:
    """Support vector regression (chapter 11): one coefficient pulls f up, and one pulls it down."""
    cost, zero = np.broadcast_to(cost, len(y)), np.zeros(len(y))
    lo, hi, point = np.r_[zero, -cost], np.r_[cost, zero], np.tile(np.arange(len(y)), 2)
    if nu is None:
        return Problem(gram, np.r_[y - epsilon, y + epsilon], lo, hi, point=point)
    half = nu * cost.sum() / 2  # each direction has a fixed sum, and the intercept b +- epsilon
    return Problem(gram, np.r_[y, y], lo, hi, [half, -half], point, np.repeat([0, 1], len(y)))


@dataclass(frozen=True)
class Certificate:
    """The optimum lies between `dual` and `primal`. At the optimum, all three violations are 0."""

    primal: float
    dual: float
    kkt_violation: float  # the most by which two coefficients disagree about b
    bound_violation: float
    sum_violation: float

    @property
    def gap(self) -> float:
        return self.primal - self.dual

    @property
    def relative_gap(self) -> float:
        return self.gap / max(abs(self.primal), abs(self.dual), np.finfo(float).tiny)


@dataclass
class Solution:
    """Coefficients `a` (size,), with their `scores` K a (n,)."""

    problem: Problem
    a: Array
    scores: Array
    n_steps: int = 0

    @property
    def gradient(self) -> Array:
        """z - K a. For an SVM, entry i is the b that would put example i exactly on its margin."""
        return self.problem.z - self.scores[self.problem.point]

    @property
    def intercept_range(self) -> tuple[Array, Array]:
        """The least and the greatest b that the KKT conditions allow, for each group.

        b is at least the gradient of any coefficient below its upper bound, and at most that of any
        above its lower bound. Otherwise moving that coefficient would raise the dual.
        """
        p, gradient = self.problem, self.gradient
        members = p.group == np.arange(len(p.total))[:, None]
        least = np.where(members & (self.a < p.hi), gradient, -np.inf).max(axis=1)
        greatest = np.where(members & (self.a > p.lo), gradient, np.inf).min(axis=1)
        return least, greatest

    @property
    def violation(self) -> float:
        """The KKT violation: 0 if some b suits every coefficient, which is the optimum."""
        least, greatest = self.intercept_range
        return max(float((least - greatest).max()), 0.0)

    @property
    def intercepts(self) -> Array:
        """Each group's b. As in chapter 2, every free support vector gives b = y_i - (K a)_i.

        We take their mean. If there is none, we take the middle of the range that KKT allows.
        """
        p = self.problem
        is_free = (self.a > p.lo) & (self.a < p.hi)
        n_free = p.by_group(is_free)
        mean = p.by_group(self.gradient * is_free) / np.maximum(n_free, 1)
        return mean if n_free.all() else np.where(n_free > 0, mean, middle(*self.intercept_range))

    @property
    def b(self) -> float:
        """The intercept of f. An SVM has one group, so there is nothing to average."""
        return float(self.intercepts.sum() / len(self.problem.total))

    @property
    def decision(self) -> Array:
        """f at every row of K."""
        return self.scores + self.b

    @property
    def squared_norm(self) -> float:
        """|w|^2 = a'Ka."""
        return float(self.a @ self.scores[self.problem.point])

    @property
    def dual(self) -> float:
        return float(self.problem.z @ self.a) - self.squared_norm / 2

    def certify(self, recompute: bool = True) -> Certificate:
        """The duality gap and the KKT residuals. `recompute=False` trusts the solver's K a."""
        p, a = self.problem, self.a
        if recompute:
            return Solution(p, a, p.scores(a)).certify(recompute=False)
        b = self.intercepts
        shortfall = self.gradient - b[p.group]  # y - f
        # For either label, price * (y - f) is the hinge loss C max(0, 1 - y f). An infinite bound
        # is a hard constraint, whose breach shows as a KKT violation instead.
        price = np.where(shortfall > 0, p.hi, p.lo)
        loss = np.where(np.isfinite(price), price, a) @ shortfall
        return Certificate(
            primal=float(self.squared_norm / 2 + b @ p.total + loss),
            dual=self.dual,
            kkt_violation=self.violation,
            bound_violation=float(np.maximum(p.lo - a, a - p.hi).max(initial=0)),
            sum_violation=float(np.abs(p.by_group(a) - p.total).max()),
        )


def middle(least: Array, greatest: Array) -> Array:
    """The middle of each range. Where one end is infinite, the other; where both are, 0."""
    pairs = zip(least.tolist(), greatest.tolist(), strict=True)
    finite_ends = [[end for end in pair if abs(end) < np.inf] or [0.0] for pair in pairs]
    return np.array([sum(ends) / len(ends) for ends in finite_ends])
