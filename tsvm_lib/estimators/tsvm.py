"""The transductive SVM as a scikit-learn estimator. Start at `TSVM.fit`."""

from collections.abc import Iterable
from numbers import Real
from typing import Any, Self

import numpy as np

from tsvm_lib import kernels
from tsvm_lib._support import Array, labels, validation
from tsvm_lib._support.rows import Rows, group_codes
from tsvm_lib._support.validation import BOOLEAN, FUNCTION, NOT_NEGATIVE, POSITIVE, one_of, whole
from tsvm_lib.estimators.diagnostics import Diagnostics, KeptRows
from tsvm_lib.estimators.machines import Machines
from tsvm_lib.estimators.transductive import TransductiveClassifier, weigh_classes
from tsvm_lib.estimators.tuned import TunedTraining
from tsvm_lib.transduction import METHODS, Defaults, Round
from tsvm_lib.transduction import one_against_all as ova

MAX_TEXTBOOK_ROWS = 3000  # their whole kernel matrix takes 72 MB
MAX_RANK = 4096  # finding the features of a higher rank takes minutes


class TSVM(TransductiveClassifier):
    """Transductive SVM: learns from a few labelled rows and many unlabelled ones (the pool).

    Parameters
    ----------
    method : "progressive" (chapter 4), "switching" or "cccp" (7), or "auto", a cautious CCCP (8).
    kernel : "auto" (learned from all rows), or any kernel that `SVM` takes.
    C : the cost of slack for labelled rows. "auto" chooses it by leave-one-out on them.
    C_star : the final cost for pool rows. "auto" is the method's own: C/2 for "progressive".
    n_rounds : the most rounds (G); for "switching", the number of costs on the way to C*.
    class_prior : the classes' shares of the pool, if known. None estimates them from the labels.
    unlabeled : the value of y that marks the pool, besides NaN, None and NA. "auto" is -1 if y
        has no missing value. None means missing values only.
    balance : let the pseudo-labels follow the class prior. "auto" is the method's own choice,
        and True when `class_prior` is given.
    rank : the rank of a low-rank kernel, or None for the exact one. "auto" goes by the pool's size.

    The other parameters are those of `SVM`. docs/library.md has them all, and every attribute.

    Attributes
    ----------
    transduction_ : (n_rows,), a label for every row. Given labels are kept.
    history_ : one `Round` for each round, machine by machine.
    accuracy_ : the expected accuracy on the pool, with an interval; worked out when first read.
    gain_ : likewise, by how much it beats `baseline_`, the supervised `SVM` on the labelled rows.
    """

    _rules = TransductiveClassifier._rules | {
        "method": validation.key_of(METHODS),
        "kernel": one_of("auto", *kernels.NAMES) | FUNCTION,
        "C": one_of("auto") | POSITIVE,
        "C_star": one_of("auto") | NOT_NEGATIVE,
        "n_rounds": whole(1),
        "unlabeled": one_of(None) | validation.instance("a number or a string", Real, str),
        "balance": one_of("auto") | BOOLEAN,
        "class_weight": one_of(None, "balanced") | validation.MAPPING,
        "rank": one_of("auto", None) | whole(1, MAX_RANK),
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
        class_weight: Any = None,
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
        self.class_weight = class_weight

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Learn from all the rows of X (n, d). In y (n,), NaN or None marks the unlabelled ones.

        Labelled rows with the same value in `groups` (n,) are held out together.
        """
        X, known = self._read_labels(X, y, sample_weight, groups)
        codes = known.codes
        method = METHODS[self.method]  # "progressive" gives the function of progressive.py
        defaults = getattr(method, "defaults", Defaults())
        n_machines = len(ova.positive_classes(len(self.classes_)))

        # `solve` is the Solver that self.solver names. With verbose=True, a bar counts the rounds.
        with self._working(n_machines * (1 + self.n_rounds)) as (solve, show_progress):
            training = self._set_up(defaults, X, known)
            rounds = ova.one_against_all(
                method,
                codes[training.rows],
                self.classes_,
                self.class_prior_,
                guesses=training.guesses,
                gram=training.K,
                weight=known.weight[training.rows],
                C=training.C,
                C_star=training.C_star,
                n_rounds=self.n_rounds,
                balance=self._is_balanced(defaults),
                solve=solve,
            )
            self._machines, decision = training.run(show_progress(rounds))

        self.transduction_ = self.classes_[np.where(codes >= 0, codes, ova.winners(decision))]
        self._keep_for_later(defaults, training.kept, known, decision)
        return self

    def _read_labels(self, X: Any, y: Any, sample_weight: Any, groups: Any) -> tuple[Any, Rows]:
        """Check the input. Returns X, and each row's class code or -1, weight and group."""
        y = labels.as_labels(y)
        X, weights = self._check_training(X, len(y), sample_weight)
        self.unlabeled_ = labels.settle_marker(y, self.unlabeled)
        is_labeled = ~labels.is_unlabeled(y, self.unlabeled_) & (weights > 0)
        self.classes_, codes = labels.encode(y, is_labeled)
        self.class_prior_ = labels.class_shares(self.class_prior, self.classes_, codes, weights)
        groups = np.full(len(y), -1) if groups is None else group_codes(groups, len(y))
        known = Rows(codes, weights.copy(), groups)
        return X, known if self.class_weight is None else weigh_classes(self, known)

    def _set_up(self, defaults: Defaults, X: Any, known: Rows) -> Any:
        """Settle the kernel matrix, the costs C and C*, and the rows to train on.

        With cvxpy, a given kernel and C, and few rows, that is `TextbookTraining` below.
        `TunedTraining` does the same job for every other case, and can wait until chapter 8.
        """
        if self.solver == "cvxpy-primal":
            raise ValueError("solver='cvxpy-primal' serves SVM and SVR. Use 'cvxpy-dual'.")
        name = "rbf" if self.kernel == "auto" else self.kernel  # where the learned kernel starts
        kernel = kernels.make_kernel(name, X, self.gamma, self.degree, self.coef0, known.weight)

        has_formula = self.kernel in kernels.FORMULAS and self.rank in ("auto", None)
        needs_tuning = not has_formula or self.C == "auto" or defaults.is_cautious
        training: TextbookTraining | TunedTraining
        if self.solver == "cvxpy-dual" and not needs_tuning and X.shape[0] <= MAX_TEXTBOOK_ROWS:
            C = float(self.C)
            usual = C * defaults.cost_ratio(known.codes, known.weight)
            C_star = usual if self.C_star == "auto" else float(self.C_star)
            training = TextbookTraining(kernel, X, C, C_star)
        else:
            training = TunedTraining(self, defaults, kernel, X, known)
        self.C_, self.C_star_, self.rank_ = training.C, training.C_star, training.rank
        self.training_rows_, self.kernel_weights_ = training.rows, training.kernel_weights
        return training

    def _is_balanced(self, defaults: Defaults) -> bool:
        if self.balance == "auto":
            return defaults.balance or self.class_prior is not None
        if defaults.needs_balance and not self.balance:
            raise ValueError(
                f"method={self.method!r} {defaults.needs_balance}, so it always holds the class "
                "shares. Leave balance at 'auto', or use another method."
            )
        return bool(self.balance)

    def _keep_for_later(self, defaults: Defaults, kept: KeptRows, known: Rows, f: Array) -> None:
        """Store what the baseline, the probabilities and the estimates need, if they are read."""
        self._diagnostics = Diagnostics(
            estimator=type(self),
            settings=self.get_params(deep=False),
            classes=self.classes_,
            class_prior=self.class_prior_,
            feature_names=getattr(self, "feature_names_in_", None),
            is_cautious=defaults.is_cautious,
            kept=kept,
            known=known,
            decision=f,
        )


class TextbookTraining:
    """All the rows, their whole kernel matrix K, and the costs as given."""

    def __init__(self, kernel: Any, X: Any, C: float, C_star: float) -> None:
        self.K = kernels.kernel_matrix(kernel, X)
        self.C, self.C_star = C, C_star
        self.rows = np.arange(X.shape[0])
        self.kept = KeptRows(kernel, self.rows, X.copy())  # predictions need the rows
        self.rank = self.guesses = None
        self.kernel_weights: dict[str, float] = {}

    def run(self, rounds: Iterable[Round]) -> tuple[Machines, Array]:
        """Run the rounds. Returns the machines, and their f at every row: (n, n_machines)."""
        history = list(rounds)
        a = np.column_stack([record.coef for record in history])
        b = np.array([record.intercept for record in history])
        # f(x) = sum_i a_i k(x_i, x) + b, after each round.
        machines = Machines(history, kernels.Expansion(self.kept.kernel, self.kept.X, a, b))
        last_rounds = {record.target: record for record in history}.values()
        decisions = [self.K @ last.coef + last.intercept for last in last_rounds]
        return machines, np.column_stack(decisions)
