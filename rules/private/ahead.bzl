"""Runs each template's variants in an action of its own, so that Bazel caches the results by template.

An action reads a batch, which an edit to a comment does not change, and never fails for a shader. The test takes from
it the results that have the right key, runs whatever is left, and reports all of them at their present lines.
"""

load(":launcher.bzl", "is_case_file")
load(":providers.bzl", "LibraryInfo")
load(":settings.bzl", "SettingInfo")

visibility("//rules/...")

AHEAD_ATTRS = {"_run_ahead": attr.label(default = "//rules:run_ahead")}

# Bazel runs an action on each core, and each job of a driver is a process.
_JOBS = 4

def _args_of(ctx):
    """The words of the test's `args`, or None if only a shell could tell them."""
    text = " ".join(ctx.attr.args)
    if [mark for mark in "$'\"\\".elems() if mark in text]:
        return None
    return [word for word in text.split(" ") if word]

def _folder_of(manifest):
    return manifest.path.rpartition("/share/vulkan/")[0] or "."

def _batches(library, kind):
    """What each action runs. A program's stages are in several templates, and only a variant file declares one."""
    own = getattr(library, kind)
    batches = [struct(files = [batch.file], flags = [], name = batch.name, what = batch.what) for batch in own]
    if library.recipe.variants and [src for src in library.recipe.srcs if src.extension != "comp"][1:]:
        batches.append(struct(files = [batch.file for batch in own], flags = ["--gather-programs"], name = ".programs", what = "the programs"))
    return batches

def run_ahead(ctx, program, command, kind, mnemonic, batch_flag = "%s", driver = None, env = {}):
    """Declares the actions.

    Args:
      ctx: The context of a test with `AHEAD_ATTRS`, `COMPILER_TEST_GROUPS`, `deps` and `cases`.
      program: The `File` to run.
      command: Its first arguments.
      kind: The field of `LibraryInfo` that has the batches.
      mnemonic: That of the actions.
      batch_flag: The format of the argument that names a batch.
      driver: A struct of a driver's `flag`, its `files`, and a `manifest` among them.
      env: Variables to set.

    Returns:
      A struct of the `files` that the test reads, and the `arguments` that name them.
    """
    words = _args_of(ctx)
    if words == None or not ctx.attr._run_ahead[SettingInfo].value:
        return struct(files = [], arguments = [])
    baseline = getattr(ctx.files, "baseline", [])
    files = []
    for number, dep in enumerate(ctx.attr.deps):
        for batch in _batches(dep[LibraryInfo], kind) if LibraryInfo in dep else []:
            output = ctx.actions.declare_file("_spvkiln/{}/{}/{}.results".format(ctx.label.name, number, batch.name))
            args = ctx.actions.args()
            args.add_all(command)
            args.add_all(batch.files, format_each = batch_flag)
            args.add_all(batch.flags)
            args.add(output, format = "--gather=%s")
            args.add("--jobs", _JOBS)
            args.add_all([file for file in ctx.files.cases if is_case_file(file)], format_each = "--cases=%s", expand_directories = False)
            args.add_all(baseline, format_each = "--baseline=%s")
            args.add_all(getattr(ctx.attr, "allow", []), format_each = "--allow=%s")
            if driver:
                args.add_all([driver.manifest], map_each = _folder_of, format_each = driver.flag + "=%s")
            args.add_all(words)
            ctx.actions.run(
                executable = program,
                arguments = [args],
                inputs = depset(batch.files + ctx.files.cases + baseline, transitive = [driver.files] if driver else []),
                outputs = [output],
                env = env,
                exec_group = "test",
                execution_requirements = {"supports-path-mapping": "1"},
                mnemonic = mnemonic,
                progress_message = "Running {} for %{{label}}".format(batch.what),
            )
            files.append(output)
    return struct(files = files, arguments = ["--gathered=" + file.short_path for file in files])
