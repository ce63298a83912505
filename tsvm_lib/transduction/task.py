"""What a transductive method is given, and what it reports after each round."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from tsvm_lib._support import Array
from tsvm_lib.gram import Gram, Weights
from tsvm_lib.problem import Certificate, Solution, classification
from tsvm_lib.solvers import Solver


@dataclass
class Round:
    """One machine after one round. Round 0 is the supervised SVM."""

    round: int
    cost: float  # C*, the price of slack for a pool row
    objective: float  # what the method minimises, at that cost
    n_changed: int  # pool rows whose label was given, taken away or switched
    n_semi_labeled: int
    n_support: int
    certificate: Certificate = field(repr=False)
    labels: Array = field(repr=False)  # +1 or -1 for each row in training, 0 for the others
    objectives: list[float] = field(repr=False)  # after each solve within the round
    weights: Weights = field(repr=False)
    intercept: float = field(repr=False)
    target: Any = None  # the class that this machine calls +1


@dataclass
class Task:
    """One class against the rest.

    y : +1 or -1 for labelled rows, and 0 for the others.
    weight : each row's share of C or C*. The pool is the unlabelled rows of positive weight.
    prior : the share of the pool that is thought to be positive.
    """

    gram: Gram
    y: Array
    weight: Array
    C: float
    C_star: float
    prior: float
    n_rounds: int = 10
    balance: bool = True
    solve: Solver = Solver()

    @cached_property
    def pool(self) -> Array:
        return np.flatnonzero((self.y == 0) & (self.weight > 0))

    @cached_property
    def supervised(self) -> Solution:
        return self.fit(self.y, 0.0)

    def costs(self, pool_cost: float) -> Array:
        return self.weight * np.where(self.y == 0, pool_cost, self.C)

    def fit(
        self, labels: Array, pool_cost: float, start: Solution | None = None, rough: bool = False
    ) -> Solution:
        """The SVM on these labels. A `rough` one only has to point the way for the next round."""
        solve = replace(self.solve, tol=10 * self.solve.tol) if rough else self.solve
        return solve(classification(self.gram, labels, self.costs(pool_cost)), start)

    def record(
        self,
        number: int,
        cost: float,
        solution: Solution,
        labels: Array,
        previous_labels: Array,
        objectives: list[float] | None = None,
        coefs: Array | None = None,
    ) -> Round:
        certificate = solution.certify(recompute=False)
        objectives = objectives or [certificate.primal]
        coefs = solution.a if coefs is None else coefs
        return Round(
            round=number,
            cost=cost,
            objective=objectives[-1],
            n_changed=int(np.count_nonzero(labels != previous_labels)),
            n_semi_labeled=int(np.count_nonzero(labels[self.pool])),
            n_support=int(np.count_nonzero(coefs)),
            certificate=certificate,
            labels=labels.astype(np.int8),
            objectives=objectives,
            weights=self.gram.weights(coefs),
            intercept=solution.b,
        )

    def first_round(self) -> Round:
        return self.record(0, 0.0, self.supervised, self.y, self.y)
