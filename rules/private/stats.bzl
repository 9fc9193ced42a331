"""`spirv_stats_test`: holds what a GPU's compiler makes of each variant to limits, with no GPU."""

load(":labels.bzl", "refuse")
load(":launcher.bzl", "SUBJECT_ATTRS", "launch", "subjects")
load(":test.bzl", "NEEDS_RUNNER")

visibility("//rules/...")

_RUNNER = Label("//rules:runner_toolchain_type")
_MANIFESTS = "/share/vulkan/icd.d/"

def _mesa_folder(ctx):
    for file in ctx.files.mesa:
        folder, found, _ = ("./" + file.short_path).rpartition(_MANIFESTS)
        if found:
            return folder
    return refuse(ctx, "mesa has no file in share/vulkan/icd.d. Name the files of a folder that scripts/mesa made.")

def _spirv_stats_test_impl(ctx):
    if not ctx.attr.deps:
        refuse(ctx, "deps is empty. Name the spirv_library to compile.")
    if ctx.attr.max_regression and not ctx.attr.against:
        refuse(ctx, "max_regression needs `against`, the library to compare with.")
    tested = subjects(ctx)
    limits = {"max": ctx.attr.max, "max-regression": ctx.attr.max_regression, "min": ctx.attr.min}
    arguments = (
        ["--stats", "--gpu=" + ctx.attr.gpu] +
        tested.arguments +
        ["--{}={}={}".format(flag, name, value) for flag in limits for name, value in limits[flag].items()] +
        (["--mesa=" + _mesa_folder(ctx)] if ctx.attr.mesa else [])
    )

    # A result that came from a compiler which Bazel cannot see is not to be shared.
    return launch(
        ctx,
        ctx.toolchains[_RUNNER].runner,
        arguments,
        ctx.runfiles(tested.files + ctx.files.mesa),
        inherited = [] if ctx.attr.mesa else ["SPVKILN_MESA"],
    ) + [testing.ExecutionInfo({} if ctx.attr.mesa else {"no-cache": "1"})]

_spirv_stats_test = rule(
    implementation = _spirv_stats_test_impl,
    attrs = SUBJECT_ATTRS | {
        "gpu": attr.string(mandatory = True),
        "max": attr.string_dict(),
        "max_regression": attr.string_dict(),
        "mesa": attr.label(allow_files = True),
        "min": attr.string_dict(),
    },
    test = True,
    toolchains = [_RUNNER],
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
    kwargs["target_compatible_with"] = (kwargs.get("target_compatible_with") or []) + NEEDS_RUNNER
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
