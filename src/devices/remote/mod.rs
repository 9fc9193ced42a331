//! Runs jobs on a device of another machine, through an agent that the user's own `ssh` or `adb` starts there.

mod agents;
mod connection;
mod shell;

pub use self::connection::Link;
