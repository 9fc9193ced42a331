#!/usr/bin/env python3
"""Fails if a folder of `src` imports from one that lib.rs lists after it, or if files import each other.

An import counts for the file that defines the item, so a folder's `pub use` lines join no circle.

Usage: imports.py SRC
"""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

Name = tuple[str, ...]

USE = re.compile(r"^\s*(pub(?:\([^)]*\))? )?use ([^;]+);", re.MULTILINE)
FOR_TESTS = ("samples", "tests")
INLINE_PATH = re.compile(r"\b(?:crate|super)(?:::\w+)+")


def paths(tree: str) -> Iterator[tuple[str, Name]]:
    """Each path of a `use` tree, with the name that it binds."""
    prefixes: list[Name] = [()]
    for text, mark in re.findall(r"([^{},]*)([{},]|$)", tree):
        path, _, alias = text.strip().partition(" as ")
        parts = prefixes[-1] + tuple(part for part in path.split("::") if part)
        if mark == "{":
            prefixes.append(parts)
            continue
        if path:
            parts = parts[:-1] if parts[-1] == "self" else parts
            yield alias or parts[-1], parts
        if mark == "}":
            prefixes.pop()


class Crate:
    def __init__(self, root: Path) -> None:
        self.texts: dict[Name, str] = {}
        for file in sorted(root.rglob("*.rs")):
            name = tuple(
                part for part in file.relative_to(root).with_suffix("").parts if part not in ("mod", "lib")
            )
            text = file.read_text().split("#[cfg(test)]\nmod tests")[0]
            # A path at the start of a string is generated code.
            self.texts[name] = re.sub(r'//.*|"super::', "", text)

    def bound(self, module: Name, public: bool) -> dict[str, Name]:
        trees = (tree for visibility, tree in USE.findall(self.texts[module]) if bool(visibility) == public)
        return {name: path for tree in trees for name, path in paths(tree)}

    def definer(self, module: Name, path: Name) -> Name | None:
        """The file that defines what `path` means in `module`; None for another crate's item."""
        if path[0] not in ("crate", "super", "self") and module + path[:1] not in self.texts:
            return None
        for number, part in enumerate(path):
            if part in ("crate", "super", "self"):
                module = {"crate": (), "super": module[:-1], "self": module}[part]
            elif (*module, part) in self.texts:
                module = (*module, part)
            elif passed_on := self.bound(module, True).get(part):
                return self.definer(module, passed_on + path[number + 1 :])
            else:
                break
        return module

    def imports(self, module: Name) -> set[Name]:
        code = USE.sub("", self.texts[module])
        bound = {
            name: path
            for name, path in self.bound(module, True).items()
            if re.search(rf"\b{re.escape(name)}\b", code)
        }
        bound |= self.bound(module, False)
        wanted = [tuple(path.split("::")) for path in INLINE_PATH.findall(code)]
        for first, item in re.findall(r"(?<!::)\b([a-z_]+)::(\w+)", code):
            wanted.append((*bound.get(first, (first,)), item))
        wanted += [
            path
            for name, path in bound.items()
            if not re.search(rf"\b{re.escape(name)}::[a-zA-Z]", code) or name[0].isupper()
        ]
        return {found for path in wanted if (found := self.definer(module, path)) is not None} - {module}


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    crate = Crate(Path(sys.argv[1]))
    graph = {module: crate.imports(module) for module in crate.texts}
    order = re.findall(r"^(?:pub )?mod (\w+);", crate.texts[()], re.MULTILINE)
    backwards = [
        f"{'::'.join(module)} -> {'::'.join(other)}"
        for module, others in graph.items()
        for other in sorted(others)
        if module and other and module[-1] not in FOR_TESTS and order.index(other[0]) > order.index(module[0])
    ]
    if backwards:
        sys.exit("error: these files import from a later folder:\n" + "\n".join(backwards))
    circles = []
    while True:
        try:
            graphlib.TopologicalSorter(graph).prepare()
            break
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]
            circles.append(" -> ".join("::".join(module) for module in circle))
            graph[circle[0]].remove(circle[1])
    if circles:
        sys.exit("error: these files import each other:\n" + "\n".join(circles))


if __name__ == "__main__":
    main()
