# Each target sets up what it needs in .venv. It takes Python 3.11 or newer, with venv.
PYTHON ?= python3
BIN := .venv/bin
BENCHMARK ?= accuracy

.PHONY: demo test lint benchmark

demo: .venv/installed
	$(BIN)/whichnode demo

test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest -n auto

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/installed-benchmark
	$(BIN)/python -m benchmarks $(BENCHMARK)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet torch==2.13.0 --editable ".[dev]"
	touch $@

.venv/installed-benchmark: .venv/installed-dev
	$(BIN)/pip install --quiet --editable ".[benchmark]"
	touch $@
