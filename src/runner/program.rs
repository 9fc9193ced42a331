//! The program `spvkiln-test`.

use std::alloc::System;
use std::process::ExitCode;

use clap::Parser;

use super::arguments::Arguments;
use super::bazel::{TestRequest, with_rule_arguments};
use super::{command, drivers};
use crate::diagnostic::Result;
use crate::python::Counting;
use crate::testing::cases;
use crate::{terminal, vulkan};

pub type Allocator = Counting<System>;
pub const ALLOCATOR: Allocator = Counting(System);

pub fn main() -> ExitCode {
    match std::env::args_os().nth(1).unwrap_or_default().to_str() {
        Some(vulkan::WORKER_FLAG) => vulkan::serve(),
        Some(cases::EVALUATOR_COMMAND) => cases::serve_expressions(),
        _ => {}
    }
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            terminal::report(&failure);
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<()> {
    let line = with_rule_arguments(std::env::args_os().collect())?;
    let arguments = Arguments::parse_from(line).checked();
    if arguments.devices {
        drivers::list(&arguments)
    } else {
        command::test(&arguments, &TestRequest::accept()?, &|choice| {
            drivers::open(&arguments, choice)
        })
    }
}
