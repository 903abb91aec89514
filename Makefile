PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
PAGES ?= ../shared/corpus/val

.PHONY: test lint format bench

test: $(BIN)/pytest
	$(BIN)/pytest -q

lint: $(BIN)/pytest
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(BIN)/pytest
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

bench: $(BIN)/pytest .venv-kraken/bin/kraken
	$(BIN)/python benchmarks/speed.py $(PAGES) --every 4 --kraken .venv-kraken/bin/python

$(BIN)/pytest: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -e ".[dev]"
	touch $@

.venv-kraken/bin/kraken:
	$(PYTHON) -m venv .venv-kraken
	.venv-kraken/bin/pip install kraken==7.1.1
