PYTHON ?= python3
BIN := .venv/bin
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile
INSTALL := $(BIN)/python -m pip install --quiet --no-compile
BENCH := OPENBLAS_NUM_THREADS=1 $(BIN)/python -m

.PHONY: run test test-all lint bench bench-engine

# Streamlit options go in ARGS: make run ARGS="--server.port 8600"
run: .venv/run.stamp
	$(BIN)/python -m permlearn_ui.launcher $(ARGS)

test: .venv/test.stamp
	$(PYTEST) -m "not deployment" $(ARGS)

test-all: .venv/test.stamp
	$(PYTEST) $(ARGS)

lint: .venv/test.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/test.stamp
	for name in player pages features course_site load limits; do $(BENCH) benchmarks.$$name || exit; done

# DATA is a folder of outside data; docs/benchmarks.md says what it holds.
bench-engine: .venv/test.stamp
	$(INSTALL) scikit-splearn
	for name in balancing waiting convex hidden_states reading pautomac; do $(BENCH) benchmarks.$$name || exit; done
	for name in decomposition leaders learning rankings pautomac tags findings spectral_speed uploads; do \
	  $(BENCH) benchmarks.$$name --data "$(DATA)" || exit; done

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/run.stamp: requirements.txt | $(BIN)/python
	$(INSTALL) -r requirements.txt
	touch $@

.venv/test.stamp: requirements-dev.txt .venv/run.stamp
	$(INSTALL) -r requirements-dev.txt
	touch $@
