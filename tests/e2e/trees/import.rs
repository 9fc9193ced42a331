//! `spvkiln import`.

use std::collections::BTreeMap;

use serde_json::json;

use super::VERTEX;
use crate::project::{Project, shader_with, tool};

const COMMANDS: &str = r#"# Nightly build.
glslc -fshader-stage=compute --target-env=vulkan1.2 s/mul.comp -o spv/mul_f32.spv -O -DTYPE=float -DTILE=4 -I inc -MD -MF spv/a.d
/opt/sdk/bin/glslc --target-env=vulkan1.2 s/mul.comp -o spv/mul_i32.spv -O -DTYPE=int -D TILE=4 -Iinc
glslc --target-env=vulkan1.3 s/mul.comp -o spv/mul_odd.spv -DTYPE=float -DTILE=010 \
  -DFLAG -DOPTIMIZE=no '-DSCALE(x)=(x * 2.50)' -I inc

glslc -c s/sky.vert -g
glslc -fshader-stage=vert s/plain.glsl -Os -o spv/2d.spv
"#;

fn sources() -> Project {
    let body = "t_out[TILE] = float(TYPE(t_out[0]) + BIAS);\n#if defined(FLAG) && defined(OPTIMIZE)\nt_out[1] = SCALE(t_out[2]);\n#endif";
    let include = "#extension GL_GOOGLE_include_directive : require\n#include \"bias.h\"\n";
    Project::with(&[
        ("s/mul.comp", &shader_with(include, body)),
        ("s/sky.vert", VERTEX),
        ("s/plain.glsl", VERTEX),
        ("inc/bias.h", "#define BIAS 3\n"),
    ])
}

#[test]
fn shared_values_become_defaults_and_the_printed_command_gives_glslcs_modules() {
    let project = sources();
    project.write("log.txt", COMMANDS);
    let imported = project.spvkiln("import log.txt -o v.yaml").succeeds();
    let command = "spvkiln build s v.yaml -I inc -o OUT";
    imported
        .says("imported 5 variants of 3 templates")
        .says(command);
    insta::assert_snapshot!(project.read("v.yaml"));

    project
        .shell(&command.replace("OUT", "out --deny-warnings"))
        .succeeds();
    assert_eq!(
        project.variant_names(),
        ["2d", "mul_f32", "mul_i32", "mul_odd", "sky.vert"]
    );
    let script = COMMANDS.replace("/opt/sdk/bin/", "").replace("-D ", "-D");
    project
        .shell(&format!(
            "PATH={:?}:$PATH; mkdir spv\n{script}",
            tool("vulkan/bin")
        ))
        .succeeds();
    project.shell("spvkiln build spv/mul*.spv -o theirs -O none; spvkiln test theirs --against out --json r.json").succeeds();
    for result in project.json("r.json")["results"].as_array().unwrap() {
        let verdict = result["comparison"]["verdict"].as_str().unwrap();
        assert!(["equal", "same_module"].contains(&verdict), "{result}");
    }
    for (name, expected) in [
        ("2d", ["vertex", "vulkan1.0", "size"]),
        ("mul_i32", ["compute", "vulkan1.2", "performance"]),
        ("mul_odd", ["compute", "vulkan1.3", "none"]),
    ] {
        assert_eq!(
            ["stage", "target_env", "optimization"].map(|key| project.variant(name)[key].clone()),
            expected
        );
    }
    assert_eq!(project.variant("sky.vert")["options"]["debug"], true);
}

#[test]
fn an_import_is_compared_with_glslc_whatever_its_outputs_were_called() {
    let project = Project::with(&[("s/sky/base.vert", VERTEX), ("s/sea/base.vert", VERTEX)]);
    project.write(
        "log.txt",
        "glslc -O s/sky/base.vert -o sky/base.vert.spv\nglslc s/sea/base.vert -o sea/base.vert.spv\n",
    );
    project.spvkiln("import log.txt -o s/v.yaml").succeeds();
    let build = "spvkiln build s --names path";
    let glslc = tool("vulkan/bin/glslc");
    project
        .shell(&format!(
            "{build} -o out; {build} -o before --compiler glslc={glslc:?} --env COMPILER=glslc"
        ))
        .succeeds();
    assert!(project.json("before/manifest.json")["toolchain"]["glslc"].is_string());
    project
        .spvkiln("test out --against before")
        .succeeds()
        .says("2 passed")
        .says(", 0 not compared");
}

#[test]
fn every_macro_keeps_its_text() {
    let values = [
        "1.10",
        "0x1F",
        "010",
        "1e3",
        "1_000",
        "no",
        "true",
        "True",
        "null",
        "~",
        "-1",
        "+1",
        "1.",
        "1:30",
        "a: b",
        "#x",
        "[1]",
        "\"é\"",
        "a'b",
        "${x}",
        "2001-01-01",
        "99999999999999999999999",
        "",
    ];
    let project = Project::with(&[("k.comp", &shader_with("", "// V"))]);
    let record = |(index, value)| json!({"directory": ".", "arguments": ["glslc", "k.comp", format!("-DV={value}"), "-o", format!("k{index}.spv")]});
    project.write(
        "db.json",
        json!(Vec::from_iter(values.iter().enumerate().map(record))).to_string(),
    );
    project
        .shell("spvkiln import db.json -o k.yaml; spvkiln expand k.comp k.yaml -o text")
        .succeeds();
    for (index, value) in values.iter().enumerate() {
        let text = project.read(&format!("text/k{index}.glsl"));
        assert!(
            text.lines()
                .any(|line| line.trim_end() == format!("#define V {value}").trim_end()),
            "{value}:\n{text}"
        );
    }
}

#[test]
fn a_compilation_database_gives_only_its_glslc_commands_and_namesakes_keep_apart() {
    let project = Project::with(&[("s/sky/base.vert", VERTEX), ("s/sea/base.vert", VERTEX)]);
    let record = |command: &str| json!({"directory": "build", "command": command, "file": ""});
    let records = [
        "c++ -c main.cpp -fPIC",
        "glslc ../s/sky/base.vert -o sky/base.vert.spv",
        "glslc ../s/sea/base.vert -o sea/base.vert.spv",
    ];
    project.write(
        "compile_commands.json",
        format!("{:#}", json!(records.map(record))),
    );
    let command = "build s v.yaml --names path -o";
    project
        .spvkiln("import compile_commands.json -o v.yaml")
        .succeeds()
        .says(command);
    project.spvkiln(&format!("{command} out")).succeeds();
    assert_eq!(project.variant_names(), ["sea_base.vert", "sky_base.vert"]);

    project.edit("compile_commands.json", "-o sea", "-finvert-y -o sea");
    project
        .spvkiln("import compile_commands.json -o v.yaml")
        .fails_with(&[
            "compile_commands.json:13",
            "`-finvert-y` cannot be carried over",
        ]);
}

#[test]
fn the_printed_command_holds_in_another_checkout() {
    let project = Project::with(&[("s/sky.vert", VERTEX), ("inc/unused.h", "")]);
    project
        .shell(
            "echo glslc -I$PWD/inc $PWD/s/sky.vert -c >log.txt; spvkiln import log.txt -o v.yaml",
        )
        .succeeds()
        .says("spvkiln build ./s v.yaml -I ./inc -o OUT");
}

#[test]
fn the_commands_that_ninja_make_and_a_shells_trace_list_are_imported() {
    let project = Project::with(&[
        ("s/sky.vert", VERTEX),
        (
            "CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.21)\nproject(sky NONE)
add_custom_command(OUTPUT spv/sky.spv DEPFILE sky.d COMMAND ${CMAKE_COMMAND} -E make_directory spv
  COMMAND glslc -DTINT=2 ../s/sky.vert -o spv/sky.spv)
add_custom_target(shaders ALL DEPENDS spv/sky.spv)",
        ),
        (
            "Makefile",
            "sky.spv:\n\tmkdir -p spv; cd s && glslc -DTINT=2 sky.vert -o $@\n",
        ),
        (
            "build.sh",
            "glslc() { :; }\nfor f in s/*; do glslc -DTINT=$((1 + 1)) $f -o sky.spv; done",
        ),
    ]);
    for listing in [
        "cmake -B build -G Ninja >/dev/null; ninja -C build -t commands",
        "make -nB",
        "bash -x build.sh 2>&1",
    ] {
        project
            .shell(&format!(
                "rm -f v.yaml; {listing} | grep 'glslc ' >log.txt; spvkiln import log.txt -o v.yaml"
            ))
            .succeeds()
            .says("1 variant of 1 template");
        assert!(project.read("v.yaml").contains("TINT: 2"), "{listing}");
    }
}

#[test]
fn what_cannot_be_carried_over_is_an_error_at_its_line_and_the_old_file_stays() {
    let project = Project::with(&[("v.yaml", "# Mine.\n"), ("a.comp", ""), ("b.comp", "")]);
    for (line, message) in [
        (
            "glslc -c b.comp -fauto-bind-uniforms",
            "`-fauto-bind-uniforms` cannot be carried over",
        ),
        ("glslc b.comp -S", "`-S` cannot be carried over"),
        ("glslc b.comp --target-env=opengl", "--target-env"),
        (
            "glslc b.comp --target-env=vulkan1.1 --target-spv=spv1.6",
            "no target for SPIR-V 1.6",
        ),
        ("glslc b.comp -o b.spv -DN=$N", "`-DN=$N`"),
        ("glslc 'b.comp", "a quote is not closed"),
        ("glslc b.comp -o", "`-o` has no value"),
        ("glslc b.comp -D1=2", "not the name of a macro"),
        ("glslc -O", "names no source"),
        ("[3/9] Building shaders", "one run of glslc"),
        ("set -e", "one run of glslc"),
        ("mkdir -p spv", "one run of glslc"),
        ("cd shaders", "one run of glslc"),
        (
            "glslc a.comp -o a.spv -DX",
            "two different commands write a.spv",
        ),
        ("glslc b.comp -o b.spv -I other", "different `-I` folders"),
        ("glslc b.comp", "names no output"),
    ] {
        project.write("log.txt", format!("glslc a.comp -o a.spv -I inc\n{line}\n"));
        project
            .spvkiln("import log.txt -o v.yaml")
            .fails_with(&[message, "log.txt:2"]);
    }
    project.write("log.txt", "\n");
    project
        .spvkiln("import log.txt -o v.yaml")
        .fails_with(&["there is no glslc command"]);
    assert_eq!(project.read("v.yaml"), "# Mine.\n");
}

#[test]
fn a_shader_that_no_command_compiles_is_not_built() {
    let project = sources();
    project.write("s/probes/sky.vert", "#version 450\nthis would not compile");
    project.write("log.txt", "glslc -c s/sky.vert");
    let command = "spvkiln build s v.yaml --names path -o OUT";
    project
        .spvkiln("import log.txt -o v.yaml")
        .succeeds()
        .says("1 variant of 1 template")
        .says(command);
    project
        .shell(&command.replace("OUT", "out --deny-warnings"))
        .succeeds();
    assert_eq!(project.variant_names(), ["sky.vert"]);
}

/// The macros of each of a generator's variants. Its loops have holes and exceptions, and some names are outside them.
fn generated() -> BTreeMap<String, BTreeMap<String, String>> {
    let mut variants = BTreeMap::new();
    for format in ["q4_0", "q4_1", "q5_0", "q5_k", "q8_0", "iq2_xs", "f16"] {
        for (output, scalar) in [("f16", "float16_t"), ("f32", "float")] {
            for mode in ["", "_fast", "_fast_wide"] {
                let step = if format == "q5_k" && mode.is_empty() {
                    "010"
                } else {
                    "4"
                };
                let mut macros = vec![
                    (format!("DATA_{}", format.to_uppercase()), "1"),
                    ("OUT".into(), scalar),
                    ("STEP".into(), step),
                    ("GAIN".into(), "2.50"),
                ];
                macros.extend(
                    mode.contains("fast")
                        .then(|| ("FAST".into(), "\"a, b\" else 'c'")),
                );
                macros.extend(
                    mode.contains("wide")
                        .then(|| ("TWICE(x)".into(), "(x * 2)")),
                );
                let macros = macros
                    .into_iter()
                    .map(|(name, value)| (name, value.to_owned()));
                variants.insert(format!("mm_{format}_{output}{mode}"), macros.collect());
            }
        }
    }
    variants.remove("mm_f16_f32_fast");
    variants.insert("mm".into(), [("DATA_Q4_0".into(), "2".into())].into());
    variants
}

fn import_generated(variants: &BTreeMap<String, BTreeMap<String, String>>) -> Project {
    let project = Project::with(&[("k.comp", &shader_with("", ""))]);
    let record = |(name, macros): (&String, &BTreeMap<String, String>)| {
        let mut words =
            Vec::from_iter(["glslc", "k.comp", "-o", &format!("{name}.spv")].map(String::from));
        words.extend(
            macros
                .iter()
                .map(|(name, value)| format!("-D{name}={value}")),
        );
        words.extend((!name.contains("iq2")).then(|| "-O".into()));
        json!({"directory": ".", "arguments": words})
    };
    project.write(
        "db.json",
        json!(Vec::from_iter(variants.iter().map(record))).to_string(),
    );
    project.spvkiln("import db.json -o k.yaml").succeeds();
    project
}

fn expanded_macros(project: &Project) -> BTreeMap<String, BTreeMap<String, String>> {
    project.spvkiln("expand k.comp k.yaml -o text").succeeds();
    let macros = |text: &[u8]| {
        let text = String::from_utf8_lossy(text);
        let pairs = text
            .lines()
            .filter_map(|line| line.strip_prefix("#define ")?.split_once(' '));
        BTreeMap::from_iter(pairs.map(|(name, value)| (name.to_owned(), value.to_owned())))
    };
    let files = project.files("text");
    let variants = files
        .iter()
        .filter_map(|(name, text)| Some((name.strip_suffix(".glsl")?.to_owned(), macros(text))));
    variants.collect()
}

#[test]
fn a_generators_loops_become_axes_that_give_exactly_its_variants() {
    let variants = generated();
    let project = import_generated(&variants);
    let text = project.read("k.yaml");
    assert!(
        text.contains("generate_variant_forall") && text.lines().count() < variants.len(),
        "{text}"
    );
    assert_eq!(expanded_macros(&project), variants, "{text}");

    project
        .spvkiln("build k.comp k.yaml -o out --deny-warnings --registry cpp --registry rust")
        .succeeds();
    project
        .shell("c++ -std=c++17 -fsyntax-only -xc++ out/shaders.hpp")
        .succeeds();
    assert_eq!(project.variant("mm_iq2_xs_f16")["optimization"], "none");
    assert_ne!(project.variant("mm_q4_0_f16")["optimization"], "none");
}

#[test]
fn a_new_type_is_one_word_in_an_imported_file() {
    let mut variants = generated();
    variants.retain(|name, _| name != "mm" && !name.starts_with("mm_f16"));
    let project = import_generated(&variants);
    assert_eq!(project.read("k.yaml").matches("q8_0").count(), 1);
    project.edit("k.yaml", "q8_0", "q8_0, q9_z");
    let expanded = expanded_macros(&project);
    assert_eq!(expanded.len(), variants.len() + 6);
    let names = Vec::from_iter(expanded["mm_q9_z_f32_fast"].keys());
    assert_eq!(names, ["DATA_Q9_Z", "FAST", "GAIN", "OUT", "STEP"]);
}
