# %% [markdown]
# # Sheet 14. Your own data
#
# Read [chapter 14](../notebooks/14_your_own_data.ipynb) first. As there, $d_j(S)$ is the squared
# distance from row $j$ to the nearest row of the labelled set $S$, and a batch should lower
# $F(S) = \sum_j v_j \, d_j(S)$, where no weight $v_j$ is negative.

# %% tags=["parameters"]
seed = 0  # your own number

# %%
import numpy as np
from scipy.stats import binom

from tsvm_lib import SVM  # noqa: F401 (for your experiments)
from tsvm_lib.coursework import check, given

Array = np.ndarray

# %% [markdown]
# ## Exercise 14.1. Choose a row by hand
#
# A table has one column. Its only labelled row is at 0. Four unlabelled rows are at the positions
# `x`, and have the weights `v`. For each of the four, work out by how much $F$ would fall if that
# row alone were labelled next. Give the four numbers as `savings`.

# %%
x, v = given("14.1", seed)

# %%
savings = [v @ np.maximum(0, x**2 - (x - new) ** 2) for new in x]  # solution

# %%
check("14.1", savings, seed)

# %% [markdown]
# **Worked answer 14.1.** Row $j$ now pays $v_j x_j^2$. With a new label at $c$ it pays
# $v_j (x_j - c)^2$ if that is less, which it is when $x_j > c / 2$. For instance, take the
# positions 1, 4, 5 and 9, with all weights 1. Labelling 5 saves $0 + 15 + 25 + 65 = 105$, and
# labelling 9 saves $0 + 0 + 9 + 81 = 90$. The farthest row is not the best, since it does little
# for the others.

# %% [markdown]
# ## Exercise 14.2. Encode a later table
#
# `earlier` and `later` are matrices with the same numeric columns, in which NaN marks a gap. The
# earlier table was encoded by filling each gap with its column's median, and then standardising the
# filled column (with NumPy's `std`). A constant column was only centred. Return the later table,
# encoded so that a model of the earlier one can read it.


# %%
def encode_later(earlier: Array, later: Array) -> Array:
    # solution
    median = np.nanmedian(earlier, axis=0)
    old, new = (np.where(np.isnan(table), median, table) for table in (earlier, later))
    spread = old.std(axis=0)
    return (new - old.mean(axis=0)) / np.where(spread > 0, spread, 1)


# %%
check("14.2", encode_later, seed)

# %% [markdown]
# **Worked answer 14.2.** All three statistics come from the earlier table: the median, and then the
# mean and the standard deviation of the filled column. A good test is that a row's encoding must
# not depend on which other rows are in the later file. It must even work for a file of one row,
# whose own standard deviation is zero.

# %% [markdown]
# ## Exercise 14.3. How many checks?
#
# You want to show that a model's accuracy is above `accuracy`. You will check $n$ random
# predictions, and accept the model if at most `n_wrong` of them are wrong. A model whose accuracy
# is only just `accuracy` must be accepted with a probability of at most `delta`. Return the
# smallest $n$ that ensures this. `binom.cdf(k, n, p)` is the probability of at most $k$ successes
# in $n$ trials.


# %%
def checks_needed(accuracy: float, n_wrong: int, delta: float) -> int:
    # solution
    n = n_wrong + 1
    while binom.cdf(n_wrong, n, 1 - accuracy) > delta:
        n += 1
    return n


# %%
check("14.3", checks_needed, seed)

# %% [markdown]
# **Worked answer 14.3.** The number of mistakes is binomial, and its chance of being at most
# `n_wrong` falls as $n$ grows. So we count upwards until that chance is small enough. If no mistake
# is allowed, the condition is $p^n \le \delta$ for the accuracy $p$. With $\delta = 0.05$ that
# gives $n \approx 3 / (1 - p)$: it takes 59 checks without a single mistake to show 95%. At this
# $n$, the lower end of the Clopper-Pearson interval has just passed $p$.

# %% [markdown]
# ## Exercise 14.4. Spend the checks better
#
# Checks on very confident rows nearly all come out right, and tell us little. In **stratified
# sampling** we divide the unlabelled rows into strata, say by confidence, and draw as many random
# checks from each as we like. Stratum $s$ has `sizes[s]` rows. Of these, `n_checked[s]` were
# checked, and `n_right[s]` were right.
#
# Return an unbiased estimate of the accuracy on all the rows, and its standard error. Treat the
# checks as independent, and take $\hat p (1 - \hat p) / n$ as the variance of a share $\hat p$ that
# is measured on $n$ of them.


# %%
def stratified(sizes: Array, n_checked: Array, n_right: Array) -> tuple[float, float]:
    # solution
    share, p = sizes / sizes.sum(), n_right / n_checked
    return share @ p, np.sqrt(share**2 @ (p * (1 - p) / n_checked))


# %%
check("14.4", stratified, seed)

# %% [markdown]
# **Worked answer 14.4.** If stratum $s$ has the share $w_s$ of the rows and the accuracy $p_s$, the
# whole accuracy is $\sum_s w_s p_s$. Each $\hat p_s$ is unbiased, so $\sum_s w_s \hat p_s$ is too.
# The strata are independent, so its variance is $\sum_s w_s^2 \, p_s (1 - p_s) / n_s$. Thus we may
# favour the hard rows after all, provided that chance picks them and we know each row's chance.
# That is what the rows marked `label next` lack.

# %% [markdown]
# ## Exercise 14.5. Fool leave-one-out with true labels
#
# `x` holds 600 values of one feature, and `y` their true labels, $\pm 1$. The classes are normal,
# with the means $\pm 1.3$ and the standard deviation 1. Return the indices of 20 rows to label, ten
# of each class. Trained on them, `SVM(C=1, kernel="linear")` must be right on at least 85% of the
# other rows. Yet leave-one-out on your 20 rows must report an accuracy of at most 50%.
#
# **Explain:** why is the model good, and the estimate bad? Would more rows of the same kind mend
# the estimate?


# %%
def unfair_labels(x: Array, y: Array) -> Array:
    # solution
    chosen = []
    for side in (-1, 1):
        rows = np.flatnonzero(y == side)
        rows = rows[np.argsort(side * x[rows])]  # from the far wrong side to the far right side
        n_wrong = np.sum(side * x[rows] < 0)
        chosen += [*rows[n_wrong - 6 : n_wrong], *rows[-60:-56]]
    return np.array(chosen)


# %%
check("14.5", unfair_labels, seed)

# %% [markdown]
# **Answer 14.5.** In each class, take six rows that lie just on the wrong side of 0, and four that
# lie well inside their own class. The eight easy rows fix the direction and hold the boundary near
# 0, where it belongs. The twelve hard rows pull on it about equally from both sides, so they do no
# harm. But each of them is mispredicted when it is held out. Leave-one-out estimates the accuracy
# on rows *like the labelled ones*, and it does so correctly. More such rows would shrink its
# standard error and leave its bias, so we would only be surer of the wrong figure.

# %% [markdown]
# ## Exercise 14.6. Diminishing returns
#
# *On paper.* Write $G_i(S) = F(S) - F(S \cup \{i\})$ for the saving of row $i$. No labelled set
# here is empty.
#
# 1. Prove that $G_i(S) \ge G_i(T)$ whenever $S \subseteq T$. (The total saving is then called
#    *submodular*.)
# 2. Starting from $S_0$, let the best batch of $k$ rows lower $F$ by $G^\ast$. Prove that $k$
#    greedy steps lower it by at least $(1 - 1/e) \, G^\ast$. Hint: show that each step gains at
#    least $1/k$ of what is still missing from $G^\ast$.

# %% [markdown]
# **Answer 14.6.** *Part 1.* A minimum over a larger set is no larger, so $d_j(T) \le d_j(S)$. Row
# $j$ adds $v_j \max(0, d_j - \lVert x_j - x_i \rVert^2)$ to the saving, and this does not fall as
# $d_j$ rises. Sum over $j$.
#
# *Part 2.* Let $B$ be the best batch, $S_t$ the labelled set after $t$ greedy steps, and
# $m_t = F(S_t) - F(S_0 \cup B)$ what is still missing, so that $m_0 = G^\ast$. Adding all of $B$ to
# $S_t$ lowers $F$ by at least $m_t$, since $S_t \cup B$ contains $S_0 \cup B$. Add its rows one by
# one. By part 1, each saves at most what it would save if it were added to $S_t$ alone. So
# $\sum_{i \in B} G_i(S_t) \ge m_t$, and one of these $k$ terms is at least $m_t / k$. The greedy
# step saves at least as much, and hence $m_{t+1} \le (1 - 1/k) \, m_t$. After $k$ steps,
# $m_k \le (1 - 1/k)^k G^\ast \le G^\ast / e$.

# %% [markdown]
# ## Exercise 14.7. How good are the weighted shares?
#
# *On paper.* The chapter estimates the share $\pi_m$ of class $m$ among $n$ rows by $\hat\pi_m$,
# which counts each label for the rows that are nearest to it. Let $E$ be the share of the $n$ rows
# whose nearest labelled row is of another class than their own.
#
# 1. Prove that $\sum_m \lvert \hat\pi_m - \pi_m \rvert \le 2E$, however the labelled rows were
#    chosen.
# 2. Give an example in which the bound is reached with $E > 0$, and one with $E > 0$ in which every
#    share is exactly right.

# %% [markdown]
# **Answer 14.7.** *Part 1.* Let $e(y)$ be the vector that has a 1 at class $y$ and 0 elsewhere, and
# let $\hat y_j$ be the label nearest to row $j$. Then $\hat\pi$ is the mean of $e(\hat y_j)$ over
# the rows, and $\pi$ is the mean of $e(y_j)$. The absolute entries of $e(\hat y_j) - e(y_j)$ add up
# to 0 if the two classes agree, and to 2 if they do not. By the triangle inequality, those of the
# mean add up to at most $2E$. So the shares are good whenever the nearest-neighbour classifier is,
# and that is what a diverse batch aims at.
#
# *Part 2.* Label a row of class A at 0 and one of class B at 10. Add an unlabelled row of class B
# at 1. Then $E = 1/3$, the true shares are $(1/3, 2/3)$ and the estimates $(2/3, 1/3)$, so the sum
# is $2/3 = 2E$. Now add an unlabelled row of class A at 9. Then $E = 1/2$, but the two mistakes
# cancel, and both shares are exactly $1/2$.
