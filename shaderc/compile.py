#!/usr/bin/env python3
"""Compiles the recipe of prepare.py into one static library, which is faster than the one that cargo.rs makes.

With GCC the units are compiled twice: first to count what train.cpp runs, then guided by those counts.
With --quick they are compiled once, and optimised less.

The compiler sees only relative paths, so that the library does not depend on where it was built.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
CXX = shlex.split(os.environ.get("CXX", "c++"))
FLAGS = ["-std=c++17", "-O2", "-w", "-fPIE", "-ffunction-sections", "-fdata-sections"]


def run(work: Path, *command: str) -> None:
    subprocess.run(command, cwd=work, check=True)


def from_recipe(work: Path, kind: str) -> list[str]:
    lines = (work / "recipe.txt").read_text(encoding="utf-8").splitlines()
    return [line.removeprefix(f"{kind} ") for line in lines if line.startswith(f"{kind} ")]


def includes(work: Path) -> list[str]:
    return [f"-I{folder}" for folder in from_recipe(work, "include")]


def compile_units(work: Path, flags: list[str]) -> None:
    """Writes shaderc.o."""
    units = from_recipe(work, "unit")
    command = [*CXX, *FLAGS, *includes(work), *from_recipe(work, "flag"), *flags]

    def compile_unit(name: str) -> None:
        run(work, *command, f"-frandom-seed={name}", "-c", f"{name}.cpp")
        print(f"shaderc: compiled {name}, one of {len(units)} units", flush=True)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(compile_unit, units))
    run(work, *CXX, "-r", "-nostdlib", *(f"{name}.o" for name in units), "-o", "shaderc.o")


def train(work: Path) -> None:
    """Runs train.cpp over a shaderc.o that counts, which leaves the counts beside each unit."""
    linking = ["shaderc.o", "-lgcov", "-pthread", "-no-pie"]
    run(work, *CXX, "-O1", "-std=c++17", *includes(work), str(HERE / "train.cpp"), *linking, "-o", "train")
    run(work, "./train", str(HERE / "training.glsl"))


def predefined_macros() -> set[str]:
    lines = subprocess.check_output([*CXX, "-dM", "-E", "-x", "c++", os.devnull], text=True).splitlines()
    return {line.split()[1] for line in lines}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shaderc", help="the `build` folder of the shaderc-sys crate")
    parser.add_argument("glslang", help="the `native/glslang` folder of the glslang-sys crate")
    parser.add_argument("library", type=Path, help="the archive to write")
    parser.add_argument("--quick", action="store_true", help="make slower code, in less time")
    options = parser.parse_args()
    os.environ.update(ZERO_AR_DATE="1")

    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary).resolve() / "source"
        run(Path.cwd(), sys.executable, str(HERE / "prepare.py"), options.shaderc, options.glslang, str(work))
        macros = predefined_macros()
        if options.quick:
            compile_units(work, ["-Og"])
        elif "__GNUC__" in macros and "__clang__" not in macros:
            compile_units(work, ["-fprofile-generate", "-fprofile-update=single"])
            train(work)
            # The parser copies a large union at every step, and `rep movsq` is slow to start.
            copying = ["-mstringop-strategy=libcall"] if "__x86_64__" in macros else []
            compile_units(work, ["-fprofile-use", *copying])
        else:
            compile_units(work, [])
        partial = options.library.resolve().with_name(f"partial-{os.getpid()}.a")
        run(work, "ar", "rcs", str(partial), "shaderc.o")
        partial.replace(options.library)


if __name__ == "__main__":
    main()
