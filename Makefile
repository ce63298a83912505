# Every target sets up what it needs in VENV. For example:
#   make run ARGS="04 -p dataset sonar"
#   make test VENV="/some/other folder" PYTHON=python3.13
PYTHON ?= python3
VENV ?= .venv
ARGS ?=

# A shell leaves ~ alone inside the quotes that a name with spaces needs.
override VENV := $(patsubst ~/%,$(HOME)/%,$(VENV))
PY = "$(VENV)/bin/python"
SETUP = @"$(PYTHON)" tools/setup_venv.py "$(VENV)"
OLDEST = "$(VENV)/oldest"
# Tests run one to a core, so their numerics must not start threads of their own.
ONE_THREAD = OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1
PYTEST = -m pytest --numprocesses auto --maxprocesses 8 --dist worksteal

.PHONY: help run lab site slides speed accuracy ablation test test-oldest test-browser lint notebooks pins
.NOTPARALLEL:

help:  ## list the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "make %-12s %s\n", $$1, $$2}' Makefile

run:  ## execute the notebooks into runs/
	$(SETUP) published
	$(PY) -m tsvm_lib.cli run $(ARGS)

lab:  ## open the notebooks in JupyterLab
	$(SETUP) lab published
	$(PY) -m jupyterlab --LabApp.default_url=/lab/tree/notebooks $(ARGS)

site:  ## build the chapters, sheets and docs into site/html/index.html
	$(SETUP) site
	rm -rf site
	$(PY) -m sphinx -M html . site --conf-dir tools/site --fail-on-warning --quiet $(ARGS)

slides:  ## make each chapter's key figures and formulas a deck, in slides/html/
	$(SETUP) site
	$(PY) tools/slides/build.py slides

speed:  ## time the library beside its peers
	$(SETUP) published
	$(PY) -m benchmarks.speed $(ARGS)

accuracy:  ## measure the accuracy tables
	$(SETUP) published benchmarks
	$(PY) -m benchmarks.accuracy $(ARGS)

ablation:  ## measure what each part of the default is worth
	$(SETUP) published benchmarks
	$(PY) -m benchmarks.ablation $(ARGS)

test: lint  ## lint, then run every test that needs no browser
	$(ONE_THREAD) $(PY) $(PYTEST) $(ARGS)

test-oldest:  ## run the tests on the lowest versions that pyproject.toml allows
	$(SETUP)
	$(PY) -m pip install --quiet uv
	$(PY) -m uv venv --quiet --clear --python 3.11 $(OLDEST)
	$(PY) -m uv pip install --quiet --python $(OLDEST) --resolution lowest-direct \
		--editable ".[dev,dask,published,text]"
	$(ONE_THREAD) $(OLDEST)/bin/python $(PYTEST) $(ARGS)

test-browser:  ## check the site and JupyterLab in Chromium; screenshots go to runs/browser/
	$(SETUP) dev lab site browser
	$(ONE_THREAD) $(PY) -m pytest tests/browser/test_*.py $(ARGS)

lint:  ## ruff on all code, mypy and import-linter on the library
	$(SETUP) dev dask published text
	$(PY) -m ruff check .
	$(PY) -m ruff format --check .
	$(PY) -m mypy
	"$(VENV)/bin/lint-imports" --no-cache --no-logo

notebooks:  ## regenerate the notebooks and exercise sheets from their sources
	$(SETUP) dev published text
	$(PY) tools/refresh_exercises.py
	$(PY) tools/refresh_notebooks.py $(ARGS)

pins:  ## rewrite constraints.txt after a change to pyproject.toml
	$(SETUP)
	$(PY) -m pip install --quiet uv
	$(PY) -m uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-annotate --custom-compile-command "make pins" --quiet -o constraints.txt $(ARGS)
