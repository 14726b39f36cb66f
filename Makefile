PYTHON ?= python3
BENCH_PYTHON ?= python3.12
BIN := .venv/bin

ENGINES := reference langgraph agent-framework adk pydantic-graph llama-index haystack dask \
	langgraph-js mastra agentic-qe

.PHONY: demo test lint bench backtest soak mutate comparison node-engines

demo: .venv/.installed
	$(BIN)/joincheck run reference
	@echo
	$(BIN)/joincheck run docs/examples/gather.py:Gather; test $$? -eq 1
	@echo
	@echo "The reference passed, and the asyncio.gather executor was caught."

test: .venv/.installed-dev
	$(BIN)/pytest -n auto

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Two of the peers need Python 3.12 or later, so this has an environment of its own.
bench: .venv/bench/.installed
	PYTHONPATH=tests .venv/bench/bin/python -m measure.bench

backtest: .venv/.installed
	$(BIN)/python tests/measure/backtest.py $(SEEDS)

soak: .venv/.installed-dev
	PYTHONPATH=tests $(BIN)/python tests/measure/soak.py

mutate: .venv/.installed-dev
	$(BIN)/joincheck mutate

# Rewrites docs/comparison.md below its marker. Status 1 only means that some engine fails.
comparison: .venv/.installed-dev node-engines
	cd tests/node && { ../../$(BIN)/joincheck compare $(ENGINES) --markdown .joincheck/table.md; test $$? -le 1; }
	{ sed '/^<!-- generated/q' docs/comparison.md; echo; cat tests/node/.joincheck/table.md; } > .venv/comparison.md
	mv .venv/comparison.md docs/comparison.md

node-engines: tests/node/node_modules/.installed

tests/node/node_modules/.installed: tests/node/package.json
	cd tests/node && npm install --no-audit --no-fund --loglevel=error
	touch $@

.venv/bench/.installed: pyproject.toml | $(BIN)/python
	PYENV_VERSION=3.12 $(BENCH_PYTHON) -m venv .venv/bench
	.venv/bench/bin/python -m pip install --quiet --editable ".[bench]"
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/.installed
