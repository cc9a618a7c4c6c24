PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint wheel-test setup

demo: setup
	$(BIN)/pyreason ask "has_property(novel, X)" --limit 3
	$(BIN)/pyreason ask "x_want(~'Alex thanks Jesse', X)" --limit 3

test: setup
	$(BIN)/pytest

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

wheel-test: setup
	@PYTHON="$(PYTHON)" sh scripts/test-wheel.sh

setup: .venv/installed
	@sh scripts/install-swipl.sh
	@sh scripts/install-english.sh || echo "Going on without it: only choosing, classifying, comparing and labelling need it."

.venv/installed: setup.cfg pyproject.toml
	@PYTHON="$(PYTHON)" sh scripts/install-package.sh .venv -e '.[dev]'
	@touch $@
