"""What `compare` records of a fitted model on a draw. Only these see the pool's true labels."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import confusion_matrix

from tsvm_lib.experiments.draws import Draw


def pool_error(model: Any, draw: Draw) -> list[dict[str, Any]]:
    """The share of the pool that the model gets wrong."""
    X, truth = draw.data.X[draw.pool], draw.data.y[draw.pool]
    return [{"error": np.mean(model.predict(X) != truth)}]


def error_by_round(model: Any, draw: Draw) -> list[dict[str, Any]]:
    """A TSVM's error after each round. A loop that stops early keeps its last error."""
    truth = draw.data.y[draw.pool]
    errors = [np.mean(stage != truth) for stage in model.staged_predict(draw.data.X[draw.pool])]
    rounds_left = model.n_rounds + 1 - len(errors)
    errors += [errors[-1]] * rounds_left
    return [{"round": number, "error": error} for number, error in enumerate(errors)]


def credit(model: Any, draw: Draw) -> list[dict[str, Any]]:
    """A TSVM's error, its error before the loop and its baseline's, and `gain_` with the truth."""
    X, truth = draw.data.X[draw.pool], draw.data.y[draw.pool]
    errors = [np.mean(stage != truth) for stage in model.staged_predict(X)]
    baseline_error = np.mean(model.baseline_.predict(X) != truth)
    gain = model.gain_
    row = {
        "error": errors[-1],
        "round_0_error": errors[0],
        "baseline_error": baseline_error,
        "true_gain": baseline_error - errors[-1],
        "gain": gain.estimate,
        "verdict": gain.verdict,
        "gain_low": gain.low,
        "gain_high": gain.high,
    }
    return [row]


def audit_gain(fits: pd.DataFrame) -> pd.Series:
    """How well `gain_` told the truth, over rows of the measure `credit`."""
    truth, helped = fits["true_gain"], fits["verdict"] == "helped"
    return pd.Series(
        {
            "fits": len(fits),
            "true gain (points)": 100 * truth.mean(),
            "bias (points)": 100 * (fits["gain"] - truth).mean(),
            "coverage (%)": 100 * truth.between(fits["gain_low"], fits["gain_high"]).mean(),
            "said helped": helped.sum(),
            "falsely": (helped & (truth <= 0)).sum(),
        }
    )


def confusion(model: Any, draw: Draw) -> list[dict[str, Any]]:
    """How many pool rows of each true class are given each predicted class."""
    names = draw.data.classes
    predicted = model.predict(draw.data.X[draw.pool]).astype(int)
    counts = confusion_matrix(draw.data.y[draw.pool], predicted, labels=range(len(names)))
    return [
        {"true": names[i], "predicted": names[j], "count": count}
        for (i, j), count in np.ndenumerate(counts)
    ]
