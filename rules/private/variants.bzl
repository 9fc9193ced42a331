"""`spirv_variants`: a variant file, declared in a BUILD file."""

visibility("//rules/...")

def _variant_file_impl(ctx):
    file = ctx.actions.declare_file(ctx.label.name + ".yaml")
    ctx.actions.write(file, ctx.attr.text)
    return [DefaultInfo(files = depset([file]))]

_variant_file = rule(implementation = _variant_file_impl, attrs = {"text": attr.string()})

def _refuse_select(value):
    if type(value) == "select":
        fail("spirv_variants takes no select(). Declare one target for each case, and select() among " +
             "them in the library's `variants`.")

def _scalar(value):
    _refuse_select(value)
    text = json.encode(value)

    # A variant file reads 1e-05 as text, and 1.0e-05 as a number.
    return text.replace("e", ".0e") if type(value) == "float" and "." not in text else text

def _value(value):
    if type(value) in ("list", "tuple"):
        tag = "!!python/tuple " if type(value) == "tuple" else ""
        return "{}[{}]".format(tag, ", ".join([_scalar(item) for item in value]))
    return _scalar(value)

def _mapping(values):
    return "{" + ", ".join(["{}: {}".format(_scalar(key), _value(value)) for key, value in values.items()]) + "}"

def _axis(name, axis, values):
    if type(values) == "dict":
        return [{"SUFFIX": suffix, "VALUE": value} for suffix, value in values.items()]
    if type(values) not in ("list", "range"):
        fail("{}: forall[{}] must be a list of values, or a dict from suffix to value.".format(name, repr(axis)))
    return [{"VALUE": value} for value in values]

def spirv_variants(
        *,
        name,
        template,
        defaults = {},
        forall = {},
        variants = None,
        skip_if = None,
        define_parameters = False,
        computed = {},
        settings = {},
        **kwargs):
    """Declares the variants of one template. List the target in `variants` of a library or of headers.

    Args:
      name: The target's name.
      template: The template's name: its file name without the extension.
      defaults: Parameters, with their default values.
      forall: For each parameter, a list of values, or a dict from suffix to value. Every combination is built.
      variants: For each variant name, the parameters that it sets. By default one, named as the template.
      skip_if: A Python expression; a combination for which it is true is not built.
      define_parameters: Makes each parameter a macro.
      computed: For each derived parameter, a Python expression over the others.
      settings: The entry's other keys, such as `program` and `spec_constants`. An item of `variants` can set them too.
      **kwargs: Common attributes, such as `visibility`.
    """
    for value in (defaults, forall, variants, computed, settings):
        _refuse_select(value)

    # Written piece by piece, since `json.encode` sorts keys and the order of axes decides the names.
    axes = {axis: _axis(name, axis, values) for axis, values in forall.items()}
    firsts = {axis: values[0]["VALUE"] for axis, values in axes.items() if values}
    lines = [_scalar(template) + ":", "  parameter_names_with_default_values: " + _mapping(firsts | defaults)]
    if axes:
        lines.append("  generate_variant_forall:")
    for axis, values in axes.items():
        lines.append("    {}: [{}]".format(_scalar(axis), ", ".join([_mapping(value) for value in values])))
    entries = [_mapping({"NAME": variant} | values) for variant, values in (variants or {template: {}}).items()]
    lines.append("  shader_variants: [{}]".format(", ".join(entries)))
    if skip_if:
        lines.append("  skip_if: " + _scalar(skip_if))
    if computed:
        lines.append("  computed: " + _mapping(computed))
    lines.extend(["  {}: {}".format(_scalar(key), _value(value)) for key, value in settings.items()])
    if define_parameters:
        lines.append("  define_parameters: true")
    _variant_file(name = name, text = "\n".join(lines) + "\n", **kwargs)
