"""The machines of a fitted TSVM, after every round."""

from dataclasses import dataclass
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
    last : (n_machines,), where each machine's last round stands among them.
    """

    history: list[Round]
    functions: Expansion
    last: Array

    @property
    def first(self) -> Array:
        return np.append(0, self.last[:-1] + 1)

    @cached_property
    def final(self) -> Expansion:
        return self.functions.select(self.last)

    def staged(self, X: Any) -> list[Array]:
        """The decision values after each round. A machine that has stopped stays as it was."""
        decisions, n_stages = self.functions(X), (self.last - self.first).max() + 1
        return [
            decisions[:, np.minimum(self.first + stage, self.last)] for stage in range(n_stages)
        ]
