PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
RUNNABLE := .venv/.runnable
PIP := $(BIN)/python -m pip install --constraint constraints.txt --editable
# Stops with a reason unless the given Python's minor version lies in the given range.
supported = $(1) -c 'import sys; v = sys.version_info; sys.exit(None if (3, $(2)) <= v[:2] <= (3, $(3)) \
	else "This needs Python 3.$(2) to 3.$(3), not %d.%d. Delete .venv, then run: make PYTHON=python3.$(3) $(MAKECMDGOALS)" % v[:2])'

.PHONY: install demo test lint docs benchmarks

install: $(INSTALLED)

$(BIN)/python:
	@$(call supported,$(PYTHON),11,14)
	$(PYTHON) -m venv .venv

$(RUNNABLE): pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) .
	touch $@

# The tests need LangGraph's server, which can't be installed on Python 3.14.
$(INSTALLED): pyproject.toml constraints.txt | $(BIN)/python
	@$(call supported,$(BIN)/python,11,13)
	$(PIP) '.[dev]'
	touch $@ $(RUNNABLE)

demo: $(RUNNABLE)
	$(BIN)/rhetograph library add demo examples/library
	$(BIN)/rhetograph check examples/article.txt --evidence demo

test: install
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright

# Makes the runs of docs/results/runs.toml that have no summary yet. It takes hours, and resumes.
benchmarks: install
	$(BIN)/python -m scripts.docs.benchmark_runs
	$(MAKE) docs

# Rewrites the generated pages of docs/, and langgraph.json.
docs: install
	$(BIN)/python -m scripts.docs.reference
