"""One large fit, for `benchmarks.speed`: prints its seconds, peak memory and error."""

import resource
import sys
import time

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from benchmarks.inputs import documents, generated
from tsvm_lib import TSVM, hide_labels


def main(kind: str, method: str, n_rows: int) -> None:
    # Every size is the start of one problem, with the same labelled rows.
    X, y = generated(1_000_000, 20) if kind == "table" else documents(100_000)
    X, y = X[:n_rows], y[:n_rows]
    kernel = "linear" if kind == "text" else "auto" if method == "auto" else "rbf"
    partial = np.r_[hide_labels(y[:10_000], 100), np.full(n_rows - 10_000, np.nan)]
    TSVM(method, kernel).fit(X[:1000], hide_labels(y[:1000], 100))  # loads the compiled loops
    start = time.perf_counter()
    model = TSVM(method, kernel).fit(X, partial)
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    gigabytes = peak / (2**30 if sys.platform == "darwin" else 2**20)
    error, baseline = (np.mean(p != y) for p in (model.transduction_, model.baseline_.predict(X)))
    said = f"{gigabytes:.2f} GB, rank {model.rank_}, error {error:.1%}, SVM {baseline:.1%}"
    if kernel == "auto":  # what a user would call instead
        start, known = time.perf_counter(), ~np.isnan(partial)
        forest = RandomForestClassifier(random_state=0).fit(X[known], y[known])
        error = np.mean(forest.predict_proba(X).argmax(axis=1) != y)
        said += f", forest {error:.1%} in {time.perf_counter() - start:.1f} s"
    print(seconds, said)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]))
