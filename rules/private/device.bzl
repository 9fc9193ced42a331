"""`spirv_device` and `spirv_device_library`: one library, built again for each device."""

load(":actions.bzl", "COMPILER_TOOLCHAINS")
load(":labels.bzl", "refuse", "spelt")
load(":pipeline.bzl", "OUTPUT_ATTRS", "build_library")
load(":providers.bzl", "DeviceInfo", "LibraryInfo", "SpirvInfo")

visibility("//rules/...")

PROFILE_ATTRS = {
    "profile": attr.label(doc = "A Vulkan Profiles file that describes what every variant must fit.", allow_single_file = [".json"]),
    "profile_bases": attr.label_list(doc = "The files of the profiles that it builds on.", allow_files = [".json"]),
    "profile_name": attr.string(doc = "Which profile of that file; or, with no file, a baseline such as `vulkan1.1`."),
}

def device_of(ctx):
    """The `DeviceInfo` of a rule with `PROFILE_ATTRS`."""
    if ctx.files.profile_bases and not ctx.file.profile:
        refuse(ctx, "profile_bases has no effect without a `profile`.")
    return DeviceInfo(file = ctx.file.profile, bases = ctx.files.profile_bases, name = ctx.attr.profile_name)

def _spirv_device_impl(ctx):
    if not (ctx.attr.profile or ctx.attr.profile_name):
        refuse(ctx, "a device needs a `profile`, or a baseline in `profile_name`.")
    return [device_of(ctx)]

spirv_device = rule(
    implementation = _spirv_device_impl,
    attrs = PROFILE_ATTRS,
    doc = "Names a device profile, for any number of `spirv_device_library` targets.",
)

def _spirv_device_library_impl(ctx):
    if LibraryInfo not in ctx.attr.library:
        refuse(ctx, "{} has no sources to build again. Name a spirv_library.", spelt(ctx.attr.library.label))
    if DeviceInfo not in ctx.attr.device:
        refuse(ctx, "{} is not a device. Name a spirv_device.", spelt(ctx.attr.device.label))
    return build_library(ctx, ctx.attr.library[LibraryInfo].recipe, ctx.attr.device[DeviceInfo]) + [
        coverage_common.instrumented_files_info(ctx, dependency_attributes = ["library"]),
    ]

spirv_device_library = rule(
    implementation = _spirv_device_library_impl,
    attrs = OUTPUT_ATTRS | {
        "device": attr.label(doc = "A `spirv_device`. Its profile takes the place of the library's own.", mandatory = True),
        "library": attr.label(doc = "The `spirv_library` that has the sources and all other options.", mandatory = True),
    },
    provides = [SpirvInfo],
    toolchains = COMPILER_TOOLCHAINS,
    doc = "Builds a library again, for one device. It serves wherever a `spirv_library` does.",
)
