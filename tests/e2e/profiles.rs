//! Device profiles: what fits, what does not, and where.

use serde_json::json;

use crate::pages::Page;
use crate::project::{Project, lavapipe_driver, run, shader, shader_with, tool};

const PHONE: &str = r#"{
  "capabilities": {
    "base": {
      "extensions": {"VK_KHR_spirv_1_4": 1},
      "features": {"VkPhysicalDevice16BitStorageFeatures": {"storageBuffer16BitAccess": true}},
      "properties": {
        "VkPhysicalDeviceProperties": {"limits": {"maxComputeSharedMemorySize": 32768}},
        "VkPhysicalDeviceSubgroupProperties": {"supportedOperations": ["VK_SUBGROUP_FEATURE_VOTE_BIT"]}
      }
    },
    "a": {"features": {"VkPhysicalDeviceFeatures": {"shaderInt16": true, "shaderInt64": true}}},
    "b": {"features": {"VkPhysicalDeviceFeatures": {"shaderInt16": true, "shaderInt64": false}}}
  },
  "profiles": {"phone": {"api-version": "1.1.108", "capabilities": ["base", ["a", "b"]]}}
}"#;

fn on_phone(declarations: &str, body: &str) -> Project {
    let head = "#extension GL_EXT_shader_explicit_arithmetic_types : require\n#extension GL_KHR_shader_subgroup_ballot : require\n#extension GL_EXT_scalar_block_layout : require\n";
    Project::with(&[
        ("phone.json", PHONE),
        (
            "src/t.glsl",
            &shader_with(
                &format!("{head}{declarations}\n"),
                &format!("t_out[1] = 1.0;\n{body}"),
            ),
        ),
    ])
}

const BUILD: &str = "build src -o out --profile phone.json";

#[test]
fn a_variant_that_fits_is_built_for_the_profiles_newest_target() {
    let project = on_phone(
        "shared float tile[8000];",
        "tile[0] = float(int16_t(t_out[0]) * int16_t(t_out[2]));",
    );
    project.spvkiln(BUILD).succeeds();
    assert_eq!(project.variant("t")["target_env"], "vulkan1.1spv1.4");
    for (baseline, word) in [
        ("vulkan1.0", 0x10000u32),
        ("vulkan1.2", 0x10500),
        ("vulkan1.4", 0x10600),
    ] {
        project.write("src/t.glsl", shader(""));
        project
            .spvkiln(&format!("build src -o out --profile {baseline}"))
            .succeeds();
        assert_eq!(
            (
                &project.variant("t")["target_env"],
                &project.bytes("out/spv/t.spv")[4..8]
            ),
            (&json!(baseline), &word.to_le_bytes()[..])
        );
    }
}

#[test]
fn a_misfit_names_the_variant_the_need_and_the_line() {
    let buffers: String = (1..5)
        .map(|n| format!("layout(binding = {n}) buffer B{n} {{ float b{n}; }}; "))
        .collect();
    let cases = [
        (
            "",
            "t_out[0] = float(float16_t(t_out[2]) * float16_t(t_out[3]));",
            "the feature shaderFloat16",
            "t.glsl:10",
        ),
        (
            "",
            "t_out[0] = float(int64_t(t_out[2]) / 3);",
            "the feature shaderInt64",
            "t.glsl:10",
        ),
        (
            "",
            "t_out[0] = subgroupBroadcastFirst(t_out[2]);",
            "ballot subgroup operations",
            "t.glsl:10",
        ),
        (
            "shared float tile[9000];",
            "tile[0] = 1.0;",
            "maxComputeSharedMemorySize of 36000 (the limit is 32768)",
            "t.glsl:7",
        ),
        (
            "layout(push_constant) uniform P { vec4 v[9]; };",
            "",
            "maxPushConstantsSize of 144 (the limit is 128)",
            "t.glsl:7",
        ),
        (
            "layout(local_size_y = 64) in;",
            "",
            "maxComputeWorkGroupInvocations of 256",
            "t.glsl:2",
        ),
        (
            &buffers,
            "",
            "maxPerStageDescriptorStorageBuffers of 5",
            "t.glsl",
        ),
        (
            "layout(binding = 1, std430) uniform U { float u[4]; };",
            "t_out[0] = u[1];",
            "uniformBufferStandardLayout",
            "t.glsl",
        ),
    ];
    for (declarations, body, need, place) in cases {
        on_phone(declarations, body).spvkiln(BUILD).fails_with(&[
            "the profile phone",
            need,
            place,
            "in variant t",
        ]);
    }
    on_phone("", "")
        .spvkiln(&format!("{BUILD} --target-env vulkan1.2"))
        .fails_with(&["Vulkan 1.2"]);
}

#[test]
fn misfits_can_be_left_out_and_listed() {
    let project = on_phone("", "t_out[0] = float(${T}(t_out[2]) / ${T}(t_out[3]));");
    project.write(
        "src/t.yaml",
        "t:\n  generate_variant_forall: {T: [{VALUE: int16_t}, {VALUE: int64_t}]}\n",
    );
    project
        .spvkiln(&format!("{BUILD} --leave-out-misfits"))
        .succeeds()
        .says("left out t_int64_t: needs the feature shaderInt64")
        .says("built 1 variant");
    let manifest = project.json("out/manifest.json");
    let [left_out] = &manifest["left_out"].as_array().unwrap()[..] else {
        panic!("{manifest}")
    };
    assert_eq!(left_out["name"], "t_int64_t");
    assert_eq!(left_out["reasons"], json!(["the feature shaderInt64"]));
    project.write("names", "t_int64_t\n");
    project
        .spvkiln(&format!("{BUILD} --leave-out-misfits --require names"))
        .fails_with(&["it was left out"]);
}

#[test]
fn templates_can_ask_what_the_profile_offers() {
    let template = "${device_has('shaderInt16')} ${device_has('vote')} ${device_limit('maxComputeSharedMemorySize')} ${DEVICE['api_version']}\n";
    let project = Project::with(&[("t.glsl", template), ("phone.json", PHONE)]);
    for (flags, text) in [
        ("--profile phone.json", "True True 32768 (1, 1)\n"),
        ("--target-env vulkan1.3", "False False 16384 (1, 3)\n"),
    ] {
        project
            .spvkiln(&format!("expand . -o text {flags}"))
            .succeeds();
        assert_eq!(project.read("text/t.glsl"), text);
    }
}

#[test]
fn a_profile_is_read_however_it_was_saved_and_a_broken_one_is_refused_with_its_line() {
    let project = on_phone("", "");
    project.write(
        "phone.json",
        format!("\u{feff}{}", PHONE.replace('\n', "\r\n"))
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<u8>>(),
    );
    project.spvkiln(BUILD).succeeds();
    let faults = [
        ("32768", "\"lots\"", "phone.json:7"),
        ("32768", "32768,", "phone.json:7"),
        (
            "\"shaderInt64\": false",
            "\"shaderInt64\": \"no\"",
            "phone.json:12",
        ),
        ("[\"a\", \"b\"]", "\"c\"", "no capability block `c`"),
        (
            "\"profiles\": {",
            "\"profiles\": {\"tv\": {\"api-version\": \"1.0.0\", \"capabilities\": []}, ",
            "FILE#NAME: phone, tv",
        ),
    ];
    for (from, to, text) in faults {
        project.write("phone.json", PHONE.replace(from, to));
        project.spvkiln(BUILD).fails_with(&[text]);
    }
    project.spvkiln(&format!("{BUILD}#tv")).succeeds();
}

#[test]
fn lavapipes_exported_profile_refuses_what_the_runner_skips() {
    let project = Project::with(&[
        ("src/plain.glsl", &shader("t_out[0] = 1.0;")),
        ("src/wide.glsl", &shader("t_out[0] = 1.0;")),
        (
            "src/wide.yaml",
            "wide:\n  generate_variant_forall: {SUBGROUP_SIZE: [{VALUE: 8}, {VALUE: 64}]}\n",
        ),
        (
            "src/hoard.glsl",
            &shader_with(
                "shared float tile[100000];\n",
                "tile[1] = 1.0; t_out[0] = tile[1];",
            ),
        ),
        (
            "src/vendor.glsl",
            &shader_with(
                "#extension GL_NV_shader_sm_builtins : require\n",
                "t_out[0] = float(gl_SMCountNV);",
            ),
        ),
    ]);
    let driver = lavapipe_driver();
    run(project
        .command(tool("vulkan/bin/vulkaninfo"))
        .env("VK_DRIVER_FILES", driver)
        .env("LP_NATIVE_VECTOR_WIDTH", "256")
        .args(["--json", "-o", "lavapipe.json"]))
    .succeeds();
    project
        .spvkiln("build src -o fitted --target-env vulkan1.1 --profile lavapipe.json --leave-out-misfits")
        .succeeds();
    project.spvkiln("build src -o out").succeeds();
    project.spvkiln("test out --json report.json").succeeds();
    let (fitted, report) = (
        project.json("fitted/manifest.json"),
        project.json("report.json"),
    );
    let refused: Vec<_> = fitted["left_out"]
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| &entry["name"])
        .collect();
    let skipped: Vec<_> = report["results"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|result| result["status"] == "skipped")
        .map(|result| &result["variant"])
        .collect();
    assert_eq!(refused, ["hoard", "vendor", "wide_64"]);
    assert_eq!(refused, skipped);
}

#[test]
fn aliases_descriptor_arrays_and_locations_are_needs_too() {
    let needs = [
        (
            "layout(binding = 0) readonly buffer A { uint a; };\nlayout(binding = 0) buffer B { uint b; };",
            "b = a + 1;",
            "fragmentStoresAndAtomics",
        ),
        (
            "layout(binding = 0) readonly buffer A { int a; } all[2];\nlayout(location = 0) out int o;",
            "o = all[all[0].a].a;",
            "shaderStorageBufferArrayDynamicIndexing",
        ),
        (
            "layout(location = 3) out float o[2];",
            "o[1] = 1;",
            "maxFragmentOutputAttachments of 5",
        ),
    ];
    for (declarations, body, need) in needs {
        let project = Project::with(&[(
            "t.frag",
            &format!("#version 450\n{declarations}\nvoid main() {{ {body} }}"),
        )]);
        project
            .spvkiln("build . -o out --profile vulkan1.1")
            .fails_with(&[need]);
    }
}

#[test]
fn the_strongest_limit_of_a_profiles_blocks_holds_and_a_misspelt_name_is_refused() {
    let project = Project::with(&[("t.glsl", "${device_limit('maxPushConstantsSize')}")]);
    let block = |size: u32| json!({"properties": {"VkPhysicalDeviceProperties": {"limits": {"maxPushConstantsSize": size}}}});
    let profile = |order: [&str; 2]| {
        let profiles = json!({"p": {"api-version": "1.1.0", "capabilities": order}});
        json!({"capabilities": {"big": block(512), "small": block(256)}, "profiles": profiles})
            .to_string()
    };
    for order in [["big", "small"], ["small", "big"]] {
        project.write("p.json", profile(order));
        project
            .spvkiln("expand t.glsl -o text --profile p.json")
            .succeeds();
        assert_eq!(project.read("text/t.glsl").trim(), "512");
    }
    for (right, wrong) in [
        ("limits", "Limits"),
        ("maxPushConstantsSize", "maxpushConstantsSize"),
        ("properties", "Properties"),
    ] {
        project.write("p.json", profile(["big", "small"]).replace(right, wrong));
        project
            .spvkiln("list t.glsl --profile p.json")
            .fails_with(&[&format!("`{wrong}` must be spelt `{right}`")]);
    }
    project.write("p.json", "VULKANINFO\n");
    project
        .spvkiln("list t.glsl --profile p.json")
        .fails_with(&["not valid JSON", "p.json:1", "--save-profile"]);
}

#[test]
fn the_manuals_profile_offers_what_it_lists() {
    let text = "${device_has('shaderFloat16')} ${device_has('shaderInt8')} ${device_limit('maxComputeWorkGroupInvocations')}";
    let project = Project::with(&[
        ("t.glsl", text),
        (
            "p.json",
            Page::read("docs/guides/profiles.md").first("json"),
        ),
    ]);
    project
        .spvkiln("expand t.glsl -o text --profile p.json")
        .succeeds();
    assert_eq!(project.read("text/t.glsl"), "True False 512\n");
}
