"""Read a grid file, and check all of it."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from tsvm_lib.cli.catalog import Notebook, find_notebook
from tsvm_lib.cli.parameters import YAML_ERRORS, suggestion

MAX_RUNS = 100_000  # a grid multiplies, and a larger one is most likely a mistake
MAX_BYTES = 1_000_000  # a larger file is no grid, and YAML is slow to parse
PLOT_KEYS = ("x", "y", "hue", "col", "row")


@dataclass(frozen=True)
class Setting:
    """One parameter's value, and how tables show it: a path stays as the grid wrote it."""

    value: Any
    shown: str


@dataclass(frozen=True)
class Grid:
    notebook: Notebook
    axes: dict[str, list[Setting]]
    plots: list[dict[str, str]]

    def combinations(self) -> list[dict[str, Setting]]:
        """In the file's order, with the last parameter changing fastest."""
        products = itertools.product(*self.axes.values())
        return [dict(zip(self.axes, settings, strict=True)) for settings in products]


class _TextLoader(yaml.BaseLoader):
    """Leaves every scalar as text, since YAML's own guesses (`1e-3`, `no`, `010`) are wrong here.

    Each parameter's default then decides its type.
    """

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        _refuse_repeats((key.value for key, _ in node.value), "the key")
        return mapping


def read_grid(path: Path) -> Grid:
    """Paths in the file are taken from the file's own folder."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"a grid file may have at most {MAX_BYTES:,} bytes")
        with path.open("rb") as file:
            return _build(yaml.load(file, _TextLoader), path.parent)
    except YAML_ERRORS as error:
        raise ValueError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _build(content: Any, folder: Path) -> Grid:
    _check_keys(content, "the file", ("notebook", "grid", "plots"), required=("notebook", "grid"))
    if not isinstance(content["notebook"], str):
        raise ValueError("`notebook` takes one name, number or path")
    notebook = find_notebook(content["notebook"], folder)
    if missing := notebook.missing():
        raise ValueError(f"{notebook.name} {missing}")
    if not isinstance(content["grid"], dict) or not content["grid"]:
        raise ValueError("`grid` takes parameters with their values, such as `seed: [1, 2]`")
    listed = {name: v if isinstance(v, list) else [v] for name, v in content["grid"].items()}
    if (size := math.prod(map(len, listed.values()))) > MAX_RUNS:
        raise ValueError(f"the grid has {size:,} combinations, and the limit is {MAX_RUNS:,}")
    axes = {name: _axis(notebook, name, given, folder) for name, given in listed.items()}
    return Grid(notebook, axes, _plots(content.get("plots", [])))


def _axis(notebook: Notebook, name: str, given: list[Any], folder: Path) -> list[Setting]:
    if not given:
        raise ValueError(f"{name} has no values")
    values = [notebook.check(name, text, folder) for text in given]
    _refuse_repeats(map(str, values), f"the {name}")
    return [
        Setting(value, text if isinstance(value, Path) else str(value))
        for value, text in zip(values, given, strict=True)
    ]


def _plots(plots: Any) -> list[dict[str, str]]:
    if not isinstance(plots, list):
        raise ValueError("`plots` takes a list, such as `- {x: dataset, y: error}`")
    for plot in plots:
        _check_keys(plot, "a plot", PLOT_KEYS, required=("x", "y"))
        if not all(isinstance(column, str) for column in plot.values()):
            raise ValueError("each key of a plot takes one column's name")
    return plots


def _check_keys(content: Any, what: str, valid: tuple[str, ...], required: tuple[str, ...]) -> None:
    keys = content if isinstance(content, dict) else {}
    for key in keys:
        if key not in valid:
            raise ValueError(f"{what} has an unknown key {key!r}. {suggestion(key, valid)}")
    if not all(key in keys for key in required):
        raise ValueError(f"{what} needs the keys {' and '.join(required)}")


def _refuse_repeats(words: Iterable[str], what: str) -> None:
    seen = set()
    for word in words:
        if word in seen:
            raise ValueError(f"{what} {word!r} is given twice")
        seen.add(word)
