"""An analysis test of something that a rule refuses."""

load("//rules:defs.bzl", "SpirvInfo")

def _refusal_test_impl(ctx):
    target = ctx.attr.target[0]
    causes = [cause.message for cause in target[AnalysisFailureInfo].causes.to_list()] if AnalysisFailureInfo in target else []
    return [AnalysisTestResultInfo(
        success = any([ctx.attr.message in cause for cause in causes]),
        message = "expected `{}`, but the failures are {}".format(ctx.attr.message, causes),
    )]

_refusal_test = rule(
    implementation = _refusal_test_impl,
    attrs = {
        "message": attr.string(),
        "target": attr.label(cfg = analysis_test_transition(settings = {"//command_line_option:allow_analysis_failures": "True"})),
    },
    analysis_test = True,
)

def refusal_test(name, rule, message, suffix = "", **attributes):
    """Declares a target, and a test that its analysis fails.

    Args:
      name: The test's name, which says what is refused.
      rule: The rule or macro under test.
      message: A part of the error.
      suffix: What the name of the target that fails has after that of the macro.
      **attributes: For the rule.
    """
    rule(name = name + "_subject", tags = ["manual"], **attributes)
    _refusal_test(name = name, size = "small", message = message, target = name + "_subject" + suffix)

def _built_folder_impl(ctx):
    folder = ctx.actions.declare_directory(ctx.label.name)
    ctx.actions.run_shell(outputs = [folder], command = "true")
    return [DefaultInfo(files = depset([folder])), SpirvInfo(folder = folder)]

built_folder = rule(implementation = _built_folder_impl, doc = "A folder of modules that some other rule has made.")
