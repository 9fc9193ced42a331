//! The program `spvkiln-test`.

use std::alloc::System;
use std::process::ExitCode;

use clap::Parser;

use super::arguments::{Arguments, Mode};
use super::bazel::{TestRequest, with_rule_arguments};
use super::drivers::Drivers;
use super::{bench, command, doctor, listing, stats};
use crate::devices::agent;
use crate::scenarios::cases;
use crate::support::diagnostic::Result;
use crate::support::python::Counting;
use crate::support::terminal;

pub type Allocator = Counting<System>;
pub const ALLOCATOR: Allocator = Counting(System);

pub fn main() -> ExitCode {
    agent::serve_if_asked();
    if std::env::args_os()
        .nth(1)
        .is_some_and(|first| first == cases::EVALUATOR_COMMAND)
    {
        cases::serve_expressions();
    }
    terminal::finish(run().map(|()| ExitCode::SUCCESS))
}

fn run() -> Result<()> {
    let mut line = with_rule_arguments(std::env::args_os().collect())?;
    let mode = line
        .iter()
        .enumerate()
        .find_map(|(at, word)| Some((at, word.to_str()?.parse().ok()?)));
    let mode = mode.map(|(at, mode)| {
        line.remove(at);
        mode
    });
    match mode {
        Some(Mode::Devices) => listing::run(&Parser::parse_from(line)),
        Some(Mode::Doctor) => doctor::run(&Parser::parse_from(line)),
        Some(Mode::Bench) => bench::run(&Parser::parse_from(line)),
        Some(Mode::Stats) => stats::run(&Parser::parse_from(line)),
        None => {
            let arguments = Arguments::parse_from(line).checked();
            let drivers = Drivers {
                flags: &arguments.reach,
                validate: arguments.validate,
                jobs: arguments.jobs,
            };
            command::test(&arguments, &TestRequest::accept()?, &|name| {
                drivers.open(name)
            })
        }
    }
}
