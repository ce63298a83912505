"""One call of a student's answer. Only plain numbers come back, so that a check can run in
another process than the answer, and gives the same verdict there."""

import copy
import json
import pickle
import traceback
from collections.abc import Mapping
from typing import Any

import numpy as np

MAX_NUMBERS = 1_000_000  # a reply travels as JSON, and no exercise needs so many
MAX_HINT_LENGTH = 300  # characters: an error's message may quote a whole array
NOTHING = "Not answered yet, or the result is None: a missing `return`, or a solver that failed."

Reply = dict[str, Any]  # {"value": numbers in nested lists} or {"hint": what went wrong}


def attempt(answer: Any, arguments: tuple[Any, ...]) -> Reply:
    """The answer's value; a function is called, on copies that it cannot spoil for the check."""
    try:
        value = answer(*copy.deepcopy(arguments)) if callable(answer) else answer
    except (Exception, SystemExit) as error:
        where = traceback.extract_tb(error.__traceback__)[1:2]  # the student's own line
        line = f" at `{where[0].line}`" if where and where[0].line else ""
        hint = f"Your code raised {type(error).__name__}{line}: {error}"
        return {"hint": hint[:MAX_HINT_LENGTH]}
    if value is Ellipsis:
        return {"hint": "Not answered yet."}
    if value is None:
        return {"hint": NOTHING}
    several = isinstance(value, tuple | list)
    try:
        parts = [np.asarray(part, float) for part in (value if several else [value])]
    except (TypeError, ValueError, OverflowError):
        return {"hint": "Give numbers or NumPy arrays. For a cvxpy variable, give its `.value`."}
    if sum(part.size for part in parts) > MAX_NUMBERS:
        return {"hint": f"The answer holds more than {MAX_NUMBERS:,} numbers."}
    lists = [part.tolist() for part in parts]
    return {"value": lists if several else lists[0]}


def serve(namespace: Mapping[str, Any], name: str, arguments: bytes) -> str:
    """`attempt`, inside the kernel that runs a submission."""
    if name not in namespace:
        return json.dumps({"hint": f"The notebook does not define `{name}`."})
    return json.dumps(attempt(namespace[name], pickle.loads(arguments)))
