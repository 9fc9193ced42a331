"""`spirv_library`: checks its attributes, and turns them into a recipe for the pipeline."""

load(":actions.bzl", "COMPILER_TOOLCHAINS")
load(":device.bzl", "PROFILE_ATTRS", "device_of")
load(":externals.bzl", "EXTERNAL_TOOLCHAINS", "externals_of")
load(":headers.bzl", "HEADER_ATTRS", "headers_info", "owners_info", "variant_files")
load(":labels.bzl", "in_workspace", "refuse", "spelt")
load(":pipeline.bzl", "OUTPUT_ATTRS", "build_library")
load(":providers.bzl", "SpirvInfo")
load(":settings.bzl", "OPTIMIZATIONS", "SettingInfo")

visibility("//rules/...")

_TARGET_ENVS = ["vulkan1.0", "vulkan1.1", "vulkan1.1spv1.4", "vulkan1.2", "vulkan1.3", "vulkan1.4"]

# Each of these becomes the flag of its name, if it is set.
_PLAIN_ATTRS = {
    "auto_use_mediump": attr.bool(doc = "As `--auto-use-mediump`."),
    "debug_info": attr.string(doc = "The level, as `--debug-info`. It wins over `//rules:debug`.", values = ["", "none", "names", "source", "full"]),
    "replace_u16vecn": attr.bool(doc = "As `--replace-u16vecn`."),
    "std": attr.string(doc = "The version of each GLSL shader that has no `#version` line, as `--std`."),
    "target_env": attr.string(
        doc = "By default that of the profile, or else `vulkan1.1`.",
        values = [""] + _TARGET_ENVS,
    ),
}

def _check(ctx):
    seen = {}
    for src in ctx.files.srcs:
        if src.is_directory:
            refuse(ctx, "{} in srcs is a directory. Name each template, so that each gets an action.", src.short_path)
        if src.extension in ("yaml", "yml"):
            refuse(ctx, "{} in srcs is a variant file. Move it to `variants`.", src.short_path)
        if src.extension in ("glslh", "h"):
            refuse(ctx, "{} in srcs is a header. Move it to `hdrs`, or to a spirv_headers in `deps`.", src.short_path)
        other = seen.setdefault(src.short_path if ctx.attr.names == "path" else src.basename, src)
        if other != src:
            refuse(ctx, "{} and {} would give variants of one name. Rename one, or set `names = \"path\"`.", other.short_path, src.short_path)
    if not seen:
        refuse(ctx, "srcs is empty. For headers alone, use spirv_headers.")
    for key, value in ctx.attr.env.items():
        if not key or "=" in key or "\n" in key + value:
            refuse(ctx, "{} in env needs a key without `=`, and no line break.", repr(key))
    if "\n" in "".join(ctx.attr.defines + [word for words in ctx.attr.compiler_args.values() for word in words]):
        refuse(ctx, "an item of defines or compiler_args holds a line break.")
    if ctx.attr.strip_prefix and ctx.attr.names != "path":
        refuse(ctx, "strip_prefix has no effect without `names = \"path\"`.")
    if ctx.attr.debug and ctx.attr.debug_info:
        refuse(ctx, "debug is short for `debug_info = \"source\"`. Give only one.")
    if "\n" in "".join(ctx.attr.required):
        refuse(ctx, "a name in required holds a line break. List each name by itself.")
    if ctx.attr.leave_out_misfits and not (ctx.attr.profile or ctx.attr.profile_name):
        refuse(ctx, "leave_out_misfits needs a `profile` or `profile_name` to fit.")
    if ctx.attr.spare_actions < 0:
        refuse(ctx, "spare_actions is negative. Set it to 0 for none.")

def _naming_flags(ctx):
    if ctx.attr.names == "file":
        return []
    repository = "external/" + ctx.label.workspace_name if ctx.label.workspace_name else ""
    parts = [part for part in (repository, ctx.label.package, ctx.attr.strip_prefix.strip("/")) if part]
    root = "/".join(parts)
    if ctx.attr.strip_prefix and not [src for src in ctx.files.srcs if in_workspace(src.short_path).startswith(root + "/")]:
        refuse(ctx, "no source lies under `{}`, which strip_prefix names.", root)

    # A source of another package is named by its path in the workspace.
    return ["--names=path", "--name-root=" + (root or "."), "--name-root=."]

def _flags(ctx):
    switches = [
        ("-g", not ctx.attr.debug_info and (ctx.attr.debug or ctx.attr._debug[SettingInfo].value)),
        ("--language=" + ctx.attr.language, ctx.attr.language != "glsl"),
        ("--defaults", not ctx.attr.optimization),
    ]
    for name in _PLAIN_ATTRS:
        value = getattr(ctx.attr, name)
        switches.append(("--" + name.replace("_", "-") + ("=" + value if type(value) == "string" else ""), value))
    return (
        ["-O", ctx.attr.optimization or ctx.attr._optimization[SettingInfo].value] +
        [flag for flag, wanted in switches if wanted] +
        ["--env={}={}".format(*pair) for pair in sorted(ctx.attr.env.items())] +
        ["--define=" + macro for macro in ctx.attr.defines] +
        ["--compiler-arg={}={}".format(kind, word) for kind, words in sorted(ctx.attr.compiler_args.items()) for word in words] +
        _naming_flags(ctx)
    )

def _spirv_library_impl(ctx):
    _check(ctx)
    variants = variant_files(ctx)
    recipe = struct(
        label = spelt(ctx.label),
        srcs = ctx.files.srcs,
        variants = variants,
        headers = headers_info(ctx, ctx.files.hdrs),
        owners = owners_info(ctx).owners,
        own_files = ctx.files.srcs + ctx.files.hdrs + variants + ctx.files.preludes + ctx.files.force_includes,
        preludes = ctx.files.preludes,
        forced = ctx.files.force_includes,
        language = ctx.attr.language,
        flags = _flags(ctx),
        externals = externals_of(ctx),
        compile_timeout = ctx.attr.compile_timeout,
        deny_warnings = ctx.attr.deny_warnings,
        required = ctx.attr.required,
        required_lists = ctx.files.required_lists,
        # Without a variant file, each template has one variant.
        spare_actions = ctx.attr.spare_actions if variants else 0,
    )
    return build_library(ctx, recipe, device_of(ctx)) + [
        coverage_common.instrumented_files_info(ctx, source_attributes = ["srcs", "hdrs"], dependency_attributes = ["deps"]),
    ]

spirv_library = rule(
    implementation = _spirv_library_impl,
    attrs = HEADER_ATTRS | OUTPUT_ATTRS | PROFILE_ATTRS | _PLAIN_ATTRS | {
        "compile_timeout": attr.int(doc = "The seconds of processor time allowed for one variant, as `--compile-timeout`."),
        "compiler_args": attr.string_list_dict(doc = "For each kind of external compiler, more arguments, as `--compiler-arg`."),
        "compilers": attr.label_keyed_string_dict(
            doc = "External programs with their kinds, such as `{\"//tools:glslc\": \"glslc\"}`. " +
                  "They take the place of registered toolchains of those kinds.",
            allow_files = True,
            cfg = "exec",
        ),
        "debug": attr.bool(doc = "Keeps debug information, whatever `//rules:debug` says."),
        "defines": attr.string_list(doc = "Macros for every shader, each as `NAME` or `NAME=VALUE`."),
        "deny_warnings": attr.bool(doc = "Fails the build on a warning, as `--deny-warnings`."),
        "env": attr.string_dict(doc = "Parameters for every template, as `--env`."),
        "force_includes": attr.label_list(doc = "Headers that every shader reads after its `#version` line.", allow_files = True),
        "language": attr.string(
            doc = "Of each source whose extension does not say, as `--language`.",
            default = "glsl",
            values = ["glsl", "hlsl", "slang", "cl", "spvasm"],
        ),
        "names": attr.string(
            doc = "With `path`, a template's name starts with its folders under this package.",
            default = "file",
            values = ["file", "path"],
        ),
        "optimization": attr.string(
            doc = "The level. By default, that of `//rules:optimization`.",
            values = [""] + OPTIMIZATIONS,
        ),
        "preludes": attr.label_list(doc = "Python helpers for the templates, as `--prelude`.", allow_files = [".py"]),
        "required": attr.string_list(doc = "Names of variants that must exist."),
        "required_lists": attr.label_list(doc = "Files of such names, as for `--require`.", allow_files = True),
        "spare_actions": attr.int(doc = "How many more compile actions share the variants of the largest templates, for remote execution."),
        "srcs": attr.label_list(doc = "Shaders and templates. Their file names must differ, unless `names` is `path`.", allow_files = True, mandatory = True),
        "strip_prefix": attr.string(doc = "A folder of this package that is left out of names by path."),
        "_debug": attr.label(default = "//rules:debug"),
        "_optimization": attr.label(default = "//rules:optimization"),
    },
    provides = [SpirvInfo],
    toolchains = COMPILER_TOOLCHAINS + EXTERNAL_TOOLCHAINS,
    doc = "Compiles every variant of `srcs` into a folder with `manifest.json` and `spv/`. It can be `data` of any other target.",
)
