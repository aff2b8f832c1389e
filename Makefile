PYTHON ?= $(or $(shell command -v python$(shell cat .python-version)),python3)
BIN = .venv/bin
NEW_ENOUGH = import sys; sys.exit(sys.version_info < (3, 14) and "Needs Python 3.14 or newer: make PYTHON=...")
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: demo test pytest lint bench snapshot install

demo: install
	@$(BIN)/ladgnn run --demo

test: lint pytest

pytest: install
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadgroup

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

bench: install
	$(BIN)/python -m benchmarks $(if $(DATA),--data $(DATA)) $(if $(DEVICE),--device $(DEVICE)) $(ARGS)

snapshot: install
	$(BIN)/ladgnn snapshot $(RESULTS) --to results/reference
	$(BIN)/python docs/results_page.py

install: .venv/installed

.venv/installed: pyproject.toml envs/lock.txt
	@$(PYTHON) -c '$(NEW_ENOUGH)'
	test -x $(BIN)/pip && $(BIN)/python -c '$(NEW_ENOUGH)' || $(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --constraint envs/lock.txt --editable '.[dev,smiles]'
	@# Only for the demo's copy of MUTAG. GraKeL has no build for this Python, and is never imported.
	$(BIN)/pip install --quiet --upgrade --no-deps --no-compile --target .venv/share \
		--python-version 3.12 --platform manylinux_2_28_x86_64 grakel==0.1.11
	@touch $@
