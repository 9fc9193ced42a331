"""`spirv_library`: one action expands, one for each template compiles, and one links.

The expansion writes a unit for each template, which holds that template's text and the headers that
it reaches, and nothing else. A unit is a compile action's only input. So the action's cache key
ignores every other file, even on a machine that has never built before.
"""

load(":actions.bzl", "COMPILER_TOOLCHAINS", "run_spvkiln", "spvkiln_args")
load(":headers.bzl", "HEADER_ATTRS", "headers_info", "include_path", "variant_files")
load(":providers.bzl", "SpirvInfo")
load(":settings.bzl", "OPTIMIZATIONS", "SettingInfo")

visibility("//rules/...")

_TARGET_ENVS = ["vulkan1.0", "vulkan1.1", "vulkan1.1spv1.4", "vulkan1.2", "vulkan1.3", "vulkan1.4"]
_COMPILER_KINDS = ["glslc", "dxc", "slangc", "clspv", "spirv-val", "spirv-opt"]

def _check(ctx):
    def refuse(message, *values):
        fail("{}: {}".format(ctx.label, message.format(*values)))

    seen = {}
    for src in ctx.files.srcs:
        if src.is_directory:
            refuse("{} in srcs is a directory. Name each template, so that each gets an action.", src.short_path)
        if src.extension in ("yaml", "yml"):
            refuse("{} in srcs is a variant file. Move it to `variants`.", src.short_path)
        if src.extension in ("glslh", "h"):
            refuse("{} in srcs is a header. Move it to `hdrs`, or to a spirv_headers in `deps`.", src.short_path)
        other = seen.setdefault(src.basename, src)
        if other != src:
            refuse("{} and {} would give variants of one name. Rename one.", other.short_path, src.short_path)
    if not seen:
        refuse("srcs is empty. For headers alone, use spirv_headers.")
    for key, value in ctx.attr.env.items():
        if not key or "=" in key or "\n" in key + value:
            refuse("{} in env needs a key without `=`, and no line break.", repr(key))
    if "\n" in "".join(ctx.attr.required):
        refuse("a name in required holds a line break. List each name by itself.")
    if ctx.attr.leave_out_misfits and not (ctx.attr.profile or ctx.attr.profile_name):
        refuse("leave_out_misfits needs a `profile` or `profile_name` to fit.")
    for target, kind in ctx.attr.compilers.items():
        if kind not in _COMPILER_KINDS:
            refuse("`{}` in compilers is not one of {}.", kind, ", ".join(_COMPILER_KINDS))
        if not target[DefaultInfo].files_to_run.executable:
            refuse("{} in compilers is not a program. Name an executable target or one file.", target.label)

def _compilers(ctx):
    return [target[DefaultInfo].files_to_run for target in ctx.attr.compilers]

def _intermediate(ctx, name):
    return ctx.actions.declare_file("_spvkiln/{}/{}".format(ctx.label.name, name))

def _expand(ctx):
    units = [_intermediate(ctx, src.basename + ".unit") for src in ctx.files.srcs]
    headers = headers_info(ctx, ctx.files.hdrs)
    sources = ctx.files.srcs + variant_files(ctx)

    args = spvkiln_args(ctx)
    args.add(ctx.label, format = "--label=%s")
    args.add("--strict-includes")
    args.add("-O", ctx.attr.optimization or ctx.attr._optimization[SettingInfo].value)
    for flag, wanted in [
        ("-g", ctx.attr.debug or ctx.attr._debug[SettingInfo].value),
        ("--auto-use-mediump", ctx.attr.auto_use_mediump),
        ("--replace-u16vecn", ctx.attr.replace_u16vecn),
        ("--leave-out-misfits", ctx.attr.leave_out_misfits),
        ("--target-env=" + ctx.attr.target_env, ctx.attr.target_env),
    ]:
        if wanted:
            args.add(flag)
    args.add_all(["--env={}={}".format(*pair) for pair in sorted(ctx.attr.env.items())])
    args.add_all(ctx.files.preludes, format_each = "--prelude=%s")
    if ctx.attr.profile:
        name = ctx.attr.profile_name.replace("%", "%%")
        args.add(ctx.file.profile, format = "--profile=%s" + (name and "#" + name))
    elif ctx.attr.profile_name:
        args.add("--profile", ctx.attr.profile_name)
    for kind, compiler in zip(ctx.attr.compilers.values(), _compilers(ctx)):
        args.add(compiler.executable, format = "--compiler=" + kind + "=%s")
    args.add_all(headers.includes, before_each = "-I", map_each = include_path, uniquify = True)
    args.add_all(headers.files, format_each = "--header=%s")
    args.add_all(units, format_each = "--unit=%s")
    args.add_all("--", sources)
    run_spvkiln(
        ctx,
        ["step", "expand"],
        args,
        inputs = depset(sources + ctx.files.preludes + ctx.files.profile, transitive = [headers.files]),
        tools = _compilers(ctx),
        outputs = units,
        mnemonic = "SpirvExpand",
        progress_message = "Expanding the shader templates of %{label}",
    )
    return units

def _compile(ctx, src, unit):
    fragment = _intermediate(ctx, src.basename + ".fragment")
    args = spvkiln_args(ctx)
    args.add(unit, format = "--unit=%s")
    args.add(fragment, format = "--output=%s")
    if ctx.attr.compile_timeout > 0:
        args.add("--compile-timeout", ctx.attr.compile_timeout)
    run_spvkiln(
        ctx,
        ["step", "compile"],
        args,
        # A worker may run outside the sandbox, where another compiler could read what was not declared.
        worker = not ctx.attr.compilers,
        inputs = [unit],
        tools = _compilers(ctx),
        outputs = [fragment],
        mnemonic = "SpirvCompile",
        progress_message = "Compiling shader " + src.short_path,
    )
    return fragment

def _link(ctx, fragments):
    folder = ctx.actions.declare_directory(ctx.label.name)
    lists = list(ctx.files.required_lists)
    if ctx.attr.required:
        lists.append(_intermediate(ctx, "required.txt"))
        ctx.actions.write(lists[-1], "\n".join(ctx.attr.required) + "\n")
    args = spvkiln_args(ctx)
    args.add_all([folder], format_each = "--output=%s", expand_directories = False)
    args.add_all(lists, format_each = "--require=%s")
    args.add_all(fragments)
    run_spvkiln(
        ctx,
        ["step", "link"],
        args,
        inputs = fragments + lists,
        outputs = [folder],
        mnemonic = "SpirvLink",
        progress_message = "Linking the shaders of %{label}",
    )
    return folder

def _spirv_library_impl(ctx):
    _check(ctx)
    folder = _link(ctx, [_compile(ctx, src, unit) for src, unit in zip(ctx.files.srcs, _expand(ctx))])
    return [
        DefaultInfo(files = depset([folder]), runfiles = ctx.runfiles([folder])),
        SpirvInfo(folder = folder),
    ]

spirv_library = rule(
    implementation = _spirv_library_impl,
    attrs = HEADER_ATTRS | {
        "auto_use_mediump": attr.bool(doc = "As `--auto-use-mediump`."),
        "compile_timeout": attr.int(doc = "The seconds allowed for one variant, as `--compile-timeout`."),
        "compilers": attr.label_keyed_string_dict(
            doc = "External compilers: each program, with its kind as for `--compiler`.",
            allow_files = True,
            cfg = "exec",
        ),
        "debug": attr.bool(doc = "Keeps debug information, whatever `//rules:debug` says."),
        "env": attr.string_dict(doc = "Parameters for every template, as `--env`."),
        "leave_out_misfits": attr.bool(doc = "Leaves out the variants that `profile` refuses, rather than failing."),
        "optimization": attr.string(
            doc = "The level. By default, that of `//rules:optimization`.",
            values = [""] + OPTIMIZATIONS,
        ),
        "preludes": attr.label_list(doc = "Python helpers for the templates.", allow_files = [".py"]),
        "profile": attr.label(doc = "A device profile that every variant must fit.", allow_single_file = [".json"]),
        "profile_name": attr.string(doc = "Which profile of that file; or, with no file, a baseline such as `vulkan1.1`."),
        "replace_u16vecn": attr.bool(doc = "As `--replace-u16vecn`."),
        "required": attr.string_list(doc = "Names of variants that must exist."),
        "required_lists": attr.label_list(doc = "Files of such names, as for `--require`.", allow_files = True),
        "srcs": attr.label_list(doc = "Shaders and templates.", allow_files = True, mandatory = True),
        "target_env": attr.string(
            doc = "By default that of `profile`, or else `vulkan1.1`.",
            values = [""] + _TARGET_ENVS,
        ),
        "_debug": attr.label(default = "//rules:debug"),
        "_optimization": attr.label(default = "//rules:optimization"),
    },
    provides = [SpirvInfo],
    toolchains = COMPILER_TOOLCHAINS,
    doc = "Compiles every variant of `srcs` into the folder `bazel-bin/PACKAGE/NAME`.",
)
