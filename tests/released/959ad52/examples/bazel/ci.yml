# A GitHub Actions workflow for this workspace. Copy it to .github/workflows/, set the variable
# BAZEL_CACHE to your cache's address, and give the toolchain archives of the programs and of lavapipe.
name: shaders

on: [push, pull_request]

env:
  CACHE: ${{ vars.BAZEL_CACHE }}

jobs:
  # Every variant on lavapipe. What has not changed comes from the cache, test results included.
  lavapipe:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: bazel test --config=ci --remote_cache="$CACHE" //...

  # The same modules, from the same cache, on a real GPU. These results are never cached.
  hardware:
    needs: lavapipe
    if: github.event_name == 'push'
    runs-on: [self-hosted, gpu]
    steps:
      - uses: actions/checkout@v4
      - run: bazel test --config=ci --remote_cache="$CACHE" $(bazel query 'attr(tags, requires-gpu, tests(//...))')
