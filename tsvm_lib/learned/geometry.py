"""What the rows' shape suggests: coordinates along its clusters, and along its graph.

Both are fitted on anchor rows, and both extend to any row through its RBF values to the anchors.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse

from tsvm_lib._support import Array
from tsvm_lib._support.linalg import TINY, unit_rows
from tsvm_lib._support.threads import each, spans
from tsvm_lib.kernels import Kernel, Points, make_kernel
from tsvm_lib.learned.graph import (
    adjacency_matrix,
    edge_weights,
    nearest_anchors,
    spectral_embedding,
)
from tsvm_lib.learned.kernel_pca import principal_axes

MAX_NEIGHBOURS = 12  # the most that any candidate's graph takes
BLOCK_ROWS = 128  # so that a block of kernel values is used while it is still in the CPU's cache

Shape = tuple[str, int]  # "clusters" or "graph", and how many axes or neighbours
# Coordinates (n, n_features) of some rows: a graph's under its Shape, and all the principal
# components under "clusters".
Embeddings = dict[Shape | str, Array]


@dataclass
class Geometry:
    """The clusters and the neighbour graphs of one view.

    axes : (n_anchors, n_axes), the kernel's principal axes; there may be none.
    graph_features : (n_anchors, n_features) for each shape. A row's are a mean of its neighbours'.
    """

    kernel: Kernel
    anchors: Points
    axes: Array
    graph_features: dict[Shape, Array]

    def only(self, shapes: list[Shape]) -> Self:
        """A copy without what these shapes do not need."""
        n_axes = max((size for kind, size in shapes if kind == "clusters"), default=0)
        kept = {shape: F for shape, F in self.graph_features.items() if shape in shapes}
        return replace(self, axes=self.axes[:, :n_axes].copy(), graph_features=kept)

    def __call__(self, Z: Any) -> Embeddings:
        """The coordinates of the rows Z (n, n_features), which are in this geometry's view."""
        points = self.kernel.prepare(Z)
        n_neighbours = MAX_NEIGHBOURS if self.graph_features else 0

        def compare_with_anchors(span: slice) -> tuple[Array, Array, Array]:
            block = self.kernel.block(points[span], self.anchors)
            neighbours, distances = nearest_anchors(block, n_neighbours)
            return block @ self.axes, neighbours, distances

        blocks = each(compare_with_anchors, spans(len(points), BLOCK_ROWS))
        components, neighbours, distances = _stacked(blocks)
        return self.embeddings(components, neighbours, distances)

    def embeddings(self, components: Array, neighbours: Array, distances: Array) -> Embeddings:
        """From some rows' principal components (n, n_axes) and their `nearest_anchors`."""
        embeddings: Embeddings = {"clusters": components}
        for (kind, k), features in self.graph_features.items():
            to_anchors = edge_weights(neighbours, distances, k, len(self.anchors))
            # Length 1, or a label in a small, remote cluster would outweigh all the others.
            embeddings[kind, k] = unit_rows(to_anchors @ features)
        return embeddings


def fit_geometry(Z: Any, landmarks: Array, shapes: list[Shape]) -> tuple[Geometry, Embeddings]:
    """Take the rows Z (n_anchors, n_features) as anchors. Returns their own coordinates too.

    landmarks : the anchors at which a graph's kernel is exact; it is interpolated between them.
    """
    # Two rows' mean squared distance is twice the total variance, so a typical value is 1 / e.
    kernel = make_kernel("rbf", Z, gamma=1 / (2 * total_variance(Z)))
    anchors = kernel.prepare(Z)
    n_anchors = len(anchors)
    needs_clusters = any(kind == "clusters" for kind, _ in shapes)
    K = np.empty((n_anchors, n_anchors), np.float32) if needs_clusters else None

    def compare_with_anchors(span: slice) -> tuple[Array, Array]:
        block = kernel.block(anchors[span], anchors)
        if K is not None:
            K[span] = block
        return nearest_anchors(block, MAX_NEIGHBOURS)

    neighbours, distances = _stacked(each(compare_with_anchors, spans(n_anchors, BLOCK_ROWS)))
    graph_features = {
        (kind, k): spectral_embedding(adjacency_matrix(neighbours, distances, k), landmarks)
        for kind, k in set(shapes)
        if kind == "graph"
    }
    if K is None:
        axes = components = np.empty((n_anchors, 0))
    else:
        axes = principal_axes(K)
        components = (K @ axes.astype(K.dtype)).astype(np.float64)
    geometry = Geometry(kernel, anchors, axes, graph_features)
    return geometry, geometry.embeddings(components, neighbours, distances)


def _stacked(blocks: list[tuple[Array, ...]]) -> list[Array]:
    """[(a1, b1), (a2, b2), ...] becomes [a, b], with the blocks' rows one under another."""
    return [np.vstack(arrays) for arrays in zip(*blocks, strict=True)]


def total_variance(Z: Any) -> float:
    """The mean squared distance of the rows from their mean; 1 if they are all the same."""
    if sparse.issparse(Z):
        variance = Z.multiply(Z).sum() / Z.shape[0] - np.sum(Z.mean(axis=0) ** 2)
    else:
        variance = np.var(Z - Z[0], axis=0).sum()  # less a row, so that equal rows give exactly 0
    return float(variance) if variance > TINY else 1.0
