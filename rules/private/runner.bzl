"""Finds `spvkiln-test` and lavapipe: for the platform that runs a test, or for the target platform."""

load(":labels.bzl", "refuse")
load(":providers.bzl", "RunnerInfo")

visibility("//rules/...")

_RUNNER = Label("//rules:runner_toolchain_type")
_LAVAPIPE = Label("//rules:lavapipe_toolchain_type")

def _optional(type):
    return config_common.toolchain_type(type, mandatory = False)

def _runner_impl(ctx):
    runner = ctx.toolchains[_RUNNER]
    lavapipe = ctx.toolchains[_LAVAPIPE]
    return [RunnerInfo(program = runner and runner.runner, lavapipe = lavapipe if lavapipe and lavapipe.folder else None)]

runner = rule(
    implementation = _runner_impl,
    toolchains = [_optional(_RUNNER), _optional(_LAVAPIPE)],
    doc = "The toolchains of the platform that it is built for.",
)

def runner_attrs(cfg):
    return {"_runner": attr.label(default = "//rules/private:runner", cfg = cfg)}

def runner_of(ctx):
    """The `RunnerInfo` of a rule with `runner_attrs`."""
    if not ctx.attr._runner[RunnerInfo].program:
        refuse(ctx, "there is no spvkiln-test for the platform that runs this test. Give the toolchain an archive for it.")
    return ctx.attr._runner[RunnerInfo]

def _runner_probe_impl(ctx):
    return [config_common.FeatureFlagInfo(value = str(ctx.toolchains[_RUNNER] != None))]

runner_probe = rule(
    implementation = _runner_probe_impl,
    toolchains = [_optional(_RUNNER)],
    doc = "Tells a `config_setting` whether there is a `spvkiln-test` for the target platform.",
)

NEEDS_RUNNER = select({
    Label("//rules/private:has_runner"): [],
    "//conditions:default": [Label("//rules/private:spvkiln_test_toolchain")],
})
