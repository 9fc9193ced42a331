# Builds, checks and tests the shaders. Set the variable BAZEL_CACHE to your remote cache's address.
name: shaders

on: [push, pull_request]

permissions:
  contents: read

env:
  CACHE: ${{ vars.BAZEL_CACHE }}

jobs:
  shaders:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - name: Annotate compile errors
        run: |
          cat >"$RUNNER_TEMP/spvkiln.json" <<'END'
          {"problemMatcher": [{"owner": "spvkiln", "pattern": [
            {"regexp": "^(error|warning): (.*)$", "severity": 1, "message": 2},
            {"regexp": "^\\s*--> ([^:]+):(\\d+)(?::(\\d+))?$", "file": 1, "line": 2, "column": 3}]}]}
          END
          echo "::add-matcher::$RUNNER_TEMP/spvkiln.json"
      - name: Test
        run: bazel test --config=ci --remote_cache="$CACHE" --keep_going //...
      # A test that comes from the cache prints nothing, but its findings come with it.
      - name: Annotate findings
        if: ${{ !cancelled() }}
        run: bazel run --config=ci --remote_cache="$CACHE" @rules_spvkiln//:spvkiln -- annotate bazel-testlogs/ --message-format github
      - name: Keep the reports
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: shader-reports
          path: bazel-testlogs/**/report.html
