"""A sweep's summary page: plots of the gathered table, and a link to every run."""

import base64
import io
import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress

import jinja2
import matplotlib
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from tsvm_lib.cli.parameters import suggestion
from tsvm_lib.cli.sweep.grid import Grid
from tsvm_lib.cli.sweep.jobs import Job

MAX_PLOTS = 12  # chosen unasked; more would bury the list of runs
MAX_LEVELS = {"x": 40, "hue": 10, "col": 24, "row": 6}  # more cannot be told apart on a page
MAX_COUNT_LEVELS = 6  # a column of so few whole numbers is a setting, such as a budget of labels
LOG_SCALE_RATIO = 1000  # over a wider range, a linear axis crowds the small values together
MARKERS = "os^Dv<>PX*"  # one for each level of hue
PAGE_INCHES = 10.5
PANEL_INCHES, PANEL_HEIGHT_INCHES = 3.4, 3.2
MARK_INCHES = 0.13  # of a panel's width, so that no two markers touch
LEGEND_INCHES = 2.5
Drawn = tuple[str, str | None]  # a caption and a PNG, or the reason why there is none

_PAGE = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<title>Sweep of {{ name }}</title>
<style>
  body { font-family: sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem; }
  table { border-collapse: collapse; }
  th, td { border-bottom: 1px solid #ccc; padding: 0.3rem 0.8rem; text-align: left; }
  figure { margin: 1.5rem 0; }
  img { max-width: 100%; }
</style>
<h1>Sweep of {{ name }}</h1>
<p>{{ jobs | length }} runs, of which {{ errors | length }} failed.
<a href="results.csv">results.csv</a> has {{ rows }} rows.</p>
{% for caption, png in figures %}
<figure>
  {% if png %}<img alt="{{ caption }}" src="data:image/png;base64,{{ png }}">{% endif %}
  <figcaption>{{ caption }}</figcaption>
</figure>
{% endfor %}
<h2>Runs</h2>
<table>
<tr>{% for parameter in jobs[0].shown %}<th>{{ parameter }}</th>{% endfor %}<th>run</th></tr>
{% for job in jobs %}
<tr>
  {% for value in job.shown.values() %}<td>{{ value }}</td>{% endfor %}
  {% if job.key in errors %}
  <td><a href="failed/{{ job.key }}/">failed</a>: {{ errors[job.key] }}</td>
  {% else %}
  {% set stem = "runs/" ~ job.key ~ "/" ~ name | urlencode %}
  <td><a href="{{ stem }}.html">page</a>, <a href="{{ stem }}.ipynb">notebook</a>,
  <a href="{{ stem }}/run.json">record</a></td>
  {% endif %}
</tr>
{% endfor %}
</table>
</html>
"""


def summary_page(
    jobs: Sequence[Job], errors: Mapping[str, str], rows: int, figures: Sequence[Drawn]
) -> str:
    page = jinja2.Template(_PAGE, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    name = jobs[0].notebook.name
    return page.render(name=name, jobs=jobs, errors=errors, rows=rows, figures=figures)


def draw_plots(table: pd.DataFrame, grid: Grid) -> list[Drawn]:
    plots = grid.plots or choose_plots(table, grid)
    return [_figure(table, plot) for plot in plots] if len(table) else []


def unknown_column(names: Iterable[str], columns: Collection[str]) -> str | None:
    for name in names:
        if name not in columns:
            return f"there is no column {name!r}. {suggestion(name, columns)}"
    return None


def choose_plots(table: pd.DataFrame, grid: Grid) -> list[dict[str, str]]:
    """Each measured column against what the grid varies, split by the table's text columns."""
    axes = [f"grid_{name}" if f"grid_{name}" in table else name for name in grid.axes]
    own = [name for name in table.columns if name not in (*axes, "run_id")]
    numbers = {name: values for name in own if (values := _numbers(table[name])) is not None}
    # Whole numbers mostly count draws or labels, so they are plotted only for want of others.
    measures = [name for name, values in numbers.items() if (values.dropna() % 1).any()]
    varied = [name for name in axes if table[name].nunique() > 1]
    settings = [name for name in varied if name != "seed"] or varied or axes[:1]
    texts = [name for name in own if name not in numbers]
    groups = [name for name in texts if 1 < table[name].nunique() <= MAX_LEVELS["hue"]]
    whole = [name for name in numbers if name not in measures] if measures else []
    counts = [name for name in whole if 1 < table[name].nunique() <= MAX_COUNT_LEVELS]
    plots = []
    for y in measures or numbers:
        for x in settings:
            # A tidy table goes from coarse to fine, so the last text column is what it compares.
            splits = groups[::-1] + [name for name in settings if name != x] + counts
            plots.append({"x": x, "y": y} | dict(zip(("hue", "col"), splits, strict=False)))
    return plots[:MAX_PLOTS]


def _numbers(column: pd.Series) -> pd.Series | None:
    with suppress(ValueError):
        values = pd.to_numeric(column).astype(float)
        values = values.where(values.abs() < math.inf)
        return values if values.notna().any() else None
    return None


def _figure(table: pd.DataFrame, plot: Mapping[str, str]) -> Drawn:
    """The runs are not lost over a plot."""
    if problem := unknown_column(plot.values(), table.columns):
        return f"No plot: {problem}", None
    for key, limit in MAX_LEVELS.items():
        if key in plot and table[plot[key]].nunique() > limit:
            places = _numbers(table[plot[key]]) if key == "x" else None
            if places is None:
                return f"No plot: {plot[key]} has over {limit} values.", None
            table = table.assign(**{plot["x"]: places})  # too many to name, so they go on a scale
    if (values := _numbers(table[plot["y"]])) is None:
        return f"No plot: {plot['y']} does not hold numbers.", None
    # Names come from users' files, where a dollar sign does not start a formula.
    with sns.axes_style("whitegrid"), matplotlib.rc_context({"text.parse_math": False}):
        png = io.BytesIO()
        _draw(table.assign(**{plot["y"]: values}), plot).savefig(png, format="png")
    caption = f"{plot['y']} by {plot['x']}: mean and standard deviation of the rows at each point."
    return caption, base64.b64encode(png.getvalue()).decode()


def _draw(table: pd.DataFrame, plot: Mapping[str, str]) -> Figure:
    """Not `seaborn.catplot`, which needs pyplot and cannot wrap a grid of rows and columns."""
    x, y, hue, col = (plot.get(key) for key in ("x", "y", "hue", "col"))
    by = [plot[key] for key in ("row", "col") if key in plot]
    panels = list(table.groupby(by, sort=False)) if by else [((), table)]
    levels = list(table[hue].unique()) if hue else []
    on_scale = pd.api.types.is_float_dtype(table[x])
    marks = 0 if on_scale else table[x].nunique() * max(len(levels), 2)
    panel_width = min(max(PANEL_INCHES, MARK_INCHES * marks), PAGE_INCHES)
    n_columns = min(table[col].nunique() if col else 1, int(PAGE_INCHES // panel_width))
    n_rows = math.ceil(len(panels) / n_columns)
    size = (panel_width * n_columns + LEGEND_INCHES, PANEL_HEIGHT_INCHES * n_rows)
    figure = Figure(figsize=size, layout="constrained")
    is_positive = on_scale and table[x].min() > 0
    is_logarithmic = is_positive and table[x].max() > LOG_SCALE_RATIO * table[x].min()
    for number, (values, rows) in enumerate(panels, 1):
        ax = figure.add_subplot(n_rows, n_columns, number)
        if is_logarithmic:
            ax.set_xscale("log")
            ax.xaxis.set_major_formatter("{x:g}")  # the usual one writes formulas
        colours = {"palette": "colorblind", "hue_order": levels} if hue else {}
        sns.pointplot(
            rows,
            x=x,
            y=y,
            hue=hue,
            errorbar="sd",
            native_scale=on_scale,
            dodge=0.4 if len(levels) > 1 and not on_scale else False,
            markers=list(MARKERS[: len(levels)]) if hue else "o",
            linestyles="none",
            linewidth=1.5,
            ax=ax,
            **colours,
        )
        ax.set_title("\n".join(f"{name}: {value}" for name, value in zip(by, values, strict=True)))
        for label in ax.get_xticklabels():
            label.set(rotation=30, ha="right", rotation_mode="anchor")
        if legend := ax.get_legend():
            if number == 1:
                figure.legend(*ax.get_legend_handles_labels(), title=hue, loc="outside right upper")
            legend.remove()
    return figure
