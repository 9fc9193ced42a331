//! The `spvkiln-test` program: manifest, plan, execute on Vulkan, verify, report.

mod arguments;
mod bazel;
mod bench;
mod benches;
mod builds;
mod cases;
mod check;
mod compare;
mod data;
mod device;
mod drivers;
mod generated;
mod glob;
mod host;
mod job;
mod limits;
mod plan;
mod printf;
mod random;
mod report;
mod rewrite;
mod screen;
mod subject;
mod suite;
mod trial;
mod vulkan;
mod worker;

use std::alloc::System;
use std::process::ExitCode;

use clap::Parser;

use self::arguments::Arguments;
#[cfg(test)]
pub(crate) use self::{cases::cases_in, printf::decode as decode_printf};
use crate::python::Counting;

pub type Allocator = Counting<System>;
pub const ALLOCATOR: Allocator = Counting(System);

pub fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|first| first == drivers::WORKER_FLAG) {
        worker::serve();
    }
    let run = |arguments: Arguments| match arguments.devices {
        true => benches::list_devices(&arguments),
        false => suite::run(&arguments),
    };
    match bazel::command_line().map(Arguments::parse_from).map_err(Into::into).and_then(run) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            crate::terminal::say(&failure.render());
            ExitCode::FAILURE
        }
    }
}
