# %% [markdown]
# # 14. Your own data
#
# **You have a table with no labels, and time to label a hundred of its rows. Which rows should they
# be, and how far can you then trust the predictions for the others?**
#
# The earlier chapters began with a clean matrix and a random set of labels, and ended by comparing
# with the truth. Real work has none of the three. It begins with a file, you decide which rows get
# a label, and nobody tells you the error.
#
# The freedom to choose is worth a great deal, because some labels teach far more than others. But
# it has a price. Nearly everything in this course assumed that the labelled examples are a random
# sample, and chosen ones are not. In this chapter we first take the gain, and then repair the
# damage. The result is a loop, and one command runs a round of it:
#
# ```
# tsvm label strokes.csv --target digit --out round1.csv --next 20
# ```
#
# It adds a prediction and a confidence to each row, and marks a few rows for your attention. You
# label those, and run the command on the new file. Here we build each of its parts by hand.
#
# **Objectives.** After this chapter you should be able to
#
# - encode a table so that no column drowns the others, and encode a later table in the same way;
# - choose a batch of rows that are both uncertain and diverse;
# - explain how chosen labels mislead a TSVM, and correct that with weights;
# - estimate the accuracy from random rows, and say why the chosen ones cannot tell it;
# - find the labels that are likely to be wrong.
#
# **Prerequisites.** Standard errors and standardising from
# [chapter 0](00_learning_from_examples.ipynb), the balance constraint from
# [chapter 7](07_tsvm_methods.ipynb), and leave-one-out, probabilities and label shift from
# [chapter 8](08_learning_the_kernel.ipynb).
#
# **Time.** About two hours to read. The sheet takes two hours. To try a table of your own, set
# `dataset` to its path, and look at the section "Your table".

# %% tags=["parameters"]
dataset = "example"  # one of: example, or a table's path
target = ""  # the column of labels; empty takes the last
unlabelled = ""  # a label that means no label, besides the empty cell and ?
ignore = ""  # columns to leave out, separated by commas
n_next = 10  # how many rows to suggest for labelling
preset = "quick"  # one of: quick, full (the outputs shown are from full; quick is rougher)
seed = 0
output_dir = ""  # folder for result tables; empty writes none

# %%
import tempfile
import textwrap
from collections.abc import Iterator
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from scipy.spatial.distance import cdist
from sklearn.pipeline import make_pipeline

from tsvm_lib import SVM, TSVM, datasets, plots
from tsvm_lib.experiments import load_problems, paired_differences, save_tables
from tsvm_lib.plots import results as report
from tsvm_lib.plots.labelling import confidence_histogram, row_map
from tsvm_lib.review import checks, held_out, reweighting, selection
from tsvm_lib.tables import TableEncoder, read_table, summary, table_from_frame
from tsvm_lib.tables.labelling import label_table
from tsvm_lib.tables.outcome import MIN_CHECKS, Labelling
from tsvm_lib.tables.results import ADDED, CHECK, LABEL_NEXT
from tsvm_lib.tuning.gain import CONFIDENCE

plots.use_style()
pd.set_option("display.html.use_mathjax", False)  # in a table, a dollar sign starts no formula
Array = np.ndarray
rng = np.random.default_rng(seed)

n_rows, n_replay_rows, n_replays, n_draws = {
    "quick": (400, 220, 2, 2),
    "full": (1000, 600, 18, 20),
}[preset]
BATCHES = (30, 20, 20, 20)  # rows to choose in each round


def say(*sentences: str) -> None:
    print(*(textwrap.fill(sentence, 88) for sentence in sentences), sep="\n")


# %% [markdown]
# ## From a file to a matrix
#
# Our example is a sample of handwritten digits. Each is eight points along the path of the pen, so
# sixteen numbers. We save them as people save tables: with a title, semicolons, serial numbers, a
# gap, and a word where a number belongs. The column `digit` is empty. We set the true digits aside,
# to play the person who labels, and to mark the answers.

# %% jupyter={"source_hidden": true}
pen = datasets.load("pendigits")
order = rng.permutation(len(pen.y))
own, unused = order[:n_rows], order[n_rows:]
truth = pen.y[own].astype(str)
coordinates = list(pen.feature_names)

sheet = pd.DataFrame(pen.X[own].astype(int).astype(str), columns=coordinates).assign(digit="")
sheet.insert(0, "form", [f"{number:04d}" for number in range(1, n_rows + 1)])
sheet.loc[1, "y2"], sheet.loc[3, "x1"] = "", "smudged"
content = "Pen strokes\n\n" + sheet.to_csv(sep=";", index=False, lineterminator="\n")
with tempfile.TemporaryDirectory() as folder:
    Path(folder, "strokes.csv").write_text(content, encoding="utf-8")
    example = read_table(Path(folder, "strokes.csv"))
print(*content.splitlines()[:7], "...", sep="\n")

# %% [markdown] slide="A column's share of the distance"
# An RBF kernel sees a table only through the distances between its rows, and a squared distance is
# a sum over the columns. So the encoding decides how much say each column has. Take two rows $x$
# and $x'$, drawn independently. If column $c$ has the variance $\sigma_c^2$, then
#
# $$
# \mathbb{E}\,(x_c - x'_c)^2 = 2 \sigma_c^2 .
# $$
#
# A column's say grows with the square of its scale: a weight in milligrams counts a million times
# more than the same weight in grams.

# %% [markdown]
# With no labels we cannot know which columns matter, so we give them all about the same say.
#
# | Column | Encoding | Mean squared distance |
# | --- | --- | --- |
# | Number | Standardised. A missing value takes the median | 2 |
# | Category | **One-hot**: for each value, a coordinate that is 1 or 0 | Under 2 |
# | Free text | A vector of length about 1, as in [chapter 17](17_text.ipynb) | Up to about 2 |
# | Identifier | Left out, as it says nothing about the class | 0 |
#
# None of these steps looks at a label, so all of them may learn from the unlabelled rows.
# `label_table`, the function behind the command, recognises each column's role. Always read its
# account, because a postcode looks like a number. And leave out any column that is filled in only
# once the class is known, since new rows will not have it.

# %%
start = label_table(example, "digit", n_next=BATCHES[0])

numbers = example.cells[coordinates].apply(pd.to_numeric, errors="coerce")
numbers = numbers.fillna(numbers.median())
X = ((numbers - numbers.mean()) / numbers.std(ddof=0)).to_numpy()
assert np.allclose(X, start.features.X)
start.features.columns.head(5)

# %% [markdown] slide="What a batch should minimise"
# ## The first batch
#
# There is no model yet, so all we can ask is that the labels cover the table. By the smoothness
# assumption, a label tells us most about the rows near it. So we want every row to have a labelled
# row nearby. If $S$ is the set of labelled rows, we minimise
#
# $$
# \begin{gathered}
# F(S) = \sum_j v_j \, d_j(S), \\
# d_j(S) = \min_{i \in S} \lVert x_j - x_i \rVert^2 .
# \end{gathered}
# $$
#
# The weight $v_j$ says how much we care about row $j$. For now every weight is 1.

# %% [markdown]
# This is the **$k$-medoids** problem: clustering in which each centre must be one of the rows. To
# solve it exactly is NP-hard, so we are **greedy**, and add one row at a time, always the one that
# lowers $F$ most. If row $i$ is added, row $j$ moves to it only if it is nearer than $d_j(S)$. So
# the saving is
#
# $$
# \sum_j v_j \max\bigl(0,\; d_j(S) - \lVert x_j - x_i \rVert^2\bigr).
# $$
#
# A row in the middle of a large cluster with no label saves much. An outlier saves only its own
# term. And once a row is chosen, its neighbours have little left to save, so the batch spreads out.


# %%
def greedy(distances: Array, known: Array, weight: Array, count: int) -> list[int]:
    """The rows that lower F most, one after another. `distances` holds the squared ones."""
    nearest = distances[:, known].min(axis=1, initial=distances.max())
    chosen = []
    for _ in range(count):
        savings = weight @ np.maximum(0, nearest[:, None] - distances)
        chosen.append(int(savings.argmax()))
        nearest = np.minimum(nearest, distances[chosen[-1]])
    return chosen


distances = cdist(X, X, "sqeuclidean")
first_batch = greedy(distances, np.zeros(n_rows, bool), np.ones(n_rows), BATCHES[0])
# Two rows may save exactly as much, so we compare the library's batch by its F.
marked = np.flatnonzero(start.rows["review"] == LABEL_NEXT)
F, library_F = (distances[batch].min(axis=0).sum() for batch in (first_batch, marked))
assert np.isclose(F, library_F, rtol=0.01)


# %% jupyter={"source_hidden": true} slide="The first batch, chosen without a label"
def draw_strokes(rows: Array, titles: list[str], n_columns: int = 10) -> None:
    n_lines = max(1, -(-len(rows) // n_columns))
    _, axes = plots.panels(n_columns, n_lines, (8 / n_columns, 1.15), squeeze=False)
    for ax in axes.flat:
        ax.axis("off")
    for ax, row, title in zip(axes.flat, rows, titles, strict=False):
        across, up = pen.X[own[row]].reshape(8, 2).T
        ax.plot(across, up, color=plots.PALETTE[0], lw=1.8)
        ax.plot(across[0], up[0], "o", color=plots.INK, ms=4)
        ax.set(xlim=(-25, 125), ylim=(-8, 108), aspect=1.4)
        ax.set_title(title, fontsize=9)
    plt.show()


by_digit = sorted(first_batch, key=lambda row: truth[row])
draw_strokes(by_digit, list(truth[by_digit]))
random_batches = [rng.choice(truth, BATCHES[0], replace=False) for _ in range(2000)]
misses = np.mean([len(set(batch)) < len(set(truth)) for batch in random_batches])
say(
    f"The batch holds {len(set(truth[first_batch]))} of the {len(set(truth))} digits. "
    f"Of random batches of the same size, {misses:.0%} miss at least one."
)

# %% [markdown]
# The library chooses the same rows, but for ties. We sort them by the labels that they get. A dot
# marks where the pen began. Where a digit appears several times, look at the differences: the batch
# has found several ways to write it. A random batch often misses a whole class, and a class without
# a label is never predicted.
#
# ## The next batches
#
# Now we can fit a model, and let it say what it needs. That is **active learning**. Recall that an
# SVM ignores an example that lies beyond the margin band on the correct side: its multiplier is
# zero. To label a row of which the model is sure, and right, is therefore wasted work. But a row on
# the boundary has slack whichever label it gets, so it is certain to change the solution.

# %% [markdown] slide="Uncertainty sampling"
# **Uncertainty sampling** asks for the rows nearest to a boundary. With many classes, let
# $p_{(1)}(x) \ge p_{(2)}(x)$ be the two largest class probabilities. It asks for the rows with the
# smallest **probability gap**
#
# $$
# g(x) = p_{(1)}(x) - p_{(2)}(x) .
# $$

# %% [markdown]
# This rule has two faults. The twenty least certain rows may be near-copies, so that one label
# would have done for all. And it never asks about a region where the model is sure and *wrong*,
# such as a class that it has not met.
#
# The objective $F$ has neither fault, so we keep it, and put the uncertainty into its weights. Let
# $q_j$ be the share of the unlabelled rows that have a smaller gap than row $j$. We set
#
# $$
# v_j = e^{-q_j / \tau} + v_0 .
# $$
#
# The first term puts most of the weight on the least certain share $\tau$ of the rows. It uses
# ranks, because a few labels put the gaps in order better than they tell their sizes. The small
# constant $v_0$ lets a large, distant cluster earn a label, however sure the model is of it.


# %%
def uncertainty(gaps: Array, known: Array) -> Array:
    """The weights v. A labelled row needs none."""
    less_sure = (gaps[~known] < gaps[:, None]).mean(axis=1)
    return ~known * (np.exp(-less_sure / selection.UNSURE_SHARE) + selection.MIN_WEIGHT)


def gap(scores: Array) -> Array:
    second, first = np.sort(scores, axis=1)[:, -2:].T
    return first - second


known = np.isin(np.arange(n_rows), first_batch)
gaps = gap(TSVM().fit(X, np.where(known, truth, None)).label_distributions_)
second_batch = greedy(distances, known, uncertainty(gaps, known), BATCHES[1])
by_library = selection.choose_rows(X, *map(np.flatnonzero, (known, ~known)), BATCHES[1], gaps)
assert second_batch == list(by_library)
say(
    f"With tau = {selection.UNSURE_SHARE} and v_0 = {selection.MIN_WEIGHT}, the library chooses "
    "the same rows, in the same order."
)

# %% [markdown]
# The command adds one refinement, which we have left out. To the squared distance between two rows
# it adds their squared distance in the learned kernel's feature space, which knows what tells the
# classes apart. (In its tables, the gap is the column `margin`.)
#
# ### Which part does the work?
#
# We compare four ways to spend 100 labels, on the digits and on a harder table, the silhouettes of
# four kinds of vehicle. The model is a plain SVM, with the gap between its two largest decision
# values. We score it on a separate test set. On the remaining rows, uncertainty sampling would look
# good merely for having taken the hard ones away.

# %%
RULES = ["random", "uncertain", "diverse", "uncertain and diverse"]
TABLES = ["pendigits", "vehicle"]


def spend_labels(X: Array, y: Array, rule: str, n: int = 500) -> Iterator[tuple[int, float]]:
    """The test error after each batch. The rows are shuffled, and those after n are the test."""
    (X, X_test), (y, y_test) = np.split(X, [n]), np.split(y, [n])
    distances = cdist(X, X, "sqeuclidean")
    known, gaps = np.zeros(n, bool), np.zeros(n)  # with no model, all rows are equally uncertain
    for _ in range(5):
        if "diverse" in rule:
            weight = uncertainty(gaps, known) if "uncertain" in rule else np.ones(n)
            known[greedy(distances, known, weight, 20)] = True
        else:
            priority = gaps if rule == "uncertain" else np.zeros(n)
            known[np.argsort(np.where(known, np.inf, priority), kind="stable")[:20]] = True
        model = SVM(C=10).fit(X[known], y[known])
        gaps = gap(model.decision_function(X))
        yield known.sum(), np.mean(model.predict(X_test) != y_test)


records = []
for name in TABLES:
    [data] = load_problems(name)
    for draw in range(n_draws):
        rows = rng.permutation(len(data.y))[:1000]
        for rule in RULES:
            curve = spend_labels(data.X[rows], data.y[rows], rule)
            records += [(name, draw, rule, *point) for point in curve]
spending = pd.DataFrame(records, columns=["dataset", "draw", "model", "n_labels", "error"])

# %% jupyter={"source_hidden": true} slide="Four ways to spend a hundred labels"
report.by_dataset(report.errors, spending, x="n_labels", xlabel="labels")
plt.ylim(bottom=0)
plt.show()

# %% [markdown]
# The bands are one standard error. On the digits, diversity matters most at the start: a spread-out
# batch is worth far more than a random one. Uncertainty alone starts slowly, since it refines the
# boundaries of a model that is still wrong about whole regions. It pays later, when every region
# has a label. So the combination follows diversity at first, and edges ahead towards the end.
#
# On the vehicles every gain is small. Two of the classes are saloon cars that overlap heavily. A
# model is unsure there because the features do not tell the classes apart, and no label can cure
# that. Active learning helps with ignorance, and not with noise.
#
# ## The loop, marked
#
# Now we play the whole loop on our file. In each round we label the rows that are marked
# `label next`, and also a few random ones that are marked `check`, whose purpose we shall see
# shortly. The file keeps the columns that the last round added, and is the loop's only memory.


# %%
def play(frame: pd.DataFrame, truth: Array, target: str) -> Iterator[Labelling]:
    """The result after each batch. The true labels answer the rows that are marked."""
    known = np.zeros(len(frame), bool)
    for size in (*BATCHES, BATCHES[-1]):
        frame = frame.assign(**{target: np.where(known, truth, "")})
        result = label_table(table_from_frame(frame), target, n_next=size)
        if known.any():
            yield result
        known = known | result.rows["review"].isin([LABEL_NEXT, CHECK]).to_numpy()
        frame = frame.assign(**{name: result.rows[name].to_numpy() for name in ADDED})


rounds = list(play(example.cells, truth, "digit"))
final = rounds[-1]
say(summary.headline(final), *summary.basis(final), final.verdict())

# %% [markdown]
# That is all that a user would ever see. We can do better, and open the envelope. The table counts
# the mistakes on the unlabelled rows, for the TSVM and for two supervised SVMs that get the same
# labels: a plain one with $C = 10$, and the tuned `baseline_`, of which the verdict above speaks.


# %%
def mistakes(result: Labelling, truth: Array) -> dict[str, int]:
    X, rest, known = result.features.X, result.pool, result.rows["labelled"].to_numpy()
    predictions = {
        "TSVM": result.rows["predicted"].to_numpy()[rest],
        "plain SVM": SVM(C=10).fit(X[known], truth[known]).predict(X[rest]),
        "tuned SVM": result.model.baseline_.predict(X[rest]),
    }
    return {name: int(np.sum(predicted != truth[rest])) for name, predicted in predictions.items()}


# %% jupyter={"source_hidden": true}
marks = pd.DataFrame([mistakes(result, truth) for result in rounds])
marks.index = pd.Index([result.rows["labelled"].sum() for result in rounds], name="labels")
n_left = np.array([len(result.pool) for result in rounds])
accuracies = 1 - marks["TSVM"].to_numpy() / n_left
claims = [result.accuracy for result in rounds]
n_covered = sum(c.low <= true <= c.high for c, true in zip(claims, accuracies, strict=True))
lead = marks[["plain SVM", "tuned SVM"]].min(axis=1) - marks["TSVM"]
marking = (
    f"Against the better of the two SVMs, the TSVM won {(lead > 0).sum()} of the {len(lead)} "
    f"rounds, tied {(lead == 0).sum()} and lost {(lead < 0).sum()}. In the last, it got "
    f"{marks['TSVM'].iloc[-1]} of {n_left[-1]} rows wrong, the plain SVM "
    f"{marks['plain SVM'].iloc[-1]} and the tuned SVM {marks['tuned SVM'].iloc[-1]}. The interval "
    f"held the true accuracy in {n_covered} of the rounds."
)
say(marking)
marks.rename_axis(columns="mistakes of").assign(
    **{
        "true accuracy": [f"{true:.1%}" for true in accuracies],
        "expected": [f"{c.estimate:.0%} ({c.low:.0%} to {c.high:.0%})" for c in claims],
    }
)

# %% [markdown]
# Compare the change down a column with the differences along a row. A few more rounds of labels do
# much more than the choice between the models. The TSVM has most to offer in the early rounds. By
# the end the labels cover the table, and a plain SVM may well beat it, even though the rows were
# chosen to suit the TSVM. One run is only an anecdote, and we shall repeat it many times below.
# First we must deal with the price of choosing.
#
# ## Chosen rows are no fair sample
#
# When the way in which examples are selected makes them unlike the rest, we speak of **sample
# selection bias**. We have introduced it on purpose. It harms both the fit and the estimate of its
# accuracy.
#
# ### The fit
#
# Chosen rows crowd along the boundary, where the classes are about equally likely, whatever their
# sizes. So the class shares among the labels are not those of the table. A supervised SVM hardly
# minds, as it wanted the rows near the boundary anyway. But a TSVM's balance constraint forces
# those shares on the unlabelled rows. We built a problem to show it, with one large class and one
# small one.


# %%
def lopsided(rng: np.random.Generator, n: int = 500) -> tuple[Array, Array, Array]:
    """Rows, their classes, and which of them four batches of ten have labelled."""
    y = np.where(np.arange(n) < 0.15 * n, 1.0, -1.0)
    X = rng.normal(size=(n, 2)) + np.outer(y > 0, [3.5, 0])
    distances, known, weight = cdist(X, X, "sqeuclidean"), np.zeros(n, bool), np.ones(n)
    for _ in range(4):
        known[greedy(distances, known, weight, 10)] = True
        if len(set(y[known])) == 2:
            f = SVM(C=10).fit(X[known], y[known]).decision_function(X)
            weight = uncertainty(np.abs(f), known)
    return X, y, known


# %% [markdown] slide="A label counts for the rows nearest to it"
# The cure is **reweighting**: let each label count for the rows that it represents. Assign every
# row to its nearest labelled row, and let $n_i$ be the number of rows that labelled row $i$ gets,
# itself included. A label in the crowd at the boundary gets few, and a lone label in the middle of
# a cluster gets many. The share of class $m$ is then estimated as
#
# $$
# \hat\pi_m = \frac{1}{n} \sum_{i \,:\, y_i = m} n_i .
# $$


# %%
def represented(X: Array, known: Array) -> Array:
    """The counts n_i."""
    return np.bincount(cdist(X, X[known]).argmin(axis=1), minlength=known.sum())


plane, side, asked = lopsided(rng)
sizes, partial = represented(plane, asked), np.where(asked, side, np.nan)
assert np.allclose(sizes, reweighting.cell_sizes(plane, *map(np.flatnonzero, (asked, ~asked))))
share = sizes[side[asked] > 0].sum() / sizes.sum()

# %% jupyter={"source_hidden": true} slide="Chosen labels mislead the balance constraint"
figure, axes = plots.panels(2, size=(4.2, 3.6), sharex=True, sharey=True)
cases = [
    ("Labels counted", np.mean(side[asked] > 0), 34),
    ("Labels weighted", share, 8 + 5 * sizes),
]
for ax, (title, prior, area) in zip(axes, cases, strict=True):
    model = TSVM("switching", "linear", C=1, class_prior=[1 - prior, prior]).fit(plane, partial)
    ax.scatter(*plane[~asked].T, s=8, color=plots.GREY, lw=0, label="unlabelled")
    for position, (value, name) in enumerate([(-1, "large class"), (1, "small class")]):
        own_class = side[asked] == value
        ax.scatter(
            *plane[asked][own_class].T,
            s=np.broadcast_to(area, own_class.shape)[own_class],
            color=plots.PALETTE[position],
            marker=plots.MARKERS[position],
            edgecolor="white",
            lw=0.5,
            label=name,
        )
    colour = plots.model_colour("switching")
    plots.boundary(ax, model.decision_function, False, False, colour, "label switching")
    error = np.mean(model.predict(plane[~asked]) != side[~asked])
    ax.set(title=f"{title}: share {prior:.0%}, error {error:.1%}", xlabel="$x_1$")
axes[0].set_ylabel("$x_2$")
plots.legend(figure)
plt.show()
say(f"The small class truly has {np.mean(side > 0):.0%} of the rows.")

# %% [markdown]
# On the left, the small class has far more than its share of the labels, and the boundary is pushed
# into the large class to fill the quota. On the right, a marker's area grows with $n_i$. The
# weighted share is near the truth, and the boundary returns to the gap.
#
# The default TSVM of chapter 8 has no hard quota, but it can mistake chosen labels for label shift.
# So the command tests whether the model is less sure of the held-out labelled rows than of the
# others. If so, or if it finds label shift in labels that it asked for itself, it fits again, with
# $\hat\pi$ as the class prior, and with each label's cost in
# proportion to $\sqrt{n_i}$. The root is a compromise, since a single label with a huge weight
# would make the fit noisy. Here is the mean error of both methods over many such problems.

# %%
records = []
for draw in range(n_draws):
    plane, side, asked = lopsided(rng)
    partial = np.where(asked, side, np.nan)
    shares = np.bincount(side[asked] > 0, represented(plane, asked)) / len(side)
    default = TSVM().fit(plane, partial)
    fits = {
        ("switching", "counted"): TSVM("switching", "linear", C=1).fit(plane, partial),
        ("switching", "weighted"): TSVM("switching", "linear", C=1, class_prior=shares).fit(
            plane, partial
        ),
        ("default TSVM", "counted"): default,
        ("default TSVM", "weighted"): reweighting.refit_with_weights(default, plane, partial, None),
    }
    for key, model in fits.items():
        records.append((draw, *key, 100 * np.mean((model.transduction_ != side)[~asked])))
weighting = pd.DataFrame(records, columns=["draw", "method", "labels", "error (%)"])
weighting.groupby(["method", "labels"], sort=False)[["error (%)"]].agg(["mean", "sem"]).round(1)

# %% [markdown]
# The weights rescue label switching. The default was hardly hurt in the first place, because its
# balance constraint is soft, and so they change little. For the default they are only an
# insurance against a false shift, which this problem seldom provokes.
#
# ### The accuracy
#
# The naive estimate of the accuracy is leave-one-out on all the labels. But we chose most of those
# rows for being hard, so it is like judging a student only on the questions that we expected them
# to fail. Even the first batch is unfair. Its rows are typical ones, which flatters the model, but
# each stands alone for its region, and is hard to predict once its label is held out.
#
# No formula can remove a bias of unknown size. We need some rows that were drawn at random, and
# those are the `check` rows. If $k$ of $n$ random predictions are right, then $k$ is binomial, and
# its chance of success is the accuracy. The **Clopper-Pearson interval** holds every accuracy under
# which $k$ would be in neither extreme tail of that distribution. It needs no other assumption, but
# it is wide:

# %%
for n in (10, 30, 100, 300):
    interval = checks.measured_accuracy(np.arange(n) < 0.9 * n)
    print(f"{0.9 * n:3.0f} of {n:3} right: {interval.low:.0%} to {interval.high:.0%}")

# %% [markdown] slide="What the checks and the chosen rows can tell"
# These are 90% intervals. To do better with few checks, we use the model's own **confidence**
# $p_{(1)}$, which we know for every row. It may be too high or too low, so we let the labels
# correct it. Write $\operatorname{logit} p = \log(p / (1 - p))$, and suppose that
#
# $$
# \begin{aligned}
# & \operatorname{logit} \Pr(\text{row } j \text{ is right}) \\
# & \quad = \operatorname{logit} p_{(1)}(x_j) + a + b \, z_j ,
# \end{aligned}
# $$
#
# where $z_j$ is 1 for a chosen row and 0 for any other. The number $a$ corrects the confidence, and
# $b$ is the selection bias that remains after that.

# %% [markdown]
# We give $a$ and $b$ normal priors about zero. Each label's leave-one-out prediction is right or
# wrong, and Bayes's rule turns these outcomes into a posterior, on a grid. The unlabelled rows have
# $z_j = 0$, so their accuracy is the mean of the probabilities above with $a$ alone. Its posterior
# gives the estimate and the interval, which is then widened a little for the luck of a finite
# table.
#
# Notice that the chosen rows tell us only the sum $a + b$. However many we label, they cannot say
# whether the model is overconfident or the rows were hard. Only the checks can separate the two.
# So label *all* the rows marked `check`. If you skip the awkward ones, the rest are not random.
#
# ### Does the interval stay honest?
#
# This estimate rests on a model, so we must test it. We replay the whole loop on fresh samples of
# both tables. In each round we compare the true accuracy on the unlabelled rows with three
# estimates: the naive one, leave-one-out on the checks alone, and the command's. The **coverage**
# of an interval is the share of runs in which it holds the truth.

# %%
records, contests = [], []
for name in TABLES:
    data = datasets.load(name)
    for replay in range(n_replays):
        rows = rng.permutation(len(data.y))[:n_replay_rows]
        labels = data.y[rows].astype(str)
        for result in play(pd.DataFrame(data.X[rows]), labels, "label"):
            key = {"dataset": name, "draw": replay, "n_labels": result.rows["labelled"].sum()}
            errors = pd.Series(mistakes(result, labels)) / len(result.pool)
            contests += [key | {"model": model, "error": error} for model, error in errors.items()]

            is_right = result.held_out.is_right
            is_check = np.isin(result.held_out.rows, result.random_rows)
            estimates = {"all labels": checks.measured_accuracy(is_right)}
            if is_check.any():
                estimates["checks alone"] = checks.measured_accuracy(is_right[is_check])
            estimates["tsvm label"] = result.accuracy
            for method, found in estimates.items():
                values = {"estimate": found.estimate, "low": found.low, "high": found.high}
                records.append(key | values | {"method": method, "true": 1 - errors["TSVM"]})
replays, contests = pd.DataFrame(records), pd.DataFrame(contests)

# %% jupyter={"source_hidden": true} slide="Three estimates of the accuracy, round by round"
METHODS = ["all labels", "checks alone", "tsvm label"]
# Before the first checks are asked for, a random row has a label only by accident.
replays = replays[(replays["method"] != METHODS[1]) | (replays["n_labels"] > BATCHES[0])]
replays["covers"] = replays["true"].between(replays["low"], replays["high"])
figure, axes = plots.panels(3, 2, (2.9, 2.5), sharex=True, sharey="row")
for line, name in zip(axes, TABLES, strict=True):
    table = replays[replays["dataset"] == name]
    true = 100 * table[table["method"] == METHODS[0]].groupby("n_labels")["true"].mean()
    for ax, method in zip(line, METHODS, strict=True):
        runs = table[table["method"] == method]
        mean = 100 * runs.groupby("n_labels")[["estimate", "low", "high"]].mean()
        colour = plots.PALETTE[0]
        ax.plot(true, "--", color=plots.INK, label="true accuracy")
        ax.plot(mean["estimate"], "o-", color=colour, label="mean estimate")
        band = {"color": colour, "alpha": 0.2, "lw": 0, "label": "mean interval"}
        ax.fill_between(mean.index, mean["low"], mean["high"], **band)
        ax.set_title(f"{method}: covers {runs['covers'].mean():.0%}")
        ax.set_xticks(true.index)
    line[0].set_ylabel(f"{name}: accuracy (%)")
axes[1, 1].set_xlabel("labels")
plots.legend(figure)
plt.show()
coverage = replays.pivot_table("covers", ["dataset", "method"], "n_labels")
say(f"Coverage (%) of the {CONFIDENCE:.0%} intervals, from {n_replays} replays of each table:")
(100 * coverage).round().astype("Int64").astype(object).fillna("")

# %% [markdown]
# The naive estimate fails, and its coverage falls as the rounds go on. The model improves, the
# chosen rows stay hard, and the interval narrows round the wrong value. Someone who trusted it
# would go on labelling long after the job was done.
#
# The checks alone are about right, but their interval is wide. They too have a small bias, since
# they are a sample of the whole table, and the rows that remain have lost their hardest members.
#
# The command's interval keeps about its promised coverage, or more, in every round. It exists
# before the first check, and is somewhat narrower than that of the checks alone. But its centre
# leans on the model's confidence, which is too low on the digits and too high on the vehicles, and
# the checks correct that only slowly. So quote the interval, and not its centre. Two tables are no
# proof, and with this many replays each entry of the table is uncertain by several points.
#
# The same replays settle the question that our one example could not. Here is the TSVM's error
# less that of each SVM on the same labels, in points, with 95% intervals. Negative is a gain.

# %% jupyter={"source_hidden": true}
against = pd.concat(
    paired_differences(contests, rival).query("model == 'TSVM'").assign(rival=rival)
    for rival in ["plain SVM", "tuned SVM"]
)
against["change"] = [
    f"{100 * row.difference:+z.1f} ({100 * row.low:+z.1f} to {100 * row.high:+z.1f})"
    for row in against.itertuples()
]
against.pivot(index=["dataset", "n_labels"], columns="rival", values="change")

# %% [markdown]
# On average the TSVM is ahead on both tables, by most when the labels are fewest. On the digits its
# lead soon shrinks to about a point, which is less than the luck of a single run. That is why a
# worked example can go either way, and why the command's verdict is so often "unclear".

# %% [markdown] slide="The chance that a label is a slip"
# ## Doubtful labels
#
# People make slips, and with few labels each slip does harm. A label is suspect if the model would
# have predicted another class without it. But a hard row is mispredicted too, so we need to know
# *how* suspect it is.
#
# Chapter 8's probabilities already allow for noise. They suppose that a share $\epsilon$ of the
# labels are drawn at random from the $M$ classes. So the chance that row $i$ is one of those, and
# gets the label $y_i$, is $\epsilon / M$. The chance that it gets this label in any way is its
# held-out probability $p^{(-i)}(y_i)$. By Bayes's rule,
#
# $$
# \Pr(\text{noise} \mid y_i) = \frac{\epsilon / M}{p^{(-i)}(y_i)} .
# $$

# %% [markdown]
# The command marks a label `doubtful` if another class is likelier and this chance passes a
# threshold. The threshold is low, because a second look costs less than a wrong label. To try it,
# we spoil six of the labels from our last round.

# %%
known = final.rows["labelled"].to_numpy()
given = np.where(known, truth, "")
spoilt = rng.choice(np.flatnonzero(known), 6, replace=False)
given[spoilt] = (truth[spoilt].astype(int) + rng.integers(1, 10, 6)) % 10
careless = label_table(table_from_frame(example.cells.assign(digit=given)), "digit")

held = careless.held_out
p_given = held.probabilities[np.arange(len(held.rows)), held.codes]
chance = held.noise / held.probabilities.shape[1] / p_given
is_doubtful = (p_given < held.probabilities.max(axis=1)) & (chance >= held_out.MIN_CHANCE_OF_NOISE)
doubted = held.rows[is_doubtful]
assert set(doubted) == set(np.flatnonzero(careless.rows["review"] == "doubtful"))

# %% jupyter={"source_hidden": true} slide="The labels that the model disputes"
ranked = np.argsort(-np.where(is_doubtful, chance, 0))[: len(doubted)]
draw_strokes(
    held.rows[ranked],
    [
        f"given {given[row]}, is {truth[row]}\nchance {p:.2f}"
        for row, p in zip(held.rows[ranked], chance[ranked], strict=True)
    ],
    n_columns=8,
)
n_caught = np.isin(spoilt, doubted).sum()
say(
    f"Of {known.sum()} labels, {len(doubted)} have a chance of {held_out.MIN_CHANCE_OF_NOISE} or "
    f"more and are disputed. They include {n_caught} of the {len(spoilt)} that we spoilt."
)

# %% [markdown]
# A short list holds most of the slips. It also holds correct labels on unusual strokes, and those
# are among the most valuable labels that we have. So look at each row again, and never delete or
# change a label just because the model dislikes it. The method is blind to a *consistent* mistake:
# if every 7 of one style is labelled 1, those labels confirm each other.
#
# ## Rare classes and groups
#
# **A rare class** may get no label at all. If its share is $\pi$, then $n$ random rows miss it with
# probability $(1 - \pi)^n \approx e^{-\pi n}$, so it takes about $3 / \pi$ rows to be 95% sure of
# meeting it. A diverse batch finds it sooner if it lies apart from the rest. If you know of an
# example, simply label it. Remember too that accuracy hardly notices a rare class: a model that
# never predicts a class of 2% loses only two points. The command warns of such classes. The option
# `--class-weight balanced` gives each class the same total cost, as in
# [chapter 2](02_soft_margin.ipynb), and finds more of their rows at the price of false alarms.
#
# **Groups** are rows that belong together, such as the digits of one writer or the visits of one
# patient. A held-out row is easy to predict while its near-copies keep their labels. The estimate
# then describes more rows from the same writers, and flatters the model on new ones. If new groups
# are what you care about, name their column in `--groups`, and each is held out as a whole, as in
# chapter 8.
#
# ## Next month's file
#
# So far the task was transductive: to label the rows at hand. When a new file arrives, we want to
# use the same model on it, which is induction. The fitted function accepts any vector. But it
# expects one that was encoded *as before*, with the earlier table's means, scales and categories.
# They are part of the model.
#
# `TableEncoder` remembers them, and a scikit-learn `Pipeline` keeps it together with the TSVM. The
# tempting mistake is to encode the new file by itself. We try both ways on two later files. One has
# the same mix of digits as ours, and we built the other to hold only three of them.

# %%
pipeline = make_pipeline(TableEncoder(), TSVM())
pipeline.fit(example.cells[coordinates], np.where(known, truth, None))

later_rows = {
    "all ten digits": unused[:500],
    "only 1, 2 and 7": unused[np.isin(pen.y[unused], [1, 2, 7])][:500],
}
later_errors = {}
for name, rows in later_rows.items():
    later, digits = pd.DataFrame(pen.X[rows], columns=coordinates), pen.y[rows].astype(str)
    apart = TableEncoder().fit_transform(later)  # the mistake
    later_errors[name] = {
        "encoded as before": 100 * np.mean(pipeline.predict(later) != digits),
        "encoded apart": 100 * np.mean(pipeline[-1].predict(apart) != digits),
    }
later_errors = pd.DataFrame(later_errors).T.rename_axis(columns="error (%)")
later_errors.round(1)

# %% [markdown]
# With the same mix, the two files have nearly the same means, and the mistake goes unnoticed. With
# another mix it is a disaster, and no error message appears. Standardising moves the three digits
# to the centre and stretches them over the space where the model expects ten. Categories and text
# fare worse still, since the same coordinate may come to mean another category or another word.
#
# The command's option `--learn-from` fits to the earlier file, and encodes the new one as before.
# Unlike the bare pipeline, it also reweights chosen labels. In Python:

# %%
next_month = label_table(table_from_frame(later), "digit", learn_from=final.table)
say(summary.headline(next_month), *summary.basis(next_month))
say(f"True accuracy: {np.mean(next_month.rows['predicted'].to_numpy() == digits):.0%}.")

# %% [markdown]
# Mind the last assumption. It is false for this file of three digits, so if the interval holds the
# truth, that is luck. Data drift, and old labels cannot tell us by how much. The new file has
# `check` rows of its own. Once you have labelled them, the command reports the Clopper-Pearson
# interval on those, which is valid whatever has changed.
#
# ## Your table
#
# This section runs one round on the table in `dataset`, as the command would. By default it shows
# the last round of our example.

# %%
if dataset == "example":
    result = final
else:
    result = label_table(
        read_table(dataset, target or None),
        target or None,
        roles={name.strip(): "ignore" for name in ignore.split(",") if name.strip()},
        unlabelled=unlabelled or None,
    )
result.mark(n_next, max(n_next // 2, MIN_CHECKS))
say(summary.what_was_done(result), *result.notes, summary.headline(result))
say(*summary.warnings(result), *summary.next_steps(result))
result.label_next(n_next).round(2)

# %% jupyter={"source_hidden": true}
has_predictions = result.model is not None and len(result.pool) > 0
figure, axes = plots.panels(
    1 + has_predictions, size=(8.4 / (1 + has_predictions), 4), squeeze=False
)
row_map(axes[0, 0], result).set_title("The rows, and their classes")
if has_predictions:
    confidence_histogram(axes[0, 1], result).set_title("Confidence of the predictions")
plots.legend(figure)
plt.show()

# %% [markdown]
# The map shows the first two principal components, with the given labels outlined. Look for a
# cluster that has no label. The model uses all the directions, so classes that overlap here may
# still be apart. In our example the confidences pile up a little below 1. The model takes some of
# the hard labels for noise, and the noise $\epsilon$ puts a limit on every confidence.
#
# When should you stop? Decide beforehand what accuracy you need. If the whole interval lies above
# it, you are done. If the interval straddles it, label more checks. If it lies below, and further
# rounds no longer raise it, you need better columns or clearer classes, and not more labels. To
# stop at the first lucky round is a kind of selection too, so a figure that you will publish
# deserves a fresh random sample, labelled after the last fit.
#
# ## Summary
#
# - The encoding decides each column's say in the distance. It is part of the model, and a later
#   file must be encoded with the earlier file's statistics.
# - A good batch is diverse, and once there is a model, also uncertain. Greedy $k$-medoids with
#   weights gives both. It helps where the model is ignorant, and not where the classes overlap.
# - Chosen labels have the wrong class shares, which misleads a balance constraint. Counting each
#   label for the rows nearest to it corrects them.
# - Chosen labels cannot measure the accuracy, even by leave-one-out. Random rows can, and a narrow
#   interval takes many.
# - A label that its held-out prediction contradicts deserves a second look, but may well be right.
#
# ## This run

# %% jupyter={"source_hidden": true}
spent = 100 * spending[spending["n_labels"] == 100].groupby(["dataset", "model"])["error"].mean()
covered = replays.groupby("method")["covers"].mean()
bias = 100 * (replays["estimate"] - replays["true"]).groupby(replays["method"]).mean()
worst = coverage.xs("tsvm label", level="method").stack()
Markdown(f"""
These figures are from the `{preset}` preset.

- **The worked example.** {marking}
- **Choosing.** With 100 labels, uncertain and diverse batches gave an error of
  {spent["pendigits", RULES[3]]:.1f}% on the digits, against {spent["pendigits", RULES[0]]:.1f}% for
  random ones. On the vehicles it was {spent["vehicle", RULES[3]]:.1f}% against
  {spent["vehicle", RULES[0]]:.1f}%.
- **The accuracy.** Over {len(TABLES) * n_replays} replays, the command's {CONFIDENCE:.0%} interval
  held the truth in {covered["tsvm label"]:.0%} of the rounds, and its estimate was out by
  {bias["tsvm label"]:+z.1f} points on average. Its worst coverage was {worst.min():.0%}, on
  `{worst.idxmin()[0]}` with {worst.idxmin()[1]} labels. For the naive estimate the figures were
  {covered["all labels"]:.0%} and {bias["all labels"]:+z.1f} points.
- **A later file** of three digits had an error of {later_errors.iloc[1, 0]:.1f}% when it was
  encoded as before, and {later_errors.iloc[1, 1]:.1f}% when it was encoded apart.
""")

# %%
save_tables(
    output_dir,
    results=result.rows.loc[result.features.is_data, ["labelled", *ADDED]].reset_index(),
    columns=result.features.columns,
    spending=spending,
    replays=replays,
)

# %% [markdown]
# ## Exercises
#
# [Sheet 14](../exercises/14_your_own_data.ipynb) has you choose a row by hand, encode a later
# table, plan a number of checks and spend them better, and fool leave-one-out with true labels. You
# also prove that labels have diminishing returns, and bound the error of the weighted shares.
#
# ## Further reading
#
# - B. Settles, *Active Learning*, Morgan & Claypool, 2012. A short survey.
# - S. Tong and D. Koller, "Support vector machine active learning with applications to text
#   classification", *JMLR* 2, 2001. Why to ask near the boundary.
# - S. Dasgupta, "Two faces of active learning", *Theoretical Computer Science* 412, 2011. Clusters,
#   boundaries and selection bias.
# - G. Nemhauser, L. Wolsey and M. Fisher, "An analysis of approximations for maximizing submodular
#   set functions I", *Mathematical Programming* 14, 1978. Why a greedy choice is nearly the best.
# - C. Clopper and E. Pearson, "The use of confidence or fiducial limits illustrated in the case of
#   the binomial", *Biometrika* 26, 1934.
# - The digits are E. Alpaydin and F. Alimoglu's, and the vehicles the Turing Institute's, both from
#   the UCI Machine Learning Repository under CC BY 4.0. Our file adds the serial numbers, and
#   spoils two cells.
# - The manual has [the options and limits of `tsvm label`](../docs/labelling.md).
#
# Next: [17. Text](17_text.ipynb).
