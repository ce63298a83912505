"""Forks, threads, and installs where nothing can be written."""

import multiprocessing
import os
import subprocess
import sys

import numpy as np
import pytest
from joblib import Parallel, delayed
from numpy.testing import assert_array_equal

from tsvm_lib import SVM, TSVM


def fitted_values(X, y):
    return SVM(n_jobs=2).fit(X, y).decision_function(X)


@pytest.mark.skipif(sys.platform != "linux", reason="forking is safe only on Linux")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_fits_after_its_parent_used_threads(blobs):
    X, y = blobs(1500)
    expected = fitted_values(X, y)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_array_equal(pool.apply_async(fitted_values, (X, y)).get(timeout=120), expected)


def test_fits_in_joblib_threads_agree(blobs):
    X, y = blobs(900)

    def fit():
        model = TSVM(method="cccp", kernel="rbf", n_jobs=2).fit(
            X, np.where(np.arange(900) < 20, y, np.nan)
        )
        return model.decision_function(X)

    expected = fit()
    for result in Parallel(n_jobs=3, prefer="threads")(delayed(fit)() for _ in range(3)):
        assert_array_equal(result, expected)


def run(code, **environment):
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_without_a_folder_for_compiled_code(tmp_path):
    (tmp_path / "file").touch()  # nobody, not even root, can make a folder inside a file
    code = (
        "from tsvm_lib import kernels; from tsvm_lib._support import jit; import numpy as np;"
        "K = kernels.VectorKernel('rbf', np.log(2))(np.array([[0.0], [1.0]]));"
        "print(K[0, 1].round(9), jit.gaussian_in_place.stats.cache_path)"
    )
    nowhere = {
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
        "NUMBA_CACHE_DIR": str(tmp_path / "file" / "cache"),
    }
    assert run(code, **nowhere) == "0.5 None"


def test_importing_the_estimators_leaves_the_heavy_packages_alone():
    code = (
        "import sys; from tsvm_lib import SVM, TSVM;"
        "print({'cvxpy', 'matplotlib', 'papermill'} & set(sys.modules))"
    )
    assert run(code) == "set()"
