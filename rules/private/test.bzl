"""`spirv_test`: runs variants on lavapipe, and on hardware through a sibling target."""

load(":ahead.bzl", "AHEAD_ATTRS", "run_ahead")
load(":labels.bzl", "refuse")
load(":launcher.bzl", "COMPILER_TEST_GROUPS", "POLICY_ATTRS", "SUBJECT_ATTRS", "launch", "policy", "subjects")
load(":runner.bzl", "NEEDS_RUNNER", "runner_attrs", "runner_of")

visibility("//rules/...")

# `manual` keeps it out of `//...` on machines with no GPU; `external` makes Bazel run it every time.
_HARDWARE_TAGS = ["exclusive-if-local", "external", "manual", "no-cache", "requires-gpu"]

# How a machine tells the Vulkan loader where its own drivers are.
_DRIVER_VARIABLES = ["LD_LIBRARY_PATH", "VK_DRIVER_FILES", "VK_ICD_FILENAMES"]

# How `ssh` and `adb` are found, and find the user's keys and servers.
_REMOTE_VARIABLES = ["ADB_SERVER_SOCKET", "ANDROID_ADB_SERVER_PORT", "ANDROID_SERIAL", "HOME", "PATH", "SSH_AUTH_SOCK"]

def _is_remote(device):
    return device.startswith("ssh:") or device.partition("#")[0].partition(":")[0] == "adb"

def _spirv_test_impl(ctx):
    if not ctx.attr.deps:
        refuse(ctx, "deps is empty. Name the spirv_library to test.")
    runner = runner_of(ctx)
    lavapipe = runner.lavapipe

    tested = subjects(ctx)
    judged = policy(ctx, tested.files)
    files = tested.files + judged.files + ctx.files.agent
    arguments = (
        tested.arguments +
        judged.arguments +
        ["--device=" + ctx.attr.device] +
        ["--agent=" + file.short_path for file in ctx.files.agent] +
        (["--lavapipe=" + lavapipe.folder] if lavapipe else [])
    )

    # A result that came from a driver which Bazel cannot see is not to be shared.
    hermetic = lavapipe and ctx.attr.device == "lavapipe"
    if hermetic and not ctx.attr.against:
        driver = struct(flag = "--lavapipe", files = lavapipe.files, manifest = lavapipe.manifest)
        ahead = run_ahead(ctx, runner.program, [], "batches", "SpirvTest", driver = driver, env = ctx.attr.env)
        files.extend(ahead.files)
        arguments.extend(ahead.arguments)
    variables = _DRIVER_VARIABLES + (_REMOTE_VARIABLES if _is_remote(ctx.attr.device) else [])
    return launch(
        ctx,
        runner.program,
        arguments,
        ctx.runfiles(files, transitive_files = lavapipe.files if lavapipe else None),
        environment = ctx.attr.env,
        inherited = [] if hermetic else [name for name in variables if name not in ctx.attr.env],
    ) + [testing.ExecutionInfo({} if hermetic else {"no-cache": "1"})]

_ATTRS = AHEAD_ATTRS | POLICY_ATTRS | SUBJECT_ATTRS | {
    "agent": attr.label(allow_single_file = True),
    "device": attr.string(mandatory = True),
    "env": attr.string_dict(),
}

# It runs the target platform's modules on the execution platform.
_spirv_test = rule(
    implementation = _spirv_test_impl,
    attrs = _ATTRS | runner_attrs(config.exec("test")),
    exec_groups = COMPILER_TEST_GROUPS,
    test = True,
)

# It needs a GPU in the machine that runs it, which is of the target platform.
_spirv_hardware_test = rule(implementation = _spirv_test_impl, attrs = _ATTRS | runner_attrs("target"), test = True)

def spirv_test(
        *,
        name,
        deps,
        cases = [],
        against = None,
        allow = [],
        baseline = None,
        deny_warnings = False,
        hardware_agent = None,
        hardware_device = "hardware",
        hardware_exec_compatible_with = [],
        hardware_exec_properties = {},
        hardware_tags = [],
        **kwargs):
    """Declares `NAME`, which runs every variant on lavapipe, and `NAME_hardware`, which runs them on a GPU.

    They run the modules of the target platform on the execution platform. Only a `NAME_hardware` for the GPU of
    its own machine needs `spvkiln-test` for the target platform, and is skipped as incompatible without one.

    Args:
      name: The lavapipe test's name.
      deps: The `spirv_library` targets to run.
      cases: Case files, and the files that those name.
      against: A `spirv_library` whose variants must give the same results, such as an unoptimised one.
      allow: Kinds of finding to accept, or `unchecked`, as `--allow`.
      baseline: A file of accepted findings and unchecked variants, as for `spirv_check_test`.
      deny_warnings: Fails on a warning too.
      hardware_agent: The `spvkiln-agent` for a device on a machine of another platform.
      hardware_device: The sibling's `--device`: a kind, part of a name, `ssh:HOST` or `adb[:SERIAL]`.
      hardware_exec_compatible_with: Constraints that only execution platforms with a GPU meet.
      hardware_exec_properties: Properties that send the sibling to a remote worker with a GPU.
      hardware_tags: More tags for the sibling.
      **kwargs: Common test attributes, for both. `args` are more flags for `spvkiln test`, such as `--validate`.
    """
    common = kwargs | {"against": against, "allow": allow, "baseline": baseline, "cases": cases, "deny_warnings": deny_warnings, "deps": deps}
    _spirv_test(name = name, device = "lavapipe", **common)

    is_remote = type(hardware_device) == "string" and _is_remote(hardware_device)
    if not is_remote:
        common["target_compatible_with"] = (kwargs.get("target_compatible_with") or []) + NEEDS_RUNNER

    # The sandbox has a /tmp of its own, where the socket of an ssh agent is not.
    network = ["no-sandbox", "requires-network"] if is_remote else []
    sibling = _spirv_test if is_remote else _spirv_hardware_test
    sibling(name = name + "_hardware", agent = hardware_agent, device = hardware_device, **(common | {
        "exec_compatible_with": (kwargs.get("exec_compatible_with") or []) + hardware_exec_compatible_with,
        "exec_properties": (kwargs.get("exec_properties") or {}) | hardware_exec_properties,
        "tags": depset((kwargs.get("tags") or []) + _HARDWARE_TAGS + network + hardware_tags).to_list(),
    }))
