//! Right shaders that guessing could blame, and what a finding says beside its line.

use super::{check, findings, findings_in, kernel};
use crate::project::Project;

fn draws_nothing(name: &str, source: &str) {
    let project = Project::with(&[(&format!("src/{name}"), &format!("#version 450\n{source}"))]);
    check(&project, "--deny-warnings").succeeds();
}

#[test]
fn the_host_knows_how_many_vertices_a_table_has() {
    draws_nothing(
        "a.vert",
        "const float X[6] = float[](0, 1, 0, 1, 1, 0);\nvoid main() { gl_Position = vec4(X[gl_VertexIndex]); }",
    );
}

#[test]
fn a_float_that_is_only_tested_for_some_values_gets_those() {
    draws_nothing("a.frag", "layout(push_constant) uniform P { float kind; };
layout(location = 0) out vec4 colour;
void main() { float level; if (kind == 1.0) level = 0.2; else if (kind == 2.0) level = 0.7; colour = vec4(level); }");
}

#[test]
fn a_placeholder_and_a_workgroup_of_one_subgroup_cause_no_race() {
    let output = "layout(binding = 0) writeonly buffer Out { float dst[]; };";
    draws_nothing("a.comp", &format!("layout(local_size_x = 4, local_size_y = 4) in;
layout(constant_id = 3) const uint PITCH = 1;
{output}
void main() {{ dst[gl_GlobalInvocationID.x + PITCH * gl_GlobalInvocationID.y] = gl_LocalInvocationIndex; }}"));
    draws_nothing("a.comp", &format!("#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x_id = 0) in;
{output}
void main() {{ float most = subgroupMax(float(gl_LocalInvocationIndex)); if (subgroupElect()) dst[gl_WorkGroupID.x] = most; }}"));
}

#[test]
fn the_lanes_of_a_workgroup_do_not_lie_along_an_axis_that_numbers_batches() {
    draws_nothing(
        "a.comp",
        "layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;
layout(constant_id = 3) const uint BATCHES = 1;
layout(binding = 0) buffer Data { float data[]; };
shared float first;
void main() {
  if (gl_GlobalInvocationID.z >= BATCHES) return;
  if (gl_LocalInvocationIndex == 0) first = data[0];
  barrier();
  if (gl_LocalInvocationIndex == 0) data[1 + gl_GlobalInvocationID.z] = first;
}",
    );
}

#[test]
fn other_sizes_are_tried_for_a_fault_that_only_another_mode_reaches() {
    let source = |mode: &str, index: &str| {
        format!(
            "layout(local_size_x = 4, local_size_y = 4) in;
layout(constant_id = 0) const int FIXED_MODE = 0;
layout(binding = 0) writeonly buffer Out {{ float dst[]; }};
layout(push_constant) uniform P {{ int mode; uint pitch; }};
void main() {{
  uvec2 at = gl_GlobalInvocationID.xy;
  if ({mode} == 0) dst[at.y * 64 + at.x] = 1;
  if ({mode} == 2) dst[{index}] = at.x;
}}"
        )
    };
    for mode in ["FIXED_MODE", "mode"] {
        draws_nothing("a.comp", &source(mode, "at.y * (pitch / 64) + at.x"));
        let racing = format!("#version 450\n{}", source(mode, "at.y * pitch"));
        check(
            &Project::with(&[("src/a.comp", &racing)]),
            "--deny-warnings",
        )
        .fails_with(&["[race]"]);
    }
}

#[test]
fn a_value_that_the_host_hands_to_a_root_is_its_own_business() {
    assert!(findings_in(&kernel("", "dst[i] = sqrt(src[i]) + float(uint(src[i]));")).is_empty());
    assert_eq!(
        findings_in(&kernel("", "dst[i] = sqrt(src[i] - src[i + 1] - 0.01);")),
        ["k.glsl:8 warning undefined-result"]
    );
}

#[test]
fn a_store_waits_for_a_load_whose_value_it_takes_from_another_lane() {
    let source = |value: &str| {
        kernel(
            "shared float tile[2][4];",
            &format!(
                "tile[me / 4][me % 4] = src[i];
barrier();
float own = tile[me / 4][me % 4];
float sum = subgroupAdd(own);
if (me == 4) tile[1][2] = {value};
dst[i] = sum;"
            ),
        )
    };
    assert!(!findings_in(&source("sum")).concat().contains("race"));
    let project = Project::with(&[("src/k.glsl", &source("own"))]);
    check(&project, "").says("`tile[1][2]` is written while another invocation reads it");
}

#[test]
fn roles_come_from_uses_whatever_the_names_are() {
    let declarations =
        "layout(push_constant) uniform P { uint sizes, offset, dim, q, r, magic, bits; };";
    let body = "if (i >= sizes) return;
uint high, low;
umulExtended(i, magic, high, low);
uint row = (high + i) >> bits;
uint column = i - row * dim;
dst[offset + column + row * q] = src[r + i];";
    let project = Project::with(&[(
        "src/k.glsl",
        &kernel(
            declarations,
            &format!("{body} float unset; dst[999] += unset;"),
        ),
    )]);
    check(&project, "").says("sizes=2048, offset=0, dim=8, q=64, r=0, magic=1, bits=3");
}

#[test]
fn a_finding_gives_its_condition_and_the_devices_that_it_bites_on() {
    let project = Project::new();
    project.copy("tests/faults", "src");
    check(
        &project,
        "--env MENDED= --filter capacity --filter rotate --filter varying*",
    )
    .says("it happens for any `dim` above 48")
    .says("it happens for any `by` above 0")
    .says("NVIDIA's drivers take the operands as unsigned")
    .says("`uv` is never written")
    .says("`shade.w` is never written");
}

#[test]
fn one_sum_that_overflows_on_several_lines_is_one_finding() {
    let body = "mediump float a = src[i], sum = 0.0;\nsum += a * a;\nsum += a * a;\nsum += a * a;\ndst[i] = sqrt(sum);";
    assert_eq!(findings_in(&kernel("", body)).len(), 1);
}

#[test]
fn a_shape_shows_an_idle_read_outside_a_buffer_and_an_output_left_unwritten() {
    let source = "#version 450
layout(local_size_x = 4) in;
layout(binding = 0) writeonly buffer Out { uint dst[]; };
layout(binding = 1) readonly buffer In { uint src[]; };
void main() {
  uint i = gl_GlobalInvocationID.x, next = src[i + 1];
  dst[i] = i < 3 ? next : 0x5a5a5a5a;
}";
    let shape = |inputs: u32, outputs: u32| {
        format!("- {{name: s, variants: k, sizes: {{src: {inputs}, dst: {outputs}}}}}")
    };
    let project = Project::with(&[
        ("src/k.glsl", source),
        ("a.test.yaml", &shape(4, 6)),
        ("b.test.yaml", &shape(5, 4)),
    ]);
    check(&project, "--cases a.test.yaml")
        .succeeds()
        .says("`dst[4]` is never written");
    assert_eq!(
        findings(&project),
        [
            "k.glsl:3 warning unwritten-output",
            "k.glsl:6 warning out-of-range"
        ]
    );
    check(&project, "--cases b.test.yaml --deny-warnings").succeeds();
}

#[test]
fn placeholders_that_only_together_make_room_cause_no_race() {
    draws_nothing("a.comp", "layout(local_size_x = 128, local_size_y = 2) in;
layout(constant_id = 0) const uint WIDTH = 1;
layout(constant_id = 1) const uint DEPTH = 1;
layout(constant_id = 2) const uint TURNS = 1;
layout(binding = 0) writeonly buffer Out { float dst[]; };
void main() {
  float sum = gl_LocalInvocationIndex;
  for (uint i = 0; i < TURNS * TURNS * TURNS; i++) sum += i;
  for (uint z = 0; z < 2; z++) dst[(gl_LocalInvocationID.y * WIDTH + gl_LocalInvocationID.x) * DEPTH + z] = sum;
}");
}

#[test]
fn one_row_is_no_placeholder_beside_a_default_for_the_workgroup_size() {
    let source = |size: &str| {
        format!(
            "#version 450
layout(local_size_x_id = 0) in; {size}
layout(constant_id = 1) const uint ROWS = 1;
layout(binding = 0) writeonly buffer Out {{ float dst[]; }};
shared float rows[ROWS];
void main() {{
  if (gl_LocalInvocationID.x % 2 == 0) rows[gl_LocalInvocationID.x / 2] = 1;
  barrier();
  dst[gl_GlobalInvocationID.x] = rows[0];
}}"
        )
    };
    assert!(findings_in(&source("")).is_empty());
    assert_eq!(
        findings_in(&source("layout(local_size_x = 128) in;")),
        ["k.glsl:7 warning out-of-range"]
    );
}

#[test]
fn a_mesh_has_normals() {
    draws_nothing(
        "a.vert",
        "layout(location = 0) in vec3 normal;\nvoid main() { gl_Position = vec4(normalize(normal), 1); }",
    );
}

#[test]
fn an_overrun_at_unsuited_constants_is_one_finding_until_it_is_accepted() {
    let source = |comment: &str| {
        kernel(
            "layout(constant_id = 0) const uint STEP = 4; shared float tile[8]; shared float other[8];",
            &format!(
                "tile[me * STEP] = src[i]; {comment}\nother[me * STEP] = src[i];\ndst[i] = 1;"
            ),
        )
    };
    assert_eq!(findings_in(&source("")), ["k.glsl:8 warning out-of-range"]);
    assert!(
        findings_in(&source("// spvkiln: allow(out-of-range)"))
            .contains(&"k.glsl:9 warning out-of-range".into())
    );
}

#[test]
fn a_template_that_fails_is_not_blamed_on_a_profile() {
    let project = Project::with(&[("src/k.glsl", "${1 / 0}")]);
    let run = check(&project, "").fails_with(&["ZeroDivisionError"]);
    assert!(!run.stderr.contains("profile"), "{}", run.stderr);
}

#[test]
fn a_default_that_is_none_of_the_modes_is_a_placeholder() {
    let source = |first: u32| {
        kernel(
            "layout(constant_id = 0) const int RANK = 0;",
            &format!(
                "float x; if (RANK == {first}) dst[i] = 0; if (RANK == 1) x = src[i]; if (RANK == 2) x = -src[i];\ndst[i] = x;"
            ),
        )
    };
    assert!(findings_in(&source(1)).is_empty());
    assert_eq!(
        findings_in(&source(0)),
        ["k.glsl:9 warning undefined-value"]
    );
}

#[test]
fn an_axis_may_be_counted_from_one() {
    let source = kernel(
        "layout(push_constant) uniform P { int rank; };",
        "dst[i] = src[gl_GlobalInvocationID[rank - 1]];",
    );
    assert!(findings_in(&source).is_empty());
}
