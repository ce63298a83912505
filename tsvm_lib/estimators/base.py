"""What the three estimators share: their settings, and the kernel and solver that those name."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

import tsvm_lib
from tsvm_lib import kernels, solvers
from tsvm_lib._support import Array, validation
from tsvm_lib._support.progress import Watch, progress_bar
from tsvm_lib._support.threads import threads
from tsvm_lib._support.validation import FUNCTION, NOT_NEGATIVE, POSITIVE, number, one_of, whole
from tsvm_lib.gram import FeatureGram, Gram, make_gram
from tsvm_lib.kernels import Expansion, Kernel, Points, VectorKernel
from tsvm_lib.transduction.one_against_all import winners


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
        if self.kernel == "auto":
            reason = "kernel='auto' learns its own. Name a kernel, such as kernel='rbf'."
            validation.refuse_unused(self, ["gamma", "degree", "coef0"], reason)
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

    def _make_gram(self, kernel: Kernel, points: Points, largest_cost: float) -> Gram:
        if self.solver == "cvxpy-primal":
            return FeatureGram(points.data, kernel)
        # SMO can correct for float32 while one coefficient's error stays near the tolerance.
        allowed_error = self.tol / largest_cost if self.solver == "smo" else 0
        return make_gram(kernel, points, self.cache_size, allowed_error)

    @contextmanager
    def _working(self, n_parts: int) -> Iterator[tuple[solvers.Solver, Watch]]:
        """The solver, and a function that counts the fit's `n_parts` as they pass through it."""
        with ExitStack() as stack:
            if not self.solver.startswith("cvxpy") or self.n_jobs is not None:
                stack.enter_context(threads(self.n_jobs))
            report: Any = None
            watch: Any = iter
            if self.verbose:
                report, watch = stack.enter_context(progress_bar(type(self).__name__, n_parts))
            yield solvers.Solver(self.solver, self.tol, self.max_iter, report), watch

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_version": tsvm_lib.__version__}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """What a model stores may change meaning between versions, and so give wrong answers."""
        if (version := state.pop("_version", "unknown")) != tsvm_lib.__version__:
            raise ValueError(
                f"This model was saved by tsvm_lib {version}, and this is {tsvm_lib.__version__}. "
                "Fit it again, or load it with the version that saved it."
            )
        super().__setstate__(state)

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
        codes = winners(self._decision(X))
        return self.classes_[codes]
