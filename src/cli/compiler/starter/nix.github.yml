# Builds, checks and tests the shaders, on a runner that has Nix with flakes. Set the variable NIX_CACHE to a store that
# the runner trusts and may write to. flake.lock must be committed.
name: shaders

on: [push, pull_request]

permissions:
  contents: read

env:
  CACHE: ${{ vars.NIX_CACHE }}
  NIX_CONFIG: extra-substituters = ${{ vars.NIX_CACHE }}

jobs:
  shaders:
    runs-on: [self-hosted, linux]
    steps:
      - uses: actions/checkout@v4
      # The report is there whether or not the check passes, and when it comes from the cache.
      - name: Annotate findings
        run: |
          nix build .#checks.x86_64-linux.check.report --out-link shader-reports
          nix run .#spvkiln -- annotate shader-reports/ --message-format github
      - name: Keep the report
        uses: actions/upload-artifact@v4
        with:
          name: shader-reports
          path: shader-reports/report.html
      - name: Test
        run: nix flake check --keep-going --print-build-logs
      - name: Fill the cache
        if: ${{ env.CACHE != '' && github.event_name == 'push' }}
        run: |
          nix path-info --derivation .#default .#checks.x86_64-linux.check .#checks.x86_64-linux.test |
            xargs nix-store --query --requisites --include-outputs | grep -v '\.drv$' | xargs nix copy --to "$CACHE"
