# Each target sets up what it needs in .venv. It takes Python 3.11 or newer, with venv.
PYTHON ?= python3
BIN := .venv/bin
FLOORS := .venv-floors
LABEL_STUDIO := .venv-label-studio
LLM := .venv-llm
BENCHMARK ?= accuracy
# The main job, and the layers that lean most on libraries
FLOOR_TESTS := $(addprefix tests/,cli io text graph bayes views sources models report web/test_api.py test_learner.py)

.PHONY: demo test lint floors label-studio llm benchmark

demo: .venv/installed
	$(BIN)/whichnode demo

test: lint
	$(BIN)/python -m compileall -q src  # many tests start a process
	OMP_NUM_THREADS=1 $(BIN)/pytest -n auto

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

floors: $(FLOORS)/installed
	OMP_NUM_THREADS=1 $(FLOORS)/bin/pytest -n auto --disable-warnings $(FLOOR_TESTS)

label-studio: .venv/installed-dev $(LABEL_STUDIO)/bin/label-studio
	WHICHNODE_LABEL_STUDIO=$(LABEL_STUDIO)/bin/label-studio $(BIN)/pytest tests/web/browser/test_label_studio.py

llm: .venv/installed-dev $(LLM)/bin/transformers
	WHICHNODE_TRANSFORMERS=$(LLM)/bin/transformers $(BIN)/pytest -s tests/llm/test_real_server.py

benchmark: .venv/installed-benchmark
	$(BIN)/python -m benchmarks $(BENCHMARK)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet "torch==2.13.0; sys_platform == 'linux'" --editable ".[dev]"
	touch $@

.venv/installed-benchmark: .venv/installed-dev
	$(BIN)/pip install --quiet --editable ".[benchmark]"
	touch $@

# The server pins many packages, so it has an environment of its own.
$(LABEL_STUDIO)/bin/label-studio:
	$(PYTHON) -m venv --clear $(LABEL_STUDIO)
	$(LABEL_STUDIO)/bin/pip install --quiet label-studio==1.23.2

$(LLM)/bin/transformers:
	$(PYTHON) -m venv --clear $(LLM)
	$(LLM)/bin/pip install --quiet torch==2.13.0 "transformers[serving]"

# The oldest releases have wheels for Python 3.11 and 3.12 only.
$(FLOORS)/installed: pyproject.toml
	$(PYTHON) -m venv --clear $(FLOORS)
	$(FLOORS)/bin/python .ci/floors.py > $(FLOORS)/floors.txt
	$(FLOORS)/bin/pip install --quiet --only-binary :all: --constraint $(FLOORS)/floors.txt --editable ".[test]"
	touch $@
