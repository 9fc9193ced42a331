# Builds the archive and the wheel for each platform, tries it on the example, and attaches all of them to a draft release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  # macOS has no copy of the texts that its archive must carry.
  licences:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/upload-artifact@v4
        with:
          name: licences
          path: /usr/share/common-licenses/*GPL-*
          if-no-files-found: error

  archive:
    needs: licences
    strategy:
      fail-fast: false
      matrix:
        include:
          # In Debian 12, since spvkiln-test needs a glibc as new as the one it was built with.
          - {os: ubuntu-24.04, container: "rust:1.95.0-bookworm"}
          - {os: ubuntu-24.04-arm, container: "rust:1.95.0-bookworm"}
          - {os: macos-15-intel}
          - {os: macos-15}
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    env:
      RUSTUP_TOOLCHAIN: 1.95.0
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: licences
          path: target/licences
      - run: echo "SPVKILN_LICENCES=$PWD/target/licences" >>"$GITHUB_ENV"
      - if: matrix.container
        run: apt-get update && apt-get upgrade -y && apt-get install -y python3-venv && git config --global safe.directory "$PWD"
      - if: matrix.container
        uses: mamba-org/setup-micromamba@v2
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: scripts/release
      - name: Check that this platform gives the locked modules
        run: |
          mkdir unpacked
          tar -xzf target/archive/*.tar.gz -C unpacked --strip-components=1
          unpacked/bin/spvkiln build examples/kernels -o out
          unpacked/bin/spvkiln verify out --lock examples/kernels.lock
      - name: Check that the wheel does too
        run: |
          python3 -m venv venv
          venv/bin/pip install --no-index target/archive/*.whl
          venv/bin/spvkiln build examples/kernels -o from-wheel --no-cache
          venv/bin/spvkiln verify from-wheel --lock examples/kernels.lock
      - name: Check that the tag is this version
        if: github.ref_type == 'tag'
        run: test "$(unpacked/bin/spvkiln --version | cut -d' ' -f2)" = "${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: release-${{ matrix.os }}
          path: target/archive/*
          if-no-files-found: error

  windows:
    runs-on: ubuntu-24.04
    env:
      RUSTUP_TOOLCHAIN: 1.95.0
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: sudo apt-get update && sudo apt-get install -y g++-mingw-w64-x86-64-posix
      - run: scripts/release target/archive x86_64-pc-windows-gnu
      - uses: actions/upload-artifact@v4
        with:
          name: release-windows
          path: target/archive/*
          if-no-files-found: error

  try-windows:
    needs: windows
    runs-on: windows-latest
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: release-windows
      - name: Check that this platform gives the locked modules
        run: |
          python -m venv venv
          venv/Scripts/pip install --no-index ./*.whl
          venv/Scripts/spvkiln build examples/kernels -o out
          venv/Scripts/spvkiln verify out --lock examples/kernels.lock

  draft:
    if: github.ref_type == 'tag'
    needs: [archive, try-windows]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: release-*
          merge-multiple: true
          path: files
      - run: scripts/bazel_module.py files "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
      - working-directory: files
        run: tar -czf bazel-registry.tar.gz registry && cat ./*.sha256 >SHA256SUMS && sha256sum --check SHA256SUMS
      - working-directory: files
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*.tar.gz ./*.tar.xz ./*.whl ./*-sources.tar SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
