#!/usr/bin/env python3
"""Writes src/manifest/profile/vulkan_names.txt: every name that a template may ask `device_has` about.

Usage: vulkan_names.py VK_XML > src/manifest/profile/vulkan_names.txt
"""

import re
import sys
import textwrap
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element


def names(registry: Element) -> Iterator[str]:
    for extension in registry.iterfind("extensions/extension[@type='device']"):
        if extension.get("supported") != "disabled":
            yield extension.attrib["name"]
    for structure in registry.iterfind("types/type[@category='struct']"):
        if re.match(r"VkPhysicalDevice\w*(Features|Properties|Limits)", structure.attrib["name"]):
            for member in structure.iterfind("member"):
                if member.findtext("type") == "VkBool32":
                    yield member.findtext("name", "")
    for value in registry.iter("enum"):
        if operation := re.fullmatch(r"VK_SUBGROUP_FEATURE_(\w+)_BIT\w*", value.get("name", "")):
            yield operation[1].lower()


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    registry = ElementTree.parse(sys.argv[1]).getroot()
    print(textwrap.fill(" ".join(sorted(set(names(registry)))), 110))


if __name__ == "__main__":
    main()
