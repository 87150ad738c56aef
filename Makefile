PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: install demo test lint

install: $(INSTALLED)

# PyTorch comes first, at the release that the tests are run with.
$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet torch==2.13.0
	$(BIN)/python -m pip install --quiet --editable '.[operon,slurm,dev]'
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
