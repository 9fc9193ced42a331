"""Sets the toolchains up from a MODULE.bazel file."""

load("//rules/private:toolchains.bzl", "declare_toolchains")

_ATTRS = {
    "lavapipe_path": attr.string(doc = "A folder that `scripts/lavapipe` made, for this machine."),
    "lavapipe_sha256": attr.string_dict(doc = "The checksum of each of `lavapipe_urls`."),
    "lavapipe_urls": attr.string_dict(doc = "For each target triple, an archive of a lavapipe folder."),
    "path": attr.string(doc = "A folder with `spvkiln` and `spvkiln-test` for this machine."),
    "sha256": attr.string_dict(doc = "The checksum of each of `urls`."),
    "urls": attr.string_dict(doc = "For each target triple, a release archive."),
}

def _spvkiln_impl(module_ctx):
    # One build has one compiler, so a dependency's choice does not count.
    tags = [tag for module in module_ctx.modules if module.is_root for tag in module.tags.toolchain]
    if len(tags) > 1:
        fail("spvkiln.toolchain() is called more than once. Put every platform in one call.")
    declare_toolchains("spvkiln", **{name: getattr(tag, name) for tag in tags for name in _ATTRS})
    return module_ctx.extension_metadata(reproducible = True)

spvkiln = module_extension(
    implementation = _spvkiln_impl,
    tag_classes = {"toolchain": tag_class(attrs = _ATTRS)},
    doc = "Chooses where the programs and lavapipe come from, as `spvkiln_register_toolchains` does.",
)
