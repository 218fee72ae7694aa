name: Registry

# This runs the base branch's code, so a submission cannot change its own check. The submission is
# only read as data, with no secrets, and none of its plugin's code runs.
on:
  pull_request_target:
    paths: ["registry/*/*"]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    outputs:
      review: ${{ steps.check.outputs.review }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/checkout@v5
        with:
          ref: refs/pull/${{ github.event.number }}/merge
          path: .tools/submission
          sparse-checkout: registry
          persist-credentials: false
      - uses: astral-sh/setup-uv@v7
        with:
          version: "0.14.x"
          enable-cache: false
      - id: check
        env:
          AUTHOR: ${{ github.event.pull_request.user.login }}
        run: |
          status=0
          uv run python -m pegboard_workspace.submissions registry .tools/submission/registry "$AUTHOR" || status=$?
          case $status in
            0) echo "review=false" >> "$GITHUB_OUTPUT" ;;
            3) echo "review=true" >> "$GITHUB_OUTPUT" ;;
            *) exit 1 ;;
          esac

  # The environment `registry` has the maintainers as its required reviewers.
  maintainer:
    needs: check
    if: needs.check.outputs.review == 'true'
    runs-on: ubuntu-latest
    environment: registry
    steps:
      - run: echo "A maintainer approved this submission."
