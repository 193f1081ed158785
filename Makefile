PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: install demo test lint docs benchmarks

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: install
	$(BIN)/rhetograph check examples/article.txt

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

# Rewrites docs/schemes.md, docs/benchmarks.md and langgraph.json.
docs: install
	$(BIN)/python -m scripts.docs.reference
