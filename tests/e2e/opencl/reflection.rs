//! clspv's reflection reaches the manifest.

use serde_json::{Value, json};

use super::{example, example_with};
use crate::project::Project;

fn reflection(project: &Project, flags: &str) -> Value {
    project
        .spvkiln(&format!("build src -o out {flags}"))
        .succeeds();
    project.variant("kernels")["opencl"].clone()
}

/// One field of each item of a list.
fn each(list: &Value, field: &str) -> Value {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item[field].clone())
        .collect()
}

#[test]
fn kernels_arguments_constants_and_samplers_are_in_the_manifest() {
    let opencl = reflection(&example(), "");
    assert_eq!(
        each(&opencl["kernels"], "name"),
        json!(["scale", "reverse", "look_up", "report"])
    );
    let reverse = &opencl["kernels"][1];
    assert_eq!(reverse["required_local_size"], json!([4, 1, 1]));
    assert_eq!(
        reverse["arguments"],
        json!([
            {"ordinal": 0, "name": "out", "kind": "storage_buffer", "type_name": "float*", "set": 1, "binding": 0},
            {"ordinal": 1, "name": "in", "kind": "storage_buffer", "type_name": "float*", "set": 1, "binding": 1},
            {"ordinal": 2, "name": "scratch", "kind": "workgroup", "type_name": "float*", "spec_id": 3, "element_size": 4},
            {"ordinal": 3, "name": "gain", "kind": "pod_uniform", "type_name": "float", "set": 1, "binding": 2, "offset": 0, "size": 4},
        ])
    );
    assert_eq!(
        opencl["spec_ids"],
        json!({"local_size_x": 0, "local_size_y": 1, "local_size_z": 2, "work_dim": 4})
    );
    assert_eq!(
        opencl["host_values"],
        json!({"global_size": {"offset": 0, "size": 12}})
    );
    assert_eq!(
        opencl["literal_samplers"],
        json!([
            {"set": 0, "binding": 0, "mask": 0x17, "normalized": true, "addressing": "repeat", "filter": "nearest"},
            {"set": 0, "binding": 1, "mask": 0x24, "normalized": false, "addressing": "clamp", "filter": "linear"},
        ])
    );
    assert_eq!(opencl["printf"]["buffer_size"], 128);
    assert_eq!(
        opencl["printf"]["strings"][0],
        json!({"id": 0, "text": "%s %2u: %.1v4hlf (100%%)\n", "argument_sizes": [4, 4, 16]})
    );
}

#[test]
fn kernels_that_share_a_binding_each_see_their_own_name_and_type() {
    let kernels = &reflection(&example(), "")["kernels"];
    let first_argument = |kernel: usize| {
        let bindings = kernels[kernel]["interface"]["bindings"].as_array().unwrap();
        let binding = bindings
            .iter()
            .find(|binding| binding["set"] == 1 && binding["binding"] == 0)
            .unwrap();
        json!([
            binding["name"],
            binding["type"],
            binding["members"][0]["type"]
        ])
    };
    assert_eq!(
        first_argument(0),
        json!(["data", "storage_buffer", "int32"])
    );
    assert_eq!(
        first_argument(1),
        json!(["out", "storage_buffer", "float32"])
    );
    assert_eq!(first_argument(2), json!(["image", "sampled_image", null]));
    let pushed = &kernels[0]["interface"]["push_constants"];
    assert_eq!(each(pushed, "name"), json!(["__global_size", "factor"]));
    assert_eq!(
        pushed[1],
        json!({"name": "factor", "offset": 16, "type": "int32"})
    );
}

#[test]
fn an_optimised_module_still_says_the_same_of_its_kernels() {
    let project = example();
    let first = reflection(&project, "");
    assert_eq!(project.variant("kernels")["optimization"], "performance");
    project.write("again/kernels.spv", project.bytes("out/spv/kernels.spv"));
    project.spvkiln("build again/kernels.spv -o out").succeeds();
    assert_eq!(project.variant("kernels")["opencl"], first);
}

#[test]
fn a_device_without_non_semantic_instructions_gets_the_reflection_in_the_manifest_only() {
    let project = example();
    let whole = reflection(&project, "");
    for level in ["none", "performance"] {
        assert_eq!(
            reflection(&project, &format!("--profile vulkan1.1 -O {level}")),
            whole
        );
        assert_eq!(project.variant("kernels")["extensions"], json!([]));
        assert!(
            !String::from_utf8_lossy(&project.bytes("out/spv/kernels.spv"))
                .contains("ClspvReflection")
        );
    }
}

#[test]
fn reflection_that_makes_no_sense_is_an_error() {
    for (old, new, cause) in [
        (
            "LiteralSampler %u0 %u0 %u23",
            "LiteralSampler %u0 %u0 %u12",
            "LiteralSampler has the mask 0xc, which is no sampler's",
        ),
        (
            "%k_scale %u0 %u1 %u0",
            "%i_data %u0 %u1 %u0",
            "ArgumentStorageBuffer takes a Kernel, which %",
        ),
        (
            "%k_scale %u1 %u16",
            "%k_scale %u0 %u16",
            "repeats the argument 0, `factor`, of `scale`",
        ),
        (
            "Kernel %report %s_report",
            "Kernel %report %s_item",
            "names `item`, which is not an entry point",
        ),
        (
            "SpecConstantWorkDim %u4",
            "SpecConstantWorkDim %s_item",
            "SpecConstantWorkDim takes an OpConstant",
        ),
        (
            "\"01000000fe",
            "\"0g000000fe",
            "has data that is not pairs of hexadecimal digits",
        ),
        (
            "PrintfInfo %u1",
            "PrintfInfo %u0",
            "PrintfInfo repeats the id 0",
        ),
    ] {
        example_with(old, new)
            .spvkiln("build src -o out")
            .fails_with(&["kernels.spvasm", cause]);
    }
}

#[test]
fn inspect_lists_kernels_with_their_arguments() {
    let project = example();
    let opencl = reflection(&project, "");
    let text = project
        .spvkiln("inspect out/spv/kernels.spv")
        .succeeds()
        .stdout;
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for part in [
        "kernels: scale 0 data int* storage_buffer set 1 binding 0 1 factor int pod_push_constant push constants, 4 bytes at 16",
        "2 scratch float* workgroup length from id 3",
        "literal samplers: set 0 binding 0 normalized repeat nearest",
        "printf set 3 binding 0 128 bytes",
        "id 1 \"item\"",
    ] {
        assert!(text.contains(part), "expected `{part}` in {text}");
    }
    let json = project
        .spvkiln("inspect out/spv/kernels.spv --json")
        .succeeds()
        .stdout;
    assert_eq!(
        serde_json::from_str::<Value>(&json).unwrap()["opencl"],
        opencl
    );
}

#[test]
fn pointer_arguments_unnamed_arguments_and_program_variables_are_read() {
    let more = [
        "ArgumentPointerPushConstant %k_report %u1 %u32 %u8",
        "ProgramScopeVariablePointerPushConstant %u16 %u8 %s_steps",
        "ProgramScopeVariablePointerRelocation %u0 %u8 %u8",
        "WorkgroupVariableSize %scratch %u4",
    ];
    let lines = (0..)
        .zip(more)
        .map(|(n, line)| format!("%more{n} = OpExtInst %void %clspv {line}\n"));
    let opencl = reflection(
        &example_with("%r13 =", &(lines.collect::<String>() + "%r13 =")),
        "",
    );
    assert_eq!(
        opencl["kernels"][3]["arguments"][1],
        json!({"ordinal": 1, "name": "arg1", "kind": "pointer_push_constant", "offset": 32, "size": 8})
    );
    assert_eq!(each(&opencl["data"], "writable"), json!([true, false]));
    assert_eq!(
        opencl["relocations"],
        json!([{"object_offset": 0, "pointer_offset": 8, "pointer_size": 8}])
    );
}
