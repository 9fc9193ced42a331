//! What clspv is run with, and what becomes of its answer.

use serde_json::json;

use super::example;
use crate::project::Project;

const TEMPLATE: &str =
    "#include \"gain.h\"\nkernel void scale(global ${T}* data) {\n  data[0] *= GAIN;\n}\n";

/// A project with an OpenCL C template, and a stand-in for clspv. That notes its arguments and its source,
/// and answers with the example's module, or with an error when the source has a misspelling.
fn project() -> Project {
    let project = example();
    project.spvkiln("build src -o made -O none").succeeds();
    project.write("cl/scale.cl", TEMPLATE);
    project.write("cl/gain.h", "#define GAIN 2\n");
    let root = project.path("");
    let script = format!(
        "PATH=/usr/bin:/bin\necho \"$*\" >{0}/arguments\ncat scale.cl gain.h >{0}/source\n\
         if grep -q GIAN scale.cl; then echo \"./scale.cl:3:14: error: use of undeclared identifier 'GIAN'\"; exit 1; fi\n\
         for last; do :; done\ncp {0}/made/spv/kernels.spv \"$last\"\n",
        root.display()
    );
    project.script("clspv", &script);
    project
}

const BUILD: &str = "build cl -o out --compiler clspv=clspv --env T=int";

/// The options that depend on the profile.
fn options(project: &Project, flags: &str) -> Vec<String> {
    project.spvkiln(&format!("{BUILD} {flags}")).succeeds();
    let line = project.read("arguments").replace("__opencl_c_", "");
    let fixed = "-cl-std=CL3.0 -cl-kernel-arg-info -enable-printf -global-offset -long-vector ";
    let own = line
        .strip_prefix(fixed)
        .and_then(|line| line.strip_suffix(" ./scale.cl -o .output.spv\n"));
    own.unwrap_or_else(|| panic!("{line}"))
        .split(' ')
        .map(str::to_owned)
        .collect()
}

#[test]
fn a_template_is_expanded_for_clspv_and_its_kernels_reach_the_manifest() {
    let project = project();
    assert_eq!(
        options(&project, "")[..5],
        [
            "-arch=spir",
            "-spv-version=1.3",
            "-int8=1",
            "-fp16=1",
            "-fp64=1"
        ]
    );
    assert_eq!(
        project.read("source").split_once("#line 1\n").unwrap().1,
        TEMPLATE.replace("${T}", "int") + "#define GAIN 2\n"
    );
    assert_eq!(
        project.variant("scale")["opencl"]["kernels"][0]["name"],
        "scale"
    );
    assert!(
        project.json("out/manifest.json")["toolchain"]["clspv"]
            .as_str()
            .unwrap()
            .starts_with("sha256:")
    );
}

#[test]
fn a_bare_device_turns_off_every_small_and_wide_type() {
    assert_eq!(
        options(&project(), "--profile vulkan1.1"),
        [
            "-arch=spir",
            "-spv-version=1.3",
            "-no-8bit-storage=ssbo,ubo,pushconstant",
            "-no-16bit-storage=ssbo,ubo,pushconstant",
            "-int8=0",
            "-fp16=0",
            "-fp64=0",
            "-max-pushconstant-size=128",
            "-enable-feature-macros=atomic_order_acq_rel,atomic_order_seq_cst,atomic_scope_device,images",
        ]
    );
}

#[test]
fn each_feature_of_a_profile_sets_its_option() {
    let project = project();
    let device = json!({
        "features": {
            "VkPhysicalDeviceFeatures": {"shaderInt64": true, "shaderStorageImageWriteWithoutFormat": true},
            "VkPhysicalDeviceVulkan11Features": {"storageBuffer16BitAccess": true, "storagePushConstant16": true},
            "VkPhysicalDeviceVulkan12Features": {"shaderInt8": true, "shaderFloat16": true, "storageBuffer8BitAccess": true},
        },
        "properties": {
            "VkPhysicalDeviceProperties": {"limits": {"maxPushConstantsSize": 256}},
            "VkPhysicalDeviceVulkan12Properties": {
                "shaderRoundingModeRTEFloat16": true, "shaderRoundingModeRTEFloat32": true, "shaderRoundingModeRTEFloat64": true,
            },
        },
    });
    let profiles = json!({"phone": {"api-version": "1.3.0", "capabilities": ["device"]}});
    project.write(
        "phone.json",
        json!({"capabilities": {"device": device}, "profiles": profiles}).to_string(),
    );
    assert_eq!(
        options(&project, "--profile phone.json --target-env vulkan1.3"),
        [
            "-arch=spir64",
            "-spv-version=1.6",
            "-no-8bit-storage=ubo,pushconstant",
            "-no-16bit-storage=ubo",
            "-int8=1",
            "-fp16=1",
            "-fp64=0",
            "-rewrite-packed-structs",
            "-std430-ubo-layout",
            "-rounding-mode-rte=16,32",
            "-max-pushconstant-size=256",
            "-enable-feature-macros=3d_image_writes,atomic_order_acq_rel,atomic_order_seq_cst,atomic_scope_device,\
             images,int64,integer_dot_product_input_4x8bit,integer_dot_product_input_4x8bit_packed",
        ]
    );
}

#[test]
fn an_error_from_clspv_points_at_the_template() {
    let project = project();
    project.write("cl/scale.cl", TEMPLATE.replace("GAIN", "GIAN"));
    project
        .spvkiln(BUILD)
        .fails_with(&["use of undeclared identifier 'GIAN'", "cl/scale.cl:3:14"]);
}

#[test]
fn a_template_without_a_declared_clspv_says_how_to_declare_one() {
    project()
        .spvkiln("build cl/scale.cl -o out --env T=int")
        .fails_with(&["--compiler clspv=PATH"]);
}
