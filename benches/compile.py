#!/usr/bin/env python3
"""Times spvkiln beside a peer command on any folder of shaders, in one run on the same cores. Linux only.

Commands are shell text. {src} is a copy of the folder, {out} an output folder and {cache} a cache folder.
Given --glslc, one glslc process for each variant is a second peer; with no --peer, it is the only one.
Each row gives the median of its runs, and every ratio is to a peer's cold build unless it says otherwise.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

DIST = Path(__file__).resolve().parent.parent / "target/dist/bin/spvkiln"


@dataclass
class Result:
    seconds: float
    megabytes: float


def tree_memory(pid: int) -> int:
    """Resident bytes of a process and all below it. Pages that they share count once for each."""
    try:
        own = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        children = " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children"))
    except (OSError, IndexError):
        return 0
    return own + sum(tree_memory(int(child)) for child in children.split())


def measure(command: str) -> Result:
    peak, done = 0, threading.Event()
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, shell=True, stdout=log, stderr=log)

        def sample() -> None:
            nonlocal peak
            while not done.wait(0.05):
                peak = max(peak, tree_memory(process.pid))

        sampler = threading.Thread(target=sample)
        sampler.start()
        status = process.wait()
        seconds = time.perf_counter() - start
        done.set()
        sampler.join()
        if status != 0:
            log.seek(0)
            sys.exit(f"{command}\nfailed:\n{log.read().decode(errors='replace')[-3000:]}")
    return Result(seconds, peak / 1e6)


class Subject:
    """One command, with its own copy of the sources, and its own output and cache."""

    def __init__(self, command: str, sources: Path, folder: Path, runs: int) -> None:
        self.src, self.out, self.cache = folder / "src", folder / "out", folder / "cache"
        self.runs = runs
        shutil.copytree(sources, self.src)
        self.command = command
        for name in ("src", "out", "cache"):
            self.command = self.command.replace(f"{{{name}}}", shlex.quote(str(folder / name)))

    def timed(self, prepare: Callable[[int], object]) -> Result:
        results = []
        for run in range(self.runs):
            prepare(run)
            results.append(measure(self.command))
        return Result(statistics.median(r.seconds for r in results), max(r.megabytes for r in results))

    def cold(self) -> Result:
        def forget(_: int) -> None:
            shutil.rmtree(self.out, ignore_errors=True)
            shutil.rmtree(self.cache, ignore_errors=True)

        return self.timed(forget)

    def after_adding(self, file: str, line: str) -> Result:
        """Before each run, the file gets one more line, with the run's number for {}."""
        path = next(self.src.rglob(file))
        return self.timed(
            lambda run: path.write_bytes(path.read_bytes() + f"\n{line.format(run)}\n".encode())
        )

    def manifest(self) -> list[dict[str, object]]:
        variants: list[dict[str, object]] = json.loads((self.out / "manifest.json").read_text())["variants"]
        return variants

    def module_bytes(self) -> int:
        return sum(path.stat().st_size for path in (self.out / "spv").iterdir())


def files_to_edit(built: Subject) -> tuple[str, str | None]:
    """The template with the median number of variants, and the header that most variants include."""
    sources = [
        [source["name"] for source in v["sources"]]
        for v in built.manifest()
        if isinstance(v["sources"], list)
    ]
    templates = Counter(names[0] for names in sources).most_common()
    headers = Counter(name for names in sources for name in names[1:]).most_common(1)
    return templates[len(templates) // 2][0], headers[0][0] if headers else None


def multiply(folder: Path, times: int) -> None:
    """Gives every template and variant `times` copies. Each copy's module differs, so nothing is shared."""
    for path in [path for path in folder.rglob("*") if path.suffix in (".glsl", ".yaml")]:
        text = path.read_text()
        for copy in range(times):
            if path.suffix == ".glsl":
                mark = f"layout(constant_id = {1000 + copy}) const bool copy_mark = false;"
                main = r"void main\(\)\s*\{"
                changed = re.sub(main, f"{mark} void main() {{ if (copy_mark) memoryBarrier();", text)
            else:
                changed = re.sub(r"(?m)^(\w+):", rf"c{copy}_\1:", text)
                changed = re.sub(r"\bNAME: *(['\"]?)", rf"NAME: \1c{copy}_", changed)
            path.with_name(f"c{copy}_{path.name}").write_text(changed)
        path.unlink()


def glslc_for_each(glslc: str, spvkiln: str, built: Subject, folder: Path, cores: int) -> Result:
    """Only the compiling is timed: the templates have been expanded before."""
    subprocess.run([spvkiln, "expand", built.src, "-o", folder], check=True, capture_output=True)
    stages = {"compute": "comp", "vertex": "vert", "fragment": "frag"}
    lines = []
    for variant in built.manifest():
        stage, source = stages[str(variant["stage"])], folder / f"{variant['name']}.glsl"
        target = str(variant["target_env"]).replace("spv", " --target-spv=spv")
        paths = f"{shlex.quote(str(source))} -o {shlex.quote(f'{source}.spv')}"
        lines.append(f"-O -fshader-stage={stage} --target-env={target} {paths}\n")
    commands = folder / "commands.txt"
    commands.write_text("".join(lines))
    return measure(f"xargs -P {cores} -L 1 {shlex.quote(glslc)} < {shlex.quote(str(commands))}")


def row(name: str, result: Result, remark: str) -> None:
    memory = f"{result.megabytes:5.0f} MB" if result.megabytes else "     - "
    print(f"{name:36} {result.seconds:8.2f} s {memory}  {remark}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sources", type=Path)
    parser.add_argument("--peer", help="the command to compare with")
    parser.add_argument("--glslc", help="a glslc, to be run with -O once for each variant")
    parser.add_argument(
        "--spvkiln", default=str(DIST), help="the program (default: what scripts/build makes)"
    )
    parser.add_argument("--flags", default="", help="more flags for `spvkiln build`, such as a --registry")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--peer-runs", type=int, default=1)
    parser.add_argument("--cores", type=int, default=2, help="how many cores to run on (default: 2)")
    parser.add_argument(
        "--scale",
        nargs="+",
        default=[],
        metavar="REGISTRY",
        help="also ten times the variants at -O fast, with each of these",
    )
    options = parser.parse_args()
    if not (options.peer or options.glslc):
        parser.error("give --peer, --glslc or both")
    every_core = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, every_core[: options.cores])

    with tempfile.TemporaryDirectory() as temporary:

        def ours(name: str, flags: str = "", runs: int = options.runs) -> Subject:
            build = f"{shlex.quote(options.spvkiln)} build {{src}} -o {{out}} --cache {{cache}}"
            return Subject(f"{build} {options.flags} {flags}", options.sources, Path(temporary, name), runs)

        usual, fast, plain = ours("usual"), ours("fast", "-O fast"), ours("plain", "-O none")
        cold, cold_fast, cold_plain = usual.cold(), fast.cold(), plain.cold()
        peer, bases = None, {}
        if options.peer:
            peer = Subject(options.peer, options.sources, Path(temporary, "peer"), options.peer_runs)
            bases["the peer"] = peer.cold()
        if options.glslc:
            texts = Path(temporary, "texts")
            bases["glslc"] = glslc_for_each(options.glslc, options.spvkiln, usual, texts, options.cores)
        for name, base in bases.items():
            row(f"{name}, cold", base, "")

        def compare(name: str, result: Result, same: Result | None = None, more: str = "") -> None:
            ratios = [f"{base.seconds / result.seconds:.1f} times {who}" for who, base in bases.items()]
            if same:
                ratios.append(
                    f"{same.seconds / result.seconds:.1f} times the peer's {same.seconds:.2f} s for this"
                )
            row(name, result, "; ".join(ratios) + more)

        compare("cold, -O performance", cold, more=f"; {len(usual.manifest())} variants")
        growth = fast.module_bytes() / usual.module_bytes() - 1
        share = cold_fast.seconds / cold_plain.seconds
        compare("cold, -O fast", cold_fast, more=f"; {share:.2f} of -O none; modules {growth:+.1%}")
        compare("cold, -O none", cold_plain)
        compare("nothing changed", usual.timed(lambda _: None), peer.timed(lambda _: None) if peer else None)
        template, header = files_to_edit(usual)
        edits = [("one template edited", template, "layout(constant_id = 90{0}) const int edit_{0} = 0;")]
        edits += [("a comment edited in a header", header, "// edit {}")] if header else []
        for name, file, line in edits:
            compare(
                name,
                usual.after_adding(file, line),
                peer.after_adding(file, line) if peer else None,
                f" ({file})",
            )

        for kind in options.scale:
            flags = f"-O fast --registry {kind}"
            small, large = ours(f"small-{kind}", flags), ours(f"large-{kind}", flags, runs=1)
            multiply(large.src, 10)
            before, result = small.cold(), large.cold()
            remark = f"{result.seconds / before.seconds:.1f} times the time of {len(small.manifest())}"
            row(f"cold, {len(large.manifest())} variants, {kind}", result, remark)
            shutil.rmtree(large.out.parent)
        if len(every_core) > options.cores:
            os.sched_setaffinity(0, every_core)
            result = ours("wide").cold()
            row(
                f"cold, {len(every_core)} cores",
                result,
                f"{cold.seconds / result.seconds:6.1f} times faster than on {options.cores}",
            )


if __name__ == "__main__":
    main()
