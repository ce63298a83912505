"""The page that `tsvm label --report` writes, for a reader who has never seen the course."""

import base64
import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from tsvm_lib.plots import labelling as plots
from tsvm_lib.tables import summary
from tsvm_lib.tables.outcome import Labelling
from tsvm_lib.tables.results import LABEL_NEXT, output_names

MAX_LISTED = 30  # rows in a list; the output file marks them all
FIGURE_INCHES = (5.2, 4.2)  # small, so that its text can still be read on a phone
STYLE: Any = {"axes.spines.top": False, "axes.spines.right": False, "font.size": 11}


def render_report(result: Labelling, out: Path, writing_notes: list[str]) -> str:
    """One page with its figures inside. It has no script, and asks nothing of any network."""
    table, rows = result.table, result.rows
    _, added = output_names(dict(zip(table.cells, table.header, strict=True)), table.earlier)
    pool, names = rows.iloc[result.pool], plots.class_names(result)
    has_predictions = result.model is not None and len(pool) > 0
    n_next = int((rows["review"] == LABEL_NEXT).sum())
    environment = Environment(
        loader=PackageLoader("tsvm_lib.cli", ""), autoescape=True, undefined=StrictUndefined
    )
    return environment.get_template("report.html").render(
        result=result,
        summary=summary,
        out=out.name,
        added=added,
        has_predictions=has_predictions,
        confident_share=(pool["confidence"] >= summary.CONFIDENT).mean(),
        notes=result.notes + writing_notes,
        classes=result.class_counts().reset_index(),
        doubtful=result.doubtful().head(MAX_LISTED),
        suggested=result.label_next(min(n_next, MAX_LISTED)),
        row_map=_picture(plots.row_map, result),
        histogram=has_predictions and _picture(plots.confidence_histogram, result),
        renamed=names[names != names.index].rename("in the figures").reset_index(),
    )


def _picture(draw: Callable[[Any, Labelling], Any], result: Labelling) -> str:
    with matplotlib.rc_context(STYLE):
        figure = Figure(FIGURE_INCHES, layout="constrained")
        draw(figure.subplots(), result)
        figure.legend(loc="outside lower center", ncols=2, frameon=False, fontsize=10)
        figure.savefig(png := io.BytesIO(), format="png", dpi=200)
    return "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
