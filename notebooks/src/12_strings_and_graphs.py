# %% [markdown]
# # 12. Strings and graphs
#
# **How can an SVM classify a stretch of DNA, a sentence or a molecule, when none of them is a list
# of numbers?**
#
# Every example so far has been a vector of $d$ measurements. Much real data does not arrive in that
# form. A gene is a string of letters, the grammar of a sentence is a tree, and a molecule is a
# graph of atoms and bonds. Two such objects need not even have the same size.
#
# Recall from [chapter 3](03_kernel_svm.ipynb) that the SVM touches its examples only through the
# kernel. Training needs the matrix $K_{ij} = k(x_i, x_j)$, and prediction needs
# $f(x) = \sum_i a_i k(x_i, x) + b$. So $x$ may be anything at all, provided that we can supply a
# valid $k$, and nothing in the solver has to change. This chapter builds kernels for strings, trees
# and graphs from a single idea: break each object into small parts, and count the parts that two
# objects share. The choice of parts is an assumption about what matters in the data, and we shall
# measure what a wrong assumption costs.
#
# **Objectives.** After this chapter you should be able to
#
# - turn any way of counting parts into a kernel, and prove that it is one;
# - compute the spectrum, subset-tree and Weisfeiler-Lehman kernels by hand and in code;
# - derive the recursion that counts exponentially many tree fragments in quadratic time;
# - recognise all three as convolution kernels, and design a new one;
# - say what a given kernel cannot see, and what follows for an SVM and for a TSVM.
#
# **Prerequisites.** Cross-validation and paired differences from
# [chapter 0](00_learning_from_examples.ipynb), and kernels and their closure rules from
# [chapter 3](03_kernel_svm.ipynb). The last experiment uses the TSVMs of
# [chapter 4](04_tsvm_binary.ipynb), [chapter 5](05_tsvm_multiclass.ipynb) and
# [chapter 7](07_tsvm_methods.ipynb). You should be at ease with recursive functions. No biology,
# linguistics or chemistry is assumed.
#
# **Time.** About two hours to read, and three hours for the sheet.

# %% tags=["parameters"]
dataset = "all"  # one of: all, splice, mutag
solver = "smo"  # one of: smo, chunking
preset = "quick"  # one of: quick, full (the outputs shown are from full; quick is rougher)
seed = 0
output_dir = ""  # folder for result tables; empty writes none

# %%
import math
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import product
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown, display
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from scipy import sparse
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score

from tsvm_lib import SVM, TSVM, datasets, hide_labels, plots
from tsvm_lib.datasets import Graph
from tsvm_lib.experiments import paired_differences, save_tables
from tsvm_lib.kernels.structured import SpectrumKernel, WeisfeilerLehmanKernel
from tsvm_lib.plots import GREY, INK, PALETTE

Array = np.ndarray

plots.use_style()
rng = np.random.default_rng(seed)
chosen = ["splice", "mutag"] if dataset == "all" else [dataset]
quick = preset == "quick"

# %% [markdown] slide="Kernels that count"
# ## Kernels that count
#
# It is tempting to take any sensible measure of similarity and call it a kernel. That is not safe.
# A kernel must be an inner product in some feature space, or equivalently all its kernel matrices
# must be positive semidefinite, and many natural similarities are not. With such a function the
# dual need not be concave, and there is no margin for it to maximise. The safe route is to start
# from a feature map.
#
# Decide what counts as a **part** of an object: a short substring, say, or an atom together with
# its neighbours. Give the feature space one coordinate for every possible part $u$, and let
# $\phi_u(x)$ be the number of times that $u$ occurs in $x$. Objects of all sizes now have feature
# vectors of the same length, and their inner product is the **counting kernel**
#
# $$
# k(x, x') = \sum_u \phi_u(x)\, \phi_u(x') .
# $$

# %% [markdown]
# If $u$ occurs twice in $x$ and three times in $x'$, there are six ways to pair an occurrence in
# one with an occurrence in the other, and $u$ adds six to the sum. So $k(x, x')$ is the number of
# *matching pairs of parts*. It is positive semidefinite because, for any objects $x_i$ and numbers
# $c_i$, exchanging the order of the sums leaves a sum of squares:
#
# $$
# \begin{aligned}
# &\sum_{i,j} c_i c_j\, k(x_i, x_j) \\
# &\quad = \sum_u \sum_{i,j} c_i \phi_u(x_i)\, c_j \phi_u(x_j) \\
# &\quad = \sum_u \Big( \sum_i c_i\, \phi_u(x_i) \Big)^2 \ge 0 .
# \end{aligned}
# $$
#
# The possible parts may be astronomically many, but a term is zero unless $u$ occurs in both
# objects. We therefore store only the parts that do occur, in a dictionary, and the work depends on
# how many parts the two objects have and not on the length of $\phi$.

# %% [markdown] slide="The normalised kernel"
# A large object has many parts, and so a large kernel value with everything. If size should not
# matter, we divide each feature vector by its length $\lVert \phi(x) \rVert = \sqrt{k(x, x)}$. The
# result is the **normalised kernel**
#
# $$
# \hat k(x, x') = \frac{k(x, x')}{\sqrt{k(x, x)\, k(x', x')}} .
# $$
#
# It is still a kernel, with the feature map $\phi(x) / \lVert \phi(x) \rVert$, provided that every
# object has at least one part. It is the cosine of the angle between two vectors of counts, so it
# runs from 0, for objects that share no part, to 1, for objects that have the same parts in the
# same proportions.


# %%
def normalised(K: Array) -> Array:
    lengths = np.sqrt(K.diagonal())
    return K / np.outer(lengths, lengths)


def matching_pairs(counts: Counter, other_counts: Counter) -> int:
    return sum(counts[part] * other_counts[part] for part in counts)


def counting_kernel(count_parts: Callable[[Any], Counter], objects: list[Any]) -> Array:
    """The normalised kernel matrix, from a function that counts one object's parts."""
    counts = [count_parts(x) for x in objects]
    K = np.array([[matching_pairs(first, second) for second in counts] for first in counts])
    return normalised(K)


# %% [markdown]
# ## Strings
#
# ### The spectrum kernel
#
# The simplest parts of a string are its **words**: its substrings of a fixed length $m$, which
# biologists call $k$-mers, and linguists $n$-grams. Words may overlap, so GATT holds the three
# words GA, AT and TT of length 2. The vector of their counts is the string's **spectrum**, and the
# counting kernel on words is the **spectrum kernel**. DNA is written with the four letters A, C, G
# and T, so there are $4^m$ possible words, over a million for $m = 10$. But a string of 60 letters
# holds only $61 - m$ of them, counting repeats.
#
# Here are the spectra of two short strings. Check a column or two against the strings.


# %%
def spectrum(string: str, m: int = 3) -> Counter:
    starts = range(len(string) - m + 1)
    return Counter(string[start : start + m] for start in starts)


toy = {string: spectrum(string, 2) for string in ("GATTACATT", "ATTACCAGA")}
spectra = pd.DataFrame(toy).fillna(0).astype(int).sort_index().T
spectra.loc["product"] = spectra.prod()
spectra

# %% [markdown]
# The kernel is the sum of the last row, $k(x, x') = 8$. The squares of the first row add up to
# $k(x, x) = 12$, and those of the second to $k(x', x') = 8$, so the normalised kernel is
# $8 / \sqrt{96} \approx 0.82$.
#
# Our real strings come from primate genes (see [the data's credits](../data/README.md)). A gene
# consists of stretches called *exons*, with other stretches, *introns*, between them. Before a cell
# makes a protein it cuts the introns out of its copy of the gene, and the task is to recognise
# where it cuts. Each string of the splice data set is a window of 60 letters, and its class says
# what lies at the centre: the step from exon to intron (EI), from intron to exon (IE), or neither
# (N).
#
# Some strings occur more than once. We keep one copy, so that no test string is also a training
# string, although near copies from related genes remain. We also check our kernel against the
# library's `SpectrumKernel`, which calls the word length `k`.

# %%
splice = datasets.load("splice")
_, first_copies = np.unique(splice.X, return_index=True)
kept = rng.permutation(first_copies)
dna, site = [splice.X[i] for i in kept], splice.y[kept]

assert np.allclose(counting_kernel(spectrum, dna[:40]), SpectrumKernel(3)(dna[:40]))
Markdown(f"The library's kernel equals ours. {len(dna):,} of {len(splice.X):,} strings are kept.")

# %% [markdown]
# Before training anything, let us look at where the classes differ. For each class, the figure
# shows how often each letter stands at each position.

# %% jupyter={"source_hidden": true} slide="The signal in DNA lies at fixed positions"
letters = np.array([list(string) for string in dna])
figure, axes = plots.panels(1, 3, size=(9, 1.5), sharex=True)
for code, (ax, name) in enumerate(zip(axes, splice.classes, strict=True)):
    shares = [(letters[site == code] == letter).mean(axis=0) for letter in "ACGT"]
    image = ax.imshow(shares, vmin=0, vmax=1, aspect="auto", extent=(0.5, 60.5, 3.5, -0.5))
    ax.set_yticks(range(4), list("ACGT"))
    ax.set_ylabel(f"class {name}")
axes[-1].set_xlabel("position in the window")
figure.colorbar(image, ax=axes, label="share of strings with this letter")
plt.show()

# %% [markdown] slide="A kernel that knows positions"
# The bright cells are the signal. An intron nearly always begins with GT, at positions 31 and 32 of
# class EI, and ends with AG, at positions 29 and 30 of class IE. This is bad news for the spectrum
# kernel. A random string of 60 letters has 59 words of length 2, each of which is GT with
# probability $1/16$. So it holds GT about 3.7 times *somewhere*, and the spectrum does not record
# where.
#
# ### The positional kernel
#
# The cure is to change the parts. Let a part be a word *together with its position* $t$, so that
# two words match only if they stand at the same place. Let us also take all lengths $\ell$ up to
# $m$, so that a single wrong letter spoils only some of the matches. Write $x_{t, \ell}$ for the
# word of length $\ell$ that starts at position $t$, and $\mathbf{1}[\cdot]$ for 1 if a statement is
# true and 0 if not. Then
#
# $$
# k(x, x') = \sum_{\ell=1}^{m} \sum_{t} \mathbf{1}\big[ x_{t, \ell} = x'_{t, \ell} \big] .
# $$
#
# We call this the **positional kernel**. In the literature it is the *weighted degree kernel*, here
# with equal weights for all lengths. For example, GATT and GACT agree in three letters and in one
# word of length 2, GA, so with $m = 2$ their kernel is 4.


# %%
def placed_words(string: str, m: int = 3) -> Counter:
    return Counter(
        (start, string[start : start + length])
        for length in range(1, m + 1)
        for start in range(len(string) - length + 1)
    )


def positional(m: int) -> SpectrumKernel:
    return SpectrumKernel(m, blended=True, positional=True)


assert np.allclose(counting_kernel(placed_words, dna[:40]), positional(3)(dna[:40]))

# %% [markdown]
# ### How long should the words be?
#
# The next figure shows both normalised kernel matrices for 45 strings, sorted by class. Move the
# slider to change $m$, and watch the entries off the diagonal. The colour scale is stretched near
# 0, so that small values show.

# %% jupyter={"source_hidden": true}
sample = [dna[i] for code in range(3) for i in np.flatnonzero(site == code)[:15]]


def draw_matrices(m: int = 5) -> None:
    figure, axes = plots.panels(2, size=(4.3, 4.0), sharey=True)
    kernels = {"spectrum": SpectrumKernel(m), "positional": positional(m)}
    for ax, (name, kernel) in zip(axes, kernels.items(), strict=True):
        K = kernel(sample)
        image = ax.imshow(K, norm=PowerNorm(0.5, 0, 1))
        off_diagonal = K[np.triu_indices(len(K), 1)].mean()
        ax.set_title(f"{name}, $m = {m}$\nmean off the diagonal: {off_diagonal:.3f}")
        ax.set_xticks([7, 22, 37], splice.classes)
        ax.set_yticks([7, 22, 37], splice.classes)
    figure.colorbar(image, ax=axes, label="normalised kernel", ticks=[0, 0.1, 0.3, 0.6, 1])


plots.live(draw_matrices, m=[1, 2, 3, 5, 8, 12])

# %% [markdown]
# With $m = 1$ the spectrum only counts letters, and all strings look much alike. As $m$ grows, two
# strings seldom share a word, and $K$ approaches the identity matrix. This is called **diagonal
# dominance**, and we met it in chapter 3 as the RBF kernel with a very large $\gamma$. The SVM can
# then fit any training labels, but a new string has a kernel value near 0 with every training
# string and is classified by $b$ alone. So $m$ is a hyperparameter that runs from underfitting to
# overfitting. The positional kernel fades more slowly, because it keeps its short words as well.
# Its matrix also has faintly brighter blocks for the classes EI and IE, whose strings share the
# letters at the centre. That small excess is what the SVM will learn from.
#
# The library's `SVM` takes either kernel, and a plain list of strings in place of a matrix. We
# train on four fifths of the strings and test on the rest.

# %%
cut = len(dna) * 4 // 5
test_error = {}
for name, kernel in (("spectrum", SpectrumKernel(3)), ("positional", positional(3))):
    model = SVM(kernel=kernel, solver=solver).fit(dna[:cut], site[:cut])
    test_error[name] = 1 - model.score(dna[cut:], site[cut:])
Markdown(
    f"The test error is {test_error['spectrum']:.1%} with the spectrum kernel, and "
    f"{test_error['positional']:.1%} with the positional kernel."
)

# %% [markdown]
# The examples, the solver and $C$ are the same in both fits, so the whole of this large difference
# is due to the choice of parts. We shall see below that tuning does not close it, and that on other
# strings the order is reversed.
#
# ## Trees
#
# A sentence has more structure than the order of its words. In "the dogs near the cat see the
# cats", the verb belongs with "dogs", although "cat" stands next to it. A **parse tree** records
# this structure. Its leaves are the words. Each inner node carries a **node label** that names a
# kind of phrase or of word: S for a sentence, NP, VP and PP for noun, verb and prepositional
# phrases, and D, N, V and P for a determiner, noun, verb and preposition. Node labels are part of
# the input $x$, and should not be confused with the class label $y$ of the whole tree.
#
# The label of an inner node, together with the labels of its children in order, is called its
# **production**. Thus NP → D N says that a noun phrase consists of a determiner and a noun, and N →
# dog says that a noun is the word "dog". In code, a leaf is a string, and any other tree is a tuple
# of a node label and the children.

# %%
Tree = str | tuple


def is_leaf(tree: Tree) -> bool:
    return isinstance(tree, str)


def node_label(tree: Tree) -> str:
    return tree if is_leaf(tree) else tree[0]


def production(node: tuple) -> tuple[str, ...]:
    return (node[0], *[node_label(child) for child in node[1:]])


def inner_nodes(tree: Tree) -> list[tuple]:
    """Each inner node, as the tree that hangs from it. Children come before their parent."""
    if is_leaf(tree):
        return []
    below = [node for child in tree[1:] for node in inner_nodes(child)]
    return [*below, tree]


the_dog = ("NP", ("D", "the"), ("N", "dog"))
the_cat = ("NP", ("D", "the"), ("N", "cat"))

# %% [markdown]
# ### The feature map
#
# What should the parts of a tree be? Single productions are too small to connect a subject with its
# verb. Complete subtrees, which run all the way down to the words, are too specific, since one
# different word destroys the match. Collins and Duffy's choice includes both of these and
# everything in between.
#
# A **fragment**, or *subset tree*, is a connected piece of a tree that holds at least one
# production and never splits one: for each node it keeps either all the children or none. So a
# fragment may stop at N without saying which noun follows, but it may not keep the D of NP → D N
# and drop the N.
#
# The definition tells us how to list the fragments whose root is a given node. We must take the
# node's production. Then, for each child separately, we either stop at the child's label or attach
# any fragment whose root is that child.


# %%
def rooted_fragments(node: Tree) -> list[tuple]:
    """All the fragments whose root is this node. A leaf has none."""
    if is_leaf(node):
        return []
    choices = [[node_label(child), *rooted_fragments(child)] for child in node[1:]]
    return [(node[0], *choice) for choice in product(*choices)]


def fragments(tree: Tree) -> Counter:
    return Counter(part for node in inner_nodes(tree) for part in rooted_fragments(node))


# %% jupyter={"source_hidden": true} slide="A tree and its six fragments"
def draw_tree(
    ax: Axes, tree: Tree, left: float = 0, top: float = 0, marked: Tree | None = None
) -> tuple[float, float]:
    """Colour the fragment `marked`. Returns the root's place across, and the next free place."""
    if is_leaf(tree):
        centre, left = left, left + 1
    else:
        goes_on = marked is not None and not is_leaf(marked)
        places = []
        for position, child in enumerate(tree[1:], 1):
            place, left = draw_tree(ax, child, left, top - 1, marked[position] if goes_on else None)
            places.append(place)
        centre = (places[0] + places[-1]) / 2
        for place in places:
            style = {"color": PALETTE[0], "lw": 2.6} if goes_on else {"color": GREY, "lw": 1.2}
            ax.plot([centre, place], [top, top - 1], **style)
    tint = "white" if marked is None else "#BFE1F6"
    box = {"boxstyle": "round,pad=0.2", "facecolor": tint, "edgecolor": "none"}
    ax.text(centre, top, node_label(tree), ha="center", va="center", color=INK, bbox=box)
    ax.set_axis_off()
    return centre, left


figure, ax = plots.panels(size=(9.5, 3.2))
left = 0.0
for part in fragments(the_dog):
    shared = part in fragments(the_cat)
    centre, left = draw_tree(ax, part, left, marked=part if shared else None)
    size = len(inner_nodes(part))
    ax.text(centre, -2.75, f"$|u| = {size}$", ha="center", color=INK)
    left += 0.7
centre, right = draw_tree(ax, the_cat, left + 0.6)
ax.axvline(left - 0.3, color=GREY, linestyle=":")
ax.text((left - 1.7) / 2, 0.6, "the six fragments of $x$; the last is $x$ itself", ha="center")
ax.text(centre, 0.6, "the tree $x'$", ha="center")
ax.set(xlim=(-0.6, right - 0.3), ylim=(-3, 1))
plt.show()

# %% [markdown] slide="The subset-tree kernel"
# The tree $x$ of "the dog" has six fragments. The three in blue also occur in the tree $x'$ of "the
# cat". Under each is its size $|u|$, the number of productions in it.
#
# Large fragments far outnumber small ones, and a tree shares its large fragments with hardly any
# tree but itself. Plain counting would therefore give a diagonally dominant matrix. So we choose a
# **decay** $0 < \lambda \le 1$, and shrink the coordinate of each fragment according to its size.
# If $u$ occurs $n_u(x)$ times in $x$, the feature map and the **subset-tree kernel** are
#
# $$
# \begin{aligned}
# \phi_u(x) &= \lambda^{|u|/2}\, n_u(x), \\
# k(x, x') &= \sum_u \lambda^{|u|}\, n_u(x)\, n_u(x') .
# \end{aligned}
# $$
#
# In the figure, two shared fragments have size 1 and one has size 2, so
# $k(x, x') = 2\lambda + \lambda^2$.

# %% [markdown]
# ### The recursion
#
# We cannot compute this kernel by listing fragments, because their number grows exponentially with
# the size of the tree. Suppose that a node has two children, and that each is the root of $F$
# fragments. There are $1 + F$ choices at each child, so the node is the root of $(1 + F)^2$
# fragments. Going up a full binary tree from the nodes just above the words, the counts are 1, 4,
# 25, 676 and 458,329, and the last of these belongs to a sentence of only 16 words. Here, then, we
# need a true kernel trick: a way to get the inner product without forming the feature vectors. It
# takes three steps.
#
# **Step 1: sum over nodes instead of fragments.** Every occurrence of a fragment has its root at
# exactly one inner node. Let $I_u(v)$ be 1 if $u$ occurs with its root at the node $v$, and 0 if
# not. Then $n_u(x) = \sum_{v \in x} I_u(v)$. Put this into the kernel for both trees, and move the
# sum over $u$ to the inside:
#
# $$
# \begin{aligned}
# k(x, x') &= \sum_{v \in x} \sum_{v' \in x'} \Delta(v, v'), \\
# \Delta(v, v') &= \sum_u \lambda^{|u|}\, I_u(v)\, I_u(v') .
# \end{aligned}
# $$
#
# In words, $\Delta(v, v')$ is the total weight of the fragments that are rooted at both $v$ and
# $v'$.
#
# **Step 2: different productions.** Every fragment rooted at $v$ begins with the whole production
# of $v$. If $v'$ has another production, no fragment is rooted at both, and $\Delta(v, v') = 0$. It
# is also 0 if either node is a leaf, since a leaf is the root of no fragment.
#
# **Step 3: equal productions.** Now $v$ and $v'$ have equally many children, $v_j$ and $v'_j$, with
# equal labels. A common fragment consists of the production, which has the weight $\lambda$, and
# one choice for each child $j$. We may stop at the child, which adds no production and so
# multiplies the weight by 1. Or we may attach a fragment that is rooted at both $v_j$ and $v'_j$,
# and the weights of all these add up to $\Delta(v_j, v'_j)$. Sizes add when fragments are joined,
# so weights multiply. Finally, the choices at different children are independent, and a sum of
# products over all combinations is a product of sums, just as $(1 + p)(1 + q) = 1 + p + q + pq$.

# %% [markdown] slide="The recursion of Collins and Duffy"
# Together, the steps give the recursion of Collins and Duffy. If $v$ and $v'$ are inner nodes with
# the same production, then
#
# $$
# \Delta(v, v') = \lambda \prod_j \big( 1 + \Delta(v_j, v'_j) \big) ,
# $$
#
# and otherwise $\Delta(v, v') = 0$.

# %% [markdown]
# Try it on "the dog" and "the cat". The two D nodes have the same production and only a leaf below,
# so $\Delta = \lambda (1 + 0) = \lambda$. The N nodes have different productions, so $\Delta = 0$.
# The NP nodes have the same production, so $\Delta = \lambda (1 + \lambda)(1 + 0)$. The other six
# pairs of nodes have different labels. The total is $2\lambda + \lambda^2$, as we found by
# counting.


# %%
def delta(node: Tree, other: Tree, decay: float) -> float:
    """The total weight of the fragments that are rooted at both nodes."""
    if is_leaf(node) or is_leaf(other) or production(node) != production(other):
        return 0.0
    children = zip(node[1:], other[1:], strict=True)
    return decay * math.prod(1 + delta(child, twin, decay) for child, twin in children)


def tree_kernel(tree: Tree, other: Tree, decay: float) -> float:
    pairs = product(inner_nodes(tree), inner_nodes(other))
    return sum(delta(node, other_node, decay) for node, other_node in pairs)


assert np.isclose(tree_kernel(the_dog, the_cat, decay=0.5), 2 * 0.5 + 0.5**2)

# %% [markdown]
# This direct version computes some values of $\Delta$ more than once. If we store them in a table,
# children before parents, each pair of nodes is visited once. For trees of $|x|$ and $|x'|$ nodes
# with a bounded number of children, the time is then proportional to $|x|\,|x'|$, however many
# fragments there are. Filling in such a table is called **dynamic programming**.
#
# For a whole data set we can do better still, because the same subtree turns up in many trees. The
# next function makes one table for all the distinct subtrees. If the matrix `counts` says how often
# each tree holds each subtree, the double sum of step 1 is a product of three matrices. The
# function fills a row of the table at a time, by applying the recursion at once to all the subtrees
# that have the same production. You can skip its details on a first reading.


# %%
def tree_kernel_matrix(trees: list[Tree], decay: float) -> Array:
    nodes_of = [inner_nodes(tree) for tree in trees]
    distinct = dict.fromkeys(node for nodes in nodes_of for node in nodes)  # children first
    number = {node: i for i, node in enumerate(distinct)}
    children = [[number[child] for child in node[1:] if not is_leaf(child)] for node in distinct]
    by_production = defaultdict(list)
    for node in distinct:
        by_production[production(node)].append(number[node])
    children_by_production = {
        rule: np.array([children[i] for i in members], dtype=int)
        for rule, members in by_production.items()
    }

    table = np.zeros((len(number), len(number)))
    for node, i in number.items():  # row i needs only the rows of its children
        rule = production(node)
        below = table[children[i], children_by_production[rule]]
        table[i, by_production[rule]] = decay * (1 + below).prod(axis=1)

    counts = np.zeros((len(trees), len(number)))
    for i, nodes in enumerate(nodes_of):
        np.add.at(counts[i], [number[node] for node in nodes], 1)
    return counts @ table @ counts.T


# %% [markdown]
# It assumes, as is true of parse trees, that no word is also the label of an inner node.
#
# ### A problem that needs the tree
#
# The following problem was built to show what fragments can do. A small grammar makes sentences of
# the form subject, verb, object. Any noun phrase may be extended by "near" or "behind" and another
# noun phrase. A sentence has the label $+1$ if its verb agrees in number with its subject ("the
# dogs see", "the dog sees"), and $-1$ if it does not.


# %%
def noun_phrase(plural: bool) -> Tree:
    noun = str(rng.choice(["dogs", "cats"] if plural else ["dog", "cat"]))
    phrase = ("NP", ("D", "the"), ("N", noun))
    if rng.random() < 0.5:
        return phrase
    preposition = str(rng.choice(["near", "behind"]))
    return (*phrase, ("PP", ("P", preposition), noun_phrase(rng.random() < 0.5)))


def sentences(n: int) -> tuple[list[Tree], Array]:
    """n different parse trees in a random order, and their labels."""
    label_of = {}
    while len(label_of) < n:
        plural_subject, plural_verb, plural_object = rng.random(3) < 0.5
        verb = ("V", "see" if plural_verb else "sees")
        tree = ("S", noun_phrase(plural_subject), ("VP", verb, noun_phrase(plural_object)))
        label_of[tree] = 1 if plural_subject == plural_verb else -1
    found = list(label_of)
    trees = [found[i] for i in rng.permutation(n)]
    return trees, np.array([label_of[tree] for tree in trees])


# %% jupyter={"source_hidden": true} slide="One fragment joins the subject to its verb"
near_the_cat = ("PP", ("P", "near"), the_cat)
subject = ("NP", ("D", "the"), ("N", "dogs"), near_the_cat)
example = ("S", subject, ("VP", ("V", "see"), ("NP", ("D", "the"), ("N", "cats"))))
deciding = ("S", ("NP", "D", ("N", "dogs"), "PP"), ("VP", ("V", "see"), "NP"))
figure, ax = plots.panels(size=(8, 4))
draw_tree(ax, example, marked=deciding)
ax.set(xlim=(-0.5, 7.5), ylim=(-5.4, 0.4))
plt.show()

# %% [markdown]
# No single word says anything about the label, since "dogs" is as common in wrong sentences as in
# right ones. What matters is a combination of two words, which may stand far apart. The fragment in
# blue holds both, and leaves out all that lies between them. It has five productions, and no
# smaller fragment reaches from the subject to the verb.
#
# First we check both of our functions against the definition, by listing every fragment of some
# short sentences.


# %%
def by_listing(tree: Tree, other: Tree, decay: float) -> float:
    counts, other_counts = fragments(tree), fragments(other)
    shared = counts.keys() & other_counts.keys()
    return sum(decay ** len(inner_nodes(u)) * counts[u] * other_counts[u] for u in shared)


short = sorted(sentences(40)[0], key=lambda tree: len(inner_nodes(tree)))[:6] + [example]
for decay in (0.4, 1.0):
    listed = [[by_listing(tree, other, decay) for other in short] for tree in short]
    recursive = [[tree_kernel(tree, other, decay) for other in short] for tree in short]
    assert np.allclose(recursive, listed)
    assert np.allclose(tree_kernel_matrix(short, decay), listed)
Markdown(
    f"All three agree. The sentence in the figure has {fragments(example).total():,} fragments, "
    f"counting repeats, but only {len(inner_nodes(example))} inner nodes."
)

# %% [markdown]
# Now we train on 250 sentences and test on 250 others, for several values of $\lambda$. The
# deciding fragments have the small weight $\lambda^5$, so the SVM needs large coefficients to use
# them. The labels have no noise, so we can allow that with a large $C$, 1000. For comparison we
# also give the SVM the sentence without its tree, through a spectrum kernel whose parts are runs of
# one, two or three consecutive words.

# %%
VOCABULARY = ["the", "dog", "dogs", "cat", "cats", "near", "behind", "see", "sees"]


def as_string(tree: Tree) -> str:
    """The sentence with one character for each word, so that a string kernel can read it."""
    if is_leaf(tree):
        return str(VOCABULARY.index(tree))
    return "".join(as_string(child) for child in tree[1:])


def errors_on_halves(K: Array, y: Array) -> dict[str, float]:
    half = len(y) // 2
    model = SVM(C=1000, kernel="precomputed", solver=solver).fit(K[:half, :half], y[:half])
    wrong = model.predict(K[:, :half]) != y
    return {"training_error": 100 * wrong[:half].mean(), "error": 100 * wrong[half:].mean()}


n_tree_draws = 2 if quick else 12
records = []
for draw in range(n_tree_draws):
    trees, y = sentences(500)
    K = SpectrumKernel(3, blended=True)([as_string(tree) for tree in trees])
    records.append({"draw": draw, "kernel": "words"} | errors_on_halves(K, y))
    for decay in (0.05, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8, 1.0):
        K = normalised(tree_kernel_matrix(trees, decay))
        records.append({"draw": draw, "kernel": "tree", "decay": decay} | errors_on_halves(K, y))
agreement = pd.DataFrame(records)


# %% jupyter={"source_hidden": true} slide="The decay runs from underfitting to overfitting"
def draw_curve(ax: Axes, frame: pd.DataFrame, across: str, up: str, style: dict[str, Any]) -> None:
    """The mean of the column `up`, in a band of one standard error."""
    values = frame.groupby(across)[up]
    mean, spread = values.mean(), values.sem()
    ax.plot(mean, **style)
    ax.fill_between(
        mean.index, mean - spread, mean + spread, color=style["color"], alpha=0.15, lw=0
    )


with_trees = agreement[agreement.kernel == "tree"]
words_error = agreement[agreement.kernel == "words"].error.mean()
figure, ax = plots.panels(size=(7.5, 4.2))
for column, name, colour, marker in (
    ("error", "tree kernel, test", PALETTE[1], "^"),
    ("training_error", "tree kernel, training", PALETTE[0], "o"),
):
    draw_curve(ax, with_trees, "decay", column, {"label": name, "color": colour, "marker": marker})
ax.axhline(words_error, color=INK, linestyle="--", lw=1, label="runs of words, test")
ax.axhline(50, color=GREY, linestyle=":", label="chance")
ax.set(xlabel=r"decay $\lambda$", ylabel="error (%)", ylim=(-2, 58))
plots.legend(figure, 2)
plt.show()

# %% [markdown]
# The test error is U-shaped, and the training error tells us that its two arms have different
# causes. With a small $\lambda$ the kernel sees little but single productions, which say nothing
# about agreement. The SVM then cannot fit even its training set, and on the test set it does little
# better than chance. This is underfitting. With $\lambda$ near 1 the training error is zero, but
# the kernel is dominated by large fragments that are full of irrelevant words, and the SVM tells
# its training sentences apart by those. This is overfitting.
#
# In between, the tree kernel makes clearly fewer errors than the runs of words, which cannot hold
# both the subject and the verb once a phrase comes between them. Its error is not zero, because the
# deciding fragments are a few among very many, and 250 examples do not single them out perfectly.
# The best $\lambda$ depends on $C$ and on the data, so in practice both are chosen by
# cross-validation.
#
# ## Graphs
#
# A molecule is a graph whose nodes are atoms and whose edges are bonds. Its node labels are the
# chemical elements. A graph has no root and no order among a node's neighbours, and the same
# molecule can be stored with its atoms numbered in many ways. Graphs that differ only in their
# numbering are called **isomorphic**, and a graph kernel should treat them alike.
#
# The obvious parts would be all subgraphs. But no recursion rescues us this time: computing that
# kernel is known to be NP-hard, a result that we do not prove. We must settle for parts that are
# cheaper to compare.

# %% [markdown] slide="Relabelling the nodes of a graph"
# ### The Weisfeiler-Lehman kernel
#
# The idea is to describe each node by what it can see nearby. Start from the given node labels
# $c_0(v)$. In each round of **relabelling**, every node receives a new label, made of its own label
# and those of its neighbours $N(v)$:
#
# $$
# \begin{aligned}
# c_{t+1}(v) &= \big( c_t(v),\ s_t(v) \big), \\
# s_t(v) &= \operatorname{sort} \big[ c_t(v') : v' \in N(v) \big] .
# \end{aligned}
# $$
#
# The list keeps repeats, and sorting it removes any trace of how the nodes were numbered. (This
# relabelling concerns node labels. It has nothing to do with a TSVM's relabelling of its
# pseudo-labels.)

# %% [markdown] slide="The Weisfeiler-Lehman kernel"
# After one round, a node's label describes its neighbours. After two it also describes their
# neighbours, since their labels from round 1 do. By induction, $c_t(v)$ describes the tree of all
# walks of up to $t$ steps from $v$. The **Weisfeiler-Lehman kernel** is the counting kernel whose
# parts are the node labels of rounds $0$ to $h$:
#
# $$
# k(x, x') = \sum_{t=0}^{h} \sum_{v \in x} \sum_{v' \in x'} \mathbf{1}\big[ c_t(v) = c_t(v') \big] .
# $$
#
# In this chapter $h$ is the number of rounds, as is usual for this kernel, and not a VC dimension.
# The kernel's full name is the Weisfeiler-Lehman *subtree* kernel, after those trees of walks.

# %% [markdown]
# As an example, take ethanol, C–C–O, and dimethyl ether, C–O–C, without their hydrogen atoms. In
# round 0 each has two carbons and one oxygen, which gives $2 \cdot 2 + 1 \cdot 1 = 5$ matching
# pairs. With $h = 0$ the two cannot be told apart. Round 1 gives these node labels:
#
# | Node | C–C–O | C–O–C |
# | --- | --- | --- |
# | left | (C, [C]) | (C, [O]) |
# | middle | (C, [C, O]) | (O, [C, C]) |
# | right | (O, [C]) | (C, [O]) |
#
# No label occurs in both columns, so with $h = 1$ the kernel is still 5. But ethanol's kernel with
# itself has risen to $5 + 3 = 8$, and the ether's to $5 + 2^2 + 1 = 10$. The normalised kernel has
# fallen from 1 to $5 / \sqrt{80} \approx 0.56$.
#
# In our code the node labels are nested tuples, which grow with each round. The library replaces
# each by a short hash, so that a round costs about one pass over the edges.


# %%
def labels_by_round(graph: Graph, h: int) -> list[list[Any]]:
    neighbours = [[] for _ in graph.node_labels]
    for u, v in graph.edges:
        neighbours[u].append(v)
        neighbours[v].append(u)
    rounds = [list(graph.node_labels)]
    for _ in range(h):
        old = rounds[-1]
        seen = [tuple(sorted(old[u] for u in near)) for near in neighbours]
        rounds.append(list(zip(old, seen, strict=True)))
    return rounds


def node_label_counts(graph: Graph, h: int = 2) -> Counter:
    return Counter(label for labels in labels_by_round(graph, h) for label in labels)


mutag = datasets.load("mutag")
ours = counting_kernel(node_label_counts, mutag.X[:40])
assert np.allclose(ours, WeisfeilerLehmanKernel(2)(mutag.X[:40]))

# %% [markdown]
# The mutag data set holds 188 nitro compounds, each labelled by whether it causes mutations in a
# bacterium (see [the data's credits](../data/README.md)). Here are the rounds on two of the
# smallest. Within a column, equal numbers stand for equal node labels.


# %% jupyter={"source_hidden": true} slide="A difference spreads by one bond in each round"
def layout(graph: Graph) -> Array:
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
        label = "node label in both molecules" if is_shared else "node label in this one only"
        nodes = places[np.equal(shared, is_shared)]
        ax.scatter(*nodes.T, s=300, marker=marker, color=colour, label=label)
    for place, text in zip(places, texts, strict=True):
        ax.text(*place, text, ha="center", va="center", color=INK)
    ax.margins(0.16)
    ax.set_aspect("equal", "datalim")
    ax.set_axis_off()


smallest = sorted(dict.fromkeys(mutag.X), key=lambda graph: len(graph.node_labels))
pair = [smallest[0], smallest[3]]
figure, axes = plots.panels(3, 2, size=(3.2, 2.6), gridspec_kw={"hspace": 0.1})
for t in range(3):
    first, second = (labels_by_round(graph, t)[t] for graph in pair)
    numeral = {label: str(n) for n, label in enumerate(dict.fromkeys(first + second), 1)}
    for ax, graph, labels in zip(axes[:, t], pair, (first, second), strict=True):
        texts = [numeral[label] for label in labels] if t else labels
        draw_graph(ax, graph, texts, [label in first and label in second for label in labels])
    n_pairs = matching_pairs(Counter(first), Counter(second))
    axes[0, t].set_title(f"round {t}: {n_pairs} matching pairs")
plots.legend(figure)
plt.show()

# %% [markdown]
# A difference between the molecules spreads by one bond in each round, so later rounds find fewer
# matches, and each of those stands for a larger shared neighbourhood. The nitro group, an N with
# two O, matches throughout.
#
# ### What the kernel cannot see
#
# Isomorphic graphs always get the same features. The converse is false. Every atom in a ring of six
# carbons sees two carbons, which see two carbons, and so on for ever. So does every atom in two
# separate rings of three. No number of rounds tells these two graphs apart. (The library also takes
# a graph as a plain pair of node labels and edges.)

# %%
hexagon = (["C"] * 6, [(0, 1), (1, 2), (2, 3), (3, 4), (4, 5), (5, 0)])
triangles = (["C"] * 6, [(0, 1), (1, 2), (2, 0), (3, 4), (4, 5), (5, 3)])
alike = WeisfeilerLehmanKernel(10)([hexagon, triangles])[0, 1]
assert np.isclose(alike, 1)
Markdown(f"After 10 rounds the normalised kernel is {alike:.3f}, as for a graph with itself.")

# %% [markdown] slide="Convolution kernels"
# Two objects with the same feature vector get the same $f(x)$, whatever the training set and
# whatever $C$. If they belong to different classes, one of them is sure to be misclassified.
#
# ## Convolution kernels: the common idea
#
# We have now done the same thing several times: we took two objects apart, compared every part of
# one with every part of the other, and added up the results. So far two parts have either matched
# or not. Haussler's construction allows any kernel for the comparison.
#
# Let $\mathcal{P}(x)$ be the finite list of the parts of $x$, with repeats. Let each part $p$ have
# $D$ components $p_1, \dots, p_D$, such as a word and its position, and let $\kappa_d$ be a kernel
# that compares components of kind $d$. The **convolution kernel** is
#
# $$
# \begin{aligned}
# k(x, x') &= \sum_{p \in \mathcal{P}(x)} \ \sum_{p' \in \mathcal{P}(x')} \kappa(p, p'), \\
# \kappa(p, p') &= \prod_{d=1}^{D} \kappa_d(p_d, p'_d) .
# \end{aligned}
# $$

# %% [markdown]
# **Theorem.** If every $\kappa_d$ is a kernel, and every object has finitely many parts, then $k$
# is a kernel.
#
# *Proof.* A product of kernels is a kernel, by the closure rules of chapter 3. So there is a
# feature map $\psi$ on parts with $\kappa(p, p') = \psi(p)^\top \psi(p')$. An inner product is
# linear in each argument, so the two finite sums may be moved inside it:
#
# $$
# k(x, x') = \Big( \sum_{p} \psi(p) \Big)^\top \Big( \sum_{p'} \psi(p') \Big) .
# $$
#
# This is an inner product of feature vectors, in which $\phi(x)$ is the sum of the feature vectors
# of the parts of $x$. ∎
#
# The test of equality, $\mathbf{1}[p = p']$, is a kernel: its $\psi(p)$ has a 1 in the coordinate
# of $p$ and 0 elsewhere. Adding up such vectors counts the parts, so every counting kernel is a
# convolution kernel.
#
# | Kernel | A part | Two parts score |
# | --- | --- | --- |
# | Spectrum | a word | 1 if equal |
# | Positional | a word and its position | 1 if both are equal |
# | Subset-tree | a fragment $u$ | $\lambda^{\lvert u \rvert}$ if equal |
# | Weisfeiler-Lehman | a node's label in one round | 1 if equal |
#
# The proof needs the *sum* over all pairs. If we instead matched each part with its most similar
# partner, taking a maximum, the result would in general not be a kernel.
#
# The theorem lets us design new kernels without a new proof. The spectrum kernel ignores position,
# and the positional kernel insists on it exactly. For something in between, compare the words by
# equality and their positions by an RBF kernel of width $\sigma$:
#
# $$
# k(x, x') = \sum_{t, t'} \mathbf{1}\big[ x_{t, m} = x'_{t', m} \big]\,
# e^{-(t - t')^2 / 2\sigma^2} .
# $$
#
# Equal words now score more the nearer they stand. As $\sigma \to \infty$ this becomes the spectrum
# kernel, and as $\sigma \to 0$ only words at the same position match. We check the first limit
# here, and try the kernel in the next section.


# %%
def nearby_words_kernel(strings: list[str], m: int, sigma: float) -> Array:
    """The normalised kernel matrix, for strings of equal length."""
    starts = np.arange(len(strings[0]) - m + 1)
    nearness = np.exp(-((starts[:, None] - starts) ** 2) / (2 * sigma**2))
    words = np.array([[string[t : t + m] for t in starts] for string in strings])
    K = np.zeros((len(strings), len(strings)))
    for word in np.unique(words):
        occurs = (words == word).astype(float)  # for each string and position
        K += occurs @ nearness @ occurs.T
    return normalised(K)


assert np.allclose(nearby_words_kernel(dna[:40], 3, sigma=1e6), SpectrumKernel(3)(dna[:40]))

# %% [markdown]
# ## Experiments with all the labels
#
# ### The size of the parts
#
# How much does the size of the parts matter on the real data, compared with their kind? We vary the
# word length $m$ on splice, and the number of rounds $h$ on mutag. For the molecules we also try
# the raw counts, since normalising discards a molecule's size.
#
# We measure the error by cross-validation, and choose $C$ by a second cross-validation inside each
# training fold. A kernel value depends on its two objects alone and on no label, so one precomputed
# matrix can serve all the folds without leaking anything. To save time we use a sample of the
# strings. The discussion here and below covers both data sets, as the default `dataset` does.

# %%
n_strings, n_folds = (450, 3) if quick else (1000, 10)
objects = {"splice": (dna[:n_strings], site[:n_strings]), "mutag": (mutag.X, mutag.y)}
sizes = {"splice": [1, 2, 3, 5, 8], "mutag": [0, 1, 2, 3, 5]}
families = {
    "splice": {"spectrum": SpectrumKernel, "positional": positional},
    "mutag": {
        "normalised": WeisfeilerLehmanKernel,
        "raw counts": lambda h: WeisfeilerLehmanKernel(h, normalize=False),
    },
}
folds = StratifiedKFold(n_folds, shuffle=True, random_state=seed)


def fold_errors(model: Any, X: Array, y: Array) -> Array:
    return 100 * (1 - cross_val_score(model, X, y, cv=folds, error_score="raise"))


def tuned_svm(K: Array) -> GridSearchCV:
    costs = np.array([1, 10, 100]) / K.diagonal().mean()  # one grid for any scale of K
    return GridSearchCV(SVM(kernel="precomputed", solver=solver), {"C": costs}, cv=3)


def largest_class_error(y: Array) -> float:
    """The error of always naming the largest class, which any useful model must beat."""
    return 100 * (1 - np.bincount(y).max() / len(y))


records = []
for name in chosen:
    X, y = objects[name]
    for (family, make_kernel), size in product(families[name].items(), sizes[name]):
        K = make_kernel(size)(X)
        case = {"dataset": name, "kernel": family, "size": size}
        for fold, error in enumerate(fold_errors(tuned_svm(K), K, y)):
            records.append(case | {"fold": fold, "error": error})
all_labels = pd.DataFrame(records)


# %% jupyter={"source_hidden": true} slide="The kind of part matters more than its size"
def draw_kernels(ax: Axes, frame: pd.DataFrame, across: str, y: Array) -> None:
    names = [f"SVM, {family}" for family in frame.kernel.unique()]
    for family, part in frame.groupby("kernel", sort=False):
        draw_curve(ax, part, across, "error", plots.model_style(f"SVM, {family}", names))
    ax.axhline(largest_class_error(y), color=PALETTE[1], lw=1, label="always the largest class")
    ax.set_xticks(frame[across].unique())


figure, axes = plots.panels(len(chosen), size=(9 / len(chosen), 4.2), squeeze=False, sharey=True)
for ax, name in zip(axes[0], chosen, strict=True):
    draw_kernels(ax, all_labels[all_labels.dataset == name], "size", objects[name][1])
    ax.set(title=name, xlabel={"splice": "word length $m$", "mutag": "rounds $h$"}[name])
    ax.legend(loc="upper right")
axes[0, 0].set(ylabel="cross-validated error (%)", ylim=(0, 70))
plt.show()

# %% [markdown]
# The bands show one standard error over the folds. They are a rough guide only, because the folds
# share most of their training examples.
#
# **On splice**, no word length makes up for ignoring position. With the shortest words, the
# spectrum kernel does about as badly as always naming the largest class. It improves as the words
# grow, and then worsens again as diagonal dominance sets in. The positional kernel is far better at
# every $m$. It does well even at $m = 1$, where it only compares single letters. That fits our
# first figure, in which single letters at fixed positions carry a strong signal.
#
# **On mutag**, we might expect the error to fall steadily as the kernel sees more of each molecule.
# The normalised kernel does improve sharply from $h = 0$ to $h = 1$. But the raw counts are about
# as good already at $h = 0$, where the kernel counts atoms and knows nothing of bonds. The raw
# counts differ from the normalised ones only in their length, which suggests that the size of a
# molecule predicts its class. We can test that, with an SVM whose only feature is the number of
# atoms.

# %%
n_atoms = np.array([[len(graph.node_labels)] for graph in mutag.X])
size_error = fold_errors(SVM(kernel="linear", solver=solver), n_atoms, mutag.y).mean()
Markdown(
    f"The mutagenic molecules have {n_atoms[mutag.y == 1].mean():.0f} atoms on average, and the "
    f"others {n_atoms[mutag.y == 0].mean():.0f}. From that number alone, the SVM's error is "
    f"{size_error:.1f}%."
)

# %% [markdown]
# So one number does nearly as well as any of the graph kernels. With 188 molecules, a single one is
# worth half a point of error, and the differences that remain are too small to rank the kernels.
# There are two lessons. Normalising is itself an assumption, that size does not matter, and here it
# is false. (The normalised kernel escapes from $h = 1$ onwards, probably because the proportions of
# the node labels then give the size away: large molecules are made of rings that share atoms.) And
# a good score with an elaborate kernel does not show that the structure was needed, until a simple
# baseline has been tried.
#
# ### When position misleads
#
# The positional kernel assumes that the strings are aligned. Ours are, because each window was cut
# with the site at its centre. Let us spoil that on purpose, by rotating each string by a random
# number of places: letters that leave one end return at the other. We compare the spectrum kernel
# ($m = 5$), the positional kernel ($m = 3$) and our convolution kernel on nearby words ($m = 3$,
# $\sigma = 2$), all with $C = 1$.

# %%
strings, y = objects["splice"]
string_kernels = {
    "spectrum": SpectrumKernel(5),
    "positional": positional(3),
    "nearby words": lambda strings: nearby_words_kernel(strings, m=3, sigma=2),
}
records = []
for largest_shift in (0, 1, 2, 5, 10, 30):
    shifts = rng.integers(-largest_shift, largest_shift + 1, len(strings))
    rotated = [string[s:] + string[:s] for string, s in zip(strings, shifts, strict=True)]
    for family, kernel in string_kernels.items():
        errors = fold_errors(SVM(kernel="precomputed", solver=solver), kernel(rotated), y)
        for fold, error in enumerate(errors):
            records.append({"shift": largest_shift, "kernel": family, "fold": fold, "error": error})
shifted = pd.DataFrame(records)

# %% jupyter={"source_hidden": true} slide="Each kernel wins where its assumption holds"
figure, ax = plots.panels(size=(8, 4.2))
amounts = shifted["shift"].unique()
draw_kernels(ax, shifted.assign(place=np.searchsorted(amounts, shifted["shift"])), "place", y)
ax.set_xticks(range(len(amounts)), amounts)
ax.set(xlabel="largest rotation, in letters either way", ylabel="cross-validated error (%)")
ax.set_ylim(bottom=0)
plots.legend(figure, 2)
plt.show()

# %% [markdown]
# The spectrum kernel hardly notices, since a rotation changes only the few words at the cut. The
# positional kernel is the best on aligned strings, but it gets worse quickly, because it must learn
# the signal separately for each place at which it can now appear. When the rotation is completely
# random, it does about as badly as naming the largest class. The kernel on nearby words is a little
# behind when the strings are aligned, and is the best of the three when they are a few letters out.
#
# None of these is the best kernel as such. Each is best on the data for which its assumption is
# true, and knowing how the data was collected is the first guide to choosing among them.
#
# ## Experiments with few labels
#
# The transductive machines need only a kernel as well, so they too can work on strings and graphs.
# Recall that a TSVM gives pseudo-labels to the unlabelled set and seeks a wide margin for all the
# examples together. It relies on the cluster assumption, that the classes are separated by a region
# of low density. That is a statement about the *feature space*, so it can be true for one kernel
# and false for another on the very same strings. We should expect a gain with the positional
# kernel, and none with the spectrum kernel.
#
# We hide all but $L$ labels and measure the error on the unlabelled set. The TSVMs are the
# progressive method of [chapter 4](04_tsvm_binary.ipynb), the CCCP of
# [chapter 7](07_tsvm_methods.ipynb), and the library's default method. That is a cautious form of
# CCCP, which stays near the SVM and does not force the shares of the classes;
# [chapter 8](08_learning_the_kernel.ipynb) describes it. A handful of labels cannot support much
# tuning, so all machines get the same normalised kernel and $C = 10$, and all treat three classes
# by one against all.
#
# We also add a control. A TSVM can differ from the SVM in two ways: it can turn the boundary
# towards a gap, and it can change how many examples go to each class. The *balanced* SVM does only
# the second. It keeps the SVM's $w$, and moves each intercept until the class's share of the
# unlabelled set on the positive side equals its share of the labels.

# %%
n_objects, n_draws = (400, 5) if quick else (1000, 30)
problems = {
    "splice, spectrum": ("splice", SpectrumKernel(5), (15, 40, 100)),
    "splice, positional": ("splice", positional(3), (15, 40, 100)),
    "mutag": ("mutag", WeisfeilerLehmanKernel(2), (10, 25, 60)),
}
methods = {"progressive": "progressive", "CCCP": "cccp", "default TSVM": "auto"}
svm = SVM(C=10, kernel="precomputed", solver=solver, multiclass="ovr")


def balanced(scores: Array, labels: Array) -> Array:
    """The winning classes, after each class's intercept is moved to match the labels' shares."""
    if scores.ndim == 1:
        scores = np.column_stack([-scores, scores])
    shares = np.bincount(labels) / len(labels)
    thresholds = [np.quantile(scores[:, c], 1 - share) for c, share in enumerate(shares)]
    return (scores - thresholds).argmax(axis=1)


def predictions(K: Array, partial: Array) -> dict[str, Array]:
    """Each model's classes for the unlabelled set, which is where `partial` is NaN."""
    unlabelled = np.isnan(partial)
    labelled = ~unlabelled
    labels = partial[labelled].astype(int)
    svm.fit(K[labelled][:, labelled], labels)
    to_labelled = K[unlabelled][:, labelled]
    answers = {"SVM": svm.predict(to_labelled)}
    answers["SVM, balanced"] = balanced(svm.decision_function(to_labelled), labels)
    for name, method in methods.items():
        tsvm = TSVM(method, "precomputed", C=10, solver=solver).fit(K, partial)
        answers[name] = tsvm.transduction_[unlabelled]
    return answers


records, references = [], {}
for problem, (name, kernel, budgets) in problems.items():
    if name not in chosen:
        continue
    X, y = (column[:n_objects] for column in objects[name])
    K = kernel(X)
    references[problem] = {
        "fully supervised": fold_errors(svm, K, y).mean(),
        "always the largest class": largest_class_error(y),
    }
    largest_class = np.bincount(y).argmax()
    for n_labels, draw in product(budgets, range(n_draws)):
        partial = hide_labels(y, n_labels, seed=[seed, draw])
        truth = y[np.isnan(partial)]
        case = {"dataset": name, "problem": problem, "n_labels": n_labels, "draw": draw}
        for method, answer in predictions(K, partial).items():
            error = 100 * np.mean(answer != truth)
            share = 100 * np.mean(answer == largest_class)
            records.append(case | {"method": method, "error": error, "largest_class": share})
results = pd.DataFrame(records)

# %% jupyter={"source_hidden": true} slide="Unlabelled examples help only with the right kernel"
n_panels = len(references)
models = list(results.method.unique())
figure, axes = plots.panels(n_panels, size=(9.6 / n_panels, 4.6), squeeze=False, sharey=True)
for ax, (problem, frame) in zip(axes[0], results.groupby("problem", sort=False), strict=True):
    for method, part in frame.groupby("method", sort=False):
        draw_curve(ax, part, "n_labels", "error", plots.model_style(method, models))
    supervised, trivial = references[problem].values()
    colour = plots.model_colour("fully supervised")
    ax.axhline(supervised, color=colour, linestyle="--", lw=2, label="fully supervised")
    ax.axhline(trivial, color=PALETTE[1], lw=1, label="always the largest class")
    ax.set(title=problem, xlabel="labelled examples $L$", xticks=frame.n_labels.unique())
axes[0, 0].set(ylabel="error on the unlabelled set (%)", ylim=(0, None))
plots.legend(figure, 4)
plt.show()

# %% [markdown]
# A TSVM helps where its curve lies below the SVM's black circles. The fully supervised reference is
# the cross-validated error of the same SVM with all the labels. Its $C$ is not tuned, so it can be
# worse than in the last section. Much of each band's width comes from the luck of the draw, which
# all the models share, so the fair comparison is draw by draw. The table gives each model's error
# minus the SVM's, in percentage points, with a 95% interval over the draws. A negative number is a
# gain.

# %% jupyter={"source_hidden": true}
by_model = results.rename(columns={"method": "model"})
changes = paired_differences(by_model, "SVM", by=["problem", "n_labels"])
half_width = changes.high - changes.difference
changes["text"] = changes.difference.map("{:+z.1f}".format) + half_width.map(" ± {:.1f}".format)
table = changes.pivot_table("text", ["problem", "model"], "n_labels", aggfunc="first", sort=False)
for _, part in table.groupby("problem", sort=False):
    display(part.dropna(axis=1).sort_index(axis=1).rename_axis(columns="labels"))

# %% [markdown]
# To understand these changes, it helps to know how often each model names the largest class. The
# next table gives that share in per cent, at the smallest number of labels, above the true share.

# %% jupyter={"source_hidden": true}
fewest = results[results.n_labels == results.groupby("problem").n_labels.transform("min")]
named_largest = fewest.pivot_table("largest_class", "method", "problem", sort=False)
named_largest.loc["the truth"] = {
    problem: 100 - reference["always the largest class"]
    for problem, reference in references.items()
}
named_largest.round().astype(int).rename_axis(index=None, columns=None)

# %% [markdown]
# **With the positional kernel the unlabelled strings help a great deal.** The fully supervised
# error is low, so a good boundary exists in this feature space. With few labels the SVM is far from
# it, and names the largest class much too often. Correcting the shares removes a part of its error,
# as the balanced SVM shows. CCCP gains much more than that, so it must also be turning the boundary
# in a better direction. The gains shrink at 100 labels, where the SVM has less left to learn.
#
# **With the spectrum kernel the progressive method and CCCP make things worse.** Even the fully
# supervised SVM errs on a large share of the strings, so the classes overlap heavily and there is
# no gap between them to find. But why is there a loss, and not just no gain? With so little
# information, the safest answer is the largest class, and that is mostly what the SVM says. These
# TSVMs spread their pseudo-labels over all three classes, with little to tell them which string
# goes where. The control supports this explanation: the balanced SVM, which only spreads its
# answers, suffers a similar loss.
#
# **On mutag the changes are small**, a few points at most. Where the progressive method or CCCP
# gains, the balanced SVM gains about as much. So the correction of the shares is enough to explain
# these gains, and we have no evidence that a TSVM has found a gap between the molecules. Without
# the control we might have claimed one.
#
# **The default TSVM trades gain for safety.** The last table shows that it corrects the SVM's
# shares only in part. So it escapes most of the loss with the spectrum kernel, but it also misses
# the small gain on mutag, and with the fewest labels it gains clearly less than CCCP with the
# positional kernel.
#
# Unlabelled examples cannot restore information that the kernel has thrown away. So choose the
# parts first, and only then ask whether transduction helps.
#
# ## Summary
#
# - An SVM or a TSVM can learn from any kind of object for which we have a kernel. The solver does
#   not change.
# - Counting the parts that two objects share always gives a kernel. More generally, so does summing
#   any kernel over all pairs of parts, which is a convolution kernel.
# - The spectrum kernel counts words wherever they stand. The positional kernel counts them at fixed
#   places, and needs aligned strings.
# - The subset-tree kernel counts exponentially many fragments, by a recursion that visits each pair
#   of nodes once.
# - The Weisfeiler-Lehman kernel counts node labels over rounds of relabelling. It is fast, but some
#   different graphs get the same features.
# - The size of the parts, set by $m$, $\lambda$ or $h$, is a hyperparameter. Parts that are too
#   small can underfit, and large parts alone make $K$ diagonally dominant and overfit.
# - The kind of part, and whether to normalise, are assumptions about the data. Neither tuning nor
#   unlabelled examples can make up for a wrong one, so compare with a simple baseline.
#
# ## This run

# %% jupyter={"source_hidden": true}
curves = all_labels.groupby(["dataset", "kernel", "size"]).error.mean()
by_decay = with_trees.groupby("decay").error.mean()
unaligned = shifted[shifted["shift"] == 30].groupby("kernel").error.mean()
lines = [
    f"**Structure can be decisive.** On the built sentences ({n_tree_draws} draws), the tree "
    f"kernel's test error was {by_decay[0.4]:.1f}% at a decay of 0.4, against {words_error:.1f}% "
    "for runs of words."
]
if "splice" in chosen:
    lines.append(
        f"**The kind of part matters most.** On {n_strings:,} strings ({n_folds} folds), the "
        f"positional kernel's worst error over the word lengths was "
        f"{curves['splice', 'positional'].max():.1f}%, and the spectrum kernel's best was "
        f"{curves['splice', 'spectrum'].min():.1f}%."
    )
lines.append(
    "**Its assumption must hold.** With the alignment destroyed, the positional kernel's error was "
    f"{unaligned['positional']:.1f}%, and the spectrum kernel's {unaligned['spectrum']:.1f}%."
)
if "mutag" in chosen:
    lines.append(
        f"**A simple baseline can be close.** On mutag ({n_folds} folds), the number of atoms "
        f"alone gave {size_error:.1f}%. The best of ten graph kernels gave "
        f"{curves['mutag'].min():.1f}%, and a minimum over settings flatters."
    )
if "splice" in chosen:
    cccp = changes[(changes.model == "CCCP") & (changes.n_labels == 15)].set_index("problem").text
    lines.append(
        f"**Transduction depends on the kernel.** With 15 labelled strings ({n_draws} draws), CCCP "
        f"changed the SVM's error by {cccp['splice, positional']} points with the positional "
        f"kernel, and by {cccp['splice, spectrum']} with the spectrum kernel."
    )
Markdown(f"With the `{preset}` preset:\n\n" + "\n".join(f"- {line}" for line in lines))

# %%
save_tables(output_dir, results=results, all_labels=all_labels, shifted=shifted, trees=agreement)

# %% [markdown]
# ## Exercises
#
# [Sheet 12](../exercises/12_strings_and_graphs.ipynb) has you compute a spectrum kernel by hand,
# and program three new kernels: one that forgives a wrong letter, one that limits the depth of tree
# fragments, and one on shortest paths. You then build connected graphs that relabelling cannot tell
# apart, and prove which of two similarities is a kernel.
#
# ## Further reading
#
# - D. Haussler, "Convolution kernels on discrete structures", technical report UCSC-CRL-99-10,
#   University of California at Santa Cruz, 1999. The general construction.
# - C. Leslie, E. Eskin and W. S. Noble, "The spectrum kernel: a string kernel for SVM protein
#   classification", *Pacific Symposium on Biocomputing*, 2002.
# - S. Sonnenburg, G. Schweikert, P. Philips, J. Behr and G. Rätsch, "Accurate splice site
#   prediction using support vector machines", *BMC Bioinformatics* 8 (supplement 10), S7, 2007. The
#   weighted degree kernel at work, with and without shifts.
# - M. Collins and N. Duffy, "Convolution kernels for natural language", *NIPS*, 2001. The
#   subset-tree kernel.
# - A. Moschitti, "Making tree kernels practical for natural language learning", *EACL*, 2006.
#   Faster evaluation, and a comparison of kinds of fragment.
# - T. Gärtner, P. Flach and S. Wrobel, "On graph kernels: hardness results and efficient
#   alternatives", *COLT*, 2003. Why all subgraphs are too many.
# - N. Shervashidze, P. Schweitzer, E. J. van Leeuwen, K. Mehlhorn and K. M. Borgwardt,
#   "Weisfeiler-Lehman graph kernels", *JMLR* 12, 2011.
# - J. Shawe-Taylor and N. Cristianini, *Kernel Methods for Pattern Analysis*, Cambridge University
#   Press, 2004. Many more kernels on text, strings and trees.
# - The splice data is by Towell, Noordewier and Shavlik, and mutag by Debnath and others: see
#   [the data's credits](../data/README.md).
#
# Next: [13. The SVM's relatives](13_svm_relatives.ipynb).
