//! The small program that runs jobs on a board or a phone. `spvkiln test` sends it there and starts it.

fn main() -> std::process::ExitCode {
    spvkiln::agent::serve_if_asked();
    eprintln!(
        "spvkiln-agent is started by `spvkiln test --device ssh:HOST` or `--device adb`, and not by hand"
    );
    std::process::ExitCode::from(2)
}
