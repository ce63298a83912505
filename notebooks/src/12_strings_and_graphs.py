# %% [markdown]
# # 12. Strings and graphs
#
# **How can an SVM classify a stretch of DNA, or a molecule, when neither is a row of numbers?**
#
# The dual problem and the decision function $f(x) = \sum_i a_i k(x_i, x) + b$ touch the data only
# through the kernel. So $x$ may be anything at all, provided that we can supply a $k$. This
# chapter builds one kernel for strings and one for graphs from a single idea: break each object
# into small parts, and count the parts that two objects share. The choice of parts is a claim
# about what matters in the data, and we shall see what a wrong claim costs.

# %% tags=["parameters"]
dataset = "all"  # one of: all, splice, mutag
solver = "smo"  # one of: smo, chunking
preset = "quick"  # one of: quick, full
seed = 0
output_dir = ""  # folder for result tables; empty writes none

# %%
from collections import Counter
from collections.abc import Callable
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from IPython.display import Markdown, display
from matplotlib.axes import Axes
from scipy import sparse, stats
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score

from tsvm_lib import SVM, TSVM, datasets, hide_labels, plots
from tsvm_lib.datasets import Graph
from tsvm_lib.experiments import save_tables
from tsvm_lib.kernels.structured import SpectrumKernel, WeisfeilerLehmanKernel
from tsvm_lib.plots import GREY, INK, MARKERS, PALETTE

plots.use_style()
rng = np.random.default_rng(seed)
chosen = ["splice", "mutag"] if dataset == "all" else [dataset]
quick = preset == "quick"

# %% [markdown]
# ## Kernels that count
#
# Let $\phi_u(x)$ be the number of times that the part $u$ occurs in $x$, and put
#
# $$k(x, x') = \sum_u \phi_u(x)\, \phi_u(x').$$
#
# This is an inner product, so Mercer's condition needs no further proof: for any numbers $c_i$,
#
# $$\sum_{i,j} c_i c_j\, k(x_i, x_j) = \sum_u \Big( \sum_i c_i\, \phi_u(x_i) \Big)^2 \ge 0 .$$
#
# The possible parts may be astronomically many, but a term is zero unless $u$ occurs in both
# objects. The work therefore grows with the size of the objects, not with the length of $\phi$.
#
# A large object has many parts, and so a large kernel value with everything. Dividing $\phi(x)$ by
# its length removes that, and leaves the cosine of the angle between two vectors of counts:
#
# $$\hat k(x, x') = \frac{k(x, x')}{\sqrt{k(x, x)\, k(x', x')}} .$$


# %%
def counting_kernel(count: Callable[[Any], Counter], objects: list[Any]) -> np.ndarray:
    """The normalised kernel matrix, from a function that counts one object's parts."""
    counts = [count(x) for x in objects]
    K = np.array([[sum(p[u] * q[u] for u in p) for q in counts] for p in counts])
    return K / np.sqrt(np.outer(K.diagonal(), K.diagonal()))


# %% [markdown]
# ## Strings: the spectrum kernel
#
# The parts of a string are its *words*: its substrings of a fixed length $m$, which the library
# calls `k`. Their counts are the string's *spectrum*. DNA has $4^m$ possible words, but a string of
# 60 letters holds only $61 - m$, counting repeats.


# %%
def spectrum(string: str, m: int = 3) -> Counter:
    return Counter(string[start : start + m] for start in range(len(string) - m + 1))


toy = {name: spectrum(name, 2) for name in ("GATTACATT", "ATTACCAGA")}
spectra = pd.DataFrame(toy).fillna(0).astype(int).sort_index().T
spectra.loc["product"] = spectra.prod()
display(spectra)
Markdown(f"With $m = 2$, the kernel is the sum of the last row: {spectra.loc['product'].sum()}.")

# %% [markdown]
# Our strings come from primate genes. A cell cuts the *introns* out of a gene's transcript and
# joins the *exons* that remain. Each string is a window of 60 letters, and its class says what
# lies at the centre: the step from exon to intron (EI), from intron to exon (IE), or neither (N).
# Some strings occur more than once. We keep one copy, so that no test string is also a training
# string, although near copies from related genes remain.

# %%
splice = datasets.load("splice")
distinct = rng.permutation(np.unique(splice.X, return_index=True)[1])
dna, site = [splice.X[i] for i in distinct], splice.y[distinct]

assert np.allclose(counting_kernel(spectrum, dna[:40]), SpectrumKernel(3)(dna[:40]))
Markdown(f"The library's kernel equals ours. {len(dna):,} of {len(splice.X):,} strings are kept.")

# %% [markdown]
# Before training anything, look at where the classes differ.

# %% jupyter={"source_hidden": true}
letters = np.array([list(string) for string in dna])
figure, axes = plots.panels(1, 3, size=(9, 1.4), sharex=True)
for code, (ax, name) in enumerate(zip(axes, splice.classes, strict=True)):
    shares = [(letters[site == code] == letter).mean(axis=0) for letter in "ACGT"]
    image = ax.imshow(shares, vmin=0, vmax=1, aspect="auto", extent=(0.5, 60.5, 3.5, -0.5))
    ax.set_yticks(range(4), list("ACGT"))
    ax.set_ylabel(f"class {name}")
axes[-1].set_xlabel("position in the window")
figure.colorbar(image, ax=axes, label="share of strings with this letter")
plt.show()

# %% [markdown]
# The bright cells are the signal: an intron nearly always begins with GT, at positions 31 and 32
# of class EI, and ends with AG, at positions 29 and 30 of class IE. This is bad news for the
# spectrum kernel. A random string of 60 letters holds GT about $59/16 \approx 3.7$ times
# *somewhere*, and the spectrum does not record where.
#
# The cure is to change the parts. Let a part be a word *together with its position*, and take all
# lengths up to $m$, so that a single wrong letter spoils only some of the matches:
#
# $$k(x, x') = \sum_{\ell=1}^{m} \sum_{t} \mathbf{1}\big[ x_{t} \dots x_{t+\ell-1} =
# x'_{t} \dots x'_{t+\ell-1} \big] .$$
#
# This is the *weighted degree kernel*, here with equal weights for all lengths.


# %%
def placed_words(string: str, m: int = 3) -> Counter:
    return Counter(
        (start, string[start : start + length])
        for length in range(1, m + 1)
        for start in range(len(string) - length + 1)
    )


positional = SpectrumKernel(3, blended=True, positional=True)
assert np.allclose(counting_kernel(placed_words, dna[:40]), positional(dna[:40]))

# %% [markdown]
# `SVM` takes either kernel, and a plain list of strings. We train on four fifths of them.

# %%
cut = len(dna) * 4 // 5
for family, kernel in (("spectrum", SpectrumKernel(3)), ("positional", positional)):
    model = SVM(kernel=kernel, solver=solver).fit(dna[:cut], site[:cut])
    print(f"{1 - model.score(dna[cut:], site[cut:]):5.1%} test error with the {family} kernel")

# %% [markdown]
# ## Graphs: the Weisfeiler-Lehman kernel
#
# A molecule is a graph whose nodes are atoms and whose edges are bonds. The obvious parts would be
# all its subgraphs, but matching those is intractable. The Weisfeiler-Lehman kernel settles for
# what each node can see nearby. Start from the names $c_0(v)$, the chemical elements. In each
# round, rename every node after its own name and those of its neighbours $N(v)$:
#
# $$c_{t+1}(v) = \Big( c_t(v),\ \text{sorted list of } c_t(v') \text{ for } v' \in N(v) \Big) .$$
#
# By induction, $c_t(v)$ describes the tree of all walks of up to $t$ steps from $v$. Sorting makes
# it independent of how the nodes are numbered. The parts are the names from rounds $0$ to $h$:
#
# $$k(x, x') = \sum_{t=0}^{h} \sum_{v \in x} \sum_{v' \in x'}
# \mathbf{1}\big[ c_t(v) = c_t(v') \big] .$$
#
# Our names are nested tuples, which grow with each round. The library replaces each by a hash, so
# that a round costs about one pass over the edges.


# %%
def names_by_round(graph: Graph, h: int) -> list[list[Any]]:
    neighbours = [[] for _ in graph.node_labels]
    for u, v in graph.edges:
        neighbours[u].append(v)
        neighbours[v].append(u)
    rounds = [list(graph.node_labels)]
    for _ in range(h):
        old = rounds[-1]
        rounds.append(
            [(old[v], tuple(sorted(old[u] for u in near))) for v, near in enumerate(neighbours)]
        )
    return rounds


def surroundings(graph: Graph, h: int = 2) -> Counter:
    return Counter(name for names in names_by_round(graph, h) for name in names)


mutag = datasets.load("mutag")
by_hand = counting_kernel(surroundings, mutag.X[:40])
assert np.allclose(by_hand, WeisfeilerLehmanKernel(2)(mutag.X[:40]))

# %% [markdown]
# The mutag set holds 188 nitro compounds, each labelled by whether it causes mutations in a
# bacterium. Here are the rounds on two of the smallest.


# %% jupyter={"source_hidden": true}
def layout(graph: Graph) -> np.ndarray:
    """Places in the plane whose distances resemble the numbers of edges between nodes."""
    n = len(graph.node_labels)
    bonds = sparse.csr_array((np.ones(len(graph.edges)), np.transpose(graph.edges)), shape=(n, n))
    squares = sparse.csgraph.shortest_path(bonds, directed=False) ** 2
    centre = np.eye(n) - 1 / n
    values, vectors = np.linalg.eigh(-centre @ squares @ centre / 2)
    places = vectors[:, [-1, -2]] * np.sqrt(values[[-1, -2]])
    places += np.random.default_rng(0).normal(0, 0.05, (n, 2))  # twin nodes would coincide
    for _ in range(200):  # pull each pair towards its distance, the near pairs hardest
        apart = places[:, None] - places
        lengths = np.linalg.norm(apart, axis=2) + np.eye(n)
        pull = (np.sqrt(squares) / lengths - 1) / (squares + np.eye(n))
        places += 0.2 * (pull[..., None] * apart).sum(axis=1)
    return places


def draw_graph(ax: Axes, graph: Graph, texts: list[str], shared: list[bool]) -> None:
    places = layout(graph)
    for edge in graph.edges:
        ax.plot(*places[list(edge)].T, color=GREY, zorder=1)
    for is_shared, marker, colour in ((True, "o", PALETTE[5]), (False, "s", PALETTE[4])):
        label = "name in both molecules" if is_shared else "name in this one only"
        rows = places[np.equal(shared, is_shared)]
        ax.scatter(*rows.T, s=260, marker=marker, color=colour, label=label)
    for place, text in zip(places, texts, strict=True):
        ax.text(*place, text, ha="center", va="center", color=INK)
    ax.margins(0.16)
    ax.set_aspect("equal", "datalim")
    ax.set_axis_off()


smallest = sorted(dict.fromkeys(mutag.X), key=lambda graph: len(graph.node_labels))
pair = [smallest[0], smallest[3]]
figure, axes = plots.panels(3, 2, size=(3.2, 2.5), gridspec_kw={"hspace": 0.15})
for t in range(3):
    first, second = (names_by_round(graph, t)[t] for graph in pair)
    short = {name: str(n) for n, name in enumerate(dict.fromkeys(first + second), 1)}
    for ax, graph, names in zip(axes[:, t], pair, (first, second), strict=True):
        texts = [short[name] for name in names] if t else names
        draw_graph(ax, graph, texts, [name in first and name in second for name in names])
    axes[0, t].set_title(f"round {t}: {sum(u == v for u in first for v in second)} matching pairs")
plots.legend(figure)
plt.show()

# %% [markdown]
# Within a column, equal numbers stand for equal names. A difference between the molecules spreads
# by one bond a round, so later rounds find fewer matches, and more telling ones.
#
# This kernel has a blind spot too. Every atom in a ring of six carbons sees two carbons, which see
# two carbons, and so on for ever. So does every atom in two separate rings of three. No number of
# rounds tells the two graphs apart. (A graph may also be a plain pair of labels and edges.)

# %%
hexagon = (["C"] * 6, [(0, 1), (1, 2), (2, 3), (3, 4), (4, 5), (5, 0)])
triangles = (["C"] * 6, [(0, 1), (1, 2), (2, 0), (3, 4), (4, 5), (5, 3)])
alike = WeisfeilerLehmanKernel(10)([hexagon, triangles])[0, 1]
assert np.isclose(alike, 1)
print(f"normalised kernel after 10 rounds: {alike:.3f}, as for a graph with itself")

# %% [markdown]
# ## With all the labels
#
# How large should the parts be? Small ones occur everywhere and say little. Large ones seldom
# occur twice, so with them alone $K$ tends to the identity and the machine can only memorise. The
# positional and graph kernels keep their small parts as well, which softens that. We measure the
# error by cross-validation, and choose $C$ by a second cross-validation inside each training fold.
# A kernel value depends on its two objects alone, so one precomputed matrix serves all the folds.
#
# For molecules we also try the raw counts, since normalising discards a molecule's size. The quick
# preset uses 900 of the strings.

# %%
n_strings = 900 if quick else len(dna)
objects = {"splice": (dna[:n_strings], site[:n_strings]), "mutag": (mutag.X, mutag.y)}
sizes = {"splice": [1, 2, 3, 5, 8], "mutag": [0, 1, 2, 3, 5]}
families = {
    "splice": {
        "spectrum": SpectrumKernel,
        "positional": lambda m: SpectrumKernel(m, blended=True, positional=True),
    },
    "mutag": {
        "normalised": WeisfeilerLehmanKernel,
        "raw counts": lambda h: WeisfeilerLehmanKernel(h, normalize=False),
    },
}
folds = StratifiedKFold(3 if quick else 10, shuffle=True, random_state=seed)


def fold_errors(K: np.ndarray, y: np.ndarray) -> np.ndarray:
    costs = np.array([1, 10, 100]) / K.diagonal().mean()  # one grid for any scale of K
    tuned = GridSearchCV(SVM(kernel="precomputed", solver=solver), {"C": costs}, cv=3)
    return 100 * (1 - cross_val_score(tuned, K, y, cv=folds, error_score="raise"))


def guessing_error(y: np.ndarray) -> float:
    return 100 * (1 - np.bincount(y).max() / len(y))


all_labels = pd.DataFrame(
    {"dataset": name, "kernel": family, "size": size, "fold": fold, "error": error}
    for name in chosen
    for family, make in families[name].items()
    for size in sizes[name]
    for fold, error in enumerate(fold_errors(make(size)(objects[name][0]), objects[name][1]))
)
guess = {name: guessing_error(y) for name, (_, y) in objects.items()}


# %% jupyter={"source_hidden": true}
def draw_errors(ax: Axes, frame: pd.DataFrame, across: str, by: str) -> None:
    """Mean error with a band of one standard error, one line for each value of `by`."""
    for n, (label, rows) in enumerate(frame.groupby(by, sort=False)):
        style = {"color": PALETTE[n], "marker": MARKERS[n], "label": label, "legend": False}
        sns.lineplot(rows, x=across, y="error", errorbar="se", ax=ax, **style)
    ax.set(xticks=frame[across].unique(), ylabel="error (%)")


figure, axes = plots.panels(len(chosen), size=(4.4, 3.4), squeeze=False)
for ax, name in zip(axes[0], chosen, strict=True):
    draw_errors(ax, all_labels[all_labels.dataset == name], "size", "kernel")
    ax.axhline(guess[name], color=GREY, linestyle=":", label="always the largest class")
    ax.set(title=name, xlabel={"splice": "word length $m$", "mutag": "rounds $h$"}[name])
    ax.set_ylim(0, 1.5 * guess[name])
    ax.legend(loc="upper right")
plt.show()

# %% [markdown]
# Bands show one standard error over the folds. On splice, look at the gap between the curves: no
# word length makes up for ignoring position. On mutag, look at $h = 0$, where the kernel only
# counts atoms: whatever the raw counts gain there over the normalised ones is due to size.
#
# ### When position misleads
#
# The positional kernel makes a claim of its own: that the strings are aligned. Ours are, because
# each window was cut with the site at its centre. Let us spoil that, by rotating each of 900
# strings by a random number of places: letters that leave one end return at the other. Both
# kernels keep $C = 1$.

# %%
strings, y = dna[:900], site[:900]
rows = []
for most in (0, 1, 2, 5, 10, 30):
    shifts = rng.integers(-most, most + 1, len(strings))
    rotated = [string[s:] + string[:s] for string, s in zip(strings, shifts, strict=True)]
    for family, kernel in (("spectrum", SpectrumKernel(5)), ("positional", positional)):
        model = SVM(kernel="precomputed", solver=solver)
        for fold, score in enumerate(cross_val_score(model, kernel(rotated), y, cv=folds)):
            rows.append({"shift": most, "kernel": family, "fold": fold, "error": 100 * (1 - score)})
shifted = pd.DataFrame(rows)

# %% jupyter={"source_hidden": true}
figure, ax = plots.panels(size=(6, 3.2))
draw_errors(ax, shifted, "shift", "kernel")
ax.set(xlabel="largest rotation, in letters either way", ylim=(0, None))
ax.legend(ax.lines, ["spectrum, $m = 5$", "positional, $m = 3$"], loc="lower right")
plt.show()

# %% [markdown]
# The spectrum kernel hardly notices, while the positional kernel loses its whole advantage. Neither
# is the better kernel as such: each suits the data for which its claim is true.
#
# ## With few labels
#
# The transductive machines need only a kernel as well. We hide all but a few labels, and compare
# three TSVMs with the SVM on the same labels, by their errors on the pool: the progressive method
# of [chapter 4](04_tsvm_binary.ipynb), the CCCP of [chapter 7](07_tsvm_methods.ipynb), and the
# library's default method, `auto`. So few labels cannot support any tuning: every machine gets the
# same normalised kernel and $C = 10$.

# %%
n_rows, n_draws = (400, 6) if quick else (1500, 30)
settings = {
    "splice, spectrum": ("splice", SpectrumKernel(5), (15, 40, 100)),
    "splice, positional": ("splice", positional, (15, 40, 100)),
    "mutag": ("mutag", WeisfeilerLehmanKernel(2), (10, 25, 60)),
}
methods = ["progressive", "cccp", "auto"]


def pool_errors(kernel: Any, X: list[Any], y: np.ndarray, partial: np.ndarray) -> dict[str, float]:
    pool = np.isnan(partial)
    labelled = [x for x, hidden in zip(X, pool, strict=True) if not hidden]
    svm = SVM(C=10, kernel=kernel, solver=solver, multiclass="ovr")  # as a TSVM is
    svm.fit(labelled, partial[~pool])
    answers = {"SVM": svm.predict(X)}
    for method in methods:
        answers[method] = TSVM(method, kernel, C=10, solver=solver).fit(X, partial).transduction_
    return {name: 100 * np.mean(answer[pool] != y[pool]) for name, answer in answers.items()}


rows = []
for problem, (name, kernel, budgets) in settings.items():
    X, y = (column[:n_rows] for column in objects[name])
    for n_labels in budgets if name in chosen else ():
        for draw in range(n_draws):
            partial = hide_labels(y, n_labels, seed=[seed, draw])
            case = {"dataset": name, "problem": problem, "n_labels": n_labels, "draw": draw}
            for method, error in pool_errors(kernel, X, y, partial).items():
                rows.append(case | {"method": method, "error": error})
results = pd.DataFrame(rows)

# %% jupyter={"source_hidden": true}
n_panels = results.problem.nunique()
figure, axes = plots.panels(
    n_panels, size=(max(3.3, 7 / n_panels), 3.5), squeeze=False, sharey=True
)
for ax, (problem, frame) in zip(axes[0], results.groupby("problem", sort=False), strict=True):
    draw_errors(ax, frame, "n_labels", "method")
    y = objects[frame.dataset.iloc[0]][1][:n_rows]
    ax.axhline(guessing_error(y), color=GREY, linestyle=":", label="always the largest class")
    ax.set(title=problem, xlabel="labelled objects $L$", ylabel="error on the pool (%)")
axes[0, 0].set_ylim(bottom=0)
plots.legend(figure)
plt.show()

# %% [markdown]
# A TSVM helps where its curve lies below the SVM's circles. Much of each band's width comes from
# the luck of the draw, which all four machines share, so the fair comparison is draw by draw. The
# table gives each TSVM's error minus the SVM's, in points, with a 95% interval over the draws.

# %%
errors = results.pivot_table("error", ["problem", "n_labels", "draw"], "method", sort=False)
change = errors[methods].sub(errors["SVM"], axis=0).groupby(["problem", "n_labels"], sort=False)
mean, reach = change.mean(), change.sem() * stats.t.ppf(0.975, n_draws - 1)
mean.map("{:+z.1f}".format) + reach.map(" ± {:.1f}".format)

# %% [markdown]
# ## What it showed

# %% jupyter={"source_hidden": true}
curves = all_labels.groupby(["dataset", "kernel", "size"]).error.mean()
lines = []
if "splice" in chosen:
    blind, placed = curves["splice", "spectrum"], curves["splice", "positional"]
    lost = shifted[shifted["shift"] == 30].groupby("kernel").error.mean()
    lines.append(
        f"**Splice, all labels.** The spectrum kernel's lowest error was {blind.min():.1f}%, "
        f"against {guess['splice']:.1f}% for always naming the largest class. The positional "
        f"kernel made {placed.min():.1f}% to {placed.max():.1f}%. With "
        f"the alignment destroyed it made {lost['positional']:.1f}%, and the spectrum kernel "
        f"{lost['spectrum']:.1f}%."
    )
if "mutag" in chosen:
    unit, raw = curves["mutag", "normalised"], curves["mutag", "raw counts"]
    lines.append(
        f"**Mutag, all labels.** Counting atoms alone gave {raw[0]:.1f}%, or {unit[0]:.1f}% once "
        f"normalised. The lowest errors with bonds were {raw.drop(0).min():.1f}% and "
        f"{unit.drop(0).min():.1f}%. A minimum over settings flatters, and one molecule is "
        f"{100 / len(mutag.y):.1f} points, so small differences mean little."
    )
for problem in results.problem.unique():
    centre, width = mean.loc[problem], reach.loc[problem]
    gains, losses = (centre < -width).sum(), (centre > width).sum()
    verdicts = "; ".join(
        f"`{m}` {centre[m].mean():+z.1f} (gains {gains[m]}, losses {losses[m]})" for m in methods
    )
    lines.append(
        f"**Few labels: {problem}.** The mean change in the SVM's error, in points, and at how "
        f"many of the {len(centre)} budgets the interval shows a gain or a loss: {verdicts}."
    )
Markdown("\n".join(f"- {line}" for line in lines))

# %% [markdown]
# A TSVM looks for a gap between the classes *in the kernel's feature space*. Unlabelled objects
# cannot restore what the kernel has thrown away, so choose the parts first.

# %%
save_tables(output_dir, results=results, all_labels=all_labels, shifted=shifted)

# %% [markdown]
# ## Sources
#
# - C. Leslie, E. Eskin and W. S. Noble, "The spectrum kernel: a string kernel for SVM protein
#   classification", *Pacific Symposium on Biocomputing*, 2002.
# - S. Sonnenburg, G. Schweikert, P. Philips, J. Behr and G. Rätsch, "Accurate splice site
#   prediction using support vector machines", *BMC Bioinformatics* 8 (supplement 10), S7, 2007.
# - N. Shervashidze, P. Schweitzer, E. J. van Leeuwen, K. Mehlhorn and K. M. Borgwardt,
#   "Weisfeiler-Lehman graph kernels", *JMLR* 12, 2011.
# - Data: splice is by Noordewier, Towell and Shavlik (1991), and mutag by Debnath and others
#   (1991). `data/README.md` has the details.
#
# Next: [13. The SVM's relatives](13_svm_relatives.ipynb).
