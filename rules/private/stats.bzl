"""`spirv_stats_test`: holds what a GPU's compiler makes of each variant to limits, with no GPU."""

load(":ahead.bzl", "AHEAD_ATTRS", "run_ahead")
load(":labels.bzl", "refuse")
load(":launcher.bzl", "COMPILER_TEST_GROUPS", "SUBJECT_ATTRS", "launch", "subjects")
load(":runner.bzl", "runner_attrs", "runner_of")

visibility("//rules/...")

_MANIFESTS = "/share/vulkan/icd.d/"

def _mesa_manifest(ctx):
    for file in ctx.files.mesa:
        if _MANIFESTS in "/" + file.short_path:
            return file
    return refuse(ctx, "mesa has no file in share/vulkan/icd.d. Name the files of a folder that scripts/mesa made.")

def _spirv_stats_test_impl(ctx):
    if not ctx.attr.deps:
        refuse(ctx, "deps is empty. Name the spirv_library to compile.")
    if ctx.attr.max_regression and not ctx.attr.against:
        refuse(ctx, "max_regression needs `against`, the library to compare with.")
    tested = subjects(ctx)
    limits = {"max": ctx.attr.max, "max-regression": ctx.attr.max_regression, "min": ctx.attr.min}
    runner = runner_of(ctx).program
    command = ["--stats", "--gpu=" + ctx.attr.gpu]
    files = tested.files + ctx.files.mesa
    arguments = (
        command +
        tested.arguments +
        ["--{}={}={}".format(flag, name, value) for flag in limits for name, value in limits[flag].items()]
    )
    if ctx.attr.mesa:
        manifest = _mesa_manifest(ctx)
        driver = struct(flag = "--mesa", files = depset(ctx.files.mesa), manifest = manifest)
        ahead = run_ahead(ctx, runner, command, "batches", "SpirvStats", driver = driver)
        files.extend(ahead.files)
        arguments.extend(["--mesa=" + ("./" + manifest.short_path).rpartition(_MANIFESTS)[0]] + ahead.arguments)

    # A result that came from a compiler which Bazel cannot see is not to be shared.
    return launch(
        ctx,
        runner,
        arguments,
        ctx.runfiles(files),
        inherited = [] if ctx.attr.mesa else ["SPVKILN_MESA"],
    ) + [testing.ExecutionInfo({} if ctx.attr.mesa else {"no-cache": "1"})]

_spirv_stats_test = rule(
    implementation = _spirv_stats_test_impl,
    attrs = AHEAD_ATTRS | SUBJECT_ATTRS | runner_attrs(config.exec("test")) | {
        "gpu": attr.string(mandatory = True),
        "max": attr.string_dict(),
        "max_regression": attr.string_dict(),
        "mesa": attr.label(allow_files = True, cfg = config.exec("test")),
        "min": attr.string_dict(),
    },
    exec_groups = COMPILER_TEST_GROUPS,
    test = True,
)

def _as_text(limits):
    return {name: str(value) for name, value in limits.items()}

def spirv_stats_test(*, name, deps, gpu, mesa = None, cases = [], against = None, max = {}, min = {}, max_regression = {}, **kwargs):
    """Compiles every variant with Mesa for a GPU that need not be there, as `spvkiln stats --gpu` does.

    Args:
      name: The test's name.
      deps: The `spirv_library` targets to compile.
      gpu: A maker and a model, such as `adreno-740` or `amd-navi31`.
      mesa: The files of a folder that `scripts/mesa` made. Without it, Mesa is that of `SPVKILN_MESA` or of the machine, and the test runs every time.
      cases: Case files. Each set of specialisation constants in them is compiled.
      against: A `spirv_library` to compare with.
      max: The most that each statistic may be, as in `{"spills": 0}`.
      min: The least that each may be.
      max_regression: By how many percent each may be worse than in `against`.
      **kwargs: Common test attributes.
    """
    if not mesa:
        # Only this tag keeps Bazel from taking an earlier run's result.
        kwargs["tags"] = (kwargs.get("tags") or []) + ["external"]
    _spirv_stats_test(
        name = name,
        deps = deps,
        gpu = gpu,
        mesa = mesa,
        cases = cases,
        against = against,
        max = _as_text(max),
        min = _as_text(min),
        max_regression = _as_text(max_regression),
        **kwargs
    )
