"""What a transductive method is given, and what it reports after each round."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from tsvm_lib._support import Array
from tsvm_lib.problem import Certificate, Solution, classification
from tsvm_lib.solvers import Solver


@dataclass
class Task:
    """One class against the rest, on n examples.

    gram : their kernel matrix (n, n), as in `Problem`.
    y : (n,), +1 or -1 for a labelled example, and 0 for an unlabelled one.
    weight : (n,), the sample weights, which multiply C or C*.
    C, C_star : the cost of slack for a labelled example, and at the end for an unlabelled one.
    prior : the share of the unlabelled examples that is thought to be positive.
    balance : whether the method should follow that share.
    solve : turns a Problem into a Solution.
    guess : (n,), each example's expected label. Only chapter 8's default has one.
    """

    gram: Any
    y: Array
    weight: Array
    C: float
    C_star: float
    prior: float
    n_rounds: int = 10
    balance: bool = True
    solve: Solver = Solver()
    guess: Array | None = None

    @cached_property
    def pool(self) -> Array:
        """The positions of the unlabelled examples."""
        return np.flatnonzero((self.y == 0) & (self.weight > 0))

    @cached_property
    def supervised(self) -> Solution:
        """The SVM on the labelled examples alone, where every method starts."""
        return self.fit(self.y, pool_cost=0.0)

    def fit(
        self, labels: Array, pool_cost: float, start: Solution | None = None, rough: bool = False
    ) -> Solution:
        """The SVM on these labels, of which 0 sits out. `start` is the last solution, if any.

        `rough` solves ten times less exactly, which label switching can afford on its way.
        """
        solve = replace(self.solve, tol=10 * self.solve.tol) if rough else self.solve
        cost = self.weight * np.where(self.y == 0, pool_cost, self.C)
        return solve(classification(self.gram, labels, cost), start)

    def record(
        self, number: int, cost: float, solution: Solution, labels: Array, previous_labels: Array
    ) -> "Round":
        certificate = solution.certify(recompute=False)
        coef = solution.problem.by_point(solution.a)
        return Round(
            round=number,
            cost=cost,
            objective=certificate.primal,
            n_changed=int(np.count_nonzero(labels != previous_labels)),
            n_semi_labeled=int(np.count_nonzero(labels[self.pool])),
            n_support=int(np.count_nonzero(coef)),
            certificate=certificate,
            labels=labels.astype(np.int8),
            objectives=[certificate.primal],
            coef=coef,
            intercept=solution.b,
        )


@dataclass
class Round:
    """One machine after one round. Round 0 is the supervised SVM."""

    round: int
    cost: float  # C* in this round
    objective: float  # what the method minimises, at that cost
    n_changed: (
        int  # unlabelled examples whose pseudo-label (guess) was given, taken away or switched
    )
    n_semi_labeled: int  # those that have one now
    n_support: int
    certificate: Certificate = field(repr=False)
    labels: Array = field(repr=False)  # (n,), +1 or -1 for each example in training, or 0
    objectives: list[float] = field(repr=False)  # after each solve within the round
    coef: Any = field(repr=False)  # (n,), the a of f(x) = sum_i a_i k(x_i, x) + intercept
    intercept: float = field(repr=False)
    target: Any = None  # the class that this machine calls +1
