"""`tsvm label`: write a partly labelled table back with a label for every row."""

from __future__ import annotations

import argparse
import pickle
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from tsvm_lib.cli.files import check_writable, save_file, text_bytes

if TYPE_CHECKING:
    import pandas as pd

    from tsvm_lib.tables.labelling import Labelling

ROLE_HELP = {
    "numeric": "read these columns as numbers",
    "categorical": "read these columns as categories",
    "text": "read these columns as free text",
    "ignore": "leave these columns out",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("table", type=Path, metavar="TABLE", help="CSV, TSV, xlsx, Parquet or svmlight text")
    add("--target", metavar="COLUMN", help="the column of labels (default: the last)")
    add("--out", type=Path, required=True, metavar="FILE", help=".csv, .tsv, .xlsx or .parquet")
    add("--report", type=Path, metavar="FILE.html", help="also write a page with figures")
    add("--next", type=int, default=10, metavar="N", help="rows to suggest (default: 10)")

    add = parser.add_argument_group("columns").add_argument
    for role, text in ROLE_HELP.items():
        add(f"--{role}", nargs="+", action="extend", default=[], metavar="COLUMN", help=text)
    add("--unlabelled", "--unlabeled", metavar="MARK", help="one more label that means no label")

    add = parser.add_argument_group("reading, where the file leaves a doubt").add_argument
    add("--sheet", metavar="NAME", help="the workbook's sheet (default: the one with the target)")
    add("--header-row", type=int, metavar="N", help="the row of column names, counted from 1")
    add("--encoding", metavar="NAME", help="such as cp1250 or shift_jis")
    add("--delimiter", metavar="CHARACTER", help="the separator between cells; `tab` for a tab")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    add("--quotes", choices=["csv", "text"], help="whether quotes wrap cells, or are part of them")
    add("--date-order", choices=["dmy", "mdy", "ymd"], help="how to read 03/04/05")
    add("--letter-case", choices=["keep", "ignore"], help="whether AA and Aa are different values")


def run(args: argparse.Namespace) -> int:
    from tsvm_lib.tables import read_table
    from tsvm_lib.tables.labelling import label_table
    from tsvm_lib.tables.writing import check_format, render_table

    _check_paths(args.table, args.out, args.report)
    table = read_table(
        args.table,
        args.target,
        sheet=args.sheet,
        header_row=args.header_row,
        encoding=args.encoding,
        delimiter="\t" if args.delimiter in ("tab", "\\t") else args.delimiter,
        quotes=args.quotes,
        decimal=args.decimal,
        date_order=args.date_order,
        letter_case=args.letter_case,
    )
    suffix = args.out.suffix.lower()
    check_format(table, suffix)
    result = label_table(
        table,
        args.target,
        roles=_roles(args),
        unlabelled=args.unlabelled,
        verbose=sys.stderr.isatty(),
    )
    content, notes = render_table(table, result.rows, suffix)
    saved = [save_file(args.out, content)]
    _print_summary(result, notes, args.next)
    print(f"\nWrote {saved[0]}")
    if args.report:
        saved.append(save_file(args.report, text_bytes(_report(result, args.next))))
        print(f"Wrote {saved[1]}")
    return 0 if set(saved) <= {args.out, args.report} else 2


def _roles(args: argparse.Namespace) -> dict[str, str]:
    roles: dict[str, str] = {}
    for role in ROLE_HELP:
        for name in getattr(args, role):
            if roles.setdefault(name, role) != role:
                raise ValueError(f"Column {name!r} is named in both --{roles[name]} and --{role}")
    return roles


def _check_paths(table: Path, out: Path, report: Path | None) -> None:
    """Refuse, before any work, an output that would destroy something or cannot be written."""
    if not table.is_file():
        raise ValueError(f"There is no file {table}")
    for path in filter(None, (out, report)):
        if path.exists() and path.samefile(table):
            raise ValueError(
                f"{path} is the input, which is never overwritten: choose another name"
            )
        check_writable(path)
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise ValueError("The report's name must end in .html")


def _print_summary(result: Labelling, writing_notes: list[str], n_next: int) -> None:
    n_rows, n_given = len(result.rows), result.rows["labelled"].sum()
    print(f"Read {n_rows:,} rows; {n_given:,} have a label in {result.target.column!r}.")
    for note in result.notes + writing_notes:
        print(f"Note: {note}")
    _print_table(result.features.columns.drop(columns="role"))
    _print_table(result.class_counts().reset_index())
    print(f"\n{result.verdict()}")
    if len(suggested := result.label_next(n_next)):
        print("\nMost worth labelling next (rows are numbered as in the input):", end="")
        _print_table(suggested.round(2).reset_index(allow_duplicates=True))


def _print_table(frame: pd.DataFrame) -> None:
    """Print aligned columns. Control characters in users' text are spelt out, not obeyed."""
    lines = [
        [text if text.isprintable() else repr(text) for text in map(str, row)]
        for row in [frame.columns, *frame.itertuples(index=False, name=None)]
    ]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    print()
    for line in lines:
        print("  " + "  ".join(map(str.ljust, line, widths)).rstrip())


def _report(result: Labelling, n_next: int) -> str:
    """Run notebook 14 on the finished fit, so that the page and the file cannot disagree."""
    from tsvm_lib import resources
    from tsvm_lib.cli.catalog import Notebook
    from tsvm_lib.cli.execute import execute, kernel_pool
    from tsvm_lib.cli.html import to_html

    notebook = Notebook.read(resources.NOTEBOOKS / "14_your_own_data.ipynb").node
    notebook.cells = [c for c in notebook.cells if "lesson" not in c.metadata.get("tags", [])]
    with tempfile.TemporaryDirectory(prefix="tsvm-") as scratch, kernel_pool(1) as pool:
        saved = Path(scratch, "fit.pickle")
        with saved.open("wb") as file:
            pickle.dump(result, file, protocol=5)  # this protocol copies no arrays
        parameters = {"saved_fit": str(saved), "n_next": n_next}
        done = pool.submit(execute, notebook, parameters, cwd=Path(scratch)).result()
    if done.error:
        raise ValueError(f"The labels are written, but the report failed in {done.error}")
    for cell in done.notebook.cells:
        if cell.cell_type == "code":
            cell.metadata["transient"] = {"remove_source": True}
            for output in cell.outputs:
                if output.pop("execution_count", None):  # without code, "Out[5]" means nothing
                    output.output_type = "display_data"
    return to_html(done.notebook, f"Labels for {result.table.path.name}", mathjax=None)
