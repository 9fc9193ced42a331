"""Toolchain rules, for programs or a driver that `spvkiln_register_toolchains` cannot supply."""

_DRIVER_MANIFEST = "share/vulkan/icd.d/lvp_icd.json"

def _compiler_impl(ctx):
    return [platform_common.ToolchainInfo(compiler = ctx.attr.compiler[DefaultInfo].files_to_run)]

spvkiln_compiler_toolchain = rule(
    implementation = _compiler_impl,
    attrs = {
        "compiler": attr.label(doc = "`spvkiln`.", allow_files = True, cfg = "exec", executable = True, mandatory = True),
    },
    doc = "A toolchain of `@rules_spvkiln//rules:compiler_toolchain_type`.",
)

def _runner_impl(ctx):
    return [platform_common.ToolchainInfo(runner = ctx.executable.runner)]

spvkiln_runner_toolchain = rule(
    implementation = _runner_impl,
    attrs = {
        "runner": attr.label(doc = "`spvkiln-test`.", allow_files = True, cfg = "target", executable = True, mandatory = True),
    },
    doc = "A toolchain of `@rules_spvkiln//rules:runner_toolchain_type`.",
)

def _external_impl(ctx):
    return [platform_common.ToolchainInfo(program = ctx.attr.program[DefaultInfo].files_to_run, data = depset(ctx.files.data))]

spvkiln_external_toolchain = rule(
    implementation = _external_impl,
    attrs = {
        "data": attr.label_list(doc = "What it reads as it runs, such as its shared libraries.", allow_files = True, cfg = "exec"),
        "program": attr.label(doc = "The program.", allow_files = True, cfg = "exec", executable = True, mandatory = True),
    },
    doc = """An external compiler, validator or optimiser for every library.

It is a toolchain of `@rules_spvkiln//rules:KIND_toolchain_type`, where `KIND` is `glslc`, `dxc`, `slangc`, `clspv`, `spirv_val`
or `spirv_opt`.""",
)

def _lavapipe_impl(ctx):
    manifests = [file for file in ctx.files.srcs if ("/" + file.short_path).endswith("/" + _DRIVER_MANIFEST)]
    if ctx.files.srcs and len(manifests) != 1:
        fail("{}: a lavapipe folder holds one {}. Make it with scripts/lavapipe.".format(ctx.label, _DRIVER_MANIFEST))
    manifest = manifests[0] if manifests else None
    return [platform_common.ToolchainInfo(
        files = depset(ctx.files.srcs),
        folder = manifest and (manifest.short_path.removesuffix(_DRIVER_MANIFEST).rstrip("/") or "."),
        manifest = manifest,
    )]

spvkiln_lavapipe_toolchain = rule(
    implementation = _lavapipe_impl,
    attrs = {
        "srcs": attr.label_list(
            doc = "The files of a folder that `scripts/lavapipe` made. With none, tests look for a driver as they run.",
            allow_files = True,
        ),
    },
    doc = "A toolchain of `@rules_spvkiln//rules:lavapipe_toolchain_type`.",
)
