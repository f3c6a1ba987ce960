# Each target sets up what it needs. PYTHON is the interpreter that the environment is made from: 3.10 or later.
PYTHON ?= python3
BIN := .venv/bin
APT = $$([ "$$(id -u)" = 0 ] || echo sudo) env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=120

.PHONY: demo test test-long lint bench test-opensearch browser

demo: browser
	$(BIN)/longinus demo

test: .venv/.dev browser
	$(BIN)/python -m compileall -q longinus
	$(BIN)/pytest -n 2 --dist loadfile -m "not long"

test-long: .venv/.dev browser
	$(BIN)/pytest -n 2 -m long

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev .cache/peers/.installed browser
	$(BIN)/python -m compileall -q longinus
	$(BIN)/python -m benchmarks.speed --slow-repeats 1 --chart results/speed.svg
	$(BIN)/python -m benchmarks.scale screening
	$(BIN)/python -m benchmarks.software

.cache/peers/.installed: benchmarks/peers/requirements.txt | $(BIN)/pip
	$(PYTHON) -m venv .cache/peers
	.cache/peers/bin/pip install --quiet --requirement $<
	@touch $@

test-opensearch: .venv/.dev
	bash tests/sinks/opensearch.sh

browser: .venv/.package
	$(BIN)/longinus doctor --install

.venv/.dev: .venv/.package
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@

.venv/.package: pyproject.toml | $(BIN)/pip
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
	$(PYTHON) -m venv .venv
