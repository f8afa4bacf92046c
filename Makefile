# Needs Python 3.11 or later, make and a C++ compiler.
PYTHON ?= python3
ASAP ?= ../shared/data/asap/training_set_rel3.tsv
BIN := .venv/bin
READY := .venv/ready

.PHONY: audit test lint bench reports

audit: $(READY)
	$(BIN)/robust run

test: $(READY)
	$(BIN)/pytest -n 2

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(READY)
	$(BIN)/python benchmarks/speed.py $(ASAP)

reports: $(READY)
	$(BIN)/python benchmarks/paper.py $(ASAP)

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	$(BIN)/robust setup
	touch $@
