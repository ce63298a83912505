# %% [markdown]
# # Sheet 17. Text
#
# Read [chapter 17](../notebooks/17_text.ipynb) first. As there, a word that is in $n_t$ of $n$
# texts has $\mathrm{idf}_t = 1 + \ln\bigl((1 + n) / (1 + n_t)\bigr)$. A matrix of counts has a row
# for each text and a column for each word. Nothing here needs a sentence model.

# %% tags=["parameters"]
seed = 0  # your own number

# %%
import numpy as np

from tsvm_lib import SVM  # noqa: F401 (for your experiments)
from tsvm_lib.coursework import check, given

Array = np.ndarray

# %% [markdown]
# ## Exercise 17.1. TF-IDF by hand
#
# A corpus has `n` texts. One of them consists of the words "my", "card" and "stolen", and `counts`
# says how often it has each. `containing` says how many texts of the corpus contain each. Give the
# three entries of that text's TF-IDF vector as `vector`, to three decimals.

# %%
n, containing, counts = given("17.1", seed)

# %%
weighted = counts * (1 + np.log((1 + n) / (1 + containing)))  # solution
vector = weighted / np.linalg.norm(weighted)  # solution

# %%
check("17.1", vector, seed)

# %% [markdown]
# **Worked answer 17.1.** Multiply each count by its word's idf, and divide by the length. For
# instance, let the words be in 49, 19 and 4 of 99 texts. Their idfs are $1 + \ln 2 = 1.693$,
# $1 + \ln 5 = 2.609$ and $1 + \ln 20 = 3.996$. With the counts 2, 1 and 1 we get
# $(3.386, 2.609, 3.996)$, whose length is $5.852$. So the vector is $(0.579, 0.446, 0.683)$, and
# one "stolen" outweighs two of "my".

# %% [markdown]
# ## Exercise 17.2. Later texts
#
# A model was trained on the TF-IDF vectors of the counts `earlier`. Return the vectors that it
# should be given for the counts `later`, which have the same columns. A word that no earlier text
# contains is unknown, and must have no effect at all: its entry is 0. A text that has no known word
# gets the zero vector.


# %%
def later_vectors(earlier: Array, later: Array) -> Array:
    # solution
    n_texts = (earlier > 0).sum(axis=0)
    idf = 1 + np.log((1 + len(earlier)) / (1 + n_texts))
    X = later * idf * (n_texts > 0)
    length = np.linalg.norm(X, axis=1, keepdims=True)
    return X / np.where(length > 0, length, 1)


# %%
check("17.2", later_vectors, seed)

# %% [markdown]
# **Worked answer 17.2.** The vocabulary and the idfs are part of the model, so they come from the
# earlier texts. The formula would give an unknown word the largest idf of all. Its weight in the
# model is zero, but it would take up much of the vector's length, and so shrink the words that
# count. That is why we drop it before scaling. The zero vector has $f = b$: the model can only fall
# back on its intercept.

# %% [markdown]
# ## Exercise 17.3. LSA from the kernel alone
#
# The chapter took the directions $V_r$ from the matrix $X$ of the corpus. Suppose that you have
# only `K`, which is $X X^\top$ $(n \times n)$, and `K_cross`, the dot products of $m$ new texts
# with the corpus $(m \times n)$. Return the $m \times m$ matrix of the dot products $z^\top z'$
# among the new texts, where $z = V_r^\top x$. Do not scale $z$ to length 1. The first $r$ singular
# values are positive.


# %%
def latent_kernel(K: Array, K_cross: Array, r: int) -> Array:
    # solution
    values, U = np.linalg.eigh(K)  # in rising order
    Z = K_cross @ U[:, -r:] / np.sqrt(values[-r:])
    return Z @ Z.T


# %%
check("17.3", latent_kernel, seed)

# %% [markdown]
# **Worked answer 17.3.** From $X = U \Sigma V^\top$ we get $K = U \Sigma^2 U^\top$, so the
# eigenvectors of $K$ are $U$, and its eigenvalues are the squared singular values. Also
# $X^\top U_r = V_r \Sigma_r$, and so $z = V_r^\top x = \Sigma_r^{-1} U_r^\top X x$. The vector $Xx$
# is a row of `K_cross`. This is kernel PCA without the centring, and it lets us do LSA with any
# kernel, such as one on strings.

# %% [markdown]
# ## Exercise 17.4. The break-even point
#
# When few texts belong to a topic, calling them all negative gives a small error. So text
# classifiers are often scored in another way. Call a text positive if its score passes a threshold.
# The *precision* is the share of the texts called positive that truly are. The *recall* is the
# share of the truly positive texts that are called so. Lowering the threshold raises the recall,
# and tends to lower the precision.
#
# Return their common value at the threshold where they are equal, the **break-even point**. (Ignore
# thresholds at which both are 0, unless there is no other.) The scores are distinct, and `y` is
# $\pm 1$.


# %%
def break_even(scores: Array, y: Array) -> float:
    # solution
    n_positive = np.sum(y > 0)
    called = np.argsort(-scores)[:n_positive]
    return np.mean(y[called] > 0)


# %%
check("17.4", break_even, seed)

# %% [markdown]
# **Worked answer 17.4.** The two shares have the same numerator. So they are equal when their
# denominators are: when we call as many texts positive as truly are. No search is needed. Notice
# that this threshold uses the true class share. The measure judges only the ranking, and forgives
# a badly placed boundary. Bear that in mind when you compare it with the chapter's error rates.

# %% [markdown]
# ## Exercise 17.5. A corpus on which LSA fails
#
# Return the counts of 40 texts, over at most 50 words, and their labels $\pm 1$. The first 20 texts
# are for training and the others for testing, and each half must have ten texts of each class.
# `SVM(C=100, kernel="linear")` must make no mistake on the TF-IDF vectors. After LSA with $r = 2$,
# fitted to all 40 texts, it must get at least 40% wrong.
#
# **Explain:** what do your two leading directions describe? Name a real task that is like this.


# %%
def misleading_corpus() -> tuple[Array, Array]:
    # solution
    topic, label = np.arange(40) % 2, np.arange(40) // 2 % 2
    topic_words = np.repeat(np.eye(2)[topic], 5, axis=1)
    return np.hstack([topic_words, np.eye(2)[label]]), 2 * label - 1


# %%
check("17.5", misleading_corpus, seed)

# %% [markdown]
# **Answer 17.5.** Give each text five words from one of two topics, and one word for its class,
# with the class independent of the topic. The class word separates the texts perfectly. But the
# topic words co-occur, and carry most of the length. The first direction is what all the texts have
# in common, and the second is the difference between the topics. The class comes only third, and is
# thrown away. Sentiment is like this: reviews cluster by product, and a single word such as "not"
# may decide the label. LSA keeps what is prominent, and cannot know what we shall ask.

# %% [markdown]
# ## Exercise 17.6. Topic words give a wide margin
#
# *On paper.* Each text has at most $s$ distinct words, and at least one. Its vector has equal
# entries at those words and zeros elsewhere, and has length 1. There are $k$ topic words for each
# of two classes. Every text contains a topic word of its own class, and none of the other's.
#
# 1. Prove that some hyperplane separates the classes with a geometric margin of at least
#    $1 / \sqrt{2ks}$.
# 2. What does this say about the squared ratio of radius to margin? What happens to it when the
#    vocabulary grows from a thousand words to a million?

# %% [markdown]
# **Answer 17.6.** *Part 1.* Let $w$ be $+1$ at the positive class's topic words, $-1$ at the
# negative class's, and 0 elsewhere, and let $b = 0$. Then $\lVert w \rVert = \sqrt{2k}$. A text
# with $m \le s$ words has the entries $1 / \sqrt{m} \ge 1 / \sqrt{s}$. At least one of them meets a
# weight of its own sign, and none meets one of the other sign. So $y \, w^\top x \ge 1 / \sqrt{s}$.
# Divide by $\lVert w \rVert$ to get the distance from the hyperplane.
#
# *Part 2.* The radius is 1, so the squared ratio is at most $2ks$, and the SVM's margin is at least
# as wide as this one. The size of the vocabulary does not appear. A bound by the number of
# dimensions would grow a thousandfold, and the margin bound stays as it is.

# %% [markdown]
# ## Exercise 17.7. No chain, no help
#
# *On paper.* Take a linear TSVM with no intercept and no balance constraint. It minimises
# $\tfrac12 \lVert w \rVert^2$, plus $C$ times the labelled texts' hinge losses, plus $C^\ast$ times
# the sum of $H(\lvert w^\top x_j \rvert)$ over the unlabelled texts. Let $B$ be a set of unlabelled
# texts that shares no word with any text outside $B$.
#
# 1. Prove that for every global minimum there is another, which has the opposite decision values on
#    $B$ and the same on all the other texts.
# 2. What does this mean for the chapter's six texts, if "lost stolen" is removed? Could a sentence
#    embedding do better?

# %% [markdown]
# **Answer 17.7.** *Part 1.* Change the sign of $w$ at every word that occurs in $B$. The norm of
# $w$ stays the same. A text outside $B$ has none of those words, so its decision value and its loss
# stay the same. A text in $B$ has only those words, so its decision value changes sign. It is
# unlabelled, and its loss depends only on the absolute value. So the objective has not changed.
#
# *Part 2.* "Stolen wallet" is then such a set $B$, and the objective cannot prefer either label for
# it. Co-occurrence carries a label only along a chain of shared words. A balance constraint could
# break the tie, but by counting, and not by anything in the text. An embedding can do better,
# because it brings links from other corpora, in which wallets and cards are lost together.
