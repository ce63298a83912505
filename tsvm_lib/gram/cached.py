"""A kernel matrix whose rows are computed on demand, within a memory budget."""

from collections.abc import Callable
from functools import cached_property, partial
from operator import call
from typing import Any

import numpy as np

from tsvm_lib._support import Array, jit
from tsvm_lib._support.threads import each, spans
from tsvm_lib.gram.base import Gram, MatrixGram, Weights, combine_rows, gather_rows
from tsvm_lib.kernels import Expansion, Kernel, Points

MEGABYTE = 2**20
SMALL = 512  # up to this many points, the whole matrix is computed at once, in float64
WHOLE = 2048  # and up to this many, as soon as a solver asks for a large part of it
# Costs are in multiplications for one kernel value.
OVERHEAD = 10  # of any value, for its exp
LOOKUP = 60  # of picking a value out of a row; less if its neighbours are picked too
WORTH_KEEPING = 85  # writing a row to fresh memory costs this much, so it must earn its place
MIRROR = 30  # of copying a value across the diagonal, when the whole matrix is computed
SCATTERED_MIRROR = 250  # and when only a few rows are


class KernelGram(Gram):
    """Rows of K are computed in batches when first needed, and the most recently used are kept.

    Values are computed in float32 if each one's error then stays below `allowed_error`.
    """

    def __init__(
        self, kernel: Kernel, points: Points, cache_size: float = 1024, allowed_error: float = 0
    ) -> None:
        self.kernel, self.points, self.size = kernel, points, len(points)
        self.cache_size, self.allowed_error = cache_size, allowed_error
        self.working = points
        self.dtype: np.dtype[Any] = np.dtype(np.float64)
        rounding = kernel.rounding(points) if self.size > SMALL else None
        if rounding is not None and 1e-20 < rounding.max() < min(allowed_error, 1e20):
            self.working, self.dtype, self.rounding = points.single(), np.dtype("f4"), rounding

        # A third of the budget is left for the subsets that solvers take.
        capacity = int(cache_size * MEGABYTE * 2 / 3 / (self.size * self.dtype.itemsize))
        self.cost = kernel.cost(points)
        self.spent = np.zeros(self.size)  # on computing each row so far, in the units of `cost`
        self.capacity = min(capacity, self.size)
        self.slot = np.full(self.size, -1)  # where each point's row is kept
        self.owner = np.full(self.capacity, -1)
        self.last_used = np.zeros(self.capacity, int)
        self.clock = self.filled = 0
        whole = kernel.at_hand(points)
        if whole is None and self.capacity == self.size <= SMALL:
            whole = kernel.matrix(self.working, self.working)
        self.store = np.empty((self.capacity, self.size), self.dtype) if whole is None else whole
        if whole is not None:
            self.slot, self.filled = np.arange(self.size), self.size

    def diagonal(self) -> Array:
        return self._diagonal

    @cached_property
    def _diagonal(self) -> Array:
        if self.filled == self.size and self.rounding is None:
            return self.store[self.slot, np.arange(self.size)]
        return self.kernel.diagonal(self.points)

    @cached_property
    def typical(self) -> float:
        if self.size <= SMALL:
            return super().typical
        sample = self.points[np.linspace(0, self.size - 1, 64).astype(int)]
        return float(np.abs(self.kernel.diagonal(sample)).mean())

    def block(self, points: Array) -> Array:
        if self.size <= min(WHOLE, 4 * len(points)):
            self._complete()
        elif self.cost > SCATTERED_MIRROR and self.filled < self.size <= 10 * len(points):
            self._admit(points, np.ones(len(points), bool))  # `dot` will ask for most of them next
        slots = self.slot[points]
        kept = (slots >= 0) & self._worth_looking_up(points)
        out = np.empty((len(points), len(points)), self.dtype)
        gather_rows(self.store, slots[kept], points, out, np.flatnonzero(kept))
        if not kept.all():
            chosen, missing = self.working[points], np.flatnonzero(~kept)
            self.kernel.fill(out, missing, chosen[missing], chosen)
        return out

    def _worth_looking_up(self, points: Array) -> bool:
        return self.cost + OVERHEAD > min(LOOKUP, 6 * self.size / len(points))

    def dot(self, points: Array, coefs: Array) -> Array:
        if self.filled < self.size:
            self.spent[points] += self.cost + OVERHEAD
            # With enough rows in use, symmetry pays for the rest. The dearest rows use it anyway.
            enough = 0.2 + MIRROR / max(self.cost, 1) + self.cost / (10 * SCATTERED_MIRROR)
            if np.count_nonzero(self.spent) > enough * self.size:
                self._complete()
            self._admit(points, self.spent[points] >= WORTH_KEEPING)
        slots = self.slot[points]
        kept = slots >= 0
        if kept.all():
            return combine_rows(self.store, slots, coefs)
        out = combine_rows(self.store, slots[kept], coefs[kept])
        return out + self.kernel.apply(self.working, self.working[points[~kept]], coefs[~kept])

    def _complete(self) -> None:
        """Compute all the missing rows, if they fit."""
        if self.filled < self.size == self.capacity:
            self._keep(np.flatnonzero(self.slot < 0))

    def _admit(self, points: Array, deserving: Array) -> None:
        """Keep the deserving rows, as many as fit without evicting any of `points`."""
        self.clock += 1
        kept = self.slot[points] >= 0
        self.last_used[self.slot[points[kept]]] = self.clock
        new = np.unique(points[deserving & ~kept])[: max(self.capacity - int(kept.sum()), 0)]
        if len(new):
            self._keep(new)

    def _keep(self, points: Array) -> None:
        """Compute these rows, and keep them in place of those longest unused."""
        if self.filled + len(points) <= self.capacity:
            free = np.arange(self.filled, self.filled + len(points))
        else:
            free = np.argsort(self.last_used, kind="stable")[: len(points)]
            evicted = self.owner[free]
            self.slot[evicted[evicted >= 0]] = -1
        known = np.flatnonzero(self.slot >= 0)
        self.filled = min(self.filled + len(points), self.capacity)
        self.slot[points], self.owner[free], self.last_used[free] = free, points, self.clock
        if self.cost > (MIRROR if self.filled == self.size else SCATTERED_MIRROR):
            self._compute_by_symmetry(points, known)
        else:
            self.kernel.fill(self.store, free, self.working[points], self.working)

    def _compute_by_symmetry(self, new: Array, known: Array) -> None:
        """Compute the rows `new`, and no value that they or the `known` rows hold already."""
        parts, others, known_parts = (
            [points[span] for span in spans(len(points), self.kernel.side)]
            for points in (new, np.flatnonzero(self.slot < 0), known)
        )
        chosen = [self.working[part] for part in parts]

        def within(i: int, j: int) -> None:
            block = self.kernel.block(chosen[i], chosen[j])
            jit.scatter(block, self.slot[parts[i]], parts[j], self.store)
            if i != j:
                jit.scatter(block.T, self.slot[parts[j]], parts[i], self.store)

        def outside(i: int, columns: Array) -> None:
            block = self.kernel.block(chosen[i], self.working[columns])
            jit.scatter(block, self.slot[parts[i]], columns, self.store)

        def copy(i: int, columns: Array) -> None:
            block = np.empty((len(columns), len(parts[i])), self.dtype)
            jit.gather(self.store, self.slot[columns], parts[i], block, np.arange(len(columns)))
            jit.scatter(block.T, self.slot[parts[i]], columns, self.store)

        jobs: list[Callable[[], None]] = []
        for i in range(len(parts)):
            jobs += [partial(within, i, j) for j in range(i + 1)]
            jobs += [partial(outside, i, columns) for columns in others]
            jobs += [partial(copy, i, columns) for columns in known_parts]
        each(call, jobs, serial=not self.kernel.thread_safe)

    def exact_dot(self, rows: Array, points: Array, coefs: Array) -> Array:
        return self.kernel.apply(self.points[rows], self.points[points], coefs)

    def subset(self, points: Array) -> Gram:
        fits = len(points) ** 2 * self.dtype.itemsize <= self.cache_size * MEGABYTE / 3
        if fits and self._worth_looking_up(points) and np.mean(self.slot[points] >= 0) > 0.5:
            return MatrixGram(self.block(points))
        return KernelGram(self.kernel, self.points[points], self.cache_size / 3, self.allowed_error)

    def expansion(self, weights: list[Weights], intercepts: Array) -> Expansion:
        used = np.unique(np.concatenate([points for points, _ in weights]))
        coef = np.zeros((len(used), len(weights)))
        for column, (points, values) in enumerate(weights):
            coef[np.searchsorted(used, points), column] = values
        return Expansion(self.kernel, self.points[used].detached(), coef, intercepts)
