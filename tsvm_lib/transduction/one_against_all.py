"""A machine for each class against the rest, all on one Gram."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from tsvm_lib._support import Array
from tsvm_lib.gram import Gram
from tsvm_lib.kernels import Expansion
from tsvm_lib.transduction import METHODS, Round, Task
from tsvm_lib.transduction.guarded import POOL_SAY, STEP


def pool_cost(method: str, codes: Array, weights: Array) -> float:
    """The usual C* / C. Most methods let the whole pool weigh about as much as the labels."""
    labeled, pool = weights[codes >= 0].sum(), weights[codes < 0].sum()
    even, n_classes = labeled / max(pool, labeled), codes.max() + 1
    return {"progressive": 0.5, "auto": even * POOL_SAY * 2 / n_classes}.get(method, even)


def run_method(method: str, task: Task, target: Any, advance: Callable[..., None]) -> list[Round]:
    """One machine's rounds, from the supervised SVM on. `advance` hears of each."""
    rounds = [task.first_round()]
    if len(task.pool) and (task.C_star > 0 or (method == "cccp" and task.balance)):
        for record in METHODS[method](task):
            rounds.append(record)
            advance()
    advance(task.n_rounds + 1 - len(rounds))
    return [replace(record, target=target) for record in rounds]


class Machines:
    """The function of every machine after every round.

    cautious : go only part of the way from the supervised SVM to each round's answer.
    """

    def __init__(self, gram: Gram, machines: list[list[Round]], cautious: bool) -> None:
        self.history = [record for rounds in machines for record in rounds]
        lengths = np.array([len(rounds) for rounds in machines])
        self.first, self.last = lengths.cumsum() - lengths, lengths.cumsum() - 1  # in `history`
        intercepts = np.array([record.intercept for record in self.history])
        self.functions = gram.expansion([record.weights for record in self.history], intercepts)
        if cautious:
            for part in (self.functions.coef, self.functions.intercept):
                part[...] = STEP * part + (1 - STEP) * part[..., self.first.repeat(lengths)]

    def final(self) -> Expansion:
        return self.functions.select(self.last)

    def staged(self, X: Any) -> list[Array]:
        """The decision values after each round. A machine that has stopped stays as it was."""
        decisions, numbers = self.functions(X), range((self.last - self.first).max() + 1)
        return [decisions[:, np.minimum(self.first + number, self.last)] for number in numbers]
