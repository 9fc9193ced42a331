//! The small program that runs jobs on a board or a phone. `spvkiln test` sends it there and starts it.

// build/environment.rs says what this is for.
#[cfg(feature = "programs")]
extern crate spvkiln_hook;
#[cfg(feature = "programs")]
spvkiln_hook::erase_build_environment!();

fn main() -> std::process::ExitCode {
    spvkiln::cli::agent::serve_if_asked();
    eprintln!(
        "spvkiln-agent is started by `spvkiln test --device ssh:HOST` or `--device adb`, and not by hand"
    );
    std::process::ExitCode::from(2)
}
