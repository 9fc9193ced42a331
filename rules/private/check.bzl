"""`spirv_check_test`: runs the checker, which needs no driver."""

load(":actions.bzl", "COMPILER_TOOLCHAINS", "compiler_among")
load(":ahead.bzl", "AHEAD_ATTRS", "run_ahead")
load(":labels.bzl", "refuse", "spelt")
load(":launcher.bzl", "COMPILER_TEST_GROUPS", "POLICY_ATTRS", "case_flags", "compiler_of_test", "launch", "link_program", "policy")
load(":providers.bzl", "LibraryInfo", "SpirvInfo")

visibility("//rules/...")

def _spirv_check_test_impl(ctx):
    if not ctx.attr.deps:
        refuse(ctx, "deps is empty. Name the spirv_library to check.")
    arguments, files = ["step", "check"], []
    for dep in ctx.attr.deps:
        if LibraryInfo not in dep:
            refuse(ctx, "{} has no sources to check. Name a spirv_library or a spirv_device_library.", spelt(dep.label))
        for file in dep[LibraryInfo].with_lines:
            arguments.extend(["--part", spelt(dep.label), file.short_path])
            files.append(file)
        arguments.append("--warnings=" + dep[LibraryInfo].warnings.short_path)
        files.append(dep[LibraryInfo].warnings)
    arguments.extend(case_flags(ctx, ctx.files.cases))
    judged = policy(ctx)
    compiler = compiler_of_test(ctx)
    ahead = run_ahead(ctx, compiler, ["step", "check"], "outlines", "SpirvCheck", batch_flag = "--batch=%s")
    runfiles = ctx.runfiles(files + ctx.files.cases + judged.files + ahead.files)
    return launch(ctx, compiler, arguments + judged.arguments + ahead.arguments, runfiles) + [
        coverage_common.instrumented_files_info(ctx, dependency_attributes = ["deps"]),
    ]

spirv_check_test = rule(
    implementation = _spirv_check_test_impl,
    attrs = AHEAD_ATTRS | POLICY_ATTRS | {
        "cases": attr.label_list(doc = "Case files, whose cases are run under the checks too, and the files that those name.", allow_files = True),
        "deny_warnings": attr.bool(doc = "Fails on a warning too, of the checker or of the libraries' builds."),
        "deps": attr.label_list(doc = "The libraries to check.", providers = [SpirvInfo], mandatory = True),
        "_lcov_merger": attr.label(default = "//rules/private:coverage_merger", cfg = config.exec("test"), executable = True),
    },
    exec_groups = COMPILER_TEST_GROUPS,
    test = True,
    doc = """Looks for races, overruns and unset values in every variant, as `spvkiln check` does.

`args` takes `--filter` and `--subgroup-size`.""",
)

def _coverage_merger_impl(ctx):
    return [DefaultInfo(executable = link_program(ctx, compiler_among(ctx, ctx.toolchains).executable))]

coverage_merger = rule(
    implementation = _coverage_merger_impl,
    executable = True,
    toolchains = COMPILER_TOOLCHAINS,
    doc = "`spvkiln`, in the place of the program that hands a test's coverage to Bazel. Bazel's own needs Java.",
)
