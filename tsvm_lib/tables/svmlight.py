"""Read svmlight text: on each line a label, and then index:value for each feature."""

import io
import re
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from tsvm_lib.tables.cells import NUMBER, parse_numbers
from tsvm_lib.tables.table import Table, check_size

# Comments, then one label or more, then the first feature.
SVMLIGHT_START = re.compile(r"(?:\s|#.*+)*+(?:[-+.,?\deEna]++\s++)++(?:qid|\d+):[^\s:]++(?!:)")
_PAIRS = "(?:[0-9]{1,15}:[^ \t:]+(?:[ \t]+|$))*"


def read_svmlight(path: Path, text: str) -> Table:
    every_line = pd.Series(dict(enumerate(io.StringIO(text, None), start=1))).str.strip()
    lines = every_line[every_line.str.match("[^#]")]
    labels = lines.str.replace("[ \t#].*", "", regex=True)
    features = lines.str.replace("^[^ \t#]*[ \t]*", "", regex=True)
    refuse = partial(_refuse, lines.index)
    refuse(labels.str.contains(","), "has several labels, where one is needed")
    refuse(~labels.str.fullmatch(rf"{NUMBER['.']}|\?|nan"), "does not start with a label")
    matrix = _matrix(features)
    cells = pd.DataFrame({"label": labels, "features": features})
    notes = [f"Dropped {n} empty or comment lines."] if (n := len(every_line) - len(lines)) else []
    return Table(path, cells, list(cells), notes, encoding="utf-8", newline="\n", matrix=matrix)


def restore_matrix(table: Table) -> None:
    """svmlight text is written back as a table, which the next round must read in the same way."""
    own = [name for name in table.cells if not table.is_earlier_output(name)]
    if table.matrix is None and own == ["label", "features"] and table.earlier.columns:
        pairs = _pairs(table.cells["features"])
        if pairs.str.fullmatch(_PAIRS).all() and (pairs != "").any():
            table.matrix = _matrix(table.cells["features"])


def _pairs(features: pd.Series) -> pd.Series:
    return features.str.replace("^qid:[0-9]+|#.*", "", regex=True).str.strip()


def _refuse(lines: pd.Index, at_fault: pd.Series | np.ndarray, cause: str) -> None:
    if len(numbers := lines[at_fault]):
        raise ValueError(f"Line {numbers[0]} of the svmlight text {cause}")


def _matrix(lines: pd.Series) -> sparse.csr_matrix:
    """From what follows the label on each line."""
    pairs, refuse = _pairs(lines), partial(_refuse, lines.index)
    refuse(~pairs.str.fullmatch(_PAIRS), "is not all index:value")
    words = pc.ascii_split_whitespace(pa.array(pairs.mask(pairs == "").str.replace(":", " ")))
    rows = pc.list_parent_indices(words).to_numpy()[::2]
    numbers = parse_numbers(pd.Series(pc.list_flatten(words), dtype="str")).to_numpy()
    columns, values = numbers[::2].astype(int), numbers[1::2]
    refuse(rows[np.isnan(values)], "has a feature that is not a finite number")
    if np.array_equal(np.diff(np.sort(values[columns == 0])), np.ones(max(len(lines) - 1, 1))):
        refuse(rows, "has a serial number in 0:, so the file holds a kernel matrix, not features")
    columns -= min(columns.min(), 1)  # indices start at 1, unless one is 0
    check_size(features=columns.max() + 1)
    matrix = sparse.csr_matrix((values, (rows, columns)), (len(lines), columns.max() + 1))
    refuse(np.diff(matrix.indptr) < np.bincount(rows, minlength=len(lines)), "repeats an index")
    return matrix
