MISTAKES = [
    ("17.1", "np.linalg.norm(weighted)", "weighted.sum()", "length 1"),
    ("17.1", "np.log(", "np.log10(", "natural logarithm"),
    ("17.2", "(earlier > 0).sum", "earlier.sum", "Count the earlier texts"),
    ("17.2", " * (n_texts > 0)", "", "new word"),
    ("17.3", "np.sqrt(values[-r:])", "values[-r:]", "squares"),
    ("17.3", "U[:, -r:] / np.sqrt(values[-r:])", "U[:, :r] / np.sqrt(values[:r])", "largest"),
    ("17.4", "np.argsort(-scores)[:n_positive]", "scores >= min(0, scores.max())", "order"),
    ("17.4", "np.argsort(-scores)", "np.argsort(scores)", "denominators"),
    ("17.5", "np.eye(2)[label]]", "5 * np.eye(2)[label]]", "leading directions"),
    ("17.5", "np.eye(2)[label]]", "np.ones((40, 2))]", "give the class away"),
]
