"""A rule that generates a header. A `genrule` would serve too."""

def _glsl_constants_impl(ctx):
    ctx.actions.write(ctx.outputs.out, "".join(["#define {} {}\n".format(*pair) for pair in ctx.attr.values.items()]))

glsl_constants = rule(
    implementation = _glsl_constants_impl,
    attrs = {"out": attr.output(mandatory = True), "values": attr.string_dict()},
)
