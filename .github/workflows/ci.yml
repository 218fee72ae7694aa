name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env:
  UV_COMPILE_BYTECODE: "1"

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      packages: ${{ steps.matrix.outputs.packages }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - id: matrix
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: |
          packages=$(python3 -P packages/workspace/src/pegboard_workspace/matrix.py "$BASE")
          echo "packages=$packages" >> "$GITHUB_OUTPUT"

  checks:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/setup
      - run: uv run nox -s lint typecheck validate

  package:
    needs: plan
    if: needs.plan.outputs.packages != '[]'
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        package: ${{ fromJSON(needs.plan.outputs.packages) }}
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/setup
      - env:
          PACKAGE: ${{ matrix.package }}
        run: uv run nox -s tests -- "$PACKAGE"

  platforms:
    needs: plan
    if: contains(fromJSON(needs.plan.outputs.packages), 'pegboard-host')
    runs-on: ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.15"]
        package: [sdk, host]
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/setup
        with:
          python: ${{ matrix.python }}
      - run: uv run nox -s tests -- ${{ matrix.package }}

  integration:
    runs-on: ubuntu-latest
    # Debian, as root: its Chromium is a plain package, and bubblewrap needs namespaces.
    container:
      image: python:3.11-bookworm
      options: --privileged
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/setup
      - uses: mamba-org/setup-micromamba@v2
      - run: git config --global --add safe.directory "$PWD"
      - run: uv run nox -s integration damage

  # The one job to require, whichever of the others this change needed.
  summary:
    if: always()
    needs: [plan, checks, package, platforms, integration]
    runs-on: ubuntu-latest
    steps:
      - env:
          FAILED: ${{ contains(needs.*.result, 'failure') || contains(needs.*.result, 'cancelled') }}
        run: test "$FAILED" = false
