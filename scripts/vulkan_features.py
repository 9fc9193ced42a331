#!/usr/bin/env python3
"""Writes src/devices/vulkan/features.json: Vulkan's feature structures, and what each extension depends on.

Usage: vulkan_features.py VK_XML > src/devices/vulkan/features.json
"""

import json
import re
import sys
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

# The structures that say something about shaders. The rest would only be queried and never used.
RELEVANT = re.compile(
    r"Vulkan1\d|Shader|Robustness|Subgroup|Maintenance[489]|Layout|Portability|Executable|LocalRead"
)


def structure_types(registry: Element) -> dict[str, int]:
    values = {
        enum.attrib["name"]: int(enum.attrib["value"])
        for enum in registry.iterfind("enums[@name='VkStructureType']/enum[@value]")
    }
    for owner in [*registry.iterfind("feature"), *registry.iterfind("extensions/extension")]:
        for enum in owner.iterfind("require/enum[@extends='VkStructureType'][@value]"):
            values[enum.attrib["name"]] = int(enum.attrib["value"])
        for enum in owner.iterfind("require/enum[@extends='VkStructureType'][@offset]"):
            number = int(enum.get("extnumber") or owner.attrib["number"])
            values[enum.attrib["name"]] = 10**9 + (number - 1) * 1000 + int(enum.attrib["offset"])
    return values


def structures(registry: Element, extensions: list[Element]) -> list[dict[str, object]]:
    """In the order of preference: where two structures have a member of one name, the first is used."""
    types = structure_types(registry)
    real = {t.attrib["name"]: t.attrib["alias"] for t in registry.iterfind("types/type[@alias]")}
    for_spirv = {enable.get("feature") for enable in registry.iterfind("spirvcapabilities/*/enable")}

    def brings(owner: Element, name: str) -> bool:
        names = (t.attrib["name"] for t in owner.iterfind("require/type"))
        return any(real.get(found, found) == name for found in names)

    rows: list[tuple[int, str, dict[str, object]]] = []
    for struct in registry.iterfind("types/type[@category='struct']"):
        name = struct.attrib["name"]
        core = name == "VkPhysicalDeviceFeatures"
        if not core and "VkPhysicalDeviceFeatures2" not in struct.get("structextends", ""):
            continue
        members = [m.findtext("name") for m in struct.iterfind("member") if m.findtext("type") == "VkBool32"]
        if not (core or RELEVANT.search(name) or for_spirv.intersection(members)):
            continue
        versions = [
            f.attrib["number"]
            for f in registry.iterfind("feature")
            if "vulkan" in f.attrib["api"].split(",") and brings(f, name)
        ]
        owners = [extension.attrib["name"] for extension in extensions if brings(extension, name)]
        if not versions and not owners:
            continue
        kind = "VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2" if core else struct[0].attrib["values"]
        rank = [core, "Vulkan1" in name, bool(versions), name.endswith("KHR"), name.endswith("EXT"), True]
        row = {"type": types[kind], "version": min(versions, default=None), "extensions": owners}
        rows.append((rank.index(True), name, {"name": name, **row, "members": members}))
    return [row for _, _, row in sorted(rows, key=lambda entry: entry[:2])]


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    registry = ElementTree.parse(sys.argv[1]).getroot()
    extensions = [
        extension
        for extension in registry.iterfind("extensions/extension[@type='device']")
        if "vulkan" in extension.attrib["supported"].split(",")
    ]
    known = {extension.attrib["name"] for extension in extensions}
    depends = {
        extension.attrib["name"]: sorted(known.intersection(re.findall(r"\w+", extension.get("depends", ""))))
        for extension in extensions
    }
    # One entry a line, so that an update reads well as a diff.
    print('{\n"structures": [')
    print(",\n".join(f"  {json.dumps(row)}" for row in structures(registry, extensions)))
    print('],\n"dependencies": {')
    print(",\n".join(f'  "{name}": {json.dumps(on)}' for name, on in sorted(depends.items()) if on))
    print("}\n}")


if __name__ == "__main__":
    main()
