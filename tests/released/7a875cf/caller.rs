mod shaders {
    include!("out/shaders.rs");
}

use shaders::{Binding, GainFamily, Shader, SpecConstant, Type, Variant, opencl};

/// No shader here has kernels, so this only has to compile.
fn describe(kernel: &opencl::Kernel) -> String {
    let (a, h): (&opencl::Argument, &opencl::HostValue) =
        (&kernel.arguments[0], &kernel.host_values[0]);
    let (s, p): (&opencl::LiteralSampler, &opencl::PrintfString) =
        (&kernel.literal_samplers[0], &kernel.printf_strings[0]);
    let place: &opencl::Place = &a.place;
    let texts = [
        kernel.name,
        a.name,
        a.kind,
        a.type_name,
        h.name,
        s.addressing,
        s.filter,
        p.text,
    ];
    let numbers = [
        a.ordinal,
        place.offset,
        h.place.size,
        h.buffer_size,
        s.mask,
        s.set,
        s.binding,
        p.id,
    ];
    let sizes = (
        kernel.push_constant_size,
        kernel.required_local_size,
        p.argument_sizes,
        h.data,
    );
    let rest = (
        place.slot,
        a.spec_id,
        s.normalized,
        kernel.bindings.len(),
        kernel.spec_constants.len(),
    );
    format!("{texts:?} {numbers:?} {sizes:?} {rest:?}")
}

fn main() {
    const VARIANT: Variant = shaders::gain(GainFamily::Gain, Type::Int).unwrap();
    assert_eq!(
        (VARIANT, shaders::gain(GainFamily::Invert, Type::Int)),
        (Variant::gain_whole, None)
    );
    assert_eq!(
        [
            shaders::find("gain_whole"),
            shaders::find_registered("gain", "int")
        ],
        [Some(VARIANT); 2]
    );
    assert_eq!(
        (VARIANT.code()[0], shaders::DIGEST.len()),
        (0x0723_0203, 64)
    );
    let shader: &Shader = VARIANT.shader();
    let (b, c): (&Binding, &SpecConstant) = (&shader.bindings[1], &shader.spec_constants[0]);
    assert_eq!((b.set, b.binding, b.descriptor_type, b.count), (0, 1, 7, 1));
    assert_eq!((c.id, c.size, c.default_bits, c.name), (3, 4, 0, "offset"));
    assert_eq!(
        (shader.entry_point, shader.stage, shader.local_size),
        ("main", 0x20, [4, 1, 1])
    );
    assert_eq!(
        (shader.push_constant_size, shader.required_subgroup_size),
        (4, None)
    );
    assert_eq!(
        (shader.tile_size, shader.weight_storage, shader.bias_storage),
        (Some([2, 1, 1]), Some("BUFFER"), None)
    );
    assert!(shader.features.is_empty() && shader.device_extensions.is_empty());
    assert_eq!(shader.kernels.iter().map(describe).count(), 0);
    println!("{} {} {}", shaders::ALL.len(), shader.name, b.name);
}
