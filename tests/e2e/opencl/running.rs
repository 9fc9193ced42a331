//! Kernels in clspv's form run on lavapipe, with their arguments given by name.

use super::{example, example_with, tested};
use crate::pages::Page;
use crate::project::Project;

#[test]
fn the_examples_cases_pass_however_it_is_built() {
    for flags in [
        "",
        "-O none",
        "--target-env vulkan1.0",
        "--profile vulkan1.1",
    ] {
        let project = example();
        tested(&project, flags).succeeds();
        let cases = project.json("report.json")["results"][0]["cases"].clone();
        let passed = cases
            .as_array()
            .unwrap()
            .iter()
            .filter(|case| case["status"] == "passed");
        assert_eq!(passed.count(), 4, "with `{flags}`: {cases}");
    }
}

#[test]
fn each_thing_that_the_host_supplies_decides_a_result() {
    for (old, new, report) in [
        (
            "\"01000000fe",
            "\"02000000fe",
            "data[0]: expected -3, got -2",
        ),
        (
            "PushConstantGlobalSize",
            "PushConstantNumWorkgroups",
            "data[0]: expected -3, got -6",
        ),
        (
            "LiteralSampler %u0 %u1 %u36",
            "LiteralSampler %u0 %u1 %u4",
            "out[1]: expected 6",
        ),
        (
            "LiteralSampler %u0 %u0 %u23",
            "LiteralSampler %u0 %u0 %u5",
            "out[0]: expected 8",
        ),
    ] {
        tested(&example_with(old, new), "").fails_with(&[report]);
    }
}

#[test]
fn an_images_format_reaches_the_kernel_as_opencl_names_it() {
    // `scale` now takes an image in place of its factor, and gets that image's CL_FLOAT where the factor was.
    let project = example_with(
        "ArgumentPodPushConstant %k_scale %u1 %u16 %u4 %i_factor",
        "ArgumentSampledImage %k_scale %u1 %u1 %u1 %i_factor\n\
         %extra = OpExtInst %void %clspv ImageArgumentInfoChannelDataTypePushConstant %k_scale %u1 %u16 %u4",
    );
    let case = "- {name: c, variants: kernels, entry: scale, inputs: {data: [1]}, expect: {data: [\"0x10DE + 2\"]}}";
    project.write("src/kernels.test.yaml", case);
    tested(&project, "").succeeds().says("1 checked by a case");
}

#[test]
fn a_case_is_held_to_its_own_kernel() {
    let project = example();
    let cases = project.read("src/kernels.test.yaml");
    for (old, new, reports) in [
        (
            "factor: -10",
            "gain: -10",
            &["there is no resource `gain`", "it has data, factor"][..],
        ),
        (
            "spec: {local_size_x: 2}",
            "spec: {scratch: 2}",
            &["there is no specialisation constant `scratch`"],
        ),
        (
            "spec: {scratch: 4}",
            "spec: {local_size_x: 2}",
            &["`reverse` requires a work group of [4, 1, 1], not [2, 1, 1]"],
        ),
        (
            "  entry: scale\n",
            "",
            &["`entry` must name one of the entry points scale, reverse, look_up, report"],
        ),
    ] {
        project.write("src/kernels.test.yaml", cases.replace(old, new));
        tested(&project, "").fails_with(reports);
    }
}

#[test]
fn every_kernel_is_compared_with_its_unoptimised_form() {
    let project = example();
    project.spvkiln("build src -o plain -O none").succeeds();
    project.spvkiln("build src -o out").succeeds();
    project
        .spvkiln("test out --against plain")
        .succeeds()
        .says("comparison: 1 equal");
}

#[test]
fn the_manuals_commands_case_and_output_are_true() {
    let project = Project::new();
    project.copy("examples/opencl", "examples/opencl");
    project
        .shell(Page::read("docs/guides/opencl.md").first("sh"))
        .succeeds()
        .says(Page::read("docs/guides/opencl.md").first("text"));
    assert!(
        project
            .read("examples/opencl/kernels.test.yaml")
            .contains(Page::read("docs/guides/opencl.md").first("yaml"))
    );
}
