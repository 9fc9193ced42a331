#!/usr/bin/env python3
"""Times `bazel build` and `nix build` beside the command line on any folder of shaders, in one run.

Each builds a copy of the folder with the programs from scripts/build, and must give the same manifest.
Bazel's server is warm, and a cold build follows `bazel clean`. Nix has a store of its own, from which
a cold build finds all but the programs removed.

With --tests, each also checks and tests the shaders on lavapipe, once: cold, after a comment in the most
included header, after an edit to one template, and in a second checkout. Give Bazel an empty cache for that.
"""

import argparse
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from compile import DIST, Subject, files_to_edit, measure

CHECKOUT = Path(__file__).resolve().parent.parent
COMMENT = b"// A comment that moves every line.\n"
EDIT = "layout(constant_id = 90{0}) const int edit_{0} = 0;"

BUILD_FILE = """load("@rules_spvkiln//rules:defs.bzl", "spirv_library", "spirv_test_suite")
SHADERS = ["glsl", "comp", "vert", "frag"]
spirv_library(
    name = "out",
    srcs = glob(["src/**/*." + extension for extension in SHADERS], allow_empty = True),
    hdrs = glob(["src/**/*.glslh", "src/**/*.h"], allow_empty = True),
    variants = glob(["src/**/*.yaml"], allow_empty = True),
)
spirv_test_suite(name = "tests", library = ":out", allow = ALLOWED, size = "enormous")
filegroup(name = "empty")
"""

EXPRESSION = """with (import CHECKOUT { }).lib.mkLib {
  system = builtins.currentSystem;
  spvkiln = builtins.storePath (builtins.readFile ./programs.path);
  lavapipe = builtins.storePath (builtins.readFile ./lavapipe.path);
}; rec {
  shaders = buildShaders { name = "shaders"; src = ./src; };
  check = checkShaders { inherit shaders; allow = ALLOWED; };
  test = testShaders { inherit shaders; allow = ALLOWED; };
}
"""


def write_workspace(folder: Path, lavapipe: Path, allowed: list[str]) -> None:
    example = CHECKOUT / "examples/bazel"
    for name in (".bazelrc", "MODULE.bazel", "WORKSPACE", "WORKSPACE.bzlmod"):
        text = (example / name).read_text().replace('"../.."', f'"{CHECKOUT}"')
        for call in ("spvkiln.toolchain", "spvkiln_register_toolchains"):
            text = text.replace(f"{call}()", f'{call}(path = "{DIST.parent}", lavapipe_path = "{lavapipe}")')
        (folder / name).write_text(text)
    (folder / "BUILD.bazel").write_text(BUILD_FILE.replace("ALLOWED", repr(allowed)))


def write_expression(folder: Path, lavapipe: Path, allowed: list[str]) -> None:
    """Also adds the programs and lavapipe to the store, as roots."""
    shutil.copytree(DIST.parent, folder.with_name("programs") / "bin")
    for tool in (folder.with_name("programs"), lavapipe):
        stored = shell(f"nix-store --add {tool}").strip()
        shell(f"nix-store --realise {stored} --add-root {tool}.root")
        (folder / f"{tool.name}.path").write_text(stored)
    listed = "[" + " ".join(f'"{kind}"' for kind in allowed) + "]"
    (folder / "default.nix").write_text(
        EXPRESSION.replace("CHECKOUT", str(CHECKOUT)).replace("ALLOWED", listed)
    )


def shell(command: str) -> str:
    done = subprocess.run(command, shell=True, check=False, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{command}\nfailed:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return done.stdout


def compare(
    name: str,
    subject: Subject,
    forget: Callable[[], object],
    built: Path,
    base: Subject,
    empty: str | None = None,
) -> None:
    """Cold builds of `subject` take turns with those of the command line, so that both meet the same load."""
    measure(subject.command)
    own, other, idle = [], [], []
    for _ in range(subject.runs):
        other.append(base.cold().wall)
        if empty:
            forget()
            idle.append(measure(empty).wall)
        forget()
        own.append(measure(subject.command).wall)
    if (built / "manifest.json").read_bytes() != (base.out / "manifest.json").read_bytes():
        sys.exit(f"{name} gives another manifest than the command line")
    cold, plain = statistics.median(own), statistics.median(other)
    template = files_to_edit(base)[0]
    edited = subject.timed(lambda run: subject.edit(template, r"\Z", f"\n{EDIT.format(run)}\n")).wall
    print(f"{name}, cold: {cold:.2f} s, {cold / plain:.2f} times the command line's {plain:.2f} s")
    if idle:
        fixed = statistics.median(idle)
        rest = (cold - fixed) / plain
        print(f"{name}, empty build: {fixed:.2f} s; the rest is {rest:.2f} times the command line's")
    print(f"{name}, {template} edited: {edited:.2f} s, {edited / cold:.2f} of a cold build", flush=True)


def daily(name: str, folder: Path, base: Subject, test: Callable[[Path], str], ahead: str) -> None:
    """`test` checks and tests a checkout and gives its log, in which `ahead` matches each run of a part."""

    def step(what: str, checkout: Path, cold: float | None = None) -> float:
        start = time.perf_counter()
        log = test(checkout)
        seconds = time.perf_counter() - start
        share = f", {seconds / cold:.3f} of cold" if cold else ""
        parts = len(re.findall(ahead, log, re.MULTILINE))
        rest = sum(map(int, re.findall(r"from the cache, and ran (\d+)", log)))
        print(
            f"{name} with tests, {what}: {seconds:.1f} s{share}; ran {parts} parts and {rest} more variants",
            flush=True,
        )
        return seconds

    base.cold()
    template, header = files_to_edit(base)
    cold = step("cold", folder)
    if header:
        path = next((folder / "src").rglob(header))
        path.write_bytes(COMMENT + path.read_bytes())
        step(f"a comment in {header}", folder, cold)
    path = next((folder / "src").rglob(template))
    path.write_bytes(path.read_bytes() + f"\n{EDIT.format(0)}\n".encode())
    step(f"{template} edited", folder, cold)
    second = folder.with_name(f"second-{folder.name}")
    shutil.copytree(folder, second, ignore=shutil.ignore_patterns("bazel-*", "result*"))
    step("a second checkout", second, cold)


def time_bazel(options: argparse.Namespace, root: Path, base: Subject) -> None:
    def bazel(checkout: Path) -> str:
        return f"cd {shlex.quote(str(checkout))} && {options.bazel}"

    def test(checkout: Path) -> str:
        """Bazel names only the actions that it runs, or looks up in a cache."""
        log = root / "spawns.json"
        printed = shell(
            f"{bazel(checkout)} test :tests --test_output=all --execution_log_json_file={log} {options.cache}"
        )
        spawns = re.findall(r'"mnemonic": "(\w+)".*?"cacheHit": (\w+)', log.read_text(), re.DOTALL)
        run = [mnemonic for mnemonic, is_cached in spawns if is_cached == "false"]
        return "\n".join(run) + "\n" + (printed if "TestRunner" in run else "")

    folder = root / "bazel"
    subject = Subject(f"{bazel(folder)} build :out", options.sources, folder, options.runs)
    write_workspace(folder, root / "lavapipe", options.allow)
    try:
        if options.tests:
            daily("Bazel", folder, base, test, r"^Spirv(Check|Test)$")
        else:
            clean, empty = f"{bazel(folder)} clean", f"{bazel(folder)} build :empty"
            compare("Bazel", subject, lambda: shell(clean), folder / "bazel-bin/out", base, empty)
    finally:
        for checkout in root.glob("*bazel"):
            shell(f"{bazel(checkout)} clean --expunge")


def time_nix(options: argparse.Namespace, root: Path, base: Subject) -> None:
    def test(checkout: Path) -> str:
        return shell(f"cd {shlex.quote(str(checkout))} && {options.nix} -A check -A test 2>&1")

    folder = root / "nix"
    for variable, name in (("STORE", "store"), ("STATE", "state"), ("LOG", "log")):
        os.environ[f"NIX_{variable}_DIR"] = str(root / name)
    os.environ["NIX_REMOTE"] = "local"
    here = f"cd {shlex.quote(str(folder))} &&"
    subject = Subject(f"{here} {options.nix} -A shaders", options.sources, folder, options.runs)
    write_expression(folder, root / "lavapipe", options.allow)
    if options.tests:
        daily("Nix", folder, base, test, r"^building '.*-results\.drv'")
    else:
        compare("Nix", subject, lambda: shell(f"{here} rm result && nix-store --gc"), folder / "result", base)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sources", type=Path)
    parser.add_argument("--bazel", help="the command, with any start-up options")
    parser.add_argument("--nix", help="the command, such as `nix-build --max-jobs 2`")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--tests", action="store_true", help="time checks and tests, and not builds alone")
    parser.add_argument(
        "--cache", default="", help="Bazel's flag for its cache, as in --cache=--remote_cache=URL"
    )
    parser.add_argument("--allow", action="append", default=[], help="a kind of finding that the tree has")
    options = parser.parse_args()
    if not (options.bazel or options.nix):
        parser.error("give --bazel, --nix or both")

    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary)
        plain = f"{shlex.quote(str(DIST))} build {{src}} -o {{out}} --no-cache"
        base = Subject(plain, options.sources, root / "plain", runs=1)
        shell(f"{CHECKOUT}/scripts/lavapipe {root}/lavapipe")
        try:
            if options.bazel:
                time_bazel(options, root, base)
            if options.nix:
                time_nix(options, root, base)
        finally:
            # A store's folders cannot be written, and so not removed.
            shell(f"find {shlex.quote(temporary)} -type d -exec chmod u+w {{}} +")


if __name__ == "__main__":
    main()
