# %% [markdown]
# # 8. Learning the kernel
#
# **The unlabelled examples show the shape of the data. Can that shape choose the kernel? And when
# `TSVM()` beats the SVM, is it the kernel or the loop that deserves the credit?**
#
# The TSVMs of chapters 4 to 7 fixed a kernel, and let the unlabelled examples move the boundary.
# Their gains were small. But a kernel is a statement of which examples are alike, and if that
# statement is poor, no search can repair it. Cross-validation is the usual way to choose a kernel,
# and with a few dozen labels it is mostly noise.
#
# This chapter states the whole of the library's default method, `TSVM()`. It has five steps.
#
# 1. Build a list of **candidate kernels**, mostly from the examples without their labels.
# 2. Score each by how well it predicts labels that are held out.
# 3. Average the candidates, with weights that come from those scores and from the unlabelled set.
# 4. Guess the missing labels from that average, and start a short, cautious CCCP from the guess.
# 5. Correct for a change in the class shares, and estimate the accuracy.
#
# The parts are standard. Their combination is this library's own, and its constants were set by
# experiment, not derived. Each part ends with a table of its constants, read from the library.
#
# **Objectives.** After this chapter you should be able to
#
# - build kernels from ranks, principal components, a neighbour graph and a few labels;
# - derive leave-one-out in closed form, and recognise two ways in which it can mislead;
# - average kernels by their posterior probabilities;
# - let CCCP lean on a guess, soften its balance constraint, and detect and correct label shift;
# - read `accuracy_` and `gain_`, and split a gain between the kernel and the loop.
#
# **Prerequisites.** Platt scaling from [chapter 2](02_soft_margin.ipynb), CCCP from
# [chapter 7](07_tsvm_methods.ipynb), the graph Laplacian from
# [chapter 16](16_semi_supervised_methods.ipynb), kernel ridge regression from
# [chapter 11](11_regression.ipynb), kernel PCA from [chapter 13](13_svm_relatives.ipynb), and
# Bayes's rule.
#
# **Time.** About four hours, best in two sittings, with the break before "Probabilities". For a
# first reading, skip the tables of constants and the section "Weights, and large problems".

# %% tags=["parameters"]
dataset = "all"  # one of: all, ionosphere, sonar, wdbc, spambase, magic, wine, vehicle, satimage, pendigits, shuttle
solver = "smo"  # one of: smo, chunking
preset = "quick"  # one of: quick, full (the outputs shown are from full; quick is rougher)
seed = 0
output_dir = ""  # folder for result tables; empty writes none

# %%
# ruff: noqa: E501 (the list of data sets must stay on one line)
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from scipy import linalg, stats
from scipy.special import expit, softmax
from sklearn.datasets import make_moons
from sklearn.decomposition import KernelPCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics.pairwise import euclidean_distances, rbf_kernel
from sklearn.preprocessing import normalize, scale
from sklearn.svm import SVC

from tsvm_lib import SVM, TSVM, experiments, plots
from tsvm_lib.datasets import Dataset
from tsvm_lib.experiments import Draw, LabeledOnly, compare, paired_differences, save_tables
from tsvm_lib.kernels import make_kernel
from tsvm_lib.learned import blend, fitting, graph, supervised, views
from tsvm_lib.learned.candidates import CANDIDATES, Candidate
from tsvm_lib.model_selection import hide_labels
from tsvm_lib.plots import learned
from tsvm_lib.problem import Problem
from tsvm_lib.solvers import Solver
from tsvm_lib.transduction import guarded as loop
from tsvm_lib.transduction.cccp import RAMP
from tsvm_lib.tuning import calibration, gain, label_shift, leave_one_out, near_copies, study, vote
from tsvm_lib.tuning.evidence import TEMPERING
from tsvm_lib.tuning.labeled_rows import N_FOLDS
from tsvm_lib.tuning.ridge import INTERCEPT_VARIANCE, RIDGES, ridge_path

plots.use_style()
Array = np.ndarray

n_rows, n_draws, n_repeats, n_shifted = {"quick": (300, 3, 6, 1), "full": (2000, 10, 40, 4)}[preset]
rng = np.random.default_rng(seed)


# %% jupyter={"source_hidden": true}
def constants(*rows: tuple[str, object, str]) -> Markdown:
    """A table of symbols, their values in the library, and their meanings."""
    lines = ["| Symbol | Value | Meaning |", "| --- | --- | --- |"]
    for symbol, values, meaning in rows:
        text = ", ".join(f"{value:,.10g}" for value in np.atleast_1d(values))
        lines.append(f"| {f'${symbol}$' if symbol else ''} | {text} | {meaning} |")
    return Markdown("\n".join(lines))


# %% [markdown]
# ## Candidates from the unlabelled examples
#
# We have $L$ labelled and $U$ unlabelled examples, $n$ in all, in $M$ classes. Every candidate is
# a linear or an RBF kernel on some new coordinates of the examples, so it is a valid kernel by
# construction. The work lies in finding good coordinates. Exact duplicates count once in that work.
# We write $v$ for the **total variance** of a set of coordinates, the sum of their variances.
#
# ### Four views
#
# Everything that follows rests on a distance, and the features may measure it badly. A **view** is
# a transformation of the features, fitted to all $n$ examples, after which we use the Euclidean
# distance. The first view, **given**, leaves the features as they are.
#
# *A few huge values can swamp a feature.* The **ranked** view replaces a value $x$ by its rank
# $z \in (0, 1)$: the share of that feature's values below $x$, with ties counted half. If
# $\tilde x$ is the standardised value, the feature becomes four coordinates,
#
# $$
# \cos \pi z, \quad \frac{\cos 2 \pi z}{2}, \quad \frac{\cos 3 \pi z}{3}, \quad
# 2 \tanh \frac{\tilde x}{3} .
# $$
#
# The cosines begin a Fourier series, so even a linear function of them can bend. The divisors make
# quick bends cost more than slow ones. Ranks forget how wide a gap is, and the last coordinate
# remembers it. A feature with only two values gets one coordinate, $\pm \beta$.
#
# *The class may lie in a direction of little variance,* which distances hardly notice. The
# **whitened** view gives every direction about the same variance. It takes the eigenvectors $e_j$
# and eigenvalues $\lambda_j$ of the correlation matrix. But it magnifies noise as well, so the
# **half-whitened** view goes half way. It takes those of the covariance matrix, $e'_j$ and
# $\lambda'_j$, and turns a variance of $\lambda'_j$ into about $\sqrt{\lambda'_j}$. Coordinate $j$
# of these two views is
#
# $$
# \frac{e_j^\top \tilde x}{(\lambda_j + \delta)^{1/2}}
# \quad \text{and} \quad
# \frac{e_j'^\top (x - \bar x)}{(\lambda'_j + \delta^2 \bar\lambda')^{1/4}} .
# $$
#
# A bar denotes a mean, and the small $\delta$ keeps us from dividing by zero. We write out the
# ranked view of one feature, and check it. (The library interpolates ranks from a short table.)


# %%
def ranked(x: Array) -> Array:
    z = (stats.rankdata(x) - 0.5) / len(x)
    cosines = [np.cos(j * np.pi * z) / j for j in (1, 2, 3)]
    return np.column_stack([*cosines, 2 * np.tanh(scale(x) / 3)])


feature = rng.lognormal(size=(50, 1))
assert np.allclose(ranked(feature[:, 0]), views.Ranked(feature)(feature))

# %% jupyter={"source_hidden": true} slide="Other views of the features"
side = rng.integers(2, size=300)
normal = rng.normal(size=(300, 2))
skewed = np.exp(1.5 * (normal + 2.5 * side[:, None]))
slanted = np.column_stack([6 * normal[:, 0], 0.15 * normal[:, 1] + side]) @ [[1, 1], [-1, 1]]

figure, axes = plots.panels(3, 2, size=(3.1, 2.7))
shown = [(skewed, "given"), (skewed, "ranked"), (skewed, "whitened")]
shown += [(slanted, "given"), (slanted, "half-whitened"), (slanted, "whitened")]
for ax, (rows, name) in zip(axes.flat, shown, strict=True):
    plots.points(ax, views.make_views(rows)[name](rows)[:, :2], 2 * side - 1, size=14)
    ax.set(title=f"{'Skewed' if rows is skewed else 'Slanted'} data, {name}")
    ax.set(xlabel="coordinate 1", ylabel="coordinate 2")
    ax.set_aspect("equal", adjustable="datalim")
plots.legend(figure)
plt.show()

# %% [markdown]
# Both data sets were built to make a point. In the top row, a few huge values crush one whole class
# into a corner, where it is hidden under the other. Ranks spread it out. Whitening, which is
# linear, cannot. In the bottom row, the gap between the classes is narrow beside the spread along
# them, and each degree of whitening opens it further. No view is best for both, so we keep all
# four.
#
# ### Clusters
#
# Take the RBF kernel with $\gamma = 1 / (2v)$. The mean squared distance between two examples is
# $2v$, so a typical kernel value is $1/e$. Centre its $n \times n$ matrix, and let $\lambda_j$ and
# $u_j$ be the eigenvalues and unit eigenvectors, largest first. As in chapter 13, the $j$-th kernel
# principal component of example $i$ is $\sqrt{\lambda_j}\, u_{ji}$.
#
# A split between clusters is a direction of large variance, so it shows among the first few
# components, while noise is spread over the rest. A candidate **clusters $m$** keeps the first $m$
# as its coordinates. This divides the labour well. Finding the directions takes many examples and
# no labels, and fitting a boundary in $m$ dimensions takes few labels.
#
# ### The graph
#
# A long, curved cluster has no single direction. For that we use the neighbour graph of chapter 16.
# Let $d_1 \le d_2 \le \dots$ be the squared distances from an example to the others. Its $j$-th
# neighbour, for $j \le k$, gets a weight in proportion to
#
# $$
# (d_{k+1} - d_j)^2 ,
# $$
#
# scaled so that the $k$ weights add up to 1. These weights need no length scale, and they stay
# informative in many dimensions, where all distances are much alike. They form the rows of a matrix
# $A$. The graph has the symmetric weights $W = A + A^\top$, and the diagonal matrix $D$ holds the
# row sums of $W$.

# %% [markdown] slide="Coordinates from the graph"
# The smoothest functions on the graph are eigenvectors of its Laplacian. We leave out the constant
# one, and let the smoothest of the others count most:
#
# $$
# \begin{gathered}
# (D - W)\, u_j = \mu_j D u_j, \qquad u_j^\top D u_j = 1, \\
# \text{coordinate } j \text{ of example } i = \frac{u_{ji}}{\mu_j + \mu_0} .
# \end{gathered}
# $$
#
# This is a spectral embedding in which no number of dimensions has to be chosen. If the graph falls
# into parts, a function that is constant on each has $\mu_j = 0$, and outweighs all the others.

# %% [markdown]
# Two steps finish the candidate **graph $k$**. Any example, old or new, takes the weighted mean of
# the coordinates of its $k$ nearest examples, with the weights above. (An old example is its own
# nearest.) So the kernel can predict beyond the unlabelled set. Then the vector is scaled to length
# 1, or else a label in a small, remote cluster would outweigh all the others.


# %%
def neighbour_weights(distances: Array, k: int) -> Array:
    radius = np.sort(distances, axis=1)[:, [k]]
    return normalize(np.maximum(radius - distances, 0) ** 2, "l1")


def graph_coordinates(Z: Array, k: int) -> Array:
    distances = euclidean_distances(Z, squared=True)
    A = neighbour_weights(distances + np.diag(np.full(len(Z), np.inf)), k)
    W = A + A.T
    d = W.sum(axis=1)
    # The last term lifts the constant's eigenvalue to 3, above all others, so that we can drop it.
    mu, u = linalg.eigh(np.diag(d) - W + 3 * np.outer(d, d) / d.sum(), np.diag(d))
    embedding = u[:, :-1] / (mu[:-1] + graph.EIGENVALUE_OFFSET)
    return normalize(neighbour_weights(distances, k) @ embedding)


# %% [markdown]
# A full eigendecomposition takes time of order $n^3$. The library seeks the $u_j$ only among the
# combinations of a few columns of $G D G$, where $G = (D - \rho W)^{-1}$. Such a column spreads out
# from one example, a **landmark**, as a random walk does that goes on with probability $\rho$, and
# so it is smooth already. The landmarks are the labelled examples and a few others. We compare the
# library's coordinates with exact ones on the two arcs of chapter 4.

# %%
arcs, arc = make_moons(400, noise=0.06, random_state=seed)
arc_labels = hide_labels(arc, 10, seed, min_per_class=4)
on_arcs = fitting.Candidates(arcs, np.flatnonzero(~np.isnan(arc_labels)))
embeddings = {key: Z[on_arcs.anchor_of] for key, Z in on_arcs.embeddings["given", False].items()}

arc_gamma = 1 / (2 * arcs.var(axis=0).sum())
components = KernelPCA(3, kernel="rbf", gamma=arc_gamma, random_state=0).fit_transform(arcs)
exact, library = euclidean_distances(components), euclidean_distances(embeddings["clusters"][:, :3])
assert np.allclose(exact, library, atol=1e-3)

graphs = {k: graph_coordinates(arcs, k) for k in (6, 12)}
exact, library = graphs[6], embeddings["graph", 6]
assert np.abs(exact @ exact.T - library @ library.T).mean() < 0.02

# %% jupyter={"source_hidden": true} slide="Four kernels on the same data"
tip = np.argmin(np.linalg.norm(arcs - [0, 0.4], axis=1))
similarities = {
    "RBF kernel": rbf_kernel(arcs, gamma=2 * arc_gamma)[tip],
    "First kernel principal component": components[:, 0] * components[tip, 0],
    **{f"Graph of {k} neighbours": Z @ Z[tip] for k, Z in graphs.items()},
}
figure, axes = plots.panels(2, 2, size=(4.6, 2.8), sharex=True, sharey=True)
for ax, (title, values) in zip(axes.flat, similarities.items(), strict=True):
    learned.similarity(ax, arcs, values, tip).set_title(title)
    ax.label_outer()
plt.show()

# %% [markdown]
# Each example is coloured by its kernel value with the starred one, and dark means alike. The RBF
# kernel knows only distance, so to it the other arc is nearer than the far end of the star's own.
# The first principal component runs from left to right, which would suit two round clouds. In the
# graph kernels, likeness travels along the arc and hardly crosses the gap. With few neighbours it
# fades on the way. More neighbours carry it further, but are likelier to bridge a narrow gap.
#
# Some data needs special care. A *discrete* feature, one with very few values, cuts a graph into
# parts whether or not it bears on the class. So the graphs leave such features out, unless they
# hold half of the variance or more. With no more examples than features, correlations cannot be
# estimated: whitening then only standardises, and there is no half-whitened view. The same goes for
# wide sparse data, which also has no class means (see below). And wide, sparse examples of length
# 1, such as TF-IDF text, have been weighted on purpose, and are taken only as given.

# %% jupyter={"source_hidden": true}
constants(
    (r"\beta", views.BINARY_STRETCH, "coordinate of a two-valued feature"),
    (r"\delta", views.WHITENING_RIDGE, "added to a variance before whitening"),
    (r"\mu_0", graph.EIGENVALUE_OFFSET, "added to the Laplacian's eigenvalues"),
    (r"\rho", graph.DAMPING, "probability that a walk goes on"),
    ("", fitting.MAX_LABELED_LANDMARKS, "most labelled landmarks"),
    ("", fitting.N_POOL_LANDMARKS, "further landmarks, spread over all the examples"),
    ("", views.MAX_DISCRETE_VALUES, "most values of a discrete feature"),
    ("", views.MAX_DENSE_FEATURES, "data with more features than this is wide"),
)

# %% [markdown]
# ## Candidates that use the labels
#
# So far, every feature counts the same. That suits pixels, but in a table a few columns often
# decide the class, and the rest only add noise to every distance. This is why forests of decision
# trees, which pick their features, so often beat kernels on tables. The unlabelled examples cannot
# say which features matter. Two **supervised steps** ask the labels: thresholds and class means.
# For the first, we need a measure of how much each feature matters.
#
# ### Relevance
#
# Give feature $j$ a **relevance** $r_j \ge 0$, with mean 1 over the $d$ features, and multiply its
# coordinates by $\sqrt{r_j}$. Let $w_j$ hold a linear model's coefficients for that feature, on the
# unscaled coordinates. Ridge regression on the scaled ones then has the regulariser
# $\sum_j \lVert w_j \rVert^2 / r_j$, so a relevant feature is cheap to use. Which relevances make a
# given $w$ cheapest? By the Cauchy-Schwarz inequality,
#
# $$
# \Bigl(\sum_j \lVert w_j \rVert\Bigr)^2 \le
# \sum_j \frac{\lVert w_j \rVert^2}{r_j} \cdot \sum_j r_j ,
# $$
#
# with equality when $r_j$ is in proportion to $\lVert w_j \rVert$. So we start from $r_j = 1$ and
# alternate: fit $w$, and set $r_j \propto \lVert w_j \rVert$. The regression has the ridge
# parameter $\lambda_r$, a free intercept, coordinates of total variance 1, and a target of 0 or 1
# for each class. Run to the end, this minimises a penalty on $\sum_j \lVert w_j \rVert$, the *group
# lasso*, which keeps only a few features. With few labels those would be chosen partly by luck, so
# we stop early.


# %%
def relevance(Z: Array, rows: Array, classes: Array) -> Array:
    """For coordinates Z, one to a feature, and the classes of some of their rows."""
    Z = Z[rows] / np.sqrt(Z.var(axis=0).sum())
    r = np.ones(Z.shape[1])
    for _ in range(supervised.N_REWEIGHTINGS):
        fit = Ridge(supervised.RELEVANCE_RIDGE).fit(Z * np.sqrt(r), pd.get_dummies(classes))
        r = np.linalg.norm(fit.coef_ * np.sqrt(r), axis=0)
        r /= r.mean()
    return r


table = rng.normal(size=(300, 8))
kind = (table[:, 0] - table[:, 1] > 0).astype(int)  # only the first two features matter
first = np.arange(40)
few = supervised.Labels(first, np.eye(2)[kind[first]], np.ones(40))
r = relevance(table, first, kind[first])
assert np.allclose(r, supervised.column_relevance(table, few, np.arange(8)))
print("Relevances:", r.round(2))

# %% [markdown]
# The two features that we built the classes from get most of the relevance. With only forty labels,
# an idle feature may get some too, by chance.
#
# ### Thresholds
#
# A decision tree asks questions of the form "is feature $j$ above $t$?". We can give a kernel the
# same questions, and ask most about the relevant features. Find the relevances in the ranked view.
# Share out $T$ thresholds among the features, so that feature $j$ gets $T_j \approx T r_j / d$ of
# them. Put them at the quantiles $(i - \frac12) / T_j$, for $i = 1, \dots, T_j$, each moved to the
# middle of the nearest gap between two values. The new coordinates are the $T$ answers, 0 or 1. The
# squared distance between two examples is then the number of thresholds that part them. In terms of
# their ranks, that is about
#
# $$
# \sum_j T_j \, \lvert z_j - z'_j \rvert .
# $$
#
# An RBF kernel on these coordinates ignores irrelevant features and units alike. As a function of
# the ranks it has a sharp peak, so it can follow a sudden step, as a tree can.
#
# ### Class means
#
# With very few labels, one of the best classifiers is also the simplest: choose the class with the
# nearest mean. Its weakness is that a mean of three examples is noisy, and unlabelled examples can
# mend that. Centre the coordinates, and scale each example to a unit vector $e_i$. Let $g_c$ be the
# sum of the labelled $e_i$ of class $c$, and start with $m_c$ as the unit vector along $g_c$. Then
# alternate two steps, in the manner of **expectation-maximisation** (EM). The first shares each
# example among the classes, and the second moves each mean towards the examples that it has won:
#
# $$
# \begin{gathered}
# q_{ic} = \operatorname{softmax}_c \bigl(\theta \, m_c^\top e_i / \varsigma\bigr), \\
# m_c \propto g_c + \frac{\omega L}{n} \sum_{i=1}^{n} q_{ic} \, e_i .
# \end{gathered}
# $$
#
# The **softmax** of some scores $t_c$ is $e^{t_c} / \sum_{c'} e^{t_{c'}}$, which turns them into
# probabilities. The spread $\varsigma$ frees the sharpness $\theta$ of the data's scale:
# $\varsigma^2$ is the total variance of the cosines $m_c^\top e_i$, after each example's mean
# cosine is subtracted. An example's new coordinates are its $M$ cosines.


# %%
def class_means(Z: Array, rows: Array, classes: Array) -> Array:
    e = normalize(Z - Z.mean(axis=0))
    g = pd.get_dummies(classes).to_numpy().T @ e[rows]
    m = normalize(g)
    for _ in range(supervised.N_EM_STEPS):
        cosines = e @ m.T
        spread = np.sqrt((cosines - cosines.mean(axis=1, keepdims=True)).var(axis=0).sum())
        q = softmax(supervised.SHARPNESS * cosines / spread, axis=1)
        m = normalize(g + supervised.UNLABELED_WEIGHT * len(rows) / len(Z) * q.T @ e)
    return e @ m.T


library = supervised.ClassMeans(table, few, np.arange(8))(table)
assert np.allclose(class_means(table, first, kind[first]), library, atol=1e-4)

# %% jupyter={"source_hidden": true}
constants(
    (r"\lambda_r", supervised.RELEVANCE_RIDGE, "ridge parameter for the relevances"),
    ("", supervised.N_REWEIGHTINGS, "updates of the relevances"),
    ("T", supervised.N_THRESHOLDS, "thresholds in all"),
    (r"\theta", supervised.SHARPNESS, "sharpness of the memberships"),
    (r"\omega", supervised.UNLABELED_WEIGHT, "weight of all the examples over that of the labels"),
    ("", supervised.N_EM_STEPS, "updates of the class means"),
    (r"v_{\min}", fitting.MIN_RBF_VARIANCE, "least divisor of an RBF kernel (see below)"),
)

# %% [markdown]
# ### The list of candidates
#
# A candidate takes a view, then perhaps clusters or a graph, then perhaps a supervised step, and
# last a kernel. To be compared and added, the kernels need a common scale, so each is divided by
# its variance in feature space, the mean of $k(x, x)$ less the mean of $k(x, x')$. For the linear
# kernel, on centred coordinates, that is $v$. For the RBF kernel it is one less the mean kernel
# value among the landmarks, but at least $v_{\min}$.
#
# Here is the whole list, under the names that `kernel_weights_` uses. The prior odds say how much
# we favour a candidate before seeing any label. Both the list and the odds were found by trial. Of
# the many possible combinations, it holds a few that do well on different kinds of data.

# %% jupyter={"source_hidden": true}
pd.DataFrame(
    {
        "kernel": [f"RBF, gamma = {c.gamma:g} / v" if c.gamma else "linear" for c in CANDIDATES],
        "prior odds": [c.odds for c in CANDIDATES],
    },
    index=[c.name for c in CANDIDATES],
)

# %% [markdown]
# ## Judging a kernel with few labels
#
# With thirty labels we cannot spare any for validation. Leave-one-out spares none, but it seems to
# need $L$ fits for every candidate and every $C$. For kernel ridge regression on the labels $\pm 1$
# it needs only one, so we let that machine stand in for the SVM while we judge kernels. It
# minimises
#
# $$
# \lambda \lVert w \rVert^2 + \sum_{i=1}^{L} \bigl(y_i - f(x_i)\bigr)^2 .
# $$
#
# A constant $k_0$, added to the kernel, serves as the intercept. Let $K$ be the matrix of that sum
# on the labelled examples. Chapter 11 showed that $f(x) = \sum_i a_i k(x_i, x)$, where each
# coefficient is a residual over $\lambda$, and that
#
# $$
# a = H y, \qquad H = (K + \lambda I)^{-1} .
# $$
#
# (In this chapter $H$ is this matrix, and not the hinge loss.) With more than two classes there is
# one column of targets for each class against the rest, and all share the same $H$.

# %% [markdown] slide="Leave-one-out from one fit"
# ### Leave-one-out in closed form
#
# Let $f^{(-i)}$ be the machine trained without example $i$. Put that example back, but with the
# target $f^{(-i)}(x_i)$ in place of $y_i$, and call the new targets $\tilde y$. The new term of the
# objective is zero at $f^{(-i)}$ and never negative, so $f^{(-i)}$ is still the minimum. Example
# $i$ has no residual, so its coefficient is zero. And $\tilde y$ differs from $y$ in one place:
#
# $$
# \begin{gathered}
# 0 = (H \tilde y)_i = a_i - H_{ii} \bigl(y_i - f^{(-i)}(x_i)\bigr), \\
# \text{so} \quad f^{(-i)}(x_i) = y_i - \frac{a_i}{H_{ii}} .
# \end{gathered}
# $$

# %% [markdown] slide="Leaving out a group"
# We shall also need to hold out a whole **group** $g$ of examples at once. Write $y_g$ and $a_g$
# for their entries, and $H_{gg}$ for their square block of $H$. Their held-out scores are
#
# $$
# f^{(-g)}(x_g) = y_g - (H_{gg})^{-1} a_g .
# $$
#
# For a group of one, this is the formula above. The proof is on the sheet.

# %% [markdown]
# We check both formulas against real refits by scikit-learn, and against the library. It gets every
# $\lambda$ from one eigendecomposition, since $K + \lambda I$ has the eigenvectors of $K$.


# %%
def held_out(K: Array, y: Array, ridge: float, groups: Array) -> tuple[Array, Array]:
    """The coefficients, and each example's score by the machine trained without its group."""
    H = np.linalg.inv(K + INTERCEPT_VARIANCE + ridge * np.eye(len(y)))
    a, scores = H @ y, np.empty(len(y))
    for group in np.unique(groups):
        g = groups == group
        scores[g] = y[g] - np.linalg.solve(H[g][:, g], a[g])
    return a, scores


K, y = rbf_kernel(table[:12]), 2.0 * kind[:12] - 1
groups = np.array([0, 0, 0, 1, 1, 2, 3, 4, 5, 6, 7, 8])
_, library = ridge_path(K + INTERCEPT_VARIANCE, y[:, None], np.ones(12), groups)
for ridge, library_scores in zip(RIDGES, library, strict=True):
    _, scores = held_out(K, y, ridge, groups)
    assert np.allclose(scores, library_scores[:, 0])
    for group in np.unique(groups):
        g, shifted = groups == group, K + INTERCEPT_VARIANCE
        refit = KernelRidge(alpha=ridge, kernel="precomputed").fit(shifted[~g][:, ~g], y[~g])
        assert np.allclose(scores[g], refit.predict(shifted[g][:, ~g]))

# %% [markdown]
# ### A label must not help to build its own kernel
#
# The formula takes a label out of the regression, but not out of the kernel. If a supervised step
# has seen that label, the kernel has already been bent to fit it. This is **leakage**, and a simple
# test exposes it. We make the labels pure noise, so that any honest estimate of the error must be
# near 50%.
#
# The cure is to deal the labelled examples into a few folds, class by class and with groups kept
# whole. For each fold we fit the supervised step again without it, apply the closed form on that
# kernel, and keep the scores of that fold alone.

# %%
alone, noise_labels = np.arange(30), np.repeat([0, 1], 15)
y, folds = 2.0 * noise_labels - 1, alone % N_FOLDS
leaks = []
for _ in range(n_repeats):
    Z = rng.normal(size=(100, 40))
    scores = np.empty((2, 30))
    for fold in range(N_FOLDS):
        for way, seen in enumerate([alone, alone[folds != fold]]):
            scaled = Z[:30] * np.sqrt(relevance(Z, seen, noise_labels[seen]) / 40)
            scores[way, folds == fold] = held_out(scaled @ scaled.T, y, 0.1, alone)[1][
                folds == fold
            ]
    leaks.append(np.mean(scores * y < 0, axis=1))
leaky, refitted = np.mean(leaks, axis=0)
print(f"Relevance fitted to all the labels: {leaky:.0%} held-out error")
print(f"Relevance fitted without the fold:  {refitted:.0%} held-out error")

# %% [markdown]
# Without the refits, the kernel seems to predict labels that nothing can predict. It would take
# weight from the honest candidates. The library refits both supervised steps in this way. A
# class whose labels all fall in one fold cannot be predicted without that fold, so its labels train
# the machines but are not scored.
#
# ### Labels that come in clumps
#
# Leave-one-out also assumes that a held-out example is like a new one. Often it is not. Labels come
# as the pixels of one field, or as several samples from one patient. Hold one out, and its
# **near-copies** give it away. We build such a case: two overlapping Gaussian classes, in which
# twelve examples are labelled, each five times over with a tiny change.


# %%
def clumped_problem() -> tuple[Array, Array]:
    """60 labelled examples in 12 clumps, and then 400 unlabelled ones; and all their classes."""
    y = np.tile([-1.0, 1.0], 206)
    X = rng.normal(size=(412, 2)) + np.outer(y, [0.8, 0])
    rows = np.r_[np.arange(12).repeat(5), 12:412]
    return X[rows] + 0.015 * rng.normal(size=(460, 2)), y[rows]


clumps, gammas, curves = np.arange(12).repeat(5), np.geomspace(0.003, 30, 9), []
for _ in range(n_repeats):
    X, y = clumped_problem()
    for gamma in gammas:
        K = rbf_kernel(X, X[:60], gamma=gamma)
        a, singly = held_out(K[:60], y[:60], 0.1, np.arange(60))
        _, by_clump = held_out(K[:60], y[:60], 0.1, clumps)
        errors = {
            "leave one out": np.mean(singly * y[:60] < 0),
            "leave a clump out": np.mean(by_clump * y[:60] < 0),
            "true error": np.mean((K[60:] + INTERCEPT_VARIANCE) @ a * y[60:] < 0),
        }
        curves.append({"gamma": gamma} | errors)
curves = 100 * pd.DataFrame(curves).groupby("gamma").mean()

# %% jupyter={"source_hidden": true} slide="Clumped labels mislead leave-one-out"
figure, (left, right) = plots.panels(2, size=(4.5, 3.6))
plots.points(left, X, np.where(np.arange(460) < 60, y, np.nan), size=60)
left.set_title("Each marker hides five labels")
for position, name in enumerate(curves, start=2):
    style = {"color": plots.PALETTE[position], "marker": plots.MARKERS[position]}
    right.semilogx(curves[name], label=name, **style)
right.set(xlabel=r"$\gamma$ of the RBF kernel", ylabel="error (%)")
right.set_title(f"Means of {n_repeats} such problems")
plots.legend(figure)
plt.show()

# %% [markdown]
# As $\gamma$ grows, the leave-one-out error falls to zero while the true error rises. So
# leave-one-out is not merely hopeful here: it prefers the worst kernels. Leaving out a whole clump
# gives the right warning. At the far right it overstates it. So narrow a kernel predicts by its
# intercept alone, and the class of the held-out clump is always outnumbered.
#
# If you know the groups, pass them as `fit(X, y, groups=...)`. The library also looks for them, by
# asking whether labelled examples lie closer together than chance would put them. Walk outwards
# from a labelled example, and count the labelled examples of its class that you meet before the
# $k$-th unlabelled example. If labels fall at random, each example that you meet is labelled with
# some probability $p$. The count $N$ is then *negative binomial*, like the number of heads before
# the $k$-th tail:
#
# $$
# P(N = m) = \binom{m + k - 1}{m} \, p^m (1 - p)^k .
# $$
#
# For $p$ we take the labelled share of that class, with each unlabelled example counted in the
# class of its nearest label, or $L / n$ if that is more. The *p-value* of a count is the
# probability of one at least as large. We make $L$ such tests, so some will pass by luck. The
# **Benjamini-Hochberg rule** allows for that: sort the p-values, find the last rank $i$ whose value
# is at most $\alpha i / L$, and accept all up to it. Each accepted example is linked to those that
# it counted, and a chain of links makes a group.

# %%
distances = euclidean_distances(X[:60], X, squared=True)
links = near_copies.near_copies(distances, (y[:60] > 0).astype(int))
found = near_copies.linked_groups(links)
n_whole = sum(len(set(found[clumps == clump])) == 1 for clump in range(12))
print(f"The 60 labels form {len(set(found))} groups, which keep {n_whole} of the 12 clumps whole.")

# %% [markdown]
# The library runs this test in both the given and the whitened view, and joins the links. It also
# merges exact copies into one example of greater weight. In all that follows, "held out" means
# together with the group, and each label has the weight $\nu_i$ of one over its group's size, so
# that a group is as much evidence as one label.
#
# ## Averaging the candidates
#
# To pick the best of so many candidates on a few labels would often be to pick the luckiest.
# **Bayesian model averaging** keeps them all, each weighted by its posterior probability. A
# **hypothesis** $h$ is one candidate with one value of $\lambda$. We need its likelihood, and what
# the unlabelled examples say of it.
#
# ### What the labels say
#
# A count of mistakes is too coarse, since many hypotheses would tie. So we turn the held-out scores
# into probabilities, with a **slope** $s$ and a **noise** $\epsilon$:
#
# $$
# p_c(x) = (1 - \epsilon) \operatorname{softmax}_c \bigl(s f_c(x)\bigr) + \frac{\epsilon}{M} .
# $$
#
# With two classes, the scores are $-f$ and $f$, and the softmax is the sigmoid $\sigma(2 s f)$ of
# Platt scaling. The noise says that a share $\epsilon$ of the labels are drawn at random, which
# limits what one wrong label can cost. Here it is fixed at $\epsilon_0$. A large $\lambda$ shrinks
# the scores, so each hypothesis may take its best slope from a short list. Its log-likelihood is
#
# $$
# \ell_h = \max_s \sum_i \nu_i \log p_{y_i}(x_i),
# $$
#
# with every $p$ computed from held-out scores.
#
# ### What the unlabelled examples say
#
# By the cluster assumption, a good $f$ splits the unlabelled set cleanly. Let $\hat y = \pm 1$ be
# its predictions there, and take means and variances over that set. We measure two things.

# %% [markdown] slide="The vote of the unlabelled examples"
# The **separation** $S$ is the share of the variance of $f$ that lies between the predicted
# classes, and $E$ is the mean squared distance of $f$ from its predictions. They give the **vote**:
#
# $$
# \begin{gathered}
# S = \frac{\sum_c \hat\pi_c \, (\bar f_c - \bar f)^2}{\operatorname{var} f}, \qquad
# E = \overline{(f - \hat y)^2}, \\
# V_h = c_S \, S - c_E \log (E + E_0) .
# \end{gathered}
# $$
#
# Here $\hat\pi_c$ is the share predicted to be in class $c$, and $\bar f_c$ is their mean score.

# %% [markdown]
# If the scores form two tight heaps, $S$ is near 1. If they form one Gaussian heap, cut in the
# middle, each half has its mean at $\sqrt{2/\pi}$ standard deviations, and $S = 2/\pi \approx
# 0.64$. A small $E$ says that the heaps lie at $\pm 1$, where the labels are, so that the gap
# agrees with the labels. With several machines, each square is summed over them.
#
# But the cluster assumption may be false, and the labels can tell us so. If even the better
# hypotheses predict hardly better than the class shares $\pi_c$ do alone, then the classes overlap,
# and no gap is their boundary. Let $\ell_0 = \sum_i \nu_i \log \pi_{y_i}$ be the log-likelihood of
# those shares. Let $\bar\ell$ be the mean of $\ell_h$ under the posterior below, taken without the
# vote. The vote gets the weight
#
# $$
# \kappa = \sigma \bigl(\bar\ell - c_0 \, \ell_0 + c_1\bigr) .
# $$
#
# It is near 1 until the loss $-\bar\ell$ approaches $c_0$ times the loss $-\ell_0$, plus an
# allowance $c_1$. Thanks to the allowance, one unlucky label cannot silence the vote.

# %% [markdown] slide="The posterior and the learned kernel"
# ### The posterior
#
# The posterior has the form of Bayes's rule, with the candidate's prior odds $o_h$. The **learned
# kernel** is the mean of the hypotheses' kernels $k_h$ under it:
#
# $$
# \begin{gathered}
# P(h) \propto o_h \exp\bigl(\tau \, \ell_h + \kappa V_h\bigr), \\
# k(x, x') = \sum_h P(h) \, k_h(x, x') .
# \end{gathered}
# $$

# %% [markdown]
# The held-out predictions share nearly all their training examples, so they are not independent
# evidence. The factor $\tau < 1$ discounts them, which is called **tempering**. (So this is a
# posterior by analogy: $\ell_h$ is not a true likelihood, and the vote is a preference.) A sum of
# kernels with positive weights is a kernel, by chapter 3. To save time, the lightest candidates are
# dropped, and the other weights are rescaled to add up to 1.
#
# The same posterior chooses the cost. Let $\bar\lambda$ be the geometric mean of the ridge
# parameters, so that $\log \bar\lambda = \sum_h P(h) \log \lambda_h$. Then
#
# $$
# C = \frac{c_C}{\sqrt{\bar\lambda}} \cdot \frac{\min(M, M_{\max})}{2} .
# $$
#
# Chapter 11 would suggest $1 / \lambda$. The square root is a rule of thumb: the hinge loss does
# well over a narrower range of costs. The second factor is there because one class against many has
# few positive examples, which a small $C$ would let the machine ignore.

# %% jupyter={"source_hidden": true}
constants(
    (r"\lambda", RIDGES, "ridge parameters"),
    ("k_0", INTERCEPT_VARIANCE, "added to the kernel as an intercept"),
    ("", N_FOLDS, "folds for the supervised steps"),
    ("k", near_copies.N_UNLABELED_NEIGHBOURS, "unlabelled neighbours in the test for clumps"),
    (r"\alpha", near_copies.FALSE_DISCOVERY_RATE, "level of that test"),
    ("s", leave_one_out.SLOPES, "slopes"),
    (r"\epsilon_0", leave_one_out.LABEL_NOISE, "noise"),
    ("c_S, c_E, E_0", [vote.SEPARATION_FACTOR, vote.ERROR_FACTOR, vote.LOG_OFFSET], "the vote"),
    ("c_0, c_1", [vote.SHARE_OF_GUESS_LOSS, vote.LOSS_ALLOWANCE], "the vote's weight"),
    (r"\tau", TEMPERING, "tempering"),
    ("", blend.MIN_KERNEL_WEIGHT, "least weight of a candidate that is kept"),
    (r"c_C, M_{\max}", [leave_one_out.C_SCALE, leave_one_out.MAX_CLASSES_IN_C], "the cost"),
)

# %% [markdown]
# ### The whole search, written out
#
# Here is the search for two classes. From the library we borrow only the candidates' matrices, and
# its division of the labels into groups and folds.


# %%
def library_study(X: Array, partial: Array, learn: bool = True) -> study.Study:
    """The library's own search, for classes from 0 up, with NaN for no label."""
    codes = np.nan_to_num(partial, nan=-1).astype(int)
    known = study.Rows(codes, weight=np.ones(len(X)), groups=np.full(len(X), -1))
    return study.make_study(make_kernel("rbf", X), learn, X, known)


def vote_of(f: Array) -> float:
    S = pd.Series(f).groupby(f > 0).transform("mean").var(ddof=0) / f.var()
    E = np.mean((f - np.sign(f)) ** 2)
    return vote.SEPARATION_FACTOR * S - vote.ERROR_FACTOR * np.log(E + vote.LOG_OFFSET)


def log_likelihoods(margins: Array, slopes: Array, noise: float) -> Array:
    return np.log((1 - noise) * expit(2 * np.outer(slopes, margins)) + noise / 2)


def search(draw: Draw) -> tuple[pd.DataFrame, Array]:
    """A line for each hypothesis, and its scores on the unlabelled examples."""
    labels = library_study(draw.data.X, draw.partial).chosen.evidence.labels
    y, w = 2.0 * labels.codes - 1, labels.evidence_weight
    given = supervised.Labels(labels.rows, np.eye(2)[labels.codes], labels.sample_weight)
    candidates = fitting.Candidates(draw.data.X, np.flatnonzero(~draw.pool))

    def matrix(candidate: Candidate, seen: supervised.Labels) -> Array:
        term, points = candidates.term(candidate, seen)
        return term.factor * term.kernel.block(points, points[labels.rows])

    lines, predictions = [], []
    for c in candidates.members:
        K = matrix(c, given)
        in_folds = [labels.folds == fold for fold in range(N_FOLDS)] if c.supervised else []
        refits = [(in_fold, matrix(c, given[~in_fold])) for in_fold in in_folds]
        for ridge in RIDGES:
            a, scores = held_out(K[labels.rows], y, ridge, labels.groups)
            for in_fold, fair in refits:
                scores[in_fold] = held_out(fair[labels.rows], y, ridge, labels.groups)[1][in_fold]
            fit = log_likelihoods(y * scores, leave_one_out.SLOPES, leave_one_out.LABEL_NOISE) @ w
            predictions.append((K[draw.pool] + INTERCEPT_VARIANCE) @ a)
            lines.append((c.name, ridge, np.log(c.odds), fit.max(), vote_of(predictions[-1])))

    h = pd.DataFrame(lines, columns=["candidate", "ridge", "log_odds", "fit", "vote"])
    h["prior"] = softmax(h.log_odds)
    h["with the labels"] = softmax(h.log_odds + TEMPERING * h.fit)
    by_shares = w @ np.log(labels.class_shares[labels.codes])
    mean_fit = h["with the labels"] @ h.fit
    kappa = expit(mean_fit - vote.SHARE_OF_GUESS_LOSS * by_shares + vote.LOSS_ALLOWANCE)
    h["with the vote too"] = softmax(h.log_odds + TEMPERING * h.fit + kappa * h.vote)
    return h, np.array(predictions)


# %% [markdown]
# We run it on the `wdbc` tumours with 20 labels, and check the weights and $C$ against a fitted
# `TSVM()`.

# %%
tumours = experiments.shuffled_table("wdbc", 300, seed)
tumour_draws = experiments.draw_labels([tumours], [20], n_repeats, seed)
hypotheses, _ = search(tumour_draws[0])
stages = hypotheses.groupby("candidate", sort=False)[
    ["prior", "with the labels", "with the vote too"]
].sum()

model = TSVM(solver=solver).fit(tumours.X, tumour_draws[0].partial)
kept = stages["with the vote too"].loc[lambda weight: weight >= blend.MIN_KERNEL_WEIGHT]
assert set(kept.index) == set(model.kernel_weights_)
assert np.allclose(kept / kept.sum(), pd.Series(model.kernel_weights_)[kept.index], atol=1e-3)
mean_ridge = np.exp(hypotheses["with the vote too"] @ np.log(hypotheses.ridge))
assert np.isclose(model.C_, leave_one_out.C_SCALE / np.sqrt(mean_ridge), rtol=1e-3)

# %% jupyter={"source_hidden": true} slide="Several kernels share the weight"
figure, ax = plots.panels(size=(8, 5.8))
learned.dots(ax, stages, "weight (%)")
ax.set_title(f"{len(kept)} candidates are kept, and the heaviest has {kept.max():.0%}")
plots.legend(figure)
plt.show()

# %% [markdown]
# Follow each candidate from circle to triangle to square. Twenty labels rule out the poor
# candidates, but cannot tell the good ones apart. The vote moves weight to those that also split
# the unlabelled set cleanly, and still several share it. Does that pay? We repeat the draw of the
# labels, and compare the ridge machines' errors, in per cent, under four rules.

# %%
rules = []
for draw in tumour_draws:
    h, f = search(draw)
    chosen = {
        "the plain RBF kernel, best ridge": f[h.fit[h.candidate == CANDIDATES[0].name].idxmax()],
        "the best held-out likelihood": f[h.fit.idxmax()],
        "the mean score, without the vote": h["with the labels"] @ f,
        "the mean score, with the vote": h["with the vote too"] @ f,
    }
    rules.append({rule: np.mean((f > 0) != tumours.y[draw.pool]) for rule, f in chosen.items()})
(100 * pd.DataFrame(rules).agg(["mean", "sem", "max"]).T).round(1).set_axis(
    ["mean error", "standard error", "worst draw"], axis=1
)

# %% [markdown]
# Picking the hypothesis with the best held-out likelihood gains little over the plain kernel. The
# list holds better kernels, but twenty labels cannot say which they are. Averaging the same
# hypotheses, on the same evidence, lowers the mean error, and the worst draw's error still more.
# (The prior odds play a part too, since picking ignores them.) The vote adds little on this
# problem. It has more to do when the labels are fewer still, as in the next example.
#
# The arcs suit the graph kernels, and the vote can tell so from their clean split. The sliders
# change the number of labels and the draw. The SVM needs labels all along each arc, while the
# learned kernel carries a label from one end to the other.


# %% jupyter={"source_hidden": true} slide="The SVM and the default TSVM"
def show_fit(n_labels: int = 4, draw: int = 0) -> None:
    truth = 2 * arc - 1
    y = hide_labels(truth, n_labels, seed + draw, min_per_class=min(4, n_labels // 2))
    fitted = TSVM(solver=solver).fit(arcs, y)
    figure, axes = plots.panels(2, size=(4.4, 3.4), sharex=True, sharey=True)
    for ax, name, machine in zip(axes, ["SVM", "TSVM()"], [fitted.baseline_, fitted], strict=True):
        plots.boundary(plots.points(ax, arcs, y, size=60), machine.decision_function, margins=False)
        ax.set_title(f"{name}: {np.sum((machine.predict(arcs) != truth)[np.isnan(y)])} wrong")
    plots.legend(figure)


plots.live(show_fit, n_labels=[2, 4, 10, 40], draw=range(2))

# %% [markdown]
# ## Probabilities
#
# The search also gives a classifier of its own: the **averaged ridge machines**, with the scores
# $\sum_h P(h) f_h(x)$. The remaining steps need their probabilities, and so does `predict_proba`.
# We use the model $p_c(x)$ above, but now fit both its slope and its noise to held-out scores.
# Those of the average are $\sum_h P(h) f_h^{(-i)}(x_i)$, with one precaution. The posterior favours
# the hypotheses that predict label $i$, which is leakage again. So for each label, we compute
# $P(h)$ with its group's terms left out of $\ell_h$.
#
# A few labels are often all predicted correctly. Maximum likelihood would then choose an infinite
# slope and no noise, and claim certainty. We use priors and take posterior means instead. The prior
# of $\log s$ is normal, with the standard deviation $\sigma_s$. It is centred on the slope at which
# an example on the margin has odds $O$ of being right, which is $s = \frac12 \log (O (M - 1))$. The
# prior density of $\epsilon$ is in proportion to $(1 - \epsilon)^{n_0}$, as if $n_0$ clean labels
# had been seen. The likelihood is tempered as before, and the means of $\log s$ and of $\epsilon$
# are sums over a geometric grid.
#
# We try it with the RBF kernel on two Gaussian clouds. They are built to be hard for the steps that
# follow: the labels are half and half, but only a tenth of the unlabelled examples are positive.

# %%
rare = np.r_[np.ones(56), np.zeros(344)].astype(int)
clouds = rng.normal(size=(400, 2)) + np.outer(2 * rare - 1, [1.5, 0])
even = hide_labels(rare, 40, seed, min_per_class=20)

evidence = library_study(clouds, even, learn=False).chosen.evidence
labels = evidence.labels
margins = (2 * labels.held_out_codes - 1) * evidence.held_out[:, 0]
slopes, noises = calibration.SLOPE_GRID, calibration.NOISE_GRID

fit = np.array([log_likelihoods(margins, slopes, eps) @ labels.held_out_weight for eps in noises])
centre = np.log(np.log(calibration.PRIOR_ODDS_AT_MARGIN) / 2)
slope_prior = stats.norm.pdf(np.log(slopes), centre, calibration.PRIOR_LOG_STD)
noise_prior = (1 - noises) ** calibration.PRIOR_CLEAN_LABELS * noises  # density times cell width
posterior = softmax(TEMPERING * fit + np.log(np.outer(noise_prior, slope_prior)))
slope, noise = np.exp(posterior.sum(axis=0) @ np.log(slopes)), posterior.sum(axis=1) @ noises

probabilities = calibration.calibrate(evidence)
assert np.allclose([slope, noise], [probabilities.slope, probabilities.noise])
print(f"Slope {slope:.2f} and noise {noise:.3f}: no probability can exceed {1 - noise / 2:.3f}.")

# %% [markdown]
# This slope suits the ridge machines, and the TSVM's scores are on another scale. So the TSVM keeps
# the noise, and takes the slope that makes it equally confident: the mean of its largest
# probability over the unlabelled set is the same as theirs. Unlike Platt's sigmoid, this model has
# no offset, so the most probable class is always the predicted one.
#
# ## The guarded loop
#
# We now have a kernel and a cost. We train the SVM, $f_0$, and improve it by CCCP, with one machine
# for each class against the rest. `method="auto"` changes chapter 7's CCCP in two ways: it leans on
# a guess, and it has safeguards.
#
# ### A guess to start from
#
# CCCP finds a local minimum, so its start matters. Chapter 7 started from $f_0$, which has two
# faults here. On noisy data, one SVM on the averaged kernel is often less accurate than the
# averaged ridge machines, in which each kernel has its own fit and its own $\lambda$. And a machine
# for one class against the rest knows nothing of the other machines. It may give every example of
# its class a negative score, though that class still has the highest one. The loop would then push
# them all further out.
#
# So we take the ridge machines' probabilities, and set each class $c$ against its strongest rival
# for the same example. If the label is $+1$ for $c$ and $-1$ for that rival, and no other class is
# possible, then its expected value is the **guess** for machine $c$.

# %% [markdown] slide="A guess at each missing label"
# For the unlabelled example $x_j$, with $p_c = p_c(x_j)$, the guess is
#
# $$
# \bar y_j = \frac{p_c - p_{\text{rival}}}{p_c + p_{\text{rival}}}, \qquad
# p_{\text{rival}} = \max_{c' \ne c} p_{c'} .
# $$
#
# CCCP has two copies of that example, one with each label. In place of $C^\ast$ each, they cost
#
# $$
# C^\ast (1 + \bar y_j) \quad \text{and} \quad C^\ast (1 - \bar y_j),
# $$
#
# the first for the positive copy. And the first round takes its tangent at $\bar y_j$, not at
# $f_0(x_j)$.

# %% [markdown]
# With two classes, the guess is $2 p_+ - 1$. With the probabilities $0.4$, $0.35$ and $0.25$, the
# three machines get $0.07$, $-0.07$ and $-0.23$. Only the likeliest class is above zero, and it is
# so even with a probability below one half. In this way *the classes compete* for each example.
#
# The two costs add up to $2 C^\ast$, as before. So the example pays $2 C^\ast$ times its *expected*
# ramp loss, if its label is positive with the probability $(1 + \bar y_j) / 2$. A guess of 0 leaves
# chapter 7's loss, which favours neither side. A guess of $\pm 1$ leaves a single copy, which is a
# pseudo-label. In between, the example can still change sides, but the surer the guess, the more
# that costs. We check the formula on three classes of `wine`.


# %%
def guess_for(p: Array, c: int) -> Array:
    """From the probabilities p, which have a column for each class."""
    rival = np.delete(p, c, axis=1).max(axis=1)
    return (p[:, c] - rival) / (p[:, c] + rival)


wines = experiments.shuffled_table("wine", 300, seed)
wine_labels = hide_labels(wines.y, 15, seed, min_per_class=2)
on_wines = library_study(wines.X, wine_labels).chosen.evidence
p = calibration.calibrate(on_wines)(on_wines.pool_scores)
library = calibration.expected_labels(on_wines)[np.isnan(wine_labels)]
assert np.allclose(np.column_stack([guess_for(p, c) for c in range(3)]), library)

# %% [markdown]
# The guess is used only with the learned kernel. With a kernel that you name, there are no
# candidates to average, so the loop starts from $f_0$, and both copies cost $C^\ast$.
#
# ### Four safeguards
#
# Chapter 7 found two ways for CCCP to fail. Hold the unlabelled set to the labels' share $r$ of
# positives, and a wrong share drags the boundary through a class. Leave it free, and the widest
# margin may put every example on one side. We take a middle course, with four safeguards.
#
# *A light unlabelled set.* Many pseudo-labels must not outvote a few true ones. So their total
# cost, $F = C^\ast U$, does not grow with $U$:
#
# $$
# C^\ast = c_U \cdot \frac{2}{M} \cdot \min\Bigl(1, \frac{L}{U}\Bigr) \cdot C .
# $$

# %% [markdown] slide="A soft balance constraint"
# *A weak pull* and *a firm interval* replace the balance constraint. Let $\bar f$ be the mean of
# $f$ over the unlabelled set. We add two penalties to CCCP's objective:
#
# $$
# \begin{gathered}
# c_P F \, \bigl\lvert \bar f - (2r - 1) \bigr\rvert \\
# {} + 2 F \max\bigl(0,\ \lvert \bar f - \bar f_0 \rvert - \xi\bigr), \\
# \text{where} \quad \xi = c_I \operatorname{sd}(f_0) / \sqrt{L} .
# \end{gathered}
# $$

# %% [markdown]
# The pull is enough to break a tie between two gaps, and too weak to cut through a cluster. The
# interval lets $\bar f$ move from the SVM's value $\bar f_0$ only as far as a mean of $L$ examples
# is uncertain. The standard deviation is over the unlabelled set. A guess already holds the
# examples near their sides, so the interval matters mainly without one.
#
# *A short step.* The loop stops early, and the model is $(1 - \eta) f_0 + \eta f$, part of the way
# from the SVM to the loop's answer. Where there is no gap to find, that limits the harm.
#
# The penalties need no new solver. In chapter 7, a constraint $\bar f = t$ gave the dual one more
# coefficient $a_0$, without bounds. Its term in the Lagrangian, $a_0 (t - \bar f)$, then has no
# maximum unless the constraint holds. Give $a_0$ the bounds $l \le 0 \le u$. The term is linear, so
# its maximum is at one of them, and the constraint becomes a price:
#
# $$
# \begin{aligned}
# \max_{l \le a_0 \le u} a_0 (t - \bar f) = {} & u \max(0,\, t - \bar f) \\
# & + \lvert l \rvert \max(0,\, \bar f - t) .
# \end{aligned}
# $$
#
# The pull is one such coefficient, with $u = -l = c_P F$. Each end of the interval is another, with
# one bound at zero. The rest of the code is chapter 7's CCCP: two copies of each unlabelled
# example, whose bounds shift when their margin is below the ramp's corner.


# %%
def guarded(K: Array, y: Array, f_0: Array, C: float, guess: Array | None = None) -> Array:
    """The decision values after the loop, from the SVM's. Unlabelled examples have y = 0."""
    known, unknown = np.flatnonzero(y), np.flatnonzero(y == 0)
    L, U = len(known), len(unknown)
    C_star = loop.POOL_WEIGHT * min(1, L / U) * C
    F, mean = C_star * U, f_0[unknown].mean()
    xi, pull = loop.INTERVAL_WIDTH * f_0[unknown].std() / np.sqrt(L), loop.PRIOR_STRENGTH * F

    point, signs = np.r_[known, unknown, unknown], np.r_[y[known], np.ones(U), -np.ones(U)]
    cost = np.where(y[point] == 0, C_star, C)
    # Each coefficient's point as a mixture of the examples. The last three are the unlabelled mean.
    B = np.vstack([np.eye(len(y))[point], np.tile((y == 0) / U, (3, 1))])
    z, gram = np.r_[signs, y[known].mean(), mean - xi, mean + xi], B @ K @ B.T
    f = f_0
    if guess is not None:
        f, cost = guess, cost * (1 + signs * guess[point])  # the guess is 0 where y is known
    for _ in range(loop.MAX_ROUNDS):
        shift = signs * cost * ((y[point] == 0) & (signs * f[point] < RAMP))
        lo = np.r_[np.minimum(signs * cost, 0) - shift, -pull, 0, -2 * F]
        hi = np.r_[np.maximum(signs * cost, 0) - shift, pull, 2 * F, 0]
        solution = Solver(solver, tol=1e-7)(Problem(gram, z, lo, hi))
        f = K @ B.T @ solution.a + solution.b
    return (1 - loop.STEP) * f_0 + loop.STEP * f


# %% [markdown]
# We check it on the two clouds, first with the RBF kernel, and then with the learned kernel and its
# guess. (With equally many labels of each class, `class_weight="balanced"` changes no weight. It
# only turns off a last step, which we come to shortly.)

# %%
signs = np.nan_to_num(2 * even - 1)

settings = {"kernel": "rbf", "gamma": 0.2, "C": 1.0, "solver": solver, "tol": 1e-7}
f_0 = SVM(**settings).fit(clouds[signs != 0], signs[signs != 0]).decision_function(clouds)
library = TSVM(class_weight="balanced", **settings).fit(clouds, even).decision_function(clouds)
assert np.allclose(guarded(rbf_kernel(clouds, gamma=0.2), signs, f_0, 1.0), library, atol=1e-2)

searched = library_study(clouds, even)
K, C = searched.kernel(clouds), searched.chosen.C
guess = calibration.expected_labels(searched.chosen.evidence)[:, 1]
default = TSVM(class_weight="balanced", solver=solver, tol=1e-7).fit(clouds, even)
f_0, *_, library = default.staged_decision_function(clouds)
assert np.allclose(guarded(K, signs, f_0, C, guess), library, atol=1e-2)

# %% jupyter={"source_hidden": true}
constants(
    ("c_U", loop.POOL_WEIGHT, "weight of the unlabelled set"),
    ("c_P", loop.PRIOR_STRENGTH, "strength of the pull"),
    ("c_I", loop.INTERVAL_WIDTH, "half-width of the interval, in standard errors"),
    ("", RAMP, "corner of the ramp loss"),
    ("", loop.MAX_ROUNDS, "most rounds"),
    (r"\eta", loop.STEP, "length of the step"),
)

# %% [markdown]
# If you pass `class_prior`, the shares are known and need no such caution. The default then runs
# label switching, which holds the pseudo-labels to them.
#
# ## When the class shares differ
#
# People seldom label at random. They collect twenty examples of each class, though one class is ten
# times as common. This is **label shift**: each class looks the same in both sets, but its share is
# $\pi_c$ among the labels and $\pi'_c$ in the unlabelled set. By Bayes's rule, $p(c \mid x)$ is in
# proportion to $\pi_c \, p(x \mid c)$. Only the first factor has changed, so
#
# $$
# p'(c \mid x) \propto \frac{\pi'_c}{\pi_c} \, p(c \mid x) .
# $$
#
# We need the ratios. But an estimate of them is noisy, and where there is no shift it can only do
# harm. So we first ask whether there is one.
#
# ### A test
#
# Without a shift, a classifier predicts each class as often for held-out labelled examples as for
# unlabelled ones. This holds however poor the classifier is. Let the averaged ridge machines
# predict class $c$ for $N_c$ of the $N$ held-out labels, and for a share $\hat\pi_c$ of the
# unlabelled set. Without a shift, that sequence of predictions has the probability
# $\prod_c \hat\pi_c^{N_c}$. With a shift, the shares might be anything, and we average the same
# product uniformly over all possible shares. That is Dirichlet's integral, and it equals
# $(M - 1)! \prod_c N_c! \,/\, (N + M - 1)!$.

# %% [markdown] slide="A test for label shift"
# The ratio of the two probabilities is the **Bayes factor** in favour of a shift:
#
# $$
# B = \frac{(M - 1)! \, \prod_c N_c!}{(N + M - 1)! \, \prod_c \hat\pi_c^{N_c}} .
# $$
#
# If $B \le 1$, nothing is changed. Otherwise, with prior odds $o$, a shift has the probability
# $P_{\text{shift}} = oB / (1 + oB)$.

# %% [markdown]
# A little of the uniform distribution is first mixed into $\hat\pi$, so that no class is
# impossible. The odds $o$ are small. But exactly equal numbers of labels in all the classes suggest
# a quota, and $o$ is then multiplied by $N$.
#
# ### The new shares
#
# If we knew $\pi'$, the corrected probabilities would average to $\pi'$ over the unlabelled set.
# That is a fixed point, and EM finds it. Start from $\pi' = \pi$, and repeat
#
# $$
# \begin{gathered}
# q_{jc} \propto \pi'_c \, \frac{p_c(x_j)}{\bar p_c}, \qquad \sum_c q_{jc} = 1, \\
# \pi'_c = \frac{N \bar q_c + n_1 M \pi_c}{N + n_1 M} .
# \end{gathered}
# $$
#
# Here $\bar q_c$ is a mean over the unlabelled set. The divisor $\bar p_c$ is the mean of $p_c$
# over the held-out labels. It would be $\pi_c$ if the calibration were perfect, and it cancels a
# bias if not. The second line counts the unlabelled set as only $N$ examples, since its
# probabilities rest on that many labels, and adds $n_1$ examples a class in the old shares.
#
# As in the guess, all the classes compete for each example, here through $\sum_c q_{jc} = 1$.
#
# Last, we trust the ratio only as far as the test does, and take
# $R_c = (\pi'_c / \pi_c)^{P_{\text{shift}}}$. To multiply a softmax probability by $R_c$ is to add
# $\log R_c$ to its argument. So after the loop, we add $(\log R_c) / s$ to the intercept of machine
# $c$, where $s$ is the TSVM's slope. A single machine gets $\log (R_+ / R_-) / (2s)$.

# %%
pi, N = labels.class_shares, labels.held_out_weight.sum()
n_positive = labels.held_out_weight @ (evidence.held_out[:, 0] > 0)
share = np.mean(evidence.pool_scores > 0)
share += label_shift.UNIFORM_SHARE * (1 / 2 - share)
B = stats.beta(n_positive + 1, N - n_positive + 1).pdf(share) ** -1  # the formula, for M = 2
odds = B * label_shift.PRIOR_ODDS_OF_SHIFT * (N if np.isclose(pi[0], pi[1]) else 1)

usual = np.average(probabilities(evidence.held_out), axis=0, weights=labels.held_out_weight)
new, n_prior = pi, 2 * label_shift.PRIOR_ROWS_PER_CLASS
for _ in range(label_shift.N_EM_STEPS):
    q = normalize(new * probabilities(evidence.pool_scores) / usual, "l1")
    new = (N * q.mean(axis=0) + n_prior * pi) / (N + n_prior)
ratios = (new / pi) ** (odds / (1 + odds) if B > 1 else 0)

assert np.allclose(ratios, label_shift.share_ratios(evidence))
print(f"Bayes factor {B:,.1f}. Share of positives: {pi[1]:.0%} of the labels,")
print(f"{new[1]:.0%} by EM, and {rare[signs == 0].mean():.0%} in truth.")

# %% jupyter={"source_hidden": true} slide="Four answers to uneven classes"
loops = {
    "Label switching": TSVM("switching", **settings),
    "CCCP": TSVM("cccp", **settings),
    "The guarded loop": TSVM(class_weight="balanced", **settings),
    "With the new shares": TSVM(**settings),
}
figure, axes = plots.panels(2, 2, size=(4.2, 3.1), sharex=True, sharey=True)
for ax, (name, fitted) in zip(axes.flat, loops.items(), strict=True):
    fitted.fit(clouds, even)
    plots.points(ax, clouds, 2 * even - 1, size=36)
    plots.boundary(ax, fitted.decision_function, margins=False)
    missed, false_alarms = (np.sum(fitted.transduction_[rare == c] != c) for c in (1, 0))
    ax.set_title(f"{name}\n{missed} missed, {false_alarms} false alarms")
    ax.label_outer()
plots.legend(figure)
plt.show()

# %% [markdown]
# Switching must give half of the unlabelled examples a positive pseudo-label, and cuts deep into
# the large cloud to do so. CCCP must make $f$ average zero there, which does much the same. The
# guarded loop stays between the clouds, near the boundary that would suit equal shares. The last
# step shrinks the rare class's region. That trades false alarms for misses, and in a single draw it
# need not lower their sum. We measure its worth over many draws below.
#
# ### Classes that are missing
#
# The unlabelled set may lack a class altogether, and one or two labels are too few for the test. So
# the library also calls a class *absent* if all of its labelled examples are outliers, while some
# other label is not. An outlier is further from its nearest unlabelled example than all but a small
# share of the unlabelled examples are from theirs (than all of them, if it is the only label).
#
# `label_shift_` shows $\min(R_c, 1)$ for each class, or 0 if it is absent. A set that lacks half of
# the classes has few gaps to find, so $C^\ast$ is multiplied by the lower median of these numbers,
# raised to a power, since the estimate is cautious and a loop that splits a class does much harm.
# And if half of the classes or more are absent, only the plain kernels on the given and whitened
# views keep their prior odds. Ranks, clusters and graphs say little where there are no examples.

# %% jupyter={"source_hidden": true}
constants(
    ("O", calibration.PRIOR_ODDS_AT_MARGIN, "prior odds of being right on the margin"),
    (r"\sigma_s", calibration.PRIOR_LOG_STD, "prior spread of the slope's logarithm"),
    ("n_0", calibration.PRIOR_CLEAN_LABELS, "clean labels in the noise's prior"),
    ("s", slopes[[0, -1]], f"ends of a grid of {len(slopes)} slopes"),
    (r"\epsilon", noises[[0, -1]], f"ends of a grid of {len(noises)} noises"),
    ("o", label_shift.PRIOR_ODDS_OF_SHIFT, "prior odds of a shift"),
    ("", label_shift.UNIFORM_SHARE, "uniform part of the predicted shares"),
    ("n_1", label_shift.PRIOR_ROWS_PER_CLASS, "examples a class in the old shares"),
    ("", label_shift.N_EM_STEPS, "steps of EM"),
    ("", label_shift.SHORTFALL_POWER, "power of the median that lowers the unlabelled cost"),
    ("", label_shift.OUTLIER_SHARE, "share that lies as far out as an outlier"),
    ("", label_shift.N_REFERENCE_ROWS, "unlabelled examples sampled to measure that"),
)

# %% [markdown]
# ## How good is the answer?
#
# A user has no hidden truth to score against, only the held-out predictions. We use those of the
# averaged ridge machines, moved to the new shares, and multiply each weight $\nu_i$ by its class's
# $R_c$, keeping their sum. These predictions do not see what the loop did. (With a fixed kernel or
# another method, the loop is all that there is to judge, so the library fits the whole model again
# without each fold.)
#
# ### The accuracy
#
# The **Beta distribution** $\operatorname{Beta}(a, b)$ has a density in proportion to
# $p^{a-1} (1 - p)^{b-1}$, and the mean $a / (a + b)$. If it is our prior for a probability $p$,
# then each success multiplies it by $p$, which adds 1 to $a$, and each failure adds 1 to $b$. We
# start from *Jeffreys's prior*, $a = b = \frac12$. If a weighted share $\hat p$ of the held-out
# predictions is right, `accuracy_` gives the mean and the central interval of
#
# $$
# \operatorname{Beta}\bigl(\tfrac12 + N' \hat p,\ \tfrac12 + N' (1 - \hat p)\bigr) .
# $$
#
# The number of trials $N'$ is less than $L$ for three reasons. Unequal weights are worth only
# $(\sum \nu_i)^2 / \sum \nu_i^2$ equal ones, and a group is worth only one label. So let $N$ be the
# smaller of that number and $\sum \nu_i$. Held-out predictions are not independent, so we count
# only a share $\zeta$ of $N$. And the unlabelled set has luck of its own. Variances add, so
#
# $$
# \frac{1}{N'} = \frac{1}{\zeta N} + \frac{1}{U} .
# $$
#
# If every prediction is right, the interval reaches up to 1, and if none is, down to 0. Labels that
# could not be held out count as wrong for its lower end, right for its upper end, and half right
# for the estimate.

# %% [markdown] slide="Estimating the gain"
# ### The gain
#
# Did the unlabelled examples help? `baseline_` is the SVM on the plain RBF kernel, with a cost
# chosen by the same search. The two models can differ in error only where they disagree. If that is
# a share $\psi$ of the unlabelled set, and the TSVM wins such a dispute with probability $p$, its
# gain in accuracy is
#
# $$
# \psi p - \psi (1 - p) = \psi \, (2p - 1) .
# $$
#
# We know $\psi$ without any label. For $p$, we count the disputes among the held-out predictions:
#
# $$
# p \sim \operatorname{Beta}\bigl(\tfrac12 + \zeta \cdot \text{wins},\
# \tfrac12 + \zeta \cdot \text{losses}\bigr) .
# $$

# %% [markdown]
# Where both are wrong, each has half a win. `gain_` gives the mean and the interval, and its
# verdict is "helped" or "hurt" only if the interval excludes zero. Here is a small case by hand:
# the models disagree on a tenth of the unlabelled set, and the TSVM wins five disputes of six.

# %%
p = stats.beta(0.5 + gain.EFFECTIVE_SHARE * 5, 0.5 + gain.EFFECTIVE_SHARE * 1)
by_hand = 0.1 * (2 * np.array([p.mean(), *p.interval(gain.CONFIDENCE)]) - 1)
ours = np.array([1, 1, 1, 1, 1, 0])
library = gain.estimate_gain(0.1, ours, 1 - ours, truth=np.ones(6), weight=np.ones(6))
assert np.allclose(by_hand, [library.estimate, library.low, library.high])
print(f"Gain {by_hand[0]:+.1%}, from {by_hand[1]:+.1%} to {by_hand[2]:+.1%}: {library.verdict}")

# %% [markdown]
# Even five wins in six prove nothing. Expect `gain_` to say "unclear" most of the time.
#
# ## Weights, and large problems
#
# Everything so far counts each mistake the same, and so may give up a rare class. If its mistakes
# matter more, say so with `class_weight`: a mapping from classes to weights, or `"balanced"`, which
# gives class $c$ the weight $L / (M L_c)$ if it has $L_c$ labels. This multiplies the
# `sample_weight` of each labelled example. An example of weight $t_i$ has the cost $t_i C$ in the
# SVM, and counts $t_i$ times in $L$ and in the sums above. For the search, the weights are divided
# by their mean, and so is the $C$ that it finds. Its formulas hold with $\lambda / t_i$ on the
# diagonal in place of $\lambda$. The share $r$ in the loop ignores the class weights.
#
# Class weights move the boundary on purpose, and the correction for label shift would move it back.
# So that correction, and the lowering of $C^\ast$, are off when you give `class_weight` or
# `class_prior`. `accuracy_` and `gain_` still count every example alike: they divide by the class
# weights, in place of multiplying by $R_c$. Here is the trade on the two clouds, with labels drawn
# at random.

# %%
trades = []
for draw in experiments.draw_labels([Dataset("clouds", clouds, rare)], [40], n_repeats // 2, seed):
    for class_weight in (None, "balanced"):
        fitted = TSVM(class_weight=class_weight, solver=solver).fit(clouds, draw.partial)
        is_wrong = fitted.transduction_ != rare
        trades.append(
            [str(class_weight), *(is_wrong[draw.pool & (rare == c)].mean() for c in (1, 0))]
        )
trades = pd.DataFrame(trades, columns=["class_weight", "rare class missed", "false alarms"])
(100 * trades.groupby("class_weight").mean()).round(1)

# %% [markdown]
# The figures are percentages of each class. Balanced weights tend to miss fewer of the rare class,
# and to pay with more false alarms.
#
# A large problem is sampled. The candidates and the loop see a sample of the unlabelled set, and
# the model then predicts the rest. The search sees a sample of the labels, and the SVM all of them.
# If any were left out, the SVM knows more than the ridge machines, so the loop takes no guess.
# Also, a kernel of few dimensions may win on that sample and have no use for more labels. So we
# compute a second posterior, over the RBF kernels without clusters or a graph, and mix it with the
# first. Its weight is the share of the labels that went unseen, times the share of the seen ones
# that are in no group.
#
# On a very large unlabelled set, a smaller model that imitates this one answers where it is sure.
# That only saves time, and [the manual](../docs/default.md#size) describes it.

# %% jupyter={"source_hidden": true}
constants(
    (r"\zeta", gain.EFFECTIVE_SHARE, "worth of a held-out prediction, in independent trials"),
    ("", gain.CONFIDENCE, "probability of the intervals"),
    ("", study.MAX_LABELED_ROWS, "labels in the search, at most"),
    ("", study.MAX_POOL_ROWS, "unlabelled examples in the sample, at most"),
    ("", study.MAX_KERNEL_VALUES, "the sample is no larger than this over $n$"),
    ("", study.MIN_POOL_ROWS, "but it is not cut below this"),
)

# %% [markdown]
# ## Kernel or loop?
#
# The default changes two things at once. To share out the credit, we change each alone. With
# $C^\ast = 0$ there is no loop and no correction of the shares, and what is left is the SVM.
#
# | | RBF kernel | Learned kernel |
# | --- | --- | --- |
# | **SVM** | `TSVM(kernel="rbf", C_star=0)` | `TSVM(C_star=0)` |
# | **TSVM** | `TSVM(kernel="rbf")` | `TSVM()` |
#
# All four choose $C$ by the same search. Beating our own SVM would mean little if some other
# everyday method beat both, so we add three peers from scikit-learn, which see only the labelled
# examples and are not tuned: a random forest, logistic regression, and `SVC` with $C = 10$.
#
# The real tables are standardised, and have 30 labels, or five a class if that is more. Two labels
# of each class are assured, and the rest fall at random. We add three problems that are built to be
# unkind to the cluster assumption: classes that cut across two clear clusters, a boundary that lies
# beside a gap and not in it, and a ball within one Gaussian cloud.

# %%
names = list(experiments.TABLES) if dataset == "all" else [dataset]
draws = [draw for name in names for draw in experiments.table_draws(name, n_rows, n_draws, seed)]

cloud = rng.normal(size=(400, 4))
two = cloud + np.outer(rng.integers(2, size=400), [6, 0, 0, 0])
unkind = [
    Dataset("across the gap", scale(two), (two[:, 1] + two[:, 2] > 0) * 1),
    Dataset("beside the gap", scale(two), (two[:, 0] > 0.3) * 1),
    Dataset("ball", cloud, (np.sum(cloud**2, axis=1) > 3.36) * 1),
]
draws += experiments.draw_labels(unkind, [30], n_draws, seed)


def measure(model: TSVM, draw: Draw) -> list[dict[str, object]]:
    accuracy = {f"accuracy_{key}": value for key, value in vars(model.accuracy_).items()}
    return [experiments.credit(model, draw)[0] | accuracy | model.kernel_weights_]


defaults = compare({"default TSVM": TSVM(solver=solver)}, draws, measure)
others = {
    "SVM, RBF": TSVM(kernel="rbf", C_star=0, solver=solver),
    "default TSVM, RBF": TSVM(kernel="rbf", solver=solver),
    "random forest": LabeledOnly(RandomForestClassifier(random_state=seed)),
    "logistic regression": LabeledOnly(LogisticRegression(max_iter=1000)),
    "SVC": LabeledOnly(SVC(C=10, gamma="auto")),
}
# Round 0 of the default is the SVM on the learned kernel, so that needs no fit of its own.
learned_svms = defaults.assign(model="SVM, learned", error=defaults["round_0_error"])
results = pd.concat([compare(others, draws), learned_svms, defaults])
results = results[["dataset", "n_labels", "draw", "model", "error"]]

four = ["SVM, RBF", "default TSVM, RBF", "SVM, learned", "default TSVM"]
peers = ["random forest", "logistic regression", "SVC"]
means = results.pivot_table("error", "dataset", "model", sort=False)[four + peers]
(100 * means).round(1)

# %% [markdown]
# These are mean errors on the unlabelled set, in per cent. The figure subtracts the error of the
# SVM on the RBF kernel, so a marker to the left of the line is a gain.

# %% jupyter={"source_hidden": true} slide="The kernel or the loop"
change = means.sub(means[four[0]], axis=0)
order = [four[3], four[1], four[2], *peers]
figure, axes = plots.panels(2, size=(5, 1.8 + 0.36 * len(change)), sharey=True)
for ax, title, shown in zip(
    axes, ["Loop, kernel, and both", "The peers"], [four[1:], [*peers[:2], four[3]]], strict=True
):
    learned.dots(ax, change[shown], "change in error (points)", order).set_title(title)
    ax.axvline(0, color=plots.INK, lw=0.8)
plots.legend(figure)
plt.show()

# %% jupyter={"source_hidden": true}
real = means.loc[names].clip(lower=0.0005)  # a set without mistakes would spoil the ratio
ratio = real.div(real[four[0]], axis=0).apply(stats.gmean)
on_real = results[results["dataset"].isin(names)]
overall = 100 * paired_differences(on_real, four[0], by=[]).set_index("model")[
    ["difference", "low", "high"]
].reindex(means.columns[1:])
overall.columns = ["change (points)", "95% from", "to"]
overall.assign(**{"ratio of errors": ratio}).round(2)

# %% [markdown]
# This table averages over the real tables. The ratio is a geometric mean, so it counts a halving of
# a small error as much as a halving of a large one.
#
# *Most of the gain is the kernel's.* In the left panel, the SVM on the learned kernel is nearly
# always beside the full default. The loop removes a few per cent of the errors on either kernel. On
# noisy tables such as `sonar` and `magic`, where the classes overlap and there is no gap to find,
# neither the loop nor the kernel does much.
#
# *This agrees with chapter 7.* Its section "Why two experiments can disagree" found that the same
# loop gains most with 10 labels and least with 100, and our budget of about 30 lies between. The
# units differ too: a ratio of a few per cent is less than one point of error, as the first line of
# the table shows.
#
# *The peers are behind on average.* With so few labels, a forest has little to split on, and a
# linear model cannot bend. Each does well where its own assumption holds: the forest on "beside the
# gap", which is one threshold on one feature, and logistic regression on "across the gap", whose
# boundary is a plane. There it beats the default.
#
# *The default also loses to the plain SVM.* For the ball, the RBF kernel is already the right one,
# and on `wine` it leaves little to mend. Thirty labels cannot prove that, so some weight goes to
# worse candidates. That is the price of having a choice. Single draws can lose by far more than
# these means. Remember too that these tables were in view while the default was developed, and that
# the peers were not tuned. Its advantage on your data may be smaller.

# %% jupyter={"source_hidden": true} slide="Which kernels were chosen"
figure, ax = plots.panels(size=(max(7.5, 3.5 + 0.45 * len(means)), 6))
learned.weights(ax, defaults).tick_params(axis="x", rotation=90)
ax.set_title("Mean weight of each candidate (%)")
plt.show()

# %% [markdown]
# No candidate wins everywhere, which is the reason to keep a list. The features of `vehicle` are
# strongly correlated, and it takes the whitened view. The skewed word counts of `spambase` take
# ranks. Thresholds take `shuttle` and "beside the gap", where they bring the default close to the
# forest on its own ground. So not all of the kernel's gain is owed to the unlabelled examples. The
# thresholds are learned mainly from the labels, and a supervised method could use them too.
#
# ### With label shift
#
# Those labels fell at random, so the shares agreed. We now build a shift into the same tables.
# Every class has the same number of labels, and every second class keeps only a fifth of its
# unlabelled examples. All three models have the learned kernel.

# %%
shifted_draws = []
for name in names:
    data = experiments.shuffled_table(name, min(n_rows, 1000), seed)
    n_classes = len(np.unique(data.y))
    quota = max(30 // n_classes, 5)
    for k in range(n_shifted):
        partial = hide_labels(data.y, quota * n_classes, [seed, k, 1], min_per_class=quota)
        stays = ~np.isnan(partial) | (data.y % 2 == k % 2) | (rng.random(len(partial)) < 0.2)
        shifted_draws.append(Draw(Dataset(name, data.X[stays], data.y[stays]), partial[stays], k))

steps = {
    "no loop": TSVM(C_star=0, solver=solver),
    "the loop": TSVM(class_weight="balanced", solver=solver),
    "the loop and the new shares": TSVM(solver=solver),
}
shifted = compare(steps, shifted_draws)
shifted_means = shifted.pivot_table("error", "dataset", "model", sort=False)
(100 * pd.concat([shifted_means, shifted_means.mean().to_frame("mean").T])).round(1)

# %% [markdown]
# Here the loop alone gains nothing on average, and on the two-class tables it tends to do harm. Its
# pull is weak, but it is towards the wrong shares, and its guess assumes them too. The step to the
# new shares more than repairs that, and together they remove a larger part of the errors than the
# loop did without a shift. (That step also lowers $C^\ast$, as described above.) It can fail where
# the classifier is poor, as on `vehicle`. Poor predictions hardly change when the shares do, so
# they say little about them. Each line rests on only a few draws, so trust the mean more than any
# one of them.
#
# ### Do the estimates tell the truth?
#
# `accuracy_` and `gain_` rest on approximations, so we test them against the hidden labels of the
# main experiment. Each marker is one fit, and its interval covers the truth if it meets the dashed
# line.

# %% jupyter={"source_hidden": true} slide="The estimates against the truth"
figure, (left, right) = plots.panels(2, size=(4.8, 4.4))
truth, estimates = 100 * (1 - defaults["error"]), 100 * defaults.filter(like="accuracy_")
left.vlines(truth, estimates.accuracy_low, estimates.accuracy_high, color=plots.GREY, alpha=0.3)
left.plot(truth, estimates.accuracy_estimate, "D", ms=3, color=plots.model_colour("default TSVM"))
left.axline((70, 70), slope=1, color=plots.INK, lw=0.9, linestyle="dashed")
left.set(title="accuracy_", xlabel="true accuracy (%)", ylabel="estimated accuracy (%)")
learned.gains(right, defaults).set_title("gain_")
plots.legend(figure)
plt.show()

# %% [markdown]
# `accuracy_` follows the truth, and its intervals cover it about as often as they claim. They are
# wide, as they must be with thirty labels. For the best fits the estimate is too low, because the
# prior keeps it away from 100%.
#
# `gain_` is the weaker of the two. It is about right on average, but a single estimate says little,
# and its intervals cover somewhat less often than they claim. A verdict of "helped" is rare, and
# usually true. But look at the left of the panel: the real losses go unnoticed. A kernel wins its
# weight by doing well on the held-out labels, so when those labels mislead the search, they mislead
# the estimate as well. "Unclear" does not mean "harmless". If the decision matters, label a fresh
# random sample of the examples on which the two models disagree.
#
# ## Summary
#
# - A kernel says which examples are alike. Unlabelled examples can improve it through ranks,
#   whitening, kernel principal components and a neighbour graph. Labels can improve it by saying
#   which features matter.
# - Kernel ridge regression gives leave-one-out scores in closed form, $y_i - a_i / H_{ii}$, and
#   likewise for groups.
# - A held-out score is honest only if the label had no other way in: not through a fitted kernel,
#   not through a near-copy, and not through the choice of model.
# - With few labels, average the hypotheses by their posterior, and do not pick one. The cluster
#   assumption can enter as a preference that the labels may overrule.
# - Probabilities for the missing labels can start CCCP, and share out the cost between an example's
#   two copies. They also let the classes compete, which separate machines cannot.
# - A bounded multiplier turns a constraint into a penalty. This lets CCCP treat the labels' class
#   shares as an estimate.
# - Label shift can be detected by comparing predictions on the two sets, and corrected by moving
#   the intercepts.
# - A few dozen labels give only wide intervals for an accuracy, and can seldom prove a gain.
# - When a method changes two things, change each alone before you give the credit to either.
#
# ## This run

# %% jupyter={"source_hidden": true}
differences = paired_differences(results, four[0])
audit = experiments.audit_gain(defaults)
is_covered = truth.between(estimates.accuracy_low, estimates.accuracy_high)
shift_ratio = shifted_means.clip(lower=0.0005).apply(stats.gmean)
shift_ratio /= shift_ratio["no loop"]


def losses_to(rival: str) -> str:
    excess = 100 * (means[four[3]] - means[rival])
    return ", ".join(f"{name} ({by:.1f})" for name, by in excess[excess > 0.05].items()) or "none"


Markdown(f"""
These figures are from the `{preset}` preset, with at most {n_rows:,} examples and {n_draws} draws
of each problem. Changes in per cent are geometric means over the real tables.

- **Kernel or loop.** The learned kernel alone changed the SVM's errors by
  {ratio[four[2]] - 1:+z.0%}, the loop alone by {ratio[four[1]] - 1:+z.0%}, and both by
  {ratio[four[3]] - 1:+z.0%}. Adding the loop to the learned kernel changed them by
  {ratio[four[3]] / ratio[four[2]] - 1:+z.0%}.
- **Peers.** `TSVM()` made {ratio[four[3]] / ratio[peers[0]]:.2f} times the errors of the random
  forest, and {ratio[four[3]] / ratio[peers[1]]:.2f} times those of logistic regression.
- **Losses,** in points. To the SVM: {losses_to(four[0])}. To the forest: {losses_to(peers[0])}. To
  logistic regression: {losses_to(peers[1])}. It lost {np.sum(defaults["true_gain"] < 0)} of the
  {len(defaults)} single draws to `baseline_`, the worst by
  {max(0, -100 * defaults["true_gain"].min()):.1f} points.
- **Label shift** ({n_shifted} of these draws a table). The loop changed the errors by
  {shift_ratio["the loop"] - 1:+z.0%}, and with the new shares by
  {shift_ratio["the loop and the new shares"] - 1:+z.0%}.
- **`accuracy_`** was out by {(estimates.accuracy_estimate - truth).mean():+z.1f} points on average,
  and its {gain.CONFIDENCE:.0%} interval covered the truth in {is_covered.mean():.0%} of the fits.
- **`gain_`** was out by {audit["bias (points)"]:+z.1f} points on average, and its interval covered
  the truth in {audit["coverage (%)"]:.0f}%. It said "helped" in {audit["said helped"]:.0f} fits,
  wrongly in {audit["falsely"]:.0f}.
""")

# %%
save_tables(
    output_dir,
    results=results.assign(seed=seed),
    differences=differences,
    gains=defaults.drop(columns=defaults.filter(like=": ").columns),
    shifted=shifted,
)

# %% [markdown]
# ## Exercises
#
# [Sheet 8](../exercises/08_learning_the_kernel.ipynb) has you blend kernels, build them from
# principal components and from a graph, and make a graph kernel fail. You also program
# leave-one-out in closed form, estimate class shares under label shift, and prove the formula for
# groups.
#
# ## Further reading
#
# - O. Chapelle, J. Weston and B. Schölkopf, "Cluster kernels for semi-supervised learning", *NIPS*,
#   2002. Reshaping the spectrum of a kernel on all the examples.
# - C. E. Rasmussen and C. K. I. Williams, *Gaussian Processes for Machine Learning*, MIT Press,
#   2006. Leave-one-out in closed form, and the relevance of features.
# - J. Hoeting, D. Madigan, A. Raftery and C. Volinsky, "Bayesian model averaging: a tutorial",
#   *Statistical Science* 14, 1999.
# - C. Ambroise and G. McLachlan, "Selection bias in gene extraction on the basis of microarray
#   gene-expression data", *PNAS* 99, 2002. Leakage through the choice of features.
# - Y. Benjamini and Y. Hochberg, "Controlling the false discovery rate", *Journal of the Royal
#   Statistical Society B* 57, 1995.
# - M. Saerens, P. Latinne and C. Decaestecker, "Adjusting the outputs of a classifier to new a
#   priori probabilities: a simple procedure", *Neural Computation* 14, 2002. EM for label shift.
#
# Next: [9. Beside the published figures](09_published_benchmarks.ipynb).
