"""`spirv_headers`: files that shaders include."""

load(":labels.bzl", "refuse", "spelt")
load(":providers.bzl", "OwnersInfo", "SpirvHeadersInfo")

visibility("//rules/...")

HEADER_ATTRS = {
    "deps": attr.label_list(
        doc = "The `spirv_headers` that hold what these files include.",
        providers = [SpirvHeadersInfo],
    ),
    "hdrs": attr.label_list(doc = "Headers, generated ones too. They are templates, as shaders are.", allow_files = True),
    "includes": attr.string_list(doc = "Folders to search for `hdrs`, relative to this package. They are needed only when two headers have one name."),
    "variants": attr.label_list(
        doc = "Variant files, or `spirv_variants` targets. Case files (`*.test.yaml`) are left out, so a glob is safe.",
        allow_files = [".yaml", ".yml"],
    ),
}

def variant_files(ctx):
    return [file for file in ctx.files.variants if not file.basename.lower().endswith((".test.yaml", ".test.yml"))]

def _include_folder(ctx, include):
    parts = []
    for part in ctx.label.package.split("/") + include.split("/"):
        if include.startswith("/") or (part == ".." and not parts):
            refuse(ctx, "`{}` in includes is outside the repository. Name a folder relative to this package.", include)
        elif part == "..":
            parts.pop()
        elif part not in ("", "."):
            parts.append(part)
    return "/".join([part for part in [ctx.label.workspace_root] + parts if part])

def headers_info(ctx, files):
    """Joins a target's own headers to those of its `deps`.

    Args:
      ctx: The context of a rule with `HEADER_ATTRS`.
      files: The target's own headers and their variant files.

    Returns:
      A `SpirvHeadersInfo`.
    """
    deps = [dep[SpirvHeadersInfo] for dep in ctx.attr.deps]
    folders = [_include_folder(ctx, include) for include in ctx.attr.includes]
    if folders and not ctx.attr.hdrs:
        refuse(ctx, "includes is set, but hdrs is empty. Set it on the target that has the headers.")

    # Generated headers lie under another root than source files. One header stands for each root.
    anchors = {file.root.path: file for file in files}.values()
    includes = [(anchor, folder) for folder in folders for anchor in anchors]
    return SpirvHeadersInfo(
        files = depset(files, transitive = [dep.files for dep in deps]),
        includes = depset(includes, transitive = [dep.includes for dep in deps], order = "preorder"),
    )

def owners_info(ctx):
    """Joins a target's own headers, each with the target's label, to those of its `deps`."""
    return OwnersInfo(owners = depset(
        [(file, spelt(ctx.label)) for file in ctx.files.hdrs],
        transitive = [dep[OwnersInfo].owners for dep in ctx.attr.deps if OwnersInfo in dep],
    ))

def _spirv_headers_impl(ctx):
    files = ctx.files.hdrs + variant_files(ctx)
    return [
        DefaultInfo(files = depset(files)),
        headers_info(ctx, files),
        owners_info(ctx),
        coverage_common.instrumented_files_info(ctx, source_attributes = ["hdrs"], dependency_attributes = ["deps"]),
    ]

spirv_headers = rule(
    implementation = _spirv_headers_impl,
    attrs = HEADER_ATTRS,
    provides = [SpirvHeadersInfo],
    doc = "Headers that a `spirv_library` may include, with their variants.",
)
