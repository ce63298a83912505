"""What a TSVM trains on beyond the textbook: a learned kernel, a chosen C, a cache, a low rank."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from tsvm_lib._support import Array
from tsvm_lib._support.rows import Rows
from tsvm_lib._support.sampling import projection, sample
from tsvm_lib.estimators.cascade import distil
from tsvm_lib.estimators.diagnostics import KeptRows, keep_rows
from tsvm_lib.estimators.machines import Machines
from tsvm_lib.gram import Gram, low_rank_gram
from tsvm_lib.kernels import Kernel, Points
from tsvm_lib.learned.blend import LearnedKernel
from tsvm_lib.transduction import Defaults, Round
from tsvm_lib.tuning.calibration import expected_labels
from tsvm_lib.tuning.study import VAST_ROWS, Study, make_study

MAX_EXACT_POOL = 20_000  # beyond it, training on every row with the exact kernel takes minutes
LOW_RANK_ENTRIES = 2e8  # 800 MB of float32 features
MIN_RANK, MAX_RANK = 64, 512  # fewer lose accuracy, and more gain none


class TunedTraining:
    """Has the attributes and the method of `TextbookTraining`, for any settings of `model`."""

    def __init__(self, model: Any, defaults: Defaults, plain: Kernel, X: Any, known: Rows) -> None:
        self._X, self._model = X, model
        codes, weights = known.codes, known.weight
        learn = model.kernel == "auto" and bool(np.any((codes < 0) & (weights > 0)))
        study: Study | None = None
        if learn or model.C == "auto" or defaults.is_cautious:
            study = make_study(plain, learn, X, known)
        kernel = study.kernel if study else plain
        self.kernel_weights = study.kernel_weights if study else {}
        self.kept: KeptRows = keep_rows(plain, X, known, study)

        self.rows = np.arange(len(codes))
        self.guesses: Array | None = None
        if study and learn and defaults.is_cautious and model.rank in ("auto", None):
            self.rows = np.union1d(study.sample.rows, np.flatnonzero(codes >= 0))
            # A search that saw only a sample of the labels would guess worse than the SVM does.
            if len(self.rows) == len(study.sample.rows):
                self.guesses = expected_labels(study.chosen.evidence)

        is_vast = len(codes) >= VAST_ROWS and len(self.rows) < len(codes)
        self._keys = study.sample.keys if study and is_vast else None  # for the cascade's sample

        self.C = study.chosen.C if study and model.C == "auto" else float(model.C)
        # The default loop estimates the class shares, unless the user has said what they are.
        has_shares = model.class_prior is not None or model._is_balanced(defaults)
        is_told = has_shares or model.class_weight is not None
        shift = study.label_shift if study and defaults.is_cautious and not is_told else None
        if model.C_star != "auto":
            self.C_star = float(model.C_star)
        else:
            self.C_star = self.C * defaults.cost_ratio(codes[self.rows], weights[self.rows])
            if shift:
                self.C_star *= shift.cost_factor
        self._follows_shift = shift is not None and self.C_star > 0 and np.any(shift.ratios != 1)

        self._points: Points | None = None
        self.rank = self._wanted_rank(defaults, codes)
        if self.rank is None:
            self._points = self._prepared_rows(kernel, study)
            largest_cost = max(self.C, self.C_star) * weights.max()
            self.K: Gram = model._make_gram(kernel, self._points, largest_cost)
        else:
            keys = study.sample.keys if study else projection(X)
            self.K = low_rank_gram(kernel, X, self._landmarks(self.rank, codes, keys))
            self.rank = self.K.features.shape[1]

    def _wanted_rank(self, defaults: Defaults, codes: Array) -> int | None:
        if self._model.rank != "auto":
            return self._model.rank
        has_own_features = self._model.kernel in ("linear", "precomputed")
        needs_few_rows = defaults.trains_on_few and not self.kernel_weights
        is_small = np.count_nonzero(codes[self.rows] < 0) <= MAX_EXACT_POOL
        if has_own_features or needs_few_rows or is_small:
            return None
        return int(np.clip(LOW_RANK_ENTRIES / len(self.rows), MIN_RANK, MAX_RANK))

    def _landmarks(self, rank: int, codes: Array, keys: Array) -> Array:
        """Up to half are labelled rows, and the rest are spread over the others."""
        labeled = sample(np.flatnonzero(codes >= 0), keys, rank // 2)
        others = np.setdiff1d(self.rows, labeled, assume_unique=True)
        return np.r_[labeled, sample(others, keys, rank - len(labeled))]

    def _prepared_rows(self, kernel: Kernel, study: Study | None) -> Points:
        if study and np.array_equal(self.rows, study.sample.rows):
            return study.sample.points
        if len(self.rows) == self._X.shape[0]:
            return kernel.prepare(self._X)
        return kernel.prepare_rows(self._X, self.rows)

    def run(self, rounds: Iterable[Round]) -> tuple[Machines, Array]:
        """The machines, and their decision values at every row of X."""
        history, functions = [], []
        for record in rounds:
            functions.append(self.K.compact(record.coef))
            history.append(replace(record, coef=None))  # a million rows would add 8 MB a round
        intercepts = np.array([record.intercept for record in history])
        machines = Machines(history, self.K.expansion(functions, intercepts))
        findings = self.kept.findings
        if findings and self._follows_shift:
            findings.calibration = findings.calibrate(self._decision(machines, self.kept.rows))
            offsets = findings.label_shift.offsets(findings.calibration.slope)
            machines = machines.with_offsets(offsets)

        kernel = machines.final.kernel
        if findings and self._keys is not None and isinstance(kernel, LearnedKernel):
            decision = self._decision(machines, self.kept.rows)
            calibration = findings.calibration or findings.calibrate(decision)
            views = list(kernel.views.values())
            machines.cascade = distil(machines.final, views, self._X, self._keys, calibration)
            if machines.cascade:
                return machines, machines.cascade(self._X)
        return machines, self._decision(machines, np.arange(self._X.shape[0]))

    def _decision(self, machines: Machines, rows: Array) -> Array:
        """The last rounds' f at some rows of X, in ascending order."""
        if self._points is not None and np.array_equal(rows, self.rows):
            return machines.final.at(self._points)
        return machines.final(self._X if len(rows) == self._X.shape[0] else self._X[rows])
