//! Builds shaders from a Cargo build script, by running the `spvkiln` program.
//!
//! This needs none of the crate's features, so turn the default ones off, and nothing heavy is compiled.
//!
//! ```no_run
//! // build.rs
//! spvkiln::build_script::build("shaders", ["shaders", "--storage", "embed"]).unwrap();
//! ```
//!
//! ```text
//! // src/main.rs
//! mod shaders {
//!     include!(concat!(env!("OUT_DIR"), "/shaders/shaders.rs"));
//! }
//! ```

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs, io};

/// Runs `spvkiln build` with `arguments` (the sources, and any flags), so that it writes the Rust registry
/// `$OUT_DIR/NAME/NAME.rs`, and tells Cargo when to run it again. Returns the folder `$OUT_DIR/NAME`.
///
/// The program is the one that the environment variable `SPVKILN` names, or else `spvkiln` on `PATH`.
///
/// # Errors
///
/// When the program cannot be found or fails. Its own report is then on standard error, which Cargo shows.
pub fn build(
    name: &str,
    arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
) -> io::Result<PathBuf> {
    println!("cargo::rerun-if-env-changed=SPVKILN");
    let program = program()?;
    println!("cargo::rerun-if-changed={}", program.display());
    let base =
        PathBuf::from(env::var_os("OUT_DIR").ok_or_else(|| {
            io::Error::other("OUT_DIR is not set: call this from a build script")
        })?);
    let (folder, depfile) = (base.join(name), base.join(format!("{name}.d")));
    let arguments: Vec<_> = arguments
        .into_iter()
        .map(|argument| argument.as_ref().to_owned())
        .collect();
    let mut command = Command::new(&program);
    command
        .args(["build", "--registry", "rust", "--name", name, "-o"])
        .arg(&folder)
        .arg("--depfile")
        .arg(&depfile);
    // A build script may write nowhere but under OUT_DIR.
    if !arguments.iter().any(|argument| {
        matches!(
            argument.to_string_lossy().split('=').next(),
            Some("--cache" | "--no-cache")
        )
    }) {
        command.arg("--cache").arg(base.join("spvkiln-cache"));
    }
    let output = command.args(arguments).stdout(Stdio::null()).output()?;
    let report = String::from_utf8_lossy(&output.stderr);
    eprint!("{report}");
    if !output.status.success() {
        return Err(io::Error::other(format!(
            "spvkiln failed ({})",
            output.status
        )));
    }
    report
        .lines()
        .filter_map(|line| line.strip_prefix("warning: "))
        .for_each(|warning| println!("cargo::warning={warning}"));
    inputs(&fs::read_to_string(depfile)?)
        .for_each(|input| println!("cargo::rerun-if-changed={input}"));
    Ok(folder)
}

fn program() -> io::Result<PathBuf> {
    let usual = format!("spvkiln{}", env::consts::EXE_SUFFIX);
    let named = PathBuf::from(
        env::var_os("SPVKILN")
            .filter(|name| !name.is_empty())
            .unwrap_or(usual.into()),
    );
    // Cargo is told the program's path, and would run the script every time for one that does not exist.
    let found = match named.components().count() {
        1 => env::split_paths(&env::var_os("PATH").unwrap_or_default())
            .map(|folder| folder.join(&named))
            .find(|path| path.is_file()),
        _ => named.is_file().then(|| named.clone()),
    };
    found.ok_or_else(|| {
        let message = format!(
            "{} is not on PATH or on disk: install spvkiln, or set SPVKILN to the program",
            named.display()
        );
        io::Error::new(io::ErrorKind::NotFound, message)
    })
}

/// The program writes each input on an indented line of its own.
fn inputs(depfile: &str) -> impl Iterator<Item = String> {
    depfile
        .lines()
        .filter_map(|line| line.strip_prefix("  "))
        .map(|line| {
            let mut path = String::new();
            for c in line
                .strip_suffix(" \\")
                .unwrap_or(line)
                .replace("$$", "$")
                .chars()
            {
                if matches!(c, ' ' | '#' | ':') {
                    let backslashes = path.len() - path.trim_end_matches('\\').len();
                    path.truncate(path.len() - backslashes.div_ceil(2));
                }
                path.push(c);
            }
            path
        })
}

#[cfg(test)]
mod tests {
    #[test]
    fn escaped_paths_are_read_back() {
        let depfile = "out: \\\n  my\\ dir/a\\#$$.glsl \\\n  b\\\\\\ c\nmy\\ dir/a\\#$$.glsl:\n";
        assert_eq!(
            super::inputs(depfile).collect::<Vec<_>>(),
            ["my dir/a#$.glsl", "b\\ c"]
        );
    }
}
