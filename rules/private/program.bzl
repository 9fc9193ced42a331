"""`@rules_spvkiln//:spvkiln`: the toolchain's program, for `bazel run`."""

load(":actions.bzl", "COMPILER_TOOLCHAINS", "compiler_among")
load(":launcher.bzl", "link_program")
load(":runner.bzl", "runner_attrs", "runner_of")

visibility("//rules/...")

def _program_impl(ctx):
    runner = runner_of(ctx)
    lavapipe = runner.lavapipe
    return [
        DefaultInfo(
            executable = link_program(ctx, compiler_among(ctx, ctx.toolchains).executable),
            runfiles = ctx.runfiles([runner.program], transitive_files = lavapipe.files if lavapipe else None),
        ),
        # It tells the program to leave the runfiles for the user's folder.
        RunEnvironmentInfo(environment = {"SPVKILN_BAZEL_RUN": lavapipe.folder if lavapipe else "."}),
    ]

program = rule(implementation = _program_impl, attrs = runner_attrs("exec"), executable = True, toolchains = COMPILER_TOOLCHAINS)
