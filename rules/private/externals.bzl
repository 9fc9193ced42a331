"""Chooses a library's external programs, from its `compilers` and from the registered toolchains."""

load(":labels.bzl", "refuse", "spelt")

visibility("//rules/...")

KINDS = ["glslc", "dxc", "slangc", "clspv", "spirv-val", "spirv-opt"]

_TYPES = {kind: Label("//rules:{}_toolchain_type".format(kind.replace("-", "_"))) for kind in KINDS}

EXTERNAL_TOOLCHAINS = [config_common.toolchain_type(type, mandatory = False) for type in _TYPES.values()]

# The compilers that read each language. A file with any other extension is in the library's language.
_READERS = {"cl": ["clspv"], "glsl": ["glslc"], "hlsl": ["dxc", "glslc", "slangc"], "slang": ["slangc"], "spv": [], "spvasm": []}

def _kinds_for(src, language):
    extension = src.basename.lower().removesuffix(".tera").rpartition(".")[2]
    return _READERS.get(extension, _READERS[language]) + ["spirv-val", "spirv-opt"]

def externals_of(ctx):
    """The programs that a library may use.

    Args:
      ctx: The context of a rule that has `srcs`, `language`, `compilers` and `EXTERNAL_TOOLCHAINS`.

    Returns:
      A dict from kind to a struct of the `program`, its `tools`, and whether it `is_registered` rather than named.
    """
    wanted = {kind: True for src in ctx.files.srcs for kind in _kinds_for(src, ctx.attr.language)}
    externals = {}
    for kind, type in _TYPES.items():
        toolchain = ctx.toolchains[type]
        if toolchain and (kind in wanted or kind in ctx.attr.compiler_args):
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

def tools_for(externals, srcs, language):
    """The `tools` of an action on `srcs`. A variant file may change a language, so a named program is always among them."""
    kinds = {kind: True for src in srcs for kind in _kinds_for(src, language)}
    return [tool for kind, external in externals.items() if kind in kinds or not external.is_registered for tool in external.tools]
