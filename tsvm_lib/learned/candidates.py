"""The candidate kernels, and their blend.

A candidate is a linear or RBF kernel on some coordinates of one view of the rows.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from itertools import chain
from operator import iadd
from typing import Any, Self

import numpy as np
from scipy import sparse

from tsvm_lib._support import Array
from tsvm_lib._support.sampling import evenly, projection
from tsvm_lib._support.threads import each
from tsvm_lib.gram.advice import float32_error, value_cost
from tsvm_lib.kernels import Kernel, Points, make_kernel
from tsvm_lib.learned.geometry import Geometry, Shape, fit_geometry, total_variance
from tsvm_lib.learned.views import continuous_views, densified, make_views

MOST_LABELED_SEEDS = 160
POOL_SEEDS = 48
LEAST_WEIGHT = 0.01  # lighter candidates are dropped, which saves time and changes little

Source = tuple[str, bool]  # a view, and whether it has only the continuous columns


@dataclass(frozen=True)
class Candidate:
    """view : how distance is measured.
    shape : "plain" for the view itself, "clusters" for its kernel principal components, "graph"
        for walks on its neighbour graph, or "islands" for that graph's slowest modes.
    size : the number of components, or of neighbours.
    gamma : of an RBF kernel, for coordinates of total variance 1. None is the linear kernel.
    odds : how likely it is to be the right one, before any label is seen.
    continuous : leave the discrete columns out of the view.
    """

    view: str
    shape: str = "plain"
    size: int = 0
    gamma: float | None = None
    odds: float = 1
    continuous: bool = False

    @property
    def source(self) -> Source:
        return self.view, self.continuous

    @property
    def name(self) -> str:
        if self.shape == "plain":
            return f"{self.view}: " + ("linear" if self.gamma is None else f"rbf {self.gamma:g}")
        return f"{self.view}: {self.shape} {self.size}"

    def coordinates(self, Z: Any, found: Any) -> Any:
        if self.shape == "plain":
            return Z
        if self.shape != "clusters":
            return found[self.shape, self.size]
        return found["clusters" if self.gamma else "stretched clusters"][:, : self.size]


CANDIDATES = (
    Candidate("given", gamma=1.0, odds=3),  # the plain SVM's kernel
    Candidate("given"),
    Candidate("given", "clusters", 1),
    Candidate("given", "clusters", 3, gamma=0.5),
    Candidate("given", "clusters", 10, gamma=0.8),
    Candidate("given", "clusters", 24),
    Candidate("given", "graph", 6),
    Candidate("given", "graph", 16, odds=2),
    Candidate("given", "islands", 16),
    Candidate("ranked", gamma=0.5, odds=2),
    Candidate("ranked", odds=2),
    Candidate("ranked", "clusters", 24, odds=2),
    Candidate("ranked", "graph", 12),
    Candidate("whitened", gamma=0.3),
    Candidate("whitened"),
    Candidate("whitened", "graph", 12),
)


class _Parts(Points):
    """The same rows as each candidate sees them: `data` holds one Points a candidate."""

    def __len__(self) -> int:
        return len(self.data[0])

    def __getitem__(self, index: Any) -> Points:
        return _Parts([part[index] for part in self.data])

    def single(self) -> Points:
        return _Parts([part.single() for part in self.data])


@dataclass(frozen=True)
class _Term:
    candidate: Candidate
    kernel: Any
    factor: float


@dataclass
class LearnedKernel(Kernel):
    """k(x, x') = the sum of its terms, each a multiple of one candidate."""

    views: dict[Source, Any]
    geometries: dict[Source, Geometry]
    terms: list[_Term]
    fitted_on_dense: bool

    @property
    def needs_dense_rows(self) -> bool:
        return self.fitted_on_dense

    def prepare(self, X: Any) -> Points:
        if self.needs_dense_rows and sparse.issparse(X):
            X = X.toarray()
        seen = {name: view(X) for name, view in self.views.items()}
        found = {name: geometry(seen[name]) for name, geometry in self.geometries.items()}
        parts = []
        for term in self.terms:
            view = term.candidate.source
            parts.append(
                term.kernel.prepare(term.candidate.coordinates(seen[view], found.get(view)))
            )
        return _Parts(parts)

    def blocks(self, A: Points, B: Points) -> Iterator[Array]:
        """One block for each term."""
        for term, a, b in zip(self.terms, A.data, B.data, strict=True):
            block = term.kernel.block(a, b)
            block *= term.factor
            yield block

    def block(self, A: Points, B: Points) -> Array:
        return reduce(iadd, self.blocks(A, B))

    def tile(self, B: Points) -> tuple[int, int]:
        return self.terms[0].kernel.tile(B.data[0])

    def apply(self, A: Points, B: Points, coefs: Array) -> Array:
        parts = zip(self.terms, A.data, B.data, strict=True)
        return reduce(iadd, (t.kernel.apply(a, b, t.factor * coefs) for t, a, b in parts))

    @property
    def odds(self) -> Array:
        return np.array([term.candidate.odds for term in self.terms])

    @property
    def universal(self) -> list[bool]:
        """Which terms can fit any labelling: RBF kernels on a whole view."""
        return [t.candidate.shape == "plain" and bool(t.candidate.gamma) for t in self.terms]

    @property
    def density_free(self) -> list[bool]:
        """Which terms do not follow the pool's density: plain kernels on a linear view."""
        return [t.candidate.shape == "plain" and t.candidate.view != "ranked" for t in self.terms]

    def blend(self, weights: Array, points: Points) -> tuple[Self, Points, dict[str, float]]:
        """The kernel with its terms so weighted, `points` made ready for it, and the weights."""
        kept = [k for k in np.argsort(-weights) if weights[k] >= LEAST_WEIGHT]
        shares = {k: float(weights[k] / weights[kept].sum()) for k in kept}
        terms = [replace(self.terms[k], factor=self.terms[k].factor * shares[k]) for k in kept]
        used = [term.candidate for term in terms]
        views = {c.source: self.views[c.source] for c in used}
        needed = {view: shapes for view in views if (shapes := _shapes(used, view))}
        geometries = {view: self.geometries[view].only(needed[view]) for view in needed}
        kernel = replace(self, views=views, geometries=geometries, terms=terms)
        names = {c.name: shares[k] for c, k in zip(used, kept, strict=True)}
        return kernel, _Parts([points.data[k] for k in kept]), names


@float32_error.register
def _blend_error(kernel: LearnedKernel, points: Points) -> Array:
    parts = zip(kernel.terms, points.data, strict=True)
    errors = (term.factor * np.asarray(float32_error(term.kernel, part)) for term, part in parts)
    return reduce(iadd, errors)


@value_cost.register
def _blend_cost(kernel: LearnedKernel, points: Points) -> float:
    parts = zip(kernel.terms, points.data, strict=True)
    return sum(value_cost(term.kernel, part) for term, part in parts)


def all_candidates(X: Any, labeled: Array) -> tuple[LearnedKernel, Points]:
    """The sum of all candidates, fitted to the rows X, and those rows made ready for it.

    Each has variance 1 in its feature space. No label is seen, only which rows have one.
    """
    X = densified(X)
    # Copies of a row would be each other's only neighbours, so the anchors are the distinct rows.
    _, anchors, anchor_of = np.unique(projection(X), return_index=True, return_inverse=True)
    seeds = np.union1d(
        evenly(np.unique(anchor_of[labeled]), MOST_LABELED_SEEDS),
        evenly(np.arange(len(anchors)), POOL_SEEDS),
    )
    X, geometries = X[anchors], {}
    views = {(name, False): view for name, view in make_views(X).items()}
    views |= {(name, True): view for name, view in continuous_views(X).items()}
    candidates = [
        replace(c, continuous=c.shape in ("graph", "islands") and (c.view, True) in views)
        for c in CANDIDATES
    ]

    def study(source: Source) -> list[tuple[_Term, Points]]:
        own, Z, found = [c for c in candidates if c.source == source], views[source](X), None
        if shapes := _shapes(own, source):
            geometries[source], found = fit_geometry(Z, seeds, shapes)
        scaled = (_scaled(c, c.coordinates(Z, found), seeds) for c in own)
        return [(term, points[anchor_of]) for term, points in scaled]

    terms, parts = zip(*chain(*each(study, views)), strict=True)
    kernel = LearnedKernel(views, geometries, list(terms), not sparse.issparse(X))
    return kernel, _Parts(parts)


def _shapes(candidates: list[Candidate], source: Source) -> list[Shape]:
    return [(c.shape, c.size) for c in candidates if c.source == source and c.shape != "plain"]


def _scaled(candidate: Candidate, coordinates: Any, sample: Array) -> tuple[_Term, Points]:
    variance = total_variance(coordinates)
    name, gamma = ("rbf", candidate.gamma / variance) if candidate.gamma else ("linear", 1.0)
    kernel = make_kernel(name, coordinates, gamma)
    points = kernel.prepare(coordinates)
    if candidate.gamma:
        variance = max(1 - kernel.block(points[sample], points[sample]).mean(), 0.1)
    return _Term(candidate, kernel, 1 / variance), points
