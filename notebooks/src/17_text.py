# %% [markdown]
# # 17. Text
#
# **A bank has thousands of customers' questions, and a few dozen that someone has sorted by topic.
# How does a question become a vector, and what can the unsorted ones teach us?**
#
# Text is where the TSVM made its name. In 1999 Joachims used it to classify documents from a few
# labels, and he gave a reason why it should work: words come in company, and the unlabelled
# documents show which words keep company with which.
#
# We first rebuild that argument, and test it. Then we meet two other ways to use the same fact.
# Latent semantic analysis puts it into the features, before any label is seen. A sentence model has
# learned it beforehand, from far more text than we shall ever have. At the end we ask what is left
# for the TSVM to do, and find a case in which the answer is "harm".
#
# **Objectives.** After this chapter you should be able to
#
# - turn texts into TF-IDF vectors, and say why a linear SVM suits them;
# - explain how co-occurrence lets a TSVM give weight to a word that no labelled text contains;
# - derive latent semantic analysis from the singular value decomposition;
# - say what a sentence embedding adds, and when it fails;
# - tell a gain that is due to the features from one that is due to the classifier.
#
# **Prerequisites.** Logistic regression from [chapter 2](02_soft_margin.ipynb), the margin bound
# from [chapter 15](15_learning_theory.ipynb), label switching from
# [chapter 7](07_tsvm_methods.ipynb), principal components from
# [chapter 13](13_svm_relatives.ipynb), and the default TSVM from
# [chapter 8](08_learning_the_kernel.ipynb).
#
# **Time.** About two hours to read. The sheet takes two hours.

# %% tags=["parameters"]
text_model = "auto"  # a sentence model's name or folder; auto is the usual one, and tfidf is none
preset = "quick"  # one of: quick, full (the outputs shown are from full; quick is rougher)
seed = 0
output_dir = ""  # folder for result tables; empty writes none

# %%
import codecs
import os
import re
import textwrap
from itertools import combinations
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from tsvm_lib import SVM, TSVM, datasets, hide_labels, plots
from tsvm_lib.experiments import LabeledOnly, paired_differences, save_tables
from tsvm_lib.plots import results as report
from tsvm_lib.text import TextEncoder, encoder, tfidf
from tsvm_lib.text.sentence_model import DEFAULT_MODEL, SentenceModel

plots.use_style()
Array = np.ndarray
rng = np.random.default_rng(seed)

n_intents, n_pairs, n_draws, n_many_texts, n_many_draws = {
    "quick": (6, 15, 2, 1000, 2),
    "full": (12, 100, 10, 4000, 5),
}[preset]


def say(*sentences: str) -> None:
    print(*(textwrap.fill(sentence, 88) for sentence in sentences), sep="\n")


# %% [markdown]
# ## From a text to a vector
#
# Our data are 4,000 questions to an online bank. Each has one of 77 **intents**, which says what
# the customer wants. A collection of texts is called a **corpus**. For most of the chapter a
# problem is the corpus of a few intents, drawn at random, with three labels an intent on average.

# %%
bank = datasets.load("banking77")
questions = np.array(bank.X, dtype=object)


def draw_corpus(count: int) -> tuple[list[str], Array]:
    """All the questions of some random intents, and their classes."""
    rows = np.isin(bank.y, rng.choice(len(bank.classes), count, replace=False))
    return questions[rows].tolist(), bank.y[rows]


corpora = [draw_corpus(n_intents) for _ in range(n_draws)]
partials = [hide_labels(y, 3 * n_intents, rng) for _, y in corpora]
texts, intents = corpora[0]
for text, intent in zip(texts[:5], intents, strict=False):
    say(f"{bank.classes[intent]}: {text}")

# %% [markdown]
# The simplest vector counts words. List the **vocabulary**, the $d$ distinct words of the corpus,
# and let $c_{it}$ be the number of times that text $i$ contains word $t$. This is the **bag of
# words**. It forgets their order, so "from savings to my card" equals "from my card to savings".
# For telling a topic, that loses surprisingly little.
#
# Raw counts have two faults. The commonest words, such as "my" and "the", dominate every dot
# product, and say least about the topic. And a long text has a long vector, although it is no more
# about its topic than a short one.

# %% [markdown] slide="TF-IDF"
# To cure the first, we weight each word by how surprising it is. If $n_t$ of the $n$ texts contain
# word $t$, then finding it in a text carries the information $\log(n / n_t)$. That is the **inverse
# document frequency**. To cure the second, we scale each vector to length 1. The result is
# **TF-IDF**, term frequency times inverse document frequency:
#
# $$
# \begin{gathered}
# \mathrm{idf}_t = 1 + \ln \frac{1 + n}{1 + n_t}, \\
# x_{it} \propto c_{it} \, \mathrm{idf}_t, \qquad \lVert x_i \rVert = 1 .
# \end{gathered}
# $$

# %% [markdown]
# There are many variants, and this is scikit-learn's. The ones in the fraction act like one more
# text that holds every word, and the one in front keeps a word that is in all the texts from
# vanishing. As the vectors have length 1, the linear kernel $x^\top x'$ is the cosine of their
# angle, the **cosine similarity**. It is 0 for texts that share no word.

# %%
split = [re.findall(r"\w\w+", text.lower()) for text in texts]  # words of two letters or more
vocabulary = np.unique(np.concatenate(split))
counts = np.array([pd.Series(words).value_counts().reindex(vocabulary) for words in split])
counts = np.nan_to_num(counts)
n_containing = (counts > 0).sum(axis=0)
idf = 1 + np.log((1 + len(texts)) / (1 + n_containing))
X = counts * idf
X /= np.linalg.norm(X, axis=1, keepdims=True)
assert np.allclose(X, TfidfVectorizer().fit_transform(texts).toarray())

say(f"{len(X)} texts, {len(vocabulary)} words; {np.mean(X > 0):.1%} of the entries are not zero.")
first = {"count": counts[0], "texts": n_containing, "idf": idf, "TF-IDF": X[0]}
pd.DataFrame(first, vocabulary).query("count > 0").sort_values("TF-IDF").tail(12).round(2)

# %% [markdown]
# The table lists the largest entries of the first question. Rare words get the most weight. Nearly
# all the entries of the matrix are zero, so from now on we store it as a **sparse matrix**, which
# lists only the others. We do not standardise its columns. That would fill in the zeros, and would
# blow up every misprint into a large feature.
#
# ## Why a linear SVM suits text
#
# There are about as many words as texts, and far more words than labels. With so many dimensions
# the labelled vectors are nearly always linearly independent, and then *any* labelling of them can
# be separated: the equations $w^\top x_i = y_i$ have a solution. So we need no kernel to make room.
# What we need is a way to choose among all the separating hyperplanes, and the margin is one.
#
# The margin bound of chapter 15 depends on the radius of the data over the margin, and not on the
# dimension. Here the radius is 1. If each topic has some words of its own, the margin is wide,
# however many other words there are, as you will prove on the sheet. Training is cheap too, as a
# dot product costs only as much as a text has words.
#
# But a few labels run into a limit that no supervised method can pass. The SVM's weight vector is
# $w = \sum_i \alpha_i y_i x_i$, a sum over the labelled texts. So **a word that is in no labelled
# text has the weight zero**. How much does that leave out?

# %% jupyter={"source_hidden": true} slide="Most words are rare, so few labels miss them"
figure, (left, right) = plots.panels(2, size=(4.1, 3.2))
ranked = np.argsort(-n_containing, kind="stable")
left.loglog(np.arange(1, len(ranked) + 1), n_containing[ranked], color=plots.PALETTE[0])
for rank in (1, 10, 30, 80):
    point = (rank, n_containing[ranked[rank - 1]])
    left.plot(*point, "o", color=plots.INK, ms=4)
    left.annotate(vocabulary[ranked[rank - 1]], point, (4, 4), textcoords="offset points")
left.set(xlabel="rank of the word", ylabel="texts that contain it", title="Most words are rare")
left.margins(y=0.12)

budgets, unseen = np.geomspace(4, len(X) / 3, 12).astype(int), []
for budget in budgets:
    samples = [np.split(rng.permutation(len(X)), [budget]) for _ in range(10)]
    is_new = np.array([~counts[labelled].any(axis=0) for labelled, _ in samples])
    squares = np.array([np.mean(X[others] ** 2, axis=0) for _, others in samples])
    unseen.append([100 * is_new.mean(), 100 * np.mean(np.sum(is_new * squares, axis=1))])
names = ["of the vocabulary", "of a text's squared length"]
for share, name, colour in zip(np.transpose(unseen), names, plots.PALETTE[1:], strict=False):
    right.semilogx(budgets, share, color=colour, label=name)
right.set(xlabel="labelled texts", ylabel="share (%)", ylim=(0, 100))
right.set_title("Words in no labelled text")
right.legend(loc="lower left", fontsize=9)
plt.show()

# %% [markdown]
# A word's frequency falls roughly as a power of its rank, which is known as **Zipf's law**. So
# there is a long tail of rare words, and they are the very ones that TF-IDF weights most. With a
# few dozen labels, the SVM is blind to most of the vocabulary, and to a large part of each text.
#
# ## Why transduction suits text
#
# Words of one topic tend to occur in the same texts. This is **co-occurrence**, and it can be seen
# without a label. We built a corpus of six texts to show how a TSVM uses it. Only the first and the
# last have labels.
#
# | Text | Label |
# | --- | --- |
# | card lost | $+1$ |
# | lost stolen | |
# | stolen wallet | |
# | dollar euro | |
# | euro rate | |
# | rate exchange | $-1$ |
#
# "Stolen wallet" shares no word with a labelled text, so the SVM can say nothing about it. But you
# can, by following the chain from "lost" through "stolen". The TSVM does the same, by looking for
# the labelling with the widest margin. There are only six balanced labellings, so we try them all.

# %%
tiny = ["card lost", "lost stolen", "stolen wallet", "dollar euro", "euro rate", "rate exchange"]
tiny_words = list(dict.fromkeys(" ".join(tiny).split()))
T = normalize(CountVectorizer(vocabulary=tiny_words).transform(tiny).toarray())

normals = {}
for positives in combinations(range(1, 5), 2):
    labelling = np.where(np.isin(range(6), [0, *positives]), 1, -1)
    machine = SVM(C=1000, kernel="linear").fit(T, labelling)
    normals[" + ".join(tiny[j] for j in positives)] = machine.coef_.ravel()
margins = pd.Series({name: 1 / np.linalg.norm(w) for name, w in normals.items()}, name="margin")
margins.rename_axis("pseudo-labelled positive").to_frame().round(2)

# %% jupyter={"source_hidden": true} slide="The TSVM gives weight to words that no label mentions"
supervised = SVM(C=1000, kernel="linear").fit(T[[0, 5]], [1, -1]).coef_.ravel()
figure, ax = plots.panels(size=(7.5, 2.9))
bars = [("SVM", "SVM", supervised), ("TSVM", "switching", normals[margins.idxmax()])]
for shift, (name, family, w) in zip([-0.2, 0.2], bars, strict=True):
    ax.bar(np.arange(len(w)) + shift, w, 0.4, color=plots.model_colour(family), label=name)
ax.axhline(0, color=plots.INK, lw=0.8)
ax.set_xticks(range(len(tiny_words)), tiny_words)
ax.set_ylabel("weight of the word")
ax.legend()
plt.show()

# %% [markdown]
# The natural labelling has the widest margin. To see why, suppose that two texts share a word and
# have the same label. Then one weight serves both. If their labels differ, the shared word helps
# one and hinders the other, so their other words need larger weights, and $\lVert w \rVert$ grows.
# A wide margin thus means that texts which share words share labels. It is the cluster assumption,
# in the language of text. As a result "stolen", "wallet", "dollar" and "euro" all get weights of
# the right sign.
#
# ### The classic TSVM on real questions
#
# Joachims's method is label switching with a linear kernel on TF-IDF. We try it on random pairs of
# intents. Beside the SVM we put logistic regression, the usual first choice for text. We give it a
# weak penalty and equal total weight for each class, which suits few labels.

# %%
logistic = LabeledOnly(LogisticRegression(C=100, class_weight="balanced", max_iter=1000))


def error_of(model: Any, X: Any, partial: Array, y: Array) -> float:
    """The error on the unlabelled texts."""
    return np.mean((model.fit(X, partial).predict(X) != y)[np.isnan(partial)])


classic = {
    "SVM": LabeledOnly(SVM(C=10, kernel="linear")),
    "logistic regression": logistic,
    "switching": TSVM("switching", "linear", C=10),
}
records = []
for draw in range(n_pairs):
    pair, y = draw_corpus(2)
    words = TfidfVectorizer().fit_transform(pair)
    for n_labels in (2, 4, 8, 16):
        partial = hide_labels(y, n_labels, [seed, draw], min_per_class=1)
        known, is_first = ~np.isnan(partial), y == y.min()
        off = abs(is_first[known].mean() - is_first[~known].mean())  # only to explain the results
        for name, model in classic.items():
            records.append((draw, n_labels, off, name, error_of(model, words, partial, y)))
pairs = pd.DataFrame(records, columns=["draw", "n_labels", "off", "model", "error"])

# %% jupyter={"source_hidden": true} slide="The classic TSVM on pairs of intents"
figure, (left, right) = plots.panels(2, size=(4.1, 3.7))
report.errors(left, pairs, "n_labels", "labels").set(ylim=(0, None), title="Mean error")
switched = pairs[pairs["model"] == "switching"]
colour = plots.model_colour("switching")
right.scatter(100 * switched["off"], 100 * switched["error"], s=10, color=colour, alpha=0.5, lw=0)
right.axline((0, 0), slope=1, color=plots.INK, ls="--", lw=1)
right.set(xlabel="error of the class prior (points)", ylabel="error (%)")
right.set_title("Each run of label switching")
plots.legend(figure)
plt.show()

# %% [markdown]
# With very few labels the TSVM removes a large part of the supervised error, as Joachims found. But
# its curve is flatter than the others, and they soon overtake it. (The SVM and logistic regression
# can hardly be told apart.)
#
# The right panel says why. The balance constraint takes the class shares from the labels, and so
# few labels give them badly. If the share is out by 20 points, then about 20% of the pseudo-labels
# must be wrong. That is the dashed line, and most runs lie close to it. In those, the TSVM has
# ranked the texts almost perfectly, and is told to cut the ranking in the wrong place. A run can
# fall below the line because we score $f$, which overrules some pseudo-labels. If you know the
# shares, pass them as `class_prior`.
#
# It is also why four labels can be worse than two. Two labels are always one of each class, but
# four are often three against one. That misleads the prior, and the intercept of the supervised
# models.
#
# ## Latent semantic analysis
#
# The TSVM uses co-occurrence while it trains. We can also use it beforehand, to make better
# features for any classifier. Let $X$ be the $n \times d$ matrix of all the TF-IDF vectors,
# labelled or not. The entry $(t, t')$ of $X^\top X$ is large if the words $t$ and $t'$ often occur
# together. So a leading eigenvector of $X^\top X$ is a weighted set of words that go together,
# something like a topic.

# %% [markdown] slide="Latent semantic analysis"
# The **singular value decomposition** $X = U \Sigma V^\top$ finds these eigenvectors. The columns
# of $U$ are orthonormal, and so are those of $V$, and $\Sigma$ is diagonal, with falling entries.
# Hence $X^\top X = V \Sigma^2 V^\top$. **Latent semantic analysis** (LSA) keeps the first $r$
# columns $V_r$ of $V$, and describes a text by its components along them:
#
# $$
# \begin{gathered}
# z = V_r^\top x, \\
# z^\top z' = \sum_{t, t'} x_t \, (V_r V_r^\top)_{t t'} \, x'_{t'} .
# \end{gathered}
# $$

# %% [markdown]
# Compare the second line with $x^\top x' = \sum_t x_t x'_t$, where a word matches only itself. Now
# word $t$ also matches word $t'$, as far as their rows of $V_r$ point the same way. Two texts can
# be alike without sharing a word. This is principal component analysis without the centring, which
# would destroy the sparsity. Afterwards we scale $z$ to length 1.
#
# Here is LSA by hand. To look at the words' rows, we also run it on all 4,000 questions, and list
# the nearest neighbours of a few words, by cosine.

# %%
V = np.linalg.svd(X, full_matrices=False).Vh.T
by_hand = X @ V[:, :20]
by_library = TruncatedSVD(20, algorithm="arpack", random_state=0).fit_transform(X)
assert np.allclose(by_hand @ by_hand.T, by_library @ by_library.T)  # each column's sign is free

vectoriser = TfidfVectorizer(min_df=10)  # the words of ten questions or more
analysis = TruncatedSVD(100, random_state=0).fit(vectoriser.fit_transform(questions))
word_rows = pd.DataFrame(normalize(analysis.components_.T), vectoriser.get_feature_names_out())
for word in ["stolen", "rate", "pin", "google", "identity", "twice"]:
    cosines = (word_rows @ word_rows.loc[word]).drop(word)
    print(f"{word:>8}:", ", ".join(cosines.nlargest(5).index))

# %% [markdown]
# Nobody told the method what these words mean. It has found words of the same topic, though not
# always synonyms, and among them some chance companions.
#
# How many directions should we keep? We try logistic regression on the first $r$ of them. It is a
# supervised classifier, so whatever it gains from the unlabelled texts comes through the features.

# %%
records = []
for draw, ((corpus, y), partial) in enumerate(zip(corpora, partials, strict=True)):
    words = TfidfVectorizer().fit_transform(corpus).toarray()
    Z = words @ np.linalg.svd(words, full_matrices=False).Vh.T
    records.append((draw, 0, error_of(logistic, words, partial, y)))  # 0 stands for no LSA
    for r in (3, 6, 12, 25, 50, 100, 200):
        records.append((draw, r, error_of(logistic, normalize(Z[:, :r]), partial, y)))
ranks = pd.DataFrame(records, columns=["draw", "r", "error"])

# %% jupyter={"source_hidden": true} slide="How many directions to keep"
figure, ax = plots.panels(size=(7.2, 3.2))
on_lsa = ranks[ranks["r"] > 0].assign(model="logistic regression, on LSA")
report.errors(ax, on_lsa, "r", "directions kept, $r$")
ax.set_xticks(range(on_lsa["r"].nunique()), on_lsa["r"].unique())
plain = 100 * ranks.loc[ranks["r"] == 0, "error"].mean()
ax.axhline(plain, color=plots.model_colour("logistic regression"), ls="--", label="on the words")
ax.set_ylim(bottom=0)
ax.legend(loc="lower right")
plt.show()

# %% [markdown]
# With too few directions, different intents fall together. With very many, we are back at the
# words: if we keep them all, we have only rotated the vectors, and no dot product has changed. The
# gain comes from what is *thrown away*, and is largest when $r$ is a small multiple of the number
# of classes.
#
# The library's `TextEncoder` makes one more change. Its terms are not words, but all the pieces of
# three to five characters within a word, the **character $n$-grams**. So "refund", "refunded" and
# "refnud" share terms, in the manner of [chapter 12](12_strings_and_graphs.ipynb)'s spectrum
# kernel. As it cannot know the number of classes, it keeps a few hundred directions. The default
# TSVM can narrow them further, since kernels on the leading components are among its candidates.
#
# ## Sentence embeddings
#
# A few hundred questions can teach only so much about English. A **sentence model** is a neural
# network that has been trained beforehand, on a very large number of pairs of texts that belong
# together, such as a question and its answer. It has learned to give the two texts of a pair
# vectors with a large cosine, and unrelated texts a small one. Its vector for a text is called a
# **sentence embedding**. For us it is simply a fixed feature map $\phi$, and we train nothing in
# it. To reuse what was learned on other data in this way is **transfer learning**.
#
# We use all-MiniLM-L6-v2, a small model for English. It needs `pip install "tsvm_lib[text]"`, and
# a download of 90 MB the first time. After that it runs on your own machine. Without it the chapter
# still runs, and the next cell says what is then left out.

# %%
choice = os.environ.get(encoder.VARIABLE) or DEFAULT_MODEL if text_model == "auto" else text_model
sentence_model, reason = None, "The text model is set to tfidf"
if choice != "tfidf":
    try:
        sentence_model = SentenceModel(choice)
    except ValueError as problem:
        reason = str(problem)

if sentence_model:
    say(f"The sentence model gives each text {sentence_model.width} numbers.")
else:
    say(
        f"{reason}.",
        "So this run leaves out the features `embedding` and `both` from every table and figure "
        "below. The prose describes a run that has them.",
    )

# %%
examples = [
    ("My card was stolen", "Someone took my wallet"),
    ("I want a refund", "Can I get my money back?"),
    ("My card was stolen", "My card was delivered"),
    ("Move money from savings to my card", "Move money from my card to savings"),
]
maps = {"words": TfidfVectorizer().fit(questions).transform}
if sentence_model:
    maps["embedding"] = sentence_model.embed
cosines = {name: [(phi([a]) @ phi([b]).T)[0, 0] for a, b in examples] for name, phi in maps.items()}
pd.DataFrame(cosines, pd.MultiIndex.from_tuples(examples)).round(2)

# %% [markdown]
# The first two pairs mean much the same and share almost no word. TF-IDF sees nothing, and the
# embedding sees the likeness. But it is no oracle. It finds the third pair alike as well, and it
# can hardly tell the two texts of the last pair apart, although they ask for opposite things. It
# mainly knows what a text is *about*.
#
# Nor does it know your firm's product codes and jargon, which TF-IDF picks up from the corpus. So
# `TextEncoder` uses both. It sets the two vectors side by side, the second scaled by a factor
# $\beta$. The dot product is then a sum of two kernels, $k_\text{embedding} + \beta^2
# k_\text{LSA}$.


# %%
def features(texts: list[str]) -> dict[str, Any]:
    """Each way to turn the texts into vectors. None of them sees a label."""
    found = {
        "words": TfidfVectorizer().fit_transform(texts),
        "pieces, LSA": TextEncoder("tfidf").fit_transform(texts),
    }
    if sentence_model:
        lsa = tfidf.LatentSemantics(encoder.DIMENSIONS_BESIDE).fit(texts).transform(texts)
        found["embedding"] = sentence_model.embed(texts)
        found["both"] = np.hstack([found["embedding"], encoder.WEIGHT_BESIDE * lsa])
    return found


if sentence_model:
    library = TextEncoder(choice).fit(texts)
    if library.sentence_model_:  # a model for another language would be refused
        assert np.allclose(features(texts)["both"], library.transform(texts))
        say(f"With beta = {encoder.WEIGHT_BESIDE}, `both` is what the library computes.")

# %% [markdown]
# ## Features or classifier?
#
# We now have four kinds of features. On each we compare logistic regression with the default TSVM.
# As in chapter 8, we also run the default with $C^\ast = 0$, which keeps its learned kernel and
# switches off its transductive loop.

# %%
MODELS = {
    "logistic regression": logistic,
    "default TSVM": TSVM(),
    "default TSVM, no loop": TSVM(C_star=0),
}
records, few_kernels = [], []
for draw, ((corpus, y), partial) in enumerate(zip(corpora, partials, strict=True)):
    for kind, vectors in features(corpus).items():
        for name, model in MODELS.items():
            records.append((draw, kind, name, error_of(model, vectors, partial, y)))
        if kind == "words":
            few_kernels.append(MODELS["default TSVM"].kernel_weights_)
results = pd.DataFrame(records, columns=["draw", "features", "model", "error"])


# %% jupyter={"source_hidden": true} slide="Features and classifiers, with few intents"
def draw_bars(ax: plt.Axes, results: pd.DataFrame, by: str) -> None:
    """Mean errors, with one standard error."""
    order = [list(MODELS)[i] for i in (0, 2, 1)]
    for shift, name in zip([-0.27, 0, 0.27], order, strict=True):
        rows = results[results["model"] == name]
        error = (100 * rows["error"]).groupby(rows[by], sort=False).agg(["mean", "sem"])
        colour = plots.model_style(name, list(MODELS))["color"]
        across = np.arange(len(error)) + shift
        bars = ax.bar(across, error["mean"], 0.27, yerr=error["sem"], color=colour, label=name)
        ax.bar_label(bars, fmt="%.1f", fontsize=9, padding=2)
    ax.set_xticks(range(len(error)), error.index)
    ax.set(ylabel="error (%)")
    ax.margins(y=0.1)


def changes(results: pd.DataFrame, by: str) -> pd.DataFrame:
    """The default TSVM's error less each rival's, in points, with 95% intervals."""
    table = {}
    for rival in ("logistic regression", "default TSVM, no loop"):
        found = paired_differences(results, rival, [by]).query("model == 'default TSVM'")
        table[f"against {rival}"] = {
            row[by]: "{:+z.1f} ({:+z.1f} to {:+z.1f})".format(
                *100 * row[["difference", "low", "high"]]
            )
            for _, row in found.iterrows()
        }
    return pd.DataFrame(table).rename_axis(columns="the default's change in error")


figure, ax = plots.panels(size=(8, 3.7))
draw_bars(ax, results, "features")
ax.set_title(f"{n_intents} intents, {3 * n_intents} labels")
plots.legend(figure)
plt.show()
changes(results, "features")

# %% [markdown]
# Read the figure in two directions. Across the groups, the embedding is by far the largest gain:
# logistic regression on it beats every method on TF-IDF. Adding LSA to it changes little here,
# since these questions are everyday English, with little jargon.
#
# Within a group, the default TSVM beats logistic regression, on every kind of features. But it does
# about as well without its loop. The gain comes from the kernel that it learns from the unlabelled
# texts, mostly from a neighbour graph. That is co-occurrence once more, since an edge joins texts
# that share words.
#
# ## Where the TSVM loses
#
# So far the intents were few, and being drawn at random, mostly far apart. The bank's real problem
# has all 77, and many are close, such as `pending_transfer`, `failed_transfer` and
# `declined_transfer`. We run it on the TF-IDF of the words, with a few labels an intent. To explain
# the result, we also measure how well the classes form clusters: the share of the texts whose
# nearest neighbour has the same intent.


# %%
def agreement(X: Any, y: Array) -> float:
    """The share of the texts whose nearest other text is of their class."""
    cosine = X @ X.T
    cosine = cosine if isinstance(cosine, np.ndarray) else cosine.toarray()
    np.fill_diagonal(cosine, -1)
    return np.mean(y[cosine.argmax(axis=1)] == y)


everything, y_all = bank.X[:n_many_texts], bank.y[:n_many_texts]
words = TfidfVectorizer().fit_transform(everything)
n_labels = {"quick": 2, "full": 5}[preset] * len(bank.classes)
records, many_kernels = [], []
for draw in range(n_many_draws):
    partial = hide_labels(y_all, n_labels, rng)
    for name, model in MODELS.items():
        records.append((draw, "77 intents", name, error_of(model, words, partial, y_all)))
    many_kernels.append(MODELS["default TSVM"].kernel_weights_)
many = pd.DataFrame(records, columns=["draw", "problem", "model", "error"])

few_agree = np.mean([agreement(TfidfVectorizer().fit_transform(c), y) for c, y in corpora])
say(
    f"A text's nearest neighbour has its intent in {few_agree:.0%} of cases among {n_intents} "
    f"intents, and in {agreement(words, y_all):.0%} among all 77."
)
for count, kernels in [(n_intents, few_kernels), (77, many_kernels)]:
    weights = pd.DataFrame(kernels).fillna(0).mean().nlargest(3)
    listing = "; ".join(f"{name} {weight:.2f}" for name, weight in weights.items() if weight > 0.01)
    say(f"Mean weights of the default's main kernels, with {count} intents: {listing}.")

# %% jupyter={"source_hidden": true} slide="With all the intents, the TSVM loses"
few = results[results["features"] == "words"].assign(problem=f"{n_intents} intents")
both_sizes = pd.concat([few, many])
figure, ax = plots.panels(size=(7.2, 3.5))
draw_bars(ax, both_sizes, "problem")
ax.set_title("On the TF-IDF of the words")
plots.legend(figure)
plt.show()
changes(both_sizes, "problem")

# %% [markdown]
# The order is reversed. The default is now a few points *behind* logistic regression, and its loop
# makes it worse. (The quick preset is too small to show this clearly.)
#
# The cluster assumption holds less well. Close intents differ by a word or two, so far more of a
# graph's edges join different classes. The search therefore falls back on the linear kernel, and
# the earlier gain is gone. The loop then starts from pseudo-labels of which many are wrong. The
# likely reason for its loss is confirmation bias: with no gap between close intents to correct the
# mistakes, it trains on them. Its safeguards limit the harm, but do not prevent it. With many close
# classes, spend your effort on better features and on more labels.
#
# ## A language that the model does not know
#
# An embedding is only as good as the match between your texts and those that the model was trained
# on. To see a mismatch with everything else held fixed, we make a language of our own, by moving
# each letter 13 places along the alphabet. "My card" becomes "Zl pneq". Nothing is lost, since the
# cipher can be undone. We classify with logistic regression, on one corpus with ten draws of the
# labels.

# %%
ciphered = [codecs.encode(text, "rot13") for text in texts]
draws = [hide_labels(intents, 3 * n_intents, rng) for _ in range(10)]
cipher = pd.DataFrame(
    {
        language: {
            kind: 100 * np.mean([error_of(logistic, vectors, labels, intents) for labels in draws])
            for kind, vectors in features(corpus).items()
        }
        for language, corpus in {"English": texts, "cipher": ciphered}.items()
    }
).rename_axis(columns="error (%)")
if sentence_model:
    say(
        f"The model knows {sentence_model.known_share(texts):.0%} of the English words and "
        f"{sentence_model.known_share(ciphered):.0%} of the ciphered ones. `TextEncoder` asks for "
        f"{encoder.MIN_KNOWN_SHARE:.0%}."
    )
cipher.round(1)

# %% [markdown]
# TF-IDF does not notice. The cipher merely renames its columns, which changes no dot product. (LSA
# may move a little, as the library finds its directions by a randomised approximation.) The
# embedding goes from best to worst. It still does better than chance, because equal words are
# spelt out in equal fragments, but its knowledge of meaning is gone. And it gives no warning: the
# vectors look as they always do.
#
# So `TextEncoder` first counts how many of the words are in the model's own vocabulary. If too few
# are, it says so, and uses TF-IDF alone. For another language, name a model that knows it in
# `--text-model`. All this happens for any column of free text in the loop of
# [chapter 14](14_your_own_data.ipynb):
#
# ```
# tsvm label questions.csv --target intent --out round1.csv
# ```
#
# ## Summary
#
# - TF-IDF weights each word's count by its rarity, and scales the text to length 1. The vectors are
#   sparse and nearly always separable, which suits a linear SVM.
# - A supervised linear classifier gives no weight to a word that is in no labelled text. With few
#   labels, that is most words.
# - Co-occurrence links those words to the labelled ones. A TSVM uses it through the margin, LSA
#   through the leading singular vectors, and a sentence model has learned it from other texts.
# - The classic TSVM is only as good as its class prior.
# - Unlabelled texts help when the classes are the corpus's main clusters. Among many close classes
#   they can do harm. Always run logistic regression on the same features.
# - Where a pretrained model knows the language, the features matter more than the classifier.
#   Where it does not, TF-IDF is the safer choice.
#
# ## This run

# %% jupyter={"source_hidden": true}
on_pairs = 100 * pairs.groupby(["n_labels", "model"])["error"].mean()
means = 100 * results.groupby(["features", "model"], sort=False)["error"].mean().unstack()
on_many = 100 * many.groupby("model")["error"].mean()
listed = "; ".join(
    f"{row['logistic regression']:.1f}% and {row['default TSVM']:.1f}% on `{kind}`"
    for kind, row in means.iterrows()
)
in_cipher = "There was no sentence model, so the embeddings were left out."
if sentence_model:
    in_cipher = "The cipher took the error on the embedding from {:.1f}% to {:.1f}%.".format(
        *cipher.loc["embedding"]
    )
Markdown(f"""
These figures are from the `{preset}` preset.

- **Pairs of intents** ({n_pairs} draws). With 2 labels, label switching had an error of
  {on_pairs[2, "switching"]:.1f}%, and the SVM {on_pairs[2, "SVM"]:.1f}%. With 16 labels they had
  {on_pairs[16, "switching"]:.1f}% and {on_pairs[16, "SVM"]:.1f}%.
- **{n_intents} intents** ({n_draws} draws). Logistic regression and the default TSVM had errors of
  {listed}.
- **All 77 intents** ({n_many_draws} draws, on `words`). Logistic regression had
  {on_many["logistic regression"]:.1f}%, the default without its loop
  {on_many["default TSVM, no loop"]:.1f}%, and the default {on_many["default TSVM"]:.1f}%.
- **The sentence model.** {in_cipher}
""")

# %%
save_tables(
    output_dir,
    results=results.assign(seed=seed),
    pairs=pairs,
    ranks=ranks,
    many_intents=many,
    cipher=cipher.reset_index(names="features"),
)

# %% [markdown]
# ## Exercises
#
# [Sheet 17](../exercises/17_text.ipynb) has you work out a TF-IDF vector by hand, encode later
# texts, do LSA with kernels alone, score a ranking, and build a corpus on which LSA fails. You also
# prove that a few topic words give a wide margin, and that a TSVM needs a chain of shared words. It
# needs no sentence model.
#
# ## Further reading
#
# - T. Joachims, "Text categorization with support vector machines: learning with many relevant
#   features", *ECML*, 1998.
# - T. Joachims, "Transductive inference for text classification using support vector machines",
#   *ICML*, 1999. The argument from co-occurrence.
# - C. Manning, P. Raghavan and H. Schütze, *Introduction to Information Retrieval*, Cambridge
#   University Press, 2008. TF-IDF and its variants.
# - S. Deerwester, S. Dumais, G. Furnas, T. Landauer and R. Harshman, "Indexing by latent semantic
#   analysis", *Journal of the American Society for Information Science* 41, 1990.
# - N. Reimers and I. Gurevych, "Sentence-BERT: sentence embeddings using Siamese BERT-networks",
#   *EMNLP*, 2019.
# - I. Casanueva, T. Temčinas, D. Gerz, M. Henderson and I. Vulić, "Efficient intent detection with
#   dual sentence encoders", *2nd Workshop on NLP for Conversational AI*, 2020. Our questions are a
#   sample of their Banking77, which PolyAI offers under CC BY 4.0.
#
# This is the last chapter. The [syllabus](../docs/syllabus.md) lists them all.
