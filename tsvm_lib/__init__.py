"""Support vector machines and transductive SVMs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tsvm_lib.estimators.svm import SVM, SVR
    from tsvm_lib.estimators.tsvm import TSVM
    from tsvm_lib.kernels.structured import SpectrumKernel, WeisfeilerLehmanKernel
    from tsvm_lib.model_selection import PartlyLabeledKFold, hide_labels

__version__ = "0.2.0"
__all__ = [
    "SVM",
    "SVR",
    "TSVM",
    "PartlyLabeledKFold",
    "SpectrumKernel",
    "WeisfeilerLehmanKernel",
    "hide_labels",
]
_HOMES = {
    "SVM": "estimators.svm",
    "SVR": "estimators.svm",
    "TSVM": "estimators.tsvm",
    "PartlyLabeledKFold": "model_selection",
    "hide_labels": "model_selection",
    "SpectrumKernel": "kernels.structured",
    "WeisfeilerLehmanKernel": "kernels.structured",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line starts without scikit-learn and numba."""
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*globals(), *__all__]
