//! What guessed inputs reach, and what they must not be blamed for.

use super::{check, findings, findings_in, kernel};
use crate::project::Project;

const NOTHING: [&str; 0] = [];

#[test]
fn a_branch_on_a_rare_value_of_a_setting_is_taken() {
    let source = kernel(
        "layout(push_constant) uniform A { int mode; };",
        "float x;\nif (mode != 7001) x = 1.0;\ndst[i] = x;",
    );
    assert_eq!(findings_in(&source), ["k.glsl:10 warning undefined-value"]);
}

#[test]
fn code_that_a_constant_turns_off_is_reached() {
    let source = kernel(
        "layout(constant_id = 0) const bool BIASED = false;",
        "float bias;\ndst[i] = BIASED ? src[i] + bias : src[i];",
    );
    assert_eq!(findings_in(&source), ["k.glsl:9 warning undefined-value"]);
}

#[test]
fn code_that_only_a_long_row_reaches_is_reached() {
    let source = kernel(
        "layout(push_constant) uniform A { uint n; };",
        "float pair[2] = float[](1, 2);\nif (i < n / 256) dst[i] = pair[me + 2];",
    );
    assert_eq!(findings_in(&source), ["k.glsl:9 warning out-of-range"]);
}

#[test]
fn a_race_on_the_second_turn_over_a_large_tile_is_found() {
    let source = kernel(
        "layout(push_constant) uniform A { uint count; }; shared float tile[8];",
        "float sum = 0; for (uint start = 0; start < count; start += 512) {\ntile[me] = src[start + me];\nbarrier(); sum += tile[7 - me]; }\ndst[i] = sum;",
    );
    assert_eq!(findings_in(&source), ["k.glsl:9 warning race"]);
}

#[test]
fn special_data_is_tried_in_the_mode_that_looks_for_it() {
    let source = kernel(
        "layout(push_constant) uniform A { uint flags; };",
        "float x;\nif ((flags & 4) == 0 || src[i] > -1e30) x = 1.0;\ndst[i] = x;",
    );
    assert_eq!(findings_in(&source), ["k.glsl:10 warning undefined-value"]);
}

#[test]
fn awkward_sizes_are_tried_in_the_mode_in_which_the_shader_writes() {
    let source = kernel(
        "layout(push_constant) uniform A { int rows, count; }; shared float tile[8];",
        "if (0 >= rows || i >= count) return;\ntile[me] = src[i]; barrier();\ndst[i] = tile[0];",
    );
    assert_eq!(findings_in(&source), ["k.glsl:9 warning divergent-barrier"]);
}

#[test]
fn one_id_on_two_constants_has_one_value() {
    let source = "#version 450
layout(local_size_x_id = 0) in;
layout(constant_id = 0) const uint WIDTH = 64;
layout(binding = 0) buffer Out { float dst[]; };
shared float row[WIDTH];
void main() {
  row[gl_LocalInvocationID.x] = 1.0;
  barrier();
  dst[gl_GlobalInvocationID.x] = row[WIDTH - 1];
}";
    assert_eq!(findings_in(source), NOTHING);
}

#[test]
fn strides_agree_with_sizes_so_that_no_two_invocations_write_one_place() {
    let source = kernel(
        "layout(push_constant) uniform A { uvec4 sizes; uvec4 strides; };",
        "if (i < sizes.x * sizes.y) dst[i % sizes.x * strides.x + i / sizes.x * strides.y] = src[i];",
    );
    assert_eq!(findings_in(&source), NOTHING);
}

#[test]
fn a_size_that_is_never_compared_with_zero_is_not_made_zero() {
    let source = kernel(
        "layout(push_constant) uniform A { uint width; };",
        "dst[i] = src[i % width];",
    );
    assert_eq!(findings_in(&source), NOTHING);
}

#[test]
fn an_unset_value_that_goes_nowhere_is_no_fault() {
    let source = kernel(
        "",
        "vec4 v; v.x = src[i];\nvec4 twice = v * 2.0;\ndst[i] = twice.x;",
    );
    assert_eq!(findings_in(&source), NOTHING);
}

#[test]
fn an_overflow_of_the_true_result_is_not_blamed_on_the_shader() {
    assert_eq!(findings_in(&kernel("", "dst[i] = exp(src[i]);")), NOTHING);
}

#[test]
fn a_size_that_must_be_a_multiple_of_another_draws_no_finding() {
    let source = kernel(
        "layout(push_constant) uniform A { uint packed_width, width; };",
        "dst[i] = src[i % (packed_width / (4 * width))];",
    );
    assert_eq!(findings_in(&source), NOTHING);
}

#[test]
fn an_overrun_at_the_defaults_is_reported_with_the_default_that_it_needs() {
    let source = kernel(
        "layout(constant_id = 0) const uint DEPTH = 4; shared float s[DEPTH];",
        "s[me] = src[i];\nbarrier();\ndst[i] = s[3 - me % 4];",
    );
    let project = Project::with(&[("src/k.glsl", &source)]);
    check(&project, "")
        .succeeds()
        .says("the default of `DEPTH`, which is 4");
    assert_eq!(findings(&project), ["k.glsl:8 warning out-of-range"]);
}

#[test]
fn a_barrier_orders_only_the_memory_that_it_names() {
    let exchange = |barriers| {
        kernel(
            "shared float s[8];",
            &format!("s[me] = src[i];\n{barriers}\ndst[i] = s[7 - me];"),
        )
    };
    assert_eq!(findings_in(&exchange("barrier();")), NOTHING);
    assert_eq!(
        findings_in(&exchange("memoryBarrierShared();")),
        ["k.glsl:10 error race"]
    );
    let through_a_buffer = |barriers| {
        kernel(
            "layout(binding = 2) coherent buffer S { float s[]; };",
            &format!("s[i] = src[i];\n{barriers}\ndst[i] = s[i ^ 1];"),
        )
    };
    assert_eq!(
        findings_in(&through_a_buffer("memoryBarrierBuffer(); barrier();")),
        NOTHING
    );
    assert_eq!(
        findings_in(&through_a_buffer("barrier();")),
        ["k.glsl:10 error race"]
    );
}

#[test]
fn a_given_subgroup_size_is_the_only_one_tried() {
    let project = Project::with(&[("src/k.glsl", &kernel("", "dst[i] = subgroupAdd(src[i]);"))]);
    check(&project, "").succeeds();
    assert_eq!(findings(&project), ["k.glsl:8 warning subgroup"]);
    check(&project, "--subgroup-size 8 --deny-warnings").succeeds();
    check(&project, "--subgroup-size 5")
        .exits(2)
        .says("4, 8, 16, 32, 64 or 128");
}

#[test]
fn what_cannot_be_run_is_unchecked_with_its_reason() {
    let project = Project::with(&[
        (
            "src/lines.geom",
            "#version 450\nlayout(points) in;\nlayout(points, max_vertices = 1) out;\nvoid main() {}",
        ),
        ("src/k.glsl", &kernel("", "dst[i] = 1.0;")),
    ]);
    check(&project, "").fails_with(&["geometry stage", "1 unchecked", "--allow unchecked"]);
    check(&project, "--allow unchecked")
        .succeeds()
        .says("geometry stage");
}

#[test]
fn a_variant_that_no_guess_at_its_constants_lets_run_is_unchecked_until_a_case_sets_them() {
    let source = kernel(
        "layout(constant_id = 0) const uint ROWS = 0;",
        "dst[i] = float(i / (ROWS >> 10));",
    );
    let project = Project::with(&[
        ("src/k.glsl", &source),
        (
            "k.test.yaml",
            "- {name: tall, variants: k, spec: {ROWS: 2048}, sizes: {dst: 8}}",
        ),
    ]);
    check(&project, "").fails_with(&["unchecked: k:", "give them in a case"]);
    check(&project, "--cases k.test.yaml --deny-warnings")
        .succeeds()
        .says("1 passed");
}
