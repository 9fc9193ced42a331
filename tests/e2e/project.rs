//! A temporary project to run the programs in, and the tools that `scripts/setup --tests` installs.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

pub const SPVKILN: &str = env!("CARGO_BIN_EXE_spvkiln");

/// A path in this checkout.
pub fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A file that the setup script installed, such as "vulkan/bin/glslc". A test fails without it.
pub fn tool(path: &str) -> PathBuf {
    let tool = checkout(".tools")
        .canonicalize()
        .unwrap_or_default()
        .join(path);
    assert!(
        tool.exists(),
        ".tools/{path} is missing: run scripts/setup --tests"
    );
    tool
}

/// The file that names lavapipe to the Vulkan loader, for `VK_DRIVER_FILES`.
pub fn lavapipe_driver() -> PathBuf {
    tool(&format!(
        "vulkan/share/vulkan/icd.d/lvp_icd.{}.json",
        std::env::consts::ARCH
    ))
}

/// A compute shader with one buffer of floats, `t_out`. The body starts on line 5.
pub fn shader(body: &str) -> String {
    shader_with("", body)
}

/// The same, with `declarations` (whole lines) from line 4.
pub fn shader_with(declarations: &str, body: &str) -> String {
    format!(
        "#version 450\nlayout(local_size_x = 4) in;\n\
         layout(set = 0, binding = 0) buffer Out {{ float t_out[]; }};\n{declarations}void main() {{\n{body}\n}}\n"
    )
}

/// Every file under `folder`, by its relative path.
pub fn files_in(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in
        fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()))
    {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_string_lossy().into_owned();
        if path.is_dir() {
            files.extend(
                files_in(&path)
                    .into_iter()
                    .map(|(inner, bytes)| (format!("{name}/{inner}"), bytes)),
            );
        } else {
            files.insert(name, fs::read(&path).unwrap());
        }
    }
    files
}

/// Fails with the names of the files that differ, rather than with their bytes.
#[track_caller]
pub fn assert_same_files(a: &BTreeMap<String, Vec<u8>>, b: &BTreeMap<String, Vec<u8>>) {
    let differing: Vec<&String> = a
        .keys()
        .chain(b.keys())
        .filter(|name| a.get(*name) != b.get(*name))
        .collect();
    assert!(
        !a.is_empty() && differing.is_empty(),
        "these files differ: {differing:?}"
    );
}

pub struct Project {
    folder: tempfile::TempDir,
}

impl Project {
    pub fn new() -> Self {
        Self {
            folder: tempfile::tempdir().unwrap(),
        }
    }

    pub fn with(files: &[(&str, &str)]) -> Self {
        let project = Self::new();
        files
            .iter()
            .for_each(|(path, contents)| project.write(path, contents));
        project
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), contents).unwrap();
    }

    /// Writes a shell script that can be run.
    pub fn script(&self, path: &str, body: &str) {
        self.write(".script", format!("#!/bin/sh\n{body}\n"));
        // Copied by another process, so that no thread of this one holds the program open while it starts.
        run(self.command("install").args(["-D", ".script", path])).succeeds();
    }

    /// Copies the crate `examples/NAME` to `to`, and gives the command that runs Cargo there.
    pub fn cargo_example(&self, name: &str, to: &str) -> impl Fn(&[&str]) -> Run + use<'_> {
        let example = checkout("examples").join(name);
        for file in ["Cargo.toml", "build.rs"] {
            let text = fs::read_to_string(example.join(file)).unwrap();
            self.write(
                &format!("{to}/{file}"),
                text.replace("\"../..\"", &format!("{:?}", checkout(""))),
            );
        }
        self.copy(&format!("examples/{name}/src"), &format!("{to}/src"));
        let folder = self.path(to);
        move |arguments| {
            let mut cargo = self.command(env!("CARGO"));
            cargo
                .current_dir(&folder)
                .env("SPVKILN", SPVKILN)
                .env("CARGO_TARGET_DIR", folder.join("target"));
            cargo
                .env("CARGO_NET_OFFLINE", "true")
                .env("VK_DRIVER_FILES", lavapipe_driver())
                .env("LD_LIBRARY_PATH", self.loader_folder());
            run(cargo.args(arguments))
        }
    }

    /// A folder with the Vulkan loader alone, so that the other libraries beside it reach no program.
    fn loader_folder(&self) -> PathBuf {
        let loader = tool("vulkan/lib/libvulkan.so.1");
        self.shell(&format!("mkdir -p .loader; ln -sf {loader:?} .loader/"))
            .succeeds();
        self.path(".loader")
    }

    /// Copies a folder of this checkout to `to`.
    pub fn copy(&self, from: &str, to: &str) {
        for (name, bytes) in files_in(&checkout(from)) {
            self.write(&format!("{to}/{name}"), bytes);
        }
    }

    /// Copies the Bazel example's headers to `common`, with the one that Bazel generates.
    pub fn copy_bazel_example_headers(&self) {
        self.copy("examples/bazel/common", "common");
        self.write("common/tuning.glslh", "#define WORKGROUP_SIZE 64\n");
    }

    /// Makes a lavapipe folder in the project.
    pub fn add_lavapipe(&self) -> PathBuf {
        run(self.command(checkout("scripts/lavapipe")).arg("lavapipe")).succeeds();
        self.path("lavapipe")
    }

    pub fn bytes(&self, path: &str) -> Vec<u8> {
        fs::read(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn read(&self, path: &str) -> String {
        String::from_utf8(self.bytes(path)).unwrap()
    }

    #[track_caller]
    pub fn edit(&self, path: &str, from: &str, to: &str) {
        let text = self.read(path);
        assert!(text.contains(from), "{path} does not hold `{from}`");
        self.write(path, text.replace(from, to));
    }

    pub fn json(&self, path: &str) -> Value {
        serde_json::from_str(&self.read(path)).unwrap()
    }

    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        files_in(&self.path(folder))
    }

    /// The entry for `name` in `out/manifest.json`.
    pub fn variant(&self, name: &str) -> Value {
        let manifest = self.json("out/manifest.json");
        let found = manifest["variants"]
            .as_array()
            .unwrap()
            .iter()
            .find(|variant| variant["name"] == name);
        found.unwrap_or_else(|| panic!("no variant {name}")).clone()
    }

    /// The names of the variants in `out/manifest.json`.
    pub fn variant_names(&self) -> Vec<String> {
        let manifest = self.json("out/manifest.json");
        let name = |variant: &Value| variant["name"].as_str().unwrap().to_owned();
        manifest["variants"]
            .as_array()
            .unwrap()
            .iter()
            .map(name)
            .collect()
    }

    /// Any program, run in the project, with a cache of the project's own and no driver but the setup script's.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.folder.path())
            .env("XDG_CACHE_HOME", self.path(".cache"));
        command.env("SPVKILN_TOOLS", checkout(".tools"));
        for name in ["VK_DRIVER_FILES", "VK_ICD_FILENAMES", "SPVKILN_LAVAPIPE"] {
            command.env_remove(name);
        }
        command
    }

    /// Runs a shell script up to its first failure, with `spvkiln` on the path.
    pub fn shell(&self, script: &str) -> Run {
        let path = format!(
            "{}:{}",
            Path::new(SPVKILN).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        run(self.command("sh").args(["-ec", script]).env("PATH", path))
    }

    /// Runs `spvkiln` with these arguments, split at spaces.
    pub fn spvkiln(&self, arguments: &str) -> Run {
        run(self.command(SPVKILN).args(arguments.split_whitespace()))
    }
}

pub fn run(command: &mut Command) -> Run {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    Run {
        status: output.status.code(),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(
            self.status,
            Some(status),
            "stdout:\n{}\nstderr:\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.exits(0)
    }

    /// Asserts exit status 1, and that the output holds each of `texts`.
    #[track_caller]
    pub fn fails_with(self, texts: &[&str]) -> Self {
        texts.iter().fold(self.exits(1), |run, text| run.says(text))
    }

    /// Asserts that standard output or standard error holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let all = format!("{}{}", self.stdout, self.stderr);
        assert!(all.contains(text), "expected `{text}` in:\n{all}");
        self
    }
}

/// The folder with both programs as they are released, `spvkiln` linked statically.
pub fn dist() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"))
        .with_file_name("dist")
        .join("bin");
    assert!(
        folder.join("spvkiln").exists(),
        "{} is missing: run scripts/build",
        folder.display()
    );
    folder
}
