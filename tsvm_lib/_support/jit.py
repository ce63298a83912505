"""Every compiled loop. They share a file because numba's cache misses edits in other files.

Each is serial, releases the GIL and does a bounded amount of work, so threads and Ctrl-C stay
with Python. None checks its indices.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit

from tsvm_lib._support import Array
from tsvm_lib._support.jit_cache import cached

MAX_WORKING_SET = 2048  # an index must fit in the low bits of a key; see `_key`
_INDEX_BITS = MAX_WORKING_SET - 1
_BLOCKED = 1e30  # added to a gradient to take its coefficient out of a choice
_LANES = 32  # running maxima, kept side by side so that they vectorise


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    # Sums keep their order: the polynomials for exp depend on how additions round.
    fastmath = {"contract", "nsz", "nnan"}
    return cached(njit(nogil=True, error_model="numpy", fastmath=fastmath)(function))


# Kernel rows. libm's exp takes one number at a time; these polynomials vectorise.


# 2**r = sum_k (r ln 2)^k / k!, and 13 terms reach float64's precision for |r| <= 1/2.
_TAYLOR = tuple(np.cumprod([1.0, *(np.log(2) / np.arange(1, 13))]).tolist())


@compiled
def _exp2_single(x: np.float32) -> np.float32:
    """2**x for x <= 0, as 2**round(x) * 2**fraction."""
    x = max(x, np.float32(-60))  # far below any tolerance, and clear of slow subnormals
    shifted = x + np.float32(1.5 * 2**23)  # leaves round(x) in the low bits
    r = x - (shifted - np.float32(1.5 * 2**23))
    power = np.float32(1.5461445e-4)
    for term in (1.3400428e-3, 9.6180567e-3, 5.5503272e-2, 0.24022651, 0.69314721, 1.0):
        power = power * r + np.float32(term)
    exponent = np.int32(np.float32(shifted).view(np.int32) << 23)
    return np.int32(np.float32(power).view(np.int32) + exponent).view(np.float32)


@compiled
def _exp2_double(x: float) -> float:
    """As `_exp2_single`, in float64, which has 52 bits below its exponent in place of 23."""
    x = max(x, -500.0)
    shifted = x + 1.5 * 2**52
    r = x - (shifted - 1.5 * 2**52)
    c, square = _TAYLOR, r * r  # even and odd terms apart: two short chains run side by side
    even, odd = c[12], 0.0
    for k in (10, 8, 6, 4, 2, 0):
        even, odd = even * square + c[k], odd * square + c[k + 1]
    power = even + odd * r
    exponent = np.float64(shifted).view(np.int64) << 52
    return np.int64(np.float64(power).view(np.int64) + exponent).view(np.float64)


@compiled
def gaussian_in_place(products: Array, row_norms: Array, column_norms: Array) -> None:
    """Turn each x.x' into 2 ** (x.x' - |x|^2/2 - |x'|^2/2), given the halved squared norms."""
    for i in range(products.shape[0]):
        row, norm = products[i], row_norms[i]
        if products.itemsize == 4:
            for j in range(len(row)):
                exponent = np.float32(row[j] - norm - column_norms[j])
                row[j] = _exp2_single(min(exponent, np.float32(0)))
        else:
            for j in range(len(row)):
                row[j] = _exp2_double(min(row[j] - norm - column_norms[j], 0.0))


@compiled
def add_rows(matrix: Array, rows: Array, coefs: Array, start: int, out: Array) -> None:
    """out += coefs @ matrix[rows, start : start + len(out)], summed in float64."""
    stop = start + len(out)
    fours = len(rows) - len(rows) % 4
    for k in range(0, fours, 4):  # four rows at a time: a quarter of the traffic on `out`
        p, q = matrix[rows[k], start:stop], matrix[rows[k + 1], start:stop]
        r, s = matrix[rows[k + 2], start:stop], matrix[rows[k + 3], start:stop]
        a, b, c, d = coefs[k], coefs[k + 1], coefs[k + 2], coefs[k + 3]
        for j in range(len(out)):
            out[j] += a * p[j] + b * q[j] + c * r[j] + d * s[j]
    for k in range(fours, len(rows)):
        p, a = matrix[rows[k], start:stop], coefs[k]
        for j in range(len(out)):
            out[j] += a * p[j]


@compiled
def gather(matrix: Array, rows: Array, columns: Array, out: Array, places: Array) -> None:
    """out[places] = matrix[rows][:, columns], without the copy in between."""
    for i in range(len(rows)):
        source, target = matrix[rows[i]], out[places[i]]
        for j in range(len(columns)):
            target[j] = source[np.uint64(columns[j])]


@compiled
def scatter(block: Array, rows: Array, columns: Array, out: Array) -> None:
    """out[rows][:, columns] = block"""
    for i in range(len(rows)):
        source, target = block[i], out[rows[i]]
        for j in range(len(columns)):
            target[np.uint64(columns[j])] = source[j]


# Optimality


@compiled
def intercept_range(
    gradient: Array, a: Array, lo: Array, hi: Array, group: Array, out: Array
) -> float:
    """Put each group's least and greatest b in `out` (2, n_groups), and return the KKT violation.

    The least is the largest gradient that may rise, and the greatest the smallest that may fall.
    """
    violation = 0.0
    for g in range(out.shape[1]):
        least, greatest = -np.inf, np.inf
        for k in range(len(a)):
            slope, member = gradient[k], group[k] == g
            least = np.fmax(least, slope if member & (a[k] < hi[k]) else -np.inf)
            greatest = np.fmin(greatest, slope if member & (a[k] > lo[k]) else np.inf)
        out[0, g], out[1, g] = least, greatest
        violation = max(violation, least - greatest)
    return violation


# SMO


@compiled
def _key(score: float, index: int) -> np.int32:
    """A positive score and its index in one integer: `max` vectorises, and `argmax` does not."""
    return np.int32((np.float32(score).view(np.int32) & ~_INDEX_BITS) | index)


@compiled
def smo_steps(
    K: Array,
    residual: Array,
    a: Array,
    lo: Array,
    hi: Array,
    group: Array,
    reduction: float,
    max_steps: int,
) -> int:
    """Move pairs of `a`, in place, until their violation is `reduction` times what it was.

    `residual` is the gradient less the intercept. Pairs are chosen by the second-order rule of
    Fan, Chen and Lin (2005). A step adds (g_i - g_j) / (K_ii + K_jj - 2 K_ij) to a_i, and takes it
    from a_j, as far as the bounds allow. Returns the number of steps.

    K : (size, size), float32 or float64. The other arrays are (size,).
    """
    size, n_groups, real = len(a), group.max() + 1, K.dtype.type
    unit = intercept_range(residual, a, lo, hi, group, np.empty((2, n_groups)))
    if unit == 0:
        return 0
    gradient = (residual / unit + 4).astype(K.dtype)  # positive and of order 1, for `_key`
    diagonal = np.diag(K).copy()
    typical = real(np.abs(diagonal).mean() + (1e-30 if K.itemsize == 4 else 1e-305))
    # A smaller curvature is only rounding, and a step must not divide by it.
    min_curvature = real(typical * (1e-7 if K.itemsize == 4 else 1e-14))
    # 0 where a coefficient of the group may move that way: adding is faster than branching.
    no_rise = np.full((n_groups, size), real(_BLOCKED))
    no_fall = no_rise.copy()
    for k in range(size):
        no_rise[group[k], k] = 0 if a[k] < hi[k] else _BLOCKED
        no_fall[group[k], k] = 0 if a[k] > lo[k] else _BLOCKED

    i, j, change = 0, 0, real(0)  # the last step, which the gradient has yet to follow
    g, steps = 0, 0  # the groups take turns
    idle = 0  # turns since the last step
    while steps < max_steps and idle < n_groups:
        g = g + 1 if g + 1 < n_groups else 0
        # Apply the last step, and find i: the steepest coefficient that may rise.
        row_i, row_j, blocked, best = K[i], K[j], no_rise[g], np.int32(-1)
        for k in range(size):
            gradient[k] -= change * (row_i[k] - row_j[k])
            best = max(best, _key(gradient[k] - blocked[k], k))
        change, idle = real(0), idle + 1
        if best < 0:
            continue
        i = int(best & _INDEX_BITS)

        # Find j: the partner that may fall and gains the most, slope^2 / curvature.
        row_i, blocked = K[i], no_fall[g]
        gradient_i, diagonal_i = gradient[i], diagonal[i]
        best, steepest = np.int32(-1), np.int32(0)
        for k in range(size):
            slope = max(gradient_i - gradient[k] - blocked[k], real(0))
            curvature = max(diagonal_i + diagonal[k] - row_i[k] - row_i[k], min_curvature)
            best = max(best, _key(slope * slope * typical / curvature, k))
            steepest = max(steepest, np.float32(slope).view(np.int32))
        if np.int32(steepest).view(np.float32) <= reduction:
            continue
        j = int(best & _INDEX_BITS)

        curvature = max(diagonal_i + diagonal[j] - row_i[j] - row_i[j], min_curvature)
        room_i, room_j = hi[i] - a[i], a[j] - lo[j]
        step = min(unit * (gradient_i - gradient[j]) / curvature, room_i, room_j)
        a[i] = hi[i] if step == room_i else a[i] + step
        a[j] = lo[j] if step == room_j else a[j] - step
        for k in (i, j):
            no_rise[g, k] = 0 if a[k] < hi[k] else _BLOCKED
            no_fall[g, k] = 0 if a[k] > lo[k] else _BLOCKED
        change, steps, idle = real(step / unit), steps + 1, 0
    return steps


# Explicit features


@compiled
def clipped_dot(u: Array, direction: Array, t: float, lo: Array, hi: Array, v: Array) -> float:
    """clip(u + t * direction, lo, hi) @ v, in one pass."""
    total = 0.0
    for k in range(len(u)):
        total += min(max(u[k] + t * direction[k], lo[k]), hi[k]) * v[k]
    return total


@compiled
def coordinate_pass(
    csr: tuple[Array, Array, Array],
    variables: tuple[Array, Array, Array, Array, Array, Array],
    order: Array,
    a: Array,
    w: Array,
    b: Array,
    penalty: float,
) -> float:
    """Move each coefficient in `order` to its best value, keeping w and b in step.

    b rises by `penalty` for each unit added to the sum of a. Returns the largest slope met.
    """
    data, indices, indptr = csr
    point, z, lo, hi, group, curvature = variables
    steepest = 0.0
    for k in order:
        start, stop = indptr[point[k]], indptr[point[k] + 1]
        slope = z[k] - b[group[k]]
        for entry in range(np.uint64(start), np.uint64(stop)):
            slope -= data[entry] * w[np.uint64(indices[entry])]
        value = min(max(a[k] + slope / (curvature[k] + penalty), lo[k]), hi[k])
        step = value - a[k]
        if step != 0:
            steepest = max(steepest, abs(slope))
            a[k] = value
            b[group[k]] += penalty * step
            for entry in range(np.uint64(start), np.uint64(stop)):
                w[np.uint64(indices[entry])] += step * data[entry]
    return steepest


# Graphs


@compiled
def largest_in_rows(matrix: Array, columns: Array, values: Array) -> None:
    """Each row's largest entries, at most 32, go to `values`, and their places to `columns`."""
    last = values.shape[1] - 1
    maxima = np.empty(_LANES)
    for i in range(matrix.shape[0]):
        row, best, where = matrix[i], values[i], columns[i]
        best[:] = -np.inf
        # 32 entries are at least the smallest of 32 maxima, which are quick to find.
        maxima[:] = -np.inf
        for start in range(0, len(row) - _LANES + 1, _LANES):
            part = row[start : start + _LANES]
            for j in range(len(part)):
                maxima[j] = max(maxima[j], part[j])
        threshold = maxima.min()
        for j in range(len(row)):
            if row[j] >= threshold and row[j] > best[last]:
                k = last
                while k > 0 and best[k - 1] < row[j]:
                    best[k], where[k] = best[k - 1], where[k - 1]
                    k -= 1
                best[k], where[k] = row[j], j


@compiled
def walk_step(
    csr: tuple[Array, Array, Array], now: Array, source: Array, carry: np.float32, out: Array
) -> None:
    """out = csr @ now + source + carry * out"""
    data, indices, indptr = csr
    for i in range(len(out)):
        row, fresh = out[i], source[i]
        for j in range(len(row)):
            row[j] = carry * row[j] + fresh[j]
        for entry in range(indptr[i], indptr[i + 1]):
            weight, other = data[entry], now[indices[entry]]
            for j in range(len(row)):
                row[j] += weight * other[j]
