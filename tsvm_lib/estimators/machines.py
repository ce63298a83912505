"""The machines of a fitted TSVM, after every round."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from tsvm_lib._support import Array
from tsvm_lib.kernels import Expansion
from tsvm_lib.transduction import Round


@dataclass
class Machines:
    """history : every round of every machine.
    functions : f after each of those rounds.
    cascade : a faster stand-in for the last rounds' f, if the pool was vast.
    """

    history: list[Round]
    functions: Expansion
    cascade: Any = None

    @property
    def first(self) -> Array:
        """(n_machines,), where each machine's round 0 stands in `history`."""
        return np.flatnonzero([record.round == 0 for record in self.history])

    @property
    def last(self) -> Array:
        return np.append(self.first[1:], len(self.history)) - 1

    @cached_property
    def final(self) -> Expansion:
        return self.functions.select(self.last)

    def with_offsets(self, offsets: Array) -> "Machines":
        """The same, with `offsets` (n_machines,) added to the intercepts of the last rounds."""
        intercepts = self.functions.intercept.copy()
        intercepts[self.last] += offsets
        records = zip(self.history, intercepts.tolist(), strict=True)
        history = [replace(record, intercept=intercept) for record, intercept in records]
        return Machines(history, replace(self.functions, intercept=intercepts))

    def staged(self, X: Any) -> list[Array]:
        """The decision values after each round. A machine that has stopped stays as it was."""
        decisions, n_stages = self.functions(X), (self.last - self.first).max() + 1
        stages = [decisions[:, np.minimum(self.first + k, self.last)] for k in range(n_stages)]
        return [*stages[:-1], self.cascade(X)] if self.cascade else stages
