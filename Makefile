PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: install demo test lint floors

install: $(INSTALLED)

# PyTorch comes first, at the release that the tests are run with.
$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet torch==2.13.0
	$(BIN)/python -m pip install --quiet --editable '.[operon,optuna,postgres,slurm,dev]'
	touch $@

demo: install
	$(BIN)/python -m harness
	$(BIN)/python -m harness regressor=nullspace,asmc_plus,asmc,aifeynman -m

# Without micromamba, mamba or conda the PySR tests skip, and say so. CI makes that a failure.
test: install
	-$(BIN)/python -m harness.regressors.pysr setup
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses auto --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# The oldest release of each dependency that pyproject.toml allows, under a quick test.
FLOORS ?= build/floors
floors:
	$(PYTHON) -m venv --clear $(FLOORS)
	$(FLOORS)/bin/python -m pip install --quiet uv pytest
	$(FLOORS)/bin/uv pip install --quiet --python $(FLOORS)/bin/python --resolution lowest-direct \
		--only-binary :all: --no-binary antlr4-python3-runtime --requirements pyproject.toml
	PYTHONPATH='$(CURDIR)' OMP_NUM_THREADS=1 $(FLOORS)/bin/python -m pytest --quiet \
		tests/datasets/test_file.py tests/harness/algebra \
		tests/harness/discovery/test_proof.py tests/bps/test_task.py tests/harness/cli/test_hydra.py \
		tests/harness/discovery/test_discover.py::test_a_curve_beside_a_surface_keeps_its_own_dimension \
		-k 'not optuna and not submitit'
