"""What the pool's shape suggests: coordinates along its clusters, and along its graph.

Both are fitted on anchor rows, and both extend to any row through its RBF values to the anchors.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse

from tsvm_lib._support import Array, jit
from tsvm_lib._support.linalg import inverse_root
from tsvm_lib._support.threads import each, spans
from tsvm_lib.kernels import Kernel, Points, make_kernel

N_AXES = 24
CONTINUE = 0.99  # the chance that a walk on the graph takes another step
MOST_NEIGHBOURS = 16

Shape = tuple[str, int]  # "clusters", "graph" or "islands", and how many axes or neighbours


@dataclass
class Geometry:
    """The clusters and the neighbour graphs of one view.

    axes : (n_anchors, n_axes), the kernel's principal axes; there may be none.
    graphs : the anchors' coordinates, from which a row's are interpolated.
    """

    kernel: Kernel
    anchors: Points
    axes: Array
    graphs: dict[Shape, Array]

    def only(self, shapes: list[Shape]) -> Self:
        n_axes = max((size for kind, size in shapes if kind == "clusters"), default=0)
        graphs = {shape: self.graphs[shape] for shape in shapes if shape in self.graphs}
        return replace(self, axes=self.axes[:, :n_axes].copy(), graphs=graphs)

    def __call__(self, Z: Any) -> dict[Any, Array]:
        """The coordinates of the rows Z: by shape for graphs, and all "clusters" together."""
        points = self.kernel.prepare(Z)

        def scan(span: slice) -> tuple[Array, Array, Array]:
            block = self.kernel.block(points[span], self.anchors)
            return block @ self.axes, *nearest(block, MOST_NEIGHBOURS if self.graphs else 0)

        return self.coordinates(*_stacked(each(scan, spans(len(points), 128))))

    def coordinates(self, components: Array, columns: Array, distances: Array) -> dict[Any, Array]:
        found: dict[Any, Array] = {
            shape: weights(columns, distances, shape[1], len(self.anchors)) @ features
            for shape, features in self.graphs.items()
        }
        # This squares the kernel's spectrum, so that the widest directions count most.
        stretched = components / np.linalg.norm(self.axes, axis=0).clip(min=1e-300)
        return found | {"clusters": components, "stretched clusters": stretched}


def fit_geometry(Z: Any, seeds: Array, shapes: list[Shape]) -> tuple[Geometry, dict[Any, Array]]:
    """Take the rows Z as anchors. Returns their own coordinates too.

    seeds : the anchors at which a graph's kernel is exact; it is interpolated between them.
    """
    kernel, size = make_kernel("rbf", Z, gamma=1 / (2 * total_variance(Z))), Z.shape[0]
    anchors, clusters = kernel.prepare(Z), any(kind == "clusters" for kind, _ in shapes)
    K = np.empty((size, size if clusters else 0), np.float32)

    def scan(span: slice) -> tuple[Array, Array]:
        block = kernel.block(anchors[span], anchors)
        K[span] = block[:, : K.shape[1]]
        return nearest(block, MOST_NEIGHBOURS)

    columns, distances = _stacked(each(scan, spans(size, 128)))
    graphs, others = {}, slice(min(1, size - 1), None)  # each anchor's nearest is itself
    for k in sorted({k for kind, k in shapes if kind != "clusters"}):
        edges = weights(columns[:, others], distances[:, others], k, size)
        edges = edges + edges.T
        graphs["graph", k] = walk_features(edges, seeds)
        if ("islands", k) in shapes:
            graphs["islands", k] = island_features(edges, graphs["graph", k])
    axes = principal_axes(K) if clusters else np.empty((size, 0))
    components = (K @ axes.astype(K.dtype)).astype(np.float64) if clusters else axes
    geometry = Geometry(kernel, anchors, axes, graphs)
    return geometry, geometry.coordinates(components, columns, distances)


def _stacked(parts: list[tuple[Array, ...]]) -> list[Array]:
    return [np.vstack(arrays) for arrays in zip(*parts, strict=True)]


def total_variance(Z: Any) -> float:
    """The mean squared distance of the rows from their mean; 1 if they are all the same."""
    if sparse.issparse(Z):
        spread = Z.multiply(Z).sum() / Z.shape[0] - np.sum(Z.mean(axis=0) ** 2)
    else:
        spread = np.var(Z - Z[0], axis=0).sum()
    return float(spread) if spread > 1e-300 else 1.0


def principal_axes(K: Array) -> Array:
    """Kernel PCA by a block Krylov method: K(x, anchors) @ axes are x's leading coordinates."""
    image = np.random.default_rng(0).normal(size=(len(K), N_AXES))
    basis, images = np.full((len(K), 1), len(K) ** -0.5), []  # leaving the constant out centres K
    for _ in range(6):
        for _ in range(2):  # a second pass removes what rounding left of the first
            image = image - basis @ (basis.T @ image)
            image = image @ inverse_root(image.T @ image, 1e-10, least=1e-12)
        basis = np.hstack([basis, image])
        image = (K @ image.astype(K.dtype)).astype(np.float64)
        images.append(image)
    axes = basis[:, 1:] @ inverse_root(basis[:, 1:].T @ np.hstack(images), 1e-5)[:, :N_AXES]
    return axes if axes.size else np.zeros((len(K), 1))  # all rows may be the same


def nearest(K: Array, k: int) -> tuple[Array, Array]:
    """Enough of each row's nearest anchors for k neighbours, and their squared distances."""
    shape = len(K), min(k + 2, K.shape[1])
    columns, values = np.empty(shape, np.intp), np.empty(shape)
    jit.largest_in_rows(K, columns, values)
    return columns, -np.log(values)


def weights(columns: Array, distances: Array, k: int, size: int) -> sparse.csr_array:
    """Weights on the k nearest anchors that sum to 1, and fade to 0 at the next one.

    They depend only on differences of distance, which stay telling in many dimensions.
    """
    columns, distances = columns[:, : k + 1], distances[:, : k + 1]
    closeness = (distances[:, -1:] * (1 + 1e-5) + 1e-12 - distances) ** 2
    closeness /= closeness.sum(axis=1, keepdims=True)
    starts = np.arange(len(columns) + 1) * columns.shape[1]
    return sparse.csr_array((closeness.ravel(), columns.ravel(), starts), (len(columns), size))


def walk_features(W: sparse.csr_array, seeds: Array) -> Array:
    """Features of the kernel G D G, where G = (D - CONTINUE * W)^-1 counts a random walk's visits.

    Two rows are alike when walks from them visit the same places. Only the seeds' columns are
    computed, and Nystroem's formula gives the rest.
    """
    degree = W.sum(axis=1)[:, None]
    momentum = 2 / (1 + np.sqrt(1 - CONTINUE**2))  # Chebyshev's: 25 steps do the work of 350
    step = sparse.csr_array(W * (momentum * CONTINUE / degree), dtype=np.float32)
    csr = step.data, step.indices, step.indptr

    def visits(source: Array) -> Array:
        # Where a walk ends up says nothing of where it began, so the stationary part is removed.
        source = (source - (degree * source).sum(axis=0) / degree.sum()).astype(np.float32)
        before, now = np.zeros_like(source), source.copy()
        for _ in range(25):
            jit.walk_step(csr, now, source, np.float32(1 - momentum), before)
            before, now = now, before
        return now

    start = np.zeros((len(degree), len(seeds)))
    start[seeds, np.arange(len(seeds))] = 1 / degree[seeds, 0]
    columns = visits(visits(start)).astype(np.float64)
    features = columns @ inverse_root(columns[seeds], 1e-6)
    return features if features.size else np.zeros((len(degree), 1))


def island_features(W: sparse.csr_array, smooth: Array) -> Array:
    """The graph's slowest modes, each over its roughness: nearly constant on each connected part.

    A walk forgets its start before it has crossed a long, thin cluster. These modes do not. They
    are sought among the combinations of the `smooth` features (Rayleigh and Ritz's method).
    """
    degree = W.sum(axis=1)[:, None]
    basis = smooth @ inverse_root(smooth.T @ (degree * smooth), 1e-12)
    if not basis.size:
        return smooth
    roughness, modes = np.linalg.eigh(basis.T @ (degree * basis - W @ basis))
    return basis @ (modes[:, :N_AXES] / (roughness[:N_AXES] + 1e-4))
