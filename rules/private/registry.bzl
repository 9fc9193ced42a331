"""Registries: source code generated from libraries, and the `cc_library` that compiles it."""

load("@rules_cc//cc:defs.bzl", "cc_library")
load(":actions.bzl", "COMPILER_TOOLCHAINS", "run_spvkiln", "spvkiln_args")
load(":labels.bzl", "refuse", "spelt")
load(":providers.bzl", "SpirvInfo")

visibility("//rules/...")

_ATTRS = {
    "deps": attr.label_list(doc = "The `spirv_library` targets.", providers = [SpirvInfo], mandatory = True),
    "identifier": attr.string(doc = "What generated names start with. By default, the target's name."),
}

_STORAGE = attr.string(doc = "How the modules are kept, as for `--storage`.", default = "array", values = ["array", "embed", "compressed"])

# The attributes of a macro that its hidden targets need too.
_SHARED = ["compatible_with", "restricted_to", "target_compatible_with", "testonly"]

def _identifier(name):
    word = "".join([c if c.isalnum() else "_" for c in name.elems()])
    return "_" + word if word[0].isdigit() else word

def _folder_of(file):
    return file.dirname

def _stem(ctx):
    stem = ctx.attr.identifier or _identifier(ctx.label.name)
    if stem != _identifier(stem):
        refuse(ctx, "`{}` is not an identifier. Try `{}`.", stem, _identifier(stem))
    return stem

def _generate(ctx, args, names, inputs = []):
    """Generates the files called `names`, in a folder named as the target."""
    if not ctx.attr.deps:
        refuse(ctx, "deps is empty. Name a spirv_library.")
    outputs = [ctx.actions.declare_file("{}/{}".format(ctx.label.name, name)) for name in names]
    folders = [dep[SpirvInfo].folder for dep in ctx.attr.deps]
    args.add("--name", _stem(ctx))
    args.add_all("-o", outputs[:1], map_each = _folder_of)
    args.add_all([spelt(dep.label) for dep in ctx.attr.deps], format_each = "--library=%s")
    args.add_all(folders, expand_directories = False)
    run_spvkiln(
        ctx,
        ["step", "registry"],
        args,
        inputs = folders + inputs,
        outputs = outputs,
        mnemonic = "SpirvRegistry",
        progress_message = "Generating the shader registry %{label}",
    )
    return outputs

def _with_data(ctx, args, names, data_suffix):
    """Generates `names`, and the file of modules when they are stored outside the source."""
    args.add("--storage", ctx.attr.storage)
    outputs = _generate(ctx, args, names + ([] if ctx.attr.storage == "array" else [_stem(ctx) + data_suffix]))
    return outputs[:len(names)], outputs[len(names):]

def _cc_sources_impl(ctx):
    args = spvkiln_args(ctx).add("--registry", ctx.attr.registry)
    if ctx.attr.registry != "cpp":
        return [DefaultInfo(files = depset(_generate(ctx, args, ["spv.cpp"])))]
    if ctx.attr.data_files < 1:
        refuse(ctx, "data_files must be at least 1.")
    args.add("--data-files", ctx.attr.data_files)

    # Two packages may each have a registry of one name, and one program may link both.
    args.add(spelt(ctx.label), format = "--scope=%s")
    suffixes = [".h", ".hpp", ".c", "_names.c"] + ["_data_{}.c".format(index) for index in range(ctx.attr.data_files)]
    text, data = _with_data(ctx, args, [_stem(ctx) + suffix for suffix in suffixes], ".c.bin")
    return [DefaultInfo(files = depset(text[2:])), OutputGroupInfo(hdrs = depset(text[:2]), data = depset(data))]

_cc_sources = rule(
    implementation = _cc_sources_impl,
    attrs = _ATTRS | {"data_files": attr.int(), "registry": attr.string(), "storage": _STORAGE},
    toolchains = COMPILER_TOOLCHAINS,
)

def _hidden(kwargs):
    return {key: kwargs[key] for key in _SHARED if key in kwargs} | {
        "tags": ["manual"],
        "visibility": ["//visibility:private"],
    }

def spirv_cc_registry(*, name, deps, identifier = None, storage = "array", data_files = 4, cc_deps = [], **kwargs):
    """A `cc_library` that holds the modules of `deps`, with `IDENTIFIER.h` for C and `IDENTIFIER.hpp` for C++.

    Args:
      name: The target's name.
      deps: The `spirv_library` targets. Two may share a name only for the very same template.
      identifier: What the headers and functions are named after. By default, `name`.
      storage: `array`, `embed` or `compressed`.
      data_files: How many C files share the arrays.
      cc_deps: C++ dependencies. `compressed` needs zstd among them, or in `linkopts`.
      **kwargs: For `cc_library`.
    """
    if storage == "compressed" and not cc_deps and not kwargs.get("linkopts"):
        fail("{}: compressed storage needs zstd. Set cc_deps = [\"@zstd\"], or linkopts = [\"-lzstd\"].".format(name))
    sources = name + ".sources"
    _cc_sources(
        name = sources,
        deps = deps,
        identifier = identifier or _identifier(name),
        registry = "cpp",
        storage = storage,
        data_files = data_files,
        **_hidden(kwargs)
    )
    for group in ("hdrs", "data"):
        native.filegroup(name = "{}.{}".format(name, group), srcs = [sources], output_group = group, **_hidden(kwargs))
    cc_library(
        name = name,
        srcs = [sources],
        hdrs = [name + ".hdrs"],
        textual_hdrs = [name + ".data"],
        deps = cc_deps,
        # The headers answer to "IDENTIFIER.h", and to "PACKAGE/IDENTIFIER.h".
        includes = [sources],
        strip_include_prefix = sources,
        include_prefix = native.package_name() or None,
        **kwargs
    )

def _host_registry(host, name, deps, cc_deps, kwargs):
    if not cc_deps:
        fail("{}: cc_deps is empty. Name the cc_library of {}'s Vulkan runtime.".format(name, host))
    _cc_sources(name = name + ".sources", deps = deps, registry = host.lower(), **_hidden(kwargs))

    # Nothing refers to the object file: it registers its shaders as the program starts.
    cc_library(name = name, srcs = [name + ".sources"], deps = cc_deps, alwayslink = True, **kwargs)

def spirv_executorch_registry(*, name, deps, cc_deps, **kwargs):
    """A `cc_library` that registers the modules of `deps` with ExecuTorch's Vulkan backend.

    Args:
      name: The target's name.
      deps: The `spirv_library` targets.
      cc_deps: The library that provides the backend's `ShaderRegistry.h`.
      **kwargs: For `cc_library`.
    """
    _host_registry("ExecuTorch", name, deps, cc_deps, kwargs)

def spirv_pytorch_registry(*, name, deps, cc_deps, **kwargs):
    """A `cc_library` that registers the modules of `deps` with PyTorch's Vulkan backend.

    Args:
      name: The target's name.
      deps: The `spirv_library` targets.
      cc_deps: The library that provides the backend's `ShaderRegistry.h`.
      **kwargs: For `cc_library`.
    """
    _host_registry("PyTorch", name, deps, cc_deps, kwargs)

def _spirv_rust_registry_impl(ctx):
    text, data = _with_data(ctx, spvkiln_args(ctx).add("--registry", "rust"), [_stem(ctx) + ".rs"], ".bin")
    return [DefaultInfo(files = depset(text)), OutputGroupInfo(compile_data = depset(data))]

spirv_rust_registry = rule(
    implementation = _spirv_rust_registry_impl,
    attrs = _ATTRS | {"storage": _STORAGE},
    toolchains = COMPILER_TOOLCHAINS,
    doc = "Generates `IDENTIFIER.rs`. The output group `compile_data` holds the file that it includes, if any.",
)

def spirv_rust_library(*, name, deps, rust_library, storage = "array", **kwargs):
    """A `rust_library` that holds the modules of `deps`.

    Args:
      name: The target's name, and the crate's.
      deps: The `spirv_library` targets.
      rust_library: That rule, loaded from rules_rust, on which these rules do not depend.
      storage: `array` or `embed`.
      **kwargs: For `rust_library`.
    """
    if storage == "compressed":
        fail("{}: compressed storage needs the zstd crate. Give a spirv_rust_registry to your own rust_library.".format(name))
    sources = name + ".sources"
    spirv_rust_registry(name = sources, deps = deps, identifier = _identifier(name), storage = storage, **_hidden(kwargs))
    native.filegroup(name = name + ".data", srcs = [sources], output_group = "compile_data", **_hidden(kwargs))
    rust_library(name = name, srcs = [sources], compile_data = [name + ".data"], **({"edition": "2021"} | kwargs))

def _spirv_custom_registry_impl(ctx):
    template = ctx.file.template
    args = spvkiln_args(ctx).add("--registry-template", template)
    return [DefaultInfo(files = depset(_generate(ctx, args, [template.basename.removesuffix(".tera")], [template])))]

spirv_custom_registry = rule(
    implementation = _spirv_custom_registry_impl,
    attrs = _ATTRS | {
        "template": attr.label(doc = "`FILE.tera` gives `FILE`.", allow_single_file = [".tera"], mandatory = True),
    },
    toolchains = COMPILER_TOOLCHAINS,
    doc = "Renders a Tera template of your own over the variants of `deps`.",
)
