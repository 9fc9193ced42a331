#!/usr/bin/env python3
"""Writes src/spirv/ir/instruction_set.rs: the name and type of each operand of each instruction.

The grammar is `spirv.core.grammar.json` of the SDK version that the `spirv` crate names.

Usage: instruction_set.py GRAMMAR > src/spirv/ir/instruction_set.rs
"""

import json
import re
import sys
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]
Fields = list[tuple[str, str]]

# Vulkan cannot have these classes. They and single vendors' instructions have no typed form.
LEFT_OUT = {"@exclude", "Pipe", "Device-Side_Enqueue"}
VENDOR = re.compile(r"(NV|AMD|AMDX|INTEL|ALTERA|ARM|QCOM)$")

# Instructions of these classes that have these operands after their result differ only in what they compute.
COMPUTING = {"Conversion", "Arithmetic", "Bit", "Relational_and_Logical", "Derivative"}
FAMILIES: list[tuple[str, set[str], Fields]] = [
    ("Unary", COMPUTING, [("operand", "Id")]),
    ("Binary", COMPUTING, [("left", "Id"), ("right", "Id")]),
    ("IntegerDot", COMPUTING, [("left", "Id"), ("right", "Id"), ("packing", "Option<PackedVectorFormat>")]),
    (
        "IntegerDotAdd",
        COMPUTING,
        [("left", "Id"), ("right", "Id"), ("accumulator", "Id"), ("packing", "Option<PackedVectorFormat>")],
    ),
    ("AtomicUpdate", {"Atomic"}, [("pointer", "Id"), ("memory", "Id"), ("semantics", "Id"), ("value", "Id")]),
    (
        "SubgroupArithmetic",
        {"Non-Uniform"},
        [
            ("execution", "Id"),
            ("operation", "GroupOperation"),
            ("value", "Id"),
            ("cluster_size", "Option<Id>"),
        ],
    ),
]
RESULT: Fields = [("result_type", "Id"), ("result", "Id")]

TYPES = {
    "LiteralInteger": "u32",
    "LiteralExtInstInteger": "u32",
    "LiteralString": "Text<'a>",
    "LiteralContextDependentNumber": "&'a [u32]",
    "LiteralSpecConstantOpInteger": "Op",
    "PairIdRefIdRef": "PhiSource",
    "PairIdRefLiteralInteger": "u32",
}

# Where the grammar's name is a keyword of Rust, or says too little.
NAMES = {
    ("TypePointer", "type"): "pointee",
    ("MemberName", "type"): "structure_type",
    ("TypeCooperativeMatrixKHR", "use"): "role",
    ("CooperativeMatrixLengthKHR", "type"): "matrix_type",
    ("ConstantSizeOfEXT", "type"): "measured_type",
    ("TypeOpaque", "the_name_of_the_opaque_type"): "name",
    ("TypeFloat", "floating_point_encoding"): "encoding",
    ("Select", "object_1"): "if_true",
    ("Select", "object_2"): "if_false",
    ("TypeImage", "ms"): "multisampled",
    ("TypeStruct", "members"): "member_types",
    ("TypeFunction", "parameters"): "parameter_types",
    ("Phi", "variables"): "sources",
    ("Switch", "target"): "cases",
}


def field_name(instruction: str, operand: Json) -> str:
    results = {"IdResultType": "result type", "IdResult": "result"}
    text: str = results.get(operand["kind"], str(operand.get("name", operand["kind"])))
    if "..." in text:
        text = text.split()[0].rstrip(",") + "s"
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", text.replace("~", ""))
    name = "_".join(re.findall(r"[a-z0-9]+", words.lower()))
    return NAMES.get((instruction, name), name)


def fields(instruction: Json, with_parameters: set[str]) -> Iterator[tuple[str, str]]:
    for operand in instruction.get("operands", []):
        name, kind = field_name(instruction["opname"][2:], operand), operand["kind"]
        rust = "Id" if kind.startswith("Id") else TYPES.get(kind, kind)
        if kind == "PairLiteralIntegerIdRef":
            yield name, "Cases<'a>"
        else:
            yield name, {"?": f"Option<{rust}>", "*": f"&'a [{rust}]"}.get(operand.get("quantifier"), rust)
        if kind in with_parameters:
            yield "parameters", "&'a [u32]"
            return
        if kind == "LiteralSpecConstantOpInteger":
            yield "operands", "&'a [u32]"


def declaration(name: str, operands: Fields) -> str:
    return f"{name} {{ {', '.join(f'{field}: {rust}' for field, rust in operands)} }}".replace("{  }", "{}")


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with open(sys.argv[1], encoding="utf-8") as file:
        grammar = json.load(file)
    kinds = [kind for kind in grammar["operand_kinds"] if "enumerants" in kind]
    with_parameters = {kind["kind"] for kind in kinds if any("parameters" in e for e in kind["enumerants"])}

    singles = []
    used: set[str] = set()
    members: dict[str, list[str]] = {family: [] for family, _, _ in FAMILIES}
    for instruction in grammar["instructions"]:
        name = instruction["opname"][2:]
        if instruction["class"] in LEFT_OUT or VENDOR.search(name):
            continue
        operands = list(fields(instruction, with_parameters))
        used.update(operand["kind"] for operand in instruction.get("operands", []))
        for family, classes, shape in FAMILIES:
            same_types = [rust for _, rust in operands] == [rust for _, rust in RESULT + shape]
            if instruction["class"] in classes and same_types and operands[:2] == RESULT:
                members[family].append(name)
                break
        else:
            singles.append(declaration(name, operands))

    print(
        "//! The operands of each instruction. `scripts/instruction_set.py` writes this from the grammar.\n"
    )
    print("use rspirv::spirv::*;\n")
    print("use super::fields::{Cases, Field, PhiSource, instructions};")
    print("use crate::spirv::binary::{Id, Text};\n")
    print("instructions! {")
    for title, category in [("values", "ValueEnum"), ("masks", "BitEnum")]:
        print(f"    {title} {{")
        for kind in kinds:
            if kind["kind"] in used and kind["category"] == category:
                print(f"        {kind['kind']}")
        print("    }")
    print("    families {")
    for family, _, shape in FAMILIES:
        print(f"        {declaration(family, RESULT + shape)} {family}Op [")
        print("".join(f"            {name}\n" for name in members[family]), end="")
        print("        ]")
    print("    }\n    singles {")
    print("".join(f"        {single}\n" for single in singles), end="")
    print("    }\n}")


if __name__ == "__main__":
    main()
