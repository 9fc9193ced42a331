//! Long-lived copies of this program that do the work which may crash, hang or eat memory.
//!
//! A worker reads one request at a time from its standard input and answers on its standard output.
//! Threads would not do: a stack overflow in C++ or a runaway driver takes the whole process with it.

mod child;
mod clock;
mod frame;
mod lanes;
mod pool;
mod process;
mod serve;
mod tether;

pub use self::child::{Death, Launch};
pub use self::clock::processor_time;
pub use self::lanes::parallel_map;
pub use self::pool::{Pool, Worker};
#[cfg(unix)]
pub use self::process::leave;
pub use self::process::{own_executable, own_program};
#[cfg(unix)]
pub use self::serve::GAVE_UP;
pub use self::serve::{give_up, serve, within};
pub use self::tether::{TETHER_COMMAND, Tethered, hold_tether};

/// The number of workers when the user names none.
pub fn default_count() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
