//! Runs real Bazel with no network, in a copy of this checkout's rules and example.
//!
//! Bazel's own dependencies cannot be downloaded, so stand-ins take the place of those that no test uses.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::project::{Project, Run, checkout, dist, files_in, lavapipe_driver, run, tool};

#[derive(Clone, Copy, PartialEq)]
pub enum Version {
    /// With a WORKSPACE, and C++.
    Seven,
    /// With Bzlmod. Its C++ rules are a download.
    Eight,
    /// Likewise.
    Nine,
}

const ROOT_FILES: [&str; 6] = [
    ".bazelignore",
    "BUILD.bazel",
    "Cargo.toml",
    "MODULE.bazel",
    "WORKSPACE",
    "WORKSPACE.bzlmod",
];
const UNUSED_MODULES: [&str; 6] = [
    "buildozer",
    "protobuf",
    "rules_java",
    "rules_license",
    "rules_python",
    "zlib",
];

/// A workspace with an output base and a server of its own. The server ends with this value.
pub struct Bazel {
    pub project: Project,
    pub version: Version,
    /// The workspace's folder in the project.
    folder: &'static str,
    environment: Vec<(&'static str, PathBuf)>,
}

/// One action that Bazel ran or looked up in a remote cache.
#[derive(Debug)]
pub struct Spawn {
    pub mnemonic: String,
    /// Such as "worker", "linux-sandbox" or "remote cache hit".
    pub runner: String,
    pub inputs: Vec<String>,
}

impl Bazel {
    /// examples/bazel, with the programs from `scripts/build` and the lavapipe from `scripts/setup`.
    pub fn example(version: Version) -> Self {
        let bazel = Self::at(version, "spvkiln/examples/bazel");
        bazel.copy_tracked("examples/bazel");
        bazel.toolchain(&format!("path = {:?}", dist()));
        bazel
    }

    /// The example as it was released, on today's rules.
    pub fn released_example(version: Version, commit: &str) -> Self {
        let bazel = Self::at(version, "spvkiln/examples/bazel");
        bazel.project.copy(
            &format!("tests/released/{commit}/examples/bazel"),
            bazel.folder,
        );
        bazel.toolchain(&format!("path = {:?}", dist()));
        bazel
    }

    /// The root of the repository, likewise.
    pub fn root(version: Version) -> Self {
        let bazel = Self::at(version, "spvkiln");
        ["examples", "tests/bazel"]
            .into_iter()
            .for_each(|path| bazel.copy_tracked(path));
        bazel.toolchain(&format!("path = {:?}", dist()));
        bazel
    }

    /// The project that `spvkiln init bazel` writes, likewise.
    pub fn new_project(version: Version) -> Self {
        let bazel = Self::at(version, "new");
        bazel.project.spvkiln("init bazel new").succeeds();
        bazel.toolchain(&format!("path = {:?}", dist()));
        bazel
    }

    /// A workspace with no file yet.
    pub fn empty(version: Version) -> Self {
        let mut bazel = Self::at(version, "new");
        bazel.forget_driver();
        bazel
    }

    /// Adds a flag to every command.
    pub fn always(&self, flag: &str) {
        self.project.write(
            "bazelrc",
            format!("{}common '{flag}'\n", self.project.read("bazelrc")),
        );
    }

    fn at(version: Version, folder: &'static str) -> Self {
        let environment = vec![("VK_DRIVER_FILES", lavapipe_driver())];
        let bazel = Self {
            project: Project::new(),
            version,
            folder,
            environment,
        };
        ROOT_FILES
            .into_iter()
            .chain(["rules"])
            .for_each(|path| bazel.copy_tracked(path));
        let flags = if version == Version::Seven {
            bazel.workspace_flags()
        } else {
            bazel.bzlmod_flags()
        };
        let common = [
            "--repository_disable_download",
            "--color=no",
            "--curses=no",
            "--noshow_progress",
        ];
        let flags = flags.iter().map(String::as_str).chain(common);
        bazel.project.write(
            "bazelrc",
            flags
                .map(|flag| format!("common '{flag}'\n"))
                .collect::<String>(),
        );
        bazel
    }

    /// Copies a file or folder of this checkout, without what a run of Bazel or Cargo left in it.
    fn copy_tracked(&self, path: &str) {
        let name = path.rsplit('/').next().unwrap();
        if checkout(path).is_file() {
            self.project.write(
                &format!("spvkiln/{path}"),
                fs::read(checkout(path)).unwrap(),
            );
        } else if !name.starts_with("bazel-") && name != "target" {
            for entry in fs::read_dir(checkout(path)).unwrap() {
                self.copy_tracked(&format!("{path}/{}", entry.unwrap().file_name().display()));
            }
        }
    }

    fn workspace_flags(&self) -> Vec<String> {
        let python = ["py_binary", "py_library", "py_runtime", "py_test"]
            .map(|rule| format!("def {rule}(**kwargs):\n    native.{rule}(**kwargs)\n"));
        self.project
            .write("stand_ins/rules_python/python/defs.bzl", python.concat());
        self.project
            .write("stand_ins/rules_python/python/BUILD", "");
        self.project.write("stand_ins/rules_python/WORKSPACE", "");
        vec![
            "--noenable_bzlmod".into(),
            "--override_repository=rules_cc=/usr/share/bazel/rules/cc".into(),
            "--override_repository=bazel_skylib=/usr/share/bazel/tools/skylib".into(),
            format!(
                "--override_repository=rules_python={}",
                self.project.path("stand_ins/rules_python").display()
            ),
        ]
    }

    fn bzlmod_flags(&self) -> Vec<String> {
        let write = |path: &str, text: &str| self.project.write(&format!("stand_ins/{path}"), text);
        let mut flags = vec![
            format!(
                "--registry=file://{}",
                self.project.path("stand_ins").display()
            ),
            "--lockfile_mode=off".into(),
            // Bazel 8 would load the rules of other languages from their stand-ins.
            "--incompatible_autoload_externally=".into(),
        ];
        let of_version = match self.version {
            Version::Eight => &["bazel_features", "rules_proto"][..],
            _ => &["apple_support"],
        };
        for module in UNUSED_MODULES
            .into_iter()
            .chain(of_version.iter().copied())
            .chain(["platforms", "rules_cc", "rules_shell"])
        {
            write(
                &format!("{module}/MODULE.bazel"),
                &format!("module(name = {module:?})\n"),
            );
            let folder = self.project.path("stand_ins").join(module);
            flags.push(format!("--override_module={module}={}", folder.display()));
        }
        for (package, file, rules) in [
            ("rules_shell/shell", "sh_binary.bzl", &["sh_binary"][..]),
            (
                "rules_cc/cc",
                "defs.bzl",
                &["cc_library", "cc_binary", "cc_test"],
            ),
        ] {
            let stand_in = |rule| {
                format!(
                    "def {rule}(name, srcs, visibility = None, **_):\n    native.filegroup(name = name, srcs = srcs, visibility = visibility)\n"
                )
            };
            write(&format!("{package}/BUILD"), "");
            write(
                &format!("{package}/{file}"),
                &String::from_iter(rules.iter().map(stand_in)),
            );
        }
        let install = fs::read_dir(self.prefix().join("share/bazel/install")).unwrap();
        let platforms = install
            .map(|entry| entry.unwrap().path().join("platforms"))
            .find(|path| path.is_dir());
        for (path, bytes) in files_in(&platforms.unwrap()) {
            self.project
                .write(&format!("stand_ins/platforms/{path}"), bytes);
        }
        write(
            "platforms/MODULE.bazel",
            "module(name = 'platforms')\nuse_repo(use_extension('//host:extension.bzl', 'host_platform'), 'host_platform')\n",
        );
        flags
    }

    fn prefix(&self) -> PathBuf {
        tool(match self.version {
            Version::Seven => "bazel7",
            Version::Eight => "bazel8",
            Version::Nine => "bazel9",
        })
    }

    /// Gives the toolchain these arguments.
    pub fn toolchain(&self, arguments: &str) {
        let (file, start) = match self.version {
            Version::Seven => ("WORKSPACE", "spvkiln_register_toolchains("),
            Version::Eight | Version::Nine => ("MODULE.bazel", "spvkiln.toolchain("),
        };
        let text = self.read(file);
        let others: Vec<&str> = text
            .lines()
            .filter(|line| !line.starts_with(start))
            .collect();
        self.write(
            file,
            format!("{}\n{start}{arguments})\n", others.join("\n")),
        );
    }

    /// Makes it a machine on which nothing names a Vulkan driver.
    pub fn forget_driver(&mut self) {
        self.environment.clear();
    }

    pub fn set_variable(&mut self, name: &'static str, value: PathBuf) {
        self.environment.push((name, value));
    }

    /// Writes a package. Its BUILD file is `targets`, with every public rule loaded.
    pub fn package(&self, name: &str, targets: &str, files: &[(&str, &str)]) {
        let rules = "cc_registry check_test device device_library executorch_registry headers library lock_test \
                     lock_update rust_library rust_registry stats_test test test_suite variants";
        let rules = Vec::from_iter(
            rules
                .split_whitespace()
                .map(|rule| format!("'spirv_{rule}'")),
        );
        let head = format!(
            "load('@rules_spvkiln//rules:defs.bzl', {})\npackage(default_visibility = ['//visibility:public'])",
            rules.join(", ")
        );
        let targets = Vec::from_iter(targets.lines().map(str::trim_start)).join("\n");
        self.write(&format!("{name}/BUILD"), format!("{head}\n{targets}\n"));
        for (file, text) in files {
            self.write(&format!("{name}/{file}"), text);
        }
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.project.path(self.folder).join(path)
    }

    pub fn read(&self, path: &str) -> String {
        self.project.read(&format!("{}/{path}", self.folder))
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        self.project
            .write(&format!("{}/{path}", self.folder), contents);
    }

    #[track_caller]
    pub fn edit(&self, path: &str, from: &str, to: &str) {
        self.project
            .edit(&format!("{}/{path}", self.folder), from, to);
    }

    fn command(&self) -> Command {
        let prefix = self.prefix();
        let option = |name: &str, path: &Path| format!("--{name}={}", path.display());
        let mut command = Command::new(prefix.join("bin/bazel-real"));
        command.current_dir(self.path("")).env_clear();
        command
            .env("PATH", "/usr/bin:/bin")
            .env("USER", "test")
            .env("HOME", self.project.path("home"));
        command.env("JAVA_HOME", prefix.join("lib/jvm"));
        command.envs(self.environment.iter().cloned());
        // This build of Bazel finds its libraries only from its own prefix.
        command.arg(option("output_user_root", &prefix.join("share/bazel")));
        command.arg(option("output_base", &self.project.path("output_base")));
        command.arg(option("bazelrc", &self.project.path("bazelrc")));
        command.args(["--nosystem_rc", "--nohome_rc", "--max_idle_secs=120"]);
        // A server that lives for seconds gains nothing from the optimising compiler.
        command.args([
            "--host_jvm_args=-XX:TieredStopAtLevel=1",
            "--host_jvm_args=-Xmx1g",
        ]);
        command
    }

    /// Runs Bazel with these arguments, split at spaces.
    pub fn run(&self, arguments: &str) -> Run {
        run(self.command().args(arguments.split_whitespace()))
    }

    /// Runs a build or test that must succeed, and returns its execution log.
    #[track_caller]
    pub fn spawns(&self, arguments: &str) -> Vec<Spawn> {
        self.run(&format!(
            "{arguments} --execution_log_json_file={}",
            self.project.path("log").display()
        ))
        .succeeds();
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let spawn = |entry: Value| Spawn {
            mnemonic: text(&entry["mnemonic"]),
            runner: text(&entry["runner"]),
            inputs: entry["inputs"]
                .as_array()
                .into_iter()
                .flatten()
                .map(|input| text(&input["path"]))
                .collect(),
        };
        let log = self.project.read("log");
        serde_json::Deserializer::from_str(&log)
            .into_iter()
            .map(|entry| spawn(entry.unwrap()))
            .collect()
    }

    /// Builds every shader, header and variant file under `sources`, and returns the output folder.
    pub fn build_folder(&self, sources: &Path) -> PathBuf {
        for (name, bytes) in files_in(sources)
            .into_iter()
            .filter(|(name, _)| !name.ends_with("BUILD.bazel"))
        {
            self.write(&format!("folder/{name}"), bytes);
        }
        self.write(
            "folder/BUILD.bazel",
            r#"load("@rules_spvkiln//rules:defs.bzl", "spirv_library")
SHADERS = ["glsl", "glsl.tera", "comp", "vert", "frag", "spvasm"]
spirv_library(
    name = "out",
    srcs = glob(["**/*." + extension for extension in SHADERS], allow_empty = True),
    hdrs = glob(["**/*.glslh", "**/*.h"], allow_empty = True),
    variants = glob(["**/*.yaml"], allow_empty = True),
)
"#,
        );
        self.run("build //folder:out").succeeds();
        self.path("bazel-bin/folder/out")
    }
}

impl Drop for Bazel {
    fn drop(&mut self) {
        // Ends the server, and removes the read-only folders that the project could not.
        let _ = self.command().args(["clean", "--expunge"]).output();
    }
}
