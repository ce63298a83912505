"""What the three estimators share: their settings, and the kernel and solver that those name."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from tsvm_lib import kernels, solvers
from tsvm_lib._support import Array, labels, validation
from tsvm_lib._support.threads import threads
from tsvm_lib._support.validation import FUNCTION, NOT_NEGATIVE, POSITIVE, number, one_of, whole
from tsvm_lib.gram import FeatureGram, Gram, make_gram
from tsvm_lib.kernels import Expansion, Kernel, Points, VectorKernel


class KernelMachine(BaseEstimator):
    kernel: Any
    gamma: float | str
    degree: int
    coef0: float
    solver: str
    tol: float
    max_iter: int
    cache_size: float
    n_jobs: int | None
    verbose: bool
    _function: Any

    _rules = {
        "kernel": one_of(*kernels.NAMES) | FUNCTION,
        "gamma": one_of("scale", "auto") | NOT_NEGATIVE,
        "degree": whole(0),
        "coef0": number("a finite number", np.isfinite),
        "solver": one_of(*solvers.NAMES),
        "tol": POSITIVE,
        "max_iter": one_of(-1) | whole(1),
        "cache_size": POSITIVE,
        "n_jobs": one_of(None) | validation.instance("a whole number", int, np.integer),
        "verbose": validation.BOOLEAN | whole(0),
    }

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.sparse = self.kernel != "precomputed"
        return tags

    def _check_training(self, X: Any, n_targets: int, sample_weight: Any) -> tuple[Any, Array]:
        validation.check_parameters(self, self._rules)
        if self.solver == "cvxpy-primal" and self.kernel != "linear":
            raise ValueError(
                "solver='cvxpy-primal' solves for w, which only the linear kernel has. "
                "Use kernel='linear' or solver='cvxpy-dual'."
            )
        X = validation.check_rows(self, X, reset=True)
        if X.shape[0] != n_targets:
            raise ValueError(
                f"X and y have inconsistent numbers of samples: {X.shape[0]} and {n_targets}."
            )
        if self.kernel == "precomputed":
            validation.check_kernel_matrix(X)
        elif callable(self.kernel):
            validation.check_kernel_matrix(kernels.make_kernel(self.kernel, X)(X[:8]))
        return X, validation.check_weights(sample_weight, n_targets)

    def _make_kernel(self, X: Any, weights: Array) -> Kernel:
        name = "rbf" if self.kernel == "auto" else self.kernel
        return kernels.make_kernel(name, X, self.gamma, self.degree, self.coef0, weights)

    def _make_gram(self, kernel: Kernel, points: Points, largest_cost: float) -> Gram:
        if self.solver == "cvxpy-primal":
            return FeatureGram(points.data, kernel)
        # SMO can correct for float32 while one coefficient's error stays near the tolerance.
        allowed_error = self.tol / largest_cost if self.solver == "smo" else 0
        return make_gram(kernel, points, self.cache_size, allowed_error)

    @contextmanager
    def _working(self, n_parts: int) -> Iterator[tuple[solvers.Solver, Any]]:
        """The solver, and a function to call as each part of the fit is done."""
        with threads(self.n_jobs):
            if not self.verbose:
                yield solvers.Solver(self.solver, self.tol, self.max_iter), lambda parts=1: None
                return
            from tqdm.auto import tqdm

            layout = "{l_bar}{bar}| {elapsed}{postfix}"
            with tqdm(
                total=n_parts, desc=type(self).__name__, bar_format=layout, miniters=0
            ) as bar:

                def report(violation: float) -> None:
                    bar.set_postfix_str(f"violation {violation:.1e}", refresh=False)
                    bar.update(0)

                def advance(parts: float = 1) -> None:
                    bar.update(min(parts, n_parts - bar.n))

                yield solvers.Solver(self.solver, self.tol, self.max_iter, report), advance
                advance(n_parts)

    def _decision(self, X: Any) -> Array:
        """One column of decision values for each class, or a single one for a single machine."""
        check_is_fitted(self, "_function")
        X = validation.check_rows(self, X, reset=False)
        with threads(self.n_jobs):
            return self._function(X)

    def _expansion(self) -> Expansion:
        """The function of each machine."""
        check_is_fitted(self, "_function")
        return self._function

    @property
    def coef_(self) -> Array:
        """w, one row for each machine."""
        if self.kernel != "linear":
            raise AttributeError("coef_ exists only for the linear kernel.")
        f = self._expansion()
        return f.coef.T if f.points is None else f.coef.T @ f.points.data

    @property
    def intercept_(self) -> Array:
        """b, one for each machine."""
        f = self._expansion()
        centre = f.kernel.centre if isinstance(f.kernel, VectorKernel) else None
        if self.kernel == "linear" and centre is not None:  # rows are measured from the centre
            return f.intercept - self.coef_ @ centre
        return f.intercept


class KernelClassifier(ClassifierMixin, KernelMachine):
    """One decision value for two classes, and one for each class when there are more."""

    classes_: Array

    def decision_function(self, X: Any) -> Array:
        """f(x): shape (n,) for two classes, positive for `classes_[1]`; else (n, n_classes)."""
        decision = self._decision(X)
        return decision[:, 0] if len(self.classes_) == 2 else decision

    def predict(self, X: Any) -> Array:
        codes = labels.winners(self._decision(X))
        return self.classes_[codes]
