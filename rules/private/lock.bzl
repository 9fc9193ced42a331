"""`spirv_lock_test` and `spirv_lock_update`: hold libraries to lock files."""

load(":actions.bzl", "COMPILER_TOOLCHAINS", "compiler_among")
load(":labels.bzl", "refuse", "spelt")
load(":launcher.bzl", "COMPILER_TEST_GROUPS", "compiler_of_test", "launch", "visible")
load(":providers.bzl", "LocksInfo", "SpirvInfo")

visibility("//rules/...")

_MODE = "//command_line_option:compilation_mode"
_PLATFORMS = "//command_line_option:platforms"

def _configured_impl(settings, attr):
    return {
        _MODE: attr.compilation_mode or str(settings[_MODE]),
        _PLATFORMS: [attr.platform] if attr.platform else settings[_PLATFORMS],
    }

_configured = transition(implementation = _configured_impl, inputs = [_MODE, _PLATFORMS], outputs = [_MODE, _PLATFORMS])

# The library, in the configuration that its lock file is for.
_LIBRARY_ATTRS = {
    "compilation_mode": attr.string(values = ["", "dbg", "fastbuild", "opt"]),
    "library": attr.label(providers = [SpirvInfo], cfg = _configured, mandatory = True),
    "platform": attr.string(),
}

# The attributes of the test that its updating target needs too.
_SHARED = ["compatible_with", "restricted_to", "target_compatible_with", "visibility"]

def _lock_test_impl(ctx):
    if not ctx.file.lock.is_source:
        refuse(ctx, "{} is generated. Name a file that is under version control.", ctx.file.lock.short_path)
    folder = ctx.attr.library[0][SpirvInfo].folder
    lock = visible(ctx, ctx.file.lock, [folder])
    arguments = ["step", "verify", folder.short_path, "--lock=" + lock.short_path, "--updater=" + spelt(ctx.label) + ".update"]
    return launch(ctx, compiler_of_test(ctx), arguments, ctx.runfiles([folder, lock]))

_spirv_lock_test = rule(
    implementation = _lock_test_impl,
    attrs = _LIBRARY_ATTRS | {"lock": attr.label(allow_single_file = True, mandatory = True)},
    exec_groups = COMPILER_TEST_GROUPS,
    test = True,
)

def _update(ctx, locks):
    # One library has one short path in all configurations, so each folder goes by its lock file's.
    folders, arguments = {}, ["step", "lock"]
    for folder, path in locks.to_list():
        if folders.setdefault("_locked/" + path, folder) != folder:
            refuse(ctx, "two tests have the lock file {}. Give each its own.", path)
        arguments.extend(["--lock", "_locked/" + path, path])
    compiler = compiler_among(ctx, ctx.toolchains).executable
    return launch(ctx, compiler, arguments, ctx.runfiles(symlinks = folders)) + [LocksInfo(locks = locks)]

def _update_one_impl(ctx):
    if ctx.attr.lock_repository:
        refuse(ctx, "the lock file is in the repository {}. Update it from there.", ctx.attr.lock_repository)
    return _update(ctx, depset([(ctx.attr.library[0][SpirvInfo].folder, ctx.attr.lock_path)]))

# It does not depend on the lock file, so it can write the first one.
_spirv_lock_update = rule(
    implementation = _update_one_impl,
    attrs = _LIBRARY_ATTRS | {"lock_path": attr.string(), "lock_repository": attr.string()},
    executable = True,
    toolchains = COMPILER_TOOLCHAINS,
)

def _update_all_impl(ctx):
    return _update(ctx, depset(transitive = [dep[LocksInfo].locks for dep in ctx.attr.deps]))

_spirv_locks_update = rule(
    implementation = _update_all_impl,
    attrs = {"deps": attr.label_list(providers = [LocksInfo], allow_empty = False)},
    executable = True,
    toolchains = COMPILER_TOOLCHAINS,
)

def spirv_lock_test(*, name, library, lock, platform = None, compilation_mode = None, **kwargs):
    """Declares `NAME`, which fails unless the modules are those in a lock file, and `NAME.update`, which writes that file.

    Args:
      name: The test's name.
      library: A `spirv_library` or a `spirv_device_library`.
      lock: The lock file. `bazel run :NAME.update` makes it if it is not there.
      platform: The platform that the library is built for, whatever `--platforms` says.
      compilation_mode: The mode that it is built in, whatever `--compilation_mode` says.
      **kwargs: Common test attributes.
    """
    if type(lock) == "select":
        fail("{}: lock takes no select(). Declare one test for each lock file, with its `platform`.".format(name))
    file = native.package_relative_label(lock)
    locked = {
        "compilation_mode": compilation_mode,
        "library": library,
        "platform": platform and str(native.package_relative_label(platform)),
    }
    _spirv_lock_test(name = name, lock = lock, **(locked | kwargs))
    _spirv_lock_update(
        name = name + ".update",
        lock_path = "/".join([part for part in (file.package, file.name) if part]),
        lock_repository = file.workspace_name,
        tags = ["manual"],
        testonly = True,
        **(locked | {key: kwargs[key] for key in _SHARED if key in kwargs})
    )

def spirv_lock_update(*, name, tests, **kwargs):
    """A target for `bazel run` that writes many lock files, each in its own configuration.

    Args:
      name: The target's name.
      tests: `spirv_lock_test` targets, and `spirv_test_suite` targets that have lock files.
      **kwargs: Common attributes, such as `visibility`.
    """
    deps = [str(native.package_relative_label(test)) + ".update" for test in tests]
    _spirv_locks_update(name = name, deps = deps, **({"tags": ["manual"], "testonly": True} | kwargs))
