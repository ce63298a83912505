"""The learned kernel: a weighted sum of fitted candidates."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from operator import iadd
from typing import Any, Self

import numpy as np
from scipy import sparse

from tsvm_lib._support import Array
from tsvm_lib.gram.advice import float32_error, value_cost
from tsvm_lib.kernels import Kernel, Points
from tsvm_lib.learned.candidates import Candidate, Source
from tsvm_lib.learned.geometry import Geometry, Shape
from tsvm_lib.learned.supervised import Step
from tsvm_lib.learned.views import View

MIN_KERNEL_WEIGHT = 0.01  # lighter candidates are dropped, which saves time and changes little


class Parts(Points):
    """The same rows as each candidate sees them: `data` holds one Points a candidate."""

    def __len__(self) -> int:
        return len(self.data[0])

    def __getitem__(self, index: Any) -> Points:
        return Parts([part[index] for part in self.data])

    def single(self) -> Points:
        return Parts([part.single() for part in self.data])


@dataclass(frozen=True)
class Term:
    """factor * kernel(x, x'), on the candidate's coordinates after its supervised `step`."""

    candidate: Candidate
    step: Step | None
    kernel: Any
    factor: float


@dataclass
class LearnedKernel(Kernel):
    """k(x, x') = the sum of its terms, each a multiple of one candidate."""

    views: dict[Source, View]
    geometries: dict[Source, Geometry]
    terms: list[Term]
    fitted_on_dense: bool

    @property
    def needs_dense_rows(self) -> bool:
        return self.fitted_on_dense

    def prepare(self, X: Any) -> Points:
        X = as_fitted(X, self)
        Z = {source: view(X) for source, view in self.views.items()}
        embeddings = {source: geometry(Z[source]) for source, geometry in self.geometries.items()}
        parts = []
        for term in self.terms:
            source = term.candidate.source
            coordinates = term.candidate.coordinates(Z[source], embeddings.get(source, {}))
            parts.append(term.kernel.prepare(term.step(coordinates) if term.step else coordinates))
        return Parts(parts)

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

    def blend(
        self, kernel_weights: Array, points: Points, min_weight: float
    ) -> tuple[Self, Points, dict[str, float]]:
        """The sum of the terms times kernel_weights (n_terms,), without those under `min_weight`.

        Returns that kernel, `points` made ready for it, and its weights by name, largest first.
        """
        kept = [k for k in np.argsort(-kernel_weights) if kernel_weights[k] >= min_weight]
        shares = kernel_weights[kept] / kernel_weights[kept].sum()
        terms, weights_by_name = [], {}
        for k, share in zip(kept, shares.tolist(), strict=True):
            term = self.terms[k]
            terms.append(replace(term, factor=term.factor * share))
            weights_by_name[term.candidate.name] = share
        kept_points = Parts([points.data[k] for k in kept])
        return self._with_terms(terms), kept_points, weights_by_name

    def _with_terms(self, terms: list[Term]) -> Self:
        """A copy with these terms, and only the views and geometries that they need."""
        candidates = [term.candidate for term in terms]
        views = {c.source: self.views[c.source] for c in candidates}
        geometries = {}
        for source in views:
            if shapes := shapes_of(candidates, source):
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


def as_fitted(X: Any, kernel: Kernel) -> Any:
    """X in the format that the kernel's views were fitted to."""
    return X.toarray() if kernel.needs_dense_rows and sparse.issparse(X) else X


def shapes_of(candidates: list[Candidate], source: Source) -> list[Shape]:
    """What these candidates need of the source's geometry."""
    return [(c.shape, c.size) for c in candidates if c.source == source and c.shape != "plain"]
