"""Transductive methods. Each takes a Task and yields its rounds after the supervised one."""

from tsvm_lib.transduction import cccp, guarded, progressive, switching
from tsvm_lib.transduction.defaults import Defaults, Method
from tsvm_lib.transduction.task import Round, Task

__all__ = ["METHODS", "Defaults", "Method", "Round", "Task"]

METHODS: dict[str, Method] = {
    "auto": guarded.guarded,
    "progressive": progressive.progressive,
    "switching": switching.switching,
    "cccp": cccp.cccp,
}
