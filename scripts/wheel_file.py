"""Packs the programs as a wheel, which pip installs with no build and no Python code."""

import base64
import hashlib
import io
import re
import stat
import zipfile

Files = dict[str, bytes]


def platform_tag(triple: str, installed: Files) -> str:
    """pip's name for the oldest system on which the programs run."""
    processor = triple.split("-")[0]
    if "-windows-" in triple:
        return "win_amd64"
    if triple.endswith("-darwin"):
        return "macosx_11_0_arm64" if processor == "aarch64" else "macosx_10_15_x86_64"
    newest = max(int(minor) for minor in re.findall(rb"GLIBC_2\.(\d+)", installed["bin/spvkiln-test"]))
    return f"manylinux_2_{newest}_{processor}"


def place(name: str) -> str:
    """Where in a wheel's data a file must be, for pip to put it at `name` under the prefix."""
    return "scripts/" + name.removeprefix("bin/") if name.startswith("bin/") else f"data/{name}"


def record(files: Files, own_name: str) -> bytes:
    def line(name: str) -> str:
        digest = base64.urlsafe_b64encode(hashlib.sha256(files[name]).digest()).rstrip(b"=").decode()
        return f'"{name}",sha256={digest},{len(files[name])}\n'

    return ("".join(map(line, sorted(files))) + f"{own_name},,\n").encode()


def wheel(version: str, triple: str, summary: str, installed: Files) -> tuple[str, bytes]:
    """The wheel's name and bytes. `installed` has paths under a prefix, as the archive does."""
    top, tag = f"spvkiln-{version}", f"py3-none-{platform_tag(triple, installed)}"
    files = {f"{top}.data/{place(name)}": contents for name, contents in installed.items()}
    info = {
        "METADATA": f"Metadata-Version: 2.1\nName: spvkiln\nVersion: {version}\nSummary: {summary}\n"
        "License: Apache-2.0, and for linked libraries the licences in share/licenses/spvkiln\n",
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: spvkiln\nRoot-Is-Purelib: false\nTag: {tag}\n",
    }
    files |= {f"{top}.dist-info/{name}": text.encode() for name, text in info.items()}
    files[f"{top}.dist-info/RECORD"] = record(files, f"{top}.dist-info/RECORD")

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, contents in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (stat.S_IFREG | (0o755 if ".data/scripts/" in name else 0o644)) << 16
            archive.writestr(entry, contents, zipfile.ZIP_DEFLATED)
    return f"{top}-{tag}.whl", packed.getvalue()
