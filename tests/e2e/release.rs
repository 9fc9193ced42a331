//! The release archive and the published crate.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::project::{Project, assert_same_files, checkout, dist, run, tool};
use crate::record::with_vulkan;

/// The files that `cargo package` takes from the checkout.
pub fn published_files() -> BTreeSet<String> {
    let mut cargo = std::process::Command::new(env!("CARGO"));
    cargo.current_dir(checkout("")).args([
        "package",
        "--list",
        "--allow-dirty",
        "--locked",
        "--offline",
    ]);
    run(&mut cargo)
        .succeeds()
        .stdout
        .lines()
        .map(str::to_owned)
        .collect()
}

/// Packs the programs in `programs` into `folder`, and gives the archive's path.
fn pack(project: &Project, programs: &Path, folder: &str) -> PathBuf {
    let packed = run(project
        .command(checkout("scripts/archive.py"))
        .arg(programs)
        .arg(folder))
    .succeeds();
    packed.stdout.trim().into()
}

/// Unpacks a new archive as `release/`, and gives the archive's path.
pub fn unpack(project: &Project) -> PathBuf {
    let archive = pack(project, &dist(), "archive");
    fs::create_dir(project.path("release")).unwrap();
    run(project.command("tar").arg("-xzf").arg(&archive).args([
        "-C",
        "release",
        "--strip-components=1",
    ]))
    .succeeds();
    archive
}

#[test]
fn the_crate_holds_every_file_that_the_programs_are_compiled_from_and_no_tests() {
    let published = published_files();
    for program in ["spvkiln", "spvkiln-test"] {
        let rule = fs::read_to_string(
            Path::new(crate::project::SPVKILN).with_file_name(format!("{program}.d")),
        )
        .unwrap();
        let words = rule.replace("\\ ", "\0");
        let root = checkout("").canonicalize().unwrap();
        let inputs = words
            .split_whitespace()
            .skip(1)
            .filter_map(|word| fs::canonicalize(word.replace('\0', " ")).ok());
        let inputs: BTreeSet<String> = inputs
            .filter_map(|path| Some(path.strip_prefix(&root).ok()?.to_str()?.to_owned()))
            .collect();
        assert!(inputs.contains("src/lib.rs"), "{rule}");
        // The build script names whole folders.
        let is_published = |input: &String| {
            published
                .iter()
                .any(|file| Path::new(file).starts_with(input))
        };
        let missing = Vec::from_iter(inputs.iter().filter(|input| !is_published(input)));
        assert_eq!(missing, [""; 0]);
    }
    assert!(
        !published
            .iter()
            .any(|file| file.starts_with("tests/") || file.starts_with(".cargo/"))
    );
}

#[test]
fn the_archive_and_the_wheel_are_whole_and_reproducible_and_build_and_test_the_example() {
    let project = Project::new();
    let archive = unpack(&project);
    let name = archive.file_name().unwrap().to_str().unwrap();
    assert!(
        name.starts_with(concat!("spvkiln-", env!("CARGO_PKG_VERSION"), "-"))
            && name.ends_with(".tar.gz")
    );

    let check = |folder: &str, list: &str| {
        run(project
            .command("sha256sum")
            .current_dir(project.path(folder))
            .args(["--check", list]))
        .succeeds()
    };
    check("archive", &format!("{name}.sha256"));
    let files = project.files("release");
    assert_eq!(
        check("release", "SHA256SUMS").stdout.lines().count(),
        files.len() - 1
    );
    for part in [
        "licenses/spvkiln/LICENSE",
        "glslang/LICENSE.txt",
        "spirv-tools/LICENSE",
        "mimalloc/LICENSE",
        "zstd/LICENSE",
        "glibc/LGPL-2.1",
        "licenses/spvkiln/RELINKING",
        "schemas/cases.schema.json",
        "share/zsh/site-functions/_spvkiln",
        "share/fish/vendor_completions.d/spvkiln.fish",
    ] {
        assert!(
            files.keys().any(|file| file.ends_with(part)),
            "{part} is missing"
        );
    }

    // The unpacked programs have another place and another time.
    pack(&project, &project.path("release/bin"), "again");
    assert_same_files(&project.files("again"), &project.files("archive"));

    let python = tool("python/bin/python3");
    project
        .shell(&format!(
            "{python:?} -m venv venv; venv/bin/pip install --no-index archive/*.whl"
        ))
        .succeeds();
    let lavapipe = project.add_lavapipe();
    project.copy("examples/kernels", "kernels");
    project.write(
        "kernels.lock",
        fs::read(checkout("examples/kernels.lock")).unwrap(),
    );
    for arguments in [
        "build kernels -o out",
        "verify out --lock kernels.lock",
        "check kernels --filter reduce_sum_*",
        "test out --cases kernels",
    ] {
        for prefix in ["release", "venv"] {
            let mut spvkiln = project.command(project.path(prefix).join("bin/spvkiln"));
            spvkiln.env("SPVKILN_LAVAPIPE", &lavapipe);
            run(spvkiln.args(
                arguments
                    .replace(" out", &format!(" out-{prefix}"))
                    .split(' '),
            ))
            .succeeds();
        }
    }
}

/// The application is in C, so it lends the layer no C++ library.
#[test]
fn the_released_program_records_an_application() {
    let project = Project::with(&[(
        "reverse_float_64.comp",
        "#version 450\nlayout(local_size_x = 64) in;\nlayout(binding = 0) buffer Data { float values[]; };\n\
        void main() { values[gl_LocalInvocationID.x] = 1; }",
    )]);
    project.copy("examples/application", "application");
    let spvkiln = dist().join("spvkiln");
    project
        .shell(&with_vulkan(&format!(
            "cc application/reverse.c -lvulkan -o reverse\n\
             {spvkiln:?} build reverse_float_64.comp -o out\n\
             {spvkiln:?} record -o recorded --build out --check -- ./reverse 60"
        )))
        .fails_with(&["saw 1 dispatch", "error[out-of-range]"]);
}

#[test]
fn bash_completes_commands_and_flags_but_no_hidden_command() {
    let project = Project::new();
    project.write(
        "completions",
        project.spvkiln("completions bash").succeeds().stdout,
    );
    let complete = |words: &str| {
        let script = format!(
            "source completions; COMP_WORDS=(spvkiln {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))\n\
             _spvkiln spvkiln \"${{COMP_WORDS[-1]}}\" \"${{COMP_WORDS[-2]}}\"; echo \"${{COMPREPLY[@]}}\""
        );
        run(project.command("bash").args(["-c", &script]))
            .succeeds()
            .stdout
    };
    assert_eq!(complete("ver"), "verify\n");
    assert_eq!(complete("verify --up"), "--update\n");
    assert_eq!(complete("bench --rou"), "--rounds\n");
    assert_eq!(complete("nix"), "\n");
}

#[test]
fn each_command_has_a_man_page() {
    let project = Project::new();
    project.spvkiln("man-pages man").succeeds();
    assert!(
        project
            .read("man/spvkiln.1")
            .contains("spvkiln\\-verify(1)")
    );
    assert!(
        project
            .read("man/spvkiln-build.1")
            .contains("\\-\\-target\\-env")
    );
    assert!(!project.path("man/spvkiln-nix-builder.1").exists());
}

/// `scripts/setup` has Cargo plant these. The programs are built with no wrapper around rustc, as `cargo install` does.
#[test]
fn no_program_holds_the_environment_of_its_build() {
    let settings = fs::read_to_string(checkout(".cargo/config.toml")).unwrap();
    let lines = settings
        .lines()
        .filter(|line| line.starts_with("SPVKILN_PLANTED"));
    let planted = Vec::from_iter(
        lines
            .filter_map(|line| line.split('"').nth(1))
            .chain(["SPVKILN_PLANTED"]),
    );
    assert_eq!(planted.len(), 5);
    let built = Path::new(crate::project::SPVKILN).parent().unwrap();
    let holding = |value: &str, files: &str| {
        Project::new()
            .shell(&format!("grep -lF '{value}' {files} || test $? = 1"))
            .succeeds()
            .stdout
    };
    for value in planted {
        assert_ne!(
            holding(
                value,
                &format!("{built:?}/build/rustpython-vm-*/out/env_vars.rs")
            ),
            ""
        );
        for folder in [built, &dist()] {
            assert_eq!(
                holding(
                    value,
                    &format!("{folder:?}/spvkiln {folder:?}/spvkiln-test")
                ),
                "",
                "{value}"
            );
        }
    }
}

/// With the few variables of a release or a sandbox, rustc inlines the function that holds them. The library here has
/// the shape of rustpython-vm, which takes minutes to compile.
#[test]
fn the_environment_is_erased_whether_or_not_its_function_is_inlined() {
    let script = Path::new(env!("OUT_DIR")).join("hook/script");
    for inline in ["always", "never"] {
        let library = format!(
            "pub mod _sysconfigdata {{
                #[inline(never)] pub fn module_exec(set: fn(&str)) {{ build_time_vars(set); set(\"prefix\") }}
                #[inline({inline})] fn build_time_vars(set: fn(&str)) {{ set(\"a planted secret\") }}
            }}"
        );
        let main = "fn main() { std::hint::black_box(vm::_sysconfigdata::module_exec as fn(_)); }";
        let project = Project::with(&[("vm.rs", &library), ("main.rs", main)]);
        let link_and_count = "rustc --edition=2024 --extern vm=libvm.rlib main.rs
            ./main
            grep -c 'a planted secret' main || test $? = 1";
        let counts = project.shell(&format!(
            "rustc -O --crate-type=rlib vm.rs
            {link_and_count}
            {script:?} erase-environment rustc --emit=link rustpython_vm=libvm.rlib
            {link_and_count}"
        ));
        assert_eq!(counts.succeeds().stdout, "1\n0\n", "{inline}");
    }
}
