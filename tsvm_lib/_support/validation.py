"""Checks of what users pass to an estimator: its parameters, rows and weights."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from inspect import signature
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_array, validate_data

from tsvm_lib._support import Array


@dataclass(frozen=True)
class Rule:
    """What a parameter may be. scikit-learn's own constraints are private, and may change."""

    text: str
    holds: Callable[[Any], bool]

    def __or__(self, other: "Rule") -> "Rule":
        return Rule(f"{self.text}, or {other.text}", lambda v: self.holds(v) or other.holds(v))


def one_of(*values: Any) -> Rule:
    text = ", ".join(map(repr, values))
    return Rule(text, lambda v: isinstance(v, str | Real | np.bool_ | None) and v in values)


def key_of(registry: Mapping[str, Any]) -> Rule:
    """Any name in `registry`, which may still grow."""
    return Rule(", ".join(map(repr, registry)), lambda v: isinstance(v, str) and v in registry)


def number(text: str, holds: Callable[[Any], bool]) -> Rule:
    return Rule(text, lambda v: isinstance(v, Real) and holds(v))


def whole(least: int, most: float = np.inf) -> Rule:
    text = f"a whole number from {least}" + (f" to {most:,}" if most < np.inf else " up")
    return Rule(text, lambda v: isinstance(v, Integral) and least <= int(v) <= most)


def instance(text: str, *kinds: type) -> Rule:
    return Rule(text, lambda v: isinstance(v, kinds))


POSITIVE = number("a finite number above 0", lambda v: 0 < v < np.inf)
NOT_NEGATIVE = number("a finite number from 0 up", lambda v: 0 <= v < np.inf)
BOOLEAN = one_of(True, False)
FUNCTION = Rule("a function", callable)
MAPPING = Rule("a dict or a Series", lambda v: hasattr(v, "items"))


def check_parameters(owner: Any, rules: Mapping[str, Rule]) -> None:
    for name, rule in rules.items():
        if not rule.holds(value := getattr(owner, name)):
            raise ValueError(
                f"The {name!r} parameter of {type(owner).__name__} cannot be {value!r}. "
                f"It may be {rule.text}."
            )


def refuse_unused(owner: Any, names: list[str], reason: str) -> None:
    """Stop if any of these parameters was set, since the fit would ignore it."""
    for name in names:
        value, default = getattr(owner, name), signature(type(owner)).parameters[name].default
        if not one_of(default).holds(value):
            raise ValueError(f"The {name!r} parameter would have no effect: {reason}")


def as_dict(mapping: Any, name: str) -> dict[Any, Any]:
    """Any mapping from classes to numbers, or a pandas Series by its index."""
    by_class = dict(mapping.items())
    if len(by_class) != len(mapping) or not all(isinstance(v, Real) for v in by_class.values()):
        raise ValueError(f"{name} must name each class once, and give it one number.")
    return by_class


def check_rows(model: Any, X: Any, reset: bool) -> Any:
    """X as float64, dense or CSR; or, for a kernel function, as a 1-D array of any objects.

    `fit` passes `reset`, and so settles which of the two all later rows are.
    """
    if reset:
        model._takes_objects = callable(model.kernel) and not _is_table(X, model.kernel)
    if model._takes_objects:
        for name in ("n_features_in_", "feature_names_in_"):  # of an earlier fit, on a table
            vars(model).pop(name, None)
        return _as_objects(X)
    formats = model.kernel != "precomputed" and "csr"
    X = validate_data(model, X, reset=reset, accept_sparse=formats, dtype=np.float64, order="C")
    if not sparse.issparse(X):
        return X
    if reset and not callable(model.kernel) and 2 * X.nnz > X.shape[0] * X.shape[1]:
        return X.toarray(order="C")  # hardly larger, far faster, and it can be centred
    X = sparse.csr_array(X)
    if not X.has_canonical_format:  # repeated entries would spoil the row norms
        X = X.copy()
        X.sum_duplicates()
    return X


def _as_objects(X: Any) -> Array:
    if isinstance(X, str) or not hasattr(X, "__len__") or sparse.issparse(X) or not len(X):
        raise ValueError("X must be a list of at least one object.")
    rows = np.asarray(X) if hasattr(X, "columns") else X  # a data frame would yield its names
    return np.fromiter(rows, object, len(rows))


def _is_table(X: Any, kernel: Callable[[Any, Any], Any]) -> bool:
    """Whether X is a matrix of numbers, and not a collection of other objects."""
    if hasattr(X, "shape"):
        return len(X.shape) == 2
    rows = list(_as_objects(X))
    sequences = all(isinstance(row, list | tuple | np.ndarray) for row in rows)
    if not sequences or len({len(row) for row in rows}) > 1:
        return False
    if not all(isinstance(value, Integral) for row in rows for value in row):
        return all(isinstance(value, Real) for value in rows[0])
    # Lists of integers may be sequences of symbols that happen to be equally long. They stay as
    # they are, unless the function needs arrays, as `A @ B.T` does.
    try:
        kernel(rows[:2], rows[:2])
    except (AttributeError, TypeError):
        return True
    return False


def check_weights(sample_weight: Any, n_rows: int) -> Array:
    if sample_weight is None:
        return np.ones(n_rows)
    if isinstance(sample_weight, Real):
        sample_weight = np.full(n_rows, sample_weight)
    weights = check_array(
        sample_weight,
        dtype=np.float64,
        ensure_2d=False,
        ensure_non_negative=True,
        input_name="sample_weight",
    )
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}, but there are {n_rows} rows.")
    if not weights.any():
        raise ValueError("Every sample weight is zero, so there is nothing to fit.")
    return weights


def check_kernel_matrix(K: Array) -> None:
    if K.shape[0] != K.shape[1]:
        raise ValueError(
            f"A precomputed kernel must be a square matrix over the training rows, not {K.shape}."
        )
    probe = np.random.default_rng(0).normal(size=len(K))  # K - K' would double the memory
    image = K @ probe
    if np.abs(image - probe @ K).max() > 1e-4 * np.abs(image).max():
        raise ValueError("A kernel must be symmetric: k(x, x') = k(x', x).")
