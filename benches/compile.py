#!/usr/bin/env python3
"""Times spvkiln beside its peers on any folder of shaders, in one run on the same cores. Linux only.

Commands and flags are shell text. {src} is a copy of the folder, {out} an output folder and {cache} a cache.
Each row gives the median of its runs, and how many times faster that is than each peer at the same task.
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
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

DIST = Path(__file__).resolve().parent.parent / "target/dist/bin/spvkiln"
STAGES = {
    "compute": "comp",
    "vertex": "vert",
    "fragment": "frag",
    "geometry": "geom",
    "tessellation_control": "tesc",
    "tessellation_evaluation": "tese",
    "task": "task",
    "mesh": "mesh",
    "ray_generation": "rgen",
    "intersection": "rint",
    "any_hit": "rahit",
    "closest_hit": "rchit",
    "miss": "rmiss",
    "callable": "rcall",
}
# The start of a function's definition, given its name.
FUNCTION = r"(?m)^\w+ {}\([^)]*\)\s*\{{"


@dataclass
class Result:
    wall: float
    processor: float
    megabytes: float
    output: str


def median(results: list[Result]) -> Result:
    wall = statistics.median(result.wall for result in results)
    processor = statistics.median(result.processor for result in results)
    return Result(wall, processor, max(result.megabytes for result in results), results[-1].output)


def tree_memory(pid: int) -> int:
    """Resident bytes of a process and all below it. Pages that they share count once for each."""
    try:
        own = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        children = " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children"))
    except (OSError, IndexError):
        return 0
    return own + sum(tree_memory(int(child)) for child in children.split())


def measure(command: str, may_fail: bool = False) -> Result:
    """`may_fail` is for a command that ends with status 1 when it has found faults."""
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
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        done.set()
        sampler.join()
        log.seek(0)
        output = log.read().decode(errors="replace")
    if process.returncode != 0 and not (may_fail and process.returncode == 1 and "checked" in output):
        sys.exit(f"{command}\nfailed:\n{output[-3000:]}")
    return Result(seconds, usage.ru_utime + usage.ru_stime, peak / 1e6, output)


class Subject:
    """One command, with its own copy of the sources, and its own output and cache."""

    def __init__(self, command: str, sources: Path, folder: Path, runs: int) -> None:
        self.src, self.out, self.cache = folder / "src", folder / "out", folder / "cache"
        self.runs = runs
        self.source_flags: list[str] = []
        self.may_fail = False
        shutil.copytree(sources, self.src)
        self.command = self.filled(command)

    def filled(self, text: str) -> str:
        for path in (self.src, self.out, self.cache):
            text = text.replace(f"{{{path.name}}}", shlex.quote(str(path)))
        return text

    def timed(self, prepare: Callable[[int], object], runs: int | None = None) -> Result:
        results = []
        for run in range(runs or self.runs):
            prepare(run)
            results.append(measure(self.command, self.may_fail))
        return median(results)

    def cold(self, runs: int | None = None) -> Result:
        def forget(_: int) -> None:
            shutil.rmtree(self.out, ignore_errors=True)
            shutil.rmtree(self.cache, ignore_errors=True)

        return self.timed(forget, runs)

    def edit(self, file: str, place: str, text: str) -> None:
        """Inserts `text` after each match of the pattern `place`."""
        path = next(self.src.rglob(file))
        path.write_text(re.sub(place, lambda match: match[0] + text, path.read_text()))

    def manifest(self) -> list[dict[str, object]]:
        variants: list[dict[str, object]] = json.loads((self.out / "manifest.json").read_text())["variants"]
        return variants

    def module_bytes(self) -> int:
        return sum(path.stat().st_size for path in (self.out / "spv").iterdir())


def sources_of(built: Subject) -> list[list[str]]:
    """For each variant, the names of its template and its headers."""
    lists = [variant["sources"] for variant in built.manifest()]
    return [[source["name"] for source in sources] for sources in lists if isinstance(sources, list)]


def files_to_edit(built: Subject) -> tuple[str, str | None]:
    """The template with the median number of variants, and the folder's header that most variants include."""
    sources = sources_of(built)
    templates = Counter(names[0] for names in sources).most_common()
    headers = Counter(name for names in sources for name in names[1:]).most_common()
    inside = (name for name, _ in headers if any(built.src.rglob(name)))
    return templates[len(templates) // 2][0], next(inside, None)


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


def glslc_commands(spvkiln: str, built: Subject, folder: Path) -> dict[Path, str]:
    """Expands the templates, and gives the arguments of glslc for each variant's text."""
    expand = [spvkiln, "expand", str(built.src), "-o", str(folder), "--no-cache"]
    subprocess.run([*expand, *built.source_flags], check=True, capture_output=True)
    commands = {}
    for variant in built.manifest():
        stage, source = STAGES[str(variant["stage"])], folder / f"{variant['name']}.glsl"
        target = str(variant["target_env"]).replace("spv", " --target-spv=spv")
        paths = f"{shlex.quote(str(source))} -o {shlex.quote(f'{source}.spv')}"
        commands[source] = f"-O -fshader-stage={stage} --target-env={target} {paths}"
    return commands


def function_to_edit(built: Subject, header: str) -> str | None:
    """Of the header's functions that a template calls, the one with the median number of such templates."""
    texts = [next(built.src.rglob(name)).read_text() for name in {names[0] for names in sources_of(built)}]
    names = set(re.findall(FUNCTION.format(r"(\w+)"), next(built.src.rglob(header)).read_text()))
    callers = sorted((sum(bool(re.search(rf"\b{name}\(", text)) for text in texts), name) for name in names)
    called = [name for count, name in callers if count > 0]
    return called[len(called) // 2] if called else None


class Benchmark:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.folder = options, folder
        self.usual = self.ours("usual")
        self.peer = (
            Subject(options.peer, options.sources, folder / "peer", options.peer_runs)
            if options.peer
            else None
        )
        self.cold = self.usual.cold()

    def ours(self, name: str, flags: str = "", program: str | None = None, command: str = "build") -> Subject:
        options = self.options
        output = f"-o {{out}} {options.flags}" if command == "build" else ""
        line = f"{shlex.quote(program or options.spvkiln)} {command} {{src}} --cache {{cache}} {output}"
        subject = Subject(
            f"{line} {options.source_flags} {flags}", options.sources, self.folder / name, options.runs
        )
        subject.source_flags = shlex.split(subject.filled(options.source_flags))
        subject.may_fail = command == "check"
        return subject

    def seconds(self, result: Result) -> float:
        return result.processor if self.options.clock == "processor" else result.wall

    def row(self, name: str, result: Result, peers: dict[str, Result], *remarks: str) -> None:
        ratios = [
            f"{self.seconds(peer) / self.seconds(result):.1f} times {who} ({self.seconds(peer):.3f} s)"
            for who, peer in peers.items()
        ]
        memory = f"{result.megabytes:5.0f} MB" if result.megabytes else "     - "
        print(
            f"{name:36} {self.seconds(result):8.3f} s {memory}  {'; '.join([*ratios, *remarks])}", flush=True
        )

    def share(self, result: Result, cold: Result) -> str:
        return f"{self.seconds(result) / self.seconds(cold):.1%} of cold"

    def release(self, name: str, flags: str) -> dict[str, Result]:
        """A cold build by the earlier spvkiln, if there is one."""
        program = self.options.release
        return {"the release": self.ours(f"release-{name}", flags, program).cold()} if program else {}

    def builds(self) -> None:
        options = self.options
        peers = {"the peer": self.peer.cold()} if self.peer else {}
        if options.glslc and not options.one_glslc:
            lines = glslc_commands(options.spvkiln, self.usual, self.folder / "texts").values()
            commands = self.folder / "commands.txt"
            commands.write_text("\n".join(lines))
            glslc = f"xargs -P {options.cores} -L 1 {shlex.quote(options.glslc)}"
            peers["glslc"] = measure(f"{glslc} < {shlex.quote(str(commands))}")
        count = f"{len(self.usual.manifest())} variants"
        self.row("cold", self.cold, peers | self.release("usual", ""), count)
        for level in options.levels:
            other = self.ours(level, f"-O {level}")
            result = other.cold()
            self.row(
                f"cold, -O {level}",
                result,
                peers | self.release(level, f"-O {level}"),
                f"modules {other.module_bytes() / self.usual.module_bytes() - 1:+.1%}",
            )

    def one_shader(self) -> None:
        """The variant with the median size of module, among the smallest tenth."""
        commands = glslc_commands(self.options.spvkiln, self.usual, self.folder / "one")
        variants = sorted(self.usual.manifest(), key=lambda variant: int(str(variant["size"])))
        variant = variants[len(variants) // 20]
        source = self.folder / "one" / f"{variant['name']}.glsl"
        staged = shutil.copy(source, source.with_suffix(f".{STAGES[str(variant['stage'])]}"))
        words = [self.options.spvkiln, "build", staged, "-o", self.folder / "one-out", "--no-cache"]
        ours = f"{shlex.join(map(str, words))} --target-env {variant['target_env']}"
        theirs = f"{shlex.quote(self.options.glslc)} {commands[source]}"

        def fresh(command: str) -> Result:
            shutil.rmtree(self.folder / "one-out", ignore_errors=True)
            return measure(command)

        results = [median([fresh(command) for _ in range(21)]) for command in (ours, theirs)]
        self.row("one small shader, no cache", results[0], {"glslc": results[1]}, str(variant["name"]))

    def edits(self) -> None:
        def compare(name: str, change: Callable[[Subject, int], object], what: str) -> None:
            result = self.usual.timed(partial(change, self.usual))
            peers = {"the peer": self.peer.timed(partial(change, self.peer))} if self.peer else {}
            compiled = re.findall(r"\d+ compiled", result.output)[-1]
            self.row(name, result, peers, self.share(result, self.cold), compiled + what)

        compare("nothing changed", lambda _subject, _run: None, "")
        template, header = files_to_edit(self.usual)
        constant = "\nlayout(constant_id = 90{0}) const int edit_{0} = 0;\n"
        compare(
            "one template edited",
            lambda it, run: it.edit(template, r"\Z", constant.format(run)),
            f" ({template})",
        )
        if not header:
            return
        compare(
            "a comment edited in a header",
            lambda it, run: it.edit(header, r"\Z", f"\n// {run}\n"),
            f" ({header})",
        )
        if function := self.options.function or function_to_edit(self.usual, header):
            start = FUNCTION.format(function)
            compare(
                "a function edited in a header",
                lambda it, _: it.edit(header, start, "memoryBarrier();"),
                f" ({function})",
            )

    def checks(self) -> None:
        programs = {"ours": self.options.spvkiln, "the release": self.options.release}

        def each(name: str, globs: list[str]) -> dict[str, Subject]:
            flags = shlex.join(f"--filter={glob}" for glob in globs)
            return {
                who: self.ours(f"{name}-{who}", flags, path, "check")
                for who, path in programs.items()
                if path
            }

        many = each("check", self.options.check)
        colds = {who: subject.cold(runs=1) for who, subject in many.items()}
        cold = colds.pop("ours")
        self.row("check, cold", cold, colds)
        again = many["ours"].timed(lambda _: None)
        self.row("check, nothing changed", again, {}, self.share(again, cold))
        names = [str(variant["name"]) for variant in self.usual.manifest()]
        name = next(name for name in names if any(fnmatchcase(name, glob) for glob in self.options.check))
        ones = {who: subject.cold() for who, subject in each("check-one", [name]).items()}
        self.row("check, cold, one variant", ones.pop("ours"), ones, name)

    def scale(self, kind: str) -> None:
        small, large = (self.ours(f"{size}-{kind}", f"--registry {kind}") for size in ("small", "large"))
        multiply(large.src, 10)
        before, result = small.cold(), large.cold(runs=1)
        remark = (
            f"{self.seconds(result) / self.seconds(before):.1f} times the time of {len(small.manifest())}"
        )
        self.row(f"cold, {len(large.manifest())} variants, {kind}", result, {}, remark)
        shutil.rmtree(large.out.parent)

    def cores(self, every_core: list[int]) -> None:
        os.sched_setaffinity(0, every_core)
        wide = self.ours("wide").cold()
        remark = (
            f"by the wall clock {self.cold.wall / wide.wall:.1f} times faster than on {self.options.cores}"
        )
        self.row(f"cold, {len(every_core)} cores", wide, {}, remark)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("sources", type=Path)
    add("--spvkiln", default=str(DIST), help="the program (default: what scripts/build makes)")
    add("--flags", default="", help="more flags for `spvkiln build`, such as a --registry")
    add("--source-flags", default="", help="more flags for every command, such as -I")
    add("--peer", help="a command to compare with")
    add("--glslc", help="a glslc, to be run with -O once for each variant")
    add("--one-glslc", action="store_true", help="run that glslc only on the one small shader")
    add("--release", help="an earlier spvkiln, to be run with the same flags")
    add("--levels", nargs="+", default=[], metavar="LEVEL", help="also build at each of these")
    add("--function", help="the function of the most included header to edit (default: a typical one)")
    add("--check", nargs="+", metavar="GLOB", help="also time `check` on these variants")
    add(
        "--scale",
        nargs="+",
        default=[],
        metavar="REGISTRY",
        help="also ten times the variants, with each of these",
    )
    add("--runs", type=int, default=3)
    add("--peer-runs", type=int, default=1)
    add("--cores", type=int, default=2, help="how many cores to run on (default: 2)")
    add(
        "--clock",
        choices=["wall", "processor"],
        default="wall",
        help="on a busy machine, take processor time",
    )
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    every_core = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, every_core[: options.cores])
    with tempfile.TemporaryDirectory() as temporary:
        benchmark = Benchmark(options, Path(temporary))
        benchmark.builds()
        if options.glslc:
            benchmark.one_shader()
        benchmark.edits()
        if options.check:
            benchmark.checks()
        for kind in options.scale:
            benchmark.scale(kind)
        if len(every_core) > options.cores:
            benchmark.cores(every_core)


if __name__ == "__main__":
    main()
