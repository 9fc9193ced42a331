//! Runs tests for `spvkiln test` and `spvkiln check`, on the simulator or on Vulkan. Not part of the library's
//! interface.

mod arguments;
mod baselines;
mod bazel;
#[cfg(feature = "runner")]
mod bench;
mod checkup;
mod command;
mod device_flags;
mod devices;
#[cfg(feature = "runner")]
mod doctor;
#[cfg(feature = "runner")]
mod drivers;
mod gathering;
#[cfg(feature = "runner")]
mod listing;
#[cfg(feature = "runner")]
mod measuring;
#[cfg(feature = "runner")]
mod program;
mod repeat;
mod report_path;
mod reports;
mod selection;
#[cfg(feature = "runner")]
mod stats;
mod subjects;
mod suite;
mod suite_flags;

pub(crate) use self::arguments::{Arguments, Mode};
pub(crate) use self::bazel::{TestRequest, with_rule_arguments};
pub(crate) use self::checkup::tell_of;
pub(crate) use self::command::{DEFAULT_TIMEOUT, test_on_simulator};
pub(crate) use self::device_flags::simulated_size;
pub(crate) use self::devices::Devices;
pub(crate) use self::gathering::{Batch, gather};
#[cfg(feature = "runner")]
pub use self::program::{ALLOCATOR, Allocator, main};
pub(crate) use self::repeat::Parsed;
pub(crate) use self::report_path::report_path;
pub(crate) use self::reports::Reports;
pub(crate) use self::selection::Selection;
pub(crate) use self::suite::{Sources, Suite};
pub(crate) use self::suite_flags::SuiteFlags;

/// The commands that `spvkiln` hands over, by their names, for its manual.
pub(crate) fn commands() -> Vec<(&'static str, clap::Command)> {
    use clap::CommandFactory;
    vec![
        ("test", Arguments::command()),
        #[cfg(feature = "runner")]
        ("bench", bench::Arguments::command()),
        #[cfg(feature = "runner")]
        ("stats", stats::Arguments::command()),
        #[cfg(feature = "runner")]
        ("devices", listing::Arguments::command()),
    ]
}
