"""What each part of the default is worth: the change in error, in points, when it is left out.

    python -m benchmarks.ablation [--draws N]

The rows are studied once a draw. Candidates and vote terms are judged by the averaged ridge scores,
which need no new fit. The safeguards are judged by running the loop again on the same kernel.
"""

import argparse
from copy import copy
from dataclasses import replace
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.accuracy import show
from benchmarks.suites import SUITES, Case
from tsvm_lib import TSVM
from tsvm_lib._support import Array
from tsvm_lib.estimators import tuned
from tsvm_lib.transduction import guarded
from tsvm_lib.transduction.one_against_all import winners
from tsvm_lib.tuning import label_shift, leave_one_out, study, vote

USED = ("real", "published100", "published10", "tables", "generated", "shifted", "scene")
MAX_ROWS_FOR_RBF = 2000  # that loop trains on every row, which is slow on the scene
# A part, and the setting that switches it off.
VOTE_TERMS = {
    "the vote's separation": (vote, "SEPARATION_FACTOR", 0),
    "the vote's squared error": (vote, "ERROR_FACTOR", 0),
    "silencing the vote": (vote, "LOSS_ALLOWANCE", np.inf),
}
SAFEGUARDS = {
    "the pull to the labels' shares": (guarded, "PRIOR_STRENGTH", 0),
    "the interval for the mean f": (guarded, "INTERVAL_WIDTH", 100),
    "starting from the search's guess": (tuned, "expected_labels", lambda evidence: None),
    "the short step": (guarded, "STEP", 1),
    "a lighter pool under shift": (label_shift, "SHORTFALL_POWER", 0),
    "moving the intercepts": (label_shift.LabelShift, "offsets", lambda self, slope: 0.0),
}


def changes(case: Case) -> dict[str, float]:
    scored = np.isnan(case.given) & (case.y >= 0)
    studies: list[study.Study] = []

    def study_once(*arguments: Any) -> study.Study:
        studies[:] = studies or [study.make_study(*arguments)]
        return studies[0]

    def loop_error() -> float:
        with patch.object(tuned, "make_study", study_once):
            return np.mean((TSVM().fit(case.X, case.given).transduction_ != case.y)[scored])

    def rbf_error() -> float:
        model = TSVM(kernel="rbf").fit(case.X, case.given)
        return np.mean((model.transduction_ != case.y)[scored])

    average, seen = study._average, []

    def remember(*arguments: Any) -> Any:
        seen.append(arguments)
        return average(*arguments)

    with patch.object(study, "_average", remember):
        usual = loop_error()
    results = {}
    for name, setting in SAFEGUARDS.items():
        with patch.object(*setting):
            results[name] = loop_error() - usual

    if len(case.y) <= MAX_ROWS_FOR_RBF:
        usual = rbf_error()
        with patch.object(guarded, "INTERVAL_WIDTH", 100):
            results['the interval, with kernel="rbf"'] = rbf_error() - usual

    search, candidates, absent, share = seen[0]
    truth = case.y[studies[0].sample.rows[search.pool]]

    def ridge_error(search: leave_one_out.LeaveOneOutSearch, candidates: list[Any]) -> float:
        scores: Array = study._average(search, candidates, absent, share).pool_scores
        return np.mean((winners(scores) != truth)[truth >= 0])

    usual = ridge_error(search, candidates)
    for left_out in candidates:
        others = [replace(c, odds=0) if c is left_out else c for c in candidates]
        results[left_out.name] = ridge_error(search, others) - usual
    scores = [search.pool_scores(*pair) for pair in zip(search.kernels, search.coefs, strict=True)]
    for name, setting in VOTE_TERMS.items():
        with patch.object(*setting):
            changed = copy(search)
            changed.votes = np.array(
                [[vote.pool_vote(f, search.pool_row_shares) for f in path] for path in scores]
            )
            results[name] = ridge_error(changed, candidates) - usual
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--draws", type=int, default=3, help="of each problem; default: 3")
    n_draws = parser.parse_args().draws
    columns = {}
    for suite in USED:
        cases = SUITES[suite](n_draws=1 if suite == "scene" else n_draws)  # the scene is slow
        rows = Parallel(n_jobs=-1)(delayed(changes)(case) for case in cases)
        columns[suite] = 100 * pd.DataFrame(rows).fillna(0).mean()
    show("Change in the mean error (points) without each part", pd.DataFrame(columns))


if __name__ == "__main__":
    main()
