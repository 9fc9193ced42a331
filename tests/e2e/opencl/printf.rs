//! What kernels print is shown, and can be checked.

use serde_json::json;

use super::{example, example_with, tested};
use crate::project::{Project, shader_with};

#[test]
fn printed_text_is_in_every_report() {
    let project = example();
    let line = "item  1: 0.2,0.0,10.0,100.0 (100%)";
    tested(&project, "")
        .succeeds()
        .says("printed by kernels (`report`) in case `prints a line for each vector`:")
        .says(line);
    let printed = &project.json("report.json")["results"][0]["printed"][1];
    assert!(printed["text"].as_str().unwrap().contains(line));
    assert_eq!([&printed["asked_bytes"], &printed["lost_bytes"]], [56, 0]);
    assert!(project.read("report.xml").contains(line));
}

#[test]
fn wrong_missing_and_extra_text_fail_a_case() {
    let project = example();
    let line = "item  0: 1.0,1.0,1.0,1.0 (100%)";
    for (prints, report) in [
        (
            json!("other"),
            "expected it to print \"other\", got \"item  0",
        ),
        (json!([line, line]), "expected it to print the line"),
        (json!([]), "it also printed the line"),
        (json!([1]), "`prints` must be text or a list of lines"),
        (json!(format!("{line}\n")), ""),
    ] {
        let inputs = json!({"vectors": [1, 1, 1, 1]});
        let case = json!([{"name": "c", "variants": "kernels", "entry": "report", "inputs": inputs, "prints": prints}]);
        project.write("src/kernels.test.yaml", case.to_string());
        tested(&project, "")
            .exits((!report.is_empty()).into())
            .says(report);
    }
}

#[test]
fn an_overflow_says_how_much_was_lost() {
    let project = example();
    project.write(
        "src/kernels.test.yaml",
        "- {name: c, variants: kernels, entry: report, dispatch: [6], prints: []}",
    );
    tested(&project, "").fails_with(&[
        "`prints` cannot be checked: the printf buffer overflowed: 56 of 168 bytes were lost (33%)",
    ]);
    assert_eq!(
        project.json("report.json")["results"][0]["printed"][1]["text"]
            .as_str()
            .unwrap()
            .lines()
            .count(),
        4
    );
}

#[test]
fn a_damaged_buffer_fails_the_variant() {
    let project = example_with("OpStore %p_id %u0", "OpStore %p_id %u23");
    tested(&project, "")
        .fails_with(&["the printf buffer is damaged: byte 4 has the unknown format id 23"]);
}

const EXTENSIONS: &str = "#extension GL_EXT_debug_printf : require\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n";

#[test]
fn debug_printf_prints_every_kind_of_number() {
    let body = r#"uint i = gl_GlobalInvocationID.x;
        t_out[i] *= 2;
        if (i < 2) debugPrintfEXT("%u: %5.2f %v2d %d%%", i, t_out[i], ivec2(-1, i), i == 1);
        if (i == 3) debugPrintfEXT("%lx %ul %d %g %.1v3f\n", 1ul << 40, uint64_t(i), int8_t(-i), float16_t(i) / 2.0hf, dvec3(i));"#;
    let case = "- {name: c, variants: talk, inputs: {t_out: [1, 2, 3, 4]}, expect: {t_out: [2, 4, 6, 8]},\n   \
                prints: ['1:  4.00 -1,1 1%', '0:  2.00 -1,0 0%', '10000000000 3 -3 1.5 3.0,3.0,3.0']}";
    let project = Project::with(&[
        ("src/talk.comp", &shader_with(EXTENSIONS, body)),
        ("src/talk.test.yaml", case),
    ]);
    for flags in [
        "",
        "-O none -g",
        "--target-env vulkan1.0",
        "--target-env vulkan1.3",
    ] {
        tested(&project, flags)
            .succeeds()
            .says("1 checked by a case")
            .says("    1:  4.00 -1,1 1%\n");
        assert!(project.variant("talk").get("fallback").is_none());
    }
}

#[test]
fn debug_printf_needs_no_case_and_works_in_a_fragment_shader() {
    let main = "void main() { if (gl_FragCoord.xy == vec2(0.5)) debugPrintfEXT(\"at %v2g\", gl_FragCoord.xy); colour = vec4(1); }";
    let project = Project::with(&[(
        "sky.frag",
        &format!("#version 450\n{EXTENSIONS}layout(location = 0) out vec4 colour;\n{main}\n"),
    )]);
    project.spvkiln("build sky.frag -o out").succeeds();
    let run = project.spvkiln("test out --validate").succeeds();
    assert_eq!(
        run.stdout.matches("    at 0.5,0.5\n").count(),
        1,
        "{}",
        run.stdout
    );
}

#[test]
fn a_flood_of_debug_printf_calls_loses_only_what_does_not_fit() {
    let body = "for (int i = 0; i < 40000; ++i) debugPrintfEXT(\"%d\", i);\nt_out[gl_GlobalInvocationID.x] = 7;";
    let case = "- {name: c, variants: flood, generated: false, expect: {t_out: [7, 7, 7, 7]}}";
    let project = Project::with(&[
        ("src/flood.comp", &shader_with(EXTENSIONS, body)),
        ("src/flood.test.yaml", case),
    ]);
    // Of 160,000 records of 8 bytes, 131,071 fit behind the counter.
    tested(&project, "")
        .succeeds()
        .says("and 130871 more lines")
        .says("231432 of 1280000 bytes were lost (18%)");
}
