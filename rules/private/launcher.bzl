"""Makes one of our programs the executable of a test, with no script in between.

The program finds its arguments in the file that `SPVKILN_BAZEL_ARGUMENTS` names, and reads Bazel's shard, filter and
report variables itself.
"""

load(":actions.bzl", "COMPILER_TOOLCHAINS", "compiler_among")
load(":labels.bzl", "hides", "in_workspace", "refuse")
load(":providers.bzl", "LibraryInfo", "SpirvInfo")

visibility("//rules/...")

# A test runs on a machine that has the programs, whatever the target platform is.
COMPILER_TEST_GROUPS = {"test": exec_group(toolchains = COMPILER_TOOLCHAINS)}

def compiler_of_test(ctx):
    """The file of `spvkiln`, for a test rule that has `COMPILER_TEST_GROUPS`."""
    return compiler_among(ctx, ctx.exec_groups["test"].toolchains).executable

def link_program(ctx, program):
    """Declares the target's executable, as a link to `program`."""
    executable = ctx.actions.declare_file(ctx.label.name + (".exe" if program.extension == "exe" else ""))
    ctx.actions.symlink(output = executable, target_file = program, is_executable = True)
    return executable

def visible(ctx, file, folders):
    """Gives `file`, or a link to it if one of `folders` would hide it among the runfiles.

    That happens when a library is named after the folder of its sources.

    Args:
      ctx: The rule's context.
      file: A file that the test reads.
      folders: The built folders that the test reads.

    Returns:
      A `File`.
    """
    if not [folder for folder in folders if hides(folder, file)]:
        return file
    link = ctx.actions.declare_file("_spvkiln/{}/{}".format(ctx.label.name, in_workspace(file.short_path)))
    ctx.actions.symlink(output = link, target_file = file)
    return link

def is_case_file(file):
    return file.is_directory or file.extension in ("yaml", "yml")

def case_flags(ctx, files):
    """The flags for the case files among `files`. The others hold their values.

    Args:
      ctx: The rule's context.
      files: Those of its `cases`.

    Returns:
      A list of arguments.
    """
    flags = ["--cases=" + file.short_path for file in files if is_case_file(file)]
    if files and not flags:
        refuse(ctx, "cases holds no case file, whose name would end in .test.yaml.")
    return flags

# What a rule that runs `spvkiln-test` is about.
SUBJECT_ATTRS = {
    "against": attr.label(providers = [SpirvInfo]),
    "cases": attr.label_list(allow_files = True),
    "deps": attr.label_list(providers = [SpirvInfo], mandatory = True),
}

def _tested_folder(target):
    return target[LibraryInfo].tested if LibraryInfo in target else target[SpirvInfo].folder

def subjects(ctx):
    """Reads `SUBJECT_ATTRS`.

    Args:
      ctx: The rule's context.

    Returns:
      A struct of the `files` that the test reads, and the `arguments` that name them.
    """
    folders = [_tested_folder(dep) for dep in ctx.attr.deps]
    against = [_tested_folder(ctx.attr.against)] if ctx.attr.against else []
    cases = [visible(ctx, file, folders + against) for file in ctx.files.cases]
    return struct(
        files = folders + against + cases,
        arguments = (
            [folder.short_path for folder in folders] +
            case_flags(ctx, cases) +
            ["--against=" + folder.short_path for folder in against]
        ),
    )

# How a test's findings are judged.
POLICY_ATTRS = {
    "allow": attr.string_list(doc = "Kinds of finding to accept, or `unchecked`, as `--allow`."),
    "baseline": attr.label(
        doc = "A file of accepted findings. It may start empty: `bazel run` the test with `-- --update-baseline` to write it.",
        allow_single_file = True,
    ),
    "deny_warnings": attr.bool(doc = "Fails on a warning too."),
}

def policy(ctx, folders = []):
    """Reads `POLICY_ATTRS`.

    Args:
      ctx: The rule's context.
      folders: The built folders that the test reads.

    Returns:
      A struct of the `files` that the test reads, and the `arguments` that state the policy.
    """
    files = [visible(ctx, file, folders) for file in ctx.files.baseline]
    return struct(
        files = files,
        arguments = (
            ["--allow=" + kind for kind in ctx.attr.allow] +
            ["--baseline=" + file.short_path for file in files] +
            (["--deny-warnings"] if ctx.attr.deny_warnings else [])
        ),
    )

def launch(ctx, program, arguments, runfiles, environment = {}, inherited = []):
    """The providers of an executable target.

    Args:
      ctx: The rule's context.
      program: The `File` to run.
      arguments: Its arguments, with short paths. The user's follow them.
      runfiles: What it reads.
      environment: Variables to set.
      inherited: Variables to take from the user's environment.

    Returns:
      A list of providers.
    """
    file = ctx.actions.declare_file(ctx.label.name + ".arguments")
    ctx.actions.write(file, "\n".join(arguments) + "\n")
    return [
        DefaultInfo(executable = link_program(ctx, program), runfiles = runfiles.merge(ctx.runfiles([file]))),
        RunEnvironmentInfo(
            environment = environment | {"SPVKILN_BAZEL_ARGUMENTS": file.short_path},
            inherited_environment = inherited,
        ),
    ]
