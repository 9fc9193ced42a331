"""Chooses a library's external programs, from its `compilers` and from the registered toolchains."""

load(":labels.bzl", "refuse", "spelt")

visibility("//rules/...")

KINDS = ["glslc", "dxc", "slangc", "clspv", "spirv-val", "spirv-opt"]

_TYPES = {kind: Label("//rules:{}_toolchain_type".format(kind.replace("-", "_"))) for kind in KINDS}

EXTERNAL_TOOLCHAINS = [config_common.toolchain_type(type, mandatory = False) for type in _TYPES.values()]

# The compilers that read each language. A file with any other extension is GLSL.
_READERS = {"cl": ["clspv"], "hlsl": ["dxc", "glslc", "slangc"], "slang": ["slangc"], "spv": [], "spvasm": []}

def _kinds_for(src):
    extension = src.basename.lower().removesuffix(".tera").rpartition(".")[2]
    return _READERS.get(extension, ["glslc"]) + ["spirv-val", "spirv-opt"]

def externals_of(ctx):
    """The programs that a library may use.

    Args:
      ctx: The context of a rule that has `srcs`, `compilers` and `EXTERNAL_TOOLCHAINS`.

    Returns:
      A dict from kind to a struct of the `program`, its `tools`, and whether it `is_registered` rather than named.
    """
    wanted = {kind: True for src in ctx.files.srcs for kind in _kinds_for(src)}
    externals = {}
    for kind, type in _TYPES.items():
        toolchain = ctx.toolchains[type]
        if toolchain and kind in wanted:
            tools = [toolchain.program, toolchain.data]
            externals[kind] = struct(program = toolchain.program.executable, tools = tools, is_registered = True)
    for target, kind in ctx.attr.compilers.items():
        files = target[DefaultInfo].files_to_run
        if kind not in KINDS:
            refuse(ctx, "`{}` in compilers is not one of {}.", kind, ", ".join(KINDS))
        if not files.executable:
            refuse(ctx, "{} in compilers is not a program. Name an executable target or one file.", spelt(target.label))
        externals[kind] = struct(program = files.executable, tools = [files], is_registered = False)
    return externals

def tools_for(externals, srcs):
    """The `tools` of an action on `srcs`: those of `externals` that can be used for them."""
    kinds = {kind: True for src in srcs for kind in _kinds_for(src)}
    return [tool for kind, external in externals.items() if kind in kinds for tool in external.tools]
