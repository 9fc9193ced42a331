#!/usr/bin/env python3
"""Writes src/manifest/vulkan_table.json: what the Vulkan registry says SPIR-V needs from a device.

Usage: vulkan_table.py VK_XML SPIRV_HPP > src/manifest/vulkan_table.json

SPIRV_HPP is the spirv.hpp11 of the built-in glslang, which knows newer capabilities than rspirv.
"""

import json
import re
import sys
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

Row = dict[str, object]


def core_version(name: str) -> str | None:
    """Turns VK_VERSION_1_2 into 1.2."""
    match = re.fullmatch(r"VK_(?:API_)?VERSION_(\d)_(\d)", name)
    return f"{match[1]}.{match[2]}" if match else None


def way(enable: Element) -> Row:
    """One way in which a device can offer a capability or an extension."""
    providers = enable.get("requires", enable.get("version", enable.get("extension", ""))).split(",")
    bit = re.fullmatch(r"VK_SUBGROUP_FEATURE_(\w+)_BIT\w*", enable.get("value", ""))
    row: Row = {
        "version": next(filter(None, map(core_version, providers)), None),
        "extension": next((name for name in providers if not core_version(name)), None),
        "feature": enable.get("feature"),
        "property": None if bit else enable.get("member"),
        "subgroup_operation": bit[1].lower() if bit else None,
    }
    return {key: value for key, value in row.items() if value}


def ways_by_name(registry: Element, path: str) -> Row:
    return {item.attrib["name"]: [way(enable) for enable in item] for item in registry.iterfind(path)}


def promotions(registry: Element) -> Row:
    """The core version that absorbed each promoted extension."""
    found = {
        extension.attrib["name"]: core_version(extension.get("promotedto", ""))
        for extension in registry.iterfind("extensions/extension")
    }
    return {name: version for name, version in found.items() if version}


def mandatory_features(registry: Element) -> Row:
    """The features that every device of a core version has, whatever else it offers."""
    return {
        version: sorted(
            {
                feature.attrib["name"]
                for require in core.iterfind("require")
                if "depends" not in require.attrib
                for feature in require.iterfind("feature")
            }
        )
        for core in registry.iterfind("feature")
        if (version := core_version(core.attrib["name"]))
    }


def extension_features(registry: Element) -> Row:
    """The features that every device with an extension has. A list of names means any one of them."""
    found = {
        extension.attrib["name"]: sorted(
            feature.attrib["name"]
            for require in extension.iterfind("require")
            if "depends" not in require.attrib
            for feature in require.iterfind("feature")
            if "," not in feature.attrib["name"]
        )
        for extension in registry.iterfind("extensions/extension")
        if "vulkan" in extension.attrib["supported"].split(",")
    }
    return {name: features for name, features in found.items() if features}


def capability_numbers(header: str, names: Row) -> Row:
    body = header.split("enum class Capability ")[1].split("}")[0]
    return {name: int(number) for name, number in re.findall(r"(\w+) = (\d+),", body) if name in names}


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    registry = ElementTree.parse(sys.argv[1]).getroot()
    capabilities = ways_by_name(registry, "spirvcapabilities/spirvcapability")
    tables = {
        "capabilities": capabilities,
        "capability_numbers": capability_numbers(Path(sys.argv[2]).read_text(), capabilities),
        "extension_features": extension_features(registry),
        "extensions": ways_by_name(registry, "spirvextensions/spirvextension"),
        "promotions": promotions(registry),
        "mandatory_features": mandatory_features(registry),
    }
    # One entry a line, so that an update reads well as a diff.
    sections = (
        f"{json.dumps(title)}: {{\n"
        + ",\n".join(f"  {json.dumps(name)}: {json.dumps(row)}" for name, row in sorted(table.items()))
        + "\n}"
        for title, table in tables.items()
    )
    print("{\n" + ",\n".join(sections) + "\n}")


if __name__ == "__main__":
    main()
