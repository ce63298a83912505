"""The candidate kernels, and their blend.

A candidate is a linear or RBF kernel on some coordinates of one view of the rows.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from operator import iadd
from typing import Any, Self

import numpy as np
from scipy import sparse

from tsvm_lib._support import Array
from tsvm_lib._support.sampling import evenly, projection
from tsvm_lib._support.threads import each
from tsvm_lib.gram.advice import float32_error, value_cost
from tsvm_lib.kernels import Kernel, Points, make_kernel
from tsvm_lib.learned.geometry import Embeddings, Geometry, Shape, fit_geometry, total_variance
from tsvm_lib.learned.views import View, continuous_views, dense_if_narrow, make_views

# A graph's kernel is exact only at its landmarks, and each of them costs a random walk.
MAX_LABELED_LANDMARKS = 160  # most are labelled rows, whose columns the search uses
N_POOL_LANDMARKS = 48  # and some are spread over all rows, to reach where there is no label
MIN_KERNEL_WEIGHT = 0.01  # lighter candidates are dropped, which saves time and changes little
MIN_RBF_VARIANCE = 0.1  # so that a nearly constant kernel is magnified at most tenfold

Source = tuple[str, bool]  # a view, and whether it has only the continuous columns


@dataclass(frozen=True)
class Candidate:
    """One kernel that the blend may use.

    view : how distance is measured.
    shape : "plain" for the view itself, "clusters" for its kernel principal components, "graph"
        for walks on its neighbour graph, or "islands" for its Laplacian's eigenvectors.
    size : the number of components, or of neighbours.
    gamma : of an RBF kernel, for coordinates of total variance 1. None is the linear kernel.
    odds : its prior odds of being the right one, before any label is seen.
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

    def coordinates(self, Z: Any, embeddings: Embeddings) -> Any:
        """What its kernel is applied to, from the rows Z in its view and their embeddings."""
        if self.shape == "plain":
            return Z
        if self.shape == "clusters":
            components = embeddings["clusters" if self.gamma else "stretched clusters"]
            return components[:, : self.size]
        return embeddings[self.shape, self.size]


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
    """factor * kernel(x, x'), on the candidate's coordinates."""

    candidate: Candidate
    kernel: Any
    factor: float


@dataclass
class LearnedKernel(Kernel):
    """k(x, x') = the sum of its terms, each a multiple of one candidate."""

    views: dict[Source, View]
    geometries: dict[Source, Geometry]
    terms: list[_Term]
    fitted_on_dense: bool

    @property
    def needs_dense_rows(self) -> bool:
        return self.fitted_on_dense

    def prepare(self, X: Any) -> Points:
        if self.needs_dense_rows and sparse.issparse(X):
            X = X.toarray()
        Z = {source: view(X) for source, view in self.views.items()}
        embeddings = {source: geometry(Z[source]) for source, geometry in self.geometries.items()}
        parts = []
        for term in self.terms:
            source = term.candidate.source
            coordinates = term.candidate.coordinates(Z[source], embeddings.get(source, {}))
            parts.append(term.kernel.prepare(coordinates))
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
        """(n_terms,): the prior odds."""
        return np.array([term.candidate.odds for term in self.terms])

    @property
    def universal(self) -> list[bool]:
        """Which terms can fit any labelling: RBF kernels on a whole view."""
        return [t.candidate.shape == "plain" and bool(t.candidate.gamma) for t in self.terms]

    @property
    def density_free(self) -> list[bool]:
        """Which terms do not follow the pool's density: plain kernels on a linear view."""
        return [t.candidate.shape == "plain" and t.candidate.view != "ranked" for t in self.terms]

    def blend(self, kernel_weights: Array, points: Points) -> tuple[Self, Points, dict[str, float]]:
        """The sum of the terms times kernel_weights (n_terms,), without the lightest.

        Returns that kernel, `points` made ready for it, and its weights by name, largest first.
        """
        kept = [k for k in np.argsort(-kernel_weights) if kernel_weights[k] >= MIN_KERNEL_WEIGHT]
        shares = kernel_weights[kept] / kernel_weights[kept].sum()
        terms, weights_by_name = [], {}
        for k, share in zip(kept, shares.tolist(), strict=True):
            term = self.terms[k]
            terms.append(replace(term, factor=term.factor * share))
            weights_by_name[term.candidate.name] = share
        kept_points = _Parts([points.data[k] for k in kept])
        return self._with_terms(terms), kept_points, weights_by_name

    def _with_terms(self, terms: list[_Term]) -> Self:
        """A copy with these terms, and only the views and geometries that they need."""
        candidates = [term.candidate for term in terms]
        views = {c.source: self.views[c.source] for c in candidates}
        geometries = {}
        for source in views:
            if shapes := _shapes(candidates, source):
                geometries[source] = self.geometries[source].only(shapes)
        return replace(self, views=views, geometries=geometries, terms=terms)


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

    Each has variance 1 in its feature space. No label is seen, only `labeled`, the row numbers of
    those that have one.
    """
    X = dense_if_narrow(X)
    # Copies of a row would be each other's only neighbours, so the anchors are the distinct rows.
    _, distinct, anchor_of = np.unique(projection(X), return_index=True, return_inverse=True)
    anchors = X[distinct]
    landmarks = np.union1d(
        evenly(np.unique(anchor_of[labeled]), MAX_LABELED_LANDMARKS),
        evenly(np.arange(len(distinct)), N_POOL_LANDMARKS),
    )
    views = {(name, False): view for name, view in make_views(anchors).items()}
    views |= {(name, True): view for name, view in continuous_views(anchors).items()}

    def fit_source(source: Source) -> tuple[Geometry | None, list[tuple[_Term, Points]]]:
        candidates = _candidates_on(source, views)
        Z = views[source](anchors)
        shapes = _shapes(candidates, source)
        geometry, embeddings = fit_geometry(Z, landmarks, shapes) if shapes else (None, {})
        fitted = []
        for candidate in candidates:
            coordinates = candidate.coordinates(Z, embeddings)
            term, anchor_points = _unit_variance_term(candidate, coordinates, landmarks)
            fitted.append((term, anchor_points[anchor_of]))
        return geometry, fitted

    geometries, terms, parts = {}, [], []
    for source, (geometry, fitted) in zip(views, each(fit_source, views), strict=True):
        if geometry is not None:
            geometries[source] = geometry
        for term, points in fitted:
            terms.append(term)
            parts.append(points)
    kernel = LearnedKernel(views, geometries, terms, fitted_on_dense=not sparse.issparse(X))
    return kernel, _Parts(parts)


def _candidates_on(source: Source, views: dict[Source, View]) -> list[Candidate]:
    """Those that use this source. A graph takes only the continuous columns, where it can."""
    candidates = []
    for candidate in CANDIDATES:
        uses_graph = candidate.shape in ("graph", "islands")
        has_continuous_view = (candidate.view, True) in views
        candidates.append(replace(candidate, continuous=uses_graph and has_continuous_view))
    return [candidate for candidate in candidates if candidate.source == source]


def _shapes(candidates: list[Candidate], source: Source) -> list[Shape]:
    """What these candidates need of the source's geometry."""
    return [(c.shape, c.size) for c in candidates if c.source == source and c.shape != "plain"]


def _unit_variance_term(
    candidate: Candidate, coordinates: Any, landmarks: Array
) -> tuple[_Term, Points]:
    """The candidate's kernel over its variance in feature space, and the coordinates as points."""
    variance = total_variance(coordinates)
    if not candidate.gamma:
        kernel = make_kernel("linear", coordinates, gamma=1.0)
        return _Term(candidate, kernel, 1 / variance), kernel.prepare(coordinates)

    kernel = make_kernel("rbf", coordinates, gamma=candidate.gamma / variance)
    points = kernel.prepare(coordinates)
    # The variance is mean k(x, x) - mean k(x, x'). The first is 1, and a sample gives the second.
    rbf_variance = 1 - kernel.block(points[landmarks], points[landmarks]).mean()
    return _Term(candidate, kernel, 1 / max(rbf_variance, MIN_RBF_VARIANCE)), points
