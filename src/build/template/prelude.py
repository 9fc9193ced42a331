"""The names that every template can use. This runs anew for each variant."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    # `python.rs` defines these two.
    _parameters: Callable[[], dict[str, Any]]
    _device_lacks: Callable[[str], None]

__all__ = [
    "B",
    "C",
    "GET_POS",
    "IMAGE_FORMAT",
    "IMAGE_T",
    "SAMPLER_T",
    "T",
    "VEC4_T",
    "accum_scalar_type",
    "accum_vec_type",
    "buffer_gvec_type",
    "buffer_scalar_type",
    "define_active_storage_type",
    "define_explicit_type_extensions",
    "define_required_extensions",
    "device_has",
    "device_limit",
    "get_higher_precision_dtype",
    "get_pos",
    "gvec_type",
    "layout_declare_buffer",
    "layout_declare_image",
    "layout_declare_sampler",
    "layout_declare_spec_const",
    "layout_declare_tensor",
    "layout_declare_ubo",
    "macro_define",
    "texel_component_type",
    "texel_load_component_type",
    "texel_load_type",
    "texel_type",
]

# Binding and specialisation constant counters. Ids 0 to 2 are left for the work group size.
B = [0]
C = [3]

# For each data type: its image format, the letter before its texel and image types, its type in a
# buffer, and what stands before `vec` in a buffer. Images have no 64-bit formats.
_TYPES = {
    "double": ("rgba32f", "", "float64_t", ""),
    "float": ("rgba32f", "", "float", ""),
    "half": ("rgba16f", "", "float16_t", "f16"),
    "int8": ("rgba8i", "i", "int8_t", "i8"),
    "uint8": ("rgba8ui", "u", "uint8_t", "u8"),
    "int16": ("rgba16i", "i", "int16_t", "i16"),
    "uint16": ("rgba16ui", "u", "uint16_t", "u16"),
    "int32": ("rgba32i", "i", "int", "i"),
    "uint32": ("rgba32ui", "u", "uint", "u"),
    "int64": ("rgba32i", "i", "int64_t", "i"),
    "uint64": ("rgba32ui", "u", "uint64_t", "u"),
    "bool": ("rgba8ui", "u", "uint8_t", "u8"),
    "int": ("rgba32i", "i", "int", "i"),
    "uint": ("rgba32ui", "u", "uint", "u"),
}

IMAGE_FORMAT = {name: row[0] for name, row in _TYPES.items()}
IMAGE_T = {n: {name: f"{row[1]}image{n}D" for name, row in _TYPES.items()} for n in (3, 2)}
SAMPLER_T = {n: {name: f"{row[1]}sampler{n}D" for name, row in _TYPES.items()} for n in (3, 2)}
# PyTorch's tables, whose 8-bit rows do not follow the pattern.
VEC4_T = {"float": "vec4", "half": "vec4", "int": "ivec4", "uint": "uvec4", "int8": "vec4", "uint8": "uvec4"}
T = {"float": "float", "half": "float", "int": "int", "uint": "uint", "int8": "int", "uint8": "uint8"}
get_pos = {3: lambda pos: pos, 2: lambda pos: f"{pos}.xy"}
GET_POS = get_pos


def _one_of(what: str, value: Any, known: Any) -> Any:
    if value not in known:
        raise ValueError(f"{value!r} is not {what}; choose from {', '.join([str(name) for name in known])}")
    return value


def _type(dtype: str) -> Any:
    return _TYPES[_one_of("a data type", dtype, _TYPES)]


def _storage(storage_type: str) -> Any:
    return _one_of("a storage type", storage_type.lower(), ("buffer", "texture3d", "texture2d"))


def macro_define(name: str) -> str:
    parameters = _parameters()
    return f"#define {name} {parameters[_one_of('a parameter', name, parameters)]}"


def buffer_scalar_type(dtype: str) -> str:
    if dtype in _TYPES:
        return _TYPES[dtype][2]
    return dtype + "_t" if dtype[-1].isdigit() else dtype


def buffer_gvec_type(dtype: str, n: int) -> str:
    return buffer_scalar_type(dtype) if n == 1 else f"{_type(dtype)[3]}vec{n}"


def gvec_type(dtype: str, n: int) -> str:
    return f"{_type(dtype)[1]}vec{n}"


def texel_type(dtype: str) -> str:
    return gvec_type(dtype, 4)


def texel_component_type(dtype: str) -> str:
    return {"": "float", "i": "int", "u": "uint"}[_type(dtype)[1]]


accum_vec_type = texel_type
accum_scalar_type = texel_component_type


def texel_load_type(dtype: str, storage_type: str) -> str:
    return buffer_gvec_type(dtype, 4) if storage_type.lower() == "buffer" else texel_type(dtype)


def texel_load_component_type(dtype: str, storage_type: str) -> str:
    return buffer_scalar_type(dtype) if storage_type.lower() == "buffer" else texel_component_type(dtype)


def get_higher_precision_dtype(dtype_a: str, dtype_b: str) -> str:
    # Any float is above any integer, and signed is above unsigned. `bool` ties with `uint8`.
    order = "uint8 int8 uint16 int16 uint32 int32 uint64 int64 half float double".split()
    a, b = [name + "32" if name in ("int", "uint") else name for name in (dtype_a, dtype_b)]
    if a == b:
        return a
    ranks = [
        order.index("uint8" if name == "bool" else _one_of("a data type", name, order)) for name in (a, b)
    ]
    return b if ranks[1] > ranks[0] else a


def _next(slot: Any) -> Any:
    if not isinstance(slot, list):
        return slot
    slot[0] = slot[0] + 1
    return slot[0] - 1


def _qualifiers(precision: str, access_type: str | None) -> str:
    words = {"r": "readonly", "w": "writeonly", "rw": ""}
    access = _one_of("an access type", "rw" if access_type is None else access_type.lower(), words)
    return f"{precision} restrict {words[access]}"


def layout_declare_buffer(
    slot: Any,
    access_type: str,
    var_name: str,
    dtype: str,
    precision: str = "PRECISION",
    is_scalar_array: bool = True,
    vec_size: int = 4,
) -> str:
    element = buffer_gvec_type(dtype, 1 if is_scalar_array else vec_size)
    head = f"layout(set = 0, binding = {_next(slot)}) buffer {_qualifiers(precision, access_type)}"
    return f"\n{head} {var_name}Buffer {{\n    {element} {var_name}[];\n}};\n"


def layout_declare_image(
    slot: Any, access_type: str, var_name: str, dtype: str, precision: str = "PRECISION", image_ndim: int = 3
) -> str:
    head = f"layout(set = 0, binding = {_next(slot)}, {_type(dtype)[0]}) uniform"
    return f"{head} {_qualifiers(precision, access_type)} {_type(dtype)[1]}image{image_ndim}D {var_name};"


def layout_declare_sampler(
    slot: Any,
    access_type: str,
    var_name: str,
    dtype: str,
    precision: str = "PRECISION",
    access_qualifier: str | None = None,
    image_ndim: int = 3,
) -> str:
    head = f"layout(set = 0, binding = {_next(slot)}) uniform"
    return f"{head} {precision} {_type(dtype)[1]}sampler{image_ndim}D {var_name};"


def layout_declare_tensor(
    slot: Any,
    access_type: str,
    var_name: str,
    dtype: str,
    storage_type: str,
    is_scalar_array: bool = True,
    precision: str = "PRECISION",
    vec_size: int = 4,
) -> str:
    storage = _storage(storage_type)
    if storage == "buffer":
        return layout_declare_buffer(slot, access_type, var_name, dtype, precision, is_scalar_array, vec_size)
    dimensions = 2 if storage == "texture2d" else 3
    if access_type.lower() == "r":
        return layout_declare_sampler(slot, access_type, var_name, dtype, precision, None, dimensions)
    return layout_declare_image(slot, access_type, var_name, dtype, precision, dimensions)


def layout_declare_ubo(slot: Any, *args: str, precision: str = "PRECISION") -> str:
    if len(args) & 1:
        raise ValueError("layout_declare_ubo takes a type and a name for each member")
    block = "".join([name + "_" for name in args[1::2]]) + "UBO"
    members = "".join([f"  {args[i]} {args[i + 1]};\n" for i in range(0, len(args), 2)])
    head = f"layout(set = 0, binding = {_next(slot)}) uniform {precision} restrict readonly"
    return f"\n{head} {block} {{\n{members}}};"


def layout_declare_spec_const(slot: Any, type_name: str, var_name: str, initial_val: Any = None) -> str:
    _one_of("a type for a specialisation constant", type_name, ("int", "uint", "float", "bool"))
    value = "" if initial_val is None else f" = {initial_val}"
    return f"layout(constant_id = {_next(slot)}) const {type_name} {var_name}{value};"


def define_active_storage_type(storage_type: str) -> str:
    return f"#define USING_{_storage(storage_type).upper()}"


def _extensions(dtypes: Any, with_storage: bool) -> str:
    text = "\n"
    for dtype in dtypes if isinstance(dtypes, list) else [dtypes]:
        scalar = _TYPES[dtype][2] if dtype in _TYPES else ""
        if scalar.endswith("_t"):
            family = scalar[:-2].lstrip("u")
            bits = family.lstrip("afilnot")
            if with_storage and bits != "64":
                text += f"#extension GL_EXT_shader_{bits}bit_storage : require\n"
            text += f"#extension GL_EXT_shader_explicit_arithmetic_types_{family} : require\n"
    return text


def define_explicit_type_extensions(dtypes: Any) -> str:
    return _extensions(dtypes, False)


def define_required_extensions(storage_type: str, dtypes: Any) -> str:
    return _extensions(dtypes, True) if storage_type.lower() == "buffer" else "\n"


def device_has(name: str) -> bool:
    device = _parameters()["DEVICE"]
    if any(name in device[part] for part in ("features", "extensions", "properties", "subgroup_operations")):
        return True
    _device_lacks(name)
    return False


def device_limit(name: str) -> Any:
    device = _parameters()["DEVICE"]
    if name not in device["limits"]:
        raise ValueError(f"the profile {device['name']} gives no limit {name!r}")
    return device["limits"][name]
