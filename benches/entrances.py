#!/usr/bin/env python3
"""Times `bazel build` and `nix build` beside the command line on any folder of shaders, in one run.

Each builds a copy of the folder with the programs from scripts/build, and must give the same manifest.
Bazel's server is warm, and a cold build follows `bazel clean`. Nix has a store of its own, from which
a cold build finds all but the programs removed.
"""

import argparse
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from compile import DIST, Subject, files_to_edit, measure

CHECKOUT = Path(__file__).resolve().parent.parent
EDIT = "layout(constant_id = 90{0}) const int edit_{0} = 0;"

BUILD_FILE = """load("@rules_spvkiln//rules:defs.bzl", "spirv_library")
SHADERS = ["glsl", "comp", "vert", "frag"]
spirv_library(
    name = "out",
    srcs = glob(["src/**/*." + extension for extension in SHADERS], allow_empty = True),
    hdrs = glob(["src/**/*.glslh", "src/**/*.h"], allow_empty = True),
    variants = glob(["src/**/*.yaml"], allow_empty = True),
)
"""


def write_workspace(folder: Path) -> None:
    example = CHECKOUT / "examples/bazel"
    for name in (".bazelrc", "MODULE.bazel", "WORKSPACE", "WORKSPACE.bzlmod"):
        text = (example / name).read_text().replace('"../.."', f'"{CHECKOUT}"')
        for call in ("spvkiln.toolchain", "spvkiln_register_toolchains"):
            text = text.replace(f"{call}()", f'{call}(path = "{DIST.parent}")')
        (folder / name).write_text(text)
    (folder / "BUILD.bazel").write_text(BUILD_FILE)


def write_expression(folder: Path) -> None:
    shutil.copytree(DIST.parent, folder / "programs/bin")
    (folder / "default.nix").write_text(
        f"""((import {CHECKOUT} {{ }}).lib.mkLib {{
          system = builtins.currentSystem;
          spvkiln = builtins.storePath (builtins.readFile ./programs.path);
        }}).buildShaders {{ name = "shaders"; src = ./src; }}"""
    )


def shell(command: str) -> str:
    return subprocess.run(command, shell=True, check=True, capture_output=True, text=True).stdout


def compare(name: str, subject: Subject, forget: Callable[[], object], built: Path, base: Subject) -> None:
    """Cold builds of `subject` take turns with those of the command line, so that both meet the same load."""
    measure(subject.command)
    own, other = [], []
    for _ in range(subject.runs):
        other.append(base.cold().seconds)
        forget()
        own.append(measure(subject.command).seconds)
    if (built / "manifest.json").read_bytes() != (base.out / "manifest.json").read_bytes():
        sys.exit(f"{name} gives another manifest than the command line")
    cold, plain = statistics.median(own), statistics.median(other)
    template = files_to_edit(base)[0]
    edited = subject.after_adding(template, EDIT).seconds
    print(f"{name}, cold: {cold:.2f} s, {cold / plain:.2f} times the command line's {plain:.2f} s")
    print(f"{name}, {template} edited: {edited:.2f} s, {edited / cold:.2f} of a cold build", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sources", type=Path)
    parser.add_argument("--bazel", help="the command, with any start-up options")
    parser.add_argument("--nix", help="the command, such as `nix-build --max-jobs 2`")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    if not (options.bazel or options.nix):
        parser.error("give --bazel, --nix or both")

    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary)
        plain = f"{shlex.quote(str(DIST))} build {{src}} -o {{out}} --no-cache"
        base = Subject(plain, options.sources, root / "plain", runs=1)
        try:
            if options.bazel:
                folder = root / "bazel"
                bazel = f"cd {shlex.quote(str(folder))} && {options.bazel}"
                subject = Subject(f"{bazel} build :out", options.sources, folder, options.runs)
                write_workspace(folder)
                try:
                    compare("Bazel", subject, lambda: shell(f"{bazel} clean"), folder / "bazel-bin/out", base)
                finally:
                    shell(f"{bazel} clean --expunge")
            if options.nix:
                folder = root / "nix"
                for variable, name in (("STORE", "store"), ("STATE", "state"), ("LOG", "log")):
                    os.environ[f"NIX_{variable}_DIR"] = str(root / name)
                os.environ["NIX_REMOTE"] = "local"
                here = f"cd {shlex.quote(str(folder))} &&"
                subject = Subject(f"{here} {options.nix}", options.sources, folder, options.runs)
                write_expression(folder)
                programs = shell(f"{here} nix-store --add programs").strip()
                shell(f"{here} nix-store --realise {programs} --add-root programs.root")
                (folder / "programs.path").write_text(programs)
                collect = f"{here} rm result && nix-store --gc"
                compare("Nix", subject, lambda: shell(collect), folder / "result", base)
        finally:
            # A store's folders cannot be written, and so not removed.
            shell(f"chmod -R u+w {shlex.quote(temporary)}")


if __name__ == "__main__":
    main()
