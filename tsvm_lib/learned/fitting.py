"""Fitting the candidates to some rows: first without labels, then with them."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from tsvm_lib._support import Array
from tsvm_lib._support.sampling import evenly, projection
from tsvm_lib._support.threads import each
from tsvm_lib.kernels import Points, make_kernel
from tsvm_lib.learned import candidates
from tsvm_lib.learned.blend import LearnedKernel, Parts, Term, shapes_of
from tsvm_lib.learned.candidates import Candidate, Source
from tsvm_lib.learned.geometry import Embeddings, Geometry, fit_geometry, total_variance
from tsvm_lib.learned.supervised import STEPS, Labels, Step
from tsvm_lib.learned.views import View, column_of, continuous_views, dense_if_narrow, make_views

# A graph's embedding is sought among the random walks from its landmarks.
MAX_LABELED_LANDMARKS = 160  # most are labelled rows, near which it matters most
N_POOL_LANDMARKS = 48  # and some are spread over all rows, to reach where there is no label
MIN_RBF_VARIANCE = 0.1  # so that a nearly constant kernel is magnified at most tenfold


class Candidates:
    """All that the candidates learn from the rows X (n, n_features) without a label.

    labeled : the numbers of the rows that have one.

    Attributes
    ----------
    members : the candidates that suit these rows.
    anchor_of : (n,). Copies of a row would be each other's only neighbours, so everything is fitted
        to the distinct rows, the anchors.
    Z : the anchors in each view.
    """

    def __init__(self, X: Any, labeled: Array) -> None:
        X = dense_if_narrow(X)
        self.is_dense = not sparse.issparse(X)
        _, first, self.anchor_of = np.unique(projection(X), return_index=True, return_inverse=True)
        anchors = X[first]
        self.landmarks = np.union1d(
            evenly(np.unique(self.anchor_of[labeled]), MAX_LABELED_LANDMARKS),
            evenly(np.arange(len(first)), N_POOL_LANDMARKS),
        )
        views = {(name, False): view for name, view in make_views(anchors).items()}
        views |= {(name, True): view for name, view in continuous_views(anchors).items()}
        self.members = self._suitable(views)
        self.views = {candidate.source: views[candidate.source] for candidate in self.members}
        self.Z = {source: view(anchors) for source, view in self.views.items()}

        self.geometries: dict[Source, Geometry] = {}
        self.embeddings: dict[Source, Embeddings] = {}
        shaped = [source for source in self.views if shapes_of(self.members, source)]
        for source, fitted in zip(shaped, each(self._fit_geometry, shaped), strict=True):
            self.geometries[source], self.embeddings[source] = fitted

    def fit(self, labels: Labels) -> tuple[LearnedKernel, Points]:
        """The sum of all the candidates, and the rows of X made ready for it.

        Each has variance 1 in its feature space. `labels.rows` are rows of X.
        """
        fitted = each(lambda candidate: self.term(candidate, labels), self.members)
        terms = [term for term, _ in fitted]
        kernel = LearnedKernel(self.views, self.geometries, terms, fitted_on_dense=self.is_dense)
        return kernel, Parts([points for _, points in fitted])

    def term(
        self, candidate: Candidate, labels: Labels, rows: Array | slice = slice(None)
    ) -> tuple[Term, Points]:
        """One candidate over its variance in feature space, and some rows of X as its points."""
        source = candidate.source
        Z = candidate.coordinates(self.Z[source], self.embeddings.get(source, {}))
        step: Step | None = None
        if candidate.supervised:
            on_anchors = replace(labels, rows=self.anchor_of[labels.rows])
            step = STEPS[candidate.supervised](Z, on_anchors, column_of(self.views[source], Z))
            Z = step(Z)

        variance = total_variance(Z)
        if candidate.gamma is None:
            kernel = make_kernel("linear", Z, gamma=1.0)
        else:
            kernel = make_kernel("rbf", Z, gamma=candidate.gamma / variance)
            # The variance is mean k(x, x) - mean k(x, x'). The first is 1.
            variance = max(1 - kernel(Z[self.landmarks]).mean(), MIN_RBF_VARIANCE)
        return Term(candidate, step, kernel, 1 / variance), kernel.prepare(Z[self.anchor_of[rows]])

    def _suitable(self, views: dict[Source, View]) -> list[Candidate]:
        """A graph takes only the continuous columns, where it can. Class means are dense."""
        suitable = []
        for candidate in candidates.CANDIDATES:
            if candidate.shape == "graph" and (candidate.view, True) in views:
                candidate = replace(candidate, continuous=True)
            needs_dense_rows = candidate.supervised == "class means"
            if candidate.source in views and (self.is_dense or not needs_dense_rows):
                suitable.append(candidate)
        return suitable

    def _fit_geometry(self, source: Source) -> tuple[Geometry, Embeddings]:
        return fit_geometry(self.Z[source], self.landmarks, shapes_of(self.members, source))
