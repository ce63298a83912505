"""Did the pool help? An estimate from the rows on which the two models disagree."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np
from scipy.special import betaincinv

from tsvm_lib._support import Array
from tsvm_lib.tuning.leave_one_out import TRUST

CONFIDENCE = 0.9


@dataclass(frozen=True)
class Gain:
    """The baseline's error less the model's, as a share of the pool, with a 90% interval.

    disagreement : the share of the pool that they label differently, which bounds the gain.
    """

    estimate: float
    low: float
    high: float
    disagreement: float

    @property
    def verdict(self) -> str:
        return "helped" if self.low > 0 else "hurt" if self.high < 0 else "unclear"


def estimate_gain(disagreement: float, model: Array, baseline: Array, truth: Array) -> Gain:
    """gain = disagreement * (2p - 1), where p is the chance that the model wins a dispute.

    The pool gives the first factor exactly. Held-out predictions of labelled rows give a Beta
    posterior for p. A dispute in which both are wrong is half a win.
    """
    wins, losses = (np.sum(x & ~y) for x, y in permutations((model == truth, baseline == truth)))
    draws = np.sum(model != baseline) - wins - losses
    a, b = (0.5 + TRUST * (count + draws / 2) for count in (wins, losses))  # Jeffreys's prior
    tail = (1 - CONFIDENCE) / 2
    chances = a / (a + b), betaincinv(a, b, tail), betaincinv(a, b, 1 - tail)
    estimate, low, high = (float(disagreement * (2 * p - 1)) for p in chances)
    return Gain(estimate, low, high, float(disagreement))
