# %% [markdown]
# # 6. Solving the dual
#
# **A general solver, chunking and SMO all reach the same answer. At what cost, and how do we know
# that it is the answer?**
#
# We began by handing the dual to cvxpy. That serves for hundreds of rows, but not for tens of
# thousands, nor for a TSVM that solves it over and over. This chapter builds the solvers that do.
# We measure them in seconds, and also in two units that do not depend on the computer: steps
# taken and kernel values computed.

# %% tags=["parameters"]
dataset = "magic"  # one of: magic, spambase
solver = "smo"  # one of: smo, chunking
preset = "quick"  # one of: quick, full
seed = 0
output_dir = ""  # folder for result tables; empty writes none

# %%
import time
from collections.abc import Callable, Iterator

import cvxpy as cp
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from sklearn.datasets import make_moons
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from tsvm_lib import SVM, experiments, plots
from tsvm_lib._support.threads import threads
from tsvm_lib.gram import make_gram
from tsvm_lib.kernels import Points, VectorKernel
from tsvm_lib.plots import search
from tsvm_lib.problem import Problem, Solution, classification
from tsvm_lib.solvers import Solver

plots.use_style()

sizes, most_for_cvxpy, repeats = {
    "quick": ([250, 500, 1000, 2000, 4000], 1000, 1),
    "full": ([250, 500, 1000, 2000, 4000, 8000, 16000], 2000, 3),
}[preset]

# %% [markdown]
# ## Most rows do not matter
#
# Every machine in this book solves one problem, for signed coefficients $a$:
#
# $$
# \max_a \quad D(a) = z^\top a - \tfrac12 a^\top K a
# \qquad \text{subject to} \qquad \sum_i a_i = s, \quad l_i \le a_i \le u_i .
# $$
#
# For a classifier $z = y$, $s = 0$, and the bounds say $0 \le y_i a_i \le C$. This is a quadratic
# programme (QP), and a general solver needs to be told no more.

# %%
X, arc = make_moons(300, noise=0.22, random_state=seed)
y, C, gamma = 2.0 * arc - 1, 10.0, 1.0
K = rbf_kernel(X, gamma=gamma)
toy = classification(K, y, C)


def general_qp(K: np.ndarray, p: Problem) -> np.ndarray:
    a = cp.Variable(len(K))
    objective = cp.Maximize(p.z @ a - cp.quad_form(a, cp.psd_wrap(K)) / 2)
    programme = cp.Problem(objective, [cp.sum(a) == 0, p.lo <= a, a <= p.hi])
    programme.solve(cp.CLARABEL)
    assert programme.status == cp.OPTIMAL
    return a.value


a_general = general_qp(K, toy)

# %% jupyter={"source_hidden": true}
svm = SVM(C, gamma=gamma, tol=1e-8).fit(X, y)
figure, (left, right) = plots.panels(2, size=(4.4, 3.3))
plots.boundary(plots.points(left, X, y, size=18), svm.decision_function)
plots.support_vectors(left, X[svm.support_], size=60).set_title("The problem")
right.plot(np.sort(np.abs(a_general)), ".", color=plots.INK)
right.set(title="Its solution", xlabel="rows, sorted by multiplier", ylabel=r"$\alpha_i = |a_i|$")
plots.legend(figure)
plt.show()

# %% [markdown]
# On the right, most multipliers are zero, most of the others are at $C$, and only a few lie
# between. The general solver makes no use of that. It is an interior-point method: it holds all
# $n^2$ entries of $K$, and each iteration factorises a matrix of that size in about $n^3/3$
# operations. At $n = 100{,}000$ the matrix alone takes 80 GB.
#
# The way out is to move a few coefficients at a time. For that we must be able to tell which ones
# are wrong.
#
# ## When is a point optimal?
#
# The gradient of $D$ is $g = z - Ka$. To keep the sum, whatever one coefficient gains another must
# lose. Raising $a_i$ and lowering $a_j$ by a small $t$ changes $D$ by about $t\,(g_i - g_j)$, so it
# pays if $g_i > g_j$ and the bounds allow it. Put
#
# $$
# m = \max_{i:\ a_i < u_i} g_i, \qquad M = \min_{j:\ a_j > l_j} g_j .
# $$
#
# If $m > M$, some pair can improve $D$. If $m \le M$, choose any $b$ between them. For any other
# feasible $a'$, concavity and $\sum_i (a'_i - a_i) = 0$ give
#
# $$
# D(a') - D(a) \le g^\top (a' - a) = \sum_i (g_i - b)(a'_i - a_i) \le 0,
# $$
#
# because a coefficient that rose has $g_i \le m \le b$ and one that fell has $g_i \ge M \ge b$. So
# **$a$ is optimal exactly when $m \le M$**. These are the KKT conditions of chapter 2 in one line:
# $b$ is the intercept, and $g_i - b = y_i - f(x_i)$. We call $m - M$ the *violation*, and stop when
# it is below a tolerance.


# %%
def violation(p: Problem, a: np.ndarray, g: np.ndarray) -> float:
    return g[a < p.hi].max() - g[a > p.lo].min()


# %% [markdown]
# ## Chunking
#
# Deleting a row with $a_i = 0$ does not change the solution. If we knew the support vectors we
# could solve on them alone, so let us go looking for them. Solve on a small *chunk* of rows. Keep
# its support vectors, add the outside rows that most violate $y_i f(x_i) \ge 1$, and solve again.
#
# The last solution is feasible for the new chunk and not optimal for it, so $D$ rises every time.
# No chunk can therefore come twice, and the loop ends. We take violators from both classes, since
# the sum lets no coefficient move without a partner.


# %%
def chunking(size: int = 10) -> Iterator[tuple[np.ndarray, Solution]]:
    """Each chunk of the toy problem, and the solution on it."""
    a, margin = np.zeros(len(y)), np.zeros(len(y))
    while True:
        chunk = a != 0
        for side in (1, -1):
            outside = np.flatnonzero((y == side) & (a == 0) & (margin < 1 - 1e-6))
            chunk[outside[np.argsort(margin[outside], kind="stable")[:size]]] = True
        if np.array_equal(chunk, a != 0):
            return
        solution = Solver("cvxpy-dual")(classification(K, y * chunk, C))  # a 0 leaves a row out
        a, margin = solution.a, y * solution.decision
        yield chunk, solution


def machine(solution: Solution) -> Callable[[np.ndarray], np.ndarray]:
    return lambda rows: rbf_kernel(rows, X, gamma=gamma) @ solution.a + solution.b


chunks = list(chunking())

# %% jupyter={"source_hidden": true}
figure, axes = plots.panels(3, size=(3.3, 3.0), sharex=True, sharey=True)
for ax, number in zip(axes, [0, 1, len(chunks) - 1], strict=True):
    chunk, solution = chunks[number]
    plots.boundary(plots.points(ax, X, np.where(chunk, y, np.nan), size=26), machine(solution))
    ax.collections[0].set_label("outside the chunk")
    ax.set_title(f"Chunk {number + 1}: {chunk.sum()} rows, $D$ = {solution.dual:.1f}")
    ax.label_outer()
plots.legend(figure)
plt.show()

# %% [markdown]
# An early machine can be wild, since it is fitted to the worst mistakes of the one before. Then
# the chunk gathers along the boundary, and the grey rows need only be checked. But the last chunk
# holds every support vector. Where classes overlap, those are a fixed share of the rows, so
# chunking postpones the $n^3$ cost and does not remove it.
#
# ## SMO: two coefficients at a time
#
# *Sequential minimal optimisation* goes to the other extreme. It moves the fewest coefficients
# that the sum allows, two, and for two there is a formula.
#
# ### The step
#
# Let $e_i$ be the $i$th unit vector, and move to $a + t\,(e_i - e_j)$. Expanding the quadratic,
#
# $$
# D\bigl(a + t\,(e_i - e_j)\bigr) - D(a) = t\,(g_i - g_j) - \tfrac12 t^2 \eta_{ij},
# \qquad \eta_{ij} = K_{ii} + K_{jj} - 2K_{ij} = \lVert \phi(x_i) - \phi(x_j) \rVert^2 .
# $$
#
# This parabola peaks at $t = (g_i - g_j) / \eta_{ij}$. We go there unless a bound comes first:
#
# $$
# t = \min\left(\frac{g_i - g_j}{\eta_{ij}},\ u_i - a_i,\ a_j - l_j\right),
# \qquad g \leftarrow g - t\,(K_i - K_j),
# $$
#
# where $K_i$ is row $i$ of $K$. A step thus needs **two rows of $K$**, and never the whole. Two
# identical points have $\eta_{ij} = 0$: the parabola is a rising line, and we follow it to a bound.
# Putting a tiny positive floor under $\eta_{ij}$ does just that.
#
# ### The pair
#
# The *first-order* rule takes the steepest pair, the two that attain $m$ and $M$. But a steep
# parabola may also be a narrow one. Substituting the peak's $t$ gives the height that we gain,
#
# $$
# \frac{(g_i - g_j)^2}{2\,\eta_{ij}} .
# $$
#
# To maximise that over all pairs would take all of $K$. The *second-order* rule keeps the $i$ that
# attains $m$, and maximises it over the $j$ that may fall and have $g_j < g_i$. This needs only the
# diagonal and row $i$, which the update needs anyway. It prefers two points that are close together
# and yet disagree about $b$.


# %%
def smo(
    row: Callable[[int], np.ndarray], p: Problem, tol: float, second_order: bool = True
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The coefficients and the gradient after each step from a = 0. `row(i)` is row i of K."""
    a, g, diagonal = np.zeros(p.size), p.z, p.gram.diagonal()
    while violation(p, a, g) > tol:
        i = np.argmax(np.where(a < p.hi, g, -np.inf))
        K_i = row(i)
        slope = np.where(a > p.lo, g[i] - g, 0).clip(min=0)
        eta = (diagonal[i] + diagonal - 2 * K_i).clip(min=1e-12)
        j = np.argmax(slope**2 / eta if second_order else slope)
        t = min(slope[j] / eta[j], p.hi[i] - a[i], a[j] - p.lo[j])
        a = a.copy()
        a[i], a[j] = min(a[i] + t, p.hi[i]), max(a[j] - t, p.lo[j])
        g = g - t * (K_i - row(j))
        yield a, g


paths = {
    "first order": list(smo(lambda i: K[i], toy, 1e-6, second_order=False)),
    "second order": list(smo(lambda i: K[i], toy, 1e-6)),
}
path = paths["second order"]

# %% jupyter={"source_hidden": true}
figure, axes = plots.panels(3, size=(3.3, 2.3), sharey=True)
for ax, step in zip(axes, [10, 60, len(path)], strict=True):
    a, g = path[step - 1]
    search.slopes(ax, g, a < toy.hi, a > toy.lo)
    ax.set_title(f"Step {step}: violation {violation(toy, a, g):.2g}")
plt.show()

# %% [markdown]
# The shaded band runs from $M$ to $m$, and SMO squeezes it shut. At the end the free coefficients
# all have the same gradient, which is $b$. Those that may only rise lie to its left, and those that
# may only fall to its right.
#
# ## The certificate
#
# A small violation says that no pair wants to move. A second test says how much any other answer
# could gain. From a feasible $a$ and any $b$, form $f$ and evaluate the *primal* objective,
#
# $$
# P = \tfrac12 a^\top K a + C \sum_i \xi_i, \qquad \xi_i = \max\bigl(0,\, 1 - y_i f(x_i)\bigr).
# $$
#
# Since $\sum_i a_i = 0$, we have $a^\top K a = \sum_i \alpha_i y_i f(x_i)$, and so
#
# $$
# P - D = a^\top K a + C \sum_i \xi_i - \sum_i \alpha_i
# = \sum_i \Bigl[\, C \xi_i - \alpha_i \bigl(1 - y_i f(x_i)\bigr) \Bigr].
# $$
#
# No term is negative, because $0 \le \alpha_i \le C$ and $\xi_i \ge \max(0, 1 - y_i f(x_i))$. The
# optimum of the two problems, which is the same number, lies between $D$ and $P$. This *duality
# gap* asks for no trust in the solver: anyone who has $a$ can compute it.


# %%
def bracket(a: np.ndarray, g: np.ndarray, b: float) -> tuple[float, float]:
    """D and P on the toy problem. K a is y - g."""
    half_norm = a @ (y - g) / 2
    return y @ a - half_norm, half_norm + C * np.maximum(0, 1 - y * (y - g + b)).sum()


dual, primal = np.transpose([bracket(a, g, Solution(toy, a, y - g).b) for a, g in path])
optimum = Solver("smo", tol=1e-10)(toy).dual
assert np.all(np.diff(dual) > -1e-9), "no step lowers D"
assert dual.max() - 1e-8 <= optimum <= primal.min() + 1e-8

# %% jupyter={"source_hidden": true}
figure, (left, right) = plots.panels(2, size=(4.4, 3.0))
steps = np.arange(1, len(path) + 1)
left.loglog(steps, primal, color=plots.PALETTE[3], lw=1, label="primal $P$")
left.loglog(steps, dual, color=plots.PALETTE[2], linestyle="dashed", label="dual $D$")
left.set(title="The optimum is trapped", xlabel="step", ylabel="objective")
for (name, points), dashes in zip(paths.items(), ["dotted", "solid"], strict=True):
    right.semilogy([violation(toy, *point) for point in points], ls=dashes, lw=1, label=name)
right.set(title="Two ways to choose the pair", xlabel="step", ylabel="violation $m - M$")
left.legend()
right.legend()
plt.show()

# %% [markdown]
# On the left $D$ only climbs, while $P$ can jump up on its way down, for SMO is not watching it. On
# the right, compare the steps that the two rules need to reach the same violation. A step costs two
# rows of $K$ under either.
#
# ### All the solvers agree
#
# The library's `certify` computes the gap from $Ka$ afresh. We apply it to our three solvers and to
# the library's, and compare every $f$ with that of libsvm, through scikit-learn.

# %%
answers = {
    "our chunking": chunks[-1][1].a,
    **{f"our SMO, {name}": points[-1][0] for name, points in paths.items()},
    **{f"library {n}": Solver(n, tol=1e-6)(toy).a for n in ("cvxpy-dual", "chunking", "smo")},
}
libsvm = SVC(C=C, gamma=gamma, tol=1e-8).fit(X, y).decision_function(X)
agreement = {}
for name, a in answers.items():
    solution = Solution(toy, a, K @ a)
    proof, distance = solution.certify(), np.abs(solution.decision - libsvm).max()
    assert np.allclose(bracket(a, y - K @ a, solution.b), (proof.dual, proof.primal))
    assert proof.relative_gap < 1e-5 and distance < 1e-3
    assert np.abs(K @ (a - a_general)).max() < 1e-2, "the general QP found the same w"
    agreement[name] = {
        "D": f"{proof.dual:.6f}",
        "gap": f"{abs(proof.gap):.0e}",
        "violation": f"{proof.kkt_violation:.0e}",
        "largest difference from libsvm": f"{distance:.0e}",
    }
pd.DataFrame(agreement).T

# %% [markdown]
# ## What the library adds
#
# `solver="smo"` takes the same step with the same rule. The rest of it serves to make steps and
# kernel values cheap, and to escape where pairs are slow.
#
# - **Working sets** (`solvers/fast/smo.py`). Pairs move among some hundreds of violators, so a step
#   updates a short gradient, in compiled code. The price is more steps, as the best pair may lie
#   outside the set.
# - **Batches and a cache** (`gram/cached.py`). Many rows of $K$ come from one matrix product, and
#   those that keep being needed are stored. The price is memory, up to `cache_size`.
# - **Shrinking.** Coefficients that have settled at a bound are set aside, so late steps involve
#   few rows. They must be checked again at the end.
# - **Single precision**, where the tolerance allows. An instruction then handles twice as many
#   numbers, but gradients that rounding leaves in doubt must be recomputed in double precision.
# - **Extrapolation.** With a large $C$ or unscaled features, pairs zigzag along a narrow valley.
#   The solver then jumps along their recent trend, and keeps the jump only if $D$ rises.
# - **Newton's method** (`solvers/fast/newton.py`), for a linear kernel and for a small set that
#   still zigzags. Its steps are few, but each is a factorisation.
# - **Single coefficients** (`solvers/fast/coordinate.py`), for a linear kernel on sparse rows. With
#   $w$ at hand $K$ is not needed, but the sum must be held by a penalty, and repaired afterwards.
#
# The library's `solver="chunking"` is our loop with larger chunks, and solves each by SMO.
#
# ## The cost on real data
#
# To count kernel values, we use an RBF kernel that keeps a tally. Every method below gets its
# values from it, in double precision and on one thread.


# %%
class Tallied(VectorKernel):
    blocks: list[int] = []

    def block(self, A: Points, B: Points) -> np.ndarray:
        self.blocks.append(len(A) * len(B))
        return super().block(A, B)


data = experiments.load_problems(dataset, ["magic", "spambase"], sizes[-1], seed)[0]
order = np.random.default_rng(seed).permutation(len(data.y))
rows, signs = data.X[order], 2.0 * data.y[order] - 1
sizes = [n for n in sizes if n <= len(signs)]
kernel = Tallied("rbf", gamma=1 / rows.shape[1])
points = kernel.prepare(rows)


def first_rows(n: int, cost: float = 1.0) -> Problem:
    """The SVM on the first n rows, with an empty cache."""
    return classification(make_gram(kernel, points[:n]), signs[:n], cost)


def measure(work: Callable[..., Solution], *arguments: object) -> dict[str, float]:
    """Steps, kernel values and the best of a few times; then, off the clock, the certificate."""
    seconds = []
    for _ in range(repeats):
        kernel.blocks.clear()
        with threads(1):
            start = time.perf_counter()
            solution = work(*arguments)
            seconds.append(time.perf_counter() - start)
    cost = {"steps": solution.n_steps or np.nan, "kernel_values": sum(kernel.blocks)}
    proof = solution.certify()
    assert proof.kkt_violation <= 1.001e-3
    cost["support_vectors"] = np.count_nonzero(solution.a)
    return cost | {"dual": proof.dual, "gap": proof.gap, "seconds": min(seconds)}


# %% [markdown]
# Our SMO computes each row when it needs it and keeps none, so its memory grows only as $n$.


# %%
def ours(n: int) -> Solution:
    p, part = first_rows(n), points[:n]
    steps = 0
    for a, g in smo(lambda i: kernel.block(part[i : i + 1], part)[0], p, 1e-3):  # noqa: B007
        steps += 1
    return Solution(p, a, p.z - g, n_steps=steps)


methods = {
    "general QP": lambda n: Solver("cvxpy-dual")(first_rows(n)),
    "our SMO": ours,
    "library chunking": lambda n: Solver("chunking")(first_rows(n)),
    "library SMO": lambda n: Solver("smo")(first_rows(n)),
}
Solver("smo")(first_rows(1000))  # loads the compiled code before any clock starts
results = pd.DataFrame(
    {"dataset": dataset, "rows": n, "method": name, **measure(work, n)}
    for n in sizes
    for name, work in methods.items()
    if name != "general QP" or n <= most_for_cvxpy
)
for _, same_problem in results.groupby("rows"):  # no dual value passes any primal value
    assert same_problem["dual"].max() <= (same_problem["dual"] + same_problem["gap"]).min() + 1e-6

# %% jupyter={"source_hidden": true}
figure, axes = plots.panels(3, size=(3.4, 3.3))
for ax, column in zip(axes, ["steps", "kernel_values", "seconds"], strict=True):
    search.costs(ax, results, "rows", column, list(methods))
axes[1].plot(sizes, np.square(sizes), color=plots.GREY, linestyle="dashed", label="all of $K$")
plots.legend(figure)
plt.show()

# %% [markdown]
# Read the three panels together. The library need not take fewer steps than our loop, nor always
# compute fewer kernel values: on a small problem it simply computes all of $K$, and with few
# features it may compute a row again sooner than store it. What it changes is the price of each.
#
# The general QP takes no pair steps, and needs all of $K$, so in the middle panel it lies under the
# dashed line. It gets only the smaller problems: note the slope of its time. Here is the largest
# problem.

# %%
largest = results[results["rows"] == sizes[-1]].set_index("method")
largest.drop(columns="dataset").astype({"steps": int}).round(3)

# %% [markdown]
# ## Warm starts
#
# A search over $C$, or a TSVM, solves a chain of problems that differ only in their bounds. The
# last answer is then a good first guess. Two things carry over: the cache, since $K$ is the same,
# and the coefficients with their gradient. The old $a$ may not be feasible, so the library
#
# 1. sends each coefficient whose bounds have changed to the bound that $g_i - b$ points at, if it
#    clearly points at one, and clips the others;
# 2. repairs the sum, with the free coefficients if they have room;
# 3. updates $g$, using the rows of $K$ of those that moved.
#
# We raise $C$ through twelve values, with each solve cold and then with each warm.

# %%
n, chain = 2000, []
for start in ("cold", "warm"):
    solution = None
    for cost in np.geomspace(1, 4, 12):
        kernel.blocks.clear()
        with threads(1):
            began = time.perf_counter()
            if start == "cold" or solution is None:
                gram, solution = first_rows(n).gram, None
            solution = Solver(solver)(classification(gram, signs[:n], cost), solution)
            seconds = time.perf_counter() - began
        work = {"steps": solution.n_steps, "kernel_values": sum(kernel.blocks), "seconds": seconds}
        chain.append({"start": start, "C": cost, "dual": solution.dual} | work)
warm_starts = pd.DataFrame(chain)
assert np.allclose(*warm_starts.pivot(index="start", columns="C", values="dual").values, rtol=1e-4)

# %% jupyter={"source_hidden": true}
figure, axes = plots.panels(3, size=(3.4, 2.9))
for ax, column in zip(axes, ["steps", "kernel_values", "seconds"], strict=True):
    for (start, part), marker in zip(warm_starts.groupby("start"), plots.MARKERS, strict=False):
        ax.plot(part["C"], part[column].cumsum(), marker=marker, markersize=5, label=start)
    ax.set(xlabel="$C$", ylabel=f"{column.replace('_', ' ')} so far", ylim=0)
plots.legend(figure)
plt.show()

# %% [markdown]
# The two chains share their first solve and reach the same optima. The distance between the curves
# is the saving. A warm start must still settle the free coefficients, which is the slow part of
# SMO, so do not expect the steps to vanish.
#
# ## What it showed

# %% jupyter={"source_hidden": true}
by_method = results.set_index(["method", "rows"])
short, library = largest.loc["our SMO"], largest.loc["library SMO"]
growth = np.polyfit(np.log(sizes), np.log(by_method.loc["our SMO", "steps"]), 1)[0]
totals = warm_starts.groupby("start")[["steps", "kernel_values"]].sum()
share = totals.loc["warm"] / totals.loc["cold"]
Markdown(f"""
- **One answer.** On the real problems no duality gap exceeded
  {(results["gap"] / results["dual"]).max():.0e} of the objective.
- **Chunking** solved the {len(y)} points in {len(chunks)} chunks of at most
  {max(chunk.sum() for chunk, _ in chunks)} rows. But on `{dataset}`,
  {library["support_vectors"] / sizes[-1]:.0%} of {sizes[-1]:,} rows were support vectors, and its
  last chunk must hold them all.
- **The choice of pair.** The first-order rule took {len(paths["first order"]):,} steps on the toy
  problem, and the second-order rule {len(path):,}.
- **Growth.** Our SMO's steps grew about as $n^{{{growth:.1f}}}$, and each costs $2n$ kernel values.
- **The library's SMO** took {library["steps"] / short["steps"]:.1f} times our steps at
  {sizes[-1]:,} rows, and {library["kernel_values"] / short["kernel_values"]:.1f} times our kernel
  values. The table above has the seconds, which belong to the computer that ran this notebook.
- **Warm starts** needed {share["steps"]:.0%} of the steps and {share["kernel_values"]:.0%} of the
  kernel values of cold ones, with `solver="{solver}"`.
""")

# %%
experiments.save_tables(output_dir, results=results.assign(seed=seed), warm_starts=warm_starts)

# %% [markdown]
# ## Sources
#
# - V. Vapnik, *Estimation of Dependences Based on Empirical Data*, Springer, 1982. Chunking.
# - J. Platt, "Sequential minimal optimization: a fast algorithm for training support vector
#   machines", Microsoft Research report MSR-TR-98-14, 1998. The pair step.
# - T. Joachims, "Making large-scale SVM learning practical", in *Advances in Kernel Methods*, MIT
#   Press, 1999. Working sets, shrinking and the cache.
# - R.-E. Fan, P.-H. Chen and C.-J. Lin, "Working set selection using second order information for
#   training support vector machines", *JMLR* 6, 2005. The second-order rule.
# - The data sets come from the UCI Machine Learning Repository. `data/README.md` credits their
#   creators.
#
# Next: [7. Three ways to search](07_tsvm_methods.ipynb).
