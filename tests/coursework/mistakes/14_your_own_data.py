MISTAKES = [
    ("14.1", "x**2 - (x - new) ** 2", "x - abs(x - new)", "squared"),
    ("14.1", "v @ np.maximum(0, x**2 - (x - new) ** 2)", "v[x == new][0] * new**2", "Every row"),
    ("14.2", "new - old.mean", "new - new.mean", "Whose mean"),
    ("14.2", "np.nanmedian(earlier", "np.nanmedian(later", "Whose median"),
    ("14.2", "spread, 1)", "spread, 1e-9)", "constant"),
    ("14.3", "binom.cdf(n_wrong, n, 1 - accuracy)", "accuracy**n", "Too few"),
    ("14.3", "> delta", "> delta / 2", "fewer checks"),
    ("14.4", "sizes / sizes.sum()", "n_checked / n_checked.sum()", "share of the table"),
    ("14.4", "share**2", "share", "constant factor"),
    ("14.5", "n_wrong - 6 : n_wrong", "-6:", "best boundary"),
    ("14.5", "-60:-56", ":4", "in its place"),
]
