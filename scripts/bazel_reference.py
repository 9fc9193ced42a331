#!/usr/bin/env python3
"""Prints docs/reference/bazel.md, from the docstrings of the public rules, macros and providers.

The rules' Starlark is also Python. So this runs their files with stand-ins for Bazel's own names, and needs
neither Bazel nor Stardoc.
"""

import inspect
import json
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest.mock import MagicMock

ROOT = Path(__file__).resolve().parent.parent
PUBLIC = ["defs.bzl", "repositories.bzl", "extensions.bzl", "toolchain.bzl"]
UNUSED = "config config_common exec_group Label native repository_rule select transition visibility".split()
TYPES = {
    "bool": "boolean",
    "int": "integer",
    "label": "label",
    "label_keyed_string_dict": "dict from label to string",
    "label_list": "list of labels",
    "string": "string",
    "string_dict": "dict of strings",
    "string_list": "list of strings",
    "string_list_dict": "dict from string to list of strings",
}


@dataclass
class Row:
    name: str
    kind: str
    default: str
    meaning: str


@dataclass
class Item:
    doc: str
    rows: list[Row]


def spelt(value: object) -> str:
    return f"`{json.dumps(value) if isinstance(value, str) else value}`"


def attribute(kind: str, doc: str = "", **options: Any) -> Callable[[str], Row]:
    values = ", ".join(f"`{value}`" for value in options.get("values", []) if value)
    default = spelt(options["default"]) if "default" in options else ""
    return lambda name: Row(name, values or kind, "required" if options.get("mandatory") else default, doc)


def rule(doc: str = "", attrs: dict[str, Callable[[str], Row]] | None = None, **_: object) -> Item:
    return Item(doc, [row(name) for name, row in sorted((attrs or {}).items()) if not name.startswith("_")])


def provider(doc: str, fields: dict[str, str] | list[str]) -> Item:
    described = fields.items() if isinstance(fields, dict) else []
    return Item(
        doc, [Row(name, text.split(": ")[0], "", text.partition(": ")[2]) for name, text in described]
    )


def module_extension(doc: str, tag_classes: dict[str, Item], **_: object) -> Item:
    rows = [(tag, row) for tag, item in tag_classes.items() for row in item.rows]
    return Item(doc, [Row(f"{tag}({row.name})", row.kind, row.default, row.meaning) for tag, row in rows])


def macro(function: Callable[..., object]) -> Item:
    doc, _, arguments = (inspect.getdoc(function) or "").partition("\n\nArgs:\n")
    meanings = dict(re.findall(r"^  \**(\w+): (.*)$", re.sub(r"\n {4,}", " ", arguments), re.MULTILINE))
    rows = []
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind == parameter.VAR_KEYWORD:
            rows.append(Row(f"**{name}", "", "", meanings.get(name, "")))
        else:
            default = "required" if parameter.default is parameter.empty else spelt(parameter.default)
            rows.append(Row(name, "", default if parameter.default else "", meanings.get(name, "")))
    return Item(doc, rows)


@cache
def names_in(path: Path) -> dict[str, Any]:
    """What a file defines."""
    scope: dict[str, Any] = {name: MagicMock() for name in UNUSED}

    def load(label: str, *plain: str, **renamed: str) -> None:
        if not label.startswith("@"):
            folder = ROOT if label.startswith("//") else path.parent
            theirs = names_in(folder / label.lstrip("/:").replace(":", "/"))
            scope.update(
                {ours: theirs[name] for ours, name in [*zip(plain, plain, strict=True), *renamed.items()]}
            )
            loaded.update(plain)

    loaded: set[str] = set()
    attr = SimpleNamespace(**{name: partial(attribute, kind) for name, kind in TYPES.items()})
    scope.update(
        attr=attr, load=load, module_extension=module_extension, provider=provider, rule=rule, tag_class=rule
    )
    given = set(scope)
    exec(compile(path.read_text(), path, "exec"), scope)
    return {name: value for name, value in scope.items() if name not in given | loaded and name[0] != "_"}


def section(name: str, item: Item) -> Iterator[str]:
    missing = [row.name for row in item.rows if not row.meaning] + ([] if item.doc else [name])
    if missing:
        sys.exit(f"error: in {name}, these have no documentation: {', '.join(missing)}")
    yield f"\n### `{name}`\n\n{item.doc}\n"
    cells = [[f"`{row.name}`", row.kind, row.default, row.meaning] for row in item.rows]
    columns = [column for column in range(4) if any(row[column] for row in cells)]
    for row in [["Name", "Type", "Default", "Meaning"], ["---"] * 4, *cells]:
        yield "| " + " | ".join(row[column] for column in columns) + " |"


def page() -> Iterator[str]:
    yield "# Bazel reference\n"
    yield "`scripts/bazel_reference.py` makes this page from the rules' docstrings."
    yield "The [guide](../guides/bazel.md) shows the rules in use. Each also has Bazel's common attributes."
    for file in PUBLIC:
        yield f"\n## `@rules_spvkiln//rules:{file}`"
        for name, value in names_in(ROOT / "rules" / file).items():
            yield from section(name, value if isinstance(value, Item) else macro(value))


if __name__ == "__main__":
    print("\n".join(page()))
