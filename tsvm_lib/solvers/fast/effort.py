"""How much work a solver has done, and may still do."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass
class Effort:
    """A budget of `limit` steps, which the stages of one solve share."""

    limit: int
    report: Callable[[float], None] | None = None  # hears the violation after each batch of steps
    steps: int = 0
    near_rounding: bool = False  # float64 may be too coarse for the tolerance

    @property
    def left(self) -> int:
        return max(self.limit - self.steps, 0)

    def spend(self, steps: int, violation: float) -> None:
        self.steps += steps
        if self.report is not None:
            self.report(violation)
