//! The two promises: what was written against a release keeps working, and what it stored opens whole.

#[path = "../released/7a875cf/builder.rs"]
mod generator;

use serde_json::Value;

use crate::project::{Project, assert_same_files};

const VARIANTS: [&str; 3] = ["gain_float", "gain_whole", "invert_float"];

const RELEASES: [&str; 2] = ["7a875cf", "959ad52"];

fn of_release(commit: &str) -> Project {
    let project = Project::new();
    project.copy(&format!("tests/released/{commit}"), ".");
    project
}

fn released() -> Project {
    of_release(RELEASES[0])
}

#[test]
fn every_flag_is_still_there_and_takes_a_value_if_it_did() {
    let project = Project::new();
    let flags = RELEASES.map(|commit| of_release(commit).read("flags.txt"));
    let lines = std::collections::BTreeSet::from_iter(flags.iter().flat_map(|flags| flags.lines()));
    assert!(lines.len() > 200);
    for line in lines {
        let words: Vec<&str> = line.split(' ').collect();
        let help = project
            .spvkiln(&format!("{} -h", words[0]))
            .succeeds()
            .stdout;
        let usages = help
            .lines()
            .filter_map(|row| row.trim_start().split("  ").next());
        let mut usages = usages.filter(|usage| {
            usage.starts_with('-') && usage.split([' ', ',']).any(|word| word == words[1])
        });
        assert_eq!(
            usages.next().map(|usage| usage.contains('<')),
            Some(words.len() == 3),
            "{line}"
        );
    }
}

#[test]
fn a_stored_build_opens_whole() {
    opens_whole(&released(), "3 modules match", "VP_small");
    opens_whole(&of_release(RELEASES[1]), "4 modules match", "llvmpipe");
}

fn opens_whole(project: &Project, modules: &str, profile: &str) {
    project
        .spvkiln("verify build --lock shaders.lock")
        .succeeds()
        .says(modules);
    project
        .spvkiln("inspect build --profile profile.json")
        .succeeds()
        .says(profile);
    project.write("copy.json.tera", "{{ manifest | json }}");
    project
        .spvkiln("registry build -o copy --registry-template copy.json.tera")
        .succeeds();
    assert_eq!(
        project.json("copy/copy.json"),
        project.json("build/manifest.json")
    );

    let lock = project.read("shaders.lock");
    project
        .spvkiln("verify build --lock shaders.lock --update")
        .succeeds();
    assert_eq!(project.read("shaders.lock"), lock);
}

#[test]
fn stored_sources_and_a_stored_profile_describe_the_same_variants() {
    let project = released();
    project
        .spvkiln("build shaders -o out -O performance --profile profile.json --deny-warnings")
        .succeeds();
    let (old, new) = (
        project.json("build/manifest.json"),
        project.json("out/manifest.json"),
    );
    assert_eq!(old["templates"], new["templates"]);
    for (name, old) in VARIANTS.iter().zip(old["variants"].as_array().unwrap()) {
        // The profile's digest covers what is made of the file, and its extension is now known to bring a feature.
        let mut old = old.clone();
        old["options"]["profile"] = project.variant(name)["options"]["profile"].clone();
        // A newer compiler may give other bytes.
        let fields = old
            .as_object()
            .unwrap()
            .iter()
            .filter(|(field, _)| !["sha256", "size"].contains(&field.as_str()));
        fields.for_each(|(field, value): (_, &Value)| {
            assert_eq!(&project.variant(name)[field], value, "{field}")
        });
    }
    project
        .spvkiln("test out --against build")
        .succeeds()
        .says("0 different");

    project
        .spvkiln("build shaders -o build -O performance --profile profile.json")
        .succeeds();
    assert_same_files(&project.files("out"), &project.files("build"));
}

#[test]
fn stored_cases_pass_on_the_stored_build_and_on_a_new_one() {
    let project = released();
    project.spvkiln("build shaders -o out").succeeds();
    for build in ["build", "out"] {
        project
            .spvkiln(&format!("test {build} --cases gain.test.yaml"))
            .succeeds()
            .says("3 checked by a case");
    }
}

#[test]
fn a_stored_lock_file_names_the_toolchain_when_bytes_change() {
    let project = released();
    project
        .spvkiln("build shaders -o out -O performance --profile profile.json")
        .succeeds();
    // These small shaders may well keep their bytes, so one digest is made to differ.
    let digest = project.json("shaders.lock")["variants"]["gain_float"]["sha256"]
        .as_str()
        .unwrap()
        .to_owned();
    project.write(
        "shaders.lock",
        project
            .read("shaders.lock")
            .replace(&digest, &"0".repeat(64)),
    );
    let cause = "toolchain glslang was \"15.3.0\", is \"16.6.0\"; toolchain patches was not set";
    project
        .spvkiln("verify out --lock shaders.lock")
        .fails_with(&[
            "changed gain_float: ",
            cause,
            "in 1 variant",
            "another toolchain",
            "--update",
        ]);
    project
        .shell("spvkiln verify out --lock shaders.lock --update; spvkiln verify out --lock shaders.lock")
        .succeeds();
}

#[test]
fn callers_of_the_registries_compile_and_run() {
    let project = released();
    for (command, storage) in [("registry build", "array"), ("build shaders", "embed")] {
        project
            .spvkiln(&format!(
                "{command} -o out --registry cpp --registry rust --storage {storage}"
            ))
            .succeeds();
        for compile in [
            "cc -std=c99 -Wall -Werror -Iout caller.c out/shaders*.c",
            "c++ -std=c++17 -Wall -Werror -Iout -x c++ caller.cpp out/shaders*.c",
            "rustc --edition 2021 -D warnings caller.rs",
        ] {
            assert_eq!(
                project
                    .shell(&format!("{compile} -o caller; ./caller"))
                    .succeeds()
                    .stdout,
                "3 gain_whole t_in\n"
            );
        }
    }
}

#[test]
fn a_caller_of_the_library_compiles_and_runs() {
    let (project, module) = (Project::new(), generator::kernel().unwrap());
    assert_eq!(module.words().len() * 4, module.to_bytes().len());
    project.write("kernel.spv", module.to_bytes());
    project.spvkiln("build kernel.spv -o out").succeeds();
    assert_eq!(
        project.variant("kernel")["bindings"]
            .as_array()
            .unwrap()
            .len(),
        5
    );

    let refusal = generator::refusal().unwrap();
    assert!(
        refusal.message().contains("shaderFloat64")
            && refusal.location().file().ends_with("builder.rs")
    );
    assert_eq!(
        generator::names(),
        "i8 (i16, Some(3), 16, false, true, true) 8 62"
    );
    assert!((generator::BUILD_SCRIPT)("shaders", ["no such folder"]).is_err());
}

#[test]
fn programs_computed_parameters_and_layouts_of_the_second_release_keep_working() {
    let project = of_release(RELEASES[1]);
    let arguments = project.read("arguments.txt");
    project
        .spvkiln(&format!(
            "build {arguments} -o out -O performance --deny-warnings --registry cpp --registry rust"
        ))
        .succeeds();
    let [old, new] =
        ["build", "out"].map(|folder| project.json(&format!("{folder}/manifest.json")));
    assert_eq!(old["programs"], new["programs"]);
    for old in old["variants"].as_array().unwrap() {
        let new = project.variant(old["name"].as_str().unwrap());
        for (field, value) in old.as_object().unwrap() {
            assert!(
                ["sha256", "size"].contains(&field.as_str()) || new[field] == *value,
                "{field}"
            );
        }
    }
    for build in ["build", "out"] {
        project
            .spvkiln(&format!("test {build} --cases tile.test.yaml"))
            .succeeds()
            .says("5 passed");
    }
    project
        .spvkiln("test out --against build")
        .succeeds()
        .says("0 different");
    for compile in [
        "c++ -std=c++17 -Wall -Werror -Iout -x c++ caller.cpp out/shaders*.c",
        "rustc --edition 2021 -D warnings caller.rs",
    ] {
        assert_eq!(
            project
                .shell(&format!("{compile} -o caller; ./caller"))
                .succeeds()
                .stdout,
            "8 64 1 2\n"
        );
    }
}
