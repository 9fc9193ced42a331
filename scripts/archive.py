#!/usr/bin/env python3
"""Packs built programs into spvkiln-VERSION-TRIPLE.tar.gz and into a wheel, with a checksum file beside each.

Nothing about the files but their names, contents and whether they are programs reaches the archive.

Usage: archive.py PROGRAM_FOLDER OUTPUT_FOLDER [TRIPLE]
"""

import gzip
import hashlib
import io
import json
import os
import re
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import Any

from wheel_file import wheel

CHECKOUT = Path(__file__).resolve().parent.parent
LICENCE_NAME = re.compile(r"(un|psf-)?licen[cs]e(?![-_]check)|copying|copyright|notice", re.IGNORECASE)
# Build dependencies whose source the build script puts into the programs.
CARRIERS = ("glslang-sys", "rustpython-pylib")
# Where Debian and its derivatives keep the terms of the libraries that the programs take in. On macOS,
# SPVKILN_LICENCES names a copy of that folder.
COMMON = os.environ.get("SPVKILN_LICENCES") or "/usr/share/common-licenses"
GNU_LICENCES = {
    "malachite/LGPL-3": f"{COMMON}/LGPL-3",
    "gcc/GPL-3": f"{COMMON}/GPL-3",
}
SYSTEM_LICENCES = {
    "darwin": GNU_LICENCES,
    "linux-gnu": {
        "glibc/copyright": "/usr/share/doc/libc6/copyright",
        "glibc/LGPL-2.1": f"{COMMON}/LGPL-2.1",
        "gcc/copyright": "/usr/share/doc/libstdc++6/copyright",
        **GNU_LICENCES,
    },
    "windows-gnu": {
        "mingw-w64/copyright": "/usr/share/doc/mingw-w64-common/copyright",
        "gcc/copyright": "/usr/share/doc/gcc-mingw-w64-base/copyright",
        **GNU_LICENCES,
    },
}

Files = dict[str, bytes]


def output(*command: str | Path) -> str:
    return subprocess.run(command, cwd=CHECKOUT, check=True, stdout=subprocess.PIPE, text=True).stdout


def files_under(folder: Path, prefix: str) -> Files:
    paths = filter(Path.is_file, folder.rglob("*"))
    return {f"{prefix}/{path.relative_to(folder).as_posix()}": path.read_bytes() for path in paths}


def linked_crates(triple: str) -> dict[str, Any]:
    """Cargo's description of each crate whose code is in the programs, by NAME-VERSION."""
    tree = output(
        "cargo", "tree", "--locked", "--edges=normal,no-proc-macro", "--prefix=none", "--target", triple
    )
    linked = {f"{name}-{version}" for name, version in re.findall(r"^(\S+) v(\S+)", tree, re.MULTILINE)}
    metadata = output("cargo", "metadata", "--locked", "--format-version=1", "--filter-platform", triple)
    crates = {f"{crate['name']}-{crate['version']}": crate for crate in json.loads(metadata)["packages"]}
    linked |= {name for name, crate in crates.items() if crate["name"] in CARRIERS}
    return {name: crates[name] for name in sorted(linked)}


def licences(crates: dict[str, Any], triple: str) -> Files:
    """Every licence file in the crates, those of the C and C++ libraries inside them too, and an index."""
    files = {path.name: path.read_bytes() for path in (CHECKOUT / "LICENSE", CHECKOUT / "scripts/RELINKING")}
    index = "Each crate in the programs, its licence and its source. Its licence files are under crates/.\n\n"
    for name, crate in crates.items():
        if crate["source"] is None:
            continue
        licence = crate["license"] or crate["license_file"]
        if not licence:
            sys.exit(f"error: {name} states no licence")
        index += f"{name}\t{licence}\t{crate['repository'] or ''}\n"
        folder = Path(crate["manifest_path"]).parent
        for path in filter(Path.is_file, folder.rglob("*")):
            inner = path.relative_to(folder)
            if any(map(LICENCE_NAME.match, inner.parts)) and path.suffix not in (".rs", ".py", ".sh"):
                files[f"crates/{name}/{inner.as_posix()}"] = path.read_bytes()
    files["CRATES"] = index.encode()

    rust = Path(output("rustc", "--print", "sysroot").strip()) / "share/doc/rust"
    others = {"rust/COPYRIGHT-library.html": str(rust / "COPYRIGHT-library.html")}
    for name, source in (others | SYSTEM_LICENCES.get(triple.split("-", 2)[2], {})).items():
        if not Path(source).is_file():
            sys.exit(f"error: {source} is missing, and the archive must carry that licence")
        files[name] = Path(source).read_bytes()
    return {f"share/licenses/spvkiln/{name}": contents for name, contents in files.items()}


def help_files(compiler: Path) -> Files:
    """Shell completions and man pages, where shells and man look for them."""
    completions = {
        "bash": "bash-completion/completions/spvkiln",
        "fish": "fish/vendor_completions.d/spvkiln.fish",
        "zsh": "zsh/site-functions/_spvkiln",
    }
    files = {
        f"share/{path}": output(compiler, "completions", shell).encode()
        for shell, path in completions.items()
    }
    with tempfile.TemporaryDirectory() as folder:
        output(compiler, "man-pages", folder)
        return files | files_under(Path(folder), "share/man/man1")


def checksums(files: Files) -> bytes:
    """What `sha256sum --check` reads."""
    return "".join(f"{hashlib.sha256(files[name]).hexdigest()}  {name}\n" for name in sorted(files)).encode()


def tar(top: str, files: Files) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=tarfile.GNU_FORMAT) as archive:
        for name, contents in sorted(files.items()):
            entry = tarfile.TarInfo(f"{top}/{name}")
            entry.size = len(contents)
            entry.mode = 0o755 if name.startswith("bin/") or name.endswith("/ld.so") else 0o644
            archive.addfile(entry, io.BytesIO(contents))
    return packed.getvalue()


def pack(top: str, files: Files) -> bytes:
    return gzip.compress(tar(top, files), compresslevel=6, mtime=0)


def publish(folder: Path, name: str, contents: bytes) -> Path:
    """Writes a file of the release, and its checksum file."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(contents)
    (folder / f"{name}.sha256").write_bytes(checksums({name: contents}))
    return folder / name


def own_version() -> str:
    return (CHECKOUT / "Cargo.toml").read_text().split('\nversion = "')[1].split('"')[0]


def main() -> None:
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    programs, out = (Path(argument).resolve() for argument in sys.argv[1:3])
    triple = sys.argv[3] if sys.argv[3:] else output("rustc", "--print", "host-tuple").strip()
    suffix = ".exe" if "-windows-" in triple else ""
    crates = linked_crates(triple)
    own = next(crate for crate in crates.values() if crate["name"] == "spvkiln")
    version = own["version"]

    names = (f"spvkiln{suffix}", f"spvkiln-test{suffix}")
    files = {f"bin/{name}": (programs / name).read_bytes() for name in names}
    files |= files_under(CHECKOUT / "cmake", "share/cmake/spvkiln")
    files |= files_under(CHECKOUT / "schemas", "share/spvkiln/schemas")
    if not suffix:
        files |= help_files(programs / "spvkiln")
    files |= licences(crates, triple)
    for_pip = wheel(version, triple, own["description"], files)
    files["SHA256SUMS"] = checksums(files)

    top = f"spvkiln-{version}-{triple}"
    publish(out, *for_pip)
    print(publish(out, f"{top}.tar.gz", pack(top, files)))


if __name__ == "__main__":
    main()
