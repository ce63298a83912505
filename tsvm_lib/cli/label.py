"""`tsvm label`: write a partly labelled table back with a label for every row."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tsvm_lib.cli.files import check_writable, save_file, text_bytes

if TYPE_CHECKING:
    import pandas as pd

    from tsvm_lib.tables import Table
    from tsvm_lib.tables.labelling import Labelling

MAX_LISTED = 20  # rows in a printed list; the output marks them all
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
    add("--next", type=int, default=10, metavar="N", help="rows to mark `label next` (default: 10)")
    add(
        "--check", type=int, metavar="N", help="random rows to mark `check` (default: half as many)"
    )

    add = parser.add_argument_group("learning").add_argument
    add("--learn-from", type=Path, metavar="EARLIER_TABLE", help="fit to this table instead")
    add("--class-weight", choices=["balanced"], help="let a rare class count as much as the others")
    add("--groups", metavar="COLUMN", help="rows that belong together, such as one patient's")
    add(
        "--text-model",
        default="auto",
        metavar="NAME_OR_FOLDER",
        help="a pretrained sentence model, or `tfidf` (default: one, if the extra `text` is there)",
    )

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

    _check_paths([args.table, *filter(None, [args.learn_from])], args.out, args.report)
    values = {
        "decimal": args.decimal,
        "date_order": args.date_order,
        "letter_case": args.letter_case,
    }
    table = read_table(
        args.table,
        args.target,
        sheet=args.sheet,
        header_row=args.header_row,
        encoding=args.encoding,
        delimiter="\t" if args.delimiter in ("tab", "\\t") else args.delimiter,
        quotes=args.quotes,
        **values,
    )
    suffix = args.out.suffix.lower()
    check_format(table, suffix)
    result = label_table(
        table,
        args.target,
        roles=_roles(args),
        unlabelled=args.unlabelled,
        n_next=args.next,
        n_check=args.check,
        learn_from=args.learn_from and _read_earlier(args.learn_from, args.target, values),
        class_weight=args.class_weight,
        groups=args.groups,
        text_model=args.text_model,
        verbose=sys.stderr.isatty(),
    )
    content, notes = render_table(table, result.rows, suffix)
    saved = [save_file(args.out, content)]
    _print_summary(result, notes, args.next)
    print(f"\nWrote {saved[0]}")
    if args.report:
        from tsvm_lib.cli.report import render_report

        saved.append(save_file(args.report, text_bytes(render_report(result, saved[0], notes))))
        print(f"Wrote {saved[1]}")
    return 0 if set(saved) <= {args.out, args.report} else 2


def _read_earlier(path: Path, target: str | None, values: dict[str, Any]) -> Table:
    """The options on a file's layout are the new table's, since the two are seldom saved alike."""
    from tsvm_lib.tables import read_table

    try:
        return read_table(path, target, **values)
    except ValueError as error:
        advice = (
            ". Label that file on its own first, and learn from the output"
            if "--" in str(error)
            else ""
        )
        raise ValueError(f"{path.name}: {error}{advice}") from None


def _roles(args: argparse.Namespace) -> dict[str, str]:
    roles: dict[str, str] = {}
    for role in ROLE_HELP:
        for name in getattr(args, role):
            if roles.setdefault(name, role) != role:
                raise ValueError(f"Column {name!r} is named in both --{roles[name]} and --{role}")
    return roles


def _check_paths(tables: list[Path], out: Path, report: Path | None) -> None:
    """Refuse, before any work, an output that would destroy something or cannot be written."""
    for table in tables:
        if not table.is_file():
            raise ValueError(f"There is no file {table}")
    for path in filter(None, (out, report)):
        if path.exists() and any(map(path.samefile, tables)):
            raise ValueError(f"{path} is an input, which is never overwritten: choose another name")
        check_writable(path)
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise ValueError("The report's name must end in .html")


def _print_summary(result: Labelling, writing_notes: list[str], n_next: int) -> None:
    from tsvm_lib.tables import summary

    print(summary.headline(result), *summary.basis(result), *summary.warnings(result), sep="\n")
    print(f"\n{summary.what_was_done(result)}")
    for note in result.notes + writing_notes:
        print(f"Note: {note}")
    _print_table(result.features.columns.drop(columns="role"))
    if result.model is not None:
        _print_table(result.class_counts().reset_index())
        print(f"\n{result.verdict()}")
    lists = {"Given labels that the model disputes": result.doubtful()}
    lists["Most worth labelling next"] = result.label_next(min(n_next, MAX_LISTED))
    for title, rows in lists.items():
        if len(rows):
            print(f"\n{title} (rows are numbered as in the input):", end="")
            _print_table(rows.head(MAX_LISTED).round(2).reset_index(allow_duplicates=True))
    if steps := summary.next_steps(result):
        print("\nNext, filter the output on its last column:", *steps, sep="\n  ")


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
