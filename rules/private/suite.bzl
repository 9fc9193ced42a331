"""`spirv_test_suite`: all the tests of one library."""

load(":check.bzl", "spirv_check_test")
load(":lock.bzl", "spirv_lock_test", "spirv_lock_update")
load(":test.bzl", "spirv_test")

visibility("//rules/...")

def spirv_test_suite(
        *,
        name,
        library,
        cases = [],
        lock = None,
        platform_locks = {},
        allow = [],
        baseline = None,
        deny_warnings = False,
        hardware_device = "hardware",
        **kwargs):
    """Declares a library's tests, and the `test_suite` `NAME`, which holds all but the one on hardware.

    They are `NAME_check`, `NAME_run`, `NAME_run_hardware`, and a `spirv_lock_test` for each lock file. `NAME.update`
    writes all the lock files.

    Args:
      name: The suite's name.
      library: A `spirv_library` or a `spirv_device_library`.
      cases: Case files, and the files that those name.
      lock: The lock file of `NAME_lock`.
      platform_locks: For each platform, the lock file of `NAME_lock_PLATFORM`.
      allow: Kinds of finding to accept, or `unchecked`, as `--allow`.
      baseline: The baseline of `NAME_check`.
      deny_warnings: Fails on a warning too.
      hardware_device: As for `spirv_test`.
      **kwargs: Common test attributes, for every test.
    """
    common = kwargs | {"allow": allow, "cases": cases, "deny_warnings": deny_warnings}
    shared = {key: kwargs[key] for key in ["visibility"] if key in kwargs}

    # `library` may be a select() among labels, which cannot be an item of a list.
    native.alias(name = name + ".library", actual = library, testonly = True, tags = ["manual"])
    spirv_check_test(name = name + "_check", deps = [name + ".library"], baseline = baseline, **common)
    spirv_test(name = name + "_run", deps = [name + ".library"], hardware_device = hardware_device, **common)

    locks = [(name + "_lock", None, lock)] if lock else []
    for platform, file in platform_locks.items():
        locks.append(("{}_lock_{}".format(name, native.package_relative_label(platform).name), platform, file))
    unsharded = {key: value for key, value in kwargs.items() if key not in ("args", "shard_count")}
    for test, platform, file in locks:
        spirv_lock_test(name = test, library = library, lock = file, platform = platform, **unsharded)
    lock_tests = [test for test, _, _ in locks]
    if locks:
        spirv_lock_update(name = name + ".update", tests = lock_tests, **shared)

    manual = ["manual"] if "manual" in kwargs.get("tags", []) else []
    native.test_suite(name = name, tests = [name + "_check", name + "_run"] + lock_tests, tags = manual, **shared)
