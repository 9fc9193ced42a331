//! Finds the agent that suits a machine.

use std::env::consts::{ARCH, OS};
use std::path::PathBuf;

use super::shell::Description;
use crate::support::diagnostic::Diagnostic;
use crate::support::workers::own_program;

/// Rust's name for the platform.
fn triple(system: &str, processor: &str) -> String {
    let (processor, ending) = match processor {
        "arm64" => ("aarch64", ""),
        "armv7l" | "armv8l" => ("armv7", "eabi"),
        "riscv64" => ("riscv64gc", ""),
        other => (other, ""),
    };
    let floats = if ending.is_empty() { "" } else { "hf" };
    match system.to_lowercase().as_str() {
        "android" => format!("{processor}-linux-android{ending}"),
        "linux" => format!("{processor}-unknown-linux-gnu{ending}{floats}"),
        "musl" => format!("{processor}-unknown-linux-musl{ending}{floats}"),
        "darwin" | "macos" => format!("{processor}-apple-darwin"),
        other => format!("{processor}-unknown-{other}"),
    }
}

/// The one beside this program. For a machine like this one, this program serves too.
pub fn for_machine(machine: &Description) -> Result<PathBuf, Diagnostic> {
    let wanted = triple(&machine.system, &machine.processor);
    let own = own_program()
        .map_err(|error| Diagnostic::new(format!("cannot find this program's file: {error}")))?;
    if wanted.contains(['/', '\\']) {
        return Err(Diagnostic::new(format!(
            "`{wanted}` is not the name of a platform"
        )));
    }
    let agent = own.with_file_name(format!("spvkiln-agent-{wanted}"));
    if agent.exists() {
        Ok(agent)
    } else if wanted
        == triple(
            if cfg!(target_env = "musl") {
                "musl"
            } else {
                OS
            },
            ARCH,
        )
    {
        Ok(own)
    } else {
        let error = Diagnostic::new(format!("there is no agent for {wanted}"));
        Err(error.note(format!(
            "build it with `scripts/cross {wanted}`, and put it at {} or name it with --agent",
            agent.display()
        )))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn machines_get_the_names_that_rust_has_for_them() {
        for (system, processor, triple) in [
            ("Android", "aarch64", "aarch64-linux-android"),
            ("Android", "armv8l", "armv7-linux-androideabi"),
            ("Linux", "armv7l", "armv7-unknown-linux-gnueabihf"),
            ("musl", "x86_64", "x86_64-unknown-linux-musl"),
            ("Darwin", "arm64", "aarch64-apple-darwin"),
        ] {
            assert_eq!(super::triple(system, processor), triple);
        }
    }
}
