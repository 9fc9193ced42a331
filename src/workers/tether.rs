//! Runs another program so that neither it nor anything that it starts outlives us, however we end.
//!
//! A copy of this program leads a new process group, and only waits for its standard input to close.
//! The system closes it when we drop it or die, and the copy then kills the whole group.

use std::io;
use std::process::{Child, Command, Stdio};

use super::process;

/// The first argument that makes the program such a copy.
pub const TETHER_COMMAND: &str = "internal-tether";

pub struct Tethered {
    pub child: Child,
    tether: Child,
}

impl Tethered {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        #[cfg(unix)]
        use std::os::unix::process::CommandExt;
        let mut tether = Command::new(process::own_executable()?);
        tether
            .arg(TETHER_COMMAND)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        #[cfg(unix)]
        tether.process_group(0);
        let mut tether = tether.spawn()?;
        #[cfg(unix)]
        command.process_group(tether.id() as i32);
        match command.spawn() {
            Ok(child) => Ok(Self { child, tether }),
            Err(error) => tether.wait().and(Err(error)),
        }
    }
}

impl Drop for Tethered {
    fn drop(&mut self) {
        // Waiting closes the tether's input. Each call fails only when its process has already gone.
        _ = self.tether.wait();
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

pub fn hold_tether() -> ! {
    _ = io::copy(&mut io::stdin(), &mut io::sink());
    process::kill_own_group()
}
