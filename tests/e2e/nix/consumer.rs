//! A flake that depends on spvkiln's, with a Nix store of its own, the sandbox on and no network.

use std::path::PathBuf;
use std::process::Command;

use crate::project::{Project, Run, checkout, dist, run};

pub struct Consumer {
    pub project: Project,
    settings: String,
}

/// Nix's name for this machine.
pub fn system() -> String {
    format!("{}-linux", std::env::consts::ARCH)
}

impl Consumer {
    /// An empty `flake/`, beside copies of spvkiln's flake (`spvkiln/`) and of the static programs (`programs/`).
    pub fn new() -> Self {
        let project = Project::new();
        for folder in ["nix", "src", "cmake", "examples/nix", "examples/kernels"] {
            project.copy(folder, &format!("spvkiln/{folder}"));
        }
        for file in [
            "flake.nix",
            "flake.lock",
            "default.nix",
            "Cargo.toml",
            "Cargo.lock",
            "examples/kernels.lock",
        ] {
            project.write(
                &format!("spvkiln/{file}"),
                std::fs::read(checkout(file)).unwrap(),
            );
        }
        project.write("programs/.keep", "");
        run(project
            .command("cp")
            .arg("-r")
            .arg(dist())
            .arg("programs/bin"))
        .succeeds();

        let to = serde_json::json!({"type": "path", "path": project.path("spvkiln")});
        let entry = serde_json::json!({"from": {"type": "indirect", "id": "spvkiln"}, "to": to});
        project.write(
            "registry.json",
            serde_json::json!({"version": 2, "flakes": [entry]}).to_string(),
        );
        project.write("flake/.gitignore", "");

        let settings = format!(
            "experimental-features = nix-command flakes\nflake-registry = {}\nsubstituters =\n\
             build-users-group =\nsandbox = true\nsandbox-fallback = false\nsandbox-paths =\n\
             allow-import-from-derivation = false\nfsync-metadata = false\ncores = 2\n",
            project.path("registry.json").display(),
        );
        Self { project, settings }
    }

    pub fn set(&mut self, setting: &str) {
        self.settings += &format!("{setting}\n");
    }

    /// Lets the host's programs and libraries into the sandbox.
    pub fn open_sandbox(&mut self) {
        self.set("extra-sandbox-paths = /usr /lib /lib64? /bin /etc/alternatives");
    }

    /// Makes `nixpkgs/` the stand-in. Its derivations need the host's programs.
    pub fn add_nixpkgs(&mut self) {
        self.project.add_lavapipe();
        self.project.copy("tests/nixpkgs", "nixpkgs");
        let [programs, lavapipe] = ["programs", "lavapipe"].map(|folder| self.project.path(folder));
        self.project.write(
            "nixpkgs/host.nix",
            format!("{{ programs = {programs:?}; lavapipe = {lavapipe:?}; }}"),
        );
        self.open_sandbox();
        self.set(&format!(
            "extra-sandbox-paths = {} {}",
            programs.display(),
            lavapipe.display()
        ));
    }

    /// Writes a flake whose packages are `packages`: Nix attributes that may use each other and the library.
    pub fn define(&self, packages: &str) {
        let folder = |name: &str| format!("path:{}", self.project.path(name).display());
        let lavapipe = match self.project.path("lavapipe").exists() {
            true => format!(
                "inputs.lavapipe = {{ url = {:?}; flake = false; }};",
                folder("lavapipe")
            ),
            false => String::new(),
        };
        let (programs, system) = (folder("programs"), system());
        let flake = format!(
            r#"{{
              inputs.spvkiln.url = "flake:spvkiln";
              inputs.programs = {{ url = "{programs}"; flake = false; }};
              {lavapipe}
              outputs = inputs: with inputs.spvkiln.lib.mkLib {{
                system = "{system}";
                spvkiln = inputs.programs;
                lavapipe = inputs.lavapipe or null;
              }}; {{ packages.{system} = rec {{ {packages} }}; }};
            }}"#
        );
        self.project.write("flake/flake.nix", flake);
    }

    /// A program, run in `flake/` under this consumer's settings and none of the machine's.
    pub fn command(&self, program: &str) -> Command {
        let mut command = self.project.command(program);
        let nowhere = self.project.path("no-settings");
        command
            .current_dir(self.project.path("flake"))
            .env("NIX_CONFIG", &self.settings);
        command
            .env("NIX_CONF_DIR", &nowhere)
            .env("XDG_CONFIG_HOME", &nowhere)
            .env_remove("NIX_PATH");
        for (variable, folder) in [
            ("NIX_STORE_DIR", "nix/store"),
            ("NIX_STATE_DIR", "nix/state"),
            ("NIX_LOG_DIR", "nix/log"),
        ] {
            command.env(variable, self.project.path(folder));
        }
        command.env("NIX_REMOTE", "local");
        command
    }

    /// Runs `nix` with these arguments, split at spaces.
    pub fn nix(&self, arguments: &str) -> Run {
        run(self
            .command("nix")
            .arg("--print-build-logs")
            .args(arguments.split_whitespace()))
    }

    /// Builds what `arguments` name, and gives its output.
    #[track_caller]
    pub fn build(&self, arguments: &str) -> PathBuf {
        let built = self
            .nix(&format!("build --no-link --json {arguments}"))
            .succeeds();
        let built: serde_json::Value = serde_json::from_str(&built.stdout).unwrap();
        built[0]["outputs"]["out"].as_str().unwrap().into()
    }

    /// The derivation of a package, whose name changes exactly when Nix would build it again.
    #[track_caller]
    pub fn derivation(&self, package: &str) -> String {
        self.nix(&format!("eval --raw {package}.drvPath"))
            .succeeds()
            .stdout
    }
}

impl Drop for Consumer {
    fn drop(&mut self) {
        // A store's folders are read-only, and could not be removed.
        run(self.project.command("chmod").args(["-R", "u+w", "."]));
    }
}
