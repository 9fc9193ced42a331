//! Trees that were not written for spvkiln: their names, their macros, their stages and their constants.

mod computed;
mod debug_info;
mod import;
mod names;
mod programs;
mod spec_constants;

const VERTEX: &str = "#version 450\nvoid main() { gl_Position = vec4(0); }\n";
