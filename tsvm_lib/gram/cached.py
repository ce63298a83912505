"""A kernel matrix whose rows are computed on demand, within a memory budget."""

from functools import cached_property
from typing import Any

import numpy as np

from tsvm_lib._support import Array
from tsvm_lib.gram import advice
from tsvm_lib.gram.base import CompactCoefs, Gram
from tsvm_lib.gram.costs import SMALL, CostModel
from tsvm_lib.gram.matrix import MatrixGram, combine_rows, gather_rows
from tsvm_lib.gram.symmetry import fill_by_symmetry
from tsvm_lib.kernels import Expansion, Kernel, Points

MEGABYTE = 2**20
MIN_FLOAT32_ERROR, MAX_FLOAT32_ERROR = 1e-20, 1e20  # outside, values near the ends of its range
DIAGONAL_SAMPLE = 64  # entries, which is plenty for an order of magnitude


class KernelGram(Gram):
    """Rows of K are computed in batches as `CostModel` decides. The last used are kept.

    cache_size : megabytes. Two thirds hold rows, and a third is for the subsets that solvers take.
    allowed_error : values are computed in float32 if each one's error then stays below this.
    """

    def __init__(
        self, kernel: Kernel, points: Points, cache_size: float = 1024, allowed_error: float = 0
    ) -> None:
        self.kernel, self.points, self.size = kernel, points, len(points)
        self.cache_size, self.allowed_error = cache_size, allowed_error
        self.rounding = self._acceptable_float32_error()
        is_single = self.rounding is not None
        self.working = points.single() if is_single else points  # in the cache's precision
        self.dtype: np.dtype[Any] = np.dtype(np.float32 if is_single else np.float64)

        row_bytes = self.size * self.dtype.itemsize
        self.capacity = min(int(cache_size * MEGABYTE * 2 / 3 / row_bytes), self.size)
        self.costs = CostModel(advice.value_cost(kernel, points), self.size, self.capacity)
        self.owner = np.full(self.capacity, -1)  # the point whose row each slot holds
        self.last_used = np.zeros(self.capacity, int)  # of each slot, by `clock`
        self.clock = 0

        # Row i of K is store[slot[i]], or is not kept if slot[i] is -1.
        whole = advice.given_matrix(kernel, points)
        if whole is None and self.costs.starts_whole:
            whole = kernel.matrix(self.working, self.working)
        if whole is None:
            self.store = np.empty((self.capacity, self.size), self.dtype)
            self.slot, self.n_kept = np.full(self.size, -1), 0
        else:
            self.store = whole
            self.slot, self.n_kept = np.arange(self.size), self.size

    def _acceptable_float32_error(self) -> Array | None:
        error = advice.float32_error(self.kernel, self.points) if self.size > SMALL else None
        if error is None:
            return None
        limit = min(self.allowed_error, MAX_FLOAT32_ERROR)
        return error if MIN_FLOAT32_ERROR < error.max() < limit else None

    def diagonal(self) -> Array:
        return self._diagonal

    @cached_property
    def _diagonal(self) -> Array:
        if self.n_kept == self.size and self.rounding is None:
            return self.store[self.slot, np.arange(self.size)]
        return self.kernel.diagonal(self.points)

    @cached_property
    def typical(self) -> float:
        if self.size <= SMALL:
            return super().typical
        sample = self.points[np.linspace(0, self.size - 1, DIAGONAL_SAMPLE).astype(int)]
        return float(np.abs(self.kernel.diagonal(sample)).mean())

    def block(self, points: Array) -> Array:
        self._update_cache(points, for_block=True)
        slots = self.slot[points]
        kept = (slots >= 0) & self.costs.lookup_pays(len(points))
        out = np.empty((len(points), len(points)), self.dtype)
        gather_rows(self.store, slots[kept], points, out, np.flatnonzero(kept))
        if not kept.all():
            chosen, missing = self.working[points], np.flatnonzero(~kept)
            self.kernel.fill(out, missing, chosen[missing], chosen)
        return out

    def dot(self, points: Array, coefs: Array) -> Array:
        self._update_cache(points, for_block=False)
        slots = self.slot[points]
        kept = slots >= 0
        if kept.all():
            return combine_rows(self.store, slots, coefs)
        out = combine_rows(self.store, slots[kept], coefs[kept])
        return out + self.kernel.apply(self.working, self.working[points[~kept]], coefs[~kept])

    def exact_dot(self, rows: Array, points: Array, coefs: Array) -> Array:
        return self.kernel.apply(self.points[rows], self.points[points], coefs)

    def subset(self, points: Array) -> Gram:
        megabytes = self.cache_size / 3
        fits = len(points) ** 2 * self.dtype.itemsize <= megabytes * MEGABYTE
        if fits and self.costs.lookup_pays(len(points)):
            share_kept = np.mean(self.slot[points] >= 0)
            if share_kept > 0.5:
                return MatrixGram(self.block(points))
        return KernelGram(self.kernel, self.points[points], megabytes, self.allowed_error)

    def expansion(self, functions: list[CompactCoefs], intercepts: Array) -> Expansion:
        used = np.unique(np.concatenate([points for points, _ in functions]))
        coef = np.zeros((len(used), len(functions)))
        for column, (points, values) in enumerate(functions):
            coef[np.searchsorted(used, points), column] = values
        return Expansion(self.kernel, self.points[used].detached(), coef, intercepts)

    def _update_cache(self, points: Array, for_block: bool) -> None:
        """Add the rows that the cost model wants, as many as fit without evicting `points`."""
        if self.n_kept == self.size:
            return
        wanted = self.costs.rows_to_keep(points, for_block)
        if wanted is None:
            return
        slots = self.slot[points]
        in_use = slots[slots >= 0]
        self.clock += 1
        self.last_used[in_use] = self.clock
        new = np.unique(wanted[self.slot[wanted] < 0])
        if self.capacity < self.size:
            new = new[: max(self.capacity - len(in_use), 0)]
        if len(new):
            self._add_rows(new)

    def _add_rows(self, new: Array) -> None:
        slots = self._free_slots(len(new))
        known = np.flatnonzero(self.slot >= 0)
        self.slot[new], self.owner[slots] = slots, new
        self.last_used[slots] = self.clock
        self.n_kept = min(self.n_kept + len(new), self.capacity)
        if self.costs.mirror_pays(completes_matrix=self.n_kept == self.size):
            fill_by_symmetry(self.kernel, self.working, self.store, self.slot, new, known)
        else:
            self.kernel.fill(self.store, slots, self.working[new], self.working)

    def _free_slots(self, count: int) -> Array:
        """Empty slots if there are enough; otherwise the least recently used rows are evicted."""
        if self.n_kept + count <= self.capacity:
            return np.arange(self.n_kept, self.n_kept + count)
        slots = np.argsort(self.last_used, kind="stable")[:count]
        evicted = self.owner[slots]
        self.slot[evicted[evicted >= 0]] = -1
        return slots
