"""The archives of this release. A checkout has none; scripts/bazel_module.py fills them in for the published module."""

visibility("//rules/...")

# From each target triple to an address and a checksum.
PROGRAMS = {}

LAVAPIPES = {}
