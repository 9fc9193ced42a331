//! Runs the programs as users do. One module for each area.

mod builder;
mod opencl;
mod project;
