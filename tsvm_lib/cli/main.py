"""The `tsvm` command: its options, and one line for each error."""

import argparse
import io
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import FrameType

import tsvm_lib
from tsvm_lib.cli import label

# Sent by `kill`, by a batch system, and by a terminal that closes. Windows has no SIGHUP.
STOP_SIGNALS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tsvm", description="Run the SVM and TSVM notebooks, or label your own table."
    )
    parser.add_argument("--version", action="version", version=f"tsvm_lib {tsvm_lib.__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary)

    run = command("run", "execute notebooks, and keep their pages and tables")
    run.add_argument(
        "notebooks", nargs="*", metavar="NOTEBOOK", help="a name, a number or a path (default: all)"
    )
    run.add_argument(
        "-p",
        dest="parameters",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="set a parameter in the notebooks that have it; may be repeated",
    )
    run.add_argument("--preset", choices=["quick", "full"], help="full gives publishable repeats")
    run.add_argument("--out", type=Path, default=Path("runs"), metavar="DIR", help="default: runs")
    run.add_argument(
        "--jobs", type=int, metavar="N", help="notebooks at once (default for chapters: one a core)"
    )

    sweep = command("sweep", "run a notebook for every combination in a grid")
    sweep.add_argument("grid", type=Path, metavar="GRID.yaml")
    sweep.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="give the same folder to resume"
    )
    sweep.add_argument("--jobs", type=int, metavar="N", help="runs at once (default: one a core)")
    sweep.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")

    label.add_arguments(command("label", "fill in the missing labels of a table"))

    init = command("init", "make a working copy of the notebooks and exercises")
    init.add_argument("folder", type=Path, metavar="DIR")
    init.add_argument("--answers", action="store_true", help="add the sheets' worked answers")

    mark = command("mark", "mark a folder of submitted sheets; this runs the students' code")
    mark.add_argument("sheet", metavar="SHEET", help="the sheet's name or number")
    mark.add_argument("folder", type=Path, metavar="DIR", help="holds STUDENT.ipynb for each")
    mark.add_argument("--out", type=Path, required=True, metavar="MARKS.csv")
    seeds = mark.add_mutually_exclusive_group(required=True)
    seeds.add_argument("--seeds", type=Path, metavar="CLASS.csv", help="columns: student, seed")
    seeds.add_argument("--seed", type=int, metavar="N", help="one seed for everybody")
    mark.add_argument(
        "--timeout",
        type=float,
        default=60,
        metavar="SECONDS",
        help="for each cell and each call of an answer (default: 60)",
    )
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # users' names may be in any script
    args = build_parser().parse_args(argv)
    try:
        with _stop_signals_as_ctrl_c():
            # Each command is the module of its name, imported only now to keep --help quick.
            return import_module(f"tsvm_lib.cli.{args.command}").run(args)
    except (ValueError, OSError) as error:
        reason = str(error)
        if isinstance(error, OSError) and error.filename:
            reason = f"{error.filename}: {error.strerror}"
        print(f"tsvm {args.command}: {reason}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        advice = ". The same command resumes it" if args.command == "sweep" else ""
        print(f"tsvm {args.command}: interrupted{advice}", file=sys.stderr)
        return 130


@contextmanager
def _stop_signals_as_ctrl_c() -> Iterator[None]:
    """Left alone, they end the process at once, and its kernels and scratch files stay."""
    stopping = False

    def interrupt(number: int, frame: FrameType | None) -> None:
        nonlocal stopping
        if not stopping:  # they often come twice, and the second would cut the cleaning up short
            stopping = True
            raise KeyboardInterrupt

    # Under `nohup`, SIGHUP is ignored and must stay so.
    taken = [number for number in STOP_SIGNALS if signal.getsignal(number) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, interrupt)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
