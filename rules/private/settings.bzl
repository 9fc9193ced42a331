"""The build settings: `--@rules_spvkiln//rules:optimization` and `--@rules_spvkiln//rules:debug`."""

visibility("//rules/...")

OPTIMIZATIONS = ["none", "fast", "performance", "size"]

SettingInfo = provider(doc = "The value of a build setting.", fields = ["value"])

def _optimization_flag_impl(ctx):
    if ctx.build_setting_value not in OPTIMIZATIONS:
        fail("--{} is `{}`; use one of {}".format(ctx.label, ctx.build_setting_value, ", ".join(OPTIMIZATIONS)))
    return [SettingInfo(value = ctx.build_setting_value)]

optimization_flag = rule(
    implementation = _optimization_flag_impl,
    build_setting = config.string(flag = True),
    doc = "The optimisation level of every `spirv_library` that names none.",
)

def _debug_flag_impl(ctx):
    return [SettingInfo(value = ctx.build_setting_value)]

debug_flag = rule(
    implementation = _debug_flag_impl,
    build_setting = config.bool(flag = True),
    doc = "Whether every `spirv_library` keeps debug information.",
)
