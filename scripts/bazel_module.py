#!/usr/bin/env python3
"""Writes the Bazel module of a release into FOLDER, and its entry for a registry into FOLDER/registry.

The module names each archive of the programs and of lavapipe in FOLDER, with its checksum. BASE_URL is where
those archives and the module's own will be published.

Usage: bazel_module.py FOLDER BASE_URL
"""

import base64
import hashlib
import json
import re
import sys
from pathlib import Path

from archive import CHECKOUT, files_under, own_version, pack, publish

NAME = "rules_spvkiln"
ROOT_FILES = ("BUILD.bazel", "Cargo.toml", "LICENSE", "MODULE.bazel", "WORKSPACE", "WORKSPACE.bzlmod")
RELEASE_FILE = "rules/private/release.bzl"


def archives(folder: Path, prefix: str, suffix: str, base: str) -> dict[str, list[str]]:
    """From each target triple to the address and the checksum of its archive."""
    return {
        path.name.removeprefix(prefix).removesuffix(suffix): [
            f"{base}/{path.name}",
            hashlib.sha256(path.read_bytes()).hexdigest(),
        ]
        for path in sorted(folder.glob(f"{prefix}*{suffix}"))
    }


def write_json(path: Path, value: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=4) + "\n")


def main() -> None:
    if len(sys.argv) != 3 or not re.match(r"\w+://", sys.argv[2]):
        sys.exit(__doc__)
    folder = Path(sys.argv[1]).resolve()
    base = sys.argv[2].rstrip("/")
    version = own_version()
    tables = {
        "PROGRAMS": archives(folder, f"spvkiln-{version}-", ".tar.gz", base),
        "LAVAPIPES": archives(folder, f"lavapipe-{version}-", ".tar.xz", base),
    }
    if not tables["PROGRAMS"]:
        sys.exit(f"error: {folder} has no spvkiln-{version}-TRIPLE.tar.gz; run scripts/release first")

    files = {name: (CHECKOUT / name).read_bytes() for name in ROOT_FILES}
    files |= files_under(CHECKOUT / "rules", "rules")
    for name, table in tables.items():
        filled = f"{name} = {json.dumps(table, indent=4)}"
        files[RELEASE_FILE] = files[RELEASE_FILE].replace(f"{name} = {{}}".encode(), filled.encode())
    top = f"{NAME}-{version}"
    packed = pack(top, files)
    publish(folder, f"{top}.tar.gz", packed)

    entry = folder / "registry/modules" / NAME
    integrity = "sha256-" + base64.b64encode(hashlib.sha256(packed).digest()).decode()
    source = {"url": f"{base}/{top}.tar.gz", "integrity": integrity, "strip_prefix": top}
    write_json(entry / version / "source.json", source)
    (entry / version / "MODULE.bazel").write_bytes(files["MODULE.bazel"])
    write_json(entry / "metadata.json", {"versions": [version], "yanked_versions": {}})
    write_json(folder / "registry/bazel_registry.json", {"mirrors": []})
    print(folder / "registry")


if __name__ == "__main__":
    main()
