"""Checks for sheet 14."""

import numpy as np
from numpy.random import Generator
from scipy.stats import beta
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tsvm_lib.coursework.checks.common import BY_HAND
from tsvm_lib.coursework.exercise import Answer, Numbers, Sheet, close, numbers, parts, require
from tsvm_lib.estimators.svm import SVM

sheet = Sheet("14_your_own_data")


def _rows_on_a_line(rng: Generator) -> Numbers:
    x = np.sort(rng.choice(np.arange(1, 10), size=4, replace=False))
    return {"x": x, "v": rng.integers(1, 5, size=4)}


@sheet.exercise("savings", given=_rows_on_a_line)
def _savings(answer: Answer, rng: Generator) -> None:
    x, v = _rows_on_a_line(rng).values()
    savings = numbers(answer(), "savings", 4)
    require(savings >= v * x**2 - BY_HAND, "A row saves at least its own weighted, squared term.")
    after = [v @ np.minimum(x**2, (x - new) ** 2) for new in x]
    require(
        close(v @ x**2 - savings, after, BY_HAND),
        "A saving is not the fall in F. Every row counts, and each keeps the nearer of its two "
        "labelled rows.",
    )


@sheet.exercise("encode_later")
def _encode_later(answer: Answer, rng: Generator) -> None:
    earlier, later = rng.exponential(size=(15, 3)), 2 + rng.exponential(size=(6, 3))

    def agrees() -> bool:
        encoder = make_pipeline(SimpleImputer(strategy="median"), StandardScaler()).fit(earlier)
        encoded = numbers(answer(earlier, later), "The encoded table", *later.shape)
        return close(encoded, encoder.transform(later))

    require(agrees(), "It fails with no gaps. Whose mean and standard deviation does it use?")
    earlier[rng.permutation(15)[:4], 0] = later[1, 0] = later[2, 1] = np.nan
    require(agrees(), "It fails with gaps. Whose median fills them, and before which step?")
    earlier[:, 2] = 3.0
    require(agrees(), "It fails on a column that was constant, which should only be centred.")


@sheet.exercise("checks_needed")
def _checks_needed(answer: Answer, rng: Generator) -> None:
    accuracy, delta = rng.uniform(0.8, 0.97), rng.uniform(0.02, 0.1)
    for n_wrong in (0, int(rng.integers(1, 5))):
        n = float(numbers(answer(accuracy, n_wrong, delta), "The number of checks"))
        require(n == round(n) and n > n_wrong, "Give a whole number, larger than n_wrong.")
        lower_ends = beta.ppf(delta, np.array([n - 1, n]) - n_wrong, n_wrong + 1)
        require(
            lower_ends[1] >= accuracy,
            f"Too few, with n_wrong = {n_wrong}. Count the outcomes with fewer mistakes too.",
        )
        require(not lower_ends[0] >= accuracy, f"With n_wrong = {n_wrong}, fewer checks would do.")


@sheet.exercise("stratified")
def _stratified(answer: Answer, rng: Generator) -> None:
    sizes, n_checked = rng.integers(1, 9, 3) * [900, 300, 100], rng.integers(10, 30, 3)
    n_right = (n_checked * np.array([0.95, 0.8, 0.5])).astype(int)
    estimate, spread = parts(answer(sizes, n_checked, n_right), "estimate", "standard error")
    # Each check stands for an equal part of its stratum, and the checks are independent.
    weight = np.repeat(sizes / sizes.sum() / n_checked, n_checked)
    outcomes = [np.arange(n) < k for n, k in zip(n_checked, n_right, strict=True)]
    require(
        close(numbers(estimate, "The estimate"), weight @ np.concatenate(outcomes)),
        "The estimate is off. A stratum counts by its share of the table, and not of the checks.",
    )
    variances = np.repeat([outcome.var() for outcome in outcomes], n_checked)
    require(
        close(numbers(spread, "The standard error") ** 2 / (weight**2 @ variances), 1),
        "The standard error is off. What does a constant factor do to a variance?",
    )


@sheet.exercise("unfair_labels", trials=1, explain=True)
def _unfair_labels(answer: Answer, rng: Generator) -> None:
    y = rng.permutation(np.repeat([-1.0, 1.0], 300))
    x = rng.normal(1.3 * y)
    known = np.isin(np.arange(600), numbers(answer(x, y), "The indices", 20))
    require(known.sum() == 20, "Give 20 different indices, from 0 to 599.")
    require(y[known].sum() == 0, "Label ten rows of each class.")

    def is_right(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        model = SVM(C=1, kernel="linear").fit(x[train, None], y[train])
        return model.predict(x[test, None]) == y[test]

    rows = np.flatnonzero(known)
    true = is_right(rows, np.flatnonzero(~known)).mean()
    claimed = np.mean([is_right(rows[rows != row], rows[rows == row]) for row in rows])
    found = f"Leave-one-out says {claimed:.0%}, and the accuracy on the other rows is {true:.0%}."
    require(true >= 0.85, f"{found} Some labels must hold the boundary in its place.")
    require(claimed <= 0.5, f"{found} Which rows does even the best boundary get wrong?")


sheet.on_paper()  # diminishing returns
sheet.on_paper()  # the error of the weighted class shares
