"""Kernels on strings and graphs: count the parts of each object, and take the inner product.

    SVM(kernel=SpectrumKernel(k=3)).fit(["GATTACA", "CCGGCC"], [0, 1])

A part is known by a 64-bit hash, so each object is counted alone and no vocabulary is fitted.
Among a million different parts, the chance that any two share a hash is about 3 in 100 million.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Set
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator

from tsvm_lib._support import Array
from tsvm_lib._support.validation import BOOLEAN, Rule, check_parameters, whole
from tsvm_lib.datasets import Graph

CACHE_BYTES = 2**28  # for all kernels together
ENTRY_BYTES = 600  # roughly what Python's own objects add to each entry of the cache
NODE_OR_EDGE_BYTES = 128  # roughly, as Python objects
COMMON = 1 / 16  # parts found in more than this share of the objects are faster in a dense product


class _Counts(NamedTuple):
    parts: Array
    counts: Array
    norm: float


class _Cache(dict[Hashable, _Counts]):
    """Solvers ask about the same objects again and again. When full, this starts afresh."""

    n_bytes = 0

    def keep(self, key: Hashable, value: _Counts, n_bytes: int) -> None:
        if self.n_bytes + n_bytes > CACHE_BYTES:
            self.clear()
            self.n_bytes = 0
        if n_bytes <= CACHE_BYTES:
            self[key] = value
            self.n_bytes += n_bytes


_cache = _Cache()  # outside the kernels, so that clones share it and pickles leave it behind


class _CountingKernel(BaseEstimator):
    """k(x, x') = sum over parts u of (times u occurs in x) (times u occurs in x').

    Being a BaseEstimator lets a grid search reach the parameters, as in `kernel__k`.
    """

    normalize: bool
    _rules: dict[str, Rule] = {}

    def _freeze(self, item: Any) -> Hashable:
        """The object in a form that cannot change, so that the cache can recognise it."""
        raise NotImplementedError

    def _parts(self, item: Any) -> Iterator[int]:
        """The hash of each part, once for each time that it occurs."""
        raise NotImplementedError

    def _n_bytes(self, item: Any) -> int:
        """Roughly the memory that the object takes."""
        raise NotImplementedError

    def __call__(self, X: Iterable[Any], Y: Iterable[Any] | None = None) -> Array:
        """The matrix of k(x, y) for x in X and y in Y. Without Y, it is X again."""
        check_parameters(self, self._rules)
        rows = self._count_all(X)
        columns = rows if Y is None else self._count_all(Y)
        if not rows or not columns:
            return np.zeros((len(rows), len(columns)))
        table = _table(rows + columns)
        K = _inner_products(table[: len(rows)], table[len(rows) :])
        if self.normalize:  # an object without parts keeps its zeros
            K /= np.outer([c.norm or 1 for c in rows], [c.norm or 1 for c in columns])
        return K

    def _count_all(self, items: Any) -> list[_Counts]:
        name = type(self).__name__
        single = isinstance(items, str | Mapping) or not isinstance(items, Iterable)
        if single or getattr(items, "ndim", 1) != 1:
            raise TypeError(
                f"{name} takes a flat list of objects, not this {type(items).__name__}. "
                "Put a single object in a list, and take one column from a table."
            )
        settings = (type(self), *self.get_params().values())
        return [self._count(settings, self._freeze(item)) for item in items]

    def _count(self, settings: tuple[Any, ...], item: Hashable) -> _Counts:
        found = _cache.get((settings, item))
        if found is None:
            tally = Counter(self._parts(item))
            counts = np.fromiter(tally.values(), float)
            found = _Counts(np.fromiter(tally, np.int64), counts, float(np.sqrt(counts @ counts)))
            n_bytes = ENTRY_BYTES + found.parts.nbytes + counts.nbytes + self._n_bytes(item)
            _cache.keep((settings, item), found, n_bytes)
        return found


def _table(objects: list[_Counts]) -> sparse.csr_array:
    """A row of counts for each object, and a column for each part that any of them has."""
    columns, parts = pd.factorize(np.concatenate([c.parts for c in objects]))
    starts = np.cumsum([0] + [len(c.parts) for c in objects])
    counts = np.concatenate([c.counts for c in objects])
    return sparse.csr_array((counts, columns, starts), shape=(len(objects), len(parts)))


def _inner_products(A: sparse.csr_array, B: sparse.csr_array) -> Array:
    """A B'. Sums of whole numbers are exact, so how the columns are split changes no digit."""
    in_A, in_B = (np.bincount(M.indices, minlength=M.shape[1]) / M.shape[0] for M in (A, B))
    share = np.minimum(in_A, in_B)
    common = np.flatnonzero(share > COMMON)
    rare = np.flatnonzero((share > 0) & (share <= COMMON))
    K = (A[:, rare] @ B[:, rare].T).toarray()
    K += A[:, common].toarray() @ B[:, common].toarray().T
    return K


def _hash(part: Any) -> int:
    return hash(ascii(part))  # through text, since hash(-1) == hash(-2)


class SpectrumKernel(_CountingKernel):
    """Counts the pairs of equal substrings of length k (Leslie, Eskin and Noble, 2002).

        k(s, t) = sum over strings u of length k of (times u occurs in s) (times u occurs in t)

    Any characters will do, and case matters. A string with no substring to count, being too
    short, has the value 0 with every string, itself included.

    Parameters
    ----------
    k : the length of the substrings, from 1 to 100.
    blended : count every length from 1 to k.
    positional : substrings match only where they start at the same place. Use it for strings
        that are aligned. With `blended` it is the weighted degree kernel, with equal weights.
    normalize : divide by sqrt(k(x, x) k(x', x')), so that long strings do not dominate.
    """

    _rules = {
        "k": whole(1, 100),
        "blended": BOOLEAN,
        "positional": BOOLEAN,
        "normalize": BOOLEAN,
    }

    def __init__(
        self, k: int = 3, blended: bool = False, positional: bool = False, normalize: bool = True
    ) -> None:
        self.k = k
        self.blended = blended
        self.positional = positional
        self.normalize = normalize

    def _freeze(self, item: Any) -> str:
        if not isinstance(item, str):
            raise TypeError(
                f"SpectrumKernel compares strings, and got {type(item).__name__}: {item!r:.60}."
            )
        return item

    def _parts(self, item: str) -> Iterator[int]:
        for length in range(1 if self.blended else self.k, self.k + 1):
            for start in range(len(item) - length + 1):
                word = item[start : start + length]
                yield _hash(f"{start} {word}" if self.positional else f" {word}")

    def _n_bytes(self, item: str) -> int:
        return item.__sizeof__()


class WeisfeilerLehmanKernel(_CountingKernel):
    """Counts the pairs of nodes whose surroundings look alike (Shervashidze and others, 2011).

        k(G, H) = sum over rounds and names u of (nodes of G named u) (nodes of H named u)

    Each round renames every node after its own name and its neighbours' names. The parts are the
    names from all rounds, the given labels included.

    A graph is a `Graph` or a pair (node_labels, edges). Labels are strings, numbers, None or
    tuples of those, compared for equality only. Edges are pairs of node positions from 0. They
    have no direction, and one that is listed twice counts once. An empty graph has the value 0.

    Parameters
    ----------
    n_rounds : how many edges far each node sees, from 0 (labels only) to 100.
    normalize : divide by sqrt(k(x, x) k(x', x')), so that large graphs do not dominate.
    """

    _rules = {
        "n_rounds": whole(0, 100),
        "normalize": BOOLEAN,
    }

    def __init__(self, n_rounds: int = 3, normalize: bool = True) -> None:
        self.n_rounds = n_rounds
        self.normalize = normalize

    def _freeze(self, item: Any) -> Graph:
        try:
            labels, edges = (item.node_labels, item.edges) if isinstance(item, Graph) else item
            if isinstance(labels, Mapping | Set):
                raise TypeError("the labels must be in the order of the nodes")
            graph = Graph(tuple(labels), tuple((u, v) for u, v in edges))
            hash(graph)
        except (TypeError, ValueError) as error:
            raise TypeError(
                "WeisfeilerLehmanKernel compares graphs, each a Graph or a pair (list of node "
                f"labels, list of pairs of nodes), and got {item!r:.60}: {error}."
            ) from error
        return graph

    def _parts(self, item: Graph) -> Iterator[int]:
        neighbours = _neighbours(item)
        names = [_hash((0, _plain(label))) for label in item.node_labels]
        yield from names
        for number in range(1, self.n_rounds + 1):
            names = [
                _hash((number, name, sorted(names[other] for other in near)))
                for name, near in zip(names, neighbours, strict=True)
            ]
            yield from names

    def _n_bytes(self, item: Graph) -> int:
        return NODE_OR_EDGE_BYTES * (len(item.node_labels) + len(item.edges))


def _neighbours(graph: Graph) -> list[set[int]]:
    nodes = range(len(graph.node_labels))
    neighbours: dict[int, set[int]] = {node: set() for node in nodes}
    for u, v in graph.edges:
        if u not in neighbours or v not in neighbours:
            raise ValueError(
                f"The edge ({u!r}, {v!r}) names a node that its graph lacks. The graph has "
                f"{len(nodes)} node labels, and nodes are numbered from 0."
            )
        neighbours[u].add(int(v))
        neighbours[v].add(int(u))
    return list(neighbours.values())


def _plain(label: Any) -> Any:
    """The label in a form that prints alike for equal labels, such as 1, 1.0 and np.int8(1)."""
    if isinstance(label, np.generic):
        label = label.item()
    if isinstance(label, tuple):
        return tuple(map(_plain, label))
    if isinstance(label, str):
        return label.encode(errors="surrogatepass")
    if isinstance(label, int | float) and abs(label) < np.inf:
        return int(label) if label % 1 == 0 else label
    if label is not None:
        raise ValueError(
            "A node label must be a string, a finite number, None or a tuple of those, "
            f"not {label!r:.60}."
        )
    return None
