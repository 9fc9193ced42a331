"""The actions of a library: one expands, many compile, and one links.

The expansion writes a unit for each template, which holds that template's text and the headers that
it reaches, and nothing else. A unit is a compile action's only input. So the action's cache key
ignores every other file, even on a machine that has never built before.

Only the expansion learns how many variants a template has, and by then the actions are fixed. So a library
may declare some spare units, and the expansion fills them with parts of its largest templates.
"""

load(":actions.bzl", "run_spvkiln", "spvkiln_args")
load(":externals.bzl", "tools_for")
load(":labels.bzl", "hides", "in_workspace", "refuse", "spelt")
load(":providers.bzl", "LibraryInfo", "SpirvInfo")

visibility("//rules/...")

# What each rule that calls `build_library` sets for itself.
OUTPUT_ATTRS = {
    "leave_out_misfits": attr.bool(doc = "Lists the variants that the profile refuses in the manifest, rather than failing."),
    "out": attr.string(doc = "The built folder, relative to the package. By default, the target's name."),
}

def _intermediate(ctx, name):
    return ctx.actions.declare_file("_spvkiln/{}/{}".format(ctx.label.name, name))

def _include_folder(include):
    return in_workspace(include[1]) or "."

def _place(file):
    place = in_workspace(file.short_path)
    return None if place == file.path else ["--place", file.path, place]

def _owner(pair, expander):
    return [word for file in expander.expand(pair[0]) for word in ("--owner", file.path, pair[1])]

def _expand(ctx, recipe, device, units, spares):
    args = spvkiln_args(ctx)
    args.add(recipe.label, format = "--label=%s")
    args.add_all(recipe.flags)
    warnings = _intermediate(ctx, ".warnings")
    args.add(warnings, format = "--warnings=%s")
    if recipe.deny_warnings:
        args.add("--deny-warnings")
    args.add_all(recipe.preludes, format_each = "--prelude=%s")
    if device.file:
        name = device.name.replace("%", "%%")
        args.add(device.file, format = "--profile=%s" + (name and "#" + name))
        args.add_all(device.bases, format_each = "--profile=%s")
    elif device.name:
        args.add("--profile", device.name)
    if ctx.attr.leave_out_misfits:
        args.add("--leave-out-misfits")
    for kind, external in recipe.externals.items():
        args.add(external.program, format = "--compiler=" + kind + "=%s")
        if external.is_registered:
            args.add("--registered", kind)

    args.add_all(recipe.forced, format_each = "--force-include=%s")
    sources = recipe.srcs + recipe.variants
    declared = depset(sources + recipe.forced, transitive = [recipe.headers.files])
    args.add_all(declared, map_each = _place)
    args.add_all(recipe.owners, map_each = _owner)
    args.add_all(recipe.headers.includes, before_each = "-I", map_each = _include_folder, uniquify = True)
    args.add_all(recipe.headers.files, format_each = "--header=%s")
    args.add_all(units, format_each = "--unit=%s")
    args.add_all(spares, format_each = "--spare=%s")
    args.add_all("--", sources)
    run_spvkiln(
        ctx,
        ["step", "expand", "--strict-includes"],
        args,
        inputs = depset(recipe.preludes + device.bases + ([device.file] if device.file else []), transitive = [declared]),
        tools = [tool for external in recipe.externals.values() for tool in external.tools],
        outputs = units + spares + [warnings],
        mnemonic = "SpirvExpand",
        progress_message = "Expanding the shader templates of %{label}",
    )
    return warnings

def _compile(ctx, recipe, job, with_lines):
    output = _intermediate(ctx, job.name + (".lines" if with_lines else ".fragment"))
    batch = _intermediate(ctx, job.name + (".outline" if with_lines else ".batch"))
    args = spvkiln_args(ctx)
    args.add(job.unit, format = "--unit=%s")
    args.add(batch, format = "--batch=%s")
    args.add(output, format = "--output=%s")
    if with_lines:
        args.add("--with-lines")
    elif recipe.deny_warnings:
        args.add("--deny-warnings")
    if recipe.compile_timeout > 0:
        args.add("--compile-timeout", recipe.compile_timeout)
    run_spvkiln(
        ctx,
        ["step", "compile"],
        args,
        # A worker may run outside the sandbox, where another compiler could read what was not declared.
        worker = not job.tools,
        inputs = [job.unit],
        tools = job.tools,
        outputs = [output, batch],
        mnemonic = "SpirvCompile",
        progress_message = "Compiling " + job.what + (" for the checker" if with_lines else ""),
    )
    return struct(output = output, batch = struct(file = batch, name = job.name, what = job.what))

def _folder(ctx, recipe):
    name = ctx.attr.out or ctx.label.name
    if [part for part in name.split("/") if part in ("", ".", "..")]:
        refuse(ctx, "`{}` in out is not a folder inside this package. Try `{}_spirv`.", name, ctx.label.name)
    folder = ctx.actions.declare_directory(name)
    for file in recipe.own_files:
        if not file.is_source and hides(folder, file):
            refuse(ctx, "the generated {} would lie inside the library's own folder. Set `out = \"{}_spirv\"`.", file.short_path, name)
    return folder

def _over(ctx, command, inputs, folder, flags = [], lists = [], **kwargs):
    """Declares a step that writes a folder from `inputs`."""
    args = spvkiln_args(ctx)
    args.add_all([folder], format_each = "--output=%s", expand_directories = False)
    args.add_all(flags)
    args.add_all(lists, format_each = "--require=%s")
    args.add_all(inputs)
    run_spvkiln(ctx, ["step", command], args, inputs = inputs + lists, outputs = [folder], **kwargs)
    return folder

def _required(ctx, recipe):
    lists = list(recipe.required_lists)
    if recipe.required:
        lists.append(_intermediate(ctx, "required.txt"))
        ctx.actions.write(lists[-1], "\n".join(recipe.required) + "\n")
    return lists

def _job(ctx, recipe, name, srcs, what):
    tools = tools_for(recipe.externals, srcs, recipe.language)
    return struct(name = name, unit = _intermediate(ctx, name + ".unit"), tools = tools, what = what)

def build_library(ctx, recipe, device):
    """Declares the actions.

    Args:
      ctx: The context of a rule with `OUTPUT_ATTRS` and `COMPILER_TOOLCHAINS`.
      recipe: The sources and options; `spirv_library` makes it.
      device: A `DeviceInfo`, whose fields may be empty.

    Returns:
      A list of providers.
    """
    own = [_job(ctx, recipe, in_workspace(src.short_path), [src], "shader " + src.short_path) for src in recipe.srcs]
    spare = [
        _job(ctx, recipe, ".spare{}".format(number), recipe.srcs, "more variants of " + spelt(ctx.label))
        for number in range(recipe.spare_actions)
    ]
    warnings = _expand(ctx, recipe, device, [job.unit for job in own], [job.unit for job in spare])
    shipped = [_compile(ctx, recipe, job, with_lines = False) for job in own + spare]
    with_lines = [_compile(ctx, recipe, job, with_lines = True) for job in own + spare]
    fragments = [compiled.output for compiled in shipped]
    linking = {"lists": _required(ctx, recipe), "mnemonic": "SpirvLink", "progress_message": "Linking the shaders of %{label}"}
    folder = _over(ctx, "link", fragments, _folder(ctx, recipe), **linking)
    tested = _over(ctx, "link", fragments, ctx.actions.declare_directory(ctx.label.name + ".tested"), ["--for-tests"], **linking)
    expanded = _over(
        ctx,
        "texts",
        [job.unit for job in own + spare],
        ctx.actions.declare_directory(ctx.label.name + ".expanded"),
        mnemonic = "SpirvTexts",
        progress_message = "Writing the expanded shaders of %{label}",
    )
    return [
        DefaultInfo(files = depset([folder]), runfiles = ctx.runfiles([folder])),
        OutputGroupInfo(expanded = depset([expanded])),
        SpirvInfo(folder = folder),
        LibraryInfo(
            batches = [compiled.batch for compiled in shipped],
            outlines = [compiled.batch for compiled in with_lines],
            recipe = recipe,
            tested = tested,
            warnings = warnings,
            with_lines = [compiled.output for compiled in with_lines],
        ),
    ]
