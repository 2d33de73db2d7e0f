PYTHON ?= python3
VENV ?= .venv
HOST ?= 127.0.0.1
PORT ?= 8000
BIN := $(VENV)/bin
# The pins are complete, and hold xgboost-cpu in place of the far larger xgboost.
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --no-deps
PYTEST := $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

.PHONY: run test test-all lint

run: $(VENV)/.installed
	AUTOGRD_DATA_DIR="$${AUTOGRD_DATA_DIR:-.data}" exec $(BIN)/autogrd serve --host $(HOST) --port $(PORT)

test: $(VENV)/.installed-dev
	$(PYTEST) -m "not (slow or live or team or browser)" $(ARGS)
	@echo "Left out: slow tests, and those that start a server or a browser. 'make test-all' runs them."

test-all: $(VENV)/.installed-dev
	$(PYTEST) $(ARGS)

lint: export AUTOGRD_DATA_DIR = $(VENV)/lint-data
lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/autogrd manage makemigrations --check --dry-run

$(VENV)/.installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "AutoGRD KB needs Python 3.11 or later: try make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	@echo "Installing the dependencies. The first time takes a minute or two."
	$(INSTALL) -r requirements.txt
	$(INSTALL) -e .
	touch $@

$(VENV)/.installed-dev: requirements-dev.txt $(VENV)/.installed
	$(INSTALL) -r requirements-dev.txt
	touch $@
