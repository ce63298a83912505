"""How a method states its own defaults and needs, in its own file."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from tsvm_lib._support import Array
from tsvm_lib.transduction.task import Round, Task

Method = Callable[[Task], Iterator[Round]]
M = TypeVar("M", bound=Method)


def equal_weight(codes: Array, weights: Array) -> float:
    """The C* / C at which the whole pool weighs as much as the labelled examples; at most 1.

    codes, weights : (n,), each example's class, or -1 in the pool, and its sample weight.
    """
    labeled, pool = weights[codes >= 0].sum(), weights[codes < 0].sum()
    return labeled / max(pool, labeled)


@dataclass(frozen=True)
class Defaults:
    """Decorates a method, as in `@Defaults(balance=True)`. A method without it has these values.

    cost_ratio : gives C* / C for C_star="auto", from the arguments of `equal_weight`.
    balance : what balance="auto" means without a class prior.
    needs_balance : if it cannot run with balance=False, the reason, which the error gives.
    trains_on_few : only a few unlabelled examples ever enter training, so that the exact kernel
        serves a pool of any size.
    is_cautious : the pool pulls no harder for being large, and the answer stays near the SVM's.
        Then a sample of the pool is enough, and the gain is mostly that of the kernel.
    """

    cost_ratio: Callable[[Array, Array], float] = equal_weight
    balance: bool = False
    needs_balance: str = ""
    trains_on_few: bool = False
    is_cautious: bool = False

    def __call__(self, method: M) -> M:
        vars(method)["defaults"] = self
        return method
