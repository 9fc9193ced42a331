# Checks the shaders, with no GPU and no driver. Set the variable SPVKILN_WHEEL to the address of spvkiln's wheel.
name: shaders

on: [push, pull_request]

permissions:
  contents: read

jobs:
  shaders:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: ~/.cache/spvkiln
          key: spvkiln-${{ github.sha }}
          restore-keys: spvkiln-
      - name: Install spvkiln
        env:
          WHEEL: ${{ vars.SPVKILN_WHEEL }}
        run: pipx install "$WHEEL"
      - name: Check
        run: spvkiln check shaders --cases shaders --html report.html --message-format github
      - name: Keep the report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: shader-reports
          path: report.html
