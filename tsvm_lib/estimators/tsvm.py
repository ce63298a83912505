"""The transductive SVM."""

from collections.abc import Iterator
from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from tsvm_lib import kernels
from tsvm_lib._support import Array, labels, validation
from tsvm_lib._support.sampling import sample
from tsvm_lib._support.threads import threads
from tsvm_lib._support.validation import (
    BOOLEAN,
    FUNCTION,
    NOT_NEGATIVE,
    POSITIVE,
    instance,
    one_of,
    whole,
)
from tsvm_lib.estimators.base import KernelClassifier, KernelMachine
from tsvm_lib.estimators.diagnostics import Comparison
from tsvm_lib.gram import Gram, low_rank_gram
from tsvm_lib.kernels import Points
from tsvm_lib.transduction import METHODS, Task
from tsvm_lib.transduction.one_against_all import Machines, pool_cost, run_method
from tsvm_lib.tuning.gain import Gain
from tsvm_lib.tuning.label_shift import typical_ratio
from tsvm_lib.tuning.leave_one_out import probabilities, slope
from tsvm_lib.tuning.study import Choice, choose

MOST_EXACT_POOL = 20_000
LOW_RANK_ENTRIES = 2e8  # 800 MB of float32 features


class TSVM(KernelClassifier):
    """Transductive SVM: learns from a few labelled rows and many unlabelled ones (the pool).

    Parameters
    ----------
    method : "auto", or a textbook algorithm: "progressive", "switching" or "cccp".
    kernel : "auto" (learned from all rows), or any kernel that `SVM` takes.
    C : the price of slack for labelled rows. "auto" chooses it by leave-one-out on them.
    C_star : the final price for pool rows. "auto" is C/2 for "progressive", and otherwise lets
        the whole pool weigh about as much as the labelled rows.
    n_rounds : the most rounds (G); for "switching", the number of costs on the way to C*.
    class_prior : the classes' shares of the pool, as a dict, a Series or a list in the order of
        `classes_`, if they are known. None takes those of the labelled rows.
    unlabeled : the value of y that marks the pool, besides NaN, None and NA. "auto" is -1 if y
        has no missing value. None means missing values only.
    balance : hold the pool's labels to the class prior. Without it, "progressive" adds equal
        numbers from both sides and "cccp" drops its constraint. "auto" turns it on for
        "switching" and "cccp", and for any method when `class_prior` is given.
    rank : the rank of a low-rank kernel, or None for the exact one. "auto" takes a low rank when
        a method must train on a pool of over 20,000 rows.

    The other parameters are those of `SVM`. `gamma`, `degree` and `coef0` need a named kernel.

    Attributes
    ----------
    classes_ : (n_classes,)
    transduction_ : (n_rows,), a label for every row. Given labels are kept.
    label_distributions_ : (n_rows, n_classes), the probabilities of those labels.
    kernel_weights_ : each candidate's share of the learned kernel; empty for any other kernel.
    label_shift_ : (n_classes,). For a class that is clearly far rarer in the pool than among the
        labels, its share of the first over its share of the second; 1 for the others.
    baseline_ : the supervised `SVM` on the labelled rows, with RBF in place of a learned kernel.
    gain_ : a `Gain`: by how much the pool lowered the baseline's error, with an interval.
        Away from the default kernel and method it is cross-validated, when first read.
    history_ : one `Round` for each round, machine by machine.
    training_rows_ : the rows of X that a round's `labels` refer to. These are all rows, except
        that the default trains on a sample of a large pool.
    rank_ : the rank in use, or None if the kernel is exact.
    n_iter_ : (n_machines,), the rounds of each, round 0 included.
    certificates_ : the duality gap and KKT residuals of each machine's last round.
    C_, C_star_, class_prior_, unlabeled_ : the values in use.
    """

    _rules = KernelMachine._rules | {
        "method": one_of(*METHODS),
        "kernel": one_of("auto", *kernels.NAMES) | FUNCTION,
        "C": one_of("auto") | POSITIVE,
        "C_star": one_of("auto") | NOT_NEGATIVE,
        "n_rounds": whole(1),
        "unlabeled": one_of(None) | instance("a number or a string", Real, str),
        "balance": one_of("auto") | BOOLEAN,
        "rank": one_of("auto", None) | whole(1, 4096),
    }

    def __init__(
        self,
        method: str = "auto",
        kernel: Any = "auto",
        C: float | str = "auto",
        C_star: float | str = "auto",
        n_rounds: int = 10,
        class_prior: Any = None,
        unlabeled: Any = "auto",
        balance: bool | str = "auto",
        rank: int | str | None = "auto",
        gamma: float | str = "scale",
        degree: int = 3,
        coef0: float = 0.0,
        solver: str = "smo",
        tol: float = 1e-3,
        max_iter: int = -1,
        cache_size: float = 1024,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.method = method
        self.kernel = kernel
        self.C = C
        self.C_star = C_star
        self.n_rounds = n_rounds
        self.class_prior = class_prior
        self.unlabeled = unlabeled
        self.balance = balance
        self.rank = rank
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.solver = solver
        self.tol = tol
        self.max_iter = max_iter
        self.cache_size = cache_size
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        y = labels.as_labels(y)
        X, weights = self._check_training(X, len(y), sample_weight)
        self._refuse_conflicts()
        self.unlabeled_ = labels.settle_marker(y, self.unlabeled)
        given = ~labels.is_unlabeled(y, self.unlabeled_)
        self.classes_, codes = labels.encode(y, given & (weights > 0))
        self.class_prior_ = labels.class_shares(self.class_prior, self.classes_, codes, weights)
        known, pool = codes >= 0, (codes < 0) & (weights > 0)
        balance, positives = self._balance(), labels.positive_classes(len(self.classes_))

        with self._working(2 + len(positives) * self.n_rounds) as (solve, advance):
            learn = self.kernel == "auto" and bool(pool.any())
            choice = choose(self._make_kernel(X, weights), learn, X, codes, weights)
            self.kernel_weights_, self.label_shift_ = choice.kernel_weights, choice.label_shift
            advance()

            # The pool pulls no harder for being large, so a sample of it serves the default loop.
            rows = np.arange(len(y))
            if learn and self.method == "auto" and self.rank in ("auto", None):
                rows = np.union1d(choice.rows, np.flatnonzero(known))
            self.training_rows_ = rows
            self.C_ = choice.C if isinstance(self.C, str) else float(self.C)
            usual = self.C_ * pool_cost(self.method, codes[rows], weights[rows])
            cautious = self.method == "auto" and not balance
            if cautious:  # a pool that lacks half of the classes has few gaps to find
                usual *= typical_ratio(self.label_shift_)
            self.C_star_ = usual if isinstance(self.C_star, str) else float(self.C_star)
            gram, points = self._gram(choice, X, codes, weights)

            machines = []
            for k in positives:
                settings = self.C_, self.C_star_, self.class_prior_[k], self.n_rounds, balance
                task = Task(gram, labels.signs(codes[rows], k), weights[rows], *settings, solve)
                machines.append(run_method(self.method, task, self.classes_[k], advance))
            self._keep(Machines(gram, machines, cautious))

            at_hand = points is not None and len(rows) == len(y)
            decision = self._function.at(points) if at_hand else self._function(X)
            self._slope = slope(choice.evidence, decision[pool], weights[pool])
            predicted = labels.winners(decision)
            self._comparison = Comparison(self, choice, X, codes, weights, predicted)
        self.baseline_ = self._comparison.baseline
        self.transduction_ = self.classes_[np.where(known, codes, predicted)]
        self.label_distributions_ = probabilities(self._slope * decision)
        self.label_distributions_[known] = codes[known, None] == np.arange(len(self.classes_))
        return self

    def _refuse_conflicts(self) -> None:
        if self.solver == "cvxpy-primal":
            raise ValueError("solver='cvxpy-primal' serves SVM and SVR. Use 'cvxpy-dual'.")
        if self.kernel == "auto":
            reason = "kernel='auto' learns its own. Name a kernel, such as kernel='rbf'."
            validation.refuse_unused(self, ["gamma", "degree", "coef0"], reason)
        if self.method == "switching" and not self.balance:
            raise ValueError(
                "method='switching' swaps labels in pairs, so it always holds the class shares. "
                "Leave balance at 'auto', or use another method."
            )

    def _balance(self) -> bool:
        if self.balance == "auto":
            return self.method in ("switching", "cccp") or self.class_prior is not None
        return bool(self.balance)

    def _gram(
        self, choice: Choice, X: Any, codes: Array, weights: Array
    ) -> tuple[Gram, Points | None]:
        """The Gram of the training rows and, unless it has low rank, those rows as points."""
        kernel, rows = choice.kernel, self.training_rows_
        rank: Any = self.rank
        if rank == "auto":
            # The progressive loop trains on few rows, and a linear kernel has its own features.
            exact = self.kernel in ("linear", "precomputed") or (
                self.method == "progressive" and not choice.kernel_weights
            )
            small = np.count_nonzero(codes[rows] < 0) <= MOST_EXACT_POOL
            rank = None if exact or small else int(np.clip(LOW_RANK_ENTRIES / len(rows), 64, 512))
        if rank is not None:
            labeled = sample(np.flatnonzero(codes >= 0), choice.keys, rank // 2)
            others = np.setdiff1d(rows, labeled, assume_unique=True)
            others = sample(others, choice.keys, rank - len(labeled))
            gram = low_rank_gram(kernel, X, np.r_[labeled, others])
            self.rank_: int | None = gram.features.shape[1]
            return gram, None
        self.rank_ = None
        if np.array_equal(rows, choice.rows):
            points = choice.points
        else:
            points = kernel.prepare(X) if len(rows) == len(codes) else kernel.prepare_rows(X, rows)
        return self._make_gram(kernel, points, max(self.C_, self.C_star_) * weights.max()), points

    def _keep(self, machines: Machines) -> None:
        self._machines, self._function = machines, machines.final()
        self.history_, self.n_iter_ = machines.history, machines.last - machines.first + 1
        self.certificates_ = [machines.history[k].certificate for k in machines.last]

    @property
    def gain_(self) -> Gain:
        check_is_fitted(self, "_comparison")
        return self._comparison.gain

    def __dir__(self) -> list[str]:
        """Jupyter's display reads every name listed, so `gain_` is left out while it costs fits."""
        pending = hasattr(self, "_comparison") and not self._comparison.gain_is_known
        names = set(object.__dir__(self)) - ({"gain_"} if pending else set())
        return [name for name in names if hasattr(self, name)]  # as in `BaseEstimator`

    def predict_proba(self, X: Any) -> Array:
        """Class probabilities, (n, n_classes). The largest is always that of `predict`."""
        decision = self._decision(X)
        return probabilities(self._slope * decision)

    def staged_decision_function(self, X: Any) -> Iterator[Array]:
        """`decision_function` after each round, from round 0. A machine that has stopped stays."""
        check_is_fitted(self, "_machines")
        with threads(self.n_jobs):
            decisions = self._machines.staged(validation.check_rows(self, X, reset=False))
        for decision in decisions:
            yield decision[:, 0] if len(self.classes_) == 2 else decision

    def staged_predict(self, X: Any) -> Iterator[Array]:
        for decision in self.staged_decision_function(X):
            yield self.classes_[labels.winners(decision.reshape(len(decision), -1))]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy on the labelled rows of X."""
        predicted, y = self.predict(X), labels.as_labels(y)
        check_consistent_length(predicted, y, sample_weight)
        known = ~labels.is_unlabeled(y, self.unlabeled_)
        if not known.any():
            raise ValueError("No row to score is labelled. Split with PartlyLabeledKFold.")
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        return float(np.average(predicted[known] == labels.native(y[known]), weights=weights))
