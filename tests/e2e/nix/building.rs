//! `buildShaders` and `verifyShaders` with ready programs, in a sandbox that holds nothing else.

use std::os::unix::fs::symlink;

use serde_json::Value;

use super::consumer::Consumer;
use super::snippet;
use crate::project::{assert_same_files, files_in, run, shader, shader_with, tool};

const SHADERS: &str = r#"shaders = buildShaders { name = "shaders"; src = ./shaders; };"#;

/// A consumer with the template's shaders in `flake/shaders`.
pub fn with_shaders(packages: &str) -> Consumer {
    let consumer = Consumer::new();
    consumer
        .project
        .copy("examples/nix/shaders", "flake/shaders");
    consumer.define(&format!("{SHADERS} {packages}"));
    consumer
}

/// Nix's output must be what the command line writes with `arguments`.
#[track_caller]
pub fn assert_like_command_line(consumer: &Consumer, package: &str, arguments: &str) {
    let built = files_in(&consumer.build(&format!(".#{package}")));
    consumer
        .project
        .spvkiln(&format!("build {arguments} -o out-{package}"))
        .succeeds();
    assert_same_files(&built, &consumer.project.files(&format!("out-{package}")));
}

#[test]
fn a_sandboxed_build_equals_the_command_line_and_a_rebuild_agrees() {
    let consumer = with_shaders("part = builtins.head shaders.parts;");
    assert_like_command_line(&consumer, "shaders", "flake/shaders");
    consumer
        .nix("build --no-link --rebuild --cores 1 .#shaders .#part")
        .succeeds()
        .says("shaders-scale.glsl.drv'")
        .says("4 cached, 0 compiled");
}

#[test]
fn the_sandbox_hides_the_host() {
    let consumer = with_shaders(
        r#"host = derivation { name = "host"; inherit (shaders) system; builder = "/usr/bin/env"; };"#,
    );
    consumer
        .nix("build --no-link .#host")
        .exits(1)
        .says("'/usr/bin/env': No such file or directory");
}

#[test]
fn only_an_edit_to_a_source_changes_the_derivation() {
    let consumer = with_shaders(r#"all = buildShaders { name = "all"; src = ./.; };"#);
    let before = consumer.derivation(".#all");
    for unrelated in [
        "README.md",
        "new/folder/main.cpp",
        ".github/ci.yml",
        "shaders/scale.glsl~",
        "shaders/scale.test.yaml",
    ] {
        consumer
            .project
            .write(&format!("flake/{unrelated}"), "edited");
    }
    symlink("/nowhere", consumer.project.path("flake/result")).unwrap();
    assert_eq!(consumer.derivation(".#all"), before);

    let mut seen = vec![before];
    for source in [
        "shaders/scale.glsl",
        "shaders/scale.yaml",
        "new/a.glslh",
        "SKY.VERT",
        "b.glsl.tera",
    ] {
        consumer.project.write(&format!("flake/{source}"), "edited");
        let after = consumer.derivation(".#all");
        assert!(!seen.contains(&after), "{source} is not an input");
        seen.push(after);
    }
}

#[test]
fn every_option_reaches_the_compiler() {
    let consumer = with_shaders("");
    let project = &consumer.project;
    let includes = "#include \"../common/gain.glslh\"\n#include \"bias.def\"\n";
    let body =
        "${PRECISION} float x = float(u16vec2(${twice(int(TILE))}).x); t_out[0] = x * GAIN + BIAS;";
    project.write("flake/shaders/gain.glsl", shader_with(includes, body));
    let half = "gain:\n  parameter_names_with_default_values: {DTYPE: half}\n  shader_variants: [{NAME: gain}]\n";
    project.write("flake/shaders/gain.yaml", half);
    project.write("flake/common/gain.glslh", "#define GAIN 3.0\n");
    project.write("flake/tables/bias.def", "#define BIAS 0.5\n");
    project.write("flake/helpers.py", "def twice(n):\n    return 2 * n\n");
    project.write(
        "flake/first.glslh",
        "#if LEVEL != 3\n#error no level\n#endif\n",
    );
    project.write("flake/required.txt", "gain\n");
    project.write(
        "flake/names.txt.tera",
        "{% for variant in variants %}{{ variant.name }}\n{% endfor %}",
    );
    consumer.define(&format!(
        r#"{} rest = buildShaders {{
             name = "rest"; src = [ ./shaders/gain.glsl ./shaders/gain.yaml ];
             headers = [ ./common/gain.glslh ./tables/bias.def ]; preludes = [ ./helpers.py ]; env.TILE = "2";
             debug = true; autoUseMediump = true; replaceU16vecn = true; compileTimeout = 90;
             defines.LEVEL = 3; forceIncludes = [ ./first.glslh ]; denyWarnings = true;
             registry = "c"; dataFiles = 2; strictIncludes = true; registryTemplates = [ ./names.txt.tera ];
           }};"#,
        snippet("optimization =")
    ));
    let shared = "--header flake/tables/bias.def --prelude flake/helpers.py --replace-u16vecn";
    let first = "flake/shaders -I flake/common --env TILE=8 -O size --target-env vulkan1.2 \
                 --registry c --name kernels --storage embed";
    assert_like_command_line(&consumer, "kernels", &format!("{first} {shared}"));
    let second = "flake/shaders/gain.glsl flake/shaders/gain.yaml --header flake/common/gain.glslh --env TILE=2 \
                  -D LEVEL=3 --force-include flake/first.glslh \
                  -g --auto-use-mediump --registry c --data-files 2 --registry-template flake/names.txt.tera";
    assert_like_command_line(&consumer, "rest", &format!("{second} {shared}"));

    project.write("flake/required.txt", "absent\n");
    consumer
        .nix("build --no-link .#kernels")
        .fails_with(&["absent", "required.txt"]);
}

#[test]
fn the_library_has_every_flag_of_build_that_means_something_in_a_sandbox() {
    let not_for_nix = [
        "cache",
        "cache-size",
        "depfile",
        "depfile-target",
        "explain",
        "filter",
        "help",
        "jobs",
        "message-format",
        "slowest",
        "trace",
        "watch",
    ];
    let library = include_str!("../../../nix/buildShaders.nix");
    let help = crate::project::Project::new()
        .spvkiln("build -h")
        .succeeds()
        .stdout;
    let lines = help
        .lines()
        .map(str::trim)
        .filter(|line| line.starts_with('-'));
    let flags: Vec<&str> = lines
        .filter_map(|line| line.split("--").nth(1)?.split([' ', '[']).next())
        .collect();
    assert!(flags.contains(&"optimize"), "{help}");
    // A key of `plain` stands for the flag of the same name.
    let (_, plain) = library.split_once("plain = with types; {").unwrap();
    let (plain, _) = plain.split_once("};").unwrap();
    let plain = plain.to_lowercase();
    let is_passed = |flag: &str| {
        library.contains(&format!("\"--{flag}\""))
            || plain.contains(&format!(" {} = ", flag.replace('-', "")))
    };
    let missing = flags
        .iter()
        .filter(|flag| !not_for_nix.contains(flag) && !is_passed(flag));
    assert_eq!(missing.collect::<Vec<_>>(), [&""; 0]);
}

#[test]
fn sources_that_a_derivation_makes_need_no_import_from_derivation() {
    let consumer = with_shaders(
        r#"again = buildShaders {
             name = "again"; src = [ "${shaders}/spv/scale_int.spv" ]; require = builtins.toFile "names" "scale_int";
           };"#,
    );
    let modules: Vec<String> = files_in(&consumer.build(".#again").join("spv"))
        .into_keys()
        .collect();
    assert_eq!(modules, ["scale_int.spv"]);
}

#[test]
fn mistakes_are_reported_with_their_place() {
    let consumer = with_shaders(
        r#"absent = buildShaders { name = "a"; src = ./absent; };
           text = buildShaders { name = "a"; src = "shaders"; };
           registry = buildRegistry { name = "a"; inherit shaders; };
           test = testShaders { inherit shaders; };"#,
    );
    consumer
        .project
        .write("flake/shaders/broken.glsl", shader("t_out[0] = sacle;"));
    for (package, message) in [
        ("shaders", "broken.glsl:5:12"),
        ("absent", "/absent does not exist"),
        ("text", "write a path, such as ./shaders"),
        ("registry", "pass `pkgs` to mkLib"),
        ("test", "without `lavapipe`, pass `pkgs`"),
    ] {
        consumer
            .nix(&format!("build --no-link .#{package}"))
            .fails_with(&[message]);
    }
}

#[test]
fn a_linked_folder_is_never_dropped_in_silence() {
    let consumer = with_shaders(
        r#"linked = buildShaders { name = "linked"; src = ./shaders; includes = [ ./shared ]; };"#,
    );
    consumer
        .project
        .write("flake/shared/clear.glsl", shader("t_out[0] = 0.0;"));
    symlink("../shared", consumer.project.path("flake/shaders/more")).unwrap();
    consumer
        .nix("build --no-link .#shaders")
        .fails_with(&["more leads outside the declared sources"]);
    assert!(consumer.build(".#linked").join("spv/clear.spv").exists());
}

#[test]
fn a_profile_refuses_a_misfit_or_leaves_it_out() {
    let consumer = with_shaders(&format!(
        r#"{} baseline = buildShaders {{ name = "baseline"; src = ./shaders; profile = "vulkan1.1"; }};"#,
        snippet("profile =")
    ));
    let profiles = serde_json::json!({
        "capabilities": {"plain": {}, "doubles": {"features": {"VkPhysicalDeviceFeatures": {"shaderFloat64": true}}}},
        "profiles": {
            "desktop": {"api-version": "1.3.0", "capabilities": ["doubles"]},
            "phone": {"api-version": "1.1.0", "capabilities": ["plain"]},
        },
    });
    consumer
        .project
        .write("flake/devices.json", profiles.to_string());
    consumer.project.write(
        "flake/shaders/wide.glsl",
        shader("t_out[0] = float(sqrt(double(t_out[1])));"),
    );
    consumer.nix("build --no-link .#baseline").fails_with(&[
        "wide",
        "shaderFloat64",
        "`leaveOutMisfits = true`",
    ]);
    assert_like_command_line(
        &consumer,
        "phone",
        "flake/shaders --profile flake/devices.json#phone --leave-out-misfits",
    );
    assert_eq!(
        consumer.project.json("out-phone/manifest.json")["left_out"][0]["name"],
        "wide"
    );
}

#[test]
fn an_external_compiler_is_a_declared_input() {
    let consumer = with_shaders(&snippet("compilers.glslc"));
    let project = &consumer.project;
    // A real glslc that needs nothing outside its folder: its libraries, and a static program to start it.
    let launcher = r#"#include <stdio.h>
        #include <unistd.h>
        int main(int count, char **given) {
          char lib[999], linker[999], glslc[999], *all[99] = {linker, "--library-path", lib, glslc};
          sprintf(lib, "%s-files", given[0]), sprintf(linker, "%s-files/ld.so", given[0]);
          sprintf(glslc, "%s-files/glslc", given[0]);
          for (int i = 1; i < count; i++) all[3 + i] = given[i];
          return execv(linker, all);
        }"#;
    project.write("launcher.c", launcher);
    let glslc = tool("vulkan/bin/glslc");
    project.write(
        "flake/tools/bin/glslc-files/glslc",
        std::fs::read(&glslc).unwrap(),
    );
    let libraries = run(project.command("ldd").arg(&glslc)).succeeds().stdout;
    for library in libraries
        .split_whitespace()
        .filter(|word| word.starts_with('/'))
    {
        let name = library
            .rsplit('/')
            .next()
            .filter(|name| !name.starts_with("ld-"))
            .unwrap_or("ld.so");
        std::fs::copy(
            library,
            project.path("flake/tools/bin/glslc-files").join(name),
        )
        .unwrap();
    }
    run(project
        .command("gcc")
        .args(["-static", "launcher.c", "-o", "flake/tools/bin/glslc"]))
    .succeeds();

    assert_like_command_line(
        &consumer,
        "newer",
        "flake/shaders --compiler glslc=flake/tools/bin/glslc --env COMPILER=glslc",
    );
    let manifest: Value = project.json("out-newer/manifest.json");
    assert_eq!(manifest["variants"][0]["options"]["compiler"], "glslc");

    let before = consumer.derivation(".#newer");
    project.write("flake/tools/bin/glslc-files/glslc", "another release");
    assert_ne!(consumer.derivation(".#newer"), before);
}

#[test]
fn a_lock_check_passes_until_a_module_changes() {
    let consumer = with_shaders(&snippet("verifyShaders"));
    let project = &consumer.project;
    project.spvkiln("build flake/shaders -o out").succeeds();
    project
        .spvkiln("verify out --lock flake/shaders.lock --update")
        .succeeds();
    consumer.build(".#locked");
    let source = project.read("flake/shaders/scale.glsl");
    project.write("flake/shaders/scale.glsl", source.replace("max(", "min("));
    consumer
        .nix("build --no-link .#locked")
        .fails_with(&["changed rectify_int: source scale.glsl changed"]);
}

#[test]
fn the_library_works_without_flakes() {
    let consumer = with_shaders("");
    consumer
        .project
        .write("flake/default.nix", snippet("import ../spvkiln"));
    let built = run(consumer.command("nix-build").arg("--no-out-link")).succeeds();
    assert_same_files(
        &files_in(built.stdout.trim().as_ref()),
        &files_in(&consumer.build(".#shaders")),
    );
}

#[test]
fn a_flake_can_be_its_own_source_in_a_store_under_another_root() {
    let consumer = with_shaders(r#"own = buildShaders { name = "own"; src = inputs.self; };"#);
    let store = consumer.project.path("root");
    consumer
        .nix(&format!(
            "build --no-link --store {} .#own .#shaders",
            store.display()
        ))
        .succeeds()
        .says("own> built 4");
}

#[test]
fn folders_may_be_absolute_strings_with_nothing_in_common() {
    let consumer = with_shaders("");
    let project = &consumer.project;
    project.write("caf\u{e9} noir/a.glsl", shader(""));
    let expression = format!(
        r#"((import ../spvkiln {{ }}).lib.mkLib {{ system = builtins.currentSystem; spvkiln = "{}"; }})
           .buildShaders {{ name = "far"; src = "{}/"; headers = [ /usr/include/stdc-predef.h ]; }}"#,
        project.path("programs").display(),
        project.path("caf\u{e9} noir").display(),
    );
    project.write("flake/default.nix", expression);
    assert!(
        consumer
            .build("--file default.nix")
            .join("spv/a.spv")
            .exists()
    );
}

#[test]
fn a_variant_file_counts_however_it_is_written() {
    let consumer = Consumer::new();
    let body = "#ifndef GAIN\n#define GAIN 1\n#endif\nlayout(binding = 0) buffer Out { int v; };\nvoid main() { v = GAIN; }\n";
    consumer.project.write("flake/shaders/gain.comp", body);
    consumer.define(r#"shaders = buildShaders { name = "shaders"; src = ./shaders; std = 450; };"#);
    for text in [
        "{\n  \"gain\": {\n    \"defines\": {\"GAIN\": 7}\n  }\n}\n",
        "  gain:\n    defines: {GAIN: 8}\n",
        "? gain\n: {? defines : {GAIN: 9}}\n",
        "{\"g\\u0061in\": {\"d\\u0065fines\": {\"GAIN\": 10}}}",
    ] {
        consumer.project.write("flake/shaders/settings.yaml", text);
        assert_like_command_line(&consumer, "shaders", "flake/shaders --std 450");
        assert!(
            consumer
                .project
                .read("out-shaders/manifest.json")
                .contains("GAIN")
        );
    }
    consumer
        .project
        .write("flake/shaders/settings.yaml", "gian: {defines: {GAIN: 7}}");
    assert_ne!(
        consumer
            .nix("build --no-link .#shaders")
            .says("did you mean `gain`?")
            .status,
        Some(0)
    );
}
