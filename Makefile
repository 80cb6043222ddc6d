PYTHON ?= python$(shell cat .python-version)
CORES ?= all
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint envs/constraints.txt --editable

.PHONY: demo paper test quick lint bench

demo: .venv/.installed
	$(BIN)/snakemake --cores $(CORES) --configfile config/demo.yaml

paper: .venv/.installed
	$(BIN)/snakemake --cores $(CORES)

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

quick: .venv/.dev
	$(BIN)/pytest --numprocesses 2 -m quick

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	PATH="$(BIN):$$PATH" snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint --configfile config/demo.yaml
	$(BIN)/snakemake --lint --configfile config/sweep.yaml

bench: .venv/.peers
	$(BIN)/python -m benchmarks $(ONLY)

.venv/.installed: pyproject.toml envs/constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) .
	@touch $@

.venv/.dev .venv/.peers: .venv/.%: .venv/.installed
	$(INSTALL) '.[$*]'
	@touch $@
