#!/usr/bin/env python3
"""Packs lavapipe into lavapipe-VERSION-TRIPLE.tar.xz, with a checksum file. Run scripts/setup first.

It holds the folder of scripts/lavapipe without the validation layers, symbol tables, and what only LLVM's
reader of Windows manifests needs. With --quick it is larger, and ready sooner.

Usage: lavapipe_archive.py OUTPUT_FOLDER [--quick]
"""

import json
import lzma
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from archive import CHECKOUT, Files, files_under, output, own_version, publish, tar

ROOTS = ("libvulkan.so.1", "libvulkan_lvp.so")


def replace_libxml2(lib: Path) -> set[str]:
    """A driver never calls it, and it brings ICU and iconv. Gives the names of the replaced files."""
    libraries = list(lib.glob("libxml2.so*"))
    imported = output("nm", "--dynamic", "--undefined-only", *lib.glob("libLLVM*"))
    names = sorted(set(re.findall(r" (_*xml\w+)$", imported, re.MULTILINE)))
    source = "".join(f"void {name}(void) {{ __builtin_trap(); }}\n" for name in names)
    for library in libraries:
        library.unlink()
        command = ["cc", "-shared", "-nostdlib", "-fPIC", "-x", "c", "-", f"-Wl,-soname,{library.name}"]
        subprocess.run([*command, "-o", str(library)], input=source, text=True, check=True)
    return {library.name for library in libraries}


def needed(lib: Path) -> set[str]:
    """The names of the roots, and of the libraries in `lib` that they load."""
    found: set[str] = set()
    waiting = list(ROOTS)
    while waiting:
        name = waiting.pop()
        if name not in found and (lib / name).exists():
            found.add(name)
            waiting += re.findall(r"\(NEEDED\).*\[(.*)\]", output("readelf", "--dynamic", lib / name))
    return found


def licences(libraries: set[str]) -> Files:
    """The terms of each package that one of the libraries comes from, and an index."""
    files: Files = {}
    index = ""
    for path in sorted((CHECKOUT / ".tools/vulkan/conda-meta").glob("*.json")):
        package = json.loads(path.read_text())
        if libraries.isdisjoint(os.path.basename(file) for file in package["files"]):
            continue
        name = f"{package['name']}-{package['version']}"
        index += f"{name}\t{package['license']}\n"
        unpacked = Path(package["extracted_package_dir"])
        files |= files_under(unpacked / "info/licenses", f"licenses/{name}")
    for path in map(Path, ("/usr/share/doc/libc6/copyright", "/usr/share/common-licenses/LGPL-2.1")):
        files[f"licenses/glibc/{path.name}"] = path.read_bytes()
    return files | {"licenses/PACKAGES": index.encode()}


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[2:] not in ([], ["--quick"]):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as work:
        folder = Path(work) / "lavapipe"
        output(CHECKOUT / "scripts/lavapipe", folder)
        shutil.rmtree(folder / "share/vulkan/explicit_layer.d")
        replaced = replace_libxml2(folder / "lib")
        libraries = needed(folder / "lib")
        for path in list((folder / "lib").iterdir()):
            # The file is a hard link to the installed one, so it is replaced and not changed.
            stripped = Path(work) / "stripped"
            if path.name in libraries:
                output("strip", "--strip-unneeded", "-o", stripped, path)
                stripped.replace(path)
            else:
                path.unlink()
        files = {name.removeprefix("./"): data for name, data in files_under(folder, ".").items()}
    files |= licences(libraries - replaced)

    top = f"lavapipe-{own_version()}-{output('rustc', '--print', 'host-tuple').strip()}"
    packed = lzma.compress(tar(top, files), preset=0 if sys.argv[2:] else 9)
    print(publish(Path(sys.argv[1]).resolve(), f"{top}.tar.xz", packed))


if __name__ == "__main__":
    main()
