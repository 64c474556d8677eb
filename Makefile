PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: install run test test-slow test-model lint bench constraints

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("watchglass needs Python 3.11 or later. Try: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@

run: install
	$(BIN)/watchglass run --html logs/report.html $(ARGS)

test: install
	$(BIN)/pytest -n 2 $(ARGS)

test-slow: install
	$(BIN)/pytest -n 2 -m slow $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install
	$(BIN)/python -m benchmarks.coverage
	$(BIN)/python -m benchmarks.game_coverage
	$(BIN)/python -m benchmarks.effort_coverage
	$(BIN)/python -m benchmarks.protocol_fpr
	$(BIN)/python -m benchmarks.probe
	OMP_NUM_THREADS=1 $(BIN)/python -m benchmarks.effort_solver
	$(BIN)/python -m benchmarks.episodes
	$(BIN)/python -m benchmarks.speed $(ARGS)

constraints:
	$(BIN)/python -m pip freeze --exclude-editable > constraints.txt

# A real small model as agent, monitor and judge. It has an environment of its own, since PyTorch is large.
test-model: .venv-model/.installed
	.venv-model/bin/pytest -m model -s --timeout 3600

.venv-model/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv-model
	.venv-model/bin/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]' \
		torch==2.13.0 transformers accelerate
	@touch $@
