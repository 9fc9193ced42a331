#!/usr/bin/env python3
"""Measures the share of planted faults that spvkiln finds.

Copies a build, and plants one fault in each of a seeded sample of its compute variants. The kind and
then the place of each fault are drawn evenly, with no regard for whether it can be reached or seen.

By default an operation, a constant or an index is changed, and `spvkiln test --against` compares the
copy with the build. With --check a barrier is removed, a bound loosened or an initialiser dropped, and
the checks of `spvkiln check` look at the copy alone. Give that one a build made with `-O none`.
"""

import argparse
import hashlib
import json
import random
import struct
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Instruction = list[int]  # The opcode, then the operands.
Site = tuple[int, int]  # An instruction, and a word of it.
Record = dict[str, Any]  # A variant of a manifest, or a result of a report.

COMPARED_KINDS = ("operation", "constant", "index")
CHECKED_KINDS = ("barrier", "bound", "initialiser")

EXT_INST, TYPE_INT, TYPE_FLOAT, TYPE_VECTOR = 12, 21, 22, 23
CONSTANT, FUNCTION, ACCESS_CHAIN, COMPOSITE_EXTRACT, I_ADD = 43, 54, 65, 81, 128
CONSTANTS, VARIABLE, STORE, CONTROL_BARRIER, BRANCH_CONDITIONAL = range(41, 47), 59, 62, 224, 250
FUNCTION_STORAGE = 7
# `<` becomes `<=`, and `>=` becomes `>`, unsigned and signed.
LOOSER = {176: 178, 177: 179, 174: 172, 175: 173}
# Add and subtract; multiply to add; divide and remainder to multiply; shifts; and, or; comparisons.
OPERATIONS = {128: 130, 130: 128, 129: 131, 131: 129, 132: 128, 133: 129, 134: 132, 135: 132, 136: 133}
OPERATIONS |= {137: 132, 139: 132, 194: 196, 195: 196, 196: 194, 197: 199, 199: 197, 166: 167, 167: 166}
OPERATIONS |= {170: 171, 171: 170, 172: 174, 173: 175, 174: 172, 175: 173, 176: 178, 177: 179, 178: 176}
OPERATIONS |= {179: 177, 184: 186, 186: 184}
# In GLSL.std.450: minimum and maximum, floor and ceiling, exponential and logarithm, sine and cosine.
FUNCTIONS = {37: 40, 40: 37, 38: 41, 41: 38, 39: 42, 42: 39, 8: 9, 9: 8, 27: 28, 28: 27, 13: 14, 14: 13}


class Module:
    def __init__(self, data: bytes) -> None:
        words = list(struct.unpack(f"<{len(data) // 4}I", data))
        self.header: list[int] = words[:5]
        at = 5
        self.code: list[Instruction] = []
        while at < len(words):
            self.code.append([words[at] & 0xFFFF, *words[at + 1 : at + (words[at] >> 16)]])
            at += words[at] >> 16
        self.start = next(n for n, i in enumerate(self.code) if i[0] == FUNCTION)
        self.types = {i[1]: i for i in self.code if 19 <= i[0] <= 33}
        self.values = {i[2]: i for i in self.code if len(i) > 2 and i[0] > 40 and i[1] in self.types}

    def to_bytes(self) -> bytes:
        words = self.header + [word for i in self.code for word in [len(i) << 16 | i[0], *i[1:]]]
        return struct.pack(f"<{len(words)}I", *words)

    def type_of(self, value: int) -> Instruction:
        return self.types[self.values[value][1]] if value in self.values else [0, 0, 0]

    def is_constant(self, value: int) -> bool:
        return value in self.values and self.values[value][0] == CONSTANT

    def new_id(self) -> int:
        self.header[3] += 1
        return self.header[3] - 1

    def initialisers(self) -> set[int]:
        """The stores of a constant that come before any other mention of their variable."""
        untouched: set[int] = set()
        found = set()
        for n, i in enumerate(self.code):
            if i[0] == VARIABLE and i[3] == FUNCTION_STORAGE:
                untouched.add(i[2])
                continue
            if i[0] == STORE and i[1] in untouched and self.values.get(i[2], [0])[0] in CONSTANTS:
                found.add(n)
            untouched.difference_update(i[1:])
        return found

    def sites(self, kind: str) -> Iterator[Site]:
        if kind == "initialiser":
            yield from ((n, 0) for n in sorted(self.initialisers()))
        conditions = {i[1] for i in self.code if i[0] == BRANCH_CONDITIONAL}
        for n, i in list(enumerate(self.code))[self.start :]:
            if kind == "operation" and i[0] in OPERATIONS:
                yield n, 0
            elif kind == "operation" and i[0] == EXT_INST and i[4] in FUNCTIONS:
                yield n, 4
            elif kind == "constant" and i[0] in OPERATIONS:
                yield from ((n, w) for w in (3, 4) if self.is_constant(i[w]) and self.type_of(i[w])[2] == 32)
            elif kind == "index" and i[0] == COMPOSITE_EXTRACT and self.type_of(i[3])[0] == TYPE_VECTOR:
                yield n, 4
            elif kind == "index" and i[0] == ACCESS_CHAIN:
                dynamic = (w for w in range(4, len(i)) if not self.is_constant(i[w]))
                yield from ((n, w) for w in dynamic if self.type_of(i[w])[::2] == [TYPE_INT, 32])
            elif kind == "barrier" and i[0] == CONTROL_BARRIER:
                yield n, 0
            elif kind == "bound" and i[0] in LOOSER and i[2] in conditions:
                yield n, 0

    def plant(self, kind: str, site: Site) -> None:
        n, w = site
        i = self.code[n]
        if kind in ("barrier", "initialiser"):
            del self.code[n]
        elif kind == "bound":
            i[w] = LOOSER[i[w]]
        elif kind == "operation":
            i[w] = (FUNCTIONS if w else OPERATIONS)[i[w]]
        elif i[0] == COMPOSITE_EXTRACT:
            i[w] = (i[w] + 1) % self.type_of(i[3])[3]
        elif kind == "constant":
            _, type_id, _, bits = self.values[i[w]]
            if self.types[type_id][0] == TYPE_FLOAT:
                (value,) = struct.unpack("<f", struct.pack("<I", bits))
                (bits,) = struct.unpack("<I", struct.pack("<f", value + 1))
            else:
                bits = (bits + 1) & 0xFFFFFFFF
            i[w] = self.new_id()
            self.code.insert(self.start, [CONSTANT, type_id, i[w], bits])
        else:
            type_id, one, moved = self.type_of(i[w])[1], self.new_id(), self.new_id()
            self.code.insert(n, [I_ADD, type_id, moved, i[w], one])
            self.code.insert(self.start, [CONSTANT, type_id, one, 1])
            i[w] = moved


def plant_in_copy(arguments: argparse.Namespace, wanted: tuple[str, ...], folder: Path) -> dict[str, str]:
    """Writes a build that has only the faulty variants, and gives the kind of each one's fault."""
    draw = random.Random(arguments.seed)
    manifest = json.loads((arguments.build / "manifest.json").read_text())
    candidates = [variant for variant in manifest["variants"] if variant["stage"] == "compute"]
    draw.shuffle(candidates)
    (folder / "spv").mkdir(parents=True)
    kinds: dict[str, str] = {}
    manifest["variants"] = []
    for variant in candidates:
        if len(kinds) == arguments.count:
            break
        module = Module((arguments.build / variant["path"]).read_bytes())
        sites = {kind: list(module.sites(kind)) for kind in wanted}
        if possible := [kind for kind, places in sites.items() if places]:
            kind = kinds[variant["name"]] = draw.choice(possible)
            module.plant(kind, draw.choice(sites[kind]))
            data = module.to_bytes()
            (folder / variant["path"]).write_bytes(data)
            manifest["variants"].append(
                variant | {"size": len(data), "sha256": hashlib.sha256(data).hexdigest()}
            )
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return kinds


def results(command: list[str | Path], report: Path) -> dict[str, Record]:
    subprocess.run([*command, "--json", report], capture_output=True, check=False)
    return {result["variant"]: result for result in json.loads(report.read_text())["results"]}


def compare(arguments: argparse.Namespace, folder: Path) -> Iterator[tuple[str, str]]:
    command = [arguments.runner, folder, "--against", arguments.build, "--device", arguments.device]
    for name, result in results(command, folder / "report.json").items():
        end = {"different": "found", "not_made": "not run"}.get(result["comparison"]["verdict"], "missed")
        yield name, "crashed or hung" if result["status"] == "failed" and end != "found" else end


def check(arguments: argparse.Namespace, folder: Path) -> Iterator[tuple[str, str]]:
    """A fault is found if its variant has more findings of some kind than it had without it."""
    command = [arguments.runner, "--device", "simulator"]
    faulty = results([*command, folder], folder / "report.json")
    sound = results(
        [*command, arguments.build, *(f"--filter={name}" for name in faulty)], folder / "sound.json"
    )
    for name, result in faulty.items():
        after, before = (
            Counter(finding["kind"] for finding in side["findings"]) for side in (result, sound[name])
        )
        yield name, "found" if after - before else "not run" if result["status"] == "skipped" else "missed"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runner", default="spvkiln-test")
    parser.add_argument("--device", default="lavapipe", help="where the comparison runs")
    parser.add_argument("--check", action="store_true", help="plant faults that need no reference")
    parser.add_argument("--keep", type=Path, help="leave the faulty build and the report in this new folder")
    arguments = parser.parse_args()

    wanted, search = (CHECKED_KINDS, check) if arguments.check else (COMPARED_KINDS, compare)
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        kinds = plant_in_copy(arguments, wanted, folder)
        ends = Counter(
            (kind, end) for name, end in search(arguments, folder) for kind in (kinds[name], "all")
        )
    for kind in (*wanted, "all"):
        counts = {end: ends[kind, end] for end in ("found", "missed", "not run", "crashed or hung")}
        share = counts["found"] / max(sum(counts.values()), 1)
        print(f"{kind}: " + ", ".join(f"{count} {end}" for end, count in counts.items()) + f" ({share:.0%})")


if __name__ == "__main__":
    main()
