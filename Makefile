PYTHON ?= python3
BIN := .venv/bin

# One process for each core is quicker than threads, and a file's tests share their fits.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

.PHONY: run test test-slow test-hf lint

run: .venv/.installed
	$(BIN)/unslant run $(SOURCE) --force

test: .venv/.installed-dev
	$(PYTEST) -m 'not slow and not hf'

test-slow: .venv/.installed-dev
	$(BIN)/python -m pip install --quiet --editable '.[dev,dev-slow]'
	$(PYTEST) -m 'slow and not hf'

test-hf: .venv/.installed-dev
	$(BIN)/python -m pip install --quiet --editable '.[hf]'
	$(PYTEST) -m hf

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
