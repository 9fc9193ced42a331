//! The options that clspv is run with, derived from a device profile by the rules that ANGLE follows.

use crate::manifest::profile::Profile;
use crate::manifest::target::TargetEnv;

/// Each storage class that clspv can be kept from, with the features for 8 and for 16 bits in it.
const STORAGE: [(&str, [&str; 2]); 3] = [
    (
        "ssbo",
        ["storageBuffer8BitAccess", "storageBuffer16BitAccess"],
    ),
    (
        "ubo",
        [
            "uniformAndStorageBuffer8BitAccess",
            "uniformAndStorageBuffer16BitAccess",
        ],
    ),
    (
        "pushconstant",
        ["storagePushConstant8", "storagePushConstant16"],
    ),
];

/// Each feature macro, after `__opencl_c_`, with the Vulkan features that it takes.
const MACROS: [(&str, &[&str]); 10] = [
    ("3d_image_writes", &["shaderStorageImageWriteWithoutFormat"]),
    ("atomic_order_acq_rel", &[]),
    ("atomic_order_seq_cst", &[]),
    ("atomic_scope_device", &[]),
    ("fp64", &["shaderFloat64"]),
    ("images", &[]),
    ("int64", &["shaderInt64"]),
    (
        "integer_dot_product_input_4x8bit",
        &["shaderIntegerDotProduct"],
    ),
    (
        "integer_dot_product_input_4x8bit_packed",
        &["shaderIntegerDotProduct"],
    ),
    (
        "read_write_images",
        &[
            "shaderStorageImageReadWithoutFormat",
            "shaderStorageImageWriteWithoutFormat",
        ],
    ),
];

/// All options but the files. With no profile, every type is allowed, and nothing is asked for that would
/// make a module need more of a device than its source does.
pub fn options(profile: Option<&Profile>, target: TargetEnv) -> Vec<String> {
    let allows = |feature: &str| profile.is_none_or(|profile| profile.features.contains(feature));
    let has = |feature: &str| profile.is_some() && allows(feature);
    let list = |name: &str, items: Vec<String>| {
        (!items.is_empty()).then(|| format!("-{name}={}", items.join(",")))
    };

    // clspv enables feature macros only for OpenCL C 3.0.
    let fixed = [
        "-cl-std=CL3.0",
        "-cl-kernel-arg-info",
        "-enable-printf",
        "-global-offset",
        "-long-vector",
    ];
    let mut options = fixed.map(str::to_owned).to_vec();
    options.push(
        if has("bufferDeviceAddress") && has("shaderInt64") {
            "-arch=spir64"
        } else {
            "-arch=spir"
        }
        .into(),
    );
    options.push(format!("-spv-version={}", target.spirv()));
    for (width, bits) in [8, 16].into_iter().enumerate() {
        let lacking = STORAGE
            .iter()
            .filter(|(_, features)| !allows(features[width]));
        options.extend(list(
            &format!("no-{bits}bit-storage"),
            lacking.map(|(class, _)| class.to_string()).collect(),
        ));
    }
    // All three are on unless they are turned off.
    for (name, feature) in [
        ("int8", "shaderInt8"),
        ("fp16", "shaderFloat16"),
        ("fp64", "shaderFloat64"),
    ] {
        options.push(format!("-{name}={}", u8::from(allows(feature))));
    }
    options.extend(has("shaderInt8").then(|| "-rewrite-packed-structs".into()));
    options.extend(has("uniformBufferStandardLayout").then(|| "-std430-ubo-layout".into()));

    let rounds = |bits: &u32| {
        let property = format!("shaderRoundingModeRTEFloat{bits}");
        profile.is_some_and(|profile| profile.properties.contains(&property))
            && (*bits == 32 || has(&format!("shaderFloat{bits}")))
    };
    options.extend(list(
        "rounding-mode-rte",
        [16, 32, 64]
            .iter()
            .filter(|bits| rounds(bits))
            .map(u32::to_string)
            .collect(),
    ));
    let push_constants =
        profile.and_then(|profile| profile.limits.get("maxPushConstantsSize")?.first());
    options.extend(push_constants.map(|size| format!("-max-pushconstant-size={size}")));

    // OpenCL's subgroups have votes, broadcasts and reductions.
    let subgroups = profile.is_none_or(|profile| {
        ["basic", "vote", "ballot", "arithmetic"]
            .iter()
            .all(|name| profile.subgroup_operations.contains(*name))
    });
    let macros = MACROS
        .iter()
        .filter(|(_, features)| features.iter().all(|feature| allows(feature)));
    let macros = macros
        .map(|(name, _)| *name)
        .chain((subgroups && target > TargetEnv::Vulkan1_0).then_some("subgroups"));
    options.extend(list(
        "enable-feature-macros",
        macros.map(|name| format!("__opencl_c_{name}")).collect(),
    ));
    options
}
