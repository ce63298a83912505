import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.svm import SVC

from tsvm_lib import SVM, TSVM, PartlyLabeledKFold, datasets, hide_labels
from tsvm_lib.datasets import Graph
from tsvm_lib.kernels import structured
from tsvm_lib.kernels.structured import SpectrumKernel, WeisfeilerLehmanKernel

quick = settings(derandomize=True, max_examples=60, deadline=None, database=None)
strings = st.lists(st.text("ab 1é\u6261", max_size=9), min_size=1, max_size=20)
PATH = Graph(("C", "C", "O"), ((0, 1), (1, 2)))
TRIANGLE = Graph(("C", "C", "O"), ((0, 1), (1, 2), (0, 2)))


@st.composite
def graphs(draw):
    labels = draw(st.lists(st.sampled_from(["C", "1", 1, -1, -2]), min_size=1, max_size=5))
    node = st.integers(0, len(labels) - 1)
    return labels, draw(st.lists(st.tuples(node, node), max_size=7))


def matching_substrings(s, t, k, blended, positional):
    return sum(
        s[i : i + n] == t[j : j + n] and (i == j or not positional)
        for n in (range(1, k + 1) if blended else [k])
        for i in range(len(s) - n + 1)
        for j in range(len(t) - n + 1)
    )


def unfolded(graph, node, depth):
    """The tree of all walks from a node, written out in full."""
    labels, edges = graph
    near = {v for u, v in edges if u == node} | {u for u, v in edges if v == node}
    branches = sorted(unfolded(graph, other, depth - 1) for other in near) if depth else []
    return f"{labels[node]!r}({','.join(branches)})"


def matching_trees(g, h, n_rounds):
    return sum(
        unfolded(g, u, depth) == unfolded(h, v, depth)
        for depth in range(n_rounds + 1)
        for u in range(len(g[0]))
        for v in range(len(h[0]))
    )


@pytest.fixture(scope="module", params=["strings", "graphs"])
def case(request):
    """A kernel, objects and labels."""
    if request.param == "graphs":
        mutag = datasets.load("mutag")
        return WeisfeilerLehmanKernel(2), mutag.X, mutag.y
    splice = datasets.load("splice")
    rows = np.flatnonzero(splice.y < 2)[::8]
    kernel = SpectrumKernel(3, blended=True, positional=True)
    return kernel, [splice.X[i] for i in rows], splice.y[rows]


def uncached(kernel):
    """The same kernel in a class of its own, for which nothing has been counted yet."""

    class Fresh(type(kernel)):
        pass

    return Fresh(**kernel.get_params())


def test_spectrum_by_hand():
    words = ["banana", "ananas"]  # ba, 2 an, 2 na against 2 an, 2 na, as
    assert_array_equal(SpectrumKernel(2, normalize=False)(words), [[9, 8], [8, 9]])
    assert_allclose(SpectrumKernel(2)(words), [[1, 8 / 9], [8 / 9, 1]])
    assert_allclose(SpectrumKernel(2, positional=True)(words), np.eye(2))
    assert SpectrumKernel(2, blended=True, normalize=False)(words)[0, 1] == 8 + 9 + 4


def test_weisfeiler_lehman_by_hand():
    # Labels give 2 * 2 + 1 everywhere. After a round, only "C beside C and O" is in both graphs.
    K = WeisfeilerLehmanKernel(1, normalize=False)([PATH, TRIANGLE])
    assert_array_equal(K, [[5 + 3, 5 + 2], [5 + 2, 5 + 5]])
    assert_allclose(WeisfeilerLehmanKernel(1)([PATH], [TRIANGLE]), [[7 / np.sqrt(80)]])


@quick
@given(strings, strings, st.integers(1, 4), st.booleans(), st.booleans())
def test_spectrum_equals_brute_force(X, Y, k, blended, positional):
    expected = [[matching_substrings(s, t, k, blended, positional) for t in Y] for s in X]
    assert_array_equal(SpectrumKernel(k, blended, positional, normalize=False)(X, Y), expected)


@quick
@given(st.lists(graphs(), min_size=1, max_size=3), graphs(), st.integers(0, 3))
def test_weisfeiler_lehman_equals_brute_force(X, other, n_rounds):
    expected = [[matching_trees(g, other, n_rounds)] for g in X]
    assert_array_equal(WeisfeilerLehmanKernel(n_rounds, normalize=False)(X, [other]), expected)


@quick
@given(graphs(), st.data())
def test_numbering_of_nodes_and_listing_of_edges_do_not_matter(graph, data):
    labels, edges = graph
    order = data.draw(st.permutations(range(len(labels))))
    moved = [(order.index(v), order.index(u)) for u, v in edges]
    K = WeisfeilerLehmanKernel(normalize=False)([graph, ([labels[i] for i in order], moved * 2)])
    assert_array_equal(K, np.full((2, 2), K[0, 0]))


def test_values_do_not_depend_on_the_other_objects(case):
    kernel, X, _ = case
    K = kernel(X)
    kernel = uncached(kernel)
    assert_array_equal(kernel(X[:20:-3], X[5:9]), K[:20:-3, 5:9])
    assert kernel([X[3]], [X[100]]) == K[3, 100]
    assert_array_equal(K, K.T)
    assert_allclose(K.diagonal(), 1)
    assert np.linalg.eigvalsh(K)[0] > -1e-10


def test_equal_labels_match_whatever_their_type(monkeypatch):
    monkeypatch.setattr(structured, "CACHE_BYTES", 0)
    kernel = uncached(WeisfeilerLehmanKernel())
    numbers = [([1, 0], [(0, 1)]), (np.array([1.0, 0]), np.array([[0, 1]])), ([True, 0], [[1, 0]])]
    assert_allclose(kernel(numbers), 1)
    assert_allclose(kernel([PATH, (np.array(["C", "C", "O"]), PATH.edges), ("CCO", PATH.edges)]), 1)
    different = [([label], []) for label in (1, "1", (1,), None, "None", 1.5, "", 0)]
    assert_allclose(kernel(different), np.eye(len(different)))


def test_objects_without_parts_are_zero():
    assert_array_equal(SpectrumKernel(3)(["", "ab", "abc"]), np.diag([0, 0, 1]))
    assert_array_equal(SpectrumKernel(3)(["ab"]), [[0]])
    assert_allclose(WeisfeilerLehmanKernel()([([], []), PATH]), np.diag([0, 1]))
    assert SpectrumKernel()([], ["abc"]).shape == (0, 1)


def test_an_edited_graph_or_parameter_is_counted_again():
    graph, kernel = (["C", "C", "O"], [(0, 1), (1, 2)]), WeisfeilerLehmanKernel(1, normalize=False)
    assert kernel([graph]) == 8
    graph[1].append((0, 2))
    assert kernel([graph]) == 10
    assert kernel.set_params(n_rounds=0)([graph]) == 5


def test_each_object_is_counted_once_and_the_cache_is_bounded(monkeypatch):
    counted = []

    class Watched(SpectrumKernel):
        def _parts(self, item):
            counted.append(item)
            return super()._parts(item)

    X = [f"{number:b}" for number in range(200)]
    K = Watched()(X, X)
    clone(Watched())(X[:50], X)
    assert counted == X
    monkeypatch.setattr(structured, "CACHE_BYTES", 10_000)
    kernel = uncached(Watched())
    assert_array_equal(kernel(X, X), K)
    counted.clear()
    kernel(X[-1:])
    assert counted == []  # the latest is kept
    kernel(X[-20:])
    assert X[-20] in counted  # but twenty do not fit
    long = "a" * 20_000
    kernel([long], [long])
    assert counted.count(long) == 2


@pytest.mark.parametrize(
    ("kernel", "X", "message"),
    [
        (SpectrumKernel(), "GATTACA", "flat list"),
        (SpectrumKernel(), pd.DataFrame({"dna": ["GATTACA"]}), "one column"),
        (SpectrumKernel(), ["GATTACA", np.nan], "strings, and got float: nan"),
        (SpectrumKernel(), [b"GATTACA"], "got bytes"),
        (SpectrumKernel(0), ["GATTACA"], "'k' parameter"),
        (SpectrumKernel(2.5), ["GATTACA"], "'k' parameter"),
        (WeisfeilerLehmanKernel(10**9), [PATH], "'n_rounds' parameter"),
        (WeisfeilerLehmanKernel(), PATH, "flat list"),
        (WeisfeilerLehmanKernel(), ["CO"], "compares graphs"),
        (WeisfeilerLehmanKernel(), [None], "compares graphs"),
        (WeisfeilerLehmanKernel(), [({0: "C"}, [])], "order of the nodes"),
        (WeisfeilerLehmanKernel(), [([["C"]], [])], "unhashable"),
        (WeisfeilerLehmanKernel(), [("CO", [(0, 1, 2)])], "pairs of nodes"),
        (WeisfeilerLehmanKernel(), [("CO", [(1, 2)])], r"edge \(1, 2\)"),
        (WeisfeilerLehmanKernel(), [("CO", [(0, -1)])], r"edge \(0, -1\)"),
        (WeisfeilerLehmanKernel(), [("CO", [(0, 0.5)])], r"edge \(0, 0.5\)"),
        (WeisfeilerLehmanKernel(), [([np.nan], [])], "node label"),
        (WeisfeilerLehmanKernel(), [([object()], [])], "node label"),
    ],
)
def test_bad_input_is_named(kernel, X, message):
    with pytest.raises((TypeError, ValueError), match=message):
        kernel(X)


@pytest.mark.parametrize("solver", ["smo", "cvxpy-dual"])
def test_svm_equals_libsvm_on_the_matrix(case, solver):
    kernel, X, y = case
    ours = SVM(C=10, kernel=kernel, solver=solver, tol=1e-6).fit(X[::2], y[::2])
    theirs = SVC(C=10, kernel="precomputed", tol=1e-8).fit(kernel(X[::2]), y[::2])
    expected = theirs.decision_function(kernel(X[1::2], X[::2]))
    assert_allclose(ours.decision_function(X[1::2]), expected, atol=1e-3)


@pytest.mark.parametrize("method", ["progressive", "switching", "cccp"])
def test_tsvm_on_objects_equals_tsvm_on_the_matrix(case, method):
    kernel, X, y = case
    partial, K = hide_labels(y, 30), kernel(X)
    on_objects = TSVM(method, kernel).fit(X, partial)
    on_matrix = TSVM(method, "precomputed").fit(K, partial)
    assert_allclose(on_objects.decision_function(X), on_matrix.decision_function(K), atol=1e-2)


def test_models_pickle_without_the_cache(case):
    kernel, X, y = case
    for model in SVM(kernel=kernel).fit(X, y), TSVM(kernel=kernel).fit(X, hide_labels(y, 30)):
        copy = pickle.loads(pickle.dumps(model))
        assert_array_equal(copy.decision_function(X), model.decision_function(X))
    assert len(pickle.dumps(kernel)) < 300


def test_cross_validation_beats_the_largest_class(case):
    kernel, X, y = case
    guess, partial = np.bincount(y).max() / len(y), hide_labels(y, 120)
    assert cross_val_score(SVM(C=100, kernel=kernel), X, y, cv=3).mean() > guess + 0.05
    model = TSVM("progressive", kernel, C=100)
    assert cross_val_score(model, X, partial, cv=PartlyLabeledKFold(3)).mean() > guess + 0.05


def test_grid_search_reaches_the_kernel_parameters():
    # Both classes use the same letters equally often, so only k = 2 can tell them apart.
    X = ["ab" * n for n in range(3, 12)] + ["a" * n + "b" * n for n in range(3, 12)]
    search = GridSearchCV(SVM(C=10, kernel=SpectrumKernel()), {"kernel__k": [1, 2]}, cv=3)
    search.fit(pd.Series(X), [0] * 9 + [1] * 9)
    assert search.best_params_ == {"kernel__k": 2}
    assert search.best_score_ == 1


def test_plain_pairs_train_like_graphs():
    mutag = datasets.load("mutag")
    pairs = [(list(g.node_labels), [list(edge) for edge in g.edges]) for g in mutag.X]
    model = SVM(kernel=WeisfeilerLehmanKernel())
    expected = model.fit(mutag.X, mutag.y).decision_function(mutag.X)
    assert_array_equal(model.fit(pairs, mutag.y).decision_function(pairs), expected)
