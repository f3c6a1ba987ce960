# Each target sets up what it needs. PYTHON is the interpreter that the environment is made from: 3.10 or later.
PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
APT = $$([ "$$(id -u)" = 0 ] || echo sudo) env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=120

# Every pip that runs under make keeps to these exact versions, also for the tools that build a package.
PINS := constraints.txt
ifdef PINS
SPACE := $() $()
export PIP_CONSTRAINT := file://$(subst $(SPACE),%20,$(abspath $(PINS)))
export PIP_BUILD_CONSTRAINT := $(PIP_CONSTRAINT)
endif

.PHONY: demo unit test test-newest test-long lint lint-scripts flags lock bench test-opensearch browser

demo: browser
	$(BIN)/longinus demo

unit: $(VENV)/.dev
	$(BIN)/pytest -q tests/rules

test: $(VENV)/.dev browser
	$(BIN)/python -m compileall -q longinus
	$(BIN)/pytest -n 2 --dist loadfile -m "not long"

test-newest:
	rm -rf .cache/newest
	env -u PIP_CONSTRAINT -u PIP_BUILD_CONSTRAINT $(MAKE) test VENV=.cache/newest PINS=

test-long: $(VENV)/.dev browser
	$(BIN)/pytest -n 2 -m long

lint: $(VENV)/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(MAKE) lint-scripts
	@# Rank D starts at a complexity of 21. radon lists such functions, and does not fail for them.
	tangled=$$($(BIN)/radon cc --min D --show-complexity --show-closures longinus) \
		&& if [ -n "$$tangled" ]; then printf 'Split these functions, which are over 20:\n%s\n' "$$tangled"; exit 1; fi

SCRIPT_TOOLS := tests/scripts/node_modules

lint-scripts: $(SCRIPT_TOOLS)/.package-lock.json
	$(SCRIPT_TOOLS)/.bin/tsc --project tests/scripts
	$(SCRIPT_TOOLS)/.bin/eslint --config tests/scripts/eslint.config.js longinus/browser/scripts
	node --test tests/scripts/pure.test.js

$(SCRIPT_TOOLS)/.package-lock.json: tests/scripts/package-lock.json
	cd tests/scripts && npm ci --ignore-scripts --no-audit --no-fund

# Writes the types of Python's options and the table of flags again, from longinus/settings.py.
flags: $(VENV)/.package
	$(BIN)/python -m tools.flags

# Keeps the versions that still fit. `make lock LOCK_FLAGS=--upgrade` takes the newest.
lock: | $(BIN)/pip
	PIP_CONSTRAINT= PIP_BUILD_CONSTRAINT= $(BIN)/pip install --quiet uv
	printf '%s\n' hatchling editables | $(BIN)/uv pip compile pyproject.toml - --all-extras --universal \
		--python-version 3.10 --no-annotate --custom-compile-command 'make lock' --quiet $(LOCK_FLAGS) -o constraints.txt
	for folder in tests/browser/apps tests/scripts; do \
		(cd $$folder && npm install --package-lock-only --omit-lockfile-registry-resolved --no-audit --no-fund) || exit; \
	done

bench: $(VENV)/.dev .cache/peers/.installed browser
	$(BIN)/python -m compileall -q longinus
	$(BIN)/python -m benchmarks.speed --slow-repeats 1
	$(BIN)/python -m benchmarks.scale screening
	$(BIN)/python -m benchmarks.software

.cache/peers/.installed: benchmarks/peers/requirements.txt | $(BIN)/pip
	$(PYTHON) -m venv .cache/peers
	.cache/peers/bin/pip install --quiet --requirement $<
	@touch $@

test-opensearch: $(VENV)/.dev
	bash tests/sinks/opensearch.sh

browser: $(VENV)/.package
	$(BIN)/longinus doctor --install

# mypy needs office-oxide too, which on x86-64 Linux is no dependency.
$(VENV)/.dev: $(VENV)/.package
	$(BIN)/pip install --quiet --editable '.[dev]'
	$(BIN)/python -c 'from longinus.cli.office_setup import install_office; install_office()'
	@touch $@

$(VENV)/.package: pyproject.toml $(PINS) | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

# Debian and Ubuntu ship Python without the part that makes environments. One dead source fails `update`.
$(BIN)/pip:
	@if ! $(PYTHON) -c 'import ensurepip' 2>/dev/null && command -v apt-get >/dev/null; then \
		echo "Installing python3-venv"; \
		$(APT) update; \
		$(APT) install -y --no-install-recommends python3-venv ca-certificates; \
	fi
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 10) or sys.exit("Longinus needs Python 3.10 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)
