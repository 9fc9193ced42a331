//! The `spvkiln-test` program: manifest, plan, execute on Vulkan, verify, report.

mod arguments;
mod bench;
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

use std::process::ExitCode;

use clap::Parser;

use self::arguments::Arguments;

pub fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|first| first == drivers::WORKER_FLAG) {
        worker::serve();
    }
    let arguments = Arguments::parse();
    match if arguments.devices { suite::list_devices(&arguments) } else { suite::run(&arguments) } {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            eprint!("{}", failure.render());
            ExitCode::FAILURE
        }
    }
}
