PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
STAGE := build/stage
FLOORS := .venv-floors

.PHONY: demo test test-floors test-installs lint docs bench clean

demo: $(VENV)/.has-plot
	$(BIN)/python examples/demo.py

# Each worker has a core to itself, where idle BLAS threads would spin.
test test-floors: export OMP_NUM_THREADS = 1
test test-floors: export OPENBLAS_NUM_THREADS = 1

test: $(VENV)/.has-test
	$(BIN)/pytest -q -n auto

# Every dependency at the oldest release that pyproject.toml allows.
test-floors:
	rm -rf $(FLOORS) && $(PYTHON) -m venv $(FLOORS)
	sed -n 's/.*"\([a-z][a-z0-9-]*\)>=\([0-9.]*\)".*/\1==\2/p' pyproject.toml > $(FLOORS)/floors.txt
	$(FLOORS)/bin/python -m pip install --quiet -c $(FLOORS)/floors.txt -e ".[test]"
	$(FLOORS)/bin/pytest -q -n auto $(TESTS)

test-installs:
	PYTHON=$(PYTHON) tests/installs.sh

# mypy and import-linter need search/ where it installs: inside codebooks/.
lint: $(VENV)/.has-lint $(VENV)/.has-plot
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf $(STAGE) && mkdir -p $(STAGE)
	cp -R codebooks hunt pyproject.toml $(STAGE) && cp -R search $(STAGE)/codebooks/search
	cd $(STAGE) && $(abspath $(BIN))/mypy --cache-dir $(CURDIR)/.mypy_cache codebooks hunt
	cd $(STAGE) && $(abspath $(BIN))/lint-imports --no-cache

docs: $(VENV)/.has-docs
	$(BIN)/sphinx-build --quiet --fail-on-warning --conf-dir docs . build/docs

bench: $(VENV)/.has-bench
	$(BIN)/python benchmarks/kernels.py
	$(BIN)/python benchmarks/kernels.py --avx2
	$(BIN)/python benchmarks/decoding.py
	$(BIN)/python benchmarks/first_run.py
	$(BIN)/python benchmarks/scale.py
	$(BIN)/python benchmarks/loading.py
	$(BIN)/python benchmarks/design.py
	$(BIN)/python benchmarks/searches.py
	$(BIN)/python benchmarks/selection.py
	$(BIN)/python benchmarks/classifier_cost.py
	$(BIN)/python benchmarks/linear_speed.py

clean:
	rm -rf $(VENV) $(FLOORS) build dist *.egg-info

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e ".[$*]"
	touch $@

include examples/trainers.mk
