name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  everything:
    name: Debian, with every server and the linters
    runs-on: ubuntu-latest
    container:
      image: debian:bookworm
      options: --init
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run

  systems:
    name: ${{ matrix.os }}, Python ${{ matrix.python }}, ${{ matrix.resolution }} versions
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.10", "3.14"]
        resolution: [highest]
        include:
          - { os: ubuntu-latest, python: "3.10", resolution: lowest-direct }
          - { os: ubuntu-latest, python: "3.15", resolution: highest } # builds what has no wheel yet
    env:
      PYTHONUTF8: "1"
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Install
        run: |
          python -m pip install uv
          uv pip install --system --resolution ${{ matrix.resolution }} --editable ".[all,office]"
          uv pip install --system --editable ".[dev]"
      - name: Give loopback the addresses that some tests need
        if: runner.os == 'macOS'
        run: for n in $(seq 2 99); do sudo ifconfig lo0 alias "127.0.0.$n"; done
      - run: longinus doctor --install
      - run: longinus demo
      - name: Test
        run: CI='' pytest -n 2 # with CI set, a test that lacks its server would fail instead of being skipped

  image:
    name: The Dockerfile
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - run: docker build -t longinus .
      - run: docker run --rm longinus demo
