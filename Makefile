PYTHON ?= python3
BIN = .venv/bin

.PHONY: demo test lint docs benchmark

demo: .venv/installed
	$(BIN)/imprecise-stats demo

test: .venv/installed-test
	$(BIN)/python -m pytest -q -n 2

lint: .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed-docs
	$(BIN)/mkdocs build --strict --quiet

benchmark: .venv/installed-benchmark
	$(BIN)/python -m validation.benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
