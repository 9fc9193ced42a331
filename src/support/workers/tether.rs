//! Runs another program so that neither it nor anything that it starts outlives us, however we end.
//!
//! A copy of this program leads a new process group, and only waits for its standard input to close.
//! The system closes it when we drop it or die, and the copy then kills the whole group.

use std::io;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use super::{clock, process};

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

    /// `None` if the program and those that it has started use up `limit` of processor time, or use none for that long.
    /// Where the system does not tell what they use, all time counts.
    pub fn wait(&mut self, limit: Duration) -> io::Result<Option<ExitStatus>> {
        let interval = (limit / 4).min(Duration::from_secs(1));
        let mut last_look = Instant::now();
        let mut last_progress = (last_look, Duration::ZERO);
        loop {
            if let Some(status) = self.child.try_wait()? {
                return Ok(Some(status));
            }
            if last_look.elapsed() >= interval {
                last_look = Instant::now();
                let used = clock::processor_time_of_group(self.tether.id()).unwrap_or_default();
                if used != last_progress.1 {
                    last_progress = (last_look, used);
                }
                if used >= limit || last_progress.0.elapsed() >= limit {
                    return Ok(None);
                }
            }
            thread::sleep(Duration::from_millis(2));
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
