PYTHON ?= python3
BIN := .venv/bin

.PHONY: bench mutate fuzz docs/commands.md false-passes demo test lint reports

demo: .venv/installed
	$(BIN)/acceptance check requirements/pedestrian-release.yaml --html build/demo.html

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses auto --dist loadgroup --no-loadscope-reorder

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: .venv/installed
	$(BIN)/python -m pip install --quiet --editable ".[bench]"
	for name in gate cells parsers examinations commands planning scores matching reshaping sampling means; do $(BIN)/python benchmarks/$$name.py || exit; done

reports: .venv/installed
	$(BIN)/python requirements/render.py

false-passes: .venv/installed
	$(BIN)/python docs/false_passes.py

docs/result.schema.json: FORCE
	$(BIN)/python -c "from acceptance.api.schema import schema; print(schema(of_result=True), end='')" > $@

docs/commands.md: .venv/installed
	$(BIN)/python tools/commands_page.py

FUZZ_SECONDS ?= 120
fuzz: .venv/installed
	$(BIN)/python -m pip install --quiet --editable ".[fuzz]"
	for parser in criterion expression file; do \
		$(BIN)/python tools/fuzz.py $$parser -max_total_time=$(FUZZ_SECONDS) || exit 1; done

# Works on a copy, and lists the changes to the statistics that no test notices.
mutate: .venv/installed-dev
	$(BIN)/python -m pip install --quiet --editable ".[mutate]"
	cd "$$(mktemp -d)" && cp -R "$(CURDIR)/acceptance" "$(CURDIR)/tests" "$(CURDIR)/pyproject.toml" . && \
		"$(CURDIR)/$(BIN)/mutmut" run --max-children 1 && "$(CURDIR)/$(BIN)/mutmut" results && pwd

FORCE:

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -m compileall -q acceptance
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
