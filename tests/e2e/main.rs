//! Runs the programs as users do. One module for each area.

mod bazel;
mod bazel_harness;
mod bazel_rules;
mod bazel_steps;
mod builder;
mod entrances;
mod init;
mod manual_pages;
mod nix;
mod opencl;
mod project;
mod release;
mod runner;
mod verify;
