"""The cache's cost model: which rows of K to compute and keep, and how.

Costs are for one kernel value, in multiplications. They bear on speed, and not on the optimum.
"""

import numpy as np

from tsvm_lib._support import Array

EXP_COST = 10  # of any value, on top of its inner product
STORE_COST = 85  # of writing it to fresh memory
LOOKUP_COST = 60  # of picking it out of a kept row
SCAN_COST = 6  # of passing over it, which is the cheaper way to pick many from one row
MIRROR_COST = 30  # of copying it across the diagonal, when the whole matrix is computed
SCATTERED_MIRROR_COST = 250  # and when only a few rows are

SMALL = 512  # up to this many points, all of K in float64 is cheaper than managing a cache
MEDIUM = 2048  # up to this many, all of K is computed for a large block
LARGE_BLOCK = 4  # a block is large if it has one point in this many
PREFETCH_BLOCK = 10  # for a block of one point in this many, costly rows are computed whole
MIN_SHARE_IN_USE = 0.2  # with fewer of its rows in use, computing all of K never pays


class CostModel:
    """Decides for a cache with room for `capacity` of the `size` rows of K.

    value_cost : the multiplications in one kernel value.
    """

    def __init__(self, value_cost: float, size: int, capacity: int) -> None:
        self.value_cost, self.size = value_cost, size
        self.all_fit = capacity == size
        self.starts_whole = self.all_fit and size <= SMALL
        self.spent = np.zeros(size)  # on computing each row so far

        # With this share of the rows in use, symmetry pays for the rest. Cheap values gain little
        # from a mirror, and the costliest are mirrored anyway, so both raise the share.
        if_cheap = MIRROR_COST / max(value_cost, 1)
        if_costly = value_cost / (10 * SCATTERED_MIRROR_COST)
        self.share_for_whole = MIN_SHARE_IN_USE + if_cheap + if_costly

    def rows_to_keep(self, points: Array, for_block: bool) -> Array | None:
        """The rows to hold before a `block` or a `dot` on `points`. None leaves the cache alone."""
        if for_block:
            if self.size <= min(MEDIUM, LARGE_BLOCK * len(points)):
                return np.arange(self.size) if self.all_fit else None
            is_costly = self.value_cost > SCATTERED_MIRROR_COST
            if is_costly and self.size <= PREFETCH_BLOCK * len(points):
                return points  # `dot` will ask for most of them next
            return None
        self.spent[points] += self.value_cost + EXP_COST
        if self.all_fit and np.count_nonzero(self.spent) > self.share_for_whole * self.size:
            return np.arange(self.size)
        # A row earns its place once computing it has cost as much as storing it would.
        return points[self.spent[points] >= STORE_COST]

    def lookup_pays(self, n_points: int) -> bool:
        """Whether to pick a block of `n_points` out of the kept rows, rather than compute it."""
        lookup_cost = min(LOOKUP_COST, SCAN_COST * self.size / n_points)
        return self.value_cost + EXP_COST > lookup_cost

    def mirror_pays(self, completes_matrix: bool) -> bool:
        """Whether to copy K[i, j] to K[j, i], rather than compute both."""
        return self.value_cost > (MIRROR_COST if completes_matrix else SCATTERED_MIRROR_COST)
