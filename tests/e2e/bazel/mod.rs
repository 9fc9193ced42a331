//! Real Bazel 7, 8 and 9, with no network. A server is slow to start, so each test takes one through several steps.

mod adoption;
mod daily;
mod devices;
mod example;
pub mod harness;
mod monorepo;
mod rules;
mod servers;
mod steps;
mod test_rules;
