"""The build settings: `optimization`, `debug` and `run_ahead` of `@rules_spvkiln//rules`."""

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

def _bool_flag_impl(ctx):
    return [SettingInfo(value = ctx.build_setting_value)]

bool_flag = rule(
    implementation = _bool_flag_impl,
    build_setting = config.bool(flag = True),
    doc = "A setting that is on or off.",
)
