"""What the exercise sheets call: `given` for a student's own numbers, `check` for a verdict."""

from functools import partial
from typing import Any

from tsvm_lib.coursework.calls import attempt
from tsvm_lib.coursework.checks import SHEETS
from tsvm_lib.coursework.exercise import Exercise

EXERCISES = {e.number: e for sheet in SHEETS.values() for e in sheet.exercises}


def given(number: str, seed: int) -> tuple[Any, ...]:
    """Print and return the numbers that this seed gives to a pencil-and-paper exercise."""
    exercise = _find(number)
    if exercise.given is None:
        raise ValueError(f"Exercise {number} asks for a function, and has no numbers of its own.")
    values = exercise.given(exercise.generator(seed))
    for name, value in values.items():
        print(f"{name} =", str(value).replace("\n", "\n" + " " * (len(name) + 3)))
    return tuple(values.values())


def check(number: str, answer: Any, seed: int) -> None:
    """Print whether the answer passes, or a hint. A wrong answer does not stop the notebook."""
    hint = _find(number).grade(partial(attempt, answer), seed)
    print(f"✗ {number}: {hint}" if hint else f"✓ {number} passes.")


def _find(number: str) -> Exercise:
    if number not in EXERCISES:
        raise ValueError(f"There is no exercise {number!r}. Give its number as text, as in '1.2'.")
    return EXERCISES[number]
