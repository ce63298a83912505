"""The candidate kernels. Each is a linear or RBF kernel on some coordinates of one view."""

from dataclasses import dataclass
from typing import Any

from tsvm_lib.learned.geometry import Embeddings

Source = tuple[str, bool]  # a view, and whether it has only the continuous columns


@dataclass(frozen=True)
class Candidate:
    """One kernel that the blend may use.

    view : how distance is measured.
    shape : "plain" for the view itself, "clusters" for its kernel principal components, or "graph"
        for the spectral embedding of its neighbour graph.
    size : the number of components, or of neighbours.
    gamma : of an RBF kernel, for coordinates of total variance 1. None is the linear kernel.
    odds : its prior odds of being the right one, before any label is seen.
    supervised : a last step that learns from the labels, by its name in `supervised.STEPS`.
    continuous : leave the discrete columns out of the view.
    """

    view: str
    shape: str = "plain"
    size: int = 0
    gamma: float | None = None
    odds: float = 1
    supervised: str = ""
    continuous: bool = False

    @property
    def source(self) -> Source:
        return self.view, self.continuous

    @property
    def name(self) -> str:
        if self.shape == "plain":
            kind = "linear" if self.gamma is None else f"rbf {self.gamma:g}"
        else:
            kind = f"{self.shape} {self.size}"
        return f"{self.view}: {kind}" + (f", {self.supervised}" if self.supervised else "")

    @property
    def is_universal(self) -> bool:
        """Whether it can fit any labelling, as an RBF kernel on a whole view can."""
        return self.shape == "plain" and self.gamma is not None

    @property
    def is_density_free(self) -> bool:
        """Whether it ignores where the rows are dense, as a plain kernel on a linear view does."""
        return self.shape == "plain" and self.view != "ranked" and not self.supervised

    def coordinates(self, Z: Any, embeddings: Embeddings) -> Any:
        """Before any supervised step, from the rows Z in its view and their embeddings."""
        if self.shape == "plain":
            return Z
        if self.shape == "clusters":
            return embeddings["clusters"][:, : self.size]
        return embeddings[self.shape, self.size]


# The odds were set by experiment. The simplest candidates have high ones, as does the whitened
# view, whose many dimensions the vote of the unlabelled rows underrates.
CANDIDATES = (
    Candidate("given", gamma=1.0),  # the plain SVM's kernel
    Candidate("given", odds=16),
    Candidate("given", "clusters", 1, odds=16),
    Candidate("given", "clusters", 3, gamma=0.5, odds=4),
    Candidate("given", "clusters", 10, gamma=0.8, odds=4),
    Candidate("given", "graph", 6),
    Candidate("half-whitened", "graph", 12, odds=16, supervised="class means"),
    Candidate("whitened", gamma=0.3, odds=16),
    Candidate("whitened", "graph", 12, odds=4),
    Candidate("ranked", "graph", 12, odds=4),
    Candidate("ranked", odds=16, supervised="class means"),
    Candidate("ranked", gamma=0.5, odds=4, supervised="thresholds"),
)
