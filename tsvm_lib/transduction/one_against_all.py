"""Any number of classes, as in chapter 5: a machine for each class against the rest.

Classes are numbered from 0, and `codes` (n,) holds each example's number. An unlabelled example is
NaN in the user's y, -1 in `codes`, and 0 in each machine's y, where -1 means "another class".
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from tsvm_lib._support import Array
from tsvm_lib.transduction.defaults import Method
from tsvm_lib.transduction.task import Round, Task


def one_against_all(
    method: Method, codes: Array, classes: Array, priors: Array, guesses: Any = None, **shared: Any
) -> Iterator[Round]:
    """Every round of every machine. `shared` is the rest of a Task: the kernel matrix and costs."""
    for m in positive_classes(len(classes)):
        guess = None if guesses is None else guesses[:, m]
        task = Task(y=signs(codes, m), prior=priors[m], guess=guess, **shared)
        first = task.record(0, 0.0, task.supervised, task.y, task.y)
        yield replace(first, target=classes[m])
        if len(task.pool) > 0:
            for record in method(task):
                yield replace(record, target=classes[m])


def positive_classes(n_classes: int) -> range:
    """Two classes need only one machine, since the other would be its mirror image."""
    return range(1, 2) if n_classes == 2 else range(n_classes)


def signs(codes: Array, positive: int) -> Array:
    """+1 for the class `positive`, -1 for the other classes, 0 for unlabelled examples."""
    return np.where(codes == positive, 1.0, -1.0) * (codes >= 0)


def winners(decision: Array) -> Array:
    """The class whose machine has the largest f, for decision values (n, n_machines)."""
    if decision.shape[1] == 1:
        return (decision[:, 0] > 0).astype(int)
    return decision.argmax(axis=1)
