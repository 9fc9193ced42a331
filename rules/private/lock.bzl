"""`spirv_lock_test`: holds a library to a lock file."""

load(":actions.bzl", "COMPILER_TOOLCHAINS", "compiler_among")
load(":labels.bzl", "refuse", "spelt")
load(":launcher.bzl", "COMPILER_TEST_GROUPS", "compiler_of_test", "launch", "visible")
load(":providers.bzl", "SpirvInfo")

visibility("//rules/...")

_LIBRARY = attr.label(providers = [SpirvInfo], mandatory = True)

# The attributes of the test that its updating target needs too.
_SHARED = ["compatible_with", "restricted_to", "target_compatible_with", "visibility"]

def _lock_test_impl(ctx):
    if not ctx.file.lock.is_source:
        refuse(ctx, "{} is generated. Name a file that is under version control.", ctx.file.lock.short_path)
    folder = ctx.attr.library[SpirvInfo].folder
    lock = visible(ctx, ctx.file.lock, [folder])
    arguments = ["step", "verify", folder.short_path, "--lock=" + lock.short_path, "--updater=" + spelt(ctx.label) + ".update"]
    return launch(ctx, compiler_of_test(ctx), arguments, ctx.runfiles([folder, lock]))

_spirv_lock_test = rule(
    implementation = _lock_test_impl,
    attrs = {"library": _LIBRARY, "lock": attr.label(allow_single_file = True, mandatory = True)},
    exec_groups = COMPILER_TEST_GROUPS,
    test = True,
)

def _update_impl(ctx):
    if ctx.attr.lock_repository:
        refuse(ctx, "the lock file is in the repository {}. Update it from there.", ctx.attr.lock_repository)
    folder = ctx.attr.library[SpirvInfo].folder
    arguments = ["step", "verify", folder.short_path, "--lock=" + ctx.attr.lock_path, "--update"]
    return launch(ctx, compiler_among(ctx, ctx.toolchains).executable, arguments, ctx.runfiles([folder]))

# It does not depend on the lock file, so it can write the first one.
_spirv_lock_update = rule(
    implementation = _update_impl,
    attrs = {"library": _LIBRARY, "lock_path": attr.string(), "lock_repository": attr.string()},
    executable = True,
    toolchains = COMPILER_TOOLCHAINS,
)

def spirv_lock_test(*, name, library, lock, **kwargs):
    """Declares `NAME`, which fails unless the modules are those in a lock file, and `NAME.update`, which writes that file.

    Args:
      name: The test's name.
      library: A `spirv_library` or a `spirv_device_library`.
      lock: The lock file. `bazel run :NAME.update` makes it if it is not there.
      **kwargs: Common test attributes.
    """
    if type(lock) == "select":
        fail("{}: lock takes no select(). Declare one test for each lock file.".format(name))
    file = native.package_relative_label(lock)
    _spirv_lock_test(name = name, library = library, lock = lock, **kwargs)
    _spirv_lock_update(
        name = name + ".update",
        library = library,
        lock_path = "/".join([part for part in (file.package, file.name) if part]),
        lock_repository = file.workspace_name,
        tags = ["manual"],
        testonly = True,
        **{key: kwargs[key] for key in _SHARED if key in kwargs}
    )
