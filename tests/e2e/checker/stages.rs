//! The stages and the images that only the simulator runs.

use super::{check, findings};
use crate::project::Project;

const MESH: &str = "#version 460
#extension GL_EXT_mesh_shader : require
layout(local_size_x = 4) in;
layout(triangles, max_vertices = COUNT, max_primitives = 1) out;
void main() {
  SetMeshOutputsEXT(3, 1);
  gl_MeshVerticesEXT[gl_LocalInvocationIndex].gl_Position = vec4(1.0);
  if (gl_LocalInvocationIndex == 0) gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);
}";

const TASK: &str = "#version 460
#extension GL_EXT_mesh_shader : require
layout(local_size_x = 4) in;
taskPayloadSharedEXT uint chosen[4];
void main() {
  chosen[gl_LocalInvocationIndex % COUNT] = gl_LocalInvocationIndex;
  EmitMeshTasksEXT(4, 1, 1);
}";

#[test]
fn the_outputs_of_mesh_and_task_stages_are_watched() {
    let project = Project::with(&[("src/a.mesh", MESH), ("src/b.task", TASK)]);
    check(
        &project,
        "--target-env vulkan1.3 -D COUNT=4 --deny-warnings",
    )
    .succeeds()
    .says("2 passed");
    check(&project, "--target-env vulkan1.3 -D COUNT=3").exits(1);
    assert_eq!(
        findings(&project),
        ["a.mesh:7 error out-of-range", "b.task:6 error race"]
    );
}

#[test]
fn what_mesh_and_task_stages_hand_on_is_compared() {
    let mesh = MESH.replace("vec4(1.0)", "vec4(gl_LocalInvocationIndex + 1.0)");
    for (name, source, old, new, verdict) in [
        ("a.mesh", &*mesh, "+ 1.0", "+ 2.0", "1 different"),
        ("a.mesh", &mesh, "+ 1.0", "+ 1.000001", "1 within tolerance"),
        ("a.mesh", &mesh, "(0, 1, 2)", "(0, 2, 1)", "1 different"),
        ("a.mesh", &mesh, "EXT(3, 1)", "EXT(4, 1)", "1 different"),
        ("a.task", TASK, "(4, 1, 1)", "(4, 2, 1)", "1 different"),
        ("a.task", TASK, "Index;", "Index + 1;", "1 different"),
    ] {
        let project = Project::new();
        project.write(&format!("old/{name}"), source);
        project.write(&format!("new/{name}"), source.replace(old, new));
        for side in ["old", "new"] {
            let build = format!("build {side} -o {side}.out --target-env vulkan1.3 -D COUNT=4");
            project.spvkiln(&build).succeeds();
        }
        project
            .spvkiln("test new.out --against old.out --device simulator")
            .exits(i32::from(verdict == "1 different"))
            .says(verdict);
    }
}

#[test]
fn a_fragment_reads_its_own_texel_of_an_attachment_and_each_sample_of_an_image() {
    let source = "#version 450
layout(binding = 0, input_attachment_index = 0) uniform subpassInput before;
layout(binding = 1) uniform sampler2DMS samples;
layout(location = 0) out vec2 colour;
void main() {
  colour = vec2(subpassLoad(before).r, texelFetch(samples, ivec2(1, 0), textureSamples(samples) - 1).r);
}";
    let case = "- {name: values, variants: '*', sizes: {before: [16, 16], samples: [16, 16, 4]}, inputs: {before: 'x + 10 * y', samples: 'x + 100 * z'}, \
        expect: {colour: '[x + 10 * y, 301][c]'}}";
    let project = Project::with(&[("src/a.frag", source), ("a.test.yaml", case)]);
    check(&project, "--cases a.test.yaml --deny-warnings")
        .succeeds()
        .says("1 checked");
}
