//! Buffer addresses on a Vulkan device.

use super::{built, result, test};

const COPY: &str = "#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 4) in;
layout(buffer_reference) buffer Floats { float v[]; };
layout(push_constant) uniform Arguments { Floats source; Floats target; };
void main() { target.v[gl_LocalInvocationID.x] = 2 * source.v[gl_LocalInvocationID.x]; }
";

#[test]
fn what_an_address_points_at_is_filled_compared_and_checked() {
    let project = built(&[("copy.glsl", COPY)]);
    test(&project, "--validate --against-device simulator").succeeds();
    assert_eq!(result(&project, "copy")["comparison"]["verdict"], "equal");
    for (last, status) in [(8, 0), (9, 1)] {
        let case = format!(
            "- {{name: doubles, variants: copy, inputs: {{source: [1, 2, 3, 4]}}, expect: {{target: [2, 4, 6, {last}]}}}}"
        );
        project.write("c.test.yaml", case);
        for device in ["lavapipe --validate", "simulator"] {
            test(&project, &format!("--cases c.test.yaml --device {device}")).exits(status);
        }
    }
}

#[test]
fn an_address_that_is_held_as_an_integer_gets_a_buffer_at_every_level() {
    let shader = |body: &str| {
        format!(
            "#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 1) in;
layout(buffer_reference) buffer Word {{ uint value; }};
struct Place {{ uint64_t step; uint64_t target; }};
layout(push_constant) uniform Arguments {{ uint64_t number; Place place; }};
void main() {{ {body} }}"
        )
    };
    let store = |from: &str| format!("Word({from}.target + {from}.step).value = uint(number);");
    let project = built(&[
        ("direct.glsl", &shader(&store("place"))),
        (
            "copied.glsl",
            &shader(&format!("Place own = place; {}", store("own"))),
        ),
    ]);
    project.write(
        "c.test.yaml",
        "- {name: stores, variants: '*', push: {number: 7, place: {step: 4}}, inputs: {target: [1, 2]}, expect: {target: [1, 7]}}",
    );
    for level in ["none", "fast", "performance"] {
        project
            .spvkiln(&format!("build src -o out -O {level}"))
            .succeeds();
        test(
            &project,
            "--cases c.test.yaml --cases-only --device simulator",
        )
        .succeeds()
        .says("2 checked by a case");
    }
}

#[test]
fn a_stray_address_never_reaches_a_driver() {
    let project = built(&[(
        "stray.glsl",
        &COPY.replace("target.v[", "target.v[(1 << 28) + "),
    )]);
    test(&project, "").fails_with(&["1 created, 0 ran"]);
}
