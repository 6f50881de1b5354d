PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint

# Streamlit options go in ARGS: make run ARGS="--server.port 8600"
run: .venv/run.stamp
	$(BIN)/python -m permlearn_ui.launcher $(ARGS)

test: .venv/test.stamp
	$(BIN)/pytest $(ARGS)

lint: .venv/test.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/run.stamp: requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@

.venv/test.stamp: requirements-dev.txt .venv/run.stamp
	$(BIN)/python -m pip install --quiet -r requirements-dev.txt
	touch $@
