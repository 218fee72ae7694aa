name: Set up
description: Installs uv, with a cache that follows the pins.
inputs:
  python:
    description: The Python version.
    default: "3.11"
runs:
  using: composite
  steps:
    - uses: astral-sh/setup-uv@v7
      with:
        version: "0.14.x"
        python-version: ${{ inputs.python }}
        cache-dependency-glob: .ci/pins.txt
    - shell: bash
      run: uv run nox -s lock
