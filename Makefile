PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint benchmark docs requirements

demo: .venv/.installed
	$(BIN)/scrapy demo

test: .venv/.installed-dev
	$(BIN)/pytest -n auto

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/.installed
	$(BIN)/pip install -q -c requirements-dev.txt -e '.[benchmark,chromium,dev]'
	$(PYTHON) -m venv .venv-crawlee
	.venv-crawlee/bin/pip install -q 'crawlee[parsel]'
	$(BIN)/python -m benchmarks

docs: .venv/.installed
	$(BIN)/python docs/arguments.py > docs/arguments.md
	$(BIN)/python docs/checks.py > docs/checks.md

PIN := $(BIN)/uv pip compile -q --universal --python-version 3.11 --no-annotate --custom-compile-command 'make requirements'

requirements: .venv/.installed
	$(BIN)/pip install -q uv
	$(PIN) pyproject.toml --extra dev --extra chromium --extra parquet --extra technologies -o requirements-dev.txt
	$(PIN) pyproject.toml -c requirements-dev.txt -o requirements.txt

.venv/.installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -r requirements.txt -e .
	touch $@

.venv/.installed-dev: requirements-dev.txt .venv/.installed
	$(BIN)/pip install -q -r requirements-dev.txt
	touch $@
