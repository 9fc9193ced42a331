//! What orders two accesses, by the Vulkan memory model.

use super::{check, findings};
use crate::project::Project;

/// Whether two workgroups of two invocations race. `me` counts all four, and `data` has `qualifier`.
fn races(qualifier: &str, body: &str) -> bool {
    let source = format!(
        "#version 450
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
layout(local_size_x = 2) in;
layout(binding = 0) {qualifier} buffer Data {{ uint data; }};
layout(binding = 1) buffer Flags {{ uint flags[2]; }};
layout(binding = 2) buffer Out {{ uint seen[]; }};
#define BUFFER gl_StorageSemanticsBuffer
#define RAISE(n, scope) atomicStore(flags[n], 1u, scope, BUFFER, gl_SemanticsRelease)
#define IS_RAISED(n, scope) (atomicLoad(flags[n], scope, BUFFER, gl_SemanticsAcquire) == 1u)
void main() {{ uint me = gl_GlobalInvocationID.x; seen[me] = 0;
{body}
}}"
    );
    let case = "- {name: c, variants: k, inputs: {data: [0], flags: [0, 0]}, sizes: {seen: 4}, dispatch: [2]}";
    let project = Project::with(&[("src/k.glsl", &source), ("k.test.yaml", case)]);
    let outcome = check(&project, "--cases k.test.yaml");
    let has_race = findings(&project)
        .iter()
        .any(|finding| finding.ends_with("error race"));
    outcome.exits(i32::from(has_race));
    has_race
}

fn message(reader: u32, scope: &str) -> String {
    format!(
        "if (me == 0) {{ data = 7; RAISE(0, {scope}); }}\nif (me == {reader} && IS_RAISED(0, {scope})) seen[me] = data;"
    )
}

#[test]
fn a_flag_passes_on_only_what_is_coherent_in_a_scope_that_holds_both() {
    assert!(!races("devicecoherent", &message(2, "gl_ScopeDevice")));
    assert!(!races(
        "workgroupcoherent",
        &message(1, "gl_ScopeWorkgroup")
    ));
    assert!(races("", &message(2, "gl_ScopeDevice")));
    assert!(races("workgroupcoherent", &message(2, "gl_ScopeDevice")));
    assert!(races("devicecoherent", &message(2, "gl_ScopeWorkgroup")));
}

#[test]
fn a_flag_orders_only_the_memory_that_it_names() {
    let body = message(2, "gl_ScopeDevice");
    assert!(races(
        "devicecoherent",
        &format!("#undef BUFFER\n#define BUFFER gl_StorageSemanticsShared\n{body}")
    ));
}

#[test]
fn order_passes_through_a_third_invocation() {
    let body = "if (me == 0) { data = 7; RAISE(0, gl_ScopeWorkgroup); }
if (me == 1 && IS_RAISED(0, gl_ScopeWorkgroup)) RAISE(1, gl_ScopeDevice);
if (me == 2 && IS_RAISED(1, gl_ScopeDevice)) seen[me] = data;";
    assert!(!races("devicecoherent", body));
}

#[test]
fn a_release_covers_only_the_writes_of_its_own_invocation() {
    let body = "if (me == 0) data = 7;\nif (me == 1) RAISE(0, gl_ScopeDevice);\nif (me == 2 && IS_RAISED(0, gl_ScopeDevice)) seen[me] = data;";
    assert!(races("devicecoherent", body));
}

#[test]
fn what_is_available_travels_on_through_flags_and_barriers_for_another_class() {
    let with_relay = |ends: &str, relay: &str| {
        let body = format!(
            "#define SHARED gl_StorageSemanticsShared
#define LOOK(n, classes, more) (atomicLoad(flags[n], gl_ScopeDevice, classes, more) == 1u)
#define SET(n, classes, more) atomicStore(flags[n], 1u, gl_ScopeDevice, classes, more)
if (me == 0) {{ data = 7; SET(0, {ends}, gl_SemanticsRelease | gl_SemanticsMakeAvailable); }}
{relay} SET(1, SHARED, gl_SemanticsRelease);
if (me == 2 && LOOK(1, {ends}, gl_SemanticsAcquire | gl_SemanticsMakeVisible)) seen[me] = data;"
        );
        races("nonprivate", &body)
    };
    let by_flag = "if (me == 1 && LOOK(0, SHARED, gl_SemanticsAcquire))";
    let by_barrier =
        "controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, SHARED, gl_SemanticsAcquireRelease);
if (me == 1)";
    for relay in [by_flag, by_barrier] {
        assert!(!with_relay("BUFFER | SHARED", relay), "{relay}");
        assert!(with_relay("BUFFER", relay), "{relay}");
    }
}
