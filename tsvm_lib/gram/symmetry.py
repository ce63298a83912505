"""Computing rows of K without computing any value twice, since K[i, j] = K[j, i]."""

from collections.abc import Callable
from functools import partial
from operator import call

import numpy as np

from tsvm_lib._support import Array, jit
from tsvm_lib._support.threads import each, spans
from tsvm_lib.gram.advice import block_side
from tsvm_lib.kernels import Kernel, Points


def fill_by_symmetry(
    kernel: Kernel, points: Points, store: Array, slot: Array, new: Array, known: Array
) -> None:
    """store[slot[new]] = K[new], given that store[slot[known]] is K[known].

    store : (capacity, n).
    slot : (n,), negative for a row that is neither new nor known.
    """

    def cut(rows: Array) -> list[Array]:
        return [rows[span] for span in spans(len(rows), block_side(kernel))]

    parts, known_parts, other_parts = cut(new), cut(known), cut(np.flatnonzero(slot < 0))
    chosen = [points[part] for part in parts]

    def compute_and_mirror(i: int, j: int) -> None:
        block = kernel.block(chosen[i], chosen[j])
        jit.scatter(block, slot[parts[i]], parts[j], store)
        if i != j:
            jit.scatter(block.T, slot[parts[j]], parts[i], store)

    def compute(i: int, columns: Array) -> None:
        block = kernel.block(chosen[i], points[columns])
        jit.scatter(block, slot[parts[i]], columns, store)

    def mirror(i: int, columns: Array) -> None:
        block = np.empty((len(columns), len(parts[i])), store.dtype)
        jit.gather(store, slot[columns], parts[i], block, np.arange(len(columns)))
        jit.scatter(block.T, slot[parts[i]], columns, store)

    jobs: list[Callable[[], None]] = []
    for i in range(len(parts)):
        jobs += [partial(compute_and_mirror, i, j) for j in range(i + 1)]
        jobs += [partial(compute, i, columns) for columns in other_parts]
        jobs += [partial(mirror, i, columns) for columns in known_parts]
    each(call, jobs, serial=not kernel.thread_safe)
