//! The levels of debug information.

use crate::project::{Project, shader_with, tool};

#[test]
fn each_level_adds_to_the_one_before_and_all_give_the_same_results() {
    let source = shader_with(
        "// A trade secret.\nconst vec2 PAIR = vec2(1, 2);\nconst bool YES = true;\nlayout(constant_id = 0) const int SPEC = 1;\nfloat twice(float value) { return YES ? value + PAIR[SPEC] : value; }\n",
        "t_out[gl_LocalInvocationID.x] = twice(t_out[gl_LocalInvocationID.x]);",
    );
    let project = Project::with(&[("t.glsl", &source)]);
    let marks = ["\"t_out\"", "trade secret", "DebugLocalVariable"];
    for optimisation in ["none", "fast", "performance"] {
        for (count, level) in ["none", "names", "source", "full"].into_iter().enumerate() {
            let out = format!("{level}-{optimisation}");
            project
                .spvkiln(&format!(
                    "build t.glsl -o {out} -O {optimisation} --debug-info {level} --deny-warnings"
                ))
                .succeeds();
            let tools = tool("vulkan/bin");
            let text = project
                .shell(&format!("{tools:?}/spirv-val --target-env vulkan1.1 {out}/spv/t.spv; {tools:?}/spirv-dis {out}/spv/t.spv"))
                .succeeds()
                .stdout;
            // An unoptimised module has names at every level.
            let count = count.max(usize::from(optimisation == "none"));
            assert_eq!(
                marks.map(|mark| text.contains(mark)),
                [0, 1, 2].map(|mark| mark < count),
                "{out}:\n{text}"
            );
            assert_eq!(text.contains("t.glsl"), count >= 2, "{out}");
        }
    }
    for out in ["names-performance", "full-performance"] {
        project
            .spvkiln(&format!("test {out} --against none-fast --validate"))
            .succeeds();
    }
    project.spvkiln("build t.glsl -o out -g").succeeds();
    assert_eq!(project.files("out"), project.files("source-performance"));
}

#[test]
fn the_full_level_of_one_variant_reaches_no_other() {
    let source = shader_with("", "t_out[0] = ${N};");
    let entry = "t: {parameter_names_with_default_values: {N: 1}, shader_variants: [{NAME: a, debug_info: full}, {NAME: b}]}";
    let project = Project::with(&[("s/t.glsl", &source), ("s/t.yaml", entry)]);
    project.spvkiln("build s -o out -j 1 -O none").succeeds();
    assert_eq!(project.variant("a")["options"]["debug_info"], "full");
    assert_eq!(
        project.variant("a")["extensions"][0],
        "SPV_KHR_non_semantic_info"
    );
    assert!(
        project.variant("b")["extensions"]
            .as_array()
            .unwrap()
            .is_empty()
    );
}
