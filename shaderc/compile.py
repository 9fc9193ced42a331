#!/usr/bin/env python3
"""Compiles shaderc's source into one static library that is faster than what its own CMake build makes.

The glslang that shaderc bundles is replaced by a newer one. CMake says which files to compile, and how.
They are then compiled as a few large units, which reads each header once and lets calls be inlined across
files. With GCC that is done twice: first to count what train.cpp runs, then guided by those counts.
With --quick it is done once, and optimised less.

The compiler sees only relative paths, so that the library does not depend on where it was built.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
# Files of glslang and shaderc, each with the file of ours that includes it and is compiled in its place.
STAND_INS = {
    "ParseHelper.cpp": "parse_helper.cpp",
    "compiler.cc": "debug_info.cpp",
    "propagateNoContraction.cpp": "no_contraction.cpp",
}
CXX = shlex.split(os.environ.get("CXX", "c++"))
# Fused multiply-adds would make folded constants differ between processors.
FLAGS = ["-O2", "-w", "-ffp-contract=off", "-fPIE", "-ffunction-sections", "-fdata-sections"]

# A file goes to the first unit whose pattern its path matches. The units are linked in this order, and of
# a template that several hold the first copy is kept; so the busiest unit is first.
UNITS = {
    "optimizer": r"spirv-tools/source/opt/(?!canonicalize_ids)",
    "front_end": r"glslang/glslang/(MachineIndependent|GenericCodeGen|OSDependent)/",
    "validator": r"spirv-tools/source/(?!opt/)",
    "back_end": r"glslang/SPIRV/",
    "hlsl": r"glslang/glslang/HLSL/",
    "canonicalize_ids": r"spirv-tools/source/opt/",  # Its header has no guard.
    "shaderc_util": r"shaderc/libshaderc_util/src/",
    "interface": r"shaderc/libshaderc/src/",
}
UNUSED = r"/CInterface/|/stub\.cpp"
# The parser defines macros that would break the files after it, and the builder one that a header must see.
ORDER = {"SpvBuilder.cpp": -1, "glslang_tab.cpp": 1}
# Definitions of names that are private to more than one file of a unit.
PRIVATE = re.compile(
    r"^(?:constexpr|const) u?int(?:32_t)? (k[A-Z]\w+) =|^\w+ (GetArrayLength|HasFloatingPoint|IsSeparator)\(",
    re.MULTILINE,
)


@dataclass
class Unit:
    files: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)


def run(work: Path, *command: str) -> None:
    subprocess.run(command, cwd=work, check=True)


def lay_out(work: Path, shaderc: Path, glslang: Path) -> None:
    """Makes work/source, which is shaderc's source with the other glslang in it."""
    source = work / "source"
    source.mkdir()
    for part in shaderc.resolve().iterdir():
        (source / part.name).symlink_to(glslang.resolve() if part.name == "glslang" else part)
    for own in ("linked.cpp", *STAND_INS.values()):
        (source / own).symlink_to(HERE / own)


def configure(work: Path) -> dict[str, Unit]:
    """Generates the headers that the source needs, and sorts CMake's compile commands into units."""
    options = ["CMAKE_BUILD_TYPE=Release", "CMAKE_EXPORT_COMPILE_COMMANDS=ON", "ENABLE_PCH=OFF"]
    options += ["ENABLE_SPVREMAPPER=OFF", "ENABLE_GLSLANG_BINARIES=OFF", "SPIRV_SKIP_EXECUTABLES=ON"]
    options += [f"SHADERC_SKIP_{part}=ON" for part in ("TESTS", "EXAMPLES", "INSTALL", "COPYRIGHT_CHECK")]
    quiet = ["-Wno-dev", "--log-level=ERROR"]
    run(work, "cmake", "-GNinja", f"-S{work}/source", "-Bbuild", *quiet, *(f"-D{each}" for each in options))
    run(work, "ninja", "-C", "build", "cmake_object_order_depends_target_SPIRV-Tools-opt")

    units = {name: Unit() for name in UNITS}
    for entry in json.loads((work / "build/compile_commands.json").read_text()):
        arguments = [word.replace(f"{work}/", "") for word in shlex.split(entry["command"])]
        target = re.search(r"CMakeFiles/([^/]*)\.dir", entry["command"])
        file = entry["file"].removeprefix(f"{work}/")
        linked = ("SPIRV-Tools-static", "SPIRV-Tools-opt", "glslang", "shaderc_util", "shaderc")
        if target is None or target[1] not in linked or re.search(UNUSED, file):
            continue
        unit = next(units[name] for name, pattern in UNITS.items() if re.search(pattern, file))
        stand_in = STAND_INS.get(Path(file).name)
        unit.files.append(f"source/{stand_in}" if stand_in else file)
        unit.flags = [word for word in arguments if re.match(r"-[DI]|-std=|-fno-(rtti|exceptions)", word)]
    units["shaderc_util"].files.append("source/linked.cpp")
    return units


def joined(work: Path, unit: Unit) -> str:
    """The text of a unit: each of its files, with a name of its own for what it keeps private."""
    lines = []
    files = sorted(unit.files, key=lambda file: (ORDER.get(Path(file).name, 0), file))
    for number, file in enumerate(files):
        text = (work / file).read_text(encoding="utf-8")
        private = sorted({constant or function for constant, function in PRIVATE.findall(text)})
        lines += [f"#define {name} {name}_{number}" for name in private]
        lines += [f'#include "{file}"', *(f"#undef {name}" for name in private)]
    return "\n".join(lines) + "\n"


def compile_units(work: Path, units: dict[str, Unit], flags: list[str]) -> None:
    """Writes shaderc.o."""

    def compile_unit(name: str) -> None:
        run(work, *CXX, *FLAGS, *units[name].flags, *flags, f"-frandom-seed={name}", "-c", f"{name}.cpp")
        print(f"shaderc: compiled {name}, one of {len(units)} units", flush=True)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(compile_unit, units))
    run(work, *CXX, "-r", "-nostdlib", *(f"{name}.o" for name in units), "-o", "shaderc.o")


def train(work: Path) -> None:
    """Runs train.cpp over a shaderc.o that counts, which leaves the counts beside each unit."""
    includes = ["-Isource/shaderc/libshaderc/include", "-Isource/spirv-tools/include"]
    linking = ["shaderc.o", "-lgcov", "-pthread", "-no-pie"]
    run(work, *CXX, "-O1", "-std=c++17", *includes, str(HERE / "train.cpp"), *linking, "-o", "train")
    run(work, "./train", str(HERE / "training.glsl"))


def predefined_macros() -> set[str]:
    lines = subprocess.check_output([*CXX, "-dM", "-E", "-x", "c++", os.devnull], text=True).splitlines()
    return {line.split()[1] for line in lines}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="the `build` folder of the shaderc-sys crate")
    parser.add_argument("glslang", type=Path, help="the `native/glslang` folder of the glslang-sys crate")
    parser.add_argument("library", type=Path, help="the archive to write")
    parser.add_argument("--quick", action="store_true", help="make slower code, in less time")
    options = parser.parse_args()
    # SPIRV-Tools puts the time into its version text.
    os.environ.update(SOURCE_DATE_EPOCH="0", ZERO_AR_DATE="1")

    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary).resolve()
        lay_out(work, options.source, options.glslang)
        units = configure(work)
        for name, unit in units.items():
            (work / f"{name}.cpp").write_text(joined(work, unit))
        macros = predefined_macros()
        if options.quick:
            compile_units(work, units, ["-Og"])
        elif "__GNUC__" in macros and "__clang__" not in macros:
            compile_units(work, units, ["-fprofile-generate", "-fprofile-update=single"])
            train(work)
            # The parser copies a large union at every step, and `rep movsq` is slow to start.
            copying = ["-mstringop-strategy=libcall"] if "__x86_64__" in macros else []
            compile_units(work, units, ["-fprofile-use", *copying])
        else:
            compile_units(work, units, [])
        partial = options.library.resolve().with_name(f"partial-{os.getpid()}.a")
        run(work, "ar", "rcs", str(partial), "shaderc.o")
        partial.replace(options.library)


if __name__ == "__main__":
    main()
