#!/usr/bin/env python3
"""The recipe for spvkiln's C++: which source, which patches, and which files and macros go to the compiler.

It takes shaderc and SPIRV-Tools from one crate and a newer glslang from another, applies `patches`, adds
`grammar.txt` to the grammar of SPIR-V, and joins the files into a few large units. That reads each header once, and
lets calls be inlined across files. In FOLDER it leaves `UNIT.cpp` for each unit, and `recipe.txt`, whose lines each
start with `unit`, `include` or `flag`. compile.py and cargo.rs hand those to a compiler.
"""

import argparse
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
GRAMMARS = "spirv-headers/include/spirv/unified1"

# The units are linked in this order, and of a template that several hold the first copy is kept; so the busiest
# unit is first. A file belongs to the last unit that names it.
UNITS = {
    "optimizer": ["spirv-tools/source/opt/*.cpp"],
    "front_end": ["glslang/glslang/GenericCodeGen/*.cpp", "glslang/glslang/MachineIndependent/**/*.cpp"],
    "validator": ["spirv-tools/source/*.cpp", "spirv-tools/source/util/*.cpp", "spirv-tools/source/val/*.cpp"],
    "back_end": ["glslang/SPIRV/*.cpp"],
    "hlsl": ["glslang/glslang/HLSL/*.cpp"],
    # Its header has no guard.
    "canonicalize_ids": ["spirv-tools/source/opt/canonicalize_ids_pass.cpp"],
    # The types of Windows have the names of the parser's tokens.
    "system": ["glslang/glslang/OSDependent/{system}/*.cpp"],
    "shaderc_util": ["shaderc/libshaderc_util/src/*.cc", "identity.cpp"],
    "interface": ["shaderc/libshaderc/src/shaderc.cc"],
}
UNUSED = re.compile(r"_test\.cc$|/pch_\w+\.cpp$|/mimalloc\.cpp$")
# The parser defines macros that would break the files after it, and the builder one that a header must see.
ORDER = {"SpvBuilder.cpp": -1, "glslang_tab.cpp": 1}
# Definitions of names that are private to more than one file of a unit.
PRIVATE = re.compile(
    r"^(?:constexpr|const) u?int(?:32_t)? (k[A-Z]\w+) =|^\w+ (GetArrayLength|HasFloatingPoint|IsSeparator)\(",
    re.MULTILINE,
)
MACROS = ["NDEBUG", "ENABLE_HLSL", "ENABLE_SPIRV", "ENABLE_OPT"]
INCLUDES = [
    "generated",
    "glslang",
    "shaderc/libshaderc/include",
    "shaderc/libshaderc_util/include",
    "spirv-headers/include",
    "spirv-tools",
    "spirv-tools/include",
]
# Fused multiply-adds would make folded constants differ between processors.
FLAGS = ["-ffp-contract=off", "-fno-exceptions", "-fno-rtti"]

# Each set of extended instructions that SPIRV-Tools has a table for, with the prefix of its operands' names.
INSTRUCTION_SETS = {
    "glsl.std.450": "",
    "opencl.std.100": "",
    "opencl.debuginfo.100": "CLDEBUG100_",
    "nonsemantic.shader.debuginfo.100": "SHDEBUG100_",
    "spv-amd-shader-explicit-vertex-parameter": "",
    "spv-amd-shader-trinary-minmax": "",
    "spv-amd-gcn-shader": "",
    "spv-amd-shader-ballot": "",
    "debuginfo": "",
    "nonsemantic.clspvreflection": "",
    "nonsemantic.vkspreflection": "",
    "tosa.001000.1": "TOSA_",
}
SET_HEADERS = {
    "debuginfo": "DebugInfo.h",
    "opencl.debuginfo.100": "OpenCLDebugInfo100.h",
    "nonsemantic.shader.debuginfo.100": "NonSemanticShaderDebugInfo100.h",
}

# The short names that grammar.txt has for kinds of operand.
OPERAND_KINDS = {"type": "IdResultType", "result": "IdResult", "id": "IdRef", "number": "LiteralInteger"}


def copy_source(work: Path, shaderc: Path, glslang: Path) -> None:
    """The copies can be written, though the crates' own folders may be read-only."""
    parts = {f"glslang/{part}": glslang / part for part in ("glslang", "SPIRV")}
    parts.update({f"shaderc/{part}": shaderc / "shaderc" / part for part in ("libshaderc", "libshaderc_util")})
    parts.update({f"spirv-tools/{part}": shaderc / "spirv-tools" / part for part in ("include", "source")})
    parts["spirv-headers/include"] = shaderc / "spirv-headers/include"
    for name, folder in parts.items():
        for file in filter(Path.is_file, folder.rglob("*")):
            copy = work / name / file.relative_to(folder)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    shutil.copyfile(HERE / "identity.cpp", work / "identity.cpp")


def apply_patches(work: Path) -> str:
    """Gives a digest of the changes, which the text at the top of each patch is no part of."""
    # Inside a repository, git would take the paths from its root, and pass over them in silence.
    environment = {**os.environ, "GIT_DIR": os.devnull, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    digest = hashlib.sha256()
    for patch in sorted((HERE / "patches").glob("*.patch"), key=str):
        text = patch.read_text(encoding="utf-8")
        changes = text[text.index("\n--- a/") + 1 :].encode()
        command = ["git", "apply", "--whitespace=nowarn"]
        if subprocess.run(command, input=changes, cwd=work, env=environment, check=False).returncode != 0:
            sys.exit(f"error: {patch} does not apply")
        digest.update(changes)
    return digest.hexdigest()[:12]


def operand_of(word: str) -> dict[str, str]:
    kind = word.rstrip("?*")
    quantifier = {"quantifier": word[-1]} if kind != word else {}
    return {"kind": OPERAND_KINDS.get(kind, kind), **quantifier}


def add_to_grammar(grammar: dict[str, Any], extension: str, line: str) -> None:
    kind, name, number, capabilities, *words = line.split()
    operands = [operand_of(word) for word in words]
    entry: dict[str, Any]
    if kind == "Op":
        entries, key = grammar["instructions"], "opcode"
        entry = {"opname": name, "class": "Reserved", key: int(number), "operands": operands}
    else:
        entries, key = next(it["enumerants"] for it in grammar["operand_kinds"] if it["kind"] == kind), "value"
        entry = {"enumerant": name, key: number if number.startswith("0x") else int(number), "parameters": operands}
    known = next((other for other in entries if other[key] == entry[key]), None)
    if known is None:
        known = {**entry, "version": "None"}
        entries.append(known)
    if capabilities != "-":
        known.setdefault("capabilities", []).extend(capabilities.split("|"))
    if kind == "Capability":
        known.setdefault("extensions", []).append(extension)


def extend_grammar(work: Path) -> None:
    """SPIRV-Tools makes its tables from the grammar, and takes the names in them from glslang's newer header."""
    path = work / GRAMMARS / "spirv.core.grammar.json"
    grammar = json.loads(path.read_text(encoding="utf-8"))
    extension = ""
    for line in (HERE / "grammar.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("SPV_"):
            extension = line
        elif line and not line.startswith("#"):
            add_to_grammar(grammar, extension, line)
    path.write_text(json.dumps(grammar), encoding="utf-8")
    shutil.copyfile(work / "glslang/SPIRV/spirv.hpp11", work / GRAMMARS / "spirv.hpp11")


def generate_headers(work: Path, shaderc: Path, glslang: Path) -> None:
    def run(script: Path, *arguments: str) -> None:
        # SPIRV-Tools puts the time into its version text.
        environment = {**os.environ, "SOURCE_DATE_EPOCH": "0", "FORCED_BUILD_VERSION_DESCRIPTION": "spvkiln"}
        subprocess.run([sys.executable, "-B", str(script), *arguments], cwd=work, env=environment, check=True)

    def grammar(name: str) -> str:
        return f"{GRAMMARS}/extinst.{name}.grammar.json"

    tools = shaderc / "spirv-tools"
    (work / "generated/glslang").mkdir(parents=True)
    run(
        tools / "utils/ggt.py",
        "--core-tables-body-output=generated/core_tables_body.inc",
        "--core-tables-header-output=generated/core_tables_header.inc",
        f"--spirv-core-grammar={GRAMMARS}/spirv.core.grammar.json",
        *(f"--extinst={prefix},{grammar(name)}" for name, prefix in INSTRUCTION_SETS.items()),
    )
    for name, header in SET_HEADERS.items():
        script = tools / "utils/generate_language_headers.py"
        run(script, f"--extinst-grammar={grammar(name)}", f"--extinst-output-path=generated/{header}")
    registry = "--xml=spirv-headers/include/spirv/spir-v.xml"
    run(tools / "utils/generate_registry_tables.py", registry, "--generator-output=generated/generators.inc")
    run(tools / "utils/update_build_version.py", str(tools / "CHANGES"), "generated/build-version.inc")
    # The crate's own copy of this header has a wrong version.
    template = str(glslang / "build_info.h.tmpl")
    run(glslang / "build_info.py", str(glslang), "-i", template, "-o", "generated/glslang/build_info.h")


def files_of_units(work: Path, system: str) -> dict[str, list[str]]:
    homes = {
        file.relative_to(work).as_posix(): unit
        for unit, patterns in UNITS.items()
        for pattern in patterns
        for file in work.glob(pattern.format(system=system))
    }
    files = sorted(homes, key=lambda file: (ORDER.get(Path(file).name, 0), file))
    return {unit: [file for file in files if homes[file] == unit and not UNUSED.search(file)] for unit in UNITS}


def joined(work: Path, files: list[str]) -> str:
    """The text of a unit: each of its files, with a name of its own for what it keeps private."""
    lines = [f"#define {macro} 1" for macro in MACROS]
    for number, file in enumerate(files):
        text = (work / file).read_text(encoding="utf-8")
        private = sorted({constant or function for constant, function in PRIVATE.findall(text)})
        lines += [f"#define {name} {name}_{number}" for name in private]
        lines += [f'#include "{file}"', *(f"#undef {name}" for name in private)]
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shaderc", type=Path, help="the `build` folder of the shaderc-sys crate")
    parser.add_argument("glslang", type=Path, help="the `native/glslang` folder of the glslang-sys crate")
    parser.add_argument("folder", type=Path, help="a folder to make")
    parser.add_argument("--system", choices=["Unix", "Windows"], default="Unix", help="what the code will run on")
    options = parser.parse_args()
    work, shaderc, glslang = options.folder.resolve(), options.shaderc.resolve(), options.glslang.resolve()

    work.mkdir(parents=True)
    copy_source(work, shaderc, glslang)
    patches = apply_patches(work)
    extend_grammar(work)
    generate_headers(work, shaderc, glslang)
    (work / "generated/patches.inc").write_text(f'"{patches}"\n', encoding="utf-8")
    for unit, files in files_of_units(work, options.system).items():
        (work / f"{unit}.cpp").write_text(joined(work, files), encoding="utf-8")
    recipe = {"unit": list(UNITS), "include": INCLUDES, "flag": FLAGS}
    lines = [f"{kind} {value}\n" for kind, values in recipe.items() for value in values]
    (work / "recipe.txt").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
