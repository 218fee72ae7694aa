name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  # The wheels go on the release's page. The pegboard names on the package index are not ours.
  release:
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - run: test "v$(uv version --short)" = "$GITHUB_REF_NAME"
      - run: uv run nox -s validate tests build
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/*.whl --notes-file docs/changelog.md
