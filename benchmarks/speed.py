"""Time the library beside its peers, check that the answers agree, and write a table and a plot.

python -m benchmarks.speed [SUITE ...] [--svmlight PATH] [--universvm PATH] [--out DIR]
"""

import argparse
import os
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from sklearn import svm

from benchmarks import commands, inputs, peers
from benchmarks.inputs import curve, documents, generated, table, two_classes
from tsvm_lib import SVM, SVR, TSVM, hide_labels
from tsvm_lib.kernels import make_kernel
from tsvm_lib.transduction.cccp import RAMP

Rows = Iterator[dict[str, Any]]
CACHE = 2048
MAX_DIFFERENCE = 0.05  # in decision values, between two answers that each meet tol=1e-3


def timed(work: Callable[[], Any], budget: float = 1.5) -> tuple[float, Any]:
    """The best of as many runs as fit in `budget` seconds, and the result."""
    time.sleep(0.2)  # lets the previous library's threads stop spinning
    times: list[float] = []
    while sum(times) < budget and len(times) < 200:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def race(case: str, X: Any, y: Any, ours: Any, rivals: dict[str, tuple[Any, Any]]) -> Rows:
    """Fit ours and each rival, which comes with X in the form that suits it best."""

    def values(model: Any, rows: Any) -> np.ndarray:
        return getattr(model, "decision_function", model.predict)(rows[:2000])

    seconds, ours = timed(partial(ours.fit, X, y))
    for peer, (model, rows) in rivals.items():
        peer_seconds, model = timed(partial(model.fit, rows, y))
        gaps = np.abs(values(ours, X) - values(model, rows))
        # With several classes the values are votes, and one flips where a machine is near 0.
        difference = gaps.max() if gaps.ndim == 1 else np.quantile(gaps, 0.995)
        yield {
            "case": case,
            "peer": peer,
            "seconds": seconds,
            "peer_seconds": peer_seconds,
            "agrees": bool(difference < MAX_DIFFERENCE),
            "note": f"values differ by {difference:.1e}",
        }


def shape(name: str, X: Any) -> str:
    return f"{name} {X.shape[0]:,} x {X.shape[1]:,}"


def fit(args: argparse.Namespace) -> Rows:
    cases = [
        ("magic", table("magic", 1500), 1),
        ("g241c", table("g241c"), 10),
        ("spambase", table("spambase"), 10),
        ("satimage", two_classes("satimage"), 10),
        ("pendigits", two_classes("pendigits"), 10),
        ("magic", table("magic"), 1),
        ("magic", table("magic"), 10),
        ("shuttle", table("shuttle", 20_000), 10),
        ("generated", generated(6000, 500), 1),
        ("generated", generated(20_000, 100), 1),
    ]
    for name, (X, y), C in cases:
        settings = {"C": C, "gamma": make_kernel("rbf", X).gamma, "cache_size": CACHE}
        rivals = {"SVC": (svm.SVC(**settings), X)}
        if find_spec("sklearnex"):
            from sklearnex.svm import SVC

            rivals["intelex"] = SVC(**settings), X.astype(np.float32)
        yield from race(f"{shape(name, X)}, C={C}", X, y, SVM(**settings), rivals)


def small(args: argparse.Namespace) -> Rows:
    for name, n_rows in [("magic", 50), ("sonar", 50), ("sonar", 200), ("wdbc", 500)]:
        X, y = table(name, n_rows)
        yield from race(shape(name, X), X, y, SVM(), {"SVC": (svm.SVC(), X)})


def other_kernels(args: argparse.Namespace) -> Rows:
    """The sigmoid kernel is left out: its dual has many local optima, so answers need not agree."""
    for kernel, n_rows in product(("linear", "poly", "precomputed"), (500, 5000)):
        X, y = two_classes("satimage", n_rows)
        case = f"{kernel}, {shape('satimage', X)}"
        X = make_kernel("rbf", X)(X) if kernel == "precomputed" else X
        rival = {"SVC": (svm.SVC(kernel=kernel, cache_size=CACHE), X)}
        yield from race(case, X, y, SVM(kernel=kernel), rival)


def predict(args: argparse.Namespace) -> Rows:
    for n_features in (10, 100):
        X, y = generated(103_000, n_features)
        models = (model.fit(X[:3000], y[:3000]) for model in (SVM(), svm.SVC()))
        (seconds, ours), (peer_seconds, theirs) = (
            timed(partial(model.predict, X[3000:])) for model in models
        )
        same = np.mean(ours == theirs)
        yield {
            "case": shape("generated", X[3000:]),
            "peer": "SVC",
            "seconds": seconds,
            "peer_seconds": peer_seconds,
            "agrees": bool(same > 0.999),
            "note": f"{same:.3%} the same",
        }


def regression(args: argparse.Namespace) -> Rows:
    X, y = table("concrete")
    for name, (rows, targets) in [("concrete", (X, y / y.std())), ("curve", curve(8000))]:
        for ours, theirs in [(SVR(C=3), svm.SVR(C=3)), (SVR(C=3, nu=0.5), svm.NuSVR(C=3))]:
            peer = type(theirs).__name__
            rival = {peer: (theirs.set_params(cache_size=CACHE), rows)}
            yield from race(f"{shape(name, rows)}, {peer}", rows, targets, ours, rival)


def multiclass(args: argparse.Namespace) -> Rows:
    for name in ("vehicle", "satimage", "pendigits"):
        X, y = table(name)
        rival = {"SVC": (svm.SVC(C=10, cache_size=CACHE), X)}
        yield from race(shape(name, X), X, y, SVM(C=10), rival)


def sparse_rbf(args: argparse.Namespace) -> Rows:
    for name, (X, y) in [("Text", table("Text")), ("documents", documents(6000))]:
        yield from race(shape(name, X), X, y, SVM(), {"SVC": (svm.SVC(cache_size=CACHE), X)})


def transductive(method: str, program: Path | None, largest: int) -> Rows:
    """Local minima differ, so two TSVMs agree if ours labels the pool about as well or better."""
    cases = [(name, table(name)) for name in ("g241c", "Digit1", "USPS")]
    cases += [("magic", table("magic", 100 + n)) for n in (2000, 8000) if n <= largest]
    for name, (X, y) in cases:
        partial_y = hide_labels(y, 100)
        pool, gamma = np.isnan(partial_y), make_kernel("rbf", X).gamma
        model = TSVM() if method == "auto" else TSVM(method, "rbf", C=10, C_star=10, gamma=gamma)
        seconds, model = timed(partial(model.fit, X, partial_y))
        error = np.mean(model.transduction_[pool] != y[pool])
        row = {"case": shape(name, X), "seconds": seconds, "note": f"error {error:.1%}"}
        if program is not None:
            peer = "SVMlight" if method == "switching" else "UniverSVM"
            run = peers.svmlight if peer == "SVMlight" else partial(peers.universvm, ramp=RAMP)
            peer_seconds, labels = run(program, X, partial_y, 10, gamma)
            peer_error = np.mean(labels != y[pool])
            row["note"] += f" against {peer_error:.1%}"
            row |= {"peer": peer, "peer_seconds": peer_seconds, "agrees": error < peer_error + 0.03}
        yield row


def scale(args: argparse.Namespace) -> Rows:
    """Each fit gets a process of its own, so that its peak memory can be read."""
    methods = ("auto", "progressive", "switching", "cccp")
    for kind, sizes in [("table", (100_000, 1_000_000)), ("text", (10_000, 100_000))]:
        for method, n_rows in ((method, n_rows) for method in methods for n_rows in sizes):
            command = [sys.executable, "-m", "benchmarks.scale", kind, method, str(n_rows)]
            seconds, note = subprocess.check_output(command, text=True).strip().split(" ", 1)
            yield {"case": f"{method}, {kind} {n_rows:,}", "seconds": float(seconds), "note": note}


def low_rank(args: argparse.Namespace) -> Rows:
    """What a low rank costs in accuracy, on problems small enough to solve exactly too."""
    cases = [("magic", table("magic", 8000)), ("spambase", table("spambase"))]
    for name, (X, y) in [*cases, ("generated", generated(8000, 20))]:
        for method, rank in product(("switching", "cccp"), (None, 512, 200)):
            start, errors = time.perf_counter(), []
            for seed in range(3):
                model = TSVM(method, "rbf", rank=rank).fit(X, hide_labels(y, 100, seed))
                errors.append(np.mean(model.transduction_ != y))
            yield {
                "case": f"{shape(name, X)}, {method}, rank {rank or 'exact'}",
                "seconds": (time.perf_counter() - start) / 3,
                "note": f"error {np.mean(errors):.1%}",
            }


def start_up(args: argparse.Namespace) -> Rows:
    def python(code: str) -> float:
        return timed(partial(subprocess.run, [sys.executable, "-c", code], check=True), 4)[0]

    with TemporaryDirectory() as empty:
        code = "from tsvm_lib import SVM; SVM().fit([[0], [1]], [0, 1])"
        start = time.perf_counter()
        environment = os.environ | {"NUMBA_CACHE_DIR": empty}
        subprocess.run([sys.executable, "-c", code], check=True, env=environment)
        yield {"case": "import, compile and first fit", "seconds": time.perf_counter() - start}
    use = ".fit([[0], [1]], [0, 1])"
    for case, tail in [("import", ""), ("import and first fit", use)]:
        yield {
            "case": case,
            "peer": "SVC",
            "seconds": python(f"from tsvm_lib import SVM; SVM(){tail}"),
            "peer_seconds": python(f"from sklearn.svm import SVC; SVC(){tail}"),
        }


SUITES: dict[str, Callable[[argparse.Namespace], Rows]] = {
    "scale": scale,  # first, since a child inherits this process's peak memory
    "fit": fit,
    "small": small,
    "kernels": other_kernels,
    "predict": predict,
    "regression": regression,
    "multiclass": multiclass,
    "sparse": sparse_rbf,
    "switching": lambda args: transductive("switching", args.svmlight, 2000),
    "cccp": lambda args: transductive("cccp", args.universvm, 8000),
    "default": lambda args: transductive("auto", args.universvm, 8000),
    "low-rank": low_rank,
    "start": start_up,
    "label": lambda args: commands.label(),
    "commands": lambda args: commands.others(),
}


def draw(results: pd.DataFrame, path: Path) -> None:
    import matplotlib.pyplot as plt
    import seaborn as sns

    from tsvm_lib.plots import use_style

    use_style()
    figure, ax = plt.subplots(figsize=(8, 1.5 + 0.4 * results.suite.nunique()), layout="tight")
    sns.stripplot(results, x="speed_up", y="suite", log_scale=True, jitter=False, alpha=0.7, ax=ax)
    ax.axvline(1, color="grey", linestyle=":")
    ax.xaxis.set_major_formatter("{x:g}x")
    ax.set(xlabel="times as fast as the fastest peer (one dot an input)", ylabel="")
    figure.savefig(path, dpi=110)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(SUITES))
    parser.add_argument("--svmlight", type=Path, help="the path of SVMlight's svm_learn")
    parser.add_argument("--universvm", type=Path, help="the path of UniverSVM's program")
    parser.add_argument("--out", type=Path, default=Path("runs/benchmarks"))
    args = parser.parse_args()
    if unknown := set(args.suites) - set(SUITES):
        parser.error(f"unknown suite {unknown.pop()!r}; choose from {', '.join(SUITES)}")
    warnings.simplefilter("ignore", FutureWarning)  # the peers' deprecations

    X, y = inputs.generated(1000, 10)
    TSVM().fit(X, hide_labels(y, 600))  # compiles, or loads, the loops before anything is timed
    rows = []
    for suite in (name for name in SUITES if name in (args.suites or SUITES)):
        for row in SUITES[suite](args):
            rows.append({"suite": suite} | row)
            print(
                *(f"{v:.3g}" if isinstance(v, float) else v for v in rows[-1].values()), sep=" | "
            )
    columns = ["suite", "case", "peer", "seconds", "peer_seconds", "agrees", "note"]
    results = pd.DataFrame(rows, columns=columns)
    results["speed_up"] = results.peer_seconds / results.seconds
    args.out.mkdir(parents=True, exist_ok=True)
    results.to_csv(args.out / "speed.csv", index=False)

    raced = results.dropna(subset="speed_up")
    hardest = raced.loc[raced.groupby(["suite", "case"], sort=False).speed_up.idxmin()]
    if len(hardest):
        by_suite = hardest.groupby("suite", sort=False).speed_up
        print(by_suite.agg(mean=lambda v: np.exp(np.log(v).mean()), least="min").round(2))
        draw(hardest, args.out / "speed.png")
    if (wrong := results[results.agrees.eq(False)]).size:
        print("These answers disagree:", wrong[["suite", "case", "peer", "note"]], sep="\n")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
