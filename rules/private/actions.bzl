"""Runs the compiler: no shell, an empty environment, arguments in a file, and mapped paths."""

load(":labels.bzl", "refuse")

visibility("//rules/...")

COMPILER = Label("//rules:compiler_toolchain_type")

# Optional, so that a missing one gets our message rather than Bazel's.
COMPILER_TOOLCHAINS = [config_common.toolchain_type(COMPILER, mandatory = False)]

_WORKER = {
    "requires-worker-protocol": "json",
    "supports-multiplex-sandboxing": "1",
    "supports-multiplex-workers": "1",
    "supports-workers": "1",
}

def spvkiln_args(ctx):
    """Arguments that always go through a param file.

    Add files as `File` values, never by `.path`, or Bazel cannot map their paths.

    Args:
      ctx: The rule's context.

    Returns:
      An empty `Args`.
    """
    return ctx.actions.args().use_param_file("@%s", use_always = True).set_param_file_format("multiline")

def compiler_among(ctx, toolchains):
    """The `FilesToRunProvider` of `spvkiln`, from the toolchains of a rule or of an execution group."""
    if not toolchains[COMPILER]:
        refuse(ctx, "there is no spvkiln compiler for the execution platform. " +
                    "Call spvkiln_register_toolchains() in WORKSPACE, or give it an archive for that platform.")
    return toolchains[COMPILER].compiler

def run_spvkiln(ctx, command, args, worker = False, **kwargs):
    """Declares one action.

    Args:
      ctx: The rule's context. The rule must ask for `COMPILER_TOOLCHAINS`.
      command: The subcommand, as a list of words.
      args: From `spvkiln_args`.
      worker: Whether a persistent worker may run it.
      **kwargs: For `ctx.actions.run`.
    """
    ctx.actions.run(
        executable = compiler_among(ctx, ctx.toolchains),
        arguments = command + [args],
        execution_requirements = {"supports-path-mapping": "1"} | (_WORKER if worker else {}),
        toolchain = COMPILER,
        **kwargs
    )
