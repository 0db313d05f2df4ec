PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: run test lint bounds picture install

run: .venv/runnable
	.venv/bin/dvc repro
	@git diff --quiet -- dvc.lock results || echo "dvc.lock and results/ now differ from the" \
		"commit. That is expected on another kind of processor, which rounds differently," \
		"as well as after an edit. To go back: git restore dvc.lock results"

test: install
	.venv/bin/pytest -n 2 --dist loadfile

lint: install
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports --no-cache
	.venv/bin/deptry src pipeline flows

# The oldest versions that pyproject.toml allows must be installable together.
bounds: install
	sed -n '/^dependencies/,/^dask/s/.*"\(.*\)[>=]=\([0-9.]*\).*/\1==\2/p' pyproject.toml \
		| .venv/bin/uv pip compile --quiet - >/dev/null

picture: run
	chromium --headless $$([ "$$(id -u)" -ne 0 ] || echo --no-sandbox) --hide-scrollbars \
		--disable-background-networking --window-size=1100,1000 \
		--screenshot=docs/report.png results/report.html

install: .venv/installed

.venv/installed: EXTRAS = dask,dev
.venv/runnable: EXTRAS = dask
.venv/installed .venv/runnable: pyproject.toml constraints.txt
	test -d .venv || $(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --no-compile --constraint constraints.txt --editable '.[$(EXTRAS)]'
	@# pip would compile on one core, the packages' own tests too. A few files are not valid Python.
	.venv/bin/python -m compileall -qq -j 0 -x '/tests?/|/transformers/models/' .venv/lib || true
	touch .venv/runnable $@
