# Needs only Python 3.11 or newer. To choose which: make demo PYTHON=python3.12
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check --quiet --no-compile -c constraints.txt

.PHONY: demo test lint pytest

demo: .venv/.installed
	@$(BIN)/fonte demo

test: lint pytest

pytest: .venv/.installed-dev
	$(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder

lint: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Each stamp is written last, so a step that was interrupted runs again.
.venv/.created:
	@command -v $(PYTHON) >/dev/null || { echo "$(PYTHON) was not found. Fonte needs Python 3.11 or newer." >&2; exit 1; }
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Fonte needs Python 3.11 or newer, and \
	$(PYTHON) is %d.%d. Name a newer one: make $(MAKECMDGOALS) PYTHON=python3.12" % sys.version_info[:2])'
	$(PYTHON) -m venv .venv
	@touch $@

.venv/.installed: .venv/.created pyproject.toml constraints.txt
	@echo "Installing Fonte into .venv. The first time takes a few minutes."
	@$(INSTALL) -e .
	@touch $@

.venv/.installed-dev: .venv/.created pyproject.toml constraints.txt
	@echo "Installing Fonte and its test tools into .venv. The first time takes a few minutes."
	@$(INSTALL) -e ".[dev]"
	@touch .venv/.installed $@
