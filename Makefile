PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: run test lint install

run: install
	.venv/bin/dvc repro

test: install
	.venv/bin/pytest -n 2 --dist loadfile

lint: install
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports --no-cache

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	test -d .venv || $(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --no-compile --constraint constraints.txt --editable '.[dask,dev]'
	@# pip would compile on one core, the packages' own tests too. A few files are not valid Python.
	.venv/bin/python -m compileall -qq -j 0 -x '/tests?/|/transformers/models/' .venv/lib || true
	touch $@
