# %% [markdown]
# # 5. More than two classes
#
# **A margin has two sides. How can a TSVM use the pool when there are three classes, or ten?**
#
# We train one machine of [chapter 4](04_tsvm_binary.ipynb) for each class, and let them compete.
# The construction takes a few lines, but it upsets an assumption of the loop: one class against all
# the others is not an even contest. We work out what that does, and then test the result on four
# real problems.

# %% tags=["parameters"]
dataset = "all"  # one of: all, wine, vehicle, satimage, pendigits, or a table's path
target = ""  # a table's column of labels; empty takes the last
solver = "smo"  # one of: smo, chunking, cvxpy-dual
preset = "quick"  # one of: quick, full
seed = 0
output_dir = ""  # folder for result tables; empty writes none

# %%
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from sklearn.datasets import make_blobs

from tsvm_lib import SVM, TSVM, datasets, experiments, plots
from tsvm_lib.experiments import LabeledOnly, compare, paired_differences, save_tables
from tsvm_lib.model_selection import hide_labels
from tsvm_lib.plots import results as report
from tsvm_lib.plots import rounds

plots.use_style()
pd.set_option("display.html.use_mathjax", False)  # a $ in a table's name is not a formula

max_rows, budgets, n_draws = {
    "quick": (500, [20, 40, 80], 5),
    "full": (3000, [20, 40, 80, 160], 30),
}[preset]
problems = experiments.load_problems(dataset, datasets.MULTICLASS, max_rows, seed, target)

# %% [markdown]
# ## One against all
#
# Here are four long clusters with two labels each. Each class gets a machine that calls that class
# $+1$ and all the others $-1$. Every machine has the whole pool to draw on. We chose the
# settings of this example to give a clear picture; the fair test comes later.

# %%
centres = [(0, 1.5), (0, -1.5), (-3.6, 0), (3.6, 0)]
noise, truth = make_blobs(240, centers=np.zeros((4, 2)), random_state=seed)
X = np.take(centres, truth, axis=0) + noise * np.where(truth[:, None] < 2, (1.1, 0.4), (0.4, 1.3))
given = hide_labels(truth, 8, seed)  # NaN marks the pool
pool = np.isnan(given)

G = 20
toy = {"method": "progressive", "kernel": "rbf", "C": 10.0, "gamma": 0.3, "n_rounds": G}
model = TSVM(**toy, solver=solver).fit(X, given)

# %% jupyter={"source_hidden": true}
figure, axes = plots.panels(2, 2, size=(4.2, 2.9), sharex=True, sharey=True)
for ax, m in zip(axes.flat, model.classes_, strict=True):
    rounds.machine(ax, X, model, G, target=m).set_title(f"Class {m:g} against the rest")
    ax.label_outer()
plots.legend(figure, 4)
plt.show()

# %% [markdown]
# Each panel is a finished run of the loop. The machines share the rows and the kernel, but not
# their guesses: a row may be guessed in one panel and still waiting in the next.
#
# ## The mathematics
#
# Let there be $M$ classes, and let $c_i$ be the class of labelled row $i$. Machine $m$ sees the
# labels $y_i^{(m)} = +1$ if $c_i = m$, and $-1$ otherwise. In each round it solves the dual of
# chapter 4 over the labelled rows and its own guessed rows $S_m$:
#
# $$
# \max_a \quad \sum_i y_i^{(m)} a_i - \tfrac12 a^\top K a
# \qquad \text{subject to} \qquad \sum_i a_i = 0, \quad 0 \le y_i^{(m)} a_i \le C_i ,
# $$
#
# where $C_i = C$ for a labelled row and $C_i = C^\ast_g$ for a row of $S_m$. The labels enter the
# linear term and the bounds, but not $K$. So one kernel matrix serves all $M$ machines in all their
# rounds. Call the solution $a^{(m)}$, and its function
#
# $$
# f_m(x) = \sum_i a_i^{(m)} k(x_i, x) + b_m .
# $$
#
# The signs of the $f_m$ cannot settle the class, since two machines may claim a row, or none. We
# take the machine that claims it most strongly, or rejects it least:
#
# $$
# \hat c(x) = \arg\max_m f_m(x).
# $$
#
# The boundary between classes $m$ and $m'$ is thus a part of the curve $f_m(x) = f_{m'}(x)$, and
# not of either machine's own boundary. To compare separately trained functions is a heuristic. It
# is a fair one because they share a kernel and a cost, and each is scaled to be $\pm 1$ on its
# margin.
#
# ## Written out, and checked


# %%
def one_against_all(X: np.ndarray, y: np.ndarray, machine: TSVM) -> np.ndarray:
    """The decision values of the rows of X, with one column for each class."""
    columns = []
    for m in np.unique(y[~np.isnan(y)]):
        signs = np.where(np.isnan(y), np.nan, np.where(y == m, 1, -1))  # the pool stays the pool
        columns.append(machine.fit(X, signs).decision_function(X))
    return np.column_stack(columns)


# %% [markdown]
# The line that makes `signs` is the one to get right. A general-purpose wrapper would count an
# unlabelled row as "not class $m$", and train every machine with the whole pool as negatives.
#
# The library does the same as our function, while computing the kernel only once.

# %%
for by_prior in (False, True):
    exact = partial(TSVM, **toy, balance=by_prior, tol=1e-9)
    F, library = one_against_all(X, given, exact()), exact().fit(X, given)
    assert np.allclose(F, library.decision_function(X), atol=1e-5)
    assert np.array_equal(F.argmax(axis=1), library.predict(X))

claims = (model.decision_function(X[pool]) > 0).sum(axis=1)
Markdown(
    f"They agree. Of the {pool.sum()} pool rows, {np.sum(claims == 1)} are claimed by exactly "
    f"one machine, {np.sum(claims == 0)} by none and {np.sum(claims > 1)} by several."
)

# %% [markdown]
# The next figure shows the regions in which each machine wins, before the loop and after a round
# of it. Watch whether the borders move into the gaps between the clusters. In JupyterLab, sliders
# choose the round and the number of labels.


# %% jupyter={"source_hidden": true}
def show_regions(g: int = G, n_labels: int = 8) -> None:
    y = hide_labels(truth, n_labels, seed)
    hidden = np.isnan(y)
    fitted = TSVM(**toy, solver=solver).fit(X, y)
    figure, axes = plots.panels(2, size=(4.4, 3.4), sharex=True, sharey=True)
    for ax, name, number in zip(axes, ["SVM", f"Round {g}"], [0, g], strict=True):
        f = rounds.stage(fitted, number)
        plots.regions(plots.points(ax, X, y, size=60), f)
        wrong = np.sum(f(X[hidden]).argmax(axis=1) != truth[hidden])
        ax.set_title(f"{name}, {n_labels} labels: {wrong} wrong")
    plots.legend(figure)


plots.live(show_regions, g=range(G + 1), n_labels=[8, 12, 20, 40, 80])

# %% [markdown]
# ## An uneven contest
#
# In a round, the selection rules offer $N_+$ rows on the positive side and $N_-$ on the negative,
# and the loop adds $\min(N_+, N_-)$ from each. Let $r$ be the class's share of the labelled rows,
# about $1/M$. After $q$ guesses, half of them positive, its share of the training rows is
#
# $$
# \frac{rL + q/2}{L + q} \;\longrightarrow\; \frac12 \qquad \text{as } q \text{ grows}.
# $$
#
# Every machine drifts towards a training set in which its own class is half of everything, which
# cannot be true of them all. A class holds only about $rU$ pool rows, so after $2rU$ guesses any
# further positive ones must be wrong.
#
# The alternative is to add $N$ rows, $rN$ positive and $(1 - r)N$ negative, which keeps the
# share at $r$. Neither side can give more than it has, $rN \le N_+$ and $(1 - r)N \le N_-$, so the
# largest batch is
#
# $$
# N = \min\left(\frac{N_+}{r},\; \frac{N_-}{1 - r}\right).
# $$
#
# Both counts are then rounded, to at least 1. With $r = \tfrac12$ this is the old rule. It is what
# `balance=True` does. Like the selection rules of chapter 4, the rule of equal numbers is
# reconstructed from secondary descriptions; the rule of the prior is our own addition.

# %% jupyter={"source_hidden": true}
figure, axes = plots.panels(2, size=(4.0, 2.8), sharey=True)
for ax, by_prior in zip(axes, (False, True), strict=True):
    fitted = TSVM(**toy, balance=by_prior, solver=solver).fit(X, given)
    rounds.growth(ax, fitted, target=0)
    ax.set_title(
        f"By the prior, $r$ = {fitted.class_prior_[0]:.2f}" if by_prior else "Equal numbers"
    )
plots.legend(figure)
plt.show()

# %% [markdown]
# This is the machine for class 0 of the four clusters. On the left the two sides grow together, so
# their curves coincide unless a guess is sent back. On the right the rest outgrows the class,
# though by less than the three to one that $r$ asks for: with two labels a class, a side offers at
# most $A = 2$ rows a round (chapter 4, rule 1), and the class's count is rounded up to 1. The prior
# is truer to the pool, but the class itself grows more slowly, and $r$ is only an estimate from a
# few labels. Which rule is better is a matter for experiment.
#
# ## Four real problems
#
# The problems are wines of three cultivars, silhouettes of four vehicles, six kinds of ground in
# satellite pixels (satimage) and ten handwritten digits (pendigits). Set `dataset` to run just one
# of them, or a labelled table of your own. The draws, the tuning and the models are those of
# [chapter 4](04_tsvm_binary.ipynb), and the SVM is one against all too: `multiclass="ovr"`, in
# place of its default, a vote among machines for all pairs of classes.

# %%
draws = experiments.draw_labels(problems, budgets, n_draws, seed)
some_draws = experiments.draw_labels(problems, budgets[1:2], n_draws, seed)
pd.DataFrame(
    {
        "dataset": data.name,
        "rows used": len(data.y),
        "features": data.X.shape[1],
        "classes": len(data.classes),
        "smallest class": f"{np.bincount(data.y).min() / len(data.y):.0%}",
        "labels": sorted({draw.n_labels for draw in draws if draw.data is data}),
        "draws": n_draws,
    }
    for data in problems
).set_index("dataset")


# %% jupyter={"source_hidden": true}
# These four functions are chapter 4's.
def loops(C: float, gamma: float, trust: float = 0.5, G: int = 10) -> dict[str, TSVM]:
    loop = partial(TSVM, "progressive", "rbf", C, trust * C, G, gamma=gamma, solver=solver)
    return {"progressive, equal": loop(balance=False), "progressive, prior": loop(balance=True)}


def models(C: float, gamma: float) -> dict[str, object]:
    baseline = LabeledOnly(SVM(C, gamma=gamma, solver=solver, multiclass="ovr"))
    return {"SVM": baseline, **loops(C, gamma), "default TSVM": TSVM()}


def pair(C: float, gamma: float, **setting: float) -> dict[str, object]:
    name = "progressive, equal"
    return {"SVM": models(C, gamma)["SVM"], name: loops(C, gamma, **setting)[name]}


def vary(setting: str, values: list[float]) -> pd.DataFrame:
    runs = [compare(partial(pair, **{setting: v}), some_draws).assign(value=v) for v in values]
    table = paired_differences(pd.concat(runs), "SVM", by=["dataset", "n_labels", "value"])
    return table.assign(setting=setting)


# %%
results = pd.concat([compare(models, draws), experiments.ceiling(draws)], ignore_index=True)
names = results["model"].unique().tolist()
report.by_dataset(report.errors, results, x="n_labels", xlabel="labels")
plt.show()

# %% [markdown]
# The room for improvement is the distance between the SVM and the all-labels curve. Where the SVM
# is already at that ceiling, or by luck below it, a TSVM has little to win and can still lose. Next
# come the paired differences from the SVM.

# %%
differences = paired_differences(results[results["model"] != "all labels"], baseline="SVM")
report.by_dataset(report.intervals, differences, x="n_labels", xlabel="labels", models=names)
plt.show()

# %% [markdown]
# As before, below the line the pool helped, and a filled marker's 95% interval excludes zero. The
# table gives the mean errors, in per cent.

# %%
means = results.pivot_table("error", ["dataset", "n_labels"], "model", sort=False)
(100 * means).round(1)

# %% [markdown]
# ### Which classes are confused?
#
# A mean error can hide a class that is being given away to its neighbour. From here on we keep to
# the second label budget. In a confusion matrix, row $m$ shows what the pool rows of class $m$ were
# called, in per cent, over all the draws.

# %%
counts = compare(pair, some_draws, experiments.confusion)

# %% jupyter={"source_hidden": true}
for name, rows in counts.groupby("dataset", sort=False):
    side = min(4.4, 2.6 + 0.25 * rows["true"].nunique())
    figure, axes = plots.panels(2, size=(side + 0.4, side))
    for ax, (which, cells) in zip(axes, rows.groupby("model", sort=False), strict=True):
        report.confusion_matrix(ax, cells).set_title(f"{plots.plain(name)}: {which}")
plt.show()

# %% [markdown]
# Compare the two diagonals class by class, and then look for the darkest cell off the diagonal. The
# loop starts from the SVM's opinions, so a pair of classes that the SVM cannot tell apart tends to
# stay confused. Here are the best and the worst change in a class's share of right answers.

# %%
keys = ["dataset", "true", "model"]
right = counts[counts["true"] == counts["predicted"]].groupby(keys)["count"].sum()
recall = 100 * (right / counts.groupby(keys)["count"].sum()).unstack()
change = (recall["progressive, equal"] - recall["SVM"]).sort_values()
Markdown(
    "\n".join(
        f"- {word}: class {report.quoted(name)} of {report.quoted(source)}, {points:+z.1f} points."
        for word, ((source, name), points) in [
            ("Best", list(change.items())[-1]),
            ("Worst", list(change.items())[0]),
        ]
    )
)

# %% [markdown]
# ### Error by round
#
# After round $g$ we let the machines compete as they then stand. One that has stopped early keeps
# its last function.

# %%
by_round = compare(loops, some_draws, experiments.error_by_round)
report.by_dataset(report.errors, by_round, x="round", xlabel="round", models=names)
plt.show()

# %% [markdown]
# Both rules start from the SVM at round 0, so any distance between the two curves is the work of
# the balance rule alone. The scales differ from panel to panel.
#
# ### Sensitivity to $C^\ast$ and $G$
#
# As before, we vary one setting at a time for equal numbers, and choose nothing from the outcome.

# %%
by_trust, by_length = vary("trust", [0.01, 0.1, 0.5, 1.0]), vary("G", [2, 5, 10, 20])
report.by_dataset(report.intervals, by_trust, x="value", xlabel="$C^* / C$", models=names)
report.by_dataset(report.intervals, by_length, x="value", xlabel="$G$", models=names)
plt.show()

# %% [markdown]
# In the second figure, look for errors that rise with $G$. A machine may guess $A$ positives a
# round, so a long run on a small pool can use up its class and go on into the neighbours.
#
# ## What it showed

# %% jupyter={"source_hidden": true}
overall = paired_differences(results, "SVM", by=[])
both_loops = results[results["model"].isin(names[1:3])]
balance = paired_differences(both_loops, "progressive, equal")
overall_balance = paired_differences(both_loops, "progressive, equal", by=[])
mean = 100 * means.mean()
spans = [100 * table.groupby("value")["difference"].mean() for table in (by_trust, by_length)]
Markdown(f"""
A case is one data set at one label budget, with {n_draws} draws. A negative change is a gain, and
brackets hold 95% intervals. Against the SVM on the same labels, over all cases:

- **The progressive TSVM with equal numbers** {report.verdicts(differences, overall, names[1])}
- **In proportion to the prior**, it {report.verdicts(differences, overall, names[2])}
- **The default `TSVM()`** {report.verdicts(differences, overall, names[3])}

Going from equal numbers to the prior {report.verdicts(balance, overall_balance, names[2])}

The SVM's mean error was {mean["SVM"]:.1f}%, the progressive TSVM's
{mean[names[1]]:.1f}% (equal numbers), the default's {mean[names[3]]:.1f}% and the ceiling's
{mean["all labels"]:.1f}%. With equal numbers, {np.sum(change > 0)} of the {len(change)} classes
gained and {np.sum(change < 0)} lost. Averaged over the data sets, the loop's change in error ran
from {spans[0].min():+z.1f} to {spans[0].max():+z.1f} points over the four costs, and from
{spans[1].min():+z.1f} to {spans[1].max():+z.1f} over the four numbers of rounds.
""")

# %% [markdown]
# One fit here solves up to $M(G + 1)$ duals, and each differs only a little from the one before.
# The next chapter shows how a solver makes use of that.

# %%
tables = {
    "results": results.assign(seed=seed),
    "differences": differences,
    "overall": overall,
    "balance": balance,
    "confusion": counts,
    "rounds": by_round,
    "sensitivity": pd.concat([by_trust, by_length], ignore_index=True),
}
save_tables(output_dir, **tables)

# %% [markdown]
# ## Sources
#
# - P. Thomaidis and V. Karlaftis, diploma thesis on transductive SVMs, Aristotle University of
#   Thessaloniki, 2011, and L. Bruzzone, M. Chi and M. Marconcini, "A novel transductive SVM for
#   semisupervised classification of remote-sensing images", *IEEE Transactions on Geoscience and
#   Remote Sensing* 44(11), 3363–3373, 2006. Chapter 4 says what we took from them and what we
#   reconstructed. The four data sets are our choice, and the figures are not theirs.
# - The data sets come from the UCI Machine Learning Repository. `data/README.md` credits their
#   creators.
#
# Next: [6. Solving the dual](06_solving_the_dual.ipynb).
